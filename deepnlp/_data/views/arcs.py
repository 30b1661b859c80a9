"""A dependency tree as arcs over a row of words. Each arrow points from a head to its dependent."""

from __future__ import annotations

import math
import unicodedata
from bisect import bisect, insort
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from deepnlp._data.annotated_sentence import MultiwordToken, SentenceLayers
from deepnlp._data.views.svg import canvas, element, escape, text_width

WORD_SIZE, TAG_SIZE, LABEL_SIZE = 16, 11, 12
MARGIN, GAP, LINE_HEIGHT = 14, 20, 18
LEVEL_HEIGHT, CORNER, LEG_GAP, ARROW = 24, 12, 8, 7
LINE_COLOR, LABEL_COLOR, TAG_COLOR = "#6b7486", "#1d5fa8", "#586174"


class Node(NamedTuple):
    """``head`` counts from 1, and is 0 for a root, or None for a word that is not attached."""

    text: str
    tag: str
    head: int | None
    relation: str


@dataclass(slots=True)
class _Arc:
    """A root's arrow is an arc from a word to itself, above all the others."""

    left: int
    right: int
    dependent: int
    label: str
    label_width: int
    level: int = 0
    left_shift: int = 0  # From the middle of the word to the arc's leg.
    right_shift: int = 0

    @property
    def is_root(self) -> bool:
        return self.left == self.right


def _width(text: str, size: int) -> int:
    return math.ceil(text_width(text, size))


def _arcs(nodes: Sequence[Node]) -> Iterator[_Arc]:
    for index, (_, _, head, relation) in enumerate(nodes):
        if head is not None:
            left, right = sorted((index, head - 1 if head else index))
            label_width = _width(relation, LABEL_SIZE) + 6 if relation else 0
            yield _Arc(left, right, index, relation, label_width)


def _stack(arcs: list[_Arc]) -> None:
    """Puts each arc one level above the highest of those that end beneath it."""
    outermost: list[_Arc] = []
    for arc in sorted(arcs, key=lambda arc: (arc.right, -arc.left)):
        if not arc.is_root:
            arc.level = 1
            while outermost and outermost[-1].right > arc.left:
                arc.level = max(arc.level, outermost.pop().level + 1)
            outermost.append(arc)
    top = 1 + max((arc.level for arc in outermost), default=0)
    for arc in arcs:
        if arc.is_root:
            arc.level = top


def _spread_legs(arcs: list[_Arc], count: int) -> list[int]:
    """Gives each leg its own place over a word, and returns the width that each word's legs need.

    The higher an arc, the nearer the middle it stands, so nested arcs never cross.
    """
    arriving: list[list[_Arc]] = [[] for _ in range(count)]
    leaving: list[list[_Arc]] = [[] for _ in range(count)]
    for arc in sorted(arcs, key=lambda arc: arc.level):
        arriving[arc.right].append(arc)
        if not arc.is_root:
            leaving[arc.left].append(arc)

    widths = []
    for before, after in zip(arriving, leaving, strict=True):
        reach = (len(before) + len(after) - 1) * LEG_GAP // 2
        for place, arc in enumerate(before):
            arc.right_shift = place * LEG_GAP - reach
        for place, arc in enumerate(after):
            arc.left_shift = reach - place * LEG_GAP
        widths.append(2 * reach)
    return widths


def _lay_out(
    nodes: Sequence[Node], arcs: list[_Arc], multiword: Sequence[MultiwordToken]
) -> tuple[list[int], int]:
    """The middle of each word, as far left as its neighbor and the labels allow, and the width."""
    widths = [
        max(_width(node.text, WORD_SIZE), _width(node.tag, TAG_SIZE), legs)
        for node, legs in zip(nodes, _spread_legs(arcs, len(nodes)), strict=True)
    ]
    for text, _, _, first, stop in multiword:
        share = _width(text, LABEL_SIZE) // (stop - first)
        widths[first:stop] = [max(width, share) for width in widths[first:stop]]
    arriving: list[list[_Arc]] = [[] for _ in nodes]
    for arc in arcs:
        if arc.is_root:
            widths[arc.right] = max(widths[arc.right], arc.label_width + 2 * abs(arc.right_shift))
        else:
            arriving[arc.right].append(arc)

    middles: list[int] = []
    edge = MARGIN
    for width, own_arcs in zip(widths, arriving, strict=True):
        middle = edge + width // 2
        for arc in own_arcs:
            right_leg = middles[arc.left] + arc.left_shift + arc.label_width + 2 * CORNER
            middle = max(middle, right_leg - arc.right_shift)
        middles.append(middle)
        edge = middle + width // 2 + GAP
    return middles, edge - GAP + MARGIN


def _reads_leftward(nodes: Sequence[Node]) -> bool:
    kinds = Counter(unicodedata.bidirectional(node.text[0]) for node in nodes if node.text)
    return kinds["R"] + kinds["AL"] > kinds["L"]


