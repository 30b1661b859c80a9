"""Each cell against its equations, and what a TreeClassifier tells of phrases."""

import itertools
import pickle
import random

import numpy as np
import pytest
from scipy.special import expit, softmax

import deepnlp
from deepnlp import InputError, Tree, TreeClassifier, WordVectors, graph
from tests.support.corpora import random_tree
from tests.support.oracles import gradient_error, saved_keys, saved_tensors, word_row

CELLS = ["plain", "tensor", "matrix-vector", "matrix-vector-linear", "lstm"]
DIM = 5


@pytest.fixture(scope="module")
def trees():
    rng = random.Random(0)
    labels = ["x", "y", "z", None, {"x": 1, "z": 3}]
    return [random_tree(rng.choices("abcdef", k=1 + i % 9), rng, labels) for i in range(40)]


def layer(w, name, x):
    return x @ w[f"{name}.weights"] + w[f"{name}.bias"][0]


def word_state(cell, w, row):
    x = w["embeddings"][row]
    if cell == "lstm":
        c = layer(w, "cell.word_memory", x)
        return expit(layer(w, "cell.word_gate", x)) * np.tanh(c), c
    if cell.startswith("matrix"):
        u, v, d = np.split(w["cell.word_matrices"][row], [3 * DIM, 6 * DIM])
        return x, np.eye(DIM) + u.reshape(DIM, 3) @ v.reshape(3, DIM) + np.diag(d)
    return x, None


def parent_state(cell, w, left, right):
    (a, A), (b, B) = left, right
    both = np.r_[a, b]
    if cell == "plain":
        return np.tanh(layer(w, "cell", both)), None
    if cell == "tensor":
        V = w["cell.tensor"].reshape(2 * DIM, 2 * DIM, DIM)
        return np.tanh(np.einsum("i,ijk,j", both, V, both) + layer(w, "cell", both)), None
    if cell == "lstm":
        u, i, o, f_a, f_b = np.split(layer(w, "cell.gates", both), 5)
        c = expit(i) * np.tanh(u) + expit(f_a) * A + expit(f_b) * B
        return expit(o) * np.tanh(c), c
    p = a @ B + b @ A if cell.endswith("linear") else np.tanh(layer(w, "cell", np.r_[a @ B, b @ A]))
    return p, np.c_[A, B] @ w["cell.matrix_weights"]


def state(cell, w, tree):
    if isinstance(tree.children[0], str):
        return word_state(cell, w, word_row(w, tree.children[0]))
    return parent_state(cell, w, *(state(cell, w, child) for child in tree.children))


@pytest.mark.parametrize("cell", CELLS)
def test_vectors_probabilities_and_loss_match_numpy_one_node_at_a_time(cell, trees):
    model = TreeClassifier(cell=cell, dim=DIM, optimizer="lbfgs", epochs=8, l2=0).fit(trees)
    w = saved_tensors(model)
    names = [key.decode() for key in saved_keys(w, "labels")]
    loss = 0
    for tree, annotated in zip(trees, model.annotate(trees), strict=True):
        for node, found in zip(tree.subtrees(), annotated.subtrees(), strict=True):
            vector = state(cell, w, node)[0]
            p = dict(zip(names, softmax(layer(w, "output", vector)), strict=True))
            np.testing.assert_allclose(found.vector, vector, rtol=1e-3, atol=1e-4)
            assert found.probabilities == pytest.approx(p, abs=1e-4)
            assert found.label == max(p, key=p.get)
            votes = {node.label: 1} if isinstance(node.label, str) else node.label or {}
            weight = (len(node.leaves()) / len(tree.leaves())) ** 0.3
            loss -= (
                weight
                * sum(n * np.log(p[k]) for k, n in votes.items())
                / sum(votes.values() or [1])
            )
        np.testing.assert_allclose(model.transform([tree])[0], annotated.vector, atol=1e-5)
    assert model.history_[-1]["loss"] == pytest.approx(loss / len(trees), rel=1e-4)


@pytest.mark.parametrize("cell", CELLS)
def test_gradients_with_labels_on_some_nodes_and_pretrained_vectors(cell, trees):
    vectors = WordVectors(list("abc"), np.random.default_rng(0).normal(size=(3, 2)))
    assert gradient_error(TreeClassifier(cell=cell, dim=3, vectors=vectors), trees) < 1e-6


def boolean_trees():
    """Every formula of up to two operators, each node labelled with its truth."""

    def both(a, b):
        return Tree(int(a.label) & int(b.label), [a, Tree(None, [Tree(None, ["and"]), b])])

    def negation(a):
        return Tree(1 - int(a.label), [Tree(None, ["not"]), a])

    atoms = [Tree(0, ["false"]), Tree(1, ["true"])]
    simple = [*map(negation, atoms), *itertools.starmap(both, itertools.product(atoms, atoms))]
    return [*simple, *map(negation, simple), *(both(a, b) for a in simple for b in atoms)]


@pytest.mark.parametrize("cell", ["tensor", "matrix-vector", "lstm"])
@pytest.mark.parametrize("optimizer", ["adam", "lbfgs"])
def test_not_and_and_are_learned(cell, optimizer):
    model = TreeClassifier(cell=cell, optimizer=optimizer, dropout=0, feature_dropout=0)
    assert model.fit(boolean_trees()).score(boolean_trees()) == 1


@pytest.fixture(scope="module")
def logic():
    return TreeClassifier(dropout=0, feature_dropout=0).fit(boolean_trees())


