from __future__ import annotations

from typing import Any

from deepnlp import TextClassifier, metrics
from deepnlp._base.errors import warn
from deepnlp._data.label_sets import best_label, chosen_labels, label_weights, read_targets
from deepnlp.cli._data import Input
from deepnlp.cli._evaluation import Evaluation, Mistake
from deepnlp.cli._texts.data import labeled_texts, spelled_as_known
from deepnlp.io._labeled import Labeled

MISTAKE = "{origin}: {gold} labelled as {predicted}: {context}"


def list_mistakes(examples: list[Labeled], gold: list[Any], found: list[Any]) -> list[Mistake]:
    return [
        {"origin": origin, "gold": wanted, "predicted": given, "context": " ".join(text.split())}
        for (text, _, origin), wanted, given in zip(examples, gold, found, strict=True)
        if wanted != given
    ]


def _weights_by_text(target: Any) -> dict[str, Any]:
    return {str(label): weight for label, weight in label_weights(target).items()}


def _warn_of_unknown_labels(
    model: TextClassifier, examples: list[Labeled], targets: list[Any]
) -> None:
    known = set(map(str, model.classes_))
    for example, target in zip(examples, targets, strict=True):
        if unknown := _weights_by_text(target).keys() - known:
            warn(f"{example.origin}: the model has no label {min(unknown)!r}")
            return


def evaluate(model: TextClassifier, data: Input, listing: bool) -> Evaluation:
    """Labels are compared as text, since a CSV file has no other type."""
    examples = spelled_as_known(labeled_texts(data), model, data)
    targets = read_targets([example.label for example in examples], model.multilabel_).items
    _warn_of_unknown_labels(model, examples, targets)
    gold: list[Any]
    found: list[Any]
    if model.multilabel_:
        gold = [sorted(map(str, chosen_labels(target))) for target in targets]
        lists = model._label_lists(model._require_fitted(), [item.text for item in examples])
        found = [sorted(map(str, labels)) for labels in lists]
        report = metrics.multilabel_report(gold, found)
    else:
        examples = [example for example in examples if example.label != []]
        found = list(map(str, model.predict([example.text for example in examples])))
        weights = (_weights_by_text(target) for target in targets if target != [])
        gold = list(map(best_label, weights, found))
        report = metrics.label_report(gold, found)
    return Evaluation(report, list_mistakes(examples, gold, found) if listing else [], MISTAKE, {})
