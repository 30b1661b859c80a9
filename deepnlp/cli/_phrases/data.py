from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import dropwhile
from typing import Any

from deepnlp import Tree, io
from deepnlp._base.estimator import Estimator
from deepnlp._models.phrases import PhraseEstimator
from deepnlp.cli._data import Input
from deepnlp.cli._texts.data import labeled_texts, text_batches
from deepnlp.io._labeled import Labeled
from deepnlp.io._trees import parse_trees, tree_batches

KINDS = ("text", "trees", "json", "table")

_NESTED_START = re.compile(r"\s*\([^\s()]*\s*\([^\s()]*\s*[^\s)]")
_ONE_WORD_TREE = re.compile(r"\s*\([^\s()]*\s[^\s()]+\)\s*(\n|$)")


def _holds_trees(model: Estimator[Any], data: Input) -> bool:
    """A line such as "(see below)" is a tree only if nested brackets follow it."""
    lines = dropwhile(_ONE_WORD_TREE.match, filter(str.strip, data.head))
    return bool(_NESTED_START.match("\n".join(lines)))


def numbered_trees(data: Input) -> list[tuple[Tree, int]]:
    """Each with the line where it begins."""
    data.options(io.read_trees)
    return parse_trees(data.batches, data.name)


def labeled_examples(model: PhraseEstimator, data: Input) -> list[Labeled]:
    """A tree's label is its root's."""
    if data.is_folder or not _holds_trees(model, data):
        return [
            item._replace(label=None) if item.label == [] else item for item in labeled_texts(data)
        ]
    trees = numbered_trees(data)
    return [Labeled(tree, tree.label, f"{data.name}, line {line}") for tree, line in trees]


def example_batches(
    model: Estimator[Any], data: Input, kind: str | None = None
) -> Iterator[list[Any]]:
    """Texts or trees as they arrive, whether or not the file has labels too."""
    if kind == "trees" or (kind is None and _holds_trees(model, data)):
        data.options(io.read_trees)
        return ([tree for tree, _ in batch] for batch in tree_batches(data.batches, data.name))
    return text_batches(data, kind)
