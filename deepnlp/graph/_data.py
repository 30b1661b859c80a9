"""A model's examples: arrays, sparse matrices or lists, side by side."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deepnlp._base.digests import add_pickled
from deepnlp._base.errors import InputError


def _indexable(column: Any) -> Any:
    if hasattr(column, "tocsr"):
        return column.tocsr()
    if hasattr(column, "__array__") and np.ndim(column) > 0:
        return np.asarray(column)
    if not isinstance(column, Sequence) or isinstance(column, str | bytes):
        raise InputError(
            f"data must be arrays or lists with an item for each example, "
            f"not {type(column).__name__}"
        )
    return list(column)


def _stored_values(column: Any) -> Any:
    return (column.data, column.indices, column.indptr) if hasattr(column, "tocsr") else column


class Examples:
    def __init__(self, columns: Sequence[Any]) -> None:
        self._columns = [_indexable(column) for column in columns]
        lengths = [len(item) if isinstance(item, list) else item.shape[0] for item in self._columns]
        if len(set(lengths)) > 1:
            raise InputError(f"the data must have one length, but has the lengths {lengths}")
        # A loss that takes no data is a function of the parameters alone: a single example.
        self.count: int = lengths[0] if lengths else 1
        if self.count == 0:
            raise InputError("there are no examples")

    def batch(self, indices: NDArray[np.integer[Any]]) -> list[Any]:
        return [
            [column[index] for index in indices] if isinstance(column, list) else column[indices]
            for column in self._columns
        ]

    def fingerprint(self) -> int:
        digest = hashlib.blake2b(digest_size=8)
        add_pickled(digest, map(_stored_values, self._columns))
        return int.from_bytes(digest.digest(), "little")
