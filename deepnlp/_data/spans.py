"""Spans of raw text, as ``(start, end, label)`` with offsets in code points."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

from deepnlp import _core
from deepnlp._base.errors import InputError
from deepnlp._base.public import public
from deepnlp._data.document import Span

LabeledSpan = tuple[int, int, str]


@public("deepnlp")
class LocatedSpans(list[LabeledSpan]):
    """One text's spans, which remember where they were read, also through a shuffle or a split."""

    origin = ""


def origin_of(spans: object, index: int) -> str:
    return getattr(spans, "origin", "") or f"text {index}"


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | dict)


def _checked_span(span: Any, length: int | None, origin: str) -> LabeledSpan:
    fields = (span.start, span.end, span.label) if isinstance(span, Span) else span
    if not _is_list(fields) or len(fields := tuple(fields)) != 3:
        raise InputError(
            f"{origin}: a span must be (start, end, label), not {span!r}. "
            "For a tag on each token, give each sentence as a list of tokens"
        )
    start, end, label = fields
    if not (isinstance(start, Integral) and isinstance(end, Integral) and isinstance(label, str)):
        raise InputError(f"{origin}: a span must be two integers and a string, not {span!r}")
    start, end = int(start), int(end)
    if not label:
        raise InputError(f"{origin}: the span {span!r} has an empty label")
    if not 0 <= start <= end:
        raise InputError(f"{origin}: the span {span!r} must have 0 <= start <= end")
    if length is not None and end > length:
        raise InputError(f"{origin}: the span {span!r} ends past the text's {length} characters")
    return start, end, str(label)


def checked_spans(spans: Any, texts: Sequence[str] | None = None) -> list[LocatedSpans]:
    """A list of plain spans for each text."""
    if not _is_list(spans):
        raise InputError(f"expected a list of spans for each text, not {type(spans).__name__}")
    lists = list(spans)
    if texts is not None and len(texts) != len(lists):
        raise InputError(f"there are {len(texts)} texts but {len(lists)} lists of spans")
    result = []
    for index, own in enumerate(lists):
        checked = LocatedSpans()
        checked.origin = origin_of(own, index)
        if texts is not None and not isinstance(texts[index], str):
            raise InputError(f"texts[{index}] must be a string, not {type(texts[index]).__name__}")
        if not _is_list(own):
            raise InputError(
                f"{checked.origin} needs a list of spans, not {type(own).__name__}. "
                "For a tag on each token, give each sentence as a list of tokens"
            )
        length = None if texts is None else len(texts[index])
        checked.extend(_checked_span(span, length, checked.origin) for span in own)
        result.append(checked)
    return result


def mark_texts(texts: Sequence[str], spans: Any) -> _core.MarkedTexts:
    checked = checked_spans(spans, texts)
    return _core.MarkedTexts(texts, [own.origin for own in checked], checked)
