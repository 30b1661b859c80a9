from __future__ import annotations

from itertools import chain
from typing import Any

import click

from deepnlp import Hypothesis, io, metrics
from deepnlp._models.language.rescoring import NBest
from deepnlp.cli._data import TREE_OPTIONS, Input
from deepnlp.cli._models import model_options, open_language_model
from deepnlp.cli._options import MODEL, OPTIONAL_FILE


def _error_rate(references: list[str], lists: list[list[Hypothesis]]) -> float:
    return metrics.error_rate(references, [own[0].text for own in lists])


def _report(scored: NBest, references: list[str], weights: tuple[float, float]) -> str:
    before = _error_rate(references, scored.reordered(0, 0))
    after = _error_rate(references, scored.reordered(*weights))
    flags = "--weight {:.6g} --word-bonus {:.6g}".format(*weights)
    return f"word error rate {after:.4f}, from {before:.4f}, with {flags}"


@click.command(params=[MODEL, OPTIONAL_FILE, *TREE_OPTIONS, *model_options("n_threads", "device")])
@click.option("--weight", type=float, help="Of the log-probability, which is a natural one.")
@click.option("--word-bonus", type=float, help="Added for each word. Default 0.")
@click.option(
    "--references",
    metavar="FILE",
    help="The right sentence for each list, a line each. Then it prints the word error rate, and "
    "without --weight tunes both numbers first.",
)
@click.option("--all", "wants_all", is_flag=True, help="Print the whole lists, with new scores.")
def rescore(model_path: str, file: str, wants_all: bool, **values: Any) -> None:
    """Choose the best sentence of each n-best list, with a language model's help.

    A line has an id, a sentence and its score, with tabs or ||| between them.
    """
    weight, word_bonus = values["weight"], values["word_bonus"]
    if weight is None and (values["references"] is None or word_bonus is not None):
        raise click.UsageError("give --weight, or --references alone to tune it")
    if wants_all and values["references"] is not None:
        raise click.UsageError("--all prints the lists, and --references their error rate")
    model, data = open_language_model(model_path, values), Input(file, values)
    by_id = io.read_nbest(data.source, encoding=data.encoding)
    scored, weights = model._score_lists(by_id), (weight, word_bonus or 0.0)
    if values["references"] is not None:
        references = list(chain.from_iterable(Input(values["references"], values).batches))
        while len(references) > len(by_id) and not references[-1].strip():
            references.pop()
        weights = scored.tuned(references) if weight is None else weights
        print(_report(scored, references, weights))
        return
    for key, own in zip(by_id, scored.reordered(*weights), strict=True):
        lines = [f"{key} ||| {text} ||| {score:.4f}" for text, score in own]
        print("\n".join(lines) if wants_all else own[0].text)
