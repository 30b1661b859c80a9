"""How the commands read data for each family of models, and train, predict and evaluate with it.

A family is a base class. An estimator gets all its commands by deriving from one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import click

import deepnlp
from deepnlp._models.classification.text_model import BaseTextClassifier
from deepnlp._models.embedding.word_embedding import Embedding
from deepnlp._models.language.language_model import BaseLanguageModel
from deepnlp._models.phrases import PhraseEstimator
from deepnlp._models.rows.row_estimator import RowEstimator
from deepnlp.cli import _multitask, _rows, _scenes, _semantics, _speech
from deepnlp.cli._data import (
    CORPUS_OPTIONS,
    ENCODING,
    LABELED_OPTIONS,
    LABELS_FILE,
    PAIR_OPTIONS,
    ROLE_OPTIONS,
    TAGGED_OPTIONS,
    TREE_OPTIONS,
    Input,
    Reader,
    with_dev,
)
from deepnlp.cli._evaluation import reporter
from deepnlp.cli._language import evaluate as language_scores
from deepnlp.cli._language import predict as language
from deepnlp.cli._language import train as language_training
from deepnlp.cli._options import derive_options
from deepnlp.cli._pairs import evaluate as pair_scores
from deepnlp.cli._pairs import predict as pairs
from deepnlp.cli._pairs import train as pair_training
from deepnlp.cli._parsing import evaluate as parse_scores
from deepnlp.cli._parsing import predict as parses
from deepnlp.cli._parsing import train as parse_training
from deepnlp.cli._phrases import data as phrase_data
from deepnlp.cli._phrases import evaluate as phrase_scores
from deepnlp.cli._phrases import predict as phrases
from deepnlp.cli._phrases import train as phrase_training
from deepnlp.cli._roles import data as role_data
from deepnlp.cli._roles import evaluate as role_scores
from deepnlp.cli._roles import predict as roles
from deepnlp.cli._tagging import evaluate as tag_scores
from deepnlp.cli._tagging import formats as tag_formats
from deepnlp.cli._tagging import predict as tags
from deepnlp.cli._tagging import train as tag_training
from deepnlp.cli._texts import data as text_data
from deepnlp.cli._texts import evaluate as text_scores
from deepnlp.cli._texts import predict as texts
from deepnlp.cli._texts import train as text_training
from deepnlp.cli._triples import data as triple_data
from deepnlp.cli._triples import evaluate as triple_scores
from deepnlp.cli._triples import predict as triples
from deepnlp.cli._vectors import evaluate as vector_scores
from deepnlp.cli._vectors import predict as vectors
from deepnlp.cli._vectors import train as vector_training


class Family(NamedTuple):
    parameters: Sequence[click.Parameter]  # Those of `train` that are not the model's own.
    read: Reader
    summary: Callable[[Any, Any], str]  # What a model has learned from its X.
    predict: Callable[[Any, Input], Iterable[str]]
    evaluate: Callable[[Any, Input], str]
    inputs: Sequence[str] = ()  # The choices of --input. With none, a file's contents decide.
    formats: Sequence[str] = ()
    options: Sequence[str] = ("mistakes",)  # Of those that only some families take.
    has_folds: bool = True
    needs_no_labels: bool = False  # Then --unlabeled may be the only data.
    reads_binary: bool = False


_PHRASES = Family(
    parameters=LABELED_OPTIONS,
    read=with_dev(phrase_training.read_all),
    summary=phrase_training.summary,
    predict=phrases.results,
    evaluate=reporter(phrase_scores.evaluate),
    inputs=phrase_data.KINDS,
    formats=phrases.FORMATS,
)
_PAIRS = Family(
    parameters=LABELED_OPTIONS,
    read=with_dev(pair_training.read_all),
    summary=pair_training.summary,
    predict=pairs.results,
    evaluate=reporter(pair_scores.evaluate),
    formats=pairs.FORMATS,
)

FAMILIES: dict[type, Family] = {
    deepnlp.Tagger: Family(
        parameters=[vector_training.UNLABELED, *TAGGED_OPTIONS],
        read=tag_training.read,
        summary=tag_training.summary,
        predict=tags.results,
        evaluate=reporter(tag_scores.evaluate),
        inputs=tags.KINDS,
        formats=tag_formats.NAMES,
        options=["mistakes", "bad_spans"],
    ),
    deepnlp.MultiTaskTagger: Family(
        parameters=_multitask.PARAMETERS,
        read=_multitask.read,
        summary=_multitask.summary,
        predict=_multitask.results,
        evaluate=_multitask.evaluate,
        inputs=tags.KINDS,
        formats=_multitask.FORMATS,
        options=["tasks"],
    ),
    BaseTextClassifier: Family(
        parameters=[vector_training.UNLABELED, *LABELED_OPTIONS],
        read=text_training.read,
        summary=text_training.summary,
        predict=texts.results,
        evaluate=reporter(text_scores.evaluate),
        inputs=text_data.KINDS,
        formats=texts.FORMATS,
        options=[
            *("mistakes", "top", "threshold", "explain"),
            *("field", "keep", "output_field", "skip_bad"),
        ],
    ),
    deepnlp.RoleLabeler: Family(
        parameters=[vector_training.UNLABELED, *ROLE_OPTIONS],
        read=role_data.read,
        summary=role_data.summary,
        predict=roles.results,
        evaluate=reporter(role_scores.evaluate),
        inputs=roles.KINDS,
        formats=roles.FORMATS,
    ),
    deepnlp.Parser: Family(
        parameters=TREE_OPTIONS,
        read=parse_training.read,
        summary=parse_training.summary,
        predict=parses.results,
        evaluate=reporter(parse_scores.evaluate),
        inputs=phrase_data.KINDS,
        formats=parses.FORMATS,
    ),
    PhraseEstimator: _PHRASES,
    deepnlp.RecursiveAutoencoder: _PHRASES._replace(
        parameters=[phrase_training.UNLABELED, *LABELED_OPTIONS],
        read=phrase_training.read_with_unlabeled,
        needs_no_labels=True,
    ),
    deepnlp.ParaphraseDetector: _PAIRS._replace(
        parameters=[phrase_training.UNLABELED, *PAIR_OPTIONS],
        read=pair_training.read_with_unlabeled,
    ),
    deepnlp.RelationClassifier: _PAIRS._replace(inputs=text_data.KINDS),
    Embedding: Family(
        parameters=CORPUS_OPTIONS,
        read=with_dev(vector_training.read_all),
        summary=vector_training.summary,
        predict=vectors.results,
        evaluate=vector_scores.evaluate,
        inputs=text_data.KINDS,
        formats=vectors.FORMATS,
        options=["top"],
        has_folds=False,
    ),
    BaseLanguageModel: Family(
        parameters=CORPUS_OPTIONS,
        read=language_training.read,
        summary=language_training.summary,
        predict=language.results,
        evaluate=language_scores.evaluate,
        inputs=text_data.KINDS,
        formats=language.FORMATS,
        options=["top"],
        has_folds=False,
    ),
    deepnlp.KnowledgeEmbedding: Family(
        parameters=derive_options(deepnlp.io.read_triples),
        read=with_dev(triple_data.read_all),
        summary=triple_data.summary,
        predict=triples.results,
        evaluate=triple_scores.evaluate,
        formats=triples.FORMATS,
        options=["top", "new_only", "known"],
        has_folds=False,
    ),
    RowEstimator: Family(
        parameters=_rows.PARAMETERS,
        read=_rows.read,
        summary=_rows.summary,
        predict=_rows.results,
        evaluate=_rows.evaluate,
        formats=_rows.FORMATS,
        options=["mistakes", "labels", "zero_based"],
        reads_binary=True,
    ),
    deepnlp.AcousticModel: Family(
        parameters=ENCODING,
        read=_speech.read,
        summary=_speech.summary,
        predict=_speech.results,
        evaluate=_speech.evaluate,
        options=[],
    ),
    deepnlp.SceneParser: Family(
        parameters=derive_options(deepnlp.io.read_conll, "similar_labels", "encoding"),
        read=_scenes.read,
        summary=_scenes.summary,
        predict=_scenes.results,
        evaluate=reporter(_scenes.evaluate),
        formats=_scenes.FORMATS,
    ),
    deepnlp.SemanticParser: Family(
        parameters=[LABELS_FILE, *ENCODING],
        read=with_dev(_semantics.read_all),
        summary=_semantics.summary,
        predict=_semantics.results,
        evaluate=_semantics.evaluate,
        inputs=text_data.KINDS,
        formats=_semantics.FORMATS,
        options=["labels"],
    ),
}


def choice_of(field: str) -> click.Choice[str]:
    """Among all the families' inputs, or their formats."""
    names = (name for family in FAMILIES.values() for name in getattr(family, field))
    return click.Choice(list(dict.fromkeys(names)))


def find_family(cls: type) -> Family | None:
    """That of its nearest base that has one."""
    return next((FAMILIES[base] for base in cls.__mro__ if base in FAMILIES), None)


def family_of(model: Any) -> Family:
    family = find_family(type(model))
    if family is None:
        raise deepnlp.InputError(f"a {type(model).__name__} is used from Python")
    return family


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
