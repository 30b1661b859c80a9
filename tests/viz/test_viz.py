import base64
import io
import itertools
import random
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread

from deepnlp import RBM, InputError, MLPClassifier, Tree, TreeClassifier, viz
from tests.support.corpora import clusters, patterns, random_tree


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


def images(picture):
    links = (
        image.get("{http://www.w3.org/1999/xlink}href") for image in elements(picture, "image")
    )
    return [imread(io.BytesIO(base64.b64decode(link.partition(",")[2]))) for link in links]


def test_filters_show_each_weight_where_it_belongs():
    rbm = RBM.from_weights([[3, 0, 0, 0, 0, -3], [0, 0, 0.1, 0, 0, 0]], np.zeros(6), np.zeros(2))
    (grid,) = images(viz.filters(rbm, shape=(2, 3)))
    redness = np.sign(np.round(grid[..., 0] - grid[..., 2], 1))
    assert redness[1:3].tolist() == [[0, 1, 0, 0, 0, 0, 0, 1, 0], [0, 0, 0, -1, 0, 0, 0, 0, 0]]


def test_reconstructions_and_samples_look_like_the_data():
    X, _ = patterns(200, 0)
    rbm = RBM(n_components=8).fit(X)
    data, rebuilt = images(viz.reconstructions(rbm, X, count=3))
    assert (data[1:5, 1:5, 0] == 1 - X[0].reshape(4, 4)).all()
    np.testing.assert_allclose(rebuilt, data, atol=0.1)
    assert images(viz.samples(rbm, count=4, steps=5))[0].shape[:2] == (11, 11)
    for call, message in [
        (lambda: viz.filters(rbm, shape=(3, 5)), "16 values"),
        (lambda: viz.samples(rbm, count=0), "count must be"),
        (lambda: viz.samples(MLPClassifier()), "needs a model with sample"),
        (lambda: viz.filters(RBM()), "not trained"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
