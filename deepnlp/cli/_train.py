from __future__ import annotations

import os
import time
import warnings
from typing import Any

import click

import deepnlp
from deepnlp import _core
from deepnlp.cli import _folds
from deepnlp.cli._data import READER_OPTIONS, Input
from deepnlp.cli._models import remember_reader
from deepnlp.cli._options import derive_options, given_options

Examples = tuple[list[Any], list[Any]]

COMMON_PARAMETERS = [
    click.Argument(["files"], metavar="FILE...", nargs=-1),
    click.Option(["-o", "--output"], metavar="MODEL", help="Where to save the model."),
    click.Option(["--dev"], metavar="FILE", help="Validation data, for early stopping."),
    click.Option(
        ["--checkpoint"], metavar="PATH", help="Save here after each epoch, and resume from here."
    ),
    click.Option(
        ["--folds"],
        type=click.IntRange(min=2),
        metavar="K",
        help="Report the mean and spread of K-fold cross-validation. With -o, then train on all.",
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


def _read_all(files: tuple[str, ...], values: dict[str, Any]) -> Examples:
    X: list[Any] = []
    y: list[Any] = []
    for file in files or ["-"]:
        data = Input(file, values)
        if X and data.is_json != _is_text(X):
            raise click.UsageError(f"{data.name} and {files[0]} must be both JSON or both columns")
        more = data.examples()
        X += more[0]
        y += more[1]
    return X, y


def _is_text(X: list[Any]) -> bool:
    return isinstance(X[0], str)


def _score(model: deepnlp.Tagger, X: list[Any], y: list[Any]) -> float | None:
    report = model._report(X, y)
    return report.score if report.labels else None


def _cross_validate(
    options: dict[str, Any], data: Examples, validation: Examples | None, folds: int
) -> None:
    model = deepnlp.Tagger(**options)
    if model.vectors is not None:
        model.set_params(vectors=deepnlp.io.read_vectors(options["vectors"]))
    # Bad spans are reported here, once and all together.
    for texts, spans in filter(None, [data, validation]):
        if _is_text(texts):
            model._align(texts, spans)
    warnings.simplefilter("ignore", deepnlp.DataWarning)
    scores = _folds.cross_validate(model, data, folds, validation, _score)
    click.echo(_folds.summarize("span F1" if model.scheme_ else "accuracy", scores))


def _summary(model: deepnlp.Tagger, X: list[Any]) -> str:
    if _is_text(X):
        labels = {tag[2:] for tag in model.classes_ if tag != "O"}
        return f"{len(labels)} span labels from {len(X):,} texts"
    spans = f" marking {model.scheme_} spans" if model.scheme_ else ""
    return f"{len(model.classes_)} tags{spans} from {sum(map(len, X)):,} tokens"


@train.command(params=[*COMMON_PARAMETERS, *READER_OPTIONS, *derive_options(deepnlp.Tagger)])
def tagger(
    files: tuple[str, ...],
    output: str | None,
    dev: str | None,
    checkpoint: str | None,
    folds: int | None,
    **values: Any,
) -> None:
    """Learn tags from CoNLL or CoNLL-U columns, or spans from an annotation tool's JSON."""
    if output is not None:
        _check_output(output, [*files, dev, checkpoint, values["vectors"]])
    elif folds is not None and checkpoint is not None:
        raise click.UsageError("--checkpoint is for the final model and not the folds; give -o too")
    elif folds is None:
        raise click.UsageError("Missing option '-o' / '--output'.")
    options = given_options(deepnlp.Tagger, values)
    X, y = _read_all(files, values)
    validation = Input(dev, values).examples() if dev else None
    if folds is not None:
        _cross_validate(options, (X, y), validation, folds)
    if output is None:
        return

    model = deepnlp.Tagger(**{"verbose": True, **options})
    started = time.perf_counter()
    model.fit(X, y, validation=validation, checkpoint=checkpoint)
    seconds = time.perf_counter() - started
    remember_reader(model, values)
    model.save(output)
    if model.verbose:
        click.echo(
            f"learned {_summary(model, X)} in {seconds:.1f} s "
            f"({_core.instruction_set()}, threads: {model._threads()}); "
            f"saved {output}, {os.path.getsize(output) / 1e6:.1f} MB",
            err=True,
        )
