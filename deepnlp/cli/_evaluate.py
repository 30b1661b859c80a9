from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

import click

from deepnlp import metrics
from deepnlp.cli._models import READER_OPTIONS, RUN_OPTIONS, open_tagger
from deepnlp.cli._options import MODEL, OPTIONAL_FILE, source
from deepnlp.io._conll import Chunk, read_tagged_chunks

CONTEXT_WORDS = 4


def _mistakes(chunk: Chunk, predicted: list[list[str]]) -> Iterator[dict[str, Any]]:
    lines = iter(chunk.token_lines)
    for tokens, gold_tags, tags in zip(chunk.sentences, chunk.tags, predicted, strict=True):
        words = [token if isinstance(token, str) else token[0] for token in tokens]
        for index, (word, gold, tag) in enumerate(zip(words, gold_tags, tags, strict=True)):
            line = chunk.first_line_number + next(lines)
            if tag != gold:
                before = words[max(0, index - CONTEXT_WORDS) : index]
                after = words[index + 1 : index + 1 + CONTEXT_WORDS]
                context = " ".join([*before, f"[{word}]", *after])
                yield {
                    "line": line,
                    "word": word,
                    "gold": gold,
                    "predicted": tag,
                    "context": context,
                }


@click.command(
    params=[
        MODEL,
        OPTIONAL_FILE,
        click.Option(["--json", "as_json"], is_flag=True, help="Print one JSON object."),
        click.Option(["--mistakes"], is_flag=True, help="List every wrongly tagged token too."),
        *READER_OPTIONS,
        *RUN_OPTIONS,
    ]
)
def evaluate(model_path: str, file: str, as_json: bool, mistakes: bool, **values: Any) -> None:
    """Score a model on labelled data, read as its training data was."""
    model, reader = open_tagger(model_path, values)
    gold: list[list[str]] = []
    predicted: list[list[str]] = []
    wrong: list[dict[str, Any]] = []
    for chunk in read_tagged_chunks(source(file), **reader):
        tags = [list(map(str, sentence)) for sentence in model.predict(chunk.sentences)]
        gold += chunk.tags
        predicted += tags
        if mistakes:
            wrong += _mistakes(chunk, tags)
    report = metrics.report(gold, predicted, spans=model.scheme_ is not None)

    if as_json:
        print(
            json.dumps(
                {**report.to_dict(), **({"mistakes": wrong} if mistakes else {})},
                ensure_ascii=False,
            )
        )
        return
    for mistake in wrong:
        print("line {line}: {gold} tagged as {predicted}: {context}".format(**mistake))
    print(f"\n{report}" if wrong else report)
