"""What the commands do with knowledge bases."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import Any

from deepnlp import Completion, InputError, KnowledgeEmbedding, io
from deepnlp._base.errors import warn
from deepnlp.cli._data import Examples, Input, with_dev
from deepnlp.cli._options import USUAL_TOP
from deepnlp.io._triples import Triple, parse_triples, split_triple

FORMATS = ("scores", "jsonl")

Query = list[str | None]


def _triples(data: Input) -> list[Triple]:
    return parse_triples(data.batches, data.name, **data.options(io.read_triples))


@with_dev
def read(model: KnowledgeEmbedding, files: Sequence[str], values: dict[str, Any]) -> Examples:
    return [triple for file in files for triple in _triples(Input(file, values))], None


def summary(model: KnowledgeEmbedding, X: list[Any]) -> str:
    names = f"{len(model.entities_):,} entities and {len(model.relations_):,} relations"
    return f"{names} from {len(X):,} triples"


def _query(line: str, place: str) -> Query:
    fields = split_triple(line, "\t" in line.strip(" ").rstrip("\t") or line.count("\t") == 2)
    query = [None if field in ("?", "") else field for field in fields]
    if len(query) != 3 or query.count(None) != 1:
        raise InputError(
            f"{place}: expected a head, a relation and a tail, one of them ?, not {line!r:.80}"
        )
    return query


def _line(query: Query | None, found: list[Completion], output: str | None) -> str:
    if output != "jsonl":
        return "\t".join(f"{name}\t{energy:.4f}" for name, energy in found)
    energies = {name: round(energy, 4) for name, energy in found}
    return json.dumps({"query": query, "answers": energies}, ensure_ascii=False)


def results(model: KnowledgeEmbedding, data: Input) -> Iterator[str]:
    """A line for each line. A blank one, or one with an unknown name, has no answers."""
    output, top, new_only = map(data.option, ["output", "top", "new_only"])
    done = 0
    for lines in data.batches:
        queries = [
            _query(line, f"{data.name}, line {number}") if line.strip(" \t") else None
            for number, line in enumerate(lines, start=done + 1)
        ]
        done += len(lines)
        asked = list(filter(None, queries))
        for name in dict.fromkeys(name for query in asked for name in model._unknown_names(query)):
            warn(f"the model has never seen {name!r} in such a slot")
        found = iter(model._complete_all(asked, top or USUAL_TOP, new_only))
        yield "".join(
            _line(query, next(found) if query else [], output) + "\n" for query in queries
        )


def evaluate(model: KnowledgeEmbedding, data: Input) -> str:
    known = read(model, data.option("known"), {"encoding": data.encoding}).X
    report = model.rank(_triples(data), known=known)
    return json.dumps(report.to_dict()) if data.option("as_json") else str(report)
