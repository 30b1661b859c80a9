"""Works out the shape of a file of columns from its first lines."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from deepnlp._errors import InputError
from deepnlp.io._columns import split_fields

Column = int | str

CONLLU_FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
EXPECTED = "expected a token on each line, its columns separated by tabs or spaces"

_TOKEN_ID = re.compile(r"[0-9]+([-.][0-9]+)?")
_OTHER_FORMATS = {
    "JSON": re.compile(r'\[?\s*\{\s*("[^"]*"\s*:|$)|\[\s*$'),
    "XML or HTML": re.compile(r"<(\?xml|!doctype|html)", re.IGNORECASE),
    "bracketed trees": re.compile(r"\(\s*[^\s()]*\s*\([^\s()]+\s+\(?[^\s()]+[\s)].*[()]"),
    "labelled lines for fastText": re.compile(r"__label__"),
}


@dataclass(frozen=True)
class Layout:
    tabs: bool
    width: int
    numbered: bool  # Whether the first column is an id, which lets "#" start a comment.

    @property
    def is_conllu(self) -> bool:
        return self.numbered and self.width == len(CONLLU_FIELDS)

    @property
    def default_word(self) -> int:
        return int(self.numbered)

    @property
    def default_tag(self) -> int:
        return CONLLU_FIELDS.index("upos") if self.is_conllu else self.width - 1

    def index(self, column: Column, option: str, name: str) -> int:
        if isinstance(column, str) and column.lower() in CONLLU_FIELDS:
            if not self.is_conllu:
                raise InputError(
                    f"{option}={column!r} names a CoNLL-U field, but {name} has {self.width} "
                    "columns and is not CoNLL-U; give a column number, counting from 0"
                )
            return CONLLU_FIELDS.index(column.lower())
        if not isinstance(column, int):
            raise InputError(
                f"{option} must be a column number or one of {', '.join(CONLLU_FIELDS)}, "
                f"not {column!r}"
            )
        if not -self.width <= column < self.width:
            raise InputError(f"{option}={column}, but {name} has columns 0 to {self.width - 1}")
        return column % self.width


def sample_rows(lines: Sequence[str]) -> list[str]:
    """The lines that are surely tokens, or if there are none, those that may be."""
    rows = [line.rstrip(" \t") for line in lines if not line.startswith("-DOCSTART-")]
    rows = [row for row in rows if row]
    return [row for row in rows if not row.startswith("#")] or rows


def detect_layout(lines: Sequence[str], name: str, *, tagged: bool) -> Layout:
    rows = sample_rows(lines)
    if not rows:
        raise InputError(f"{name} is empty; {EXPECTED}")
    tabs = any("\t" in row.lstrip() for row in rows)
    for description, pattern in _OTHER_FORMATS.items():
        if not tabs and pattern.match(rows[0]) and (tagged or len(rows[0]) > 1):
            raise InputError(f"{name} seems to hold {description}; {EXPECTED}")

    table = [split_fields(row, tabs) for row in rows]
    widths = Counter(len(fields) for fields in table if len(fields) > 1 or not tabs)
    width = max(widths, key=lambda count: (widths[count], count))

    # Words can be numbers too, so it takes a column of little else, counting from the start.
    ids = sum(_TOKEN_ID.fullmatch(fields[0]) is not None for fields in table)
    counts_up = re.split("[-.]", table[0][0])[0] in ("0", "1") and ids > 0.9 * len(table)
    return Layout(tabs, width, numbered=counts_up and width > (2 if tagged else 1))
