"""What the commands do with a semantic parser."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import click

from deepnlp import Clause, SemanticParser, io
from deepnlp.cli._data import Examples, Input, with_dev
from deepnlp.cli._evaluation import score_line
from deepnlp.io._senses import parse_senses

FORMATS = ("text", "jsonl")

# How the published corpora name their two files.
_DATA_SUFFIX, _KEYS_SUFFIX = ".data.xml", ".gold.key.txt"


def _tagged(data: Input) -> Examples:
    data.options(io.read_senses)  # It refuses the options of other readers.
    keys = data.labels_file or _KEYS_SUFFIX.join(data.name.rsplit(_DATA_SUFFIX, 1))
    if keys == data.name:
        raise click.UsageError(
            f"name the file of sense keys for {data.name} with --labels, or call the two "
            f"NAME{_DATA_SUFFIX} and NAME{_KEYS_SUFFIX}"
        )
    return io.read_senses(data.source, keys, encoding=data.encoding)


@with_dev
def read(model: SemanticParser, files: Sequence[str], values: dict[str, Any]) -> Examples:
    sentences, keys = zip(*(_tagged(Input(file, values)) for file in files), strict=True)
    return list(chain(*sentences)), list(chain(*keys))


def summary(model: SemanticParser, X: list[Any]) -> str:
    return f"{len(model.senses_):,} senses from WordNet and {len(X):,} sentences"


def _clause_line(clauses: list[Clause], output: str | None) -> str:
    if output != "jsonl":
        return "\t".join(map(str, clauses))
    records = [
        {slot: meaning and meaning._asdict() for slot, meaning in clause._asdict().items()}
        for clause in clauses
    ]
    return json.dumps({"clauses": records}, ensure_ascii=False)


def _sense_line(tokens: Sequence[Any], keys: list[str | None], output: str | None) -> str:
    words = [word for word, _, _ in tokens]
    if output == "jsonl":
        return json.dumps({"tokens": words, "senses": keys}, ensure_ascii=False)
    pairs = zip(words, keys, strict=True)
    return " ".join(f"{word}/{key}" if key else word for word, key in pairs).replace("\n", " ")


def results(model: SemanticParser, data: Input) -> Iterator[str]:
    """The clauses of each text, or the senses of each sentence of XML."""
    kind, output = data.option("kind"), data.option("output")
    data.options(io.Corpus)  # It refuses the options of other readers.
    if kind is None and "".join(data.head).lstrip().startswith(("<?xml", "<corpus")):
        texts = (f"{line}\n" for line in chain.from_iterable(data.batches))
        sentences, _ = parse_senses(texts, data.name, {})
        for tokens, keys in zip(sentences, model.predict(sentences), strict=True):
            yield f"{_sense_line(tokens, keys, output)}\n"
        return
    for lines in data.texts():
        yield "".join(f"{_clause_line(clauses, output)}\n" for clauses in model.parse(lines))


def evaluate(model: SemanticParser, data: Input) -> str:
    sentences, keys = _tagged(data)
    tagged = sum(len(own) - own.count(None) for own in keys)
    return score_line(data, "f1", model.score(sentences, keys), tagged, "words")
