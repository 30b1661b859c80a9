from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from typing import Any

import click

from deepnlp import Tree, TreeClassifier
from deepnlp._base.estimator import Estimator
from deepnlp._models.phrases import PhraseEstimator, text_of
from deepnlp.cli._data import Examples, Input, TrainingData, for_unlabeled
from deepnlp.cli._phrases.data import example_batches, labeled_examples

UNLABELED = click.Option(
    ["--unlabeled"],
    metavar="FILE",
    multiple=True,
    help="Lines of text, or trees, to learn from without labels. May be repeated.",
)


def read_all(model: PhraseEstimator, files: Sequence[str], values: dict[str, Any]) -> Examples:
    """With only trees, a tree classifier gets no ``y``, so that it learns from every node."""
    examples = [item for file in files for item in labeled_examples(model, Input(file, values))]
    are_trees = all(isinstance(item.text, Tree) for item in examples)
    labels = (
        None
        if isinstance(model, TreeClassifier) and are_trees
        else [item.label for item in examples]
    )
    return [item.text for item in examples], labels


def read_unlabeled(
    model: Estimator[Any], files: Sequence[str], values: dict[str, Any]
) -> list[Any]:
    values = for_unlabeled(values)
    batches = chain.from_iterable(example_batches(model, Input(file, values)) for file in files)
    return [example for batch in batches for example in batch if text_of(example).strip()]


def read_with_unlabeled(
    model: PhraseEstimator, files: Sequence[str], values: dict[str, Any]
) -> TrainingData:
    """Without labelled examples, --dev needs no labels either."""
    X, y = read_all(model, files, values)
    validation = None
    if values["dev"] and X:
        validation = read_all(model, [values["dev"]], values)
    elif values["dev"]:
        validation = read_unlabeled(model, [values["dev"]], values), None
    more = read_unlabeled(model, values["unlabeled"], values)
    return TrainingData(X + more, y + [None] * len(more), validation)


def summary(model: PhraseEstimator, X: list[Any]) -> str:
    learned = f"{len(model.classes_)} labels" if len(model.classes_) else "phrase vectors"
    return f"{learned} from {len(X):,} {'texts' if isinstance(X[0], str) else 'trees'}"