def _text(text: str, x: int, y: int) -> str:
    return f'<text x="{x}" y="{y}">{escape(text)}</text>'


def _label_place(width: int, left: int, right: int, legs: list[int]) -> int:
    """The middle of the arc, or if one of the sorted ``legs`` crosses there, a place beside it."""
    middle, reach = (left + right) // 2, width // 2 + 2
    after = bisect(legs, middle)
    nearest = legs[max(after - 1, 0) : after + 1]
    beside = [leg + side * (reach + LEG_GAP) for leg in nearest for side in (-1, 1)]
    for place in [middle, *sorted(beside, key=lambda place: abs(place - middle))]:
        fits = left + CORNER <= place - reach and place + reach <= right - CORNER
        if fits and bisect(legs, place - reach) == bisect(legs, place + reach):
            return place
    return middle


def _draw_arcs(arcs: list[_Arc], middles: list[int], direction: int, floor: int) -> Iterator[str]:
    """Labels come last, each on a patch of paper, so that no line runs through one."""
    lines, arrows, patches, labels = [], [], [], []
    higher_legs: list[int] = []
    for arc in sorted(arcs, key=lambda arc: -arc.level):
        start = middles[arc.left] + direction * arc.left_shift
        end = middles[arc.right] + direction * arc.right_shift
        if arc.dependent != arc.right:
            start, end = end, start
        top = floor - ARROW - arc.level * LEVEL_HEIGHT
        if arc.is_root:
            start = end
            lines.append(f"M{end} {top}V{floor - ARROW}")
        else:
            turn = CORNER if start < end else -CORNER
            lines.append(
                f"M{start} {floor}V{top + CORNER}q0 {-CORNER} {turn} {-CORNER}"
                f"H{end - turn}q{turn} 0 {turn} {CORNER}V{floor - ARROW}"
            )
        arrows.append(f"M{end} {floor + 1}l{-ARROW / 2} {-ARROW - 2}h{ARROW}z")
        middle = _label_place(arc.label_width, min(start, end), max(start, end), higher_legs)
        insort(higher_legs, start)
        insort(higher_legs, end)
        left = middle - arc.label_width // 2
        patches.append(f"M{left} {top - 8}h{arc.label_width}v16h{-arc.label_width}z")
        labels.append(_text(arc.label, middle, top + 4))
    yield element("path", d="".join(lines), fill="none", stroke=LINE_COLOR, stroke_width=1.2)
    yield element("path", d="".join(arrows), fill=LINE_COLOR)
    yield element("path", d="".join(patches), fill="white")
    yield element("g", "".join(labels), font_size=LABEL_SIZE, fill=LABEL_COLOR)


def _draw_multiword(multiword: Sequence[MultiwordToken], middles: list[int], y: int) -> str:
    """A bracket joins the words of each token, and has the written form beneath it."""
    ends = [(token.text, middles[token.first], middles[token.stop - 1]) for token in multiword]
    brackets = "".join(f"M{start} {y - 4}v4H{end}v-4" for _, start, end in ends)
    texts = "".join(_text(text, (start + end) // 2, y + 14) for text, start, end in ends)
    lines = element("path", d=brackets, fill="none", stroke=LINE_COLOR)
    return lines + element("g", texts, font_size=LABEL_SIZE, font_style="italic", fill=TAG_COLOR)


def draw_arcs(nodes: Sequence[Node], multiword: Sequence[MultiwordToken] = ()) -> str:
    """A sentence in a script such as Arabic or Hebrew runs from the right."""
    arcs = list(_arcs(nodes))
    _stack(arcs)
    middles, width = _lay_out(nodes, arcs, multiword)
    is_leftward = _reads_leftward(nodes)
    if is_leftward:
        middles = [width - middle for middle in middles]

    floor = MARGIN + LABEL_SIZE + max((arc.level for arc in arcs), default=0) * LEVEL_HEIGHT
    y = floor + LINE_HEIGHT + 2
    words = [_text(node.text, x, y) for node, x in zip(nodes, middles, strict=True)]
    shapes = [element("g", "".join(words), font_size=WORD_SIZE, fill="#111")]
    if any(node.tag for node in nodes):
        y += LINE_HEIGHT
        tags = [_text(node.tag, x, y) for node, x in zip(nodes, middles, strict=True)]
        shapes.append(element("g", "".join(tags), font_size=TAG_SIZE, fill=TAG_COLOR))
    shapes += _draw_arcs(arcs, middles, -1 if is_leftward else 1, floor)
    if multiword:
        shapes.append(_draw_multiword(multiword, middles, y + 10))
        y += 24
    direction = "rtl" if is_leftward else "ltr"
    return canvas("\n".join(shapes), width, y + MARGIN, text_anchor="middle", direction=direction)


def nodes_of(sentence: SentenceLayers) -> list[Node]:
    is_tagged = "tags" in sentence.layers
    return [
        Node(word.text, (word.upos or word.xpos or "") if is_tagged else "", word.head, word.deprel)
        for word in sentence.tokens
    ]
