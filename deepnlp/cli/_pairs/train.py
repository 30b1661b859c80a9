from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from deepnlp import ParaphraseDetector
from deepnlp.cli._data import Examples, Input, TrainingData, with_dev
from deepnlp.cli._pairs.data import PairModel, labeled_examples
from deepnlp.cli._phrases.train import read_unlabeled


def read_all(model: PairModel, files: Sequence[str], values: dict[str, Any]) -> Examples:
    examples = [item for file in files for item in labeled_examples(model, Input(file, values))]
    return [item.text for item in examples], [item.label for item in examples]


def read_with_unlabeled(
    model: ParaphraseDetector, files: Sequence[str], values: dict[str, Any]
) -> TrainingData:
    del values["features"]  # Or it would be taken for the column reader's option of that name.
    X, y, validation = with_dev(read_all)(model, files, values)
    more = read_unlabeled(model, values["unlabeled"], {"encoding": values["encoding"]})
    return TrainingData(X + more, y + [None] * len(more), validation)


def summary(model: PairModel, X: list[Any]) -> str:
    if isinstance(model, ParaphraseDetector):
        pairs = sum(isinstance(example, tuple) for example in X)
        return f"{len(model.classes_)} labels from {pairs:,} pairs"
    return f"{len(model.classes_)} labels from {len(X):,} sentences"
