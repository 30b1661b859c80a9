"""Cross-validation, for data too small to spare a test set."""

from __future__ import annotations

import statistics
from dataclasses import replace
from typing import Any

import click

from deepnlp import io
from deepnlp._tuning.splits import Splitter, take
from deepnlp.cli._data import Examples
from deepnlp.metrics import Report, Scores


def _pooled(reports: list[Report]) -> Report:
    """Its counts for each label are those of all the folds together."""
    labels = {}
    for label in sorted({label for report in reports for label in report.labels}):
        counts = [report.labels[label] for report in reports if label in report.labels]
        labels[label] = Scores(
            sum(own.correct for own in counts),
            sum(own.predicted for own in counts),
            sum(own.gold for own in counts),
        )
    return replace(reports[0], labels=labels)


def cross_validate(given: Any, data: Examples, folds: int, validation: Any) -> None:
    """Splits by the model's seed, and prints each fold's score as it comes."""
    options = given.get_params()
    if isinstance(given.vectors, str):
        options["vectors"] = io.read_vectors(given.vectors)
    splitter = Splitter(given, *data)
    if folds > len(splitter.groups):
        raise click.UsageError(
            f"--folds is {folds}, but there are only {len(splitter.groups)} labelled examples, "
            "not counting copies"
        )

    reports = []
    for number, held_out in enumerate(splitter.folds(folds, abs(given.random_state or 0)), start=1):
        model = type(given)(**options)
        # If this fold has all the examples of one of two labels, `fit` would refuse the rest.
        train = model.partial_fit if len(splitter.frequencies) == 2 else model.fit
        kept = splitter.others(held_out)
        train(*(take(part, kept) for part in data), validation=validation)
        report = model._report(*(take(part, held_out) for part in data))
        shown = f"{report.score:.4f}" if report.labels else "nothing to score"
        click.echo(f"fold {number}/{folds}  {shown}")
        if report.labels:
            reports.append(report)
    if len(reports) < 2:
        raise click.UsageError("fewer than two folds had anything to score; label more data")

    scores = [report.score for report in reports]
    click.echo(f"\n{_pooled(reports)._table()}\n")
    click.echo(
        f"{report.metric.replace('_f1', ' F1')} over {len(scores)} folds: "
        f"mean {statistics.mean(scores):.4f}, standard deviation {statistics.stdev(scores):.4f}, "
        f"from {min(scores):.4f} to {max(scores):.4f}"
    )
