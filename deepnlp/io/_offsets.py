"""Annotation tools run in a browser, and some of them count characters as it does."""

from __future__ import annotations

import re
from bisect import bisect_left
from typing import Literal

Unit = Literal["code-points", "utf-16"]

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


class Ruler:
    """Converts between a text's code points and offsets in another unit."""

    def __init__(self, text: str, unit: Unit, *, joins_line_ends: bool = False) -> None:
        self._wide = [match.start() for match in _ASTRAL.finditer(text)] if unit == "utf-16" else []
        self._unseen = (
            [match.start() for match in re.finditer("\r\n", text)] if joins_line_ends else []
        )
        self._length = len(text)

    def to_offset(self, position: int) -> int:
        return position + bisect_left(self._wide, position) - bisect_left(self._unseen, position)

    def to_position(self, offset: int) -> int | None:
        """None if the offset is outside the text, or inside a character."""
        position = offset
        if self._wide or self._unseen:
            position = bisect_left(range(self._length + 1), offset, key=self.to_offset)
        is_exact = 0 <= position <= self._length and self.to_offset(position) == offset
        return position if is_exact else None


def has_astral(text: str) -> bool:
    return _ASTRAL.search(text) is not None
