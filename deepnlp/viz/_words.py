from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from deepnlp._base.errors import InputError
from deepnlp._base.public import public
from deepnlp._data.vectors import WordVectors
from deepnlp._data.views.svg import canvas, element, escape, text_width
from deepnlp.viz._svg import SVG

MOST_WORDS = 500
USUAL_WORDS = 80

_FONT, _DOT = 13.0, 2.5
_COLORS = ("#1f5fa8", "#c2410c", "#15803d", "#7e22ce", "#be123c", "#0e7490", "#854d0e", "#374151")


class _Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


def principal_plane(rows: Any) -> Any:
    """The coordinates along the two directions of most variance."""
    left, values, _ = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    plane = np.pad((left * values)[:, :2], [(0, 0), (0, max(0, 2 - len(values)))])
    farthest = plane[abs(plane).argmax(axis=0), [0, 1]]
    return plane * np.where(farthest < 0, -1, 1)


def _place(x: float, y: float, width: float, taken: list[_Box]) -> _Box:
    """The nearest free place for a label, on either side of its dot."""
    left, top, right, bottom = np.array(taken).T
    lines = 0
    while True:
        for start in (x + 2 * _DOT, x - 2 * _DOT - width):
            box = _Box(
                start, y + (lines - 1) * _FONT / 2, start + width, y + (lines + 1) * _FONT / 2
            )
            across = (box.left < right) & (left < box.right)
            if not (across & (box.top < bottom) & (top < box.bottom)).any():
                return box
        lines = -lines if lines > 0 else 1 - lines


def _label(word: str, x: float, y: float, box: _Box, color: str) -> str:
    middle, is_after = (box.top + box.bottom) / 2, box.left > x
    edge = box.left if is_after else box.right
    parts = [element("circle", cx=x, cy=y, r=_DOT)]
    if abs(middle - y) > _FONT / 2 + 1:
        parts.append(element("line", x1=x, y1=y, x2=edge, y2=middle, stroke="#c4c4c4"))
    anchor = "start" if is_after else "end"
    parts.append(element("text", escape(word), x=edge, y=middle + _FONT / 3, text_anchor=anchor))
    return element("g", "".join(parts), fill=color)


def _usual_words(vectors: WordVectors) -> list[str]:
    """Common words, past the commonest, which mean little."""
    spelled = [word for word in vectors.words[:2000] if word.isalpha()] or vectors.words
    return spelled[: 200 + USUAL_WORDS][-USUAL_WORDS:]


@public("deepnlp.viz")
def words(vectors: WordVectors, chosen: Iterable[str] | Mapping[str, Any] | None = None) -> SVG:
    """Draws words on the two principal components of their directions, with no label on another.

    ``chosen`` lists the words, by default some common ones. If it is a dict, the words that have
    the same value have the same colour.
    """
    if not isinstance(vectors, WordVectors):
        raise InputError(f"expected WordVectors, not {type(vectors).__name__}")
    if isinstance(chosen, str):
        raise InputError("expected a list of words, not one string")
    groups = (
        dict(chosen)
        if isinstance(chosen, Mapping)
        else dict.fromkeys(_usual_words(vectors) if chosen is None else chosen)
    )
    if not 2 <= len(groups) <= MOST_WORDS:
        raise InputError(f"a plot takes from 2 to {MOST_WORDS} words, not {len(groups)}")
    plane = principal_plane(np.array([vectors._direction(word) for word in groups]))
    size = 200 + 70 * len(groups) ** 0.5
    points = (plane * size / max(np.ptp(plane[:, 0]), 1e-9)).tolist()

    taken = [_Box(x - _DOT, y - _DOT, x + _DOT, y + _DOT) for x, y in points]
    kinds = list(dict.fromkeys(groups.values()))
    labels = []
    for (word, group), (x, y) in zip(groups.items(), points, strict=True):
        taken.append(_place(x, y, text_width(word, _FONT), taken))
        labels.append(_label(word, x, y, taken[-1], _COLORS[kinds.index(group) % len(_COLORS)]))

    left, top = (round(edge) - 10 for edge in np.min(taken, axis=0)[:2].tolist())
    width, height = (
        round(edge) + 10 for edge in (np.max(taken, axis=0)[2:] - [left, top]).tolist()
    )
    return SVG(canvas("".join(labels), width, height, left, top, font_size=_FONT))
