"""The data sets by which word vectors are judged."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from deepnlp._errors import InputError
from deepnlp._word_scores import Analogy, WordPair
from deepnlp.io._files import Source, name_of, read_lines

_RATING = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_MARKED = re.compile(r"(.*?)<b>.*?</b>(.*)")
_PART_OF_SPEECH = ("-n", "-v", "-j")
_EXPECTED = "expected two words and a rating on each line"
_MOST_HEADER_LINES = 10


def _cells(line: str) -> list[str]:
    if delimiter := next((mark for mark in "\t;|," if mark in line), None):
        # The contexts of SCWS hold quotes that do not close.
        quoting: Any = csv.QUOTE_NONE if "<b>" in line else csv.QUOTE_MINIMAL
        cells = next(
            csv.reader([line], delimiter=delimiter, quoting=quoting, skipinitialspace=True)
        )
        return list(filter(None, map(str.strip, cells)))
    return line.split()


def _numbered(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, start=1):
        if line.strip(" \t,;") and not line.startswith("#"):
            yield number, line


def _pair(cells: list[str]) -> WordPair | None:
    contexts = [found.groups() for cell in cells if (found := _MARKED.fullmatch(cell))]
    if len(contexts) == 2 and len(cells) > 7:
        words, rest = [cells[1], cells[3]], cells[7:]
    else:
        has_id = len(cells) > 3 and cells[0].isdecimal() and not _RATING.fullmatch(cells[2])
        words, rest, contexts = cells[has_id : has_id + 2], cells[has_id + 2 :], []
    if (rating := next(filter(_RATING.fullmatch, rest), None)) is None:
        return None
    sides: Any = tuple(contexts) or None
    return WordPair(words[0], words[1], float(rating.replace(",", ".")), sides)


def parse_word_pairs(lines: Iterable[str], name: str) -> list[WordPair]:
    pairs: list[WordPair] = []
    for index, (number, line) in enumerate(_numbered(lines)):
        if pair := _pair(_cells(line)):
            pairs.append(pair)
        elif pairs or index >= _MOST_HEADER_LINES:
            raise InputError(f"{name}, line {number}: {_EXPECTED}")
    if not pairs:
        raise InputError(f"{name} has no pairs; {_EXPECTED}")
    if all(word.endswith(_PART_OF_SPEECH) for pair in pairs for word in pair[:2]):
        return [pair._replace(first=pair.first[:-2], second=pair.second[:-2]) for pair in pairs]
    return pairs


def looks_like_analogies(first_lines: list[str]) -> bool:
    rows = [_cells(line) for _, line in _numbered(first_lines) if not line.startswith(":")]
    return bool(rows) and all(len(cells) == 4 and not _pair(cells) for cells in rows)


def parse_analogies(lines: Iterable[str], name: str) -> list[Analogy]:
    questions, section = [], ""
    for number, line in _numbered(lines):
        if line.lstrip().startswith(":"):
            section = line.strip(": \t")
        elif len(words := _cells(line)) == 4:
            questions.append(Analogy(words[0], words[1], words[2], words[3], section))
        else:
            raise InputError(f"{name}, line {number}: expected four words, or : and a section")
    if not questions:
        raise InputError(f"{name} has no analogies; expected four words on each line")
    return questions


def read_word_pairs(source: Source, *, encoding: str = "utf-8") -> list[WordPair]:
    """Reads rated pairs of words, as WordSim-353, SimLex-999, MEN and SCWS list them.

    >>> from io import StringIO
    >>> read_word_pairs(StringIO("Word 1,Word 2,Human (mean)\\ntiger,cat,7.35\\n"))
    [WordPair(first='tiger', second='cat', rating=7.35, contexts=None)]
    """
    return parse_word_pairs(chain.from_iterable(read_lines(source, encoding)), name_of(source))


def read_analogies(source: Source, *, encoding: str = "utf-8") -> list[Analogy]:
    """Reads lines of four words, among lines such as ``: capitals`` that begin a section."""
    return parse_analogies(chain.from_iterable(read_lines(source, encoding)), name_of(source))
