"""A command's whole texts, with or without their labels."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, islice

from deepnlp import io
from deepnlp.cli._data import Input
from deepnlp.io._json import read_records
from deepnlp.io._labeled import (
    Labeled,
    is_fasttext,
    labeled_text,
    parse_labeled,
    read_folder,
    without_labels,
)
from deepnlp.io._tables import read_table

KINDS = ("text", "json", "table")

_TABLE_NAME = re.compile(r"\.[ct]sv(\.\w+)?$", re.IGNORECASE)
_BATCH_ROWS = 1024


def labeled_texts(data: Input) -> Iterator[Labeled]:
    if data.is_folder:
        return read_folder(data.name, data.encoding)
    return parse_labeled(data.batches, data.name, **data.options(io.read_labeled))


def text_batches(data: Input, kind: str | None = None) -> Iterator[list[str]]:
    """As they arrive, whether or not the file has labels too."""
    kind = kind or (
        "json" if data.is_json else "table" if _TABLE_NAME.search(data.name) else "text"
    )
    options = data.options(io.read_labeled)
    text, label = options.get("text"), options.get("label")
    if kind == "json":
        batches = read_records(data.batches, data.name)
        return ([labeled_text(record, text) for record in batch] for batch in batches)
    if kind == "table":
        lines = chain.from_iterable(data.batches)
        rows = read_table(lines, data.name, text, label, needs_labels=False)
        return iter(lambda: [row[0] for row in islice(rows, _BATCH_ROWS)], [])
    if is_fasttext(data.head):
        return (list(map(without_labels, lines)) for lines in data.batches)
    return data.batches
