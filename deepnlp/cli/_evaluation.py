from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from deepnlp.cli._data import Input
from deepnlp.metrics import Report

Mistake = dict[str, Any]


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


def reporter(evaluate: Callable[[Any, Input, bool], Evaluation]) -> Callable[[Any, Input], str]:
    """``evaluate`` is told whether to list the mistakes."""

    def report(model: Any, data: Input) -> str:
        found = evaluate(model, data, data.option("mistakes"))
        if not data.option("as_json"):
            return _as_text(found)
        listed = {"mistakes": found.mistakes} if data.option("mistakes") else {}
        return json.dumps({**found.report.to_dict(), **found.figures, **listed}, ensure_ascii=False)

    return report
