from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from deepnlp import KnowledgeEmbedding, io
from deepnlp.cli._data import Examples, Input
from deepnlp.io._triples import Triple, parse_triples


def read(data: Input) -> list[Triple]:
    return parse_triples(data.batches, data.name, **data.options(io.read_triples))


def read_all(model: KnowledgeEmbedding, files: Sequence[str], values: dict[str, Any]) -> Examples:
    return [triple for file in files for triple in read(Input(file, values))], None


def summary(model: KnowledgeEmbedding, X: list[Any]) -> str:
    names = f"{len(model.entities_):,} entities and {len(model.relations_):,} relations"
    return f"{names} from {len(X):,} triples"
