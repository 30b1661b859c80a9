from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from deepnlp._errors import InputError
from deepnlp.io._files import Source, name_of, peek_lines, read_lines
from deepnlp.io._json import Record, looks_like_json, read_records
from deepnlp.io._labeled import Labeled, check_labels, json_label
from deepnlp.io._layout import Column
from deepnlp.io._tables import (
    LABEL_NAMES,
    MOST_TITLE_ROWS,
    Row,
    column_cells,
    drop_unknown_header,
    filled,
    find_header,
    find_name,
    locate,
    read_rows,
)

_SPELLINGS = [
    *("sentence{n}", "sentence_{n}", "sentence {n}", "sentence_{a}", "s{n}"),
    *("text{n}", "text_{n}", "text_{a}", "question{n}", "#{n} string"),
]
_USUAL = (
    (*(name.format(n=1, a="a") for name in _SPELLINGS), "first"),
    (*(name.format(n=2, a="b") for name in _SPELLINGS), "second"),
    (*LABEL_NAMES, "quality", "is_duplicate", "paraphrase", "is_paraphrase"),
)
_EXPECTED = "expected CSV, TSV or JSON Lines with two sentences and a label"


class _Wanted(NamedTuple):
    first: Column | None
    second: Column | None
    label: Column | None

    def find_in(self, names: list[str], width: int) -> list[int | None]:
        return [locate(*choice, names, width) for choice in zip(self, _USUAL, strict=True)]

    def names_in(self, row: Row) -> int:
        choices = zip(self, _USUAL, strict=True)
        return sum(find_name(row.cells, *choice) is not None for choice in choices)


def _refuse(origin: str, names: list[str]) -> InputError:
    shown = ", ".join(repr(name[:20]) for name in names[:12])
    return InputError(
        f"{origin}: expected two sentences and a label among {shown}; "
        "set the first, second and label options to their names, or numbers from 0"
    )


def _from_record(record: Record, wanted: _Wanted) -> Labeled:
    names, values = list(record.fields), list(record.fields.values())
    places = wanted.find_in(names, len(names))
    first, second, label = (None if at is None else values[at] for at in places)
    if not (isinstance(first, str) and isinstance(second, str)):
        raise _refuse(record.origin, names)
    return Labeled((first, second), json_label(label, record.origin), record.origin)


def _choose_columns(
    rows: list[Row], header: list[str], width: int, wanted: _Wanted
) -> list[int | None]:
    """Of two or three columns, those that nothing names take the parts that are left."""
    if width == 2 and not header:
        return [0, 1, None]
    first, second, label = found = wanted.find_in(header, width)
    if width > 3 or any(at is None for given, at in zip(wanted, found, strict=True) if given):
        return found

    def variety(column: int) -> tuple[int, int]:
        distinct = set(column_cells(rows, column))
        return len(distinct), sum(map(len, distinct))

    free = [column for column in range(width) if column not in found]
    if label is None and width == 3:
        label = min(free, key=variety)
    others = (column for column in free if column != label)
    return [*(next(others, None) if at is None else at for at in (first, second)), label]


def _from_table(lines: Iterator[str], name: str, wanted: _Wanted) -> Iterator[Labeled]:
    rows, later_rows = read_rows(lines, name, wanted.names_in)
    if not rows:
        raise InputError(f"{name} is empty; {_EXPECTED}")
    at = find_header(rows, wanted.names_in)
    top = rows[at or 0].cells
    header, rows = ([], rows) if at is None else (top, rows[at + 1 :])
    first, second, label = _choose_columns(rows, header, len(top), wanted)
    if first is None or second is None or len({first, second, label}) < 3:
        raise _refuse(name, top)
    if label is not None and not header:
        drop_unknown_header(rows, label, name)
    for row in chain(rows, later_rows):
        cells = filled(row, len(top), bool(header), name)
        found = None if label is None else cells[label] or None
        yield Labeled((cells[first], cells[second]), found, f"{name}, line {row.line}")


def parse_pairs(
    batches: Iterator[list[str]],
    name: str,
    *,
    first: Column | None = None,
    second: Column | None = None,
    label: Column | None = None,
) -> Iterator[Labeled]:
    """Whether or not they have labels."""
    wanted = _Wanted(first, second, label)
    head, batches = peek_lines(batches, MOST_TITLE_ROWS)
    if not looks_like_json(name, head):
        return _from_table(chain.from_iterable(batches), name, wanted)
    records = chain.from_iterable(read_records(batches, name))
    return (_from_record(record, wanted) for record in records)


def require_labels(examples: Iterator[Labeled], name: str) -> list[Labeled]:
    found = list(check_labels(examples, name))
    for example in found:
        if isinstance(example.label, list | dict):
            raise InputError(f"{example.origin}: a pair has one label, not {example.label!r:.40}")
    return found


def read_pairs(
    source: Source,
    first: Column | None = None,
    second: Column | None = None,
    label: Column | None = None,
    *,
    encoding: str = "utf-8",
) -> tuple[list[tuple[str, str]], list[Any]]:
    """Reads pairs of sentences from CSV, TSV or JSON Lines, as ``(pairs, labels)``.

    A missing label is None.

    Parameters
    ----------
    first
        The column or JSON field of each pair's first sentence: a name, or a number from 0. By
        default a usual name such as "sentence1".
    second
        The same for the second sentence.
    label
        The column or JSON field of the labels. By default a usual name such as "label".
    encoding
        Of the file's text.

    Examples
    --------
    >>> from io import StringIO
    >>> read_pairs(StringIO("sentence1,sentence2,label\\nIt rains,It pours,same\\n"))
    ([('It rains', 'It pours')], ['same'])
    """
    name = name_of(source)
    parsed = parse_pairs(
        read_lines(source, encoding), name, first=first, second=second, label=label
    )
    examples = require_labels(parsed, name)
    return [example.text for example in examples], [example.label for example in examples]
