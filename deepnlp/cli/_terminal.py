"""Keeps the control characters in users' text from reaching a terminal as commands."""

from __future__ import annotations

import io
import re
import sys

# All but the tab and the line feed, and those that reorder what follows them on the line.
_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202d\u202e]")


def escaped(text: str) -> str:
    return _CONTROL.sub(lambda control: repr(control[0])[1:-1], text)


class _EscapingStream(io.TextIOWrapper):
    def write(self, text: str, /) -> int:
        super().write(escaped(text) if isinstance(text, str) else text)
        return len(text)


def prepare_output() -> None:
    """Results are UTF-8. A file or a pipe gets them exactly, and a terminal gets them escaped."""
    if sys.stdout is sys.__stdout__ and sys.stdout and sys.stdout.isatty():
        sys.stdout = _EscapingStream(sys.stdout.buffer, line_buffering=True)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
