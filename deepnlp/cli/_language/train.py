from __future__ import annotations

from typing import Any

import click

from deepnlp import InterpolatedModel
from deepnlp._models.language.language_model import BaseLanguageModel


def with_output_as_layer(parameters: list[click.Parameter]) -> list[click.Parameter]:
    """The model has an option of that name, so only -o says where to save it."""
    path = click.Option(["-o", "path"], metavar="MODEL", required=True, help="Where to save it.")
    return [path if "-o" in parameter.opts else parameter for parameter in parameters]


def summary(model: BaseLanguageModel, corpus: Any) -> str:
    if isinstance(model, InterpolatedModel):
        return f"the weights {', '.join(f'{weight:.3f}' for weight in model.weights_)}"
    tokens = corpus._token_count
    return f"a model of {len(model.words_):,} words from {tokens:,} tokens"
