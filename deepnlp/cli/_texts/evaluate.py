from __future__ import annotations

from typing import Any

from deepnlp import TextClassifier, metrics
from deepnlp._label_sets import best_label, chosen_labels, label_weights
from deepnlp.cli._data import Input
from deepnlp.cli._evaluation import Evaluation, Mistake
from deepnlp.cli._texts.data import labeled_texts
from deepnlp.io._labeled import Labeled

MISTAKE = "{origin}: {gold} labelled as {predicted}: {context}"


def list_mistakes(examples: list[Labeled], gold: list[Any], found: list[Any]) -> list[Mistake]:
    return [
        {"origin": origin, "gold": wanted, "predicted": given, "context": " ".join(text.split())}
        for (text, _, origin), wanted, given in zip(examples, gold, found, strict=True)
        if wanted != given
    ]


def _weights_by_text(example: Labeled) -> dict[str, Any]:
    return {str(label): weight for label, weight in label_weights(example.label).items()}


def evaluate(model: TextClassifier, data: Input, listing: bool) -> Evaluation:
    """Labels are compared as text, since a CSV file has no other type."""
    examples = list(labeled_texts(data))
    gold: list[Any]
    found: list[Any]
    if model.multilabel_:
        gold = [sorted(map(str, chosen_labels(example.label))) for example in examples]
        lists = model._label_lists(model._require_fitted(), [item.text for item in examples])
        found = [sorted(map(str, labels)) for labels in lists]
        report = metrics.multilabel_report(gold, found)
    else:
        examples = [example for example in examples if example.label is not None]
        found = list(map(str, model.predict([example.text for example in examples])))
        gold = list(map(best_label, map(_weights_by_text, examples), found))
        report = metrics.label_report(gold, found)
    return Evaluation(report, list_mistakes(examples, gold, found) if listing else [], MISTAKE, {})
