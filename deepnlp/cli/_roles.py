"""What the commands do with a role labeller."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from deepnlp import Frame, RoleLabeler, io, metrics, tokenize
from deepnlp.cli._data import Examples, Input, TrainingData, with_dev
from deepnlp.cli._evaluation import ONE_ABOVE_ANOTHER, Evaluation
from deepnlp.cli._vectors import add_vectors
from deepnlp.io._roles import FramedSentence, framed_batches, parse_roles, role_lines

KINDS = ("text", "columns")
FORMATS = ("text", "columns", "jsonl")

_COLUMN_FILE_NAME = re.compile(r"[._]conll\w*(\.\w+)?$", re.IGNORECASE)

Labeled = list[tuple[list[str], list[Frame]]]


def framed_sentences(data: Input) -> list[FramedSentence]:
    return parse_roles(data.batches, data.name, **data.options(io.read_roles))


@with_dev
def _read_labeled(model: RoleLabeler, files: Sequence[str], values: dict[str, Any]) -> Examples:
    sentences = [item for file in files for item in framed_sentences(Input(file, values))]
    return [item.words for item in sentences], [item.frames for item in sentences]


def read(model: RoleLabeler, files: Sequence[str], values: dict[str, Any]) -> TrainingData:
    data = _read_labeled(model, files, values)
    add_vectors(model, values, "roles")
    return data


def summary(model: RoleLabeler, X: list[Any]) -> str:
    return f"{len(model.classes_)} roles from {len(X):,} sentences"


def bracketed(words: Sequence[str], frame: Frame) -> str:
    """[ARG0 Dogs] [V chase] [ARG1 cats]"""
    spans = sorted([(frame.predicate, frame.predicate + 1, "V"), *frame.arguments])
    return " ".join(f"[{label} {' '.join(words[start:end])}]" for start, end, label in spans)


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


def evaluate(model: RoleLabeler, data: Input) -> Evaluation:
    sentences = framed_sentences(data)
    words, gold = [item.words for item in sentences], [item.frames for item in sentences]
    predicted = model.predict(words, [[frame.predicate for frame in frames] for frames in gold])
    wrong = [
        {
            "where": f"{data.name}, line {sentence.line}",
            "gold": bracketed(sentence.words, wanted),
            "predicted": bracketed(sentence.words, found),
        }
        for sentence, frames in zip(sentences, predicted, strict=True)
        for wanted, found in zip(sentence.frames, frames, strict=True)
        if data.lists_mistakes and wanted != found
    ]
    figures = {"detected_f1": metrics.role_report(gold, model.predict(words)).score}
    return Evaluation(metrics.role_report(gold, predicted), wrong, ONE_ABOVE_ANOTHER, figures)
