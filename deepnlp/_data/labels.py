"""The engine knows labels as text. A model notes their Python type, to give them back as given."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deepnlp import _core
from deepnlp._base.errors import InputError

_PARSERS: dict[str, Callable[[str], Any]] = {
    "str": str,
    "int": int,
    "column": int,  # Of a matrix of zeros and ones.
    "float": float,
    "bool": {"True": True, "False": False}.__getitem__,
}


def restore_labels(names: Iterable[str], notes: dict[str, str]) -> list[Any]:
    texts = list(names)
    try:
        return list(map(_PARSERS[notes.get("label_type", "str")], texts))
    except (KeyError, ValueError):  # C++ went on to teach the model labels of another kind.
        return texts


def is_missing(label: Any) -> bool:
    """None, NaN, or pandas' NA, whose comparisons give NA."""
    same = label == label
    return label is None or not (isinstance(same, bool | np.bool_) and same)


def label_array(y: Any) -> NDArray[Any]:
    """One label for each example, as an array of a single type."""
    labels = y if isinstance(y, np.ndarray) else np.array(y, dtype=object)
    if labels.ndim != 1:
        raise InputError(
            f"y must be a list of labels, one for each example; its shape is {labels.shape}"
        )
    if labels.dtype == object and len(labels):
        types = {np.dtype(kind).kind for kind in set(map(type, labels))}
        if types != {"U"} and not (types <= set("iuf") or types == {"b"}):
            raise InputError("the labels must be all strings or all numbers, with none missing")
        labels = labels if types == {"U"} else np.array(labels.tolist())
    if labels.dtype.kind not in "OUiufb":
        raise InputError(f"the labels must be strings or numbers, not {labels.dtype}")
    if labels.dtype.kind == "f" and not np.isfinite(labels).all():
        raise InputError("a label is NaN or infinite")
    return labels


def encode_labels(y: Any) -> tuple[NDArray[np.intp], list[str], str]:
    """Returns each label's position among the distinct ones, their text, and their type."""
    distinct, positions = np.unique(label_array(y), return_inverse=True)
    type_names = {"i": "int", "u": "int", "f": "float", "b": "bool"}
    return (
        positions,
        [str(label) for label in distinct.tolist()],
        type_names.get(distinct.dtype.kind, "str"),
    )


def to_transcripts(y: Any) -> list[list[Any]]:
    """Each is a list of units, or a string of them with spaces between."""
    if isinstance(y, str | bytes | Mapping) or not isinstance(y, Iterable):
        raise InputError(f"expected a list of transcripts, not {type(y).__name__}")
    transcripts = []
    for item in y:
        if isinstance(item, bytes) or not isinstance(item, Iterable):
            raise InputError(f"a transcript is a list of units or a string, not {item!r}")
        transcripts.append(item.split() if isinstance(item, str) else list(item))
    return transcripts


def encode_transcripts(transcripts: list[list[Any]]) -> tuple[list[list[int]], list[str], str]:
    """:func:`encode_labels` for lists of labels."""
    positions, names, label_type = encode_labels([unit for units in transcripts for unit in units])
    remaining = iter(positions.tolist())
    return [list(islice(remaining, len(units))) for units in transcripts], names, label_type


def edit_distances(first: list[Any], second: list[Any]) -> list[int]:
    """Between each two transcripts of equally long lists."""
    numbered, _, _ = encode_transcripts(to_transcripts(first + second))
    return list(map(_core.edit_distance, numbered[: len(first)], numbered[len(first) :]))
