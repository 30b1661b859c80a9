from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from deepnlp import ParaphraseDetector
from deepnlp.cli._data import Examples, Input
from deepnlp.cli._models import PairModel
from deepnlp.cli._pairs.data import labeled_examples


def read_all(model: PairModel, files: Sequence[str], values: dict[str, Any]) -> Examples:
    examples = [item for file in files for item in labeled_examples(model, Input(file, values))]
    return [item.text for item in examples], [item.label for item in examples]


def summary(model: PairModel, X: list[Any]) -> str:
    if isinstance(model, ParaphraseDetector):
        pairs = sum(isinstance(example, tuple) for example in X)
        return f"{len(model.classes_)} labels from {pairs:,} pairs"
    return f"{len(model.classes_)} labels from {len(X):,} sentences"
