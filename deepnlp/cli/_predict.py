from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any

import click

from deepnlp import Tagger
from deepnlp.cli._data import READER_OPTIONS, Input
from deepnlp.cli._models import model_options, open_model, remembered_reader
from deepnlp.cli._options import MODEL, OPTIONAL_FILE
from deepnlp.cli._phrases import data as phrase_data
from deepnlp.cli._phrases import predict as phrases
from deepnlp.cli._tagging import formats as tag_formats
from deepnlp.cli._tagging import predict as tags


def _require_among(flag: str, value: str | None, choices: Sequence[str]) -> None:
    if value is not None and value not in choices:
        raise click.UsageError(f"for this model, {flag} must be one of {', '.join(choices)}")


@click.command(
    params=[
        MODEL,
        OPTIONAL_FILE,
        click.Option(
            ["--input", "kind"],
            type=click.Choice(list(dict.fromkeys([*tags.KINDS, *phrase_data.KINDS]))),
            help="Raw text with a document on each line, a token on each line, JSON, trees in "
            "brackets, or CSV or TSV. By default the file's name and first lines decide.",
        ),
        click.Option(
            ["--format", "output"],
            type=click.Choice(list(dict.fromkeys([*tag_formats.NAMES, *phrases.FORMATS]))),
            help="By default a tagger gives a line of word/TAG for each line of text, and gives "
            "back columns and JSON with the predictions added; other models give a label for each "
            "example. jsonl has the most detail.",
        ),
        *READER_OPTIONS,
        *model_options("n_threads", "device"),
    ]
)
def predict(
    model_path: str, file: str, kind: str | None, output: str | None, **values: Any
) -> None:
    """Tag or label the input as it arrives."""
    model = open_model(model_path, values)
    is_tagger = isinstance(model, Tagger)
    _require_among("--input", kind, tags.KINDS if is_tagger else phrase_data.KINDS)
    _require_among("--format", output, tag_formats.NAMES if is_tagger else phrases.FORMATS)
    data = Input(file, values, remembered_reader(model))
    if not data.head:
        return
    if isinstance(model, Tagger):
        results = tags.results(model, data, kind, output)
    else:
        results = phrases.results(model, data, kind, output)
    for text in results:
        sys.stdout.write(text)
        sys.stdout.flush()
