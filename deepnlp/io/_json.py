"""Objects from JSON Lines or from a JSON array, each with the place where it starts."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any, NamedTuple

from deepnlp._errors import InputError

EXPECTED = "expected a JSON object on each line, or a JSON array of objects"
_JSON_NAME = re.compile(r"\.(jsonl?|ndjson)(\.\w+)?$", re.IGNORECASE)
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"([^"\\]|\\.)*"\s*:')
_SPACE = re.compile(r"[ \t\n]*")
_DECODER = json.JSONDecoder(strict=False)  # A raw tab in a string can mean only itself.


Fields = dict[str, Any]


class Record(NamedTuple):
    fields: Fields
    origin: str


class RecordError(Exception):
    """A fault in a record, to which `located` adds the file and the line."""


@contextmanager
def located(record: Record) -> Iterator[None]:
    try:
        yield
    except RecordError as error:
        raise InputError(f"{record.origin}: {error}") from None


def looks_like_json(name: str, first_lines: list[str]) -> bool:
    return bool(_JSON_NAME.search(name) or _JSON_START.match("\n".join(first_lines)))


def _decode(text: str, position: int, origin: str, first_line: int) -> tuple[Record, int]:
    """The object at a position, and where the white space after it ends."""
    try:
        value, end = _DECODER.raw_decode(text, position)
    except json.JSONDecodeError as error:
        where = f"line {first_line + error.lineno - 1}, column {error.colno}"
        cause = error.msg.removesuffix(" at")
        raise InputError(f"{origin}: not valid JSON ({cause} at {where}); {EXPECTED}") from None
    except (RecursionError, ValueError):
        raise InputError(f"{origin}: the JSON nests too deeply, or has an endless number") from None
    if not isinstance(value, dict):
        raise InputError(f"{origin}: found {json.dumps(value)[:40]}; {EXPECTED}")
    return Record(value, origin), _skip_space(text, end)


def _skip_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _parse(text: str, name: str, first_line: int) -> Iterator[Record]:
    """Objects one after another, and arrays of them."""
    line, counted = first_line, 0
    position = _skip_space(text, 0)
    number = 0  # Of the object in the open array, or 0 outside one.
    while position < len(text) or number:
        line += text.count("\n", counted, position)
        counted = position
        if number == 0 and text.startswith("[", position):
            position, number = _skip_space(text, position + 1), 1
        elif number and text.startswith("]", position):
            position, number = _skip_space(text, position + 1), 0
        else:
            origin = f"{name}, line {line}" + (f", record {number}" if number else "")
            record, position = _decode(text, position, origin, first_line)
            yield record
            if number and text.startswith(",", position):
                position, number = _skip_space(text, position + 1), number + 1


def _is_whole(line: str) -> bool:
    """Whether a file's first line is JSON Lines, and not the start of an indented document."""
    stripped = line.strip(" \t")
    return stripped.startswith("{") and stripped.endswith("}")


def read_records(batches: Iterator[list[str]], name: str) -> Iterator[list[Record]]:
    """JSON Lines come in batches as they arrive. Any other document comes whole."""
    number = 1
    for lines in batches:
        first = next((line for line in lines if line.strip(" \t")), None)
        if first is not None:
            break
        number += len(lines)
    else:
        raise InputError(f"{name} is empty; {EXPECTED}")

    if not _is_whole(first):
        yield list(_parse("\n".join(chain(lines, *batches)), name, number))
        return
    for batch in chain([lines], batches):
        numbered = enumerate(batch, start=number)
        yield [record for at, line in numbered for record in _parse(line, name, at)]
        number += len(batch)
