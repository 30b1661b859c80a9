"""Examples that come as a list, or as the one column of a data frame or of an array."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from deepnlp._base.errors import InputError


def only_column(X: Any) -> Any:
    """A list of its cells if ``X`` has a single column, and otherwise ``X`` itself.

    A wider array is left as it is, since its rows may be sentences of equally many tokens.
    """
    shape: tuple[int, ...] = getattr(X, "shape", ())
    if len(shape) != 2 or not hasattr(X, "__array__"):
        return X
    if shape[1] == 1:
        import numpy as np

        return np.asarray(X)[:, 0].tolist()
    if hasattr(X, "columns"):
        raise InputError(f"expected one column, not a table of {shape[1]}; choose a column")
    return X


def refuse_rows(texts: Any) -> None:
    """A table's rows as lists, such as a query gives, would pass for sentences of one token."""
    if not isinstance(texts, list | tuple):
        return
    if all(isinstance(row, list | tuple) and len(row) == 1 for row in texts):
        for (cell,) in texts:
            if isinstance(cell, str) and len(cell.split()) > 2:
                raise InputError(
                    f"every example is a list of one token, such as {cell!r:.40}; give the texts "
                    "themselves, as in [row[0] for row in rows]"
                )


def list_examples(X: Any) -> list[Any]:
    X = only_column(X)
    if isinstance(X, str | bytes | Mapping | set) or not isinstance(X, Iterable):
        raise InputError(f"expected a list of examples, not {type(X).__name__}")
    return list(X)


def require_list(X: Any) -> None:
    if isinstance(X, str | bytes | Mapping | set) or not isinstance(X, Iterable):
        raise InputError(f"expected a list of texts, not {type(X).__name__}")


def list_texts(X: Any) -> tuple[Any, ...]:
    refuse_rows(X)
    if type(X) is list:
        return tuple(X)
    X = only_column(X)
    require_list(X)
    return tuple(X.tolist() if hasattr(X, "tolist") else X)
