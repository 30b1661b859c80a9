from __future__ import annotations

from typing import Any

import click

from deepnlp._models.language.language_model import BaseLanguageModel
from deepnlp.cli._models import model_options, open_language_model
from deepnlp.cli._options import MODEL, derive_options, given_options

# In a shell the start is a text, and never a list of words.
START = click.Option(["--start"], default="", help="Their first words.")
OPTIONS = [option for option in derive_options(BaseLanguageModel.sample) if option.name != "start"]


@click.command(params=[MODEL, START, *OPTIONS, *model_options("device")])
def sample(model_path: str, device: str | None, **values: Any) -> None:
    """Draw sentences from a language model, one on each line."""
    model = open_language_model(model_path, {"device": device})
    gap = "" if model.settings_["tokenizer"] == "characters" else " "
    for words in model.sample(**given_options(model.sample, values)):
        print(gap.join(filter(None, [values["start"], *words])))
