from __future__ import annotations

from typing import Any, NamedTuple

from deepnlp.metrics import Report

Mistake = dict[str, Any]


class Evaluation(NamedTuple):
    report: Report
    mistakes: list[Mistake]
    mistake_format: str
    figures: dict[str, Any]  # Any that the report lacks.
