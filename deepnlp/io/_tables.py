"""Finds the texts and labels in a CSV or TSV file, as spreadsheets and scripts write them."""

from __future__ import annotations

import csv
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from deepnlp._errors import InputError, warn
from deepnlp.io._layout import Column

TEXT_NAMES = ("text", "sentence", "review", "content", "body", "message", "comment", "tweet")
LABEL_NAMES = ("label", "labels", "class", "category", "sentiment", "target", "topic", "intent")
EXPECTED = "expected CSV or TSV, JSON Lines, fastText's __label__ lines, or a folder for each class"

_DELIMITERS = "\t,;|"
_SAMPLE_ROWS = 50
_HEAD_CHARACTERS = 1 << 22
MOST_TITLE_ROWS = 10


class Row(NamedTuple):
    line: int
    cells: list[str]  # Without empty ones at the end.


CountNames = Callable[[Row], int]  # How many of the wanted columns a row names.


def _rows(lines: Iterable[str], delimiter: str, quoted: bool) -> Iterator[Row]:
    quotes_in_row = 0

    def trimmed(text: str) -> str:
        """Spaces after a row's last quote would be an error, but those within quotes are text."""
        nonlocal quotes_in_row
        quotes_in_row += text.count('"')
        return (text if quotes_in_row % 2 else text.rstrip(" \t")) + "\n"

    reader = csv.reader(
        map(trimmed, lines),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            is_quoted_blank = cells == [""]  # As a table of one column spells an empty text.
            cells = [cell.strip(" \t") for cell in cells]
            while cells and not cells[-1] and not is_quoted_blank:
                cells.pop()
            if cells:
                yield Row(line, cells)
            line, quotes_in_row = reader.line_num + 1, 0
    except csv.Error as error:
        raise csv.Error(f"line {line}: a quote is not closed, or not doubled ({error})") from None


def find_name(cells: list[str], wanted: Column | None, usual: tuple[str, ...]) -> int | None:
    names = [cell.casefold() for cell in cells]
    candidates = [wanted.casefold()] if isinstance(wanted, str) else usual
    return next((names.index(name) for name in candidates if name in names), None)


class _Columns(NamedTuple):
    text: Column | None
    label: Column | None

    def names_in(self, row: Row) -> int:
        found = (
            find_name(row.cells, self.text, TEXT_NAMES),
            find_name(row.cells, self.label, LABEL_NAMES),
        )
        return sum(position is not None for position in found)


def _choose_delimiter(lines: list[str], count_names: CountNames, text: Column | None) -> str:
    """The one that reveals a header, or else that splits the most rows into equally many cells."""

    def merit(delimiter: str) -> tuple[bool, float]:
        try:
            sample = list(islice(_rows(lines, delimiter, True), _SAMPLE_ROWS))
        except csv.Error:
            sample = list(islice(_rows(lines, delimiter, False), _SAMPLE_ROWS))
        widths = Counter(len(row.cells) for row in sample if len(row.cells) > 1)
        has_header = any(count_names(row) >= 2 for row in sample[:MOST_TITLE_ROWS])
        return has_header, max(widths.values(), default=0) / max(len(sample), 1)

    best = max(_DELIMITERS, key=merit)
    is_one_column = bool(lines) and find_name([lines[0].strip()], text, TEXT_NAMES) == 0
    return "\t" if is_one_column and not merit(best)[0] else best


def _read_head(lines: Iterator[str]) -> list[str]:
    """The lines that decide the layout. They end outside any quotes."""
    head = []
    size = quotes = 0
    for line in lines:
        head.append(line)
        size, quotes = size + len(line) + 1, quotes + line.count('"')
        if size > _HEAD_CHARACTERS * (1 + quotes % 2):
            break
    return head


def _is_quoted_tsv(head: list[str]) -> bool:
    """Spreadsheets quote TSV, and most programs do not. It counts as quoted if it has quotes that
    all close, and no quoted stretch has swallowed whole rows."""
    try:
        rows = list(_rows(head, "\t", True))
    except csv.Error:
        return False
    plain = list(_rows(head, "\t", False))
    swallows = any("\t" in cell for row in rows for cell in row.cells)
    return plain != rows and not (swallows and len({len(row.cells) for row in plain}) == 1)


def read_rows(
    lines: Iterator[str], name: str, count_names: CountNames, text: Column | None = None
) -> tuple[list[Row], Iterator[Row]]:
    """The rows of the head, and then the others."""
    csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))
    head = _read_head(lines)
    delimiter = _choose_delimiter(head, count_names, text)
    quoted = delimiter != "\t" or _is_quoted_tsv(head)

    def checked() -> Iterator[Row]:
        try:
            yield from _rows(chain(head, lines), delimiter, quoted)
        except csv.Error as error:
            raise InputError(f"{name}, {error}") from None

    rows, first = checked(), []
    for row in rows:
        first.append(row)
        if row.line >= len(head):
            break
    return first, rows


