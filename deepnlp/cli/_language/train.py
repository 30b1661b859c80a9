from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from deepnlp import InterpolatedModel, NgramModel
from deepnlp._models.language.language_model import BaseLanguageModel
from deepnlp.cli._data import TrainingData, with_dev
from deepnlp.cli._vectors.train import read_all


def read(model: BaseLanguageModel, files: Sequence[str], values: dict[str, Any]) -> TrainingData:
    if isinstance(model, NgramModel) and ".arpa" in Path(values["output"]).suffixes:
        raise click.UsageError("-o saves a deepnlp model; `deepnlp convert --to arpa` exports that")
    return with_dev(read_all)(model, files, values)


def summary(model: BaseLanguageModel, corpus: Any) -> str:
    if isinstance(model, InterpolatedModel):
        return f"the weights {', '.join(f'{weight:.3f}' for weight in model.weights_)}"
    tokens = corpus._token_count
    return f"a model of {len(model.words_):,} words from {tokens:,} tokens"
