from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Any

import click

import deepnlp
from deepnlp import _core, io
from deepnlp._base.estimator import encode_path
from deepnlp.cli._models import check_output
from deepnlp.cli._options import derive_options, given_options
from deepnlp.io._arpa import is_arpa
from deepnlp.io._fasttext import is_fasttext_model, read_fasttext


@click.command(
    params=[
        click.Argument(["source"]),
        click.Option(["-o", "--output"], metavar="MODEL", required=True, help="Where to save it."),
        click.Option(["--quantize"], is_flag=True, help="Round its large tables to 8 bits."),
        click.Option(
            ["--to"],
            type=click.Choice(["word2vec", "word2vec-binary", "arpa"]),
            help="Export a model's word vectors or n-grams, or rewrite a file of vectors.",
        ),
        *derive_options(io.read_arpa),
    ]
)
def convert(source: str, output: str, quantize: bool, to: str | None, **reading: Any) -> None:
    """Import a fastText classifier or ARPA file, export from a model, or make its file smaller.

    A pipe, or - for standard input, is read as ARPA.
    """
    check_output(output, [source])
    is_pipe = source == "-" or Path(source).is_fifo()
    if to is None and (is_pipe or is_arpa(source)):
        given = sys.stdin.buffer if source == "-" else source
        io.read_arpa(given, **given_options(io.read_arpa, reading)).save(output)
    elif any(reading.values()):
        raise click.UsageError("--tokenizer and --encoding are for importing an ARPA file")
    elif to is None:
        _convert_model(source, output, quantize)
    elif quantize:
        raise click.UsageError(f"the format {to} cannot be quantised")
    elif to == "arpa":
        io.write_arpa(output, deepnlp.load(source))
    else:
        io.write_vectors(output, io.read_vectors(source), binary=to == "word2vec-binary")
    before = "" if is_pipe else f", from {os.path.getsize(source) / 1e6:.1f} MB"
    click.echo(f"saved {output}, {os.path.getsize(output) / 1e6:.1f} MB{before}", err=True)


def _convert_model(source: str, output: str, quantize: bool) -> None:
    model: _core.Model
    if is_fasttext_model(source):
        model = read_fasttext(source)
    else:
        model = _core.load_file(encode_path(source))
        if not quantize:
            raise click.UsageError(f"{source} is a deepnlp model already; give --quantize or --to")
    (model.quantize() if quantize else model).save(encode_path(output), {})
