from __future__ import annotations

from deepnlp import Parser, Tree, metrics
from deepnlp.cli._data import Input
from deepnlp.cli._evaluation import Evaluation
from deepnlp.cli._phrases.data import numbered_trees

MISTAKE = "{where}\n  gold       {gold}\n  predicted  {predicted}"


def _brackets_differ(gold: Tree, predicted: Tree) -> bool:
    total = metrics.bracket_report([gold], [predicted]).total
    return total.correct < max(total.gold, total.predicted)


def evaluate(model: Parser, data: Input, listing: bool) -> Evaluation:
    gold, lines = zip(*numbered_trees(data), strict=True)
    predicted = model.predict(gold)
    wrong = [
        {"where": f"{data.name}, line {line}", "gold": str(wanted), "predicted": str(found)}
        for line, wanted, found in zip(lines, gold, predicted, strict=True)
        if listing and _brackets_differ(wanted, found)
    ]
    figures = {"unlabeled_f1": metrics.bracket_report(gold, predicted, labeled=False).score}
    return Evaluation(metrics.bracket_report(gold, predicted), wrong, MISTAKE, figures)
