"""Each kind of ``train`` is a kind of ``tune`` too, with a few more options."""

from __future__ import annotations

import click

import deepnlp
from deepnlp.cli._bulk import CLUSTER
from deepnlp.cli._options import derive_options
from deepnlp.cli._train import train

_SPACE = click.Option(
    ["--space"],
    metavar="NAME=VALUES",
    multiple=True,
    help="An option to search, in place of the usual ones: learning-rate=1e-3..1e-1 for a range, "
    "or dim=32/64 for a list. A range above zero is log-uniform. Paths cannot be searched. May be "
    "repeated.",
)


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
