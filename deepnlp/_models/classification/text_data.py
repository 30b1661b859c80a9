"""Hands a text classifier's examples to the engine, which keeps them in bounded memory."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from deepnlp import _core
from deepnlp._base.errors import InputError
from deepnlp._data.columns import list_texts, require_list
from deepnlp._data.label_sets import encode_label_sets, read_targets

_BATCH_TEXTS = 4096
_BATCH_CHARACTERS = 1 << 22


class Weighted(NamedTuple):
    texts: Any
    weights: Any = None
    is_multilabel: bool = False


def _batches(stream: Any) -> Iterator[tuple[Any, ...]]:
    require_list(stream)
    batch: list[tuple[Any, ...]] = []
    characters = 0
    for example in stream:
        if not isinstance(example, tuple | list) or len(example) not in (2, 3):
            raise InputError(
                f"without y, X must yield (text, target) or (text, target, weight), "
                f"not {example!r:.60}"
            )
        batch.append((*example, 1)[:3])
        characters += len(example[0]) if hasattr(example[0], "__len__") else 0
        if len(batch) == _BATCH_TEXTS or characters > _BATCH_CHARACTERS:
            yield tuple(zip(*batch, strict=True))
            batch, characters = [], 0
    if batch:
        yield tuple(zip(*batch, strict=True))


def _checked_weights(weights: Any, count: int) -> Any:
    try:
        values = np.ones(count) if weights is None else np.asarray(weights, np.float64)
    except (TypeError, ValueError):
        raise InputError("the examples' weights must be numbers") from None
    if values.shape != (count,):
        raise InputError(f"X has {count} texts but sample_weight has the shape {values.shape}")
    return values


def spool_examples(X: Weighted, y: Any) -> tuple[_core.LabeledTexts, str | None]:
    """Also returns the name of the labels' type."""
    given_texts, weights, is_multilabel = X
    if y is None and weights is not None:
        raise InputError("without y, give each weight as the third item of its example")
    data = _core.LabeledTexts()
    types: set[str] = set()
    batches = _batches(given_texts) if y is None else [(list_texts(given_texts), y, weights)]
    may_be_matrix = True
    for texts, given, batch_weights in batches:
        targets = read_targets(given, is_multilabel or data.holds_sets, may_be_matrix)
        may_be_matrix = all(isinstance(item, Mapping) for item in targets.items)
        if len(texts) != len(targets.items):
            raise InputError(f"X has {len(texts)} texts but y has {len(targets.items)} labels")
        encoded, label_type = encode_label_sets(targets)
        types.update(filter(None, [label_type]))
        if len(types) > 1:
            raise InputError(f"the labels mix the types {' and '.join(sorted(types))}")
        is_known = [item is not None for item in targets.items]
        data.add(texts, encoded, np.where(is_known, _checked_weights(batch_weights, len(texts)), 0))
        data.holds_sets |= targets.are_sets
    return data, next(iter(types), None)
