from __future__ import annotations

import json
import re
from collections.abc import Iterator
from itertools import chain, islice

from deepnlp import Frame, RoleLabeler, io, tokenize
from deepnlp.cli._data import Input
from deepnlp.cli._roles.data import bracketed
from deepnlp.io._roles import framed_batches, role_lines

KINDS = ("text", "columns")
FORMATS = ("text", "columns", "jsonl")

_COLUMN_FILE_NAME = re.compile(r"[._]conll\w*(\.\w+)?$", re.IGNORECASE)

Labeled = list[tuple[list[str], list[Frame]]]


def _from_columns(model: RoleLabeler, data: Input) -> Iterator[list[Labeled]]:
    """Each sentence is a document. One that marks no predicates has them detected."""
    for batch in framed_batches(data.batches, data.name, **data.options(io.read_roles)):
        marked = [item for item in batch if item.frames]
        predicates = [[frame.predicate for frame in item.frames] for item in marked]
        given = iter(model.predict([item.words for item in marked], predicates))
        detected = iter(model.predict([item.words for item in batch if not item.frames]))
        yield [[(item.words, next(given if item.frames else detected))] for item in batch]


def _from_text(model: RoleLabeler, data: Input) -> Iterator[list[Labeled]]:
    tokenizer = model.settings_["tokenizer"]
    for lines in data.texts():
        documents = [tokenize(line, tokenizer=tokenizer) for line in lines]
        sentences = list(chain.from_iterable(documents))
        labeled = zip(sentences, model.predict(sentences), strict=True)
        yield [list(islice(labeled, len(document))) for document in documents]


def _text(document: Labeled) -> str:
    shown = (bracketed(words, frame) for words, frames in document for frame in frames)
    return "\t".join(shown) + "\n"


def _columns(document: Labeled) -> str:
    return "".join(role_lines(words, frames) for words, frames in document)


def _json_line(document: Labeled) -> str:
    def record(frame: Frame) -> dict[str, object]:
        return {**frame._asdict(), "arguments": [item._asdict() for item in frame.arguments]}

    sentences = [{"tokens": words, "frames": list(map(record, own))} for words, own in document]
    return json.dumps({"sentences": sentences}, ensure_ascii=False) + "\n"


def results(model: RoleLabeler, data: Input) -> Iterator[str]:
    kind, output = data.option("kind"), data.option("output")
    if kind is None:
        has_columns = _COLUMN_FILE_NAME.search(data.name) or any("(V*" in row for row in data.head)
        kind = "columns" if has_columns else "text"
    write = {"text": _text, "columns": _columns, "jsonl": _json_line}[output or kind]
    for documents in (_from_columns if kind == "columns" else _from_text)(model, data):
        yield "".join(map(write, documents))
