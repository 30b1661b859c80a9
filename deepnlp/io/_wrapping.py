"""Tells prose that was wrapped to a width from lines that each stand alone."""

from __future__ import annotations

import re
from itertools import pairwise

_SENTENCE_END = re.compile(r"""[.!?…][)\]"'”’]*(\s|$)""")
_ENDS_SENTENCE = re.compile(r"""[.!?…:][)\]"'”’]*$""")
_WIDTHS = range(30, 133)


def is_wrapped(first_lines: list[str]) -> bool:
    """Whether most lines stop in mid-sentence, just where the next word would not have fitted."""
    lines = [line.rstrip() for line in first_lines[:1000]]
    pairs = [(line, below.split()[0]) for line, below in pairwise(lines) if line and below]
    if not pairs or not any(map(_SENTENCE_END.search, lines)):
        return False
    width = sorted(len(line) for line, _ in pairs)[len(pairs) * 9 // 10]  # A few may be too long.
    cut = [
        word
        for line, word in pairs
        if len(line) + 1 + len(word) > 0.85 * width and not _ENDS_SENTENCE.search(line)
    ]
    carries_on = any(word[0].islower() for word in cut)
    return width in _WIDTHS and 2 * len(cut) > len(pairs) - (len(pairs) < 4) and carries_on
