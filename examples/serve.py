"""A model behind HTTP: ``python examples/serve.py MODEL [PORT]``.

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


def answer(model: Any, text: str) -> dict[str, Any]:
    """What the model makes of a text, ready for JSON."""
    match model:
        case deepnlp.Tagger() | deepnlp.Annotator():
            return model.annotate(text).to_dict()
        case deepnlp.TextClassifier():
            (ranking,) = model.predict_top([text])
            return {"text": text, "scores": dict(ranking)}
        case deepnlp.TreeClassifier() | deepnlp.RecursiveAutoencoder():
            labels, (shares,) = model.classes_.tolist(), model.predict_proba([text]).tolist()
            return {"text": text, "scores": dict(zip(labels, shares, strict=True))}
        case deepnlp.Parser():
            (parse,) = model.parse([text])
            return {"text": text, "tree": str(parse.tree), "fell_back": parse.fell_back}
        case deepnlp.WordEmbedding() | deepnlp.SenseEmbedding():
            return {"text": text, "vector": model.transform([text])[0].tolist()}
        case deepnlp.LanguageModel() | deepnlp.NgramModel() | deepnlp.InterpolatedModel():
            return {"text": text, "log_probability": model.log_probabilities([text]).item()}
    raise deepnlp.InputError(f"this example has no answer for a {type(model).__name__}")


class Handler(BaseHTTPRequestHandler):
    timeout = 10

    def __init__(self, model: Any, *arguments: Any) -> None:
        self.model = model
        super().__init__(*arguments)

    def do_POST(self) -> None:
        try:
            self.reply(HTTPStatus.OK, answer(self.model, self.read_text()))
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
    model = deepnlp.load(model_path)
    model.n_threads = 1  # The requests are what runs in parallel, so each keeps to its own thread.
    answer(model, "A first request.")  # A model that cannot answer is refused before it listens.
    return ThreadingHTTPServer(("127.0.0.1", port), partial(Handler, model))


def main(model_path: str, port: str = "8000") -> None:
    try:
        server = make_server(model_path, int(port))
    except (deepnlp.DeepNLPError, OSError, ValueError, OverflowError) as error:
        sys.exit(f"cannot serve {model_path} on port {port}: {error}")
    with server:
        print(f"Listening at http://127.0.0.1:{server.server_port}/", file=sys.stderr)
        server.serve_forever()


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit("usage: python examples/serve.py MODEL [PORT]")
    main(*sys.argv[1:])
