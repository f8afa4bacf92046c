"""The word-count scorer as a command: a line of JSON out for each line in."""

import json
import sys

from word_count import score

for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps({"id": request["id"], "score": score([request["text"]])[0]}), flush=True)
