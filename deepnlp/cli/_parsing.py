"""What the commands do with a parser."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import Any

from deepnlp import Parser, Tree, metrics
from deepnlp._models.phrases import text_of
from deepnlp.cli._data import Input, TrainingData
from deepnlp.cli._evaluation import ONE_ABOVE_ANOTHER, Evaluation
from deepnlp.cli._phrases import example_batches, numbered_trees

FORMATS = ("trees", "jsonl")


def _trees(files: Sequence[str], values: dict[str, Any]) -> list[Tree]:
    return [tree for file in files for tree, _ in numbered_trees(Input(file, values))]


def read(model: Parser, files: Sequence[str], values: dict[str, Any]) -> TrainingData:
    trees = _trees(files, values)
    return TrainingData(trees, None, _trees([values["dev"]], values) if values["dev"] else None)


def summary(model: Parser, trees: list[Tree]) -> str:
    return f"{len(model.classes_)} labels of phrases from {len(trees):,} trees"


def _records(model: Parser, examples: list[Any]) -> Iterator[str]:
    for example, (tree, fell_back) in zip(examples, model.parse(examples), strict=True):
        record = {"text": text_of(example), "tree": str(tree), "fell_back": fell_back}
        yield json.dumps(record, ensure_ascii=False)


def results(model: Parser, data: Input) -> Iterator[str]:
    kind, output = data.option("kind"), data.option("output")
    for examples in example_batches(model, data, kind):
        lines = _records(model, examples) if output == "jsonl" else model.predict(examples)
        yield "".join(f"{line}\n" for line in lines)


def _brackets_differ(gold: Tree, predicted: Tree) -> bool:
    total = metrics.bracket_report([gold], [predicted]).total
    return total.correct < max(total.gold, total.predicted)


def evaluate(model: Parser, data: Input) -> Evaluation:
    gold, lines = zip(*numbered_trees(data), strict=True)
    predicted = model.predict(gold)
    wrong = [
        {"where": f"{data.name}, line {line}", "gold": str(wanted), "predicted": str(found)}
        for line, wanted, found in zip(lines, gold, predicted, strict=True)
        if data.lists_mistakes and _brackets_differ(wanted, found)
    ]
    figures = {"unlabeled_f1": metrics.bracket_report(gold, predicted, labeled=False).score}
    return Evaluation(metrics.bracket_report(gold, predicted), wrong, ONE_ABOVE_ANOTHER, figures)
