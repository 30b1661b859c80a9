"""A tagger behind HTTP: ``python examples/serve.py MODEL [PORT]``.

    curl -d '{"text": "Fly to York"}' http://127.0.0.1:8000/

The model is loaded once and shared by every request's thread. Python's own server is enough to
show that; in production put the same two calls in your web framework.
"""

import json
import sys
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import deepnlp

LONGEST_REQUEST = 1 << 20


class Handler(BaseHTTPRequestHandler):
    timeout = 10

    def __init__(self, tagger: deepnlp.Tagger, *arguments: Any) -> None:
        self.tagger = tagger
        super().__init__(*arguments)

    def do_POST(self) -> None:
        try:
            self.reply(HTTPStatus.OK, self.tagger.annotate(self.read_text()).to_dict())
        except (ValueError, RecursionError) as error:  # deepnlp.InputError is a ValueError.
            self.reply(HTTPStatus.BAD_REQUEST, {"error": str(error)})

    def read_text(self) -> str:
        length = int(self.headers.get("Content-Length", 0))
        if not 0 < length <= LONGEST_REQUEST:
            raise ValueError(f"the body must have from 1 to {LONGEST_REQUEST} bytes")
        request = json.loads(self.rfile.read(length))
        text = request.get("text") if isinstance(request, dict) else None
        if not isinstance(text, str):
            raise ValueError('expected {"text": "..."}')
        return text

    def reply(self, status: HTTPStatus, content: dict[str, Any]) -> None:
        body = json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


def make_server(model_path: str, port: int) -> ThreadingHTTPServer:
    # The requests are what runs in parallel, so each keeps to its own thread.
    tagger = deepnlp.load(model_path).set_params(n_threads=1)
    return ThreadingHTTPServer(("127.0.0.1", port), partial(Handler, tagger))


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit("usage: python examples/serve.py MODEL [PORT]")
    with make_server(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 8000) as server:
        print(f"Listening at http://127.0.0.1:{server.server_port}/", file=sys.stderr)
        server.serve_forever()
