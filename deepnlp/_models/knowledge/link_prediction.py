"""The ranks of true triples among their rivals."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deepnlp._base.public import public


@public("deepnlp")
@dataclass(frozen=True)
class RankScores:
    mean_rank: float
    mrr: float
    hits_at_1: float
    hits_at_3: float
    hits_at_10: float


def _summarize(ranks: NDArray[np.float64]) -> RankScores:
    known = ranks[~np.isnan(ranks)]
    means: list[Any] = [known, 1 / known, known <= 1, known <= 3, known <= 10]
    return RankScores(*(float(np.mean(values)) for values in means))


@public("deepnlp")
@dataclass(frozen=True, eq=False)
class LinkReport:
    """A rank is 1 + the rivals with less energy + half of those with the same.

    The arrays have a row for each triple and a column for each slot. A triple with a name that the
    model lacks has NaN, and is left out of the scores. ``str`` gives a table.
    """

    slots: tuple[str, ...]
    raw_ranks: NDArray[np.float64]
    filtered_ranks: NDArray[np.float64]  # Rivals that make another true triple do not count.

    @property
    def raw(self) -> RankScores:
        return _summarize(self.raw_ranks)

    @property
    def filtered(self) -> RankScores:
        return _summarize(self.filtered_ranks)

    @property
    def unseen(self) -> int:
        """How many triples were left out."""
        return int(np.isnan(self.raw_ranks[:, 0]).sum())

    def hits(self, k: int, *, filtered: bool = True) -> float:
        """The share of the ranks that are at most k."""
        ranks = self.filtered_ranks if filtered else self.raw_ranks
        return float(np.mean(ranks[~np.isnan(ranks)] <= k))

    def to_dict(self) -> dict[str, Any]:
        return {
            "metric": "filtered_mrr",
            "score": self.filtered.mrr,
            "triples": len(self.raw_ranks),
            "unseen": self.unseen,
            "raw": asdict(self.raw),
            "filtered": asdict(self.filtered),
        }

    def __str__(self) -> str:
        lines = ["          mean rank     MRR  hits@1  hits@3  hits@10"]
        for name, scores in [("raw", self.raw), ("filtered", self.filtered)]:
            row = "{:8}  {:9.1f}  {:6.4f}  {:6.4f}  {:6.4f}  {:7.4f}"
            lines.append(row.format(name, *asdict(scores).values()))
        ranked = len(self.raw_ranks) - self.unseen
        summary = f"filtered MRR {self.filtered.mrr:.4f} on {ranked} triples"
        if self.unseen:
            summary += f"; {self.unseen} more have a name that training never saw"
        return "\n".join([*lines, "", summary])
