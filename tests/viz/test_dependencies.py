"""Arcs are judged by the geometry that the picture itself holds."""

import random
import re
from itertools import combinations, pairwise
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from deepnlp import InputError, viz
from deepnlp._data.views.svg import text_width
from tests.support.sentences import alone, parsed, portuguese, random_heads, without


class Picture:
    def __init__(self, sentence):
        root = ElementTree.fromstring(viz.dependencies(sentence))
        self.width, self.height = int(root.get("width")), int(root.get("height"))
        self.groups = [[box(text, g) for text in g] for g in root.findall("{*}g")]
        self.words, self.tags, self.labels = self.groups[:3]
        lines, arrows = (path.get("d").split("M")[1:] for path in root.findall("{*}path")[:2])
        tips = [int(arrow.split()[0]) for arrow in arrows]
        tails = [int(line.split()[0]) for line in lines]
        self.arcs = list(zip(tails, tips, self.labels, strict=True))

    def word_at(self, x):
        return 1 + min(range(len(self.words)), key=lambda index: abs(self.words[index].x - x))


def box(text, group):
    x, y = int(text.get("x")), int(text.get("y"))
    reach = text_width(text.text or "", int(group.get("font-size"))) / 2
    return SimpleNamespace(text=text.text, x=x, y=y, left=x - reach, right=x + reach)


def treebank(*rows):
    fields = ("form", "upos", "head", "deprel")
    words = [SimpleNamespace(**dict(zip(fields, row.split(), strict=True))) for row in rows]
    return SimpleNamespace(words=words)


def test_each_arrow_runs_from_the_head_to_its_dependent():
    sentence = portuguese()
    picture = Picture(sentence)
    assert [word.text for word in picture.words] == [word.text for word in sentence.tokens]
    assert [tag.text for tag in picture.tags] == [word.upos for word in sentence.tokens]
    drawn = {
        picture.word_at(tip): (0 if tail == tip else picture.word_at(tail), label.text)
        for tail, tip, label in picture.arcs
    }
    assert drawn == dict(enumerate([(w.head, w.deprel) for w in sentence.tokens], start=1))
    (token,) = picture.groups[3]
    assert token.text == "dos" and picture.words[2].x < token.x < picture.words[3].x


@pytest.mark.parametrize("texts", [["a", "unforgettable", "東京都庁"], ["ו", "הספרים"]])
def test_nothing_collides_or_overflows(texts):
    relations = ["cc", "nsubj", "compound:a-very-long-subtype", "連体修飾"]
    for seed in range(100):
        rng = random.Random(seed)
        count = rng.randint(1, 14)
        heads = [head if rng.random() < 0.9 else 0 for head in random_heads(count, rng)]
        picture = Picture(
            parsed(rng.choices(texts, k=count), heads, rng.choices(relations, k=count))
        )
        boxes = [box for group in picture.groups for box in group]
        assert all(box.left > 0 and box.right < picture.width for box in boxes)
        assert all(12 <= box.y < picture.height for box in boxes)
        for one, other in combinations(boxes, 2):
            assert abs(one.y - other.y) >= 16 or one.right < other.left or other.right < one.left

        spans = [(*sorted(ends), label) for *ends, label in picture.arcs if ends[0] != ends[1]]
        assert all(left < label.left and label.right < right for left, right, label in spans)
        for (left, right, label), (start, end, other) in combinations(spans, 2):
            assert label.y != other.y or right < start or end < left


def test_nested_arcs_do_not_cross_and_stand_as_low_as_they_can():
    picture = Picture(parsed(list("abcdefg"), [3, 3, 0, 3, 6, 3, 3], list("1234567")))
    arcs = sorted(picture.arcs, key=lambda arc: arc[2].text)
    heights = sorted({label.y for *_, label in arcs}, reverse=True)
    assert [heights.index(label.y) for *_, label in arcs] == [1, 0, 3, 0, 0, 1, 2]
    for (left, right), (start, end) in combinations(sorted(sorted(arc[:2]) for arc in arcs), 2):
        assert right < start or left < start <= end < right


def test_a_label_steps_aside_for_an_arc_that_crosses_it():
    picture = Picture(parsed(["longer"] * 5, [3, 4, 4, 0, 4], ["obj", "x", "x", "root", "x"]))
    ((tail, tip, label),) = [arc for arc in picture.arcs if arc[2].text == "obj"]
    (leg,) = [x for *ends, other in picture.arcs if other.y < label.y for x in ends if x < tail]
    assert abs(leg - (tail + tip) / 2) < 5 and not label.left <= leg <= label.right


def test_hebrew_runs_from_the_right():
    words = Picture(parsed(["הילד", "קרא", "PDF", "."], [2, 0, 2, 2])).words
    assert words[0].text == "הילד" and all(a.x > b.x for a, b in pairwise(words))


def test_words_and_labels_stay_text():
    texts = ["<b>", "a&amp;b", '"/><script>', "]]>"]
    picture = Picture(parsed([*texts, "bell\x07"], [0, 1, 1, 1, 1], [*texts, "x"]))
    assert [word.text for word in picture.words] == [*texts, "bell\ufffd"]
    assert {label.text for label in picture.labels} == {*texts, "x"}


def test_a_sentence_of_a_treebank():
    picture = viz.dependencies(treebank("It X 2 nsubj", "rains X 0 root"))
    assert isinstance(picture, viz.SVG)
    assert picture == viz.dependencies(parsed(["It", "rains"], [2, 0], ["nsubj", "root"]))
    unfinished = Picture(treebank("It _ _ _", "rains VERB 0 root"))
    assert [tag.text for tag in unfinished.tags] == [None, "VERB"] and len(unfinished.arcs) == 1


def test_tags_are_not_needed():
    assert "PRON" not in viz.dependencies(without(portuguese(), "tags"))


@pytest.mark.parametrize("heads", [[0, *[1] * 9999], list(range(10_000))], ids=["flat", "chain"])
def test_ten_thousand_words(heads):
    picture = viz.dependencies(parsed(["a"] * len(heads), heads))
    assert picture.count(">dep<") == len(heads) and len(picture) < 300 * len(heads)


@pytest.mark.parametrize(
    ("sentence", "message"),
    [
        ("It rains.", "expected one sentence of an annotation or of a CoNLL-U file, not str"),
        (alone(portuguese()), "not Annotation"),
        (without(portuguese(), "dependencies"), "'dependencies' was not computed"),
        (treebank("It _ _ _"), "no dependencies"),
        (treebank(), "no dependencies"),
        (treebank("It X 1.1 dep"), "the head of word 1 is '1.1'"),
        (treebank("It X 0 root", "is X 3 dep"), "the head of word 2 is 3"),
        (parsed(["It"], [1]), "the head of word 1 is 1"),
    ],
)
def test_what_cannot_be_drawn(sentence, message):
    with pytest.raises(InputError, match=re.escape(message)):
        viz.dependencies(sentence)
