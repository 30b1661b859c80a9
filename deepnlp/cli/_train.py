from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import deepnlp
from deepnlp._models.embedding.word_embedding import Embedding
from deepnlp._models.words.corpus_estimator import CorpusEstimator
from deepnlp.cli._data import (
    CORPUS_OPTIONS,
    LABELED_OPTIONS,
    PAIR_OPTIONS,
    ROLE_OPTIONS,
    TAGGED_OPTIONS,
    TREE_OPTIONS,
    Input,
)
from deepnlp.cli._language import train as language
from deepnlp.cli._options import derive_options, given_options
from deepnlp.cli._pairs import train as pairs
from deepnlp.cli._parsing import train as parsing
from deepnlp.cli._phrases import train as phrases
from deepnlp.cli._ranks import joined_ranks
from deepnlp.cli._roles import data as framed
from deepnlp.cli._tagging import train as tagging
from deepnlp.cli._texts.train import Stream
from deepnlp.cli._training import check_paths, is_search, train_and_save
from deepnlp.cli._triples import data as triples
from deepnlp.cli._vectors import train as embedding

COMMON_PARAMETERS = [
    click.Argument(["files"], metavar="FILE...", nargs=-1),
    click.Option(["-o", "--output"], metavar="MODEL", help="Where to save the model."),
    click.Option(["--dev"], metavar="FILE", help="Validation data, for early stopping."),
    click.Option(
        ["--checkpoint"], metavar="PATH", help="Save here after each epoch, and resume from here."
    ),
    click.Option(
        ["--folds"],
        type=click.IntRange(min=2),
        metavar="K",
        help="Report the mean and spread of K-fold cross-validation. With -o, then train on all.",
    ),
]
UNLABELED_SENTENCES = click.Option(
    ["--unlabeled"],
    metavar="FILE",
    multiple=True,
    help="Lines of text, or trees, to learn from without labels. May be repeated.",
)


@click.group(subcommand_metavar="KIND FILE... -o MODEL")
@click.pass_context
def train(context: click.Context) -> None:
    """Train a model and save it. Under mpiexec, the ranks train it together."""
    context.with_resource(joined_ranks())


@train.command(
    params=[
        *COMMON_PARAMETERS,
        embedding.UNLABELED,
        *TAGGED_OPTIONS,
        *derive_options(deepnlp.Tagger),
    ]
)
def tagger(files: tuple[str, ...], **values: Any) -> None:
    """Learn tags from CoNLL or CoNLL-U columns, or spans from an annotation tool's JSON."""
    check_paths(files, values)
    model = deepnlp.Tagger(**given_options(deepnlp.Tagger, values))
    data = tagging.read_all(files, values)
    validation = Input(values["dev"], values).examples() if values["dev"] else None
    embedding.add_vectors(model, values)
    if values.get("folds") or is_search(values):
        tagging.report_bad_spans_once(model, data, validation)
    train_and_save(model, data, validation, values, tagging.summary)


@train.command(
    params=[
        *COMMON_PARAMETERS,
        embedding.UNLABELED,
        *ROLE_OPTIONS,
        *derive_options(deepnlp.RoleLabeler),
    ]
)
def roles(files: tuple[str, ...], **values: Any) -> None:
    """Learn to find predicates and their arguments, from CoNLL-2005's columns of brackets."""
    check_paths(files, values)
    model = deepnlp.RoleLabeler(**given_options(deepnlp.RoleLabeler, values))
    data = framed.read_all(files or ["-"], values)
    validation = framed.read_all([values["dev"]], values) if values["dev"] else None
    embedding.add_vectors(model, values)
    train_and_save(model, data, validation, values, framed.summary)


