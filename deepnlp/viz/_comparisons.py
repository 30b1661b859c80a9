"""The distances between two sentences' words and phrases."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deepnlp._base.errors import InputError
from deepnlp._base.public import public
from deepnlp._data.views.colors import WHITE, mix, to_hex
from deepnlp._data.views.svg import canvas, element, escape, text_width
from deepnlp._models.paraphrase.detector import Comparison
from deepnlp.viz._svg import SVG

MOST_WORDS = 100

_CELL, _FONT, _GAP, _TITLE = 14, 11, 6, 30
_NEAR = (8, 69, 148)
_UNRELATED = 2**0.5  # The distance between unit vectors at right angles.


def _shortened(phrase: str) -> str:
    return phrase if len(phrase) <= 32 else f"{phrase[:15]} … {phrase[-14:]}"


def _place(node: int, nodes: int) -> int:
    """A gap sets the phrases apart from the words."""
    return node * _CELL + (_GAP if node > nodes // 2 else 0)


def _cell(x: float, y: float, distance: float) -> str:
    nearness = max(0.0, 1 - distance / _UNRELATED)
    fill = to_hex(mix([_NEAR, WHITE], [nearness, 1 - nearness]))
    title = element("title", f"{distance:.2f}")
    return element("rect", title, x=x, y=y, width=_CELL, height=_CELL, fill=fill, stroke="#eee")


def _matrix(found: Comparison, left: float, top: float) -> Iterator[str]:
    height, width = found.distances.shape
    for (row, column), distance in np.ndenumerate(found.distances):
        yield _cell(left + _place(column, width), top + _place(row, height), float(distance))
    for row, text in enumerate(found.rows):
        y = top + _place(row, height) + _FONT
        yield element("text", escape(_shortened(text)), x=left - _GAP, y=y, text_anchor="end")
    for column, text in enumerate(found.columns):
        x = left + _place(column, width) + _FONT
        turn = f"translate({x:.1f} {top - _GAP:.1f}) rotate(-90)"
        yield element("text", escape(_shortened(text)), transform=turn)


def _pooled(cells: NDArray[Any], left: float, top: float) -> Iterator[str]:
    if cells.size:
        yield element("text", "Pooled", x=left, y=top - _GAP)
    for (row, column), distance in np.ndenumerate(cells):
        yield _cell(left + column * _CELL, top + row * _CELL, float(distance))


@public("deepnlp.viz")
def comparison(found: Comparison) -> SVG:
    """Draws what ``ParaphraseDetector.compare`` gives: the whole matrix, and the pooled one."""
    if not isinstance(found, Comparison):
        raise InputError(f"expected the result of a detector's compare, not {type(found).__name__}")
    if max(found.distances.shape) >= 2 * MOST_WORDS:
        raise InputError(f"a picture takes sentences of up to {MOST_WORDS} words")
    left, top = (
        2 * _GAP + max(text_width(_shortened(text), _FONT) for text in texts)
        for texts in (found.rows, found.columns)
    )
    top += _TITLE
    rows, columns = found.distances.shape
    beside = left + (columns + 2) * _CELL + _GAP
    width = max(round(beside + (len(found.pooled) + 1) * _CELL), 380)
    height = round(top + (max(rows, len(found.pooled)) + 1) * _CELL + _GAP)
    title = "Distances between words, then phrases. Darker is nearer."
    parts = [
        element("text", title, x=_GAP, y=_TITLE - 12, font_size=13),
        *_matrix(found, left, top),
        *_pooled(found.pooled, beside, top),
    ]
    return SVG(canvas("".join(parts), width, height, font_size=_FONT))
