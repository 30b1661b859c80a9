from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any

from deepnlp._base.public import public
from deepnlp.metrics._scores import Scores


def tally(correct: list[Any], predicted: list[Any], gold: list[Any]) -> dict[str, Scores]:
    counts = [Counter(labels) for labels in (correct, predicted, gold)]
    labels = sorted({*counts[1], *counts[2]})
    return {str(label): Scores(*(count[label] for count in counts)) for label in labels}


def summed(parts: list[Scores]) -> Scores:
    return Scores(
        sum(scores.correct for scores in parts),
        sum(scores.predicted for scores in parts),
        sum(scores.gold for scores in parts),
    )


def table(rows: list[tuple[str, Scores]]) -> str:
    width = max(len(title) for title, _ in rows)
    lines = [f"{'':{width}}  precision  recall      F1     gold"]
    for title, scores in rows:
        ratios = f"{scores.precision:9.4f}  {scores.recall:6.4f}  {scores.f1:6.4f}"
        lines.append(f"{title:{width}}  {ratios}  {scores.gold:7}")
    return "\n".join(lines)


@public("deepnlp.metrics")
@dataclass(frozen=True)
class Report:
    """Scores over all labels and for each one. ``str`` gives a table."""

    spans: bool
    count: int | None  # Of the units. None for scores of raw text, as is the accuracy.
    accuracy: float | None
    labels: dict[str, Scores]
    unit: str = "tokens"
    multilabel: bool = False  # The accuracy is then of whole sets of labels.
    macro: bool = False  # The score is then the mean of the labels' F1.

    @property
    def metric(self) -> str:
        """What :attr:`score` is: "span_f1", "micro_f1", "macro_f1" or "accuracy"."""
        if self.macro:
            return "macro_f1"
        if self.spans:
            return "span_f1"
        return "micro_f1" if self.multilabel or self.accuracy is None else "accuracy"

    @property
    def total(self) -> Scores:
        return summed(list(self.labels.values()))

    @property
    def score(self) -> float:
        if self.macro:
            return sum(scores.f1 for scores in self.labels.values()) / max(len(self.labels), 1)
        by_f1 = self.spans or self.multilabel
        return self.total.f1 if by_f1 or self.accuracy is None else self.accuracy

    def to_dict(self) -> dict[str, Any]:
        return {
            "metric": self.metric,
            "score": self.score,
            self.unit: self.count,
            "accuracy": self.accuracy,
            "total": self.total.to_dict(),
            "labels": {label: scores.to_dict() for label, scores in self.labels.items()},
        }

    def _table(self) -> str:
        by_f1 = self.metric != "accuracy"
        overall = [("all spans" if self.spans else "all labels", self.total)] if by_f1 else []
        return table([*self.labels.items(), *overall])

    def __str__(self) -> str:
        by_f1 = self.metric != "accuracy"
        summary = [f"{self.metric.replace('_f1', ' F1')} {self.score:.4f}"] if by_f1 else []
        if self.accuracy is not None:
            summary.append(f"accuracy {self.accuracy:.4f} on {self.count} {self.unit}")
        return "\n".join([self._table(), "", ", ".join(summary)])
