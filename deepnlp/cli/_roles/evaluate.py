from __future__ import annotations

from deepnlp import RoleLabeler, metrics
from deepnlp.cli._data import Input
from deepnlp.cli._evaluation import Evaluation
from deepnlp.cli._roles.data import bracketed, framed_sentences

MISTAKE = "{where}\n  gold       {gold}\n  predicted  {predicted}"


def evaluate(model: RoleLabeler, data: Input, listing: bool) -> Evaluation:
    sentences = framed_sentences(data)
    words, gold = [item.words for item in sentences], [item.frames for item in sentences]
    predicted = model.predict(words, [[frame.predicate for frame in frames] for frames in gold])
    wrong = [
        {
            "where": f"{data.name}, line {sentence.line}",
            "gold": bracketed(sentence.words, wanted),
            "predicted": bracketed(sentence.words, found),
        }
        for sentence, frames in zip(sentences, predicted, strict=True)
        for wanted, found in zip(sentence.frames, frames, strict=True)
        if listing and wanted != found
    ]
    figures = {"detected_f1": metrics.role_report(gold, model.predict(words)).score}
    return Evaluation(metrics.role_report(gold, predicted), wrong, MISTAKE, figures)
