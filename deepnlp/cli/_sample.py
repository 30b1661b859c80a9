from __future__ import annotations

from typing import Any

import click

from deepnlp.cli._models import model_options, open_language_model
from deepnlp.cli._options import MODEL


@click.command(params=[MODEL, *model_options("device")])
@click.option("--count", default=1, help="How many. Default 1.")
@click.option("--start", default="", help="Their first words.")
@click.option("--temperature", default=1.0, help="Below 1, words are safer. Default 1.")
@click.option("--max-length", default=100, help="Stop after this many words. Default 100.")
@click.option("--random-state", default=0, help="One seed gives the same sentences.")
def sample(model_path: str, device: str | None, **options: Any) -> None:
    """Draw sentences from a language model, one on each line."""
    model = open_language_model(model_path, {"device": device})
    gap = "" if model.settings_["tokenizer"] == "characters" else " "
    for words in model.sample(**options):
        print(gap.join(filter(None, [options["start"], *words])))
