from __future__ import annotations

import json
from collections.abc import Iterator

from deepnlp import Completion, InputError, KnowledgeEmbedding
from deepnlp._base.errors import warn
from deepnlp.cli._data import Input
from deepnlp.cli._options import USUAL_TOP
from deepnlp.io._triples import split_triple

FORMATS = ("scores", "jsonl")

Query = list[str | None]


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
