from __future__ import annotations

from collections.abc import Iterator
from operator import itemgetter
from typing import Any

from deepnlp import Tree, TreeClassifier, _core, metrics
from deepnlp._data.targets import likeliest, list_targets
from deepnlp._models.phrases import PhraseEstimator, text_of
from deepnlp.cli._data import Input
from deepnlp.cli._evaluation import Evaluation
from deepnlp.cli._phrases.data import labeled_examples
from deepnlp.cli._texts.data import spelled_as_known
from deepnlp.cli._texts.evaluate import MISTAKE, list_mistakes


def _node_labels(trees: list[Tree]) -> Iterator[str | None]:
    for tree in trees:
        for item in tree._native.items():
            if isinstance(item, tuple):
                yield max(_core.parse_label(item[0]), key=itemgetter(1), default=(None,))[0]


def _node_figures(model: PhraseEstimator, trees: list[Tree]) -> dict[str, Any]:
    pairs = zip(_node_labels(trees), _node_labels(model.annotate(trees)), strict=True)
    right = [gold == predicted for gold, predicted in pairs if gold is not None]
    return {"nodes": len(right), "node_accuracy": sum(right) / len(right)}


def evaluate(model: PhraseEstimator, data: Input, listing: bool) -> Evaluation:
    """Labels are compared as text, since a CSV file has no other type."""
    everything = labeled_examples(model, data)
    examples = spelled_as_known(everything, model, data)
    targets = list_targets([example.label for example in examples], len(examples))
    gold = [str(likeliest(target)) for target in targets]
    predicted = list(map(str, model.predict([example.text for example in examples])))
    report = metrics.label_report(gold, predicted)
    as_texts = [example._replace(text=text_of(example.text)) for example in examples if listing]
    wrong = list_mistakes(as_texts, gold, predicted) if listing else []
    if not isinstance(model, TreeClassifier) or isinstance(everything[0].text, str):
        return Evaluation(report, wrong, MISTAKE, {})
    figures = _node_figures(model, [example.text for example in everything])
    return Evaluation(report, wrong, MISTAKE, figures)
