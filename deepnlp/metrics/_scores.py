from __future__ import annotations

from dataclasses import dataclass

from deepnlp._base.public import public


@public("deepnlp.metrics")
@dataclass(frozen=True)
class Scores:
    """Counts of tokens, spans or examples. A ratio with nothing under it is 0."""

    correct: int
    predicted: int
    gold: int

    @property
    def precision(self) -> float:
        return self.correct / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return self.correct / max(self.gold, 1)

    @property
    def f1(self) -> float:
        return 2 * self.correct / max(self.predicted + self.gold, 1)

    def to_dict(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1, **vars(self)}
