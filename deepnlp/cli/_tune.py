"""Each kind of ``train`` is a kind of ``tune`` too, with a few more options."""

from __future__ import annotations

import math
from typing import Any

import click
from scipy.stats import loguniform, randint, uniform

import deepnlp
from deepnlp._estimator import Estimator
from deepnlp.cli._bulk import CLUSTER
from deepnlp.cli._options import derive_options, given_options
from deepnlp.cli._train import train

_SPACE = click.Option(
    ["--space"],
    metavar="NAME=VALUES",
    multiple=True,
    help="An option to search, in place of the usual ones: learning-rate=1e-3..1e-1 for a range, "
    "or dim=32/64 for a list. A range above zero is log-uniform. Paths cannot be searched. May be "
    "repeated.",
)


def _values(option: click.Parameter, text: str) -> Any:
    def convert(value: str) -> Any:
        return option.type.convert(value.strip(), option, None)

    if ".." not in text:
        return list(map(convert, text.split("/")))
    low, high = map(convert, text.split("..", 1))
    if not isinstance(low, int | float) or not -math.inf < low < high < math.inf:
        raise click.UsageError(f"{option.opts[0]} cannot have the range {text}")
    if isinstance(low, int):
        return randint(low, high + 1)
    return loguniform(low, high) if low > 0 else uniform(low, high - low)


def _space(model: Estimator[Any], texts: tuple[str, ...]) -> dict[str, Any] | None:
    options = {str(option.name): option for option in derive_options(type(model))}
    space = {}
    for flag, _, values in (text.partition("=") for text in texts):
        name = flag.strip(" -").replace("-", "_")
        if name not in options or not values:
            raise click.UsageError(f"--space needs NAME=VALUES for an option of the model: {flag}")
        if name in space:
            raise click.UsageError(f"--space has {flag} twice; list its values with / between")
        space[name] = _values(options[name], values)
    return space or None


def search(model: Estimator[Any], data: Any, validation: Any, values: dict[str, Any]) -> Any:
    """Prints the best options, and returns the model that has them."""
    options = {**given_options(deepnlp.tune, values), "space": _space(model, values["space"])}
    found = deepnlp.tune(model, *data, validation=validation, **options)
    flags = (
        f"--{name.replace('_', '-')} {','.join(map(str, v)) if isinstance(v, tuple) else v}"
        for name, v in found.best.options.items()
    )
    best = " ".join(flags) or "the options as given"
    click.echo(f"best of {len(found.trials)} trials: {found.best.score:.4f} with {best}")
    return found.model


@click.group(subcommand_metavar="KIND FILE... -o MODEL")
def tune() -> None:
    """Search for a model's best options, and save the model that has them."""


for _kind, _command in train.commands.items():
    if any(option.name == "epochs" for option in _command.params):
        _kept = [item for item in _command.params if item.name not in ("folds", "checkpoint")]
        _added = [*derive_options(deepnlp.tune, "trials", "seconds", "record"), _SPACE, CLUSTER]
        tune.add_command(
            click.Command(
                _kind,
                callback=_command.callback,
                params=[*_added, *_kept],
                help=f"{_command.help} Search for the best options first.",
            )
        )
