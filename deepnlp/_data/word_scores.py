from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from numbers import Real
from typing import NamedTuple

from deepnlp._base.errors import InputError
from deepnlp._base.public import public

Sides = tuple[str, str]


@public("deepnlp")
class WordPair(NamedTuple):
    """A context is the text before its word, and the text after."""

    first: str
    second: str
    rating: float
    contexts: tuple[Sides, Sides] | None = None


@public("deepnlp")
class Analogy(NamedTuple):
    """a is to b as c is to d."""

    a: str
    b: str
    c: str
    d: str
    section: str = ""


@public("deepnlp")
class WordScore(NamedTuple):
    """Spearman's correlation, or the accuracy, on the items whose words all have a vector."""

    score: float
    scored: int
    skipped: int
    sections: dict[str, float]


def correlate(
    pairs: Iterable[WordPair],
    knows: Callable[[str], bool],
    similarity: Callable[[WordPair], float],
) -> WordScore:
    from scipy.stats import spearmanr

    try:
        given = [WordPair(*pair) for pair in pairs]
    except TypeError:
        raise InputError("expected pairs such as io.read_word_pairs gives") from None
    for pair in given:
        if not isinstance(pair.rating, Real) or not math.isfinite(pair.rating):
            raise InputError(f"the rating of {pair[:2]} is {pair.rating!r}, not a finite number")
    known = [pair for pair in given if knows(pair.first) and knows(pair.second)]
    ratings, found = [pair.rating for pair in known], list(map(similarity, known))
    if min(len(set(ratings)), len(set(found))) < 2:
        raise InputError(
            f"a correlation needs pairs that differ, and {len(known)} of {len(given)} have vectors"
        )
    return WordScore(float(spearmanr(ratings, found)[0]), len(known), len(given) - len(known), {})
