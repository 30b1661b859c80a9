from __future__ import annotations

import os

import click

import deepnlp
from deepnlp import _core, io
from deepnlp._estimator import encode_path
from deepnlp.cli._models import check_output
from deepnlp.io._arpa import is_arpa, read_native_arpa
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
    ]
)
def convert(source: str, output: str, quantize: bool, to: str | None) -> None:
    """Import a fastText classifier or ARPA file, export from a model, or make its file smaller."""
    check_output(output, [source])
    if to is None:
        _convert_model(source, output, quantize)
    elif quantize:
        raise click.UsageError(f"the format {to} cannot be quantised")
    elif to == "arpa":
        io.write_arpa(output, deepnlp.load(source))
    else:
        io.write_vectors(output, io.read_vectors(source), binary=to == "word2vec-binary")
    before, after = (os.path.getsize(path) / 1e6 for path in (source, output))
    click.echo(f"saved {output}, {after:.1f} MB, from {before:.1f} MB", err=True)


def _convert_model(source: str, output: str, quantize: bool) -> None:
    model: _core.Model
    if is_fasttext_model(source):
        model = read_fasttext(source)
    elif is_arpa(source):
        model = read_native_arpa(source, "whitespace", "utf-8")
    else:
        model = _core.load_file(encode_path(source))
        if not quantize:
            raise click.UsageError(f"{source} is a deepnlp model already; give --quantize or --to")
    (model.quantize() if quantize else model).save(encode_path(output), {})
