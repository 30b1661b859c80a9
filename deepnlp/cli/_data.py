"""A command's input file: columns or JSON, told apart by its name or its first line."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

import click

from deepnlp import io
from deepnlp.cli._options import derive_options, given_options
from deepnlp.io._conll import Chunk, tagged_chunks
from deepnlp.io._files import Source, name_of, read_lines
from deepnlp.io._spans import parse_spans

READER_OPTIONS = list(
    {
        option.name: option
        for reader in (io.read_conll, io.read_spans)
        for option in derive_options(reader)
    }.values()
)

_JSON_NAME = re.compile(r"\.(jsonl?|ndjson)(\.\w+)?$", re.IGNORECASE)
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"([^"\\]|\\.)*"\s*:')
_OPENING_ONLY = re.compile(r"\s*[\[{][\s{]*")


class Input:
    """``values`` are the command line's options, and ``remembered`` a model's reader options."""

    def __init__(
        self, file: str, values: dict[str, Any], remembered: dict[str, Any] | None = None
    ) -> None:
        source: Source = sys.stdin.buffer if file == "-" else file
        self.name = name_of(source)
        self._values = values
        self._remembered = remembered or {}
        rest = read_lines(source, values["encoding"] or "utf-8")
        self.head = next(rest, [])
        while _OPENING_ONLY.fullmatch("".join(self.head)) and (more := next(rest, None)):
            self.head += more
        self.batches = chain([self.head], rest)
        self.is_json = bool(_JSON_NAME.search(self.name) or _JSON_START.match("\n".join(self.head)))

    def options(self, reader: Callable[..., Any]) -> dict[str, Any]:
        """Those for this reader, less the encoding. One given for the other reader is an error."""
        given = given_options(reader, self._values)
        for option in READER_OPTIONS:
            if self._values[str(option.name)] is not None and option.name not in given:
                kind = "JSON" if reader is io.read_spans else "not JSON"
                raise click.UsageError(f"{option.opts[0]} does not apply: {self.name} is {kind}")
        given.pop("encoding", None)
        return {**given_options(reader, self._remembered), **given}

    def chunks(self) -> Iterator[Chunk]:
        return tagged_chunks(self.batches, self.name, **self.options(io.read_conll))

    def examples(self) -> tuple[list[Any], list[Any]]:
        """Texts and spans, or sentences and tags."""
        if self.is_json:
            return parse_spans(self.batches, self.name, **self.options(io.read_spans))
        chunks = list(self.chunks())
        sentences = [sentence for chunk in chunks for sentence in chunk.sentences]
        return sentences, [tags for chunk in chunks for tags in chunk.tags]
