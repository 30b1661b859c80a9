"""What the readers of numbers share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import IO, Any, NamedTuple, TypeVar

import numpy as np

from deepnlp._base.errors import InputError, file_error

Result = TypeVar("Result")


class RowBatch(NamedTuple):
    rows: Any  # An array, or a sparse matrix.
    labels: list[Any] | None  # None if the file has none. A missing one is None too.
    name: str
    numbers: Sequence[int]  # Each row's line, or its place in an array.
    unit: str = "line"
    columns: Sequence[str] = ()  # Their names, if there is a header.
    is_svmlight: bool = False

    def origin(self, row: int) -> str:
        return f"{self.name}, {self.unit} {self.numbers[row]}"


def blaming(
    work: Callable[[list[Any]], Result], items: list[Any], origins: Sequence[str]
) -> Result:
    """Does the work on all the items. If it fails, the error names the first that fails alone."""
    try:
        return work(items)
    except (ValueError, OverflowError):
        for item, origin in zip(items, origins, strict=True):
            try:
                work([item])
            except (ValueError, OverflowError) as error:
                raise InputError(f"{origin}: {error}") from None
        raise


def load_numpy(file: str | IO[bytes], name: str) -> Any:
    """The array of an .npy file, or a dict of those of an .npz. No pickle in it is opened."""
    try:
        loaded = np.load(file, allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return loaded
        with loaded:
            return dict(loaded)
    except OSError as error:
        raise file_error("read", name, error) from error
    except Exception as error:  # NumPy, zipfile and zlib each have their own.
        fault = "it is no array of numbers or strings" if "pickle" in str(error) else error
        raise InputError(f"cannot read {name} as NumPy's: {fault}") from None


def first_not_finite(rows: Any) -> int | None:
    """The first row that has a NaN, or a number that is too large for 32 bits."""
    if isinstance(rows, np.ndarray):
        (found,) = np.nonzero(~np.isfinite(rows).all(axis=1))
    else:
        (places,) = np.nonzero(~np.isfinite(rows.data))
        found = np.searchsorted(rows.indptr, places, side="right") - 1
    return int(found[0]) if len(found) else None