def column_cells(rows: list[Row], column: int) -> list[str]:
    return [row.cells[column] if column < len(row.cells) else "" for row in rows]


def find_header(rows: list[Row], count_names: CountNames) -> int | None:
    """A row that names two columns, or a first row whose names are not also values below it."""
    for index, row in enumerate(rows[:MOST_TITLE_ROWS]):
        if count_names(row) >= 2:
            return index
    first = next((index for index, row in enumerate(rows) if len(row.cells) > 1), 0)
    below, cells = rows[first + 1 :], rows[first].cells
    recurs = any(cell in column_cells(below, at) for at, cell in enumerate(cells) if cell)
    return first if count_names(rows[first]) == 1 and not recurs else None


def locate(
    wanted: Column | None, usual: tuple[str, ...], header: list[str], width: int
) -> int | None:
    if isinstance(wanted, int):
        return wanted % width if -width <= wanted < width else None
    return find_name(header, wanted, usual)


def _choose_columns(
    rows: list[Row], header: list[str], width: int, columns: _Columns
) -> tuple[int | None, int | None]:
    text = locate(columns.text, TEXT_NAMES, header, width)
    label = locate(columns.label, LABEL_NAMES, header, width)
    if width == 2 and columns == (None, None) and text is None and label is None:
        text = max(0, 1, key=lambda column: sum(map(len, set(column_cells(rows, column)))))
    if width == 2 and text is not None and columns.label is None:
        label = 1 - text
    if width == 2 and label is not None and columns.text is None:
        text = 1 - label
    return (0 if width == 1 and columns.text is None else text), label


def drop_unknown_header(rows: list[Row], label: int, name: str) -> None:
    """That is, short names above a column of numbers, or of several labels that all recur."""
    first, *others = column_cells(rows, label)
    counts = Counter(others)
    is_short = all(len(cell.split()) <= 3 for cell in rows[0].cells)
    recur = min(counts.values(), default=0) > 1
    are_numbers = all(map(str.isdecimal, counts)) and first.isalpha()
    if is_short and first not in counts and len(counts) > 1 and (recur or are_numbers):
        warn(f"{name}: took the first row for a header: {', '.join(rows.pop(0).cells)}")


def filled(row: Row, width: int, has_header: bool, name: str) -> list[str]:
    """Only under a header may a row's last cells be missing."""
    missing = width - len(row.cells)
    if missing < 0 or (missing > 0 and not has_header):
        raise InputError(
            f"{name}, line {row.line}: expected {width} columns, not {len(row.cells)}; "
            "a text that holds the separator must be in quotes"
        )
    return row.cells + [""] * missing


def read_table(
    lines: Iterator[str],
    name: str,
    text: Column | None,
    label: Column | None,
    needs_labels: bool = True,
) -> Iterator[tuple[str, str | None, int]]:
    """Each row's text, its label if it has one, and its line."""
    columns = _Columns(text, label)
    rows, later_rows = read_rows(lines, name, columns.names_in, text)
    if not any(len(row.cells) > needs_labels for row in rows):
        raise InputError(f"{name} has no columns; {EXPECTED}")

    at = find_header(rows, columns.names_in)
    header, rows = ([], rows) if at is None else (rows[at].cells, rows[at + 1 :])
    if not rows:
        raise InputError(f"{name} has a header and no rows; {EXPECTED}")
    width = len(header) or Counter(len(row.cells) for row in rows).most_common(1)[0][0]

    rows = [Row(row.line, filled(row, width, bool(header), name)) for row in rows]
    text_at, label_at = _choose_columns(rows, header, width, columns)
    if text_at is None or (needs_labels and label_at in (None, text_at)):
        shown = ", ".join(repr(cell[:20]) for cell in (header or rows[0].cells)[:12])
        raise InputError(
            f"{name}: expected a column of texts and one of labels among {shown}; "
            "set the text and label options to their names, or numbers from 0"
        )
    if label_at is not None and not header:
        drop_unknown_header(rows, label_at, name)
    for row in chain(rows, later_rows):
        cells = filled(row, width, bool(header), name)
        yield cells[text_at], None if label_at is None else cells[label_at] or None, row.line
