from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain

from deepnlp._base.errors import InputError
from deepnlp._base.public import public
from deepnlp.io._columns import split_fields, unquoted
from deepnlp.io._files import Source, name_of, read_lines
from deepnlp.io._layout import is_quoted

_PATH = re.compile("[01]+")
_TOTAL = re.compile("(grand )?totals?:?|sum", re.IGNORECASE)


def _numbered_lines(source: Source, encoding: str) -> Iterator[tuple[int, str]]:
    lines = enumerate(chain.from_iterable(read_lines(source, encoding)), start=1)
    return ((number, line) for number, line in lines if line.strip(" \t"))


def read_names(source: Source) -> list[str]:
    """A gazetteer, with a name on each line. A spreadsheet puts quotes around some."""
    names = [unquoted(line.strip(" \t")) for _, line in _numbered_lines(source, "utf-8")]
    if not names:
        raise InputError(f"{name_of(source)} is empty; expected a name on each line")
    return names


def _refuse_title_and_total(rows: list[tuple[int, list[str]]], name: str) -> None:
    """Among clusters that are numbers, these would pass for words."""
    if len(rows) < 3 or not all(fields[-1].isdecimal() for _, fields in rows[1:]):
        return
    (first_line, first), (last_line, last) = rows[0], rows[-1]
    if not first[-1].isdecimal():
        raise InputError(
            f"{name}, line {first_line}: {first!r:.80} looks like a title or a header, "
            "since every other cluster is a number; remove it"
        )
    if _TOTAL.fullmatch(last[0]):
        others = [fields[-1] for _, fields in rows[:-1]]
        if last[-1] not in others and Decimal(last[-1]) == sum(map(Decimal, others)):
            raise InputError(f"{name}, line {last_line}: {last!r:.80} is a total; remove it")


@public("deepnlp.io")
def read_clusters(source: Source, *, encoding: str = "utf-8") -> dict[str, str]:
    """Reads each word's cluster, from lines that have a tab or spaces between the two.

    It also takes the ``paths`` of Liang's Brown clustering: a path of bits, a word and a count.

    >>> from io import StringIO
    >>> read_clusters(StringIO("010\\tcat\\t12\\n011\\tdog\\t9"))
    {'cat': '010', 'dog': '011'}
    """
    name = name_of(source)
    lines = [(number, line.strip(" \t")) for number, line in _numbered_lines(source, encoding)]
    has_tabs = any("\t" in line for _, line in lines)
    rows = [(number, split_fields(line, has_tabs)) for number, line in lines]
    if not rows:
        raise InputError(f"{name} is empty; expected a word and its cluster on each line")
    if is_quoted([fields for _, fields in rows]):
        rows = [(number, list(map(unquoted, fields))) for number, fields in rows]
    if [field.lower() for field in rows[0][1]] == ["word", "cluster"] and len(rows) > 1:
        del rows[0]
    has_counts = len(rows[0][1]) == 3
    starts_with_paths = has_counts or all(_PATH.fullmatch(fields[0]) for _, fields in rows)
    expected = "a path of bits, a word and a count" if has_counts else "a word and its cluster"
    clusters: dict[str, str] = {}
    for number, fields in rows:
        fits = len(fields) == 2 + has_counts and all(fields)
        if not fits or (starts_with_paths and not _PATH.fullmatch(fields[0])):
            raise InputError(f"{name}, line {number}: expected {expected}, not {fields!r:.80}")
        word, cluster = (fields[1], fields[0]) if starts_with_paths else fields
        clusters.setdefault(word, cluster)
    _refuse_title_and_total(rows, name)
    return clusters
