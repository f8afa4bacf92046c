"""The word-count scorer as a web service on loopback.

python word_count_server.py PORT    (0 picks a free port)
"""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from word_count import score


def serve(answer):
    """Print the port, then reply to each POST of JSON with `answer(request)`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            body = json.dumps(answer(request)).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler) as server:
        print(server.server_port, flush=True)
        server.serve_forever()


if __name__ == "__main__":
    serve(lambda request: {"score": score([request["text"]])[0]})
