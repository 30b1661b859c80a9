from __future__ import annotations

from typing import Any

import click

from deepnlp.cli._data import LABELS_FILE, READER_OPTIONS, Input
from deepnlp.cli._evaluation import show
from deepnlp.cli._families import check_options, family_of
from deepnlp.cli._models import model_options, open_model, remembered_reader
from deepnlp.cli._multitask import TASKS
from deepnlp.cli._options import MODEL, OPTIONAL_FILE
from deepnlp.cli._rows import ZERO_BASED
from deepnlp.cli._terminal import escaped


@click.command(
    params=[
        MODEL,
        OPTIONAL_FILE,
        click.Option(["--json", "as_json"], is_flag=True, help="Print one JSON object."),
        click.Option(["--mistakes"], is_flag=True, help="List everything that is wrong too."),
        click.Option(
            ["--gold-tokens"],
            is_flag=True,
            help="Give an annotator the file's own words and sentences, and not its raw text.",
        ),
        click.Option(
            ["--raw-text"],
            is_flag=True,
            help="Give a tagger the raw text of the file's '# text' comments, and not its words.",
        ),
        click.Option(
            ["--known"],
            metavar="FILE",
            multiple=True,
            help="For a kb, more true triples to leave out of the filtered ranks, such as the "
            "validation data. May be repeated.",
        ),
        TASKS,
        LABELS_FILE,
        *ZERO_BASED,
        *READER_OPTIONS,
        *model_options("bad_spans", "n_threads", "device"),
    ]
)
def evaluate(model_path: str, file: str, **values: Any) -> None:
    """Score a model on labelled data, read as its training data was.

    An annotator is scored on a treebank or a file of names, starting from its raw text. Word
    vectors are scored on rated pairs of words, or on analogies, and a language model on plain text.
    """
    model = open_model(model_path, values)
    check_options(model, values)
    data = Input(file, {**values, "files": [file]}, remembered_reader(model))
    report = show(family_of(model).commands.evaluate(model, data), data)
    print(report if values["as_json"] else escaped(report))
