"""Works out the shape of a file of columns from its first lines."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from deepnlp._base.errors import InputError
from deepnlp.io._columns import split_fields, unquoted

Column = int | str

CONLLU_FIELDS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
EXPECTED = "expected a token on each line, its columns separated by tabs or spaces"

GLOBAL_COLUMNS = re.compile(r"# *global\.columns *= *(.*)")
_WORD_NAMES = ("form", "word", "words", "token", "tokens")
_TAG_NAME = re.compile(r"((ner|pos|chunk|bio|iob)[_ ]?)?(tag|label)s?|ner?|[ux]?pos|chunk")
_TOKEN_ID = re.compile(r"[0-9]+([-.][0-9]+)?")
_OTHER_FORMATS = {
    "JSON": re.compile(r'\[?\s*\{\s*("[^"]*"\s*:|$)|\[\s*$'),
    "XML or HTML": re.compile(r"<(\?xml|!doctype|html)", re.IGNORECASE),
    "bracketed trees": re.compile(r"\(\s*[^\s()]*\s*\([^\s()]+\s+\(?[^\s()]+[\s)].*[()]"),
    "labelled lines for fastText": re.compile(r"__label__"),
}


class Chunk(NamedTuple):
    """Whole sentences, with the lines that they came from."""

    lines: list[str]
    first_line_number: int
    sentences: list[list[Any]]
    tags: list[list[Any]]
    token_lines: list[int]  # Positions in `lines`.


@dataclass(frozen=True)
class Layout:
    tabs: bool
    width: int
    id_column: int | None = None  # With one, "#" starts a comment.
    names: tuple[str, ...] = ()
    header: str | None = None  # The row that has the names.
    quoted: bool = False  # As a spreadsheet saves it.

    @property
    def is_conllu(self) -> bool:
        return self.names == CONLLU_FIELDS

    def input_columns(
        self, word: Column | None, features: Sequence[Column], name: str
    ) -> tuple[int, ...]:
        if word is None:
            word = next((own for own in _WORD_NAMES if own in self.names), int(self.id_column == 0))
        others = (self._index(feature, "features", name) for feature in features)
        return self._index(word, "word", name), *others

    def tag_column(self, tag: Column | None, inputs: tuple[int, ...], name: str) -> int:
        if tag is None:
            named = filter(_TAG_NAME.fullmatch, reversed(self.names) if self.header else ())
            tag = "upos" if self.is_conllu else next(named, -1)
        column = self._index(tag, "tag", name)
        if self.width == 1:
            raise InputError(f"{name} has one column, and so no tags; {EXPECTED}")
        if column in inputs:
            raise InputError(f"column {column} of {name} cannot be both the tag and an input")
        return column

    def _index(self, column: Column, option: str, name: str) -> int:
        if isinstance(column, str) and column.lower() in self.names:
            return self.names.index(column.lower())
        if isinstance(column, str) and not self.names:
            raise InputError(
                f"{option}={column!r} names a field, but {name} has {self.width} columns without "
                "names and is not CoNLL-U; give a column number, counting from 0"
            )
        if not isinstance(column, int):
            raise InputError(
                f"{option} must be a column number or one of {', '.join(self.names)}, "
                f"not {column!r}"
            )
        if not -self.width <= column < self.width:
            raise InputError(f"{option}={column}, but {name} has columns 0 to {self.width - 1}")
        return column % self.width


def is_quoted(table: list[list[str]]) -> bool:
    """Only a spreadsheet puts a comma or a quote in quotes, and never leaves a quote bare."""
    fields = [field for row in table for field in row]
    with_quotes = [field for field in fields if '"' in field]
    has_signs = '","' in with_quotes or '""""' in with_quotes or len(with_quotes) == len(fields)
    return has_signs and all(unquoted(field) != field for field in with_quotes)


def _is_header(names: tuple[str, ...], others: list[list[str]]) -> bool:
    """It names the words and the tags, and unlike a token's tag that name is used by no token."""
    tags = [at for at, own in enumerate(names) if _TAG_NAME.fullmatch(own)]
    if set(names).isdisjoint(_WORD_NAMES) or not tags or _TOKEN_ID.fullmatch(names[0]):
        return False
    rows = [tuple(map(str.lower, row)) for row in others if len(row) == len(names)]
    return not any(row != names and row[at] == names[at] for row in rows for at in tags)


def sample_rows(lines: Sequence[str]) -> list[str]:
    """The lines that are surely tokens, or if there are none, those that may be."""
    rows = [line.rstrip(" \t") for line in lines if not line.startswith("-DOCSTART-")]
    rows = [row for row in rows if row]
    return [row for row in rows if not row.startswith("#")] or rows


def other_format(first_row: str) -> str | None:
    """What a file that is not in columns seems to hold."""
    return next((own for own, start in _OTHER_FORMATS.items() if start.match(first_row)), None)


def detect_layout(lines: Sequence[str], name: str, *, tagged: bool) -> Layout:
    rows = sample_rows(lines)
    if not rows:
        raise InputError(f"{name} is empty; {EXPECTED}")
    tabs = any("\t" in row.lstrip() for row in rows)
    if not tabs and (tagged or len(rows[0]) > 1) and (description := other_format(rows[0])):
        raise InputError(f"{name} seems to hold {description}; {EXPECTED}")

    table = [split_fields(row, tabs) for row in rows]
    widths = Counter(len(fields) for fields in table if len(fields) > 1 or not tabs)
    width = max(widths, key=lambda count: (widths[count], count))

    names = tuple(unquoted(field).lower() for field in table[0])
    header = rows[0] if _is_header(names, table) else None
    if declared := next(filter(None, map(GLOBAL_COLUMNS.match, lines)), None):  # CoNLL-U Plus
        names = tuple(declared[1].lower().split())
    if header and any(own.startswith("sent") for own in names) and all(map(str.strip, lines)):
        raise InputError(f"{name} numbers its sentences; put a blank line between them instead")
    if header or declared:
        id_column = names.index("id") if "id" in names else None
        return Layout(tabs, len(names), id_column, names, header, is_quoted(table))

    # Words can be numbers too, so it takes a column of little else, counting from the start.
    ids = sum(_TOKEN_ID.fullmatch(fields[0]) is not None for fields in table)
    counts_up = re.split("[-.]", table[0][0])[0] in ("0", "1") and ids > 0.9 * len(table)
    is_numbered = counts_up and width > (2 if tagged else 1)
    names = CONLLU_FIELDS if is_numbered and width == len(CONLLU_FIELDS) else ()
    return Layout(tabs, width, 0 if is_numbered else None, names, None, is_quoted(table))
