from __future__ import annotations

from collections.abc import Iterator

from deepnlp import Tagger, metrics
from deepnlp._data.spans import LabeledSpan
from deepnlp.cli._data import Input
from deepnlp.cli._evaluation import Evaluation, Mistake
from deepnlp.io._layout import Chunk

CONTEXT_WORDS = 4
CONTEXT_CHARACTERS = 24
TAG_MISTAKE = "line {line}: {gold} tagged as {predicted}: {context}"
SPAN_MISTAKE = "{origin}: {kind} {label}: {context}"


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
    for chunk in data.chunks(list(model.classes_)):
        tags = [list(map(str, sentence)) for sentence in model.predict(chunk.sentences)]
        chunk = chunk._replace(tags=[list(map(str, sentence)) for sentence in chunk.tags])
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


def evaluate(model: Tagger, data: Input, listing: bool) -> Evaluation:
    if data.holds_spans:
        return Evaluation(*_score_spans(model, data, listing), SPAN_MISTAKE, {})
    return Evaluation(*_score_tags(model, data, listing), TAG_MISTAKE, {})
