from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from deepnlp.cli._data import Input
from deepnlp.metrics import ConlluReport, RawTextReport, Report

Mistake = dict[str, Any]

# For a structure that is too long to share a line with the right one.
ONE_ABOVE_ANOTHER = "{where}\n  gold       {gold}\n  predicted  {predicted}"


class Evaluation(NamedTuple):
    report: Report
    mistakes: list[Mistake]
    mistake_format: str
    figures: dict[str, Any]  # Any that the report lacks.


_FIGURE_LINES = {
    "nodes": "accuracy {node_accuracy:.4f} on all {nodes} labelled nodes",
    "unlabeled_f1": "unlabelled span F1 {unlabeled_f1:.4f}",
    "detected_f1": "span F1 {detected_f1:.4f} with the predicates detected",
}


def _as_text(found: Evaluation) -> str:
    lines = [found.mistake_format.format(**mistake) for mistake in found.mistakes]
    lines += ["", str(found.report)] if found.mistakes else [str(found.report)]
    figures = (line for name, line in _FIGURE_LINES.items() if name in found.figures)
    return "\n".join([*lines, *(line.format(**found.figures) for line in figures)])


def show(found: Evaluation | str, data: Input) -> str:
    """A family that has no report of labels gives its text ready."""
    if isinstance(found, str):
        return found
    if not data.option("as_json"):
        return _as_text(found)
    listed = {"mistakes": found.mistakes} if data.lists_mistakes else {}
    return json.dumps({**found.report.to_dict(), **found.figures, **listed}, ensure_ascii=False)


def show_report(report: ConlluReport | RawTextReport, data: Input) -> str:
    as_json = data.option("as_json")
    return json.dumps(report.to_dict(), ensure_ascii=False) if as_json else str(report)


def label_mistakes(
    data: Input, origins: Iterable[str], gold: list[str], predicted: list[str]
) -> tuple[list[Mistake], str]:
    """For examples that have no text to show: any that are asked for, and their format."""
    labeled = zip(origins, gold, predicted, strict=True) if data.lists_mistakes else ()
    mistakes = [
        {"origin": origin, "gold": wanted, "predicted": found}
        for origin, wanted, found in labeled
        if wanted != found
    ]
    return mistakes, "{origin}: {gold} labelled as {predicted}"


def score_line(data: Input, metric: str, score: float, count: int, unit: str) -> str:
    """For a model whose score is all that there is to report."""
    if data.option("as_json"):
        return json.dumps({"metric": metric, "score": score, unit: count})
    return f"{metric.replace('f1', 'F1')} {score:.4f} on {count} {unit}"
