"""Each kind of ``train`` is a kind of ``tune`` too, with a few more options."""

from __future__ import annotations

import click

import deepnlp
from deepnlp.cli._bulk import CLUSTER
from deepnlp.cli._options import derive_options
from deepnlp.cli._train import Kind, KindCommands

_SPACE = click.Option(
    ["--space"],
    metavar="NAME=VALUES",
    multiple=True,
    help="An option to search, in place of the usual ones: learning-rate=1e-3..1e-1 for a range, "
    "or dim=32/64 for a list. A range above zero is log-uniform. Paths cannot be searched. May be "
    "repeated.",
)


class _SearchCommands(KindCommands):
    def applies_to(self, kind: Kind) -> bool:
        return super().applies_to(kind) and "epochs" in kind.cls._defaults()

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        command = super().get_command(ctx, cmd_name)
        if command is not None:
            added = [*derive_options(deepnlp.tune, "trials", "seconds", "record"), _SPACE, CLUSTER]
            kept = [item for item in command.params if item.name not in ("folds", "checkpoint")]
            command.params = [*added, *kept]
            command.help = f"{command.help} Search for the best options first."
        return command


@click.group(cls=_SearchCommands, subcommand_metavar="KIND FILE... -o MODEL")
def tune() -> None:
    """Search for a model's best options, and save the model that has them."""
