"""Labels that may be classes, distributions or missing."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from deepnlp._base.errors import InputError
from deepnlp._data.labels import encode_labels


def _as_mapping(item: Any) -> Any:
    """A row of numbers is a distribution over the classes 0, 1, 2 and so on."""
    is_row = isinstance(item, np.ndarray | list | tuple)
    if is_row and np.ndim(item) == 1 and all(isinstance(weight, Real) for weight in item):
        return dict(enumerate(item))
    if is_row:
        raise InputError(
            f"an example has the labels {item!r:.60}; give one, or a dict of their weights"
        )
    return item


def list_targets(y: Any, count: int) -> list[Any]:
    """Each is None, a class, or a mapping from classes to weights."""
    if isinstance(y, str | bytes | Mapping) or not isinstance(y, Iterable):
        raise InputError(f"y must be a list with an item for each example, not {type(y).__name__}")
    targets = [_as_mapping(item) for item in (np.asarray(y) if hasattr(y, "iloc") else y)]
    if len(targets) != count:
        raise InputError(f"X has {count} examples but y has {len(targets)} labels")
    for target in targets:
        weights = target.values() if isinstance(target, Mapping) else ()
        if not all(isinstance(weight, Real) for weight in weights):
            raise InputError(f"a distribution's weights must be numbers, not {target!r:.60}")
    return targets


def encode_targets(targets: list[Any]) -> tuple[list[Any], str | None]:
    """The same with each class as text and each mapping as pairs, and the classes' Python type."""
    classes = [
        label
        for target in targets
        if target is not None
        for label in (target if isinstance(target, Mapping) else [target])
    ]
    if not classes:
        return [None] * len(targets), None
    positions, names, label_type = encode_labels(classes)
    texts = (names[position] for position in positions)

    def encode(target: Any) -> Any:
        if isinstance(target, Mapping):
            return [(next(texts), float(weight)) for weight in target.values()]
        return None if target is None else next(texts)

    return list(map(encode, targets)), label_type


def likeliest(target: Any) -> Any:
    if not isinstance(target, Mapping):
        return target
    return max(target, key=target.__getitem__, default=None)