@train.command(
    params=[
        *COMMON_PARAMETERS,
        embedding.UNLABELED,
        *LABELED_OPTIONS,
        *derive_options(deepnlp.TextClassifier),
    ]
)
def classifier(files: tuple[str, ...], **values: Any) -> None:
    """Learn to label texts, from CSV, TSV, JSON Lines, fastText's lines or folders."""
    check_paths(files, values)
    model = deepnlp.TextClassifier(**given_options(deepnlp.TextClassifier, values))
    validation = Stream([values["dev"]], values).read_all() if values["dev"] else None
    stream = Stream(files or ["-"], values)
    data = stream.read_all() if values.get("folds") or is_search(values) else (stream, None)
    if values["unlabeled"]:
        stream.check_start()
    embedding.add_vectors(model, values)
    train_and_save(model, data, validation, values, stream.summary)


def _corpus_parameters(cls: type[CorpusEstimator[Any]]) -> list[click.Parameter]:
    unused = ["folds"] if "epochs" in cls._defaults() else ["folds", "dev", "checkpoint"]
    shared = [item for item in [*COMMON_PARAMETERS, *CORPUS_OPTIONS] if item.name not in unused]
    return [*shared, *derive_options(cls)]


def _train_on_corpus(
    model: CorpusEstimator[Any], files: Sequence[str], values: dict[str, Any]
) -> None:
    check_paths(files, values)
    corpus = embedding.open_corpus(files or ["-"], values)
    validation = embedding.open_corpus([values["dev"]], values) if values.get("dev") else None
    summary = embedding.summary if isinstance(model, Embedding) else language.summary
    train_and_save(model, (corpus, None), validation, values, summary)


@train.command(params=_corpus_parameters(deepnlp.WordEmbedding))
def vectors(files: tuple[str, ...], **values: Any) -> None:
    """Learn a vector for each word from plain text, in files or folders of any size."""
    model = deepnlp.WordEmbedding(**given_options(deepnlp.WordEmbedding, values))
    _train_on_corpus(model, files, values)


@train.command(params=_corpus_parameters(deepnlp.SenseEmbedding))
def senses(files: tuple[str, ...], **values: Any) -> None:
    """Learn several vectors for each common word from plain text."""
    model = deepnlp.SenseEmbedding(**given_options(deepnlp.SenseEmbedding, values))
    _train_on_corpus(model, files, values)


@train.command(params=language.with_output_as_layer(_corpus_parameters(deepnlp.LanguageModel)))
def lm(files: tuple[str, ...], path: str, **values: Any) -> None:
    """Learn a neural language model from plain text, with a sentence on each line."""
    model = deepnlp.LanguageModel(**given_options(deepnlp.LanguageModel, values))
    _train_on_corpus(model, files, {**values, "output": path})


@train.command(params=_corpus_parameters(deepnlp.NgramModel))
def ngram(files: tuple[str, ...], **values: Any) -> None:
    """Count a Kneser-Ney n-gram model from plain text, with a sentence on each line."""
    if ".arpa" in Path(values["output"] or "").suffixes:
        raise click.UsageError("-o saves a deepnlp model; `deepnlp convert --to arpa` exports that")
    model = deepnlp.NgramModel(**given_options(deepnlp.NgramModel, values))
    _train_on_corpus(model, files, values)


@train.command(params=_corpus_parameters(deepnlp.InterpolatedModel))
def interpolated(files: tuple[str, ...], **values: Any) -> None:
    """Mix the language models --models, with the weights that suit some held-out text."""
    model = deepnlp.InterpolatedModel(**given_options(deepnlp.InterpolatedModel, values))
    _train_on_corpus(model, files, values)


@train.command(
    params=[*COMMON_PARAMETERS, *LABELED_OPTIONS, *derive_options(deepnlp.TreeClassifier)]
)
def trees(files: tuple[str, ...], **values: Any) -> None:
    """Learn a label for every node from trees in brackets, or with --parser from labelled texts."""
    check_paths(files, values)
    model = deepnlp.TreeClassifier(**given_options(deepnlp.TreeClassifier, values))
    data = phrases.read_all(model, files or ["-"], values)
    validation = phrases.read_all(model, [values["dev"]], values) if values["dev"] else None
    train_and_save(model, data, validation, values, phrases.summary)


