from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from deepnlp._errors import InputError
from deepnlp.io._files import Source, name_of, peek_lines, read_lines
from deepnlp.io._json import Record, looks_like_json, read_records
from deepnlp.io._labeled import Labeled, json_label
from deepnlp.io._layout import Column
from deepnlp.io._tables import LABEL_NAMES, MOST_TITLE_ROWS, Row, find_name, read_rows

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

    def find_in(self, names: list[str]) -> list[int | None]:
        return [find_name(names, *choice) for choice in zip(self, _USUAL, strict=True)]


def _refuse(origin: str, names: list[str]) -> InputError:
    shown = ", ".join(repr(name[:20]) for name in names[:12])
    return InputError(
        f"{origin}: expected two sentences and a label among {shown}; "
        "set the first, second and label options to their names, or numbers from 0"
    )


def _from_record(record: Record, wanted: _Wanted) -> Labeled:
    names, values = list(record.fields), list(record.fields.values())
    first, second, label = (None if at is None else values[at] for at in wanted.find_in(names))
    if not (isinstance(first, str) and isinstance(second, str)):
        raise _refuse(record.origin, names)
    return Labeled((first, second), json_label(label, record.origin), record.origin)


def _guess_columns(rows: list[Row], width: int) -> list[int | None]:
    """Of three columns, the label's has the least different text."""
    if width != 3:
        return [0, 1, None] if width == 2 else [None, None, None]
    whole = [row.cells for row in rows if len(row.cells) == width]
    label = min(range(width), key=lambda at: sum(map(len, {cells[at] for cells in whole})))
    return [*(at for at in range(width) if at != label), label]


def _from_table(lines: Iterator[str], name: str, wanted: _Wanted) -> Iterator[Labeled]:
    rows, later_rows = read_rows(lines, name)
    if not rows:
        raise InputError(f"{name} is empty; {_EXPECTED}")
    named = (wanted.find_in(row.cells) for row in rows[:MOST_TITLE_ROWS])
    header = next((at for at, found in enumerate(named) if found.count(None) < 2), None)
    top = rows[header or 0].cells
    width = len(top)
    usual = _guess_columns(rows, width) if header is None else wanted.find_in(top)
    first, second, label = (
        (given % width if -width <= given < width else None)
        if isinstance(given, int)
        else (None if given and header is None else at)
        for given, at in zip(wanted, usual, strict=True)
    )
    if first is None or second is None or len({first, second, label}) < 3:
        raise _refuse(name, top)
    for line, cells in chain(rows if header is None else rows[header + 1 :], later_rows):
        if len(cells) > width or (header is None and len(cells) < width):
            raise InputError(
                f"{name}, line {line}: expected {width} columns, not {len(cells)}; "
                "a text that holds the separator must be in quotes"
            )
        cells = cells + [""] * (width - len(cells))
        found = None if label is None else cells[label] or None
        yield Labeled((cells[first], cells[second]), found, f"{name}, line {line}")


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
    found = list(examples)
    for example in found:
        if isinstance(example.label, list | dict):
            raise InputError(f"{example.origin}: a pair has one label, not {example.label!r:.40}")
    if all(example.label is None for example in found):
        raise InputError(f"{name} has no labelled pairs; {_EXPECTED}, or set the label option")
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
