from __future__ import annotations

import os
import time
from typing import Any

import click

import deepnlp
from deepnlp import _core
from deepnlp.cli._models import READER_OPTIONS, remember_reader
from deepnlp.cli._options import derive_options, given_options, source

COMMON_PARAMETERS = [
    click.Argument(["files"], metavar="FILE...", nargs=-1),
    click.Option(
        ["-o", "--output"], metavar="MODEL", required=True, help="Where to save the model."
    ),
    click.Option(["--dev"], metavar="FILE", help="Validation data, for early stopping."),
    click.Option(
        ["--checkpoint"], metavar="PATH", help="Save here after each epoch, and resume from here."
    ),
]


@click.group(subcommand_metavar="KIND FILE... -o MODEL")
def train() -> None:
    """Train a model and save it."""


def _check_output(output: str, inputs: list[str | None]) -> None:
    for path in filter(None, inputs):
        if os.path.realpath(path) == os.path.realpath(output):
            raise click.UsageError(f"the model would overwrite {path}; give -o a path of its own")
    _core.require_writable(os.fsencode(output))


@train.command(params=[*COMMON_PARAMETERS, *READER_OPTIONS, *derive_options(deepnlp.Tagger)])
def tagger(
    files: tuple[str, ...], output: str, dev: str | None, checkpoint: str | None, **values: Any
) -> None:
    """Learn a tag for each token, from CoNLL or CoNLL-U columns."""
    _check_output(output, [*files, dev, checkpoint, values["vectors"]])
    reader = given_options(deepnlp.io.read_conll, values)
    model = deepnlp.Tagger(**{"verbose": True, **given_options(deepnlp.Tagger, values)})

    sentences: list[Any] = []
    tags: list[Any] = []
    for file in files or ["-"]:
        more_sentences, more_tags = deepnlp.io.read_conll(source(file), **reader)
        sentences += more_sentences
        tags += more_tags
    validation = deepnlp.io.read_conll(source(dev), **reader) if dev else None

    started = time.perf_counter()
    model.fit(sentences, tags, validation=validation, checkpoint=checkpoint)
    seconds = time.perf_counter() - started
    remember_reader(model, reader)
    model.save(output)
    if model.verbose:
        tokens = sum(map(len, sentences))
        spans = f" marking {model.scheme_} spans" if model.scheme_ else ""
        click.echo(
            f"learned {len(model.classes_)} tags{spans} from {tokens:,} tokens in {seconds:.1f} s "
            f"({_core.instruction_set()}, threads: {model._threads()}); "
            f"saved {output}, {os.path.getsize(output) / 1e6:.1f} MB",
            err=True,
        )
