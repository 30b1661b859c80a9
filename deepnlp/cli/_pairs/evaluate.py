from __future__ import annotations

from deepnlp import ParaphraseDetector, metrics
from deepnlp.cli._data import Input
from deepnlp.cli._evaluation import Evaluation
from deepnlp.cli._pairs.data import PairModel, labeled_examples
from deepnlp.cli._texts.data import spelled_as_known
from deepnlp.cli._texts.evaluate import MISTAKE, list_mistakes


def evaluate(model: PairModel, data: Input, listing: bool) -> Evaluation:
    """Labels are compared as text, since a CSV file has no other type."""
    examples = spelled_as_known(labeled_examples(model, data), model, data)
    gold = [str(example.label) for example in examples]
    predicted = list(map(str, model.predict([example.text for example in examples])))
    if isinstance(model, ParaphraseDetector):
        report = metrics.label_report(gold, predicted)
        examples = [example._replace(text=" | ".join(example.text)) for example in examples]
    else:
        report = metrics.relation_report(gold, predicted)
    wrong = list_mistakes(examples, gold, predicted) if listing else []
    return Evaluation(report, wrong, MISTAKE, {})
