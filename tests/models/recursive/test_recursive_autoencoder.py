import random

import numpy as np
import pytest
from scipy.special import log_softmax

import deepnlp
from deepnlp import InputError, RecursiveAutoencoder, Tree, WordVectors
from tests.support.corpora import random_tree, reviews
from tests.support.oracles import saved_keys, saved_tensors, unit, word_row

WORDS = [first + second for first in "bdgkmp" for second in "aeiou"]


@pytest.fixture(scope="module")
def sentences():
    rng = random.Random(0)
    return [rng.sample(WORDS, k=1 + i % 12) for i in range(60)]


class Oracle:
    """The equations, one node at a time."""

    def __init__(self, model):
        self.w, self.settings = saved_tensors(model), model.settings_

    def layer(self, name, x):
        return x @ self.w[f"{name}.weights"] + self.w[f"{name}.bias"][0]

    def vector(self, tree):
        if isinstance(tree.children[0], str):
            return unit(self.w["embeddings"][word_row(self.w, tree.children[0])])
        both = np.concatenate(list(map(self.vector, tree.children)))
        return unit(np.tanh(self.layer("encoder", both)))

    def decoded_children(self, tree, vector):
        return zip(tree.children, np.split(self.layer("decoder", vector), 2), strict=True)

    def merge_error(self, tree):
        error = 0
        for child, decoded in self.decoded_children(tree, self.vector(tree)):
            share = len(child.leaves()) / len(tree.leaves()) if self.settings["weighted"] else 0.5
            error += share * np.sum((decoded - self.vector(child)) ** 2)
        return error

    def unfolding_error(self, tree, vector):
        if len(tree.children) == 1:
            return np.sum((vector - self.vector(tree)) ** 2)
        return sum(
            self.unfolding_error(*pair) for pair in self.decoded_children(tree, unit(vector))
        )

    def error(self, tree):
        parents = [node for node in tree.subtrees() if len(node.children) == 2]
        if self.settings["unfolding"]:
            return sum(self.unfolding_error(node, self.vector(node)) for node in parents)
        return sum(map(self.merge_error, parents))

    def greedy_tree(self, words):
        nodes = [Tree(None, [word]) for word in words]
        while len(nodes) > 1:
            pairs = [Tree(None, nodes[at : at + 2]) for at in range(len(nodes) - 1)]
            at = np.argmin(list(map(self.merge_error, pairs)))
            nodes[at : at + 2] = [pairs[at]]
        return nodes[0]


@pytest.mark.parametrize("options", [{}, {"weighted": False}, {"unfolding": True}], ids=str)
def test_greedy_trees_vectors_and_errors_match_a_naive_rescan(options, sentences):
    model = RecursiveAutoencoder(dim=6, epochs=5, **options).fit(sentences)
    oracle = Oracle(model)
    trees = model.annotate(sentences)
    assert trees == list(map(oracle.greedy_tree, sentences))
    for node in trees[11].subtrees():
        np.testing.assert_allclose(node.vector, oracle.vector(node), atol=1e-5)

    given = [random_tree(words, random.Random(0)) for words in sentences]
    assert model.annotate(given) == given
    errors = list(map(oracle.error, trees + given))
    np.testing.assert_allclose(model.reconstruction_error(sentences + given), errors, rtol=1e-4)
    assert model.score(sentences + given) == pytest.approx(-np.mean(errors), rel=1e-4)


