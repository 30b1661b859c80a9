from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import click

from deepnlp import InputError, Tagger
from deepnlp.cli import _formats
from deepnlp.cli._models import READER_OPTIONS, RUN_OPTIONS, open_tagger
from deepnlp.cli._options import MODEL, OPTIONAL_FILE, source
from deepnlp.io._columns import split_fields
from deepnlp.io._conll import SAMPLE_LINES, ColumnReader
from deepnlp.io._files import name_of, read_lines
from deepnlp.io._layout import sample_rows

_COLUMN_FILE_NAME = re.compile(r"\.(conll\w*|iob\w*|bio)(\.\w+)?$", re.IGNORECASE)


def _holds_columns(name: str, lines: list[str], model: Tagger) -> bool:
    """A line of two words looks like two columns, so this asks for more evidence than shape."""
    if _COLUMN_FILE_NAME.search(name):
        return True
    rows = sample_rows(lines[:SAMPLE_LINES])
    if rows and all("\t" in row.lstrip() for row in rows):
        return all(
            len(split_fields(field, False)) < 5 for row in rows for field in row.split("\t")[:2]
        )
    tags = set(map(str, model.classes_))
    tagged = sum(not tags.isdisjoint(split_fields(row, False)[1:]) for row in rows)
    widths = {len(split_fields(row, False)) for row in rows}
    return len(rows) > 1 and len(widths) == 1 and tagged > 0.8 * len(rows)


def _tag_text(
    model: Tagger, batches: Iterable[list[str]], writer: _formats.Writer
) -> Iterator[str]:
    for lines in batches:
        yield "".join(map(writer, model.annotate(lines)))


def _tag_columns(
    model: Tagger, reader: ColumnReader, output: str | None, field: str
) -> Iterator[str]:
    own_format = "conllu" if reader.layout.is_conllu else "columns"
    for chunk in reader:
        if output in (None, own_format):
            yield _formats.write_back(chunk, reader.layout, model.predict(chunk.sentences), field)
        else:
            yield "".join(map(_formats.writer(output, field), model.annotate(chunk.sentences)))


@click.command(
    params=[
        MODEL,
        OPTIONAL_FILE,
        click.Option(
            ["--input", "kind"],
            type=click.Choice(["text", "columns"]),
            help="Raw text, a document on each line, or a token on each line. By default, columns "
            "if the file's name, its tabs or its tags say so.",
        ),
        click.Option(
            ["--format", "output"],
            type=click.Choice(_formats.NAMES),
            help="By default, raw text gives a line of word/TAG for each line, and columns come "
            "back with the tags added. jsonl has offsets, spans and confidences.",
        ),
        *READER_OPTIONS,
        *RUN_OPTIONS,
    ]
)
def predict(
    model_path: str, file: str, kind: str | None, output: str | None, **values: Any
) -> None:
    """Tag raw text or columns, as they arrive."""
    model, options = open_tagger(model_path, values)
    name = name_of(source(file))
    batches = read_lines(source(file), options.pop("encoding", "utf-8"))
    first = next(batches, None)
    if first is None:
        return
    batches = chain([first], batches)
    field = _formats.conllu_field(model, options.pop("tag", None))

    if kind == "columns" or (kind is None and _holds_columns(name, first, model)):
        results = _tag_columns(
            model, ColumnReader(batches, name, tagged=False, **options), output, field
        )
    elif model._require_fitted().model.extra_columns:
        raise InputError(
            "this model reads feature columns, which raw text lacks; use --input columns"
        )
    else:
        results = _tag_text(model, batches, _formats.writer(output or "text", field))
    for text in results:
        sys.stdout.write(text)
        sys.stdout.flush()
