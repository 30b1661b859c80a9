from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

from deepnlp import Parser
from deepnlp._models.phrases import text_of
from deepnlp.cli._data import Input
from deepnlp.cli._phrases.data import example_batches

FORMATS = ("trees", "jsonl")


def _records(model: Parser, examples: list[Any]) -> Iterator[str]:
    for example, (tree, fell_back) in zip(examples, model.parse(examples), strict=True):
        record = {"text": text_of(example), "tree": str(tree), "fell_back": fell_back}
        yield json.dumps(record, ensure_ascii=False)


def results(model: Parser, data: Input) -> Iterator[str]:
    kind, output = data.option("kind"), data.option("output")
    for examples in example_batches(model, data, kind):
        lines = _records(model, examples) if output == "jsonl" else model.predict(examples)
        yield "".join(f"{line}\n" for line in lines)
