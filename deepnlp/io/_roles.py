"""The columns of the CoNLL-2005 and CoNLL-2012 shared tasks."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from deepnlp import _core
from deepnlp._base.errors import InputError
from deepnlp._base.public import public
from deepnlp._data.frames import Argument, Frame, checked_frames
from deepnlp.io._columns import split_fields
from deepnlp.io._files import Source, name_of, read_lines, write_text

_CELL = re.compile(r"(?:\(([^\s()*]+))?\*(?:[^\s()*]*(\)))?")
_OPENS_ROLE = re.compile(r"\((V\*|ARG|A\d|AM-)")
_WORD = re.compile(r"[^ \t\r\n]+")
_COMMENT = re.compile(r"#(begin|end) document|# \w+ =")
_TITLE = re.compile(r"[^\t *]+ [^\t*]+\t+")  # Several words in the only cell of a table's row.
_RELEASE_WORD_COLUMN = 3


class FramedSentence(NamedTuple):
    words: list[str]
    frames: list[Frame]
    line: int


class _Block(NamedTuple):
    """A sentence's rows, and the line of each."""

    name: str
    rows: list[list[str]]
    lines: list[int]

    def error(self, row: int, fault: str) -> InputError:
        return InputError(f"{self.name}, line {self.lines[row]}: {fault}")


def _read_spans(block: _Block, column: int) -> Iterator[Argument]:
    opened: tuple[int, str] | None = None
    for row, fields in enumerate(block.rows):
        cell = _CELL.fullmatch(fields[column])
        if cell is None:
            fault = f"column {column} has {fields[column]!r}; expected *, (ROLE*, *) or (ROLE*)"
            raise block.error(row, fault)
        if cell[1] and opened:
            raise block.error(row, f"column {column} opens {cell[1]} inside {opened[1]}")
        opened = (row, cell[1]) if cell[1] else opened
        if cell[2] and not opened:
            raise block.error(row, f"column {column} closes a bracket that is not open")
        if cell[2] and opened:
            yield Argument(opened[0], row + 1, opened[1])
            opened = None
    if opened:
        raise block.error(opened[0], f"column {column} opens {opened[1]} and never closes it")


def _read_frame(block: _Block, column: int) -> Frame:
    """The predicate is the first word of V, and any others become C-V."""
    spans = list(_read_spans(block, column))
    predicate = next((span.start for span in spans if span.label == "V"), None)
    if predicate is None:
        raise block.error(0, f"column {column} of this sentence has no (V*)")
    arguments = [
        Argument(start + (start == predicate), end, "C-V" if label == "V" else label)
        for start, end, label in spans
    ]
    return Frame(predicate, [item for item in arguments if item.start < item.end])


def _frame_columns(block: _Block, word: int) -> range:
    """From the first column with a predicate or a role, on through those that hold stars."""
    columns = list(zip(*block.rows, strict=True))
    later = range(word + 1, len(columns))
    with_roles = [at for at in later if any(map(_OPENS_ROLE.match, columns[at]))]
    if not with_roles:
        return range(0)
    end = with_roles[-1] + 1
    while end < len(columns) and any("*" in cell for cell in columns[end]):
        end += 1
    return range(with_roles[0], end)


def _word_column(block: _Block) -> int:
    """The releases of PropBank and OntoNotes start with a document, a part and a word's number."""
    numbered = all(
        len(fields) > _RELEASE_WORD_COLUMN and fields[2] == str(row)
        for row, fields in enumerate(block.rows)
    )
    return _RELEASE_WORD_COLUMN if numbered else 0


def _read_block(block: _Block, word: int | None) -> FramedSentence:
    width = len(block.rows[0])
    for row, fields in enumerate(block.rows):
        if len(fields) != width:
            fault = f"expected {width} columns, as in its sentence's first line, not {len(fields)}"
            raise block.error(row, fault)
    column = _word_column(block) if word is None else word
    if column >= width:
        raise block.error(0, f"word is column {column}, but there are only {width} columns")
    frames = [_read_frame(block, at) for at in _frame_columns(block, column)]
    return FramedSentence([fields[column] for fields in block.rows], frames, block.lines[0])