def test_top_and_nearest_phrases(logic):
    trees = boolean_trees()
    assert {text for text, _ in logic.top_phrases(trees, 1, words=1, k=1)} == {"true"}
    found = logic.top_phrases(trees, "0", words=2, k=100)
    assert {text for text, _ in found} == {"not true", "not false", "and true", "and false"}
    assert [score for _, score in found] == sorted((score for _, score in found), reverse=True)
    assert dict(found)["not true"] == pytest.approx(logic.predict_proba(trees[1:2])[0, 0])

    vectors = {
        " ".join(node.leaves()): node.vector
        for tree in logic.annotate(trees[:6])
        for node in tree.subtrees()
    }
    distances = {text: np.linalg.norm(x - vectors["not false"]) for text, x in vectors.items()}
    expected = {text: distances[text] for text in sorted(distances, key=distances.get)[:4]}
    assert dict(logic.nearest_phrases(trees[0], trees[:6], k=4)) == pytest.approx(
        expected, abs=1e-4
    )
    with pytest.raises(InputError, match="no label maybe"):
        logic.top_phrases(trees, "maybe")


def test_any_shape_of_tree_keeps_its_shape_and_acts_as_its_binary_form(logic):
    flat = Tree.fromstring("(S (A (B true)) and (C false) (D))")
    annotated = logic.annotate(flat)
    assert [len(n.children) for n in annotated.subtrees()] == [4, 1, 1, 1, 0]
    binary = Tree.fromstring("(_ true (_ and false))")
    np.testing.assert_array_equal(annotated.vector, logic.transform([binary])[0])
    assert pickle.loads(pickle.dumps(annotated)).probabilities == annotated.probabilities
    assert len(logic.predict([Tree(None, [])])) == 1


def test_a_distribution_on_a_node_is_learned():
    tree = Tree.fromstring("({good=3,bad=1} ({good=0.1,bad=0.9} dull) fun)")
    root = TreeClassifier(optimizer="lbfgs").fit([tree]).annotate(tree)
    assert root.probabilities == pytest.approx({"good": 0.75, "bad": 0.25}, abs=0.01)
    assert root.children[0].probabilities == pytest.approx({"good": 0.1, "bad": 0.9}, abs=0.01)


def test_pretrained_vectors_carry_a_label_to_unseen_words():
    vectors = WordVectors(["fine", "nice", "dull", "drab"], [[1, 0], [1, 0.1], [0, 1], [0.1, 1]])
    model = TreeClassifier(vectors=vectors).fit([Tree("good", ["fine"]), Tree("bad", ["dull"])])
    loaded = deepnlp.load(model.to_bytes())
    assert loaded.predict([Tree(None, ["drab"]), Tree(None, ["Nice"])]).tolist() == ["bad", "good"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("(_ a b)", {}, "no node has a label"),
        ("({a=x} b)", {}, "not a distribution"),
        ("({a=-1} b)", {}, "has the weight -1"),
        ("({a=0} b)", {}, "add up to 0"),
        ("(a b)", {"cell": "gru"}, "cell must be one of"),
        ("(a b)", {"cell": "plain", "rank": 2}, "rank does not apply"),
        ("(a b)", {"cell": "tensor", "dim": 1000}, "dim must be an integer from 1 to 256"),
    ],
)
def test_bad_labels_and_options(text, options, message):
    with pytest.raises(InputError, match=message):
        TreeClassifier(**options).fit([Tree.fromstring(text)])


# A cell written in Python


def gated(model, a, b):
    dim = a.shape[1]
    both = graph.concatenate([a, b], axis=1)
    gate = graph.logistic(both @ model.weights("G", 2 * dim, dim) + model.bias("g", dim))
    return gate * graph.tanh(both @ model.weights("W", 2 * dim, dim)) + (1 - gate) * (a + b) / 2


def test_a_traced_cell_computes_its_function_and_has_right_gradients(trees):
    model = TreeClassifier(cell=gated, dim=DIM, epochs=3).fit(trees)
    w = saved_tensors(model)
    for node in model.annotate(trees[8]).subtrees():
        if len(node.children) == 2:
            a, b = (child.vector for child in node.children)
            gate = expit(np.r_[a, b] @ w["custom.G"] + w["custom.g"][0])
            expected = gate * np.tanh(np.r_[a, b] @ w["custom.W"]) + (1 - gate) * (a + b) / 2
            np.testing.assert_allclose(node.vector, expected, atol=1e-5)
    assert gradient_error(TreeClassifier(cell=gated, dim=3), trees) < 1e-6


def test_a_traced_cell_is_saved_and_goes_on_training_without_its_function(trees):
    calls = []
    model = TreeClassifier(cell=lambda *given: calls.append(1) or gated(*given), dim=DIM, epochs=50)
    model.fit(trees)
    assert len(calls) < 10
    for other in (deepnlp.load(model.to_bytes()), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(other.predict_proba(trees), model.predict_proba(trees))
        assert len(other.set_params(epochs=1).partial_fit(trees).history_) == 51


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (lambda model, a, b: graph.concatenate([a, b], axis=1), "must return a tensor like"),
        (lambda model, a, b: a if a.numpy().sum() > 0 else b, "cannot look at values"),
        (lambda model, a, b: a * graph.rng().random(), "only noise"),
        (lambda model, a, b: a / a.shape[0], "whatever its number of rows"),
        (lambda model, a, b: a - b.sum(axis=0), "row"),
    ],
)
def test_a_cell_that_cannot_be_traced_is_refused(cell, message, trees):
    with pytest.raises(InputError, match=message):
        TreeClassifier(cell=cell).fit(trees)
