"""What the commands do with language models."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from deepnlp import InterpolatedModel, NgramModel, io
from deepnlp._models.language.language_model import BaseLanguageModel, perplexity_of
from deepnlp.cli import _vectors
from deepnlp.cli._data import Input, TrainingData

FORMATS = ("scores", "jsonl")


def read(model: BaseLanguageModel, files: Sequence[str], values: dict[str, Any]) -> TrainingData:
    if isinstance(model, NgramModel) and ".arpa" in Path(values["output"]).suffixes:
        raise click.UsageError("-o saves a deepnlp model; `deepnlp convert --to arpa` exports that")
    return _vectors.read(model, files, values)


def summary(model: BaseLanguageModel, corpus: Any) -> str:
    if isinstance(model, InterpolatedModel):
        return f"the weights {', '.join(f'{weight:.3f}' for weight in model.weights_)}"
    tokens = corpus._token_count
    return f"a model of {len(model.words_):,} words from {tokens:,} tokens"


def _json_line(record: dict[str, object]) -> str:
    return json.dumps(record, ensure_ascii=False) + "\n"


def _scores(model: BaseLanguageModel, texts: list[str]) -> Iterator[str]:
    sums, lengths = model._sums_and_lengths(texts)
    for text, total, length in zip(texts, sums.tolist(), lengths.tolist(), strict=True):
        line = text.replace("\n", " ")
        yield f"{total:.4f}\t{perplexity_of(total, length + 1):.2f}\t{line}\n"


def _scored_words(model: BaseLanguageModel, texts: list[str]) -> Iterator[str]:
    for text, words in zip(texts, model.score_words(texts), strict=True):
        total = sum(word.log_probability for word in words)
        figures = {"log_probability": total, "perplexity": perplexity_of(total, len(words))}
        yield _json_line({"text": text, **figures, "words": [word._asdict() for word in words]})


def _next_words(model: BaseLanguageModel, text: str, top: int, as_json: bool) -> str:
    found = model.next_words(text, top)
    if as_json:
        return _json_line({"text": text, "next": dict(found)})
    return "\t".join(f"{word}\t{probability:.4f}" for word, probability in found) + "\n"


def results(model: BaseLanguageModel, data: Input) -> Iterator[str]:
    output, top = data.option("output"), data.option("top")
    data.options(io.Corpus)  # It refuses the options of other readers.
    for texts in data.texts():
        if top is not None:
            yield from (_next_words(model, text, top, output == "jsonl") for text in texts)
        else:
            yield "".join((_scored_words if output == "jsonl" else _scores)(model, texts))


def evaluate(model: BaseLanguageModel, data: Input) -> str:
    found = model.likelihood(
        io.Corpus(data.source, encoding=data.encoding, **data.options(io.Corpus))
    )
    if data.option("as_json"):
        figures = {"perplexity": found.perplexity, "known_perplexity": found.known_perplexity}
        return json.dumps({**figures, **found._asdict()})
    return (
        f"perplexity {found.perplexity:.2f} on {found.tokens:,} tokens, with the ends of "
        f"{found.sentences:,} sentences\n"
        f"perplexity {found.known_perplexity:.2f} without the {found.unknown_tokens:,} unknown ones"
    )
