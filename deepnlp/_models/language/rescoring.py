"""Reordering a recogniser's or a translator's n-best lists."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from itertools import pairwise, product
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from deepnlp._base.errors import InputError
from deepnlp._base.public import public
from deepnlp._data.hypothesis import Hypothesis
from deepnlp._data.labels import edit_distances

Numbers = NDArray[np.float64]


@public("deepnlp")
class RescoringWeights(NamedTuple):
    weight: float
    word_bonus: float


def _finite(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"{name} must be a finite number, not {value!r}")
    return float(value)


def _checked(lists: Any) -> list[list[Hypothesis]]:
    try:
        return [
            [Hypothesis(text, _finite("a hypothesis's score", score)) for text, score in own]
            for own in (lists.values() if isinstance(lists, Mapping) else lists)
        ]
    except InputError:
        raise
    except (TypeError, ValueError):
        raise InputError("expected for each input a list of (sentence, score)") from None


class NBest:
    """``score_all`` gives some sentences' log-probabilities and lengths."""

    def __init__(self, lists: Any, score_all: Callable[[list[Any]], tuple[Numbers, Any]]) -> None:
        checked = _checked(lists)
        self._sizes = np.array([len(own) for own in checked], int)
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._texts = [text for own in checked for text, _ in own]
        self._scores = np.array([score for own in checked for _, score in own], float)
        self._log_probabilities, self._lengths = score_all(self._texts)

    def _totals(self, weight: float, word_bonus: float) -> Numbers:
        totals: Numbers = (
            self._scores + weight * self._log_probabilities + word_bonus * self._lengths
        )
        return totals

    def reordered(self, weight: float, word_bonus: float) -> list[list[Hypothesis]]:
        totals = self._totals(_finite("weight", weight), _finite("word_bonus", word_bonus))
        rescored = list(map(Hypothesis, self._texts, totals.tolist()))
        return [
            sorted(rescored[start:end], key=lambda hypothesis: -hypothesis.score)
            for start, end in pairwise([*self._starts, len(rescored)])
        ]

    def _winners(self, weight: float, word_bonus: float) -> NDArray[np.intp]:
        """The first of the best in each list."""
        totals = self._totals(weight, word_bonus)
        highest = np.repeat(np.maximum.reduceat(totals, self._starts), self._sizes)
        best = np.flatnonzero(totals == highest)
        winners: NDArray[np.intp] = best[np.searchsorted(best, self._starts)]
        return winners

    def _spread(self, values: Numbers) -> float:
        """The usual distance from the mean of a list, or 1 if there is none."""
        means = np.add.reduceat(values, self._starts) / self._sizes
        return float(np.abs(values - np.repeat(means, self._sizes)).mean()) or 1.0

    def _errors(self, references: Any) -> NDArray[np.int64]:
        if isinstance(references, str) or not isinstance(references, Iterable):
            raise InputError(f"expected a list of references, not {type(references).__name__}")
        wanted = list(references)
        if len(wanted) != len(self._sizes):
            raise InputError(f"there are {len(self._sizes)} lists but {len(wanted)} references")
        if not wanted or not self._sizes.all():
            raise InputError("there are no examples to tune on, or a list has no hypotheses")
        repeated = [own for own, size in zip(wanted, self._sizes, strict=True) for _ in range(size)]
        return np.array(edit_distances(repeated, self._texts))

    def tuned(self, references: Any) -> RescoringWeights:
        """The errors are a step function, so it searches a grid and then finer ones within it."""
        errors = self._errors(references)

        def best_of(candidates: Iterable[tuple[float, float]]) -> tuple[float, float]:
            return min(candidates, key=lambda pair: errors[self._winners(*pair)].sum())

        # A word's bonus must offset what it costs, so it is searched in proportion to the weight.
        unit = self._spread(self._scores) / self._spread(self._log_probabilities)
        weights, ratios = unit * np.logspace(-2, 2, 21), np.linspace(-4, 12, 17)
        best = best_of([(0, 0), *((own, own * ratio) for own, ratio in product(weights, ratios))])
        for width in (0.5, 0.1):
            steps = np.linspace(-width, width, 11)
            weight, bonus = best
            nearby = product(weight * (1 + steps), bonus + 2 * weight * steps)
            best = best_of([best, *nearby])
        return RescoringWeights(*map(float, best))
