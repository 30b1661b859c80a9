from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any

import click

from deepnlp import KnowledgeEmbedding, Parser, RoleLabeler, Tagger, TextClassifier
from deepnlp._embedding import Embedding
from deepnlp._language import BaseLanguageModel
from deepnlp.cli._data import READER_OPTIONS, Input
from deepnlp.cli._language import predict as language
from deepnlp.cli._models import PairModel, model_options, open_model, remembered_reader
from deepnlp.cli._options import MODEL, OPTIONAL_FILE
from deepnlp.cli._pairs import predict as pairs
from deepnlp.cli._parsing import predict as parses
from deepnlp.cli._phrases import data as phrase_data
from deepnlp.cli._phrases import predict as phrases
from deepnlp.cli._roles import predict as roles
from deepnlp.cli._tagging import formats as tag_formats
from deepnlp.cli._tagging import predict as tags
from deepnlp.cli._texts import data as text_data
from deepnlp.cli._texts import predict as texts
from deepnlp.cli._texts import records
from deepnlp.cli._triples import predict as triples
from deepnlp.cli._vectors import predict as vectors


def _require_among(flag: str, value: str | None, choices: Sequence[str]) -> None:
    if value is not None and not choices:
        raise click.UsageError(f"{flag} does not apply to this model")
    if value is not None and value not in choices:
        raise click.UsageError(f"for this model, {flag} must be one of {', '.join(choices)}")


def _refuse(options: Sequence[click.Parameter], values: dict[str, Any], reason: str) -> None:
    for option in options:
        if values[str(option.name)] not in (None, ()):
            raise click.UsageError(f"{option.opts[0]} {reason}")


def _check_options(
    model: Any, kind: str | None, output: str | None, values: dict[str, Any]
) -> None:
    if values["new_only"] and not isinstance(model, KnowledgeEmbedding):
        raise click.UsageError("--new-only is for a model of the kind kb")
    if isinstance(model, TextClassifier):
        _require_among("--input", kind, text_data.KINDS)
        _require_among("--format", output, texts.FORMATS)
        if values["field"] is None:
            _refuse(records.OPTIONS, values, "needs --field")
        elif kind not in (None, "json") or output not in (None, "jsonl") or values["explain"]:
            raise click.UsageError("--field reads and writes JSON Lines, and does not explain")
        return
    if isinstance(model, Embedding | BaseLanguageModel | KnowledgeEmbedding):
        _require_among("--input", kind, ["text"])
        formats = vectors.FORMATS if isinstance(model, Embedding) else language.FORMATS
        formats = triples.FORMATS if isinstance(model, KnowledgeEmbedding) else formats
        _require_among("--format", output, formats)
        others = [option for option in texts.OPTIONS if option.name != "top"]
        _refuse([*others, *records.OPTIONS], values, "is for a model of the kind classifier")
        return
    if isinstance(model, Tagger):
        _require_among("--input", kind, tags.KINDS)
        _require_among("--format", output, tag_formats.NAMES)
    elif isinstance(model, RoleLabeler):
        _require_among("--input", kind, roles.KINDS)
        _require_among("--format", output, roles.FORMATS)
    elif isinstance(model, PairModel):
        _require_among("--input", kind, pairs.kinds_for(model))
        _require_among("--format", output, pairs.FORMATS)
    else:
        formats = parses.FORMATS if isinstance(model, Parser) else phrases.FORMATS
        _require_among("--input", kind, phrase_data.KINDS)
        _require_among("--format", output, formats)
    _refuse([*texts.OPTIONS, *records.OPTIONS], values, "is for a model of the kind classifier")


@click.command(
    params=[
        MODEL,
        OPTIONAL_FILE,
        click.Option(
            ["--input", "kind"],
            type=click.Choice(list(dict.fromkeys([*tags.KINDS, *phrase_data.KINDS]))),
            help="Raw text with a document on each line, a token on each line, JSON, trees in "
            "brackets, or CSV or TSV. By default the file's name and first lines decide.",
        ),
        click.Option(
            ["--format", "output"],
            type=click.Choice(
                list(
                    dict.fromkeys(
                        [*tag_formats.NAMES, *phrases.FORMATS, *texts.FORMATS, *vectors.FORMATS]
                    )
                )
            ),
            help="By default a tagger gives a line of word/TAG for each line of text, and gives "
            "back columns and JSON with the predictions added; other models give a label or a tree "
            "for each example, each word's neighbours, or each line's log-probability and "
            "perplexity. jsonl has the most detail.",
        ),
        click.Option(
            ["--new-only"], is_flag=True, help="Leave out the triples that a kb was trained on."
        ),
        *texts.OPTIONS,
        *records.OPTIONS,
        *READER_OPTIONS,
        *model_options("n_threads", "device"),
    ]
)
def predict(
    model_path: str, file: str, kind: str | None, output: str | None, **values: Any
) -> None:
    """Tag, label, parse or score the input as it arrives, or complete words and triples."""
    model = open_model(model_path, values)
    _check_options(model, kind, output, values)
    data = Input(file, values, remembered_reader(model))
    if isinstance(model, TextClassifier) and values["field"] is not None:
        records.filter_records(model, data, values)
        return
    if not data.head:
        return
    if isinstance(model, Tagger):
        results = tags.results(model, data, kind, output)
    elif isinstance(model, TextClassifier):
        choice = texts.Choice(values["top"], values["threshold"], values["explain"])
        results = texts.results(model, data, kind, output, choice)
    elif isinstance(model, Embedding):
        results = vectors.results(model, data, output, values["top"])
    elif isinstance(model, BaseLanguageModel):
        results = language.results(model, data, output, values["top"])
    elif isinstance(model, KnowledgeEmbedding):
        results = triples.results(model, data, output, values["top"], values["new_only"])
    elif isinstance(model, RoleLabeler):
        results = roles.results(model, data, kind, output)
    elif isinstance(model, Parser):
        results = parses.results(model, data, kind, output)
    elif isinstance(model, PairModel):
        results = pairs.results(model, data, kind, output)
    else:
        results = phrases.results(model, data, kind, output)
    for text in results:
        sys.stdout.write(text)
        sys.stdout.flush()
