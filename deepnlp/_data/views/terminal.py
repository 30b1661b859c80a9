"""Each sentence as rows of words and tags, wrapped to a width, and then its roles and tree."""

from __future__ import annotations

import re
import textwrap
import unicodedata
from collections.abc import Iterator

from deepnlp._data.annotated_sentence import AnnotatedSentence
from deepnlp._data.document import Span
from deepnlp._data.views.columns import TokenIndex, in_order, span_layers

MARGIN = len("chunks  ")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_OVERRIDES = re.compile(r"[\u202a-\u202e\u2066-\u2069]")


def _printable(text: str) -> str:
    """A control character in the text must not command the terminal, or reverse the line."""
    return _OVERRIDES.sub("", _CONTROLS.sub("\ufffd", text))


def _width(text: str) -> int:
    """In a terminal's cells."""
    if text.isascii():
        return len(text)
    spacing = [char for char in text if unicodedata.category(char) not in ("Mn", "Me", "Cf")]
    return sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in spacing)


def _span_cells(sentence: AnnotatedSentence, spans: list[Span]) -> list[tuple[str, str]]:
    """For each token, its label and what fills the room up to the next one: NP------."""
    cells = [("", " ")] * len(sentence.tokens)
    index = TokenIndex(sentence)
    for span in spans:
        tokens = index.tokens_of(span)
        for token in tokens:
            cells[token] = (span.label if token == tokens.start else "-", "-")
    return cells


def _rows(sentence: AnnotatedSentence) -> dict[str, list[tuple[str, str]]]:
    rows = {"": [(_printable(word.text), " ") for word in sentence.tokens]}
    if "tags" in sentence.layers:
        rows["tags"] = [(str(word.upos), " ") for word in sentence.tokens]
        rows["Penn"] = [(str(word.xpos), " ") for word in sentence.tokens]
    for layer, spans in span_layers(sentence).items():
        if spans:
            rows[layer] = _span_cells(sentence, spans)
    return rows


def _bands(widths: list[int], room: int) -> Iterator[range]:
    """The runs of columns that fit on a line."""
    first = used = 0
    for column, width in enumerate(widths):
        if column > first and used + width > room:
            yield range(first, column)
            first, used = column, 0
        used += width + 1
    yield range(first, len(widths))


def _table(sentence: AnnotatedSentence, width: int) -> Iterator[str]:
    rows = _rows(sentence)
    columns = zip(*rows.values(), strict=True)
    widths = [max(_width(text) for text, _ in column) for column in columns]
    for band in _bands(widths, width - MARGIN):
        if band.start > 0:
            yield ""
        for title, cells in rows.items():
            line = title.ljust(MARGIN)
            for column in band:
                text, filler = cells[column]
                if column > band.start:
                    line += "-" if cells[column] == ("-", "-") else " "
                line += text + filler * (widths[column] - _width(text))
            yield line.rstrip()


def _wrapped(title: str, text: str, width: int) -> list[str]:
    return textwrap.wrap(
        _printable(" ".join(text.split())),
        width,
        initial_indent=title.ljust(MARGIN),
        subsequent_indent=" " * (MARGIN + 2),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _sentence(sentence: AnnotatedSentence, width: int) -> Iterator[str]:
    """A layer with nothing in it says so, and one that was left out is not shown."""
    yield from _table(sentence, width)
    for layer in ("chunks", "names", "roles"):
        if layer in sentence.layers and not getattr(sentence, layer):
            yield layer.ljust(MARGIN) + "(none)"
    for number, proposition in enumerate(sentence.roles if "roles" in sentence.layers else []):
        roles = " ".join(f"[{span.label} {span.text}]" for span in in_order(proposition))
        yield from _wrapped("" if number else "roles", roles, width)
    if "trees" in sentence.layers:
        yield from _wrapped("tree", str(sentence.tree), width)
    yield ""


def show(sentences: list[AnnotatedSentence], width: int = 100) -> str:
    lines = (line for sentence in sentences for line in _sentence(sentence, width))
    return "".join(line + "\n" for line in lines)
