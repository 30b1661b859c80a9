"""Cross-validation, for data too small to spare a test set."""

from __future__ import annotations

import statistics
from collections.abc import Callable
from typing import Any

import click
import numpy as np

from deepnlp._estimator import Estimator


def cross_validate(
    model: Estimator[Any],
    data: tuple[Any, Any],
    folds: int,
    validation: Any,
    score: Callable[[Any, Any, Any], float | None],
) -> list[float]:
    """Shuffles the examples by the model's seed, and prints each fold's score as it comes."""
    count = len(data[0])
    if folds > count:
        raise click.UsageError(f"--folds is {folds}, but there are only {count} examples")
    seed = abs(model.get_params()["random_state"] or 0)
    parts = np.array_split(np.random.default_rng(seed).permutation(count), folds)

    def select(indices: Any) -> list[list[Any]]:
        return [[column[index] for index in sorted(indices)] for column in data]

    scores = []
    for number, held_out in enumerate(parts):
        others = np.concatenate(parts[:number] + parts[number + 1 :])
        X, y = select(others)
        result = score(model.fit(X, y, validation=validation), *select(held_out))
        shown = "nothing to score" if result is None else f"{result:.4f}"
        click.echo(f"fold {number + 1}/{folds}  {shown}")
        if result is not None:
            scores.append(result)
    if len(scores) < 2:
        raise click.UsageError("fewer than two folds had anything to score; label more data")
    return scores


def summarize(metric: str, scores: list[float]) -> str:
    return (
        f"{metric} over {len(scores)} folds: mean {statistics.mean(scores):.4f}, "
        f"standard deviation {statistics.stdev(scores):.4f}, "
        f"from {min(scores):.4f} to {max(scores):.4f}"
    )
