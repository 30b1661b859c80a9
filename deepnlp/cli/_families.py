"""What ``predict`` and ``evaluate`` do with each family of models, and which options apply."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import click

import deepnlp
from deepnlp._models.embedding.word_embedding import Embedding
from deepnlp._models.language.language_model import BaseLanguageModel
from deepnlp._models.phrases import PhraseEstimator
from deepnlp.cli._data import Input
from deepnlp.cli._evaluation import reporter
from deepnlp.cli._language import evaluate as language_scores
from deepnlp.cli._language import predict as language
from deepnlp.cli._pairs import evaluate as pair_scores
from deepnlp.cli._pairs import predict as pairs
from deepnlp.cli._parsing import evaluate as parse_scores
from deepnlp.cli._parsing import predict as parses
from deepnlp.cli._phrases import data as phrase_data
from deepnlp.cli._phrases import evaluate as phrase_scores
from deepnlp.cli._phrases import predict as phrases
from deepnlp.cli._roles import evaluate as role_scores
from deepnlp.cli._roles import predict as roles
from deepnlp.cli._tagging import evaluate as tag_scores
from deepnlp.cli._tagging import formats as tag_formats
from deepnlp.cli._tagging import predict as tags
from deepnlp.cli._texts import data as text_data
from deepnlp.cli._texts import evaluate as text_scores
from deepnlp.cli._texts import predict as texts
from deepnlp.cli._triples import evaluate as triple_scores
from deepnlp.cli._triples import predict as triples
from deepnlp.cli._vectors import evaluate as vector_scores
from deepnlp.cli._vectors import predict as vectors


class Family(NamedTuple):
    predict: Callable[[Any, Input], Iterable[str]]
    evaluate: Callable[[Any, Input], str]
    inputs: Sequence[str]
    formats: Sequence[str]
    options: Sequence[str] = ("mistakes",)  # Of those that only some families take.


FAMILIES: dict[type, Family] = {
    deepnlp.Tagger: Family(
        tags.results,
        reporter(tag_scores.evaluate),
        tags.KINDS,
        tag_formats.NAMES,
        ["mistakes", "bad_spans"],
    ),
    deepnlp.TextClassifier: Family(
        texts.results,
        reporter(text_scores.evaluate),
        text_data.KINDS,
        texts.FORMATS,
        ["mistakes", "top", "threshold", "explain", "field", "keep", "output_field", "skip_bad"],
    ),
    deepnlp.RoleLabeler: Family(
        roles.results, reporter(role_scores.evaluate), roles.KINDS, roles.FORMATS
    ),
    deepnlp.Parser: Family(
        parses.results, reporter(parse_scores.evaluate), phrase_data.KINDS, parses.FORMATS
    ),
    PhraseEstimator: Family(
        phrases.results, reporter(phrase_scores.evaluate), phrase_data.KINDS, phrases.FORMATS
    ),
    # A file of pairs is always told by its contents.
    deepnlp.ParaphraseDetector: Family(
        pairs.results, reporter(pair_scores.evaluate), [], pairs.FORMATS
    ),
    deepnlp.RelationClassifier: Family(
        pairs.results, reporter(pair_scores.evaluate), text_data.KINDS, pairs.FORMATS
    ),
    Embedding: Family(
        vectors.results, vector_scores.evaluate, text_data.KINDS, vectors.FORMATS, ["top"]
    ),
    BaseLanguageModel: Family(
        language.results, language_scores.evaluate, text_data.KINDS, language.FORMATS, ["top"]
    ),
    deepnlp.KnowledgeEmbedding: Family(
        triples.results, triple_scores.evaluate, [], triples.FORMATS, ["top", "new_only", "known"]
    ),
}


def choice_of(field: str) -> click.Choice[str]:
    """Among all the families' inputs, or their formats."""
    names = (name for family in FAMILIES.values() for name in getattr(family, field))
    return click.Choice(list(dict.fromkeys(names)))


def family_of(model: Any) -> Family:
    return next(family for cls, family in FAMILIES.items() if isinstance(model, cls))


def is_given(value: Any) -> bool:
    return value is not None and value is not False and value != ()


def check_options(model: Any, values: dict[str, Any]) -> None:
    family, where = family_of(model), f"a model of the kind {model._kind}"
    special = {name for other in FAMILIES.values() for name in other.options}
    for name in sorted(special.difference(family.options)):
        if is_given(values.get(name)):
            raise click.UsageError(f"--{name.replace('_', '-')} does not apply to {where}")
    for flag, value, choices in [
        ("--input", values.get("kind"), family.inputs),
        ("--format", values.get("output"), family.formats),
    ]:
        if value is not None and not choices:
            raise click.UsageError(f"{flag} does not apply to {where}")
        if value is not None and value not in choices:
            raise click.UsageError(f"for {where}, {flag} must be one of {', '.join(choices)}")
