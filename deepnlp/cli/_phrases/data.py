from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from deepnlp import Tree, TreeClassifier, io
from deepnlp._phrases import PhraseEstimator
from deepnlp.cli._data import Input
from deepnlp.io._json import read_records
from deepnlp.io._labeled import (
    Labeled,
    is_fasttext,
    labeled_text,
    parse_labeled,
    read_folder,
    without_labels,
)
from deepnlp.io._tables import read_table
from deepnlp.io._trees import parse_trees, tree_batches

KINDS = ("text", "trees", "json", "table")

_TREE_START = re.compile(r"\s*\([^\s()]*(\s*\([^\s()]*\s*[^\s)]|\s[^\s()]+\)\s*(\n|$))")
_TABLE_NAME = re.compile(r"\.[ct]sv(\.\w+)?$", re.IGNORECASE)


def _choose_kind(model: PhraseEstimator, data: Input) -> str:
    if isinstance(model, TreeClassifier) or _TREE_START.match("\n".join(data.head)):
        return "trees"
    if data.is_json:
        return "json"
    return "table" if _TABLE_NAME.search(data.name) else "text"


def labeled_examples(model: PhraseEstimator, data: Input) -> list[Labeled]:
    """A tree's label is its root's."""
    if data.is_folder:
        return read_folder(data.name, data.encoding)
    if _choose_kind(model, data) != "trees":
        return parse_labeled(data.batches, data.name, **data.options(io.read_labeled))
    data.options(io.read_trees)
    trees = parse_trees(data.batches, data.name)
    return [Labeled(tree, tree.label, f"{data.name}, line {line}") for tree, line in trees]


def example_batches(
    model: PhraseEstimator, data: Input, kind: str | None = None
) -> Iterator[list[Any]]:
    """Texts or trees as they arrive, whether or not the file has labels too."""
    kind = kind or _choose_kind(model, data)
    if kind == "trees":
        data.options(io.read_trees)
        return ([tree for tree, _ in batch] for batch in tree_batches(data.batches, data.name))
    options = data.options(io.read_labeled)
    text, label = options.get("text"), options.get("label")
    if kind == "json":
        batches = read_records(data.batches, data.name)
        return ([labeled_text(record, text) for record in batch] for batch in batches)
    if kind == "table":
        rows = read_table(list(chain(*data.batches)), data.name, text, label, needs_labels=False)
        return iter([[row[0] for row in rows]])
    if is_fasttext(data.head):
        return (list(map(without_labels, lines)) for lines in data.batches)
    return data.batches


def text_of(example: Tree | str) -> str:
    return example if isinstance(example, str) else " ".join(example.leaves())
