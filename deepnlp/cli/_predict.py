from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from typing import Any

import click

from deepnlp.cli import _bulk, _records, _texts
from deepnlp.cli._data import READER_OPTIONS, Input
from deepnlp.cli._families import FORMATS, INPUTS, check_options, family_of, is_given
from deepnlp.cli._models import model_options, open_model, remembered_reader
from deepnlp.cli._options import MODEL
from deepnlp.cli._rows import ZERO_BASED


def _check_record_options(values: dict[str, Any]) -> None:
    if values["field"] is None:
        for option in _records.OPTIONS:
            if is_given(values[str(option.name)]):
                raise click.UsageError(f"{option.opts[0]} needs --field")
        return
    is_json = values["kind"] in (None, "json") and values["output"] in (None, "jsonl")
    if not is_json or values["explain"]:
        raise click.UsageError("--field reads and writes JSON Lines, and does not explain")


def _results(values: dict[str, Any], model: Any, file: str) -> Iterable[str]:
    data = Input(file, values, remembered_reader(model))
    if values["field"] is not None:
        return _records.filtered_text(model, data, values)
    family = family_of(model)
    return family.commands.results(model, data) if family.reads_binary or data.head else ()


@click.command(
    params=[
        MODEL,
        _bulk.FILES,
        click.Option(
            ["--input", "kind"],
            type=click.Choice(INPUTS),
            help="Raw text with a document on each line, a token on each line, JSON, trees in "
            "brackets, CSV or TSV, or for an annotator CoNLL-U. By default the file's name and "
            "first lines decide.",
        ),
        click.Option(
            ["--format", "output"],
            type=click.Choice(FORMATS),
            help="By default a tagger gives a line of word/TAG for each line of text, and gives "
            "back columns and JSON with the predictions added; an annotator gives CoNLL-U; other "
            "models give a label or a tree for each example, each word's neighbours, or each "
            "line's log-probability and perplexity. jsonl has the most detail.",
        ),
        click.Option(
            ["--new-only"], is_flag=True, help="Leave out the triples that a kb was trained on."
        ),
        *_texts.OPTIONS,
        *_records.OPTIONS,
        *_bulk.OPTIONS,
        *ZERO_BASED,
        *READER_OPTIONS,
        *model_options("n_threads", "device"),
    ]
)
def predict(model_path: str, **values: Any) -> None:
    """Tag, label, parse or score the input as it arrives, or complete words and triples."""
    model = open_model(model_path, values)
    check_options(model, values)
    _check_record_options(values)
    if values["field"] is not None and values["output_dir"] is None:
        _bulk.refuse_ranks()
        data = Input(_bulk.only_file(values), values, remembered_reader(model))
        _records.filter_records(model, data, values)
    else:
        _bulk.write_results(partial(_results, values), model, values)