@train.command(
    params=[
        *COMMON_PARAMETERS,
        UNLABELED_SENTENCES,
        *LABELED_OPTIONS,
        *derive_options(deepnlp.RecursiveAutoencoder),
    ]
)
def rae(files: tuple[str, ...], unlabeled: tuple[str, ...], **values: Any) -> None:
    """Learn phrase vectors and labels from texts or trees, with a recursive autoencoder."""
    check_paths([*files, *unlabeled], values)
    model = deepnlp.RecursiveAutoencoder(**given_options(deepnlp.RecursiveAutoencoder, values))
    X, y = phrases.read_all(model, files if files or unlabeled else ["-"], values)
    validation = None
    if values["dev"] and X:
        validation = phrases.read_all(model, [values["dev"]], values)
    elif values["dev"]:
        validation = phrases.read_unlabeled(model, [values["dev"]], values), None
    more = phrases.read_unlabeled(model, unlabeled, values)
    train_and_save(model, (X + more, y + [None] * len(more)), validation, values, phrases.summary)


@train.command(params=[*COMMON_PARAMETERS, *TREE_OPTIONS, *derive_options(deepnlp.Parser)])
def parser(files: tuple[str, ...], **values: Any) -> None:
    """Learn to parse sentences from a treebank in brackets."""
    check_paths(files, values)
    model = deepnlp.Parser(**given_options(deepnlp.Parser, values))
    treebank = parsing.read_all(files or ["-"], values)
    validation = parsing.read_all([values["dev"]], values) if values["dev"] else None
    train_and_save(model, (treebank, None), validation, values, parsing.summary)


@train.command(
    params=[
        *COMMON_PARAMETERS,
        UNLABELED_SENTENCES,
        *PAIR_OPTIONS,
        *derive_options(deepnlp.ParaphraseDetector),
    ]
)
def paraphrase(files: tuple[str, ...], **values: Any) -> None:
    """Learn to label pairs of sentences, from CSV, TSV or JSON Lines."""
    check_paths(files, values)
    model = deepnlp.ParaphraseDetector(**given_options(deepnlp.ParaphraseDetector, values))
    del values["features"]  # Or it would be taken for the column reader's option of that name.
    X, y = pairs.read_all(model, files or ["-"], values)
    validation = pairs.read_all(model, [values["dev"]], values) if values["dev"] else None
    more = phrases.read_unlabeled(model, values["unlabeled"], {"encoding": values["encoding"]})
    train_and_save(model, (X + more, y + [None] * len(more)), validation, values, pairs.summary)


@train.command(
    params=[*COMMON_PARAMETERS, *LABELED_OPTIONS, *derive_options(deepnlp.RelationClassifier)]
)
def relations(files: tuple[str, ...], **values: Any) -> None:
    """Learn the relation between two mentions, from sentences with <e1> and <e2> marked."""
    check_paths(files, values)
    model = deepnlp.RelationClassifier(**given_options(deepnlp.RelationClassifier, values))
    data = pairs.read_all(model, files or ["-"], values)
    validation = pairs.read_all(model, [values["dev"]], values) if values["dev"] else None
    train_and_save(model, data, validation, values, pairs.summary)


@train.command(
    params=[
        *(item for item in COMMON_PARAMETERS if item.name != "folds"),
        *derive_options(deepnlp.io.read_triples),
        *derive_options(deepnlp.KnowledgeEmbedding),
    ]
)
def kb(files: tuple[str, ...], **values: Any) -> None:
    """Learn vectors for a knowledge base, from lines of a head, a relation and a tail."""
    check_paths(files, values)
    model = deepnlp.KnowledgeEmbedding(**given_options(deepnlp.KnowledgeEmbedding, values))
    data = triples.read_all(files or ["-"], values)
    validation = triples.read_all([values["dev"]], values) if values["dev"] else None
    train_and_save(model, (data, None), validation, values, triples.summary)
