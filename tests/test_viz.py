import itertools
import random
from xml.etree import ElementTree

import pytest
from corpora import clusters, random_tree

from deepnlp import InputError, MLPClassifier, Tree, TreeClassifier, viz


def elements(picture, name):
    return ElementTree.fromstring(picture).findall(f".//{{*}}{name}")


def test_words_and_labels_stay_text():
    words = ["<b>", "a&amp;b", '"/><script>', "]]>"]
    picture = viz.tree(Tree("<i>", [*words, "bell\x07"]))
    assert [text.text for text in elements(picture, "text")] == ["<i>", *words, "bell\ufffd"]


def test_nodes_never_overlap_or_leave_the_picture():
    for seed in range(30):
        rng = random.Random(seed)
        words = rng.choices(["a", "unforgettable", "東京"], k=9)
        picture = viz.tree(random_tree(words, rng, ["S", "A-VERY-LONG-LABEL", None]))
        whole, *boxes = (
            [float(box.get(name, 0)) for name in ("y", "x", "width")]
            for box in elements(picture, "rect")
        )
        assert all(0 < x < whole[2] - width for _, x, width in boxes)
        for (y, x, width), (next_y, next_x, _) in itertools.pairwise(sorted(boxes)):
            assert y != next_y or x + width < next_x


def test_predictions_run_from_red_to_blue():
    tree = Tree.fromstring("(2 (0 awful) (4 superb))")
    annotated = TreeClassifier(feature_dropout=0).fit([tree]).annotate(tree)
    picture = annotated._repr_svg_()
    awful, superb = (bytes.fromhex(box.get("fill")[1:]) for box in elements(picture, "rect")[2:4])
    assert awful[0] > awful[2] + 50 and superb[2] > superb[0] + 50
    assert elements(picture, "title")[1].text.startswith("0: ")


def test_a_deep_tree_is_drawn_on_request_but_not_in_a_notebook():
    tree = Tree.fromstring("(2 a " * 3000 + "b" + ")" * 3000)
    assert len(elements(viz.tree(tree), "text")) == 6001
    assert tree._repr_svg_() is None
    with pytest.raises(InputError, match="expected a Tree"):
        viz.tree("(2 a)")


def test_learning_curves_show_a_score_only_if_there_is_one(tmp_path):
    data = clusters(50, 0)
    alone = viz.learning_curves(MLPClassifier(epochs=3).fit(*data))
    assert "Training loss" in alone and "Validation score" not in alone
    viz.learning_curves(MLPClassifier(epochs=3).fit(*data, validation=data)).save(
        tmp_path / "c.svg"
    )
    assert "Validation score" in (tmp_path / "c.svg").read_text()
