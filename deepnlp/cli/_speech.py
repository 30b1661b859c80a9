"""What the commands do with an acoustic model."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from deepnlp import AcousticModel, metrics
from deepnlp.cli._data import Input
from deepnlp.cli._evaluation import score_line
from deepnlp.cli._manifests import entry_batches, manifest_reader
from deepnlp.io._manifests import Entry, parse_utterances
from deepnlp.io._row_batches import blaming

FORMATS = ()

read = manifest_reader(parse_utterances)


def summary(model: AcousticModel, X: list[Any]) -> str:
    return f"{len(model.classes_)} units from {len(X):,} utterances"


def _heard(model: AcousticModel, entries: list[Entry]) -> list[str]:
    utterances, origins = [own.example for own in entries], [own.origin for own in entries]
    return [" ".join(map(str, units)) for units in blaming(model.predict, utterances, origins)]


def results(model: AcousticModel, data: Input) -> Iterator[str]:
    for entries in entry_batches(parse_utterances, data, labeled=False):
        yield "".join(f"{line}\n" for line in _heard(model, entries))


def evaluate(model: AcousticModel, data: Input) -> str:
    gold, heard = [], []
    for entries in entry_batches(parse_utterances, data, labeled=True):
        gold += [entry.labels for entry in entries]
        heard += _heard(model, entries)
    accuracy = 1 - metrics.error_rate(gold, heard)
    return score_line(data, "accuracy", accuracy, sum(map(len, gold)), "units")
