from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain, product

from deepnlp._errors import InputError
from deepnlp.io._files import Source, name_of, peek_lines, read_lines

Triple = tuple[str, str, str]

_EXPECTED = "expected a head, a relation and a tail, with tabs between them"
_HEADERS = set(product(["head", "subject"], ["relation", "predicate"], ["tail", "object"]))
_SPACES = re.compile(" +")


def split_triple(line: str, has_tabs: bool) -> list[str]:
    """Spaces around a field are not part of it."""
    fields = line.split("\t") if has_tabs else _SPACES.split(line.strip(" "))
    while len(fields) > 3 and not fields[-1].strip(" "):
        fields.pop()
    return [field.strip(" ") for field in fields]


def parse_triples(batches: Iterator[list[str]], name: str) -> list[Triple]:
    head, batches = peek_lines(batches, 100)
    has_tabs = any("\t" in line.strip(" \t") for line in head)
    if head and not has_tabs and all(line.count(",") >= 2 for line in head):
        raise InputError(f"{name} has commas between its fields; {_EXPECTED}")
    triples: list[Triple] = []
    names: dict[str, str] = {}  # Each is kept once.
    keep = names.setdefault
    lines: Iterable[str] = chain.from_iterable(batches)
    for number, line in enumerate(lines, start=1):
        if not line.strip(" \t"):
            continue
        fields = split_triple(line if has_tabs else line.rstrip(" \t"), has_tabs)
        if len(fields) != 3 or not all(fields):
            raise InputError(f"{name}, line {number}: {_EXPECTED}, not {line!r:.80}")
        first, relation, last = fields
        triples.append((keep(first, first), keep(relation, relation), keep(last, last)))
    if triples and tuple(map(str.lower, triples[0])) in _HEADERS:
        del triples[0]
    if not triples:
        raise InputError(f"{name} is empty; {_EXPECTED}")
    return triples


def read_triples(source: Source, *, encoding: str = "utf-8") -> list[Triple]:
    """Reads a head, a relation and a tail from each line.

    Tabs separate them, or spaces in a file without tabs. A name is kept exactly as it is written:
    ``007``, ``NA`` and ``"quoted"`` are all just strings. A first line such as ``head relation
    tail`` or ``subject predicate object`` is a header.

    Parameters
    ----------
    encoding
        Of the file's text.

    Examples
    --------
    >>> from io import StringIO
    >>> read_triples(StringIO("New York\\tis in\\t007\\n"))
    [('New York', 'is in', '007')]
    """
    return parse_triples(read_lines(source, encoding), name_of(source))
