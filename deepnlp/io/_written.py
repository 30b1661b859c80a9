"""Finds how the sentences in a file of columns were written, from their comments and ranges."""

from __future__ import annotations

import re
from typing import Any

from deepnlp._data.conllu_sentence import PARAGRAPH_COMMENT, TEXT_COMMENT, has_space_after
from deepnlp._data.written_sentence import WrittenSentence
from deepnlp.io._columns import split_fields, unquoted
from deepnlp.io._layout import Chunk, Layout

_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")


class TextMarker:
    """It reads the rows between a sentence's words, and of the words only the last."""

    def __init__(self, layout: Layout, word_column: int) -> None:
        self._layout = layout
        self._form_column = layout.names.index("form") if "form" in layout.names else word_column

    def mark(self, chunk: Chunk) -> Chunk:
        """Makes a WrittenSentence of each sentence that has a ``# text`` comment."""
        sentences = []
        done = 0
        for tokens in chunk.sentences:
            earliest = chunk.token_lines[done - 1] + 1 if done else 0
            positions = chunk.token_lines[done : done + len(tokens)]
            sentences.append(self._sentence(tokens, chunk.lines, positions, earliest))
            done += len(tokens)
        return chunk._replace(sentences=sentences)

    def _sentence(
        self, tokens: list[Any], lines: list[str], positions: list[int], earliest: int
    ) -> list[Any]:
        start = positions[0]
        while start > earliest and lines[start - 1].strip(" \t"):
            start -= 1
        opening = "\n".join(lines[start : positions[0]])
        text = TEXT_COMMENT.search(opening)
        if text is None:
            return tokens

        if lines[positions[0] - 1].startswith("#"):  # Only a range or an empty node matters below.
            start = positions[0]
        ranges = self._ranges(lines, start, positions)
        ends_in_range = ranges and ranges[-1][1] == len(tokens)
        last_token = ranges[-1][2] if ends_in_range else lines[positions[-1]]
        form = self._form_column
        return WrittenSentence(
            tokens,
            text[1].rstrip(" \t"),
            multiword=[(first, stop, self._fields(row)[form]) for first, stop, row in ranges],
            starts_paragraph=PARAGRAPH_COMMENT.search(opening) is not None,
            space_after="SpaceAfter=No" not in last_token
            or all(map(has_space_after, self._fields(last_token))),
        )

    def _ranges(
        self, lines: list[str], start: int, positions: list[int]
    ) -> list[tuple[int, int, str]]:
        """The words and the row of each multi-word token. One that cannot be right is left out."""
        ranges: list[tuple[int, int, str]] = []
        id_column = self._layout.id_column
        if id_column is None or positions[-1] + 1 - start == len(positions):
            return ranges
        done = 0
        for index, position in enumerate(positions):
            if position > start and not (row := lines[position - 1]).startswith("#"):
                ids = _RANGE.fullmatch(self._fields(row)[id_column])
                stop = index + int(ids[2]) - int(ids[1]) + 1 if ids else index
                if done <= index < stop <= len(positions):
                    ranges.append((index, stop, row))
                    done = stop
            start = position + 1
        return ranges

    def _fields(self, row: str) -> list[str]:
        fields = split_fields(row, self._layout.tabs)
        fields += [""] * (self._layout.width - len(fields))
        return list(map(unquoted, fields)) if self._layout.quoted else fields
