"""fastText's format for labelled texts: on each line, the words with a prefix are labels."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain

from deepnlp._base.errors import InputError

USUAL_PREFIX = "__label__"

_OTHER_PREFIX = re.compile(r"(__[a-z]+__)[^\s.(_]", re.IGNORECASE)
_COMMENTS = re.compile(r"\s__comment__.*", re.DOTALL)


def find_prefix(first_lines: list[str], given: str | None) -> str | None:
    """None unless these are fastText's lines. A prefix such as __class__ must start them all."""
    if given is not None and not re.fullmatch(r"\S+", given):
        raise InputError(f"the label prefix must be one word, not {given!r}")
    lines = [line for line in first_lines[:100] if line.strip(" \t")]
    for prefix in filter(None, [given, USUAL_PREFIX]):
        if lines and re.search(rf'(^"?|\s){re.escape(prefix)}\S', lines[0]):
            return prefix
    prefixes = {found[1] if found else None for found in map(_OTHER_PREFIX.match, lines)}
    return prefixes.pop() if len(prefixes) == 1 else None


@cache
def _label_pattern(prefix: str) -> re.Pattern[str]:
    return re.compile(rf"(?:^|\s){re.escape(prefix)}(\S+)")


def split_labels(line: str, prefix: str) -> tuple[str, list[str]]:
    """The text and its labels. doccano puts comments after the text."""
    parts = _label_pattern(prefix).split(_COMMENTS.sub("", line) if "__comment__" in line else line)
    return "".join(parts[::2]).strip(" \t"), parts[1::2]


def numbered_examples(lines: Iterator[str], prefix: str) -> Iterator[tuple[int, str]]:
    """doccano writes these lines as CSV, so one that has a comma or a line break is in quotes."""
    numbered = enumerate(lines, start=1)
    for number, line in numbered:
        if line.startswith(f'"{prefix}'):
            parts, quotes = [], 0
            for _, part in chain([(number, line)], numbered):
                parts.append(part)
                if (quotes := quotes + part.count('"')) % 2 == 0:
                    break
            line = "\n".join(parts).rstrip(" \t")[1:].removesuffix('"').replace('""', '"')
        if line.strip(" \t"):
            yield number, line
