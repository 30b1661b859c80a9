"""Chunks from Penn Treebank trees, much as those of CoNLL-2000 were made.

A word belongs to the phrase just above it, and a chunk is a run of words that belong to one phrase.
What modifies a head from the left, a possessor included, joins the head's phrase, and a chain of
verbs is one. Punctuation and conjunctions at a chunk's edges are outside it.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from deepnlp import io
from deepnlp._data.tree import Tree
from deepnlp.io._files import Source

CHUNK_TYPES = {"NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT", "INTJ", "CONJP", "LST"}
NOUN_PARTS = {"NML", "NX", "QP"}
MODIFIERS = {"ADJP", "ADVP", "UCP", "NAC", *NOUN_PARTS}
EDGE_TAGS = {",", ".", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "NFP", "CC"}


class _Word(NamedTuple):
    tag: str
    phrase: Tree


def _category(tree: Tree) -> str:
    return str(tree.label).removeprefix("WH")


def _subtrees(tree: Tree) -> list[Tree]:
    return [child for child in tree.children if isinstance(child, Tree)]


def _joins(category: str, siblings: list[Tree], at: int) -> bool:
    """Whether the phrase ``siblings[at]`` is part of its parent's chunk."""
    own, below = _category(siblings[at]), [_category(tree) for tree in _subtrees(siblings[at])]
    later = [_category(tree) for tree in siblings[at + 1 :]]
    if category == "VP":
        follows_verb = at > 0 and not _subtrees(siblings[at - 1])
        is_between_verbs = follows_verb and bool(later) and later[0].startswith("V")
        return own == "VP" or (own, below) == ("S", ["VP"]) or (own == "ADVP" and is_between_verbs)
    if category not in ("NP", "ADJP", "ADVP"):
        return False
    precedes_head = any(
        name in NOUN_PARTS or (not _subtrees(tree) and name not in EDGE_TAGS)
        for name, tree in zip(later, siblings[at + 1 :], strict=True)
    )
    return own in NOUN_PARTS or (precedes_head and (own in MODIFIERS or below[-1] == "POS"))


def _words(tree: Tree, phrase: Tree) -> Iterator[_Word]:
    """``phrase`` is the one that this tree's own words belong to."""
    children = _subtrees(tree)
    for at, child in enumerate(children):
        if not _subtrees(child):
            yield _Word(child.label, phrase)
        else:
            yield from _words(child, phrase if _joins(_category(phrase), children, at) else child)


def chunk_tags(tree: Tree) -> list[str]:
    """
    >>> tree = "(S (NP (DT the) (NN dog)) (VP (MD may) (VP (VB bark))) (. .))"
    >>> chunk_tags(Tree.fromstring(tree))
    ['B-NP', 'I-NP', 'B-VP', 'I-VP', 'O']
    """
    tags: list[str] = []
    words = list(_words(Tree(None, [tree]), tree))
    for _, group in groupby(words, key=lambda word: id(word.phrase)):
        run = list(group)
        category, own = _category(run[0].phrase), ["O"] * len(run)
        inner = [at for at, word in enumerate(run) if word.tag not in EDGE_TAGS]
        if inner and category in CHUNK_TYPES:
            length = inner[-1] - inner[0]
            own[inner[0] : inner[-1] + 1] = [f"B-{category}", *[f"I-{category}"] * length]
        tags += own
    return tags


def read_chunks(source: Source) -> tuple[list[list[str]], list[list[str]]]:
    trees = [tree.normalize() for tree in io.read_trees(source)]
    return [tree.leaves() for tree in trees], [chunk_tags(tree) for tree in trees]
