"""Cross-validation, for data too small to spare a test set."""

from __future__ import annotations

import statistics
from typing import Any

import click
import numpy as np

from deepnlp import Parser, io
from deepnlp.cli._data import Examples


def _select(data: Examples, indices: Any) -> Examples:
    X, y = data
    order = sorted(indices)
    return [X[index] for index in order], None if y is None else [y[index] for index in order]


def _has_label(model: Any, data: Examples, index: int) -> bool:
    if isinstance(model, Parser):
        return True
    X, y = data
    return (X[index].label if y is None else y[index]) is not None


def cross_validate(given: Any, data: Examples, folds: int, validation: Any) -> None:
    """Shuffles by the model's seed, and prints each fold's score as it comes.

    Examples without a label are never held out.
    """
    model = type(given)(**given.get_params())
    if isinstance(model.vectors, str):
        model.set_params(vectors=io.read_vectors(model.vectors))
    everything = np.arange(len(data[0]))
    labeled = [index for index in everything.tolist() if _has_label(model, data, index)]
    if folds > len(labeled):
        raise click.UsageError(
            f"--folds is {folds}, but there are only {len(labeled)} labelled examples"
        )
    shuffled = np.random.default_rng(abs(model.random_state or 0)).permutation(labeled)

    scores = []
    for number, held_out in enumerate(np.array_split(shuffled, folds), start=1):
        model.fit(*_select(data, np.setdiff1d(everything, held_out)), validation=validation)
        report = model._report(*_select(data, held_out))
        shown = f"{report.score:.4f}" if report.labels else "nothing to score"
        click.echo(f"fold {number}/{folds}  {shown}")
        if report.labels:
            scores.append(report.score)
    if len(scores) < 2:
        raise click.UsageError("fewer than two folds had anything to score; label more data")
    click.echo(
        f"{report.metric.replace('_f1', ' F1')} over {len(scores)} folds: "
        f"mean {statistics.mean(scores):.4f}, standard deviation {statistics.stdev(scores):.4f}, "
        f"from {min(scores):.4f} to {max(scores):.4f}"
    )
