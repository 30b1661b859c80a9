from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import Any

from deepnlp import ParaphraseDetector, RelationClassifier, io
from deepnlp.cli._data import Input
from deepnlp.cli._texts.data import text_batches
from deepnlp.io._labeled import Labeled
from deepnlp.io._pairs import parse_pairs
from deepnlp.io._relations import check_marks, is_semeval, parse_relations, semeval_records

PairModel = ParaphraseDetector | RelationClassifier

_BATCH = 256


def _pairs(data: Input, labeled: bool) -> Iterator[Labeled]:
    return parse_pairs(data.batches, data.name, labeled=labeled, **data.options(io.read_pairs))


def _in_batches(examples: Iterator[Labeled]) -> Iterator[list[Any]]:
    return iter(lambda: [example.text for example in islice(examples, _BATCH)], [])


def labeled_examples(model: PairModel, data: Input) -> list[Labeled]:
    if isinstance(model, ParaphraseDetector):
        return list(_pairs(data, labeled=True))
    return list(parse_relations(data.batches, data.name, **data.options(io.read_labeled)))


def pair_batches(data: Input) -> Iterator[list[tuple[str, str]]]:
    return _in_batches(_pairs(data, labeled=False))


def mention_batches(data: Input, kind: str | None) -> Iterator[list[str]]:
    """Marked sentences as they arrive, whether or not the file has labels too."""
    if kind is None and is_semeval(data.head):
        batches = _in_batches(semeval_records(data.batches, data.name))
    else:
        batches = text_batches(data, kind)
    done = 0
    for texts in batches:
        for number, text in enumerate(texts, start=done + 1):
            if text.strip():
                check_marks(text, f"{data.name}, example {number}")
        done += len(texts)
        yield texts
