"""A command's whole texts, with or without their labels."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from deepnlp import io
from deepnlp.cli._data import Input
from deepnlp.io._fasttext_lines import find_prefix, split_labels
from deepnlp.io._label_checks import Spellings
from deepnlp.io._labeled import Labeled, parse_labeled, read_folder

KINDS = ("text", "json", "table")

_BATCH_SCORES = 1 << 20


def labeled_texts(data: Input) -> Iterator[Labeled]:
    if data.is_folder:
        return read_folder(data.name, data.encoding)
    return parse_labeled(data.batches, data.name, **data.options(io.read_labeled))


def spelled_as_known(examples: Iterable[Labeled], model: Any, data: Input) -> list[Labeled]:
    """Those with a label. One such as 1.0 for the model's 1 is not silently a mistake."""
    spellings = Spellings(data.option("similar_labels"), model.classes_)
    return [
        Labeled(text, spellings.read(label, origin), origin)
        for text, label, origin in examples
        if label is not None
    ]


def text_batches(data: Input, kind: str | None = None) -> Iterator[list[str]]:
    """As they arrive, whether or not the file has labels too."""
    prefix = find_prefix(data.head, data.options(io.read_labeled).get("label_prefix"))
    kind = kind or data.text_kind
    if kind == "text" and prefix:
        return ([split_labels(line, prefix)[0] for line in lines] for lines in data.batches)
    return data.texts(kind)


def with_bounded_scores(batches: Iterable[list[Any]], label_count: int) -> Iterator[list[Any]]:
    """Cuts them so that a score for each text and label takes little memory."""
    size = max(16, _BATCH_SCORES // max(label_count, 1))
    for batch in batches:
        yield from (batch[first : first + size] for first in range(0, len(batch), size))