def test_the_semi_supervised_loss_matches_numpy(sentences):
    trees = [random_tree(words, random.Random(1)) for words in sentences]
    y = ["a", {"a": 1, "b": 3}, None] * 20
    model = RecursiveAutoencoder(dim=6, alpha=0.3, optimizer="lbfgs", epochs=4, l2=0).fit(trees, y)
    oracle = Oracle(model)
    assert saved_keys(oracle.w, "labels") == [b"a", b"b"]
    loss = 0
    for tree, target in zip(trees, [[1, 0], [0.25, 0.75], [0, 0]] * 20, strict=True):
        nodes = np.array([oracle.vector(node) for node in tree.subtrees()])
        summary = np.r_[nodes[0], nodes.mean(axis=0)]
        whole = log_softmax(oracle.layer("text_output", summary))
        parts = log_softmax(oracle.layer("output", nodes), axis=1).sum(axis=0)
        loss += 0.3 * oracle.error(tree) - 0.7 * (10 * whole + parts) @ target
        np.testing.assert_allclose(model.transform([tree])[0], summary, atol=1e-5)
        np.testing.assert_allclose(model.predict_proba([tree])[0], np.exp(whole), atol=1e-5)
    assert model.history_[-1]["loss"] == pytest.approx(loss / len(trees), rel=1e-4)


def test_on_two_words_unfolding_doubles_the_error():
    pairs = [WORDS[at : at + 2] for at in range(20)]
    plain, unfolding = (
        RecursiveAutoencoder(unfolding=flag, epochs=1, learning_rate=1e-12).fit(pairs)
        for flag in (False, True)
    )
    assert unfolding.score(pairs) == pytest.approx(2 * plain.score(pairs), rel=1e-5)


def test_an_alpha_of_one_ignores_the_labels():
    X, y = reviews(50, 0)
    first, second = (RecursiveAutoencoder(alpha=1, epochs=3).fit(X, y) for y in (y, sorted(y)))
    np.testing.assert_array_equal(first.transform(X), second.transform(X))


def test_training_without_labels_lowers_the_error_and_labels_can_follow():
    X, y = reviews(200, 0)
    model = RecursiveAutoencoder().fit(X, validation=X[:50])
    assert model.history_[-1]["loss"] < model.history_[0]["loss"] / 2
    assert model.score(X[:50]) == pytest.approx(max(e["score"] for e in model.history_), rel=1e-4)
    with pytest.raises(InputError, match="trained without labels"):
        model.predict(X)
    assert deepnlp.load(model.to_bytes()).partial_fit(X, y).score(*reviews(100, 1)) > 0.95


def test_fixed_pretrained_vectors_are_the_leaves():
    matrix = np.random.default_rng(0).normal(size=(len(WORDS), 8))
    model = RecursiveAutoencoder(vectors=WordVectors(WORDS, matrix)).fit([WORDS[:9]])
    np.testing.assert_allclose(model.annotate(WORDS[20]).vector, unit(matrix[20]), atol=0.02)


@pytest.mark.parametrize(
    "y", [[[9, 1], [2, 8]], np.array([[0.9, 0.1], [0.2, 0.8]]), [{0: 9, 1: 1}, {1: 4, 0: 1}]]
)
def test_votes_in_any_form_are_learned(y):
    X = ["fine film", "dull film"]
    model = RecursiveAutoencoder(optimizer="lbfgs", l2=0).fit(X, y)
    np.testing.assert_allclose(model.predict_proba(X), [[0.9, 0.1], [0.2, 0.8]], atol=0.03)
    assert model.classes_.tolist() == [0, 1] and model.score(X, y) == 1


def test_text_is_tokenised_and_an_empty_one_has_a_result():
    model = RecursiveAutoencoder(epochs=2).fit(*reviews(50, 0))
    assert model.annotate("Isn't it (fine)?").leaves() == ["Is", "n't", "it", "(", "fine", ")", "?"]
    found = model.predict_proba(["", [], " ", "a fine film", ["a", "fine", "film"]])
    assert len({row.tobytes() for row in found}) == 2


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ([1, 0], {"alpha": 2}, "alpha must be from 0 to 1"),
        (None, {"alpha": 0}, "nothing to learn"),
        ([["a", "b"], "a"], {}, "give one, or a dict"),
        ([{"a": "most"}, "a"], {}, "must be numbers"),
        ([[1, float("nan")], [1, 1]], {}, "has the weight nan"),
        ([1, "a"], {}, "all strings or all numbers"),
    ],
)
def test_bad_targets_and_options(y, options, message):
    with pytest.raises(InputError, match=message):
        RecursiveAutoencoder(**options).fit(["a b", "c"], y)
