from __future__ import annotations

import os

import click

from deepnlp import _core
from deepnlp._estimator import encode_path
from deepnlp.cli._models import check_output
from deepnlp.io._fasttext import is_fasttext_model, read_fasttext


@click.command(
    params=[
        click.Argument(["source"]),
        click.Option(["-o", "--output"], metavar="MODEL", required=True, help="Where to save it."),
        click.Option(["--quantize"], is_flag=True, help="Round its large tables to 8 bits."),
    ]
)
def convert(source: str, output: str, quantize: bool) -> None:
    """Import a fastText classifier, .bin or .ftz, or make any model's file smaller."""
    check_output(output, [source])
    model: _core.Model
    if is_fasttext_model(source):
        model = read_fasttext(source)
    else:
        model = _core.load_file(encode_path(source))
        if not quantize:
            raise click.UsageError(f"{source} is a deepnlp model already; --quantize shrinks it")
    (model.quantize() if quantize else model).save(encode_path(output), {})
    before, after = (os.path.getsize(path) / 1e6 for path in (source, output))
    click.echo(f"saved {output}, {after:.1f} MB, from {before:.1f} MB", err=True)