def framed_batches(
    batches: Iterable[list[str]], name: str, word: int | str | None = None
) -> Iterator[list[FramedSentence]]:
    """The sentences as they are completed."""
    if word is not None and (not isinstance(word, int) or word < 0):
        raise InputError(f"word must be a column's number, from 0, not {word!r}")
    block, number = _Block(name, [], []), 0
    for lines in chain(batches, [[""]]):
        sentences = []
        for line in lines:
            number += 1
            if number == 1 and _TITLE.fullmatch(line) and not _COMMENT.match(line):
                raise InputError(f"{name}, line 1: {line.strip()!r:.80} is a title; remove it")
            fields = split_fields(line, False)
            if fields and not _COMMENT.match(line):
                block.rows.append(fields)
                block.lines.append(number)
            elif block.rows:
                sentences.append(_read_block(block, word))
                block = _Block(name, [], [])
        yield sentences


def _lacks_words(sentences: list[FramedSentence]) -> bool:
    others: set[str] = set()
    for words, frames, _ in sentences:
        predicates = {frame.predicate for frame in frames}
        others.update(word for at, word in enumerate(words) if at not in predicates)
    return others == {"-"}


def parse_roles(
    batches: Iterable[list[str]], name: str, word: int | str | None = None
) -> list[FramedSentence]:
    sentences = list(chain.from_iterable(framed_batches(batches, name, word)))
    if not sentences:
        raise InputError(f"{name} is empty; expected a word and its roles on each line")
    if not any(sentence.frames for sentence in sentences):
        raise InputError(f"{name} has no predicates; expected for each a column with (V*) in it")
    if _lacks_words(sentences):
        raise InputError(f"{name} has - for its words, as a props file does; paste them before it")
    return sentences


@public("deepnlp.io")
def read_roles(
    source: Source, *, word: int | None = None, encoding: str = "utf-8"
) -> tuple[list[list[str]], list[list[Frame]]]:
    """Reads sentences and their frames, from a column of brackets for each predicate.

    Other columns, such as tags and parses, are passed over.

    Parameters
    ----------
    word
        The words' column, from 0. By default the first, or the fourth in PropBank's and OntoNotes'
        own files.
    encoding
        Of the file's text.

    Examples
    --------
    >>> from io import StringIO
    >>> read_roles(StringIO("The - (A0*\\ndog - *)\\nbarks bark (V*)"))[1]
    [[Frame(predicate=2, arguments=[Argument(start=0, end=2, label='A0')])]]
    """
    sentences = parse_roles(read_lines(source, encoding), name_of(source), word)
    return [item.words for item in sentences], [item.frames for item in sentences]


def _column(frame: Frame, length: int) -> list[str]:
    cells = ["*"] * length
    for start, end, label in [(frame.predicate, frame.predicate + 1, "V"), *frame.arguments]:
        if not _CELL.fullmatch(f"({label}*"):
            raise InputError(f"the role {label!r} cannot be written among brackets")
        cells[start] = f"({label}*"
        cells[end - 1] += ")"
    return cells


def role_lines(words: Sequence[str], frames: Sequence[Frame]) -> str:
    """A word, the same if it is a predicate or else -, and then a column for each frame."""
    if not words:
        raise InputError("an empty sentence cannot be written as columns")
    for word in words:
        if not isinstance(word, str) or not _WORD.fullmatch(word):
            raise InputError(f"the word {word!r} cannot be written as one column")
    predicates = {frame.predicate for frame in frames}
    # Without its bracket, a word cannot be mistaken for the start of a frame's column.
    targets = [word.replace("(", "[") if at in predicates else "-" for at, word in enumerate(words)]
    rows = zip(words, targets, *(_column(frame, len(words)) for frame in frames), strict=True)
    return "".join("\t".join(row) + "\n" for row in rows) + "\n"


@public("deepnlp.io")
def write_roles(
    destination: Source,
    sentences: Iterable[Sequence[str]],
    frames: Iterable[Iterable[Any]],
    *,
    encoding: str = "utf-8",
) -> None:
    """Writes what :func:`read_roles` reads. Less its first column, that is a props file."""
    words, checked = list(sentences), checked_frames(frames)
    _core.FramedSentences(words, checked)  # It refuses frames that do not fit.
    write_text(destination, "".join(map(role_lines, words, checked)), encoding)
