from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

import click

from deepnlp import Tagger, metrics
from deepnlp._spans import LabeledSpan
from deepnlp.cli._data import READER_OPTIONS, Input
from deepnlp.cli._models import open_tagger, remembered_reader, tagger_options
from deepnlp.cli._options import MODEL, OPTIONAL_FILE
from deepnlp.io._conll import Chunk

CONTEXT_WORDS = 4
CONTEXT_CHARACTERS = 24
TAG_MISTAKE = "line {line}: {gold} tagged as {predicted}: {context}"
SPAN_MISTAKE = "{origin}: {kind} {label}: {context}"

Mistake = dict[str, Any]


def _wrong_tags(chunk: Chunk, predicted: list[list[str]]) -> Iterator[Mistake]:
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


def _wrong_spans(
    origin: str, text: str, gold: list[LabeledSpan], predicted: list[LabeledSpan]
) -> Iterator[Mistake]:
    wanted = set(gold)
    for span in sorted(wanted.symmetric_difference(predicted)):
        start, end, label = span
        before = text[max(0, start - CONTEXT_CHARACTERS) : start]
        context = f"{before}[{text[start:end]}]{text[end : end + CONTEXT_CHARACTERS]}"
        yield {
            "origin": origin,
            "kind": "missed" if span in wanted else "spurious",
            "start": start,
            "end": end,
            "label": label,
            "context": " ".join(context.split()),
        }


def _score_tags(model: Tagger, data: Input, listing: bool) -> tuple[metrics.Report, list[Mistake]]:
    gold: list[list[str]] = []
    predicted: list[list[str]] = []
    wrong: list[Mistake] = []
    for chunk in data.chunks():
        tags = [list(map(str, sentence)) for sentence in model.predict(chunk.sentences)]
        gold += chunk.tags
        predicted += tags
        if listing:
            wrong += _wrong_tags(chunk, tags)
    return metrics.report(gold, predicted, spans=model.scheme_ is not None), wrong


def _score_spans(model: Tagger, data: Input, listing: bool) -> tuple[metrics.Report, list[Mistake]]:
    texts, spans = data.examples()
    predicted = model._predict_spans(texts)
    gold = model._align(texts, spans)
    wrong: list[Mistake] = []
    if listing:
        for own, text, wanted, found in zip(spans, texts, gold, predicted, strict=True):
            wrong += _wrong_spans(own.origin, text, wanted, found)
    return metrics.span_report(gold, predicted), wrong


@click.command(
    params=[
        MODEL,
        OPTIONAL_FILE,
        click.Option(["--json", "as_json"], is_flag=True, help="Print one JSON object."),
        click.Option(["--mistakes"], is_flag=True, help="List every wrong tag or span too."),
        *READER_OPTIONS,
        *tagger_options("bad_spans", "n_threads", "device"),
    ]
)
def evaluate(model_path: str, file: str, as_json: bool, mistakes: bool, **values: Any) -> None:
    """Score a model on labelled data, read as its training data was."""
    model = open_tagger(model_path, values)
    data = Input(file, values, remembered_reader(model))
    report, wrong = (_score_spans if data.is_json else _score_tags)(model, data, mistakes)
    if as_json:
        result = {**report.to_dict(), **({"mistakes": wrong} if mistakes else {})}
        print(json.dumps(result, ensure_ascii=False))
        return
    for mistake in wrong:
        print((SPAN_MISTAKE if data.is_json else TAG_MISTAKE).format(**mistake))
    print(f"\n{report}" if wrong else report)
