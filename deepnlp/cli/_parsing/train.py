from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from deepnlp import Parser, Tree
from deepnlp.cli._data import Input, TrainingData
from deepnlp.cli._phrases.data import numbered_trees


def _trees(files: Sequence[str], values: dict[str, Any]) -> list[Tree]:
    return [tree for file in files for tree, _ in numbered_trees(Input(file, values))]


def read(model: Parser, files: Sequence[str], values: dict[str, Any]) -> TrainingData:
    trees = _trees(files, values)
    return TrainingData(trees, None, _trees([values["dev"]], values) if values["dev"] else None)


def summary(model: Parser, trees: list[Tree]) -> str:
    return f"{len(model.classes_)} labels of phrases from {len(trees):,} trees"
