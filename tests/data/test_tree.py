"""Trees and their brackets."""

import copy
import pickle
import random
from io import StringIO

import nltk
import pytest

from deepnlp import InputError, RecursiveAutoencoder, Tree, TreeClassifier
from deepnlp.io import read_trees

WORDS = ["a", "café", "file(s)", ":)", "New York", "*", "東京", "_", "{x}"]


def any_tree(rng, depth=0):
    children = [
        any_tree(rng, depth + 1) if rng.random() < 0.7 - depth / 6 else rng.choice(WORDS)
        for _ in range(rng.randint(1, 5))
    ]
    return Tree(rng.choice(["S", "NP", 3, None]), children)


@pytest.fixture(scope="module")
def trees():
    return [any_tree(random.Random(seed)) for seed in range(200)]


def test_labels_children_and_leaves():
    tree = Tree.fromstring("(S (NP (DT The) (NN cat)) (_ sat) down)")
    assert tree.label == "S"
    assert tree.children == [Tree.fromstring("(NP (DT The) (NN cat))"), Tree(None, ["sat"]), "down"]
    assert tree.leaves() == ["The", "cat", "sat", "down"]
    assert [node.label for node in tree.subtrees()] == ["S", "NP", "DT", "NN", None]
    assert tree != Tree.fromstring("(S (NP (DT The) (NN cat)) (_ sat down))")


def test_printing_pickling_and_copying_lose_nothing(trees):
    for tree in trees:
        for other in (
            Tree.fromstring(str(tree)),
            pickle.loads(pickle.dumps(tree)),
            copy.copy(tree),
        ):
            assert other == tree and hash(other) == hash(tree)
            assert other.leaves() == tree.leaves()
        assert Tree(tree.label, tree.children) == tree


def test_nltk_reads_our_brackets_and_we_read_its(trees):
    for tree in trees:
        theirs = nltk.Tree.fromstring(str(tree))
        assert len(theirs.leaves()) == len(tree.leaves())
        assert Tree.fromstring(theirs.pformat(margin=20)) == tree
    with pytest.raises(InputError, match="fromstring"):
        TreeClassifier().fit([theirs])


@pytest.mark.parametrize("factor", ["left", "right"])
def test_binarisation_can_be_undone(trees, factor):
    for tree in trees:
        binary = tree.binarize(factor)
        assert max(len(node.children) for node in binary.subtrees()) <= 2
        assert binary.leaves() == tree.leaves()
        assert Tree.fromstring(str(binary)).unbinarize() == tree
    expected = {"left": "(X (@X a b) c)", "right": "(X a (@X b c))"}
    assert str(Tree("X", ["a", "b", "c"]).binarize(factor)) == expected[factor]


def test_a_distribution_is_a_label():
    tree = Tree({"good": 0.75, "so so": 0.25}, ["fine"])
    assert Tree.fromstring(str(tree)).label == {"good": 0.75, "so so": 0.25}


@pytest.mark.parametrize("opening", ["( (S", "((S", "(\n  (S"])
def test_a_treebank_is_read_as_it_is_and_simplified_on_request(opening):
    text = f"{opening} (NP-SBJ-1 (-NONE- *))\n   (VP=2 (VB Go) (-LRB- -LRB-))))\n"
    first, second = read_trees(StringIO(text * 2))
    assert first == second
    assert first.label is None and first.leaves() == ["*", "Go", "("]
    assert str(first.normalize()) == "(S (VP (VB Go) (-LRB- -LRB-)))"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(A a)\n(B (C c)\n(D d)\n", "line 2: the tree that begins here is never closed"),
        ("(A a)\n(B\n b))\n", "line 2: the tree that begins here has a closing bracket too many"),
        ("(A a)\n\n(B b) c\n", "line 3: 'c' is outside any bracket"),
    ],
)
def test_unbalanced_brackets_name_the_line(text, message, write):
    with pytest.raises(InputError, match=f"bank.txt, {message}"):
        read_trees(write(text, "bank.txt"))


@pytest.mark.parametrize(
    "make",
    [
        lambda: Tree("S", "word"),
        lambda: Tree("S", [3]),
        lambda: Tree("S", [""]),
        lambda: Tree(0.5, ["a"]),
        lambda: Tree({"a": "much"}, ["a"]),
        lambda: Tree.fromstring(""),
        lambda: Tree.fromstring("(A a) (B b)"),
        lambda: Tree.fromstring(b"(A a)"),
        lambda: Tree("S", ["a"]).binarize("middle"),
    ],
)
def test_misuse_is_an_error(make):
    with pytest.raises(InputError):
        make()


def test_a_chain_100000_deep_reads_trains_prints_and_pickles():
    text = "(2 (2 a) " * 100_000 + "(3 b)" + ")" * 100_000
    (tree,) = read_trees(StringIO(text))
    assert str(pickle.loads(pickle.dumps(tree)).binarize().unbinarize().normalize()) == text
    annotated = TreeClassifier(dim=4, epochs=1).fit([tree]).annotate(tree)
    assert str(annotated).replace("3", "2") == text.replace("3", "2")
    for example in (tree, tree.leaves()):
        model = RecursiveAutoencoder(dim=4, epochs=1).fit([example])
        assert model.annotate([example])[0].leaves() == tree.leaves()

    built = Tree(3, ["b"])
    for _ in range(100_000):
        built = Tree(2, [Tree(2, ["a"]), built])
    assert built == tree
