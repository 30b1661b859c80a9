from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from deepnlp import Frame, RoleLabeler, io
from deepnlp.cli._data import Examples, Input, TrainingData, with_dev
from deepnlp.cli._vectors.train import add_vectors
from deepnlp.io._roles import FramedSentence, parse_roles


def framed_sentences(data: Input) -> list[FramedSentence]:
    return parse_roles(data.batches, data.name, **data.options(io.read_roles))


def _read_all(model: RoleLabeler, files: Sequence[str], values: dict[str, Any]) -> Examples:
    sentences = [item for file in files for item in framed_sentences(Input(file, values))]
    return [item.words for item in sentences], [item.frames for item in sentences]


def read(model: RoleLabeler, files: Sequence[str], values: dict[str, Any]) -> TrainingData:
    data = with_dev(_read_all)(model, files, values)
    add_vectors(model, values, "roles")
    return data


def summary(model: RoleLabeler, X: list[Any]) -> str:
    return f"{len(model.classes_)} roles from {len(X):,} sentences"


def bracketed(words: Sequence[str], frame: Frame) -> str:
    """[ARG0 Dogs] [V chase] [ARG1 cats]"""
    spans = sorted([(frame.predicate, frame.predicate + 1, "V"), *frame.arguments])
    return " ".join(f"[{label} {' '.join(words[start:end])}]" for start, end, label in spans)
