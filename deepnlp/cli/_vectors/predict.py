from __future__ import annotations

import json
import re
from collections.abc import Iterator

from deepnlp import WordVectors
from deepnlp._base.errors import warn
from deepnlp._data.vectors import MissingWordError, Neighbors
from deepnlp._models.embedding.word_embedding import Embedding
from deepnlp.cli._data import Input
from deepnlp.cli._options import USUAL_TOP

FORMATS = ("scores", "jsonl", "vector")


def _neighbors(vectors: WordVectors, query: str, top: int) -> Neighbors:
    """Of a word, or of a sum such as "king - man + woman"."""
    if not query:
        return []
    terms = ["+", *re.split(r"\s+([-+])\s*(?=\S)", query)]
    signed = list(zip(terms[::2], terms[1::2], strict=True))
    added, removed = ([word for sign, word in signed if sign == wanted] for wanted in "+-")
    try:
        found = vectors.most_similar(added, minus=removed, k=top)
    except MissingWordError as error:
        warn(str(error))
        return []
    for word in added + removed:
        if word not in vectors:
            warn(f"{word!r} was never seen, so its vector is made of subwords")
    return found


def _line(query: str, found: Neighbors, output: str | None) -> str:
    if output != "jsonl":
        return "\t".join(f"{word}\t{cosine:.4f}" for word, cosine in found)
    cosines = {word: round(cosine, 4) for word, cosine in found}
    return json.dumps({"text": query, "neighbors": cosines}, ensure_ascii=False)


def results(model: Embedding, data: Input) -> Iterator[str]:
    output, top = data.option("output"), data.option("top")
    for texts in data.texts():
        if output == "vector":
            rows = model.transform(texts).tolist()
            yield "".join(" ".join(f"{number:.6g}" for number in row) + "\n" for row in rows)
            continue
        for query in map(str.strip, texts):
            yield _line(query, _neighbors(model.vectors_, query, top or USUAL_TOP), output) + "\n"
