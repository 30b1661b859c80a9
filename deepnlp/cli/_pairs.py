"""What the commands do with pairs: of sentences, and of mentions in one sentence."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from deepnlp import ParaphraseDetector, RelationClassifier, io, metrics
from deepnlp.cli._data import Examples, Input, TrainingData, with_dev
from deepnlp.cli._evaluation import Evaluation
from deepnlp.cli._phrases import read_unlabeled
from deepnlp.cli._texts import (
    MISTAKE,
    list_mistakes,
    spelled_as_known,
    text_batches,
    with_bounded_scores,
)
from deepnlp.io._labeled import Labeled
from deepnlp.io._pairs import parse_pairs
from deepnlp.io._relations import check_marks, is_semeval, parse_relations, semeval_records

PairModel = ParaphraseDetector | RelationClassifier

FORMATS = ("label", "jsonl")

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


@with_dev
def _read_labeled(model: PairModel, files: Sequence[str], values: dict[str, Any]) -> Examples:
    examples = [item for file in files for item in labeled_examples(model, Input(file, values))]
    return [item.text for item in examples], [item.label for item in examples]


def read(model: PairModel, files: Sequence[str], values: dict[str, Any]) -> TrainingData:
    if not isinstance(model, ParaphraseDetector):
        return _read_labeled(model, files, values)
    del values["features"]  # Or it would be taken for the column reader's option of that name.
    X, y, validation = _read_labeled(model, files, values)
    more = read_unlabeled(model, values["unlabeled"], {"encoding": values["encoding"]})
    return TrainingData(X + more, y + [None] * len(more), validation)


def summary(model: PairModel, X: list[Any]) -> str:
    if isinstance(model, ParaphraseDetector):
        pairs = sum(isinstance(example, tuple) for example in X)
        return f"{len(model.classes_)} labels from {pairs:,} pairs"
    return f"{len(model.classes_)} labels from {len(X):,} sentences"


def _is_blank(example: Any) -> bool:
    return isinstance(example, str) and not example.strip()


def _lines(model: PairModel, examples: list[Any], as_records: bool) -> Iterator[str]:
    """A blank line has no mentions, and gets no label."""
    labels = model.classes_.tolist()
    rows = iter(model.predict_proba([item for item in examples if not _is_blank(item)]).tolist())
    for example in examples:
        shares = {} if _is_blank(example) else dict(zip(labels, next(rows), strict=True))
        label = max(shares, key=shares.__getitem__, default=None)
        if not as_records:
            yield "" if label is None else str(label)
            continue
        is_text = isinstance(example, str)
        given = {"text": example} if is_text else {"first": example[0], "second": example[1]}
        rounded = {name: round(share, 4) for name, share in shares.items()}
        yield json.dumps({**given, "label": label, "probabilities": rounded}, ensure_ascii=False)


def results(model: PairModel, data: Input) -> Iterator[str]:
    kind, output = data.option("kind"), data.option("output")
    is_detector = isinstance(model, ParaphraseDetector)
    batches: Iterator[list[Any]] = (
        pair_batches(data) if is_detector else mention_batches(data, kind)
    )
    for examples in with_bounded_scores(batches, len(model.classes_)):
        yield "".join(f"{line}\n" for line in _lines(model, examples, output == "jsonl"))


def evaluate(model: PairModel, data: Input) -> Evaluation:
    """Labels are compared as text, since a CSV file has no other type."""
    examples = spelled_as_known(labeled_examples(model, data), model, data)
    gold = [str(example.label) for example in examples]
    predicted = list(map(str, model.predict([example.text for example in examples])))
    if isinstance(model, ParaphraseDetector):
        report = metrics.label_report(gold, predicted)
        examples = [example._replace(text=" | ".join(example.text)) for example in examples]
    else:
        report = metrics.relation_report(gold, predicted)
    wrong = list_mistakes(examples, gold, predicted) if data.lists_mistakes else []
    return Evaluation(report, wrong, MISTAKE, {})
