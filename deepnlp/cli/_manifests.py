"""Training data from manifests, which acoustic models and scene parsers share."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any

from deepnlp import InputError
from deepnlp._base.estimator import Estimator
from deepnlp.cli._data import Examples, Input, Reader, TrainingData
from deepnlp.io._manifests import Entry

Parser = Callable[..., Iterator[list[Entry]]]

_NUMBERED = re.compile(r"\b(utterance|transcript|scene) ([0-9]+)")


def entry_batches(parse: Parser, data: Input, *, labeled: bool) -> Iterator[list[Entry]]:
    return parse(data.batches, data.name, labeled, **data.options(parse))


def _examples(entries: list[Entry]) -> Examples:
    return [entry.example for entry in entries], [entry.labels for entry in entries]


def _check(model: Estimator[Any], entries: list[Entry]) -> None:
    """Sets up a training. The engine gives a bad example's number, and this adds its line."""
    try:
        with model._session() as session:
            model._begin_training(session, model._convert(*_examples(entries))[0], None, None)
    except InputError as error:
        if found := _NUMBERED.search(str(error)):
            raise InputError(f"{entries[int(found[2])].origin}: {error}") from None
        raise


def manifest_reader(parse: Parser) -> Reader:
    def read_all(files: Sequence[str], values: dict[str, Any]) -> list[Entry]:
        batches = (entry_batches(parse, Input(file, values), labeled=True) for file in files)
        return [entry for batch in chain.from_iterable(batches) for entry in batch]

    def read(model: Estimator[Any], files: Sequence[str], values: dict[str, Any]) -> TrainingData:
        entries = read_all(files, values)
        _check(model, entries)
        validation = _examples(read_all([values["dev"]], values)) if values["dev"] else None
        return TrainingData(*_examples(entries), validation)

    return read
