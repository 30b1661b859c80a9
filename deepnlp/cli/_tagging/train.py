from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any

import click

from deepnlp import DataWarning, Tagger
from deepnlp.cli._data import Examples, Input, TrainingData, with_dev
from deepnlp.cli._training import is_search
from deepnlp.cli._vectors.train import add_vectors


def _read_all(model: Tagger, files: Sequence[str], values: dict[str, Any]) -> Examples:
    X: list[Any] = []
    y: list[Any] = []
    for file in files:
        data = Input(file, values)
        if X and data.holds_spans != _is_text(X):
            raise click.UsageError(f"{data.name} and {files[0]} must both hold spans, or both tags")
        more = data.examples()
        X += more[0]
        y += more[1]
    return X, y


def _is_text(X: list[Any]) -> bool:
    return isinstance(X[0], str)


def _report_bad_spans_once(model: Tagger, *data: Examples | None) -> None:
    """All together, and not again for each fold."""
    for texts, spans in filter(None, data):
        if _is_text(texts):
            model._align(texts, spans)
    warnings.simplefilter("ignore", DataWarning)


def read(model: Tagger, files: Sequence[str], values: dict[str, Any]) -> TrainingData:
    data = with_dev(_read_all)(model, files, values)
    add_vectors(model, values, "tagger")
    if values.get("folds") or is_search(values):
        _report_bad_spans_once(model, (data.X, data.y), data.validation)
    return data


def summary(model: Tagger, X: list[Any]) -> str:
    if _is_text(X):
        labels = {tag[2:] for tag in model.classes_ if tag != "O"}
        return f"{len(labels)} span labels from {len(X):,} texts"
    spans = f" marking {model.scheme_} spans" if model.scheme_ else ""
    return f"{len(model.classes_)} tags{spans} from {sum(map(len, X)):,} tokens"
