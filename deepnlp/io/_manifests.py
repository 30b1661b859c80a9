"""JSON Lines whose records each hold a matrix of features, or name an .npy file of one."""

from __future__ import annotations

import os
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from deepnlp._base.errors import DeepNLPError, InputError
from deepnlp._data.arrays import to_floats
from deepnlp.io._json import Record, find_field, read_records
from deepnlp.io._label_checks import Similar, Spellings
from deepnlp.io._row_batches import first_not_finite, load_numpy

_BATCH = 64  # A short line may name a large file.


class Entry(NamedTuple):
    example: Any
    labels: list[Any]
    origin: str


def _field(record: Record, *names: str) -> Any:
    found = find_field(record.fields, None, names)
    if found is None or record.fields[found] is None:
        raise InputError(f'{record.origin}: the field "{names[0]}" is missing')
    return record.fields[found]


def _features(record: Record, folder: str) -> NDArray[np.float32]:
    given = _field(record, "features")
    try:
        if isinstance(given, str):
            path = os.path.join(folder, given)
            given = load_numpy(path, path)
        features = to_floats(given, '"features"')
    except (DeepNLPError, OverflowError) as error:
        raise InputError(f"{record.origin}: {error}") from None
    if features.ndim != 2:
        raise InputError(f'{record.origin}: "features" has the shape {features.shape}, not rows')
    if (row := first_not_finite(features)) is not None:
        raise InputError(f'{record.origin}: row {row} of "features" has a NaN or an infinity')
    return features


def _with_features(
    batches: Iterator[list[str]], name: str
) -> Iterator[list[tuple[Record, NDArray[np.float32]]]]:
    """A file's path starts from the manifest's folder."""
    folder, width = os.path.dirname(name), None
    for records in map(iter, read_records(batches, name)):
        while batch := [(own, _features(own, folder)) for own in islice(records, _BATCH)]:
            for record, features in batch:
                width = width or features.shape[1]
                if features.shape[1] != width:
                    raise InputError(
                        f"{record.origin}: its rows have {features.shape[1]} features, and those "
                        f"before it {width}"
                    )
            yield batch


def _labels(record: Record, given: Any) -> list[Any]:
    if not isinstance(given, list) or not all(isinstance(own, str | int) for own in given):
        raise InputError(f"{record.origin}: expected a list of labels, not {given!r:.60}")
    return [label.strip() if isinstance(label, str) else label for label in given]


def _transcript(record: Record) -> list[str]:
    given = _field(record, "text", "transcript")
    return given.split() if isinstance(given, str) else list(map(str, _labels(record, given)))


def parse_utterances(
    batches: Iterator[list[str]], name: str, labeled: bool
) -> Iterator[list[Entry]]:
    """Each has "features" with a row for each frame, and a "text"."""
    for batch in _with_features(batches, name):
        yield [
            Entry(frames, _transcript(record) if labeled else [], record.origin)
            for record, frames in batch
        ]


def _is_edge(edge: Any, segments: int) -> bool:
    if not isinstance(edge, list) or len(edge) != 2:
        return False
    return all(type(end) is int and 0 <= end < segments for end in edge)


def _scene(record: Record, features: NDArray[np.float32], labeled: bool) -> Entry:
    edges, count = _field(record, "edges"), len(features)
    for edge in edges if isinstance(edges, list) else [edges]:
        if not _is_edge(edge, count):
            raise InputError(
                f"{record.origin}: an edge is two segments' numbers from 0 to {count - 1}, "
                f"not {edge!r:.40}"
            )
    labels = _labels(record, _field(record, "labels")) if labeled else []
    if labeled and len(labels) != count:
        raise InputError(f"{record.origin}: it has {count} segments but {len(labels)} labels")
    return Entry((features, edges), labels, record.origin)


def parse_scenes(
    batches: Iterator[list[str]], name: str, labeled: bool, *, similar_labels: Similar | None = None
) -> Iterator[list[Entry]]:
    """Each has "features" with a row for each segment, "edges", and "labels"."""
    spellings = Spellings(similar_labels)
    for batch in _with_features(batches, name):
        scenes = (_scene(record, features, labeled) for record, features in batch)
        yield [own._replace(labels=spellings.read(own.labels, own.origin)) for own in scenes]
