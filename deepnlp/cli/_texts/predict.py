from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

import click

from deepnlp import TextClassifier
from deepnlp._models.classification.ranking import Ranking, rank_labels
from deepnlp.cli._data import Input
from deepnlp.cli._options import USUAL_TOP
from deepnlp.cli._texts.data import text_batches, with_bounded_scores

FORMATS = ("label", "scores", "jsonl")

OPTIONS = [
    click.Option(
        ["--top"],
        type=click.IntRange(min=1),
        metavar="K",
        help="Give the K likeliest labels, nearest words, next words or answers. Default 1 for "
        "labels, and 10 for nearest words and answers.",
    ),
    click.Option(
        ["--threshold"],
        type=click.FloatRange(0, 1),
        metavar="P",
        help="Leave out the labels that are less likely than this; with --field, the records.",
    ),
    click.Option(
        ["--explain"],
        type=click.IntRange(min=1),
        metavar="K",
        help="Give JSON Lines, with the K words that did most for each text's likeliest label.",
    ),
]


class Choice(NamedTuple):
    top: int | None
    threshold: float | None
    explain: int | None


def rank(model: TextClassifier, shares: Any, top: int | None, threshold: float) -> list[Ranking]:
    """Long enough to hold every label that a multi-label model chooses."""
    chosen = (
        (shares >= (threshold if model.multilabel_ and threshold else 0.5))
        .sum(axis=1)
        .max(initial=0)
    )
    return rank_labels(shares, model.classes_, max(top or USUAL_TOP, chosen), threshold)


def describe(
    model: TextClassifier, ranking: Ranking, top: int | None, least: float = 0.5
) -> dict[str, Any]:
    scores = {str(label): round(share, 4) for label, share in ranking[: top or USUAL_TOP]}
    if model.multilabel_:
        return {"labels": [label for label, share in ranking if share >= least], "scores": scores}
    return {"label": ranking[0][0] if ranking else None, "scores": scores}


def _record(model: TextClassifier, text: str, ranking: Ranking, choice: Choice) -> str:
    record = {"text": text, **describe(model, ranking, choice.top, choice.threshold or 0.5)}
    if choice.explain:
        record["words"] = [
            {**found._asdict(), "weight": round(found.weight, 4)}
            for found in model.explain(text, k=choice.explain)
        ]
    return json.dumps(record, ensure_ascii=False)


def _score_line(ranking: Ranking, top: int | None) -> str:
    return "\t".join(f"{label}\t{share:.4f}" for label, share in ranking[: top or USUAL_TOP])


def _label_lines(model: TextClassifier, texts: list[str], choice: Choice) -> list[str]:
    if not model.multilabel_ and choice.top is None and choice.threshold is None:
        return list(map(str, model.predict(texts).tolist()))
    is_plain = model.multilabel_ and choice.top is None
    top = len(model.classes_) if is_plain else choice.top or 1
    usual = 0.5 if is_plain else 0
    threshold = usual if choice.threshold is None else choice.threshold
    rankings = model.predict_top(texts, top, threshold=threshold)
    return ["\t".join(str(label) for label, _ in ranking) for ranking in rankings]


def results(model: TextClassifier, data: Input) -> Iterator[str]:
    kind, choice = data.option("kind"), Choice(*map(data.option, Choice._fields))
    output = data.option("output") or ("jsonl" if choice.explain else "label")
    if choice.explain and output != "jsonl":
        raise click.UsageError("--explain needs the format jsonl")
    for texts in with_bounded_scores(text_batches(data, kind), len(model.classes_)):
        if output == "label":
            lines = _label_lines(model, texts, choice)
        else:
            rankings = rank(model, model.predict_proba(texts), choice.top, choice.threshold or 0)
            if output == "scores":
                lines = [_score_line(ranking, choice.top) for ranking in rankings]
            else:
                pairs = zip(texts, rankings, strict=True)
                lines = [_record(model, text, ranking, choice) for text, ranking in pairs]
        yield "".join(f"{line}\n" for line in lines)
