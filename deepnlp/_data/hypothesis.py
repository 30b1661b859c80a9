"""An entry of a recogniser's or a translator's n-best list."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from deepnlp._base.public import public


@public("deepnlp")
class Hypothesis(NamedTuple):
    """A higher score is better."""

    text: str | Sequence[str]
    score: float
