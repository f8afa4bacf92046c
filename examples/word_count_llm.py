"""A stand-in for an OpenAI-compatible server: it grades rubric.txt's essay by its word count.

python word_count_llm.py PORT    (0 picks a free port)
"""

import json

from word_count import score
from word_count_server import serve


def complete(request):
    prompt = request["messages"][-1]["content"]
    essay = prompt.partition("<essay>")[2].rpartition("</essay>")[0]
    message = {"role": "assistant", "content": json.dumps({"score": score([essay])[0]})}
    return {
        "object": "chat.completion",
        "model": request["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
    }


if __name__ == "__main__":
    serve(complete)
