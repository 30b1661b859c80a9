"""Semantic roles. Positions count the tokens of a sentence."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, TypeVar

from deepnlp._base.errors import InputError
from deepnlp._base.public import public

Item = TypeVar("Item")

_MOST_TOKENS = 2**31


@public("deepnlp")
class Argument(NamedTuple):
    """``sentence[start:end]`` plays the role ``label``."""

    start: int
    end: int
    label: str


@public("deepnlp")
class Frame(NamedTuple):
    """The predicate ``sentence[predicate]`` and its arguments."""

    predicate: int
    arguments: list[Argument]


def _position(given: Any) -> int:
    position = operator.index(given)
    if not 0 <= position < _MOST_TOKENS:
        raise ValueError
    return position


def _argument(start: Any, end: Any, label: Any) -> Argument:
    if not isinstance(label, str):
        raise TypeError
    return Argument(_position(start), _position(end), label)


def _frame(given: Any) -> Frame:
    predicate, arguments = given
    return Frame(_position(predicate), [_argument(*argument) for argument in arguments])


def _by_sentence(lists: Any, convert: Callable[[Any], Item], wanted: str) -> list[list[Item]]:
    if isinstance(lists, str | bytes | Mapping) or not isinstance(lists, Iterable):
        raise InputError(f"expected for each sentence {wanted}, not {type(lists).__name__}")
    converted = []
    for number, items in enumerate(lists):
        try:
            converted.append(list(map(convert, items)))
        except (TypeError, ValueError):
            raise InputError(f"sentence {number}: expected {wanted}, not {items!r:.80}") from None
    return converted


def checked_frames(frames: Any) -> list[list[Frame]]:
    return _by_sentence(frames, _frame, "a list of (predicate, [(start, end, label), ...])")


def bare_frames(predicates: Any) -> list[list[Frame]]:
    """Frames without arguments, from the predicates' positions."""
    return _by_sentence(
        predicates, lambda given: Frame(_position(given), []), "a list of the predicates' positions"
    )
