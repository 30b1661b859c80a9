from __future__ import annotations

import sys
import time
from collections.abc import Sequence
from typing import Any

import click

from deepnlp import WordEmbedding, WordVectors, io
from deepnlp._models.embedding.word_embedding import Embedding
from deepnlp._models.words.word_estimator import WordEstimator
from deepnlp.cli._data import for_unlabeled

UNLABELED = click.Option(
    ["--unlabeled"],
    metavar="FILE",
    multiple=True,
    help="Plain text, from which to learn word vectors first. May be repeated.",
)

# A tagger gains from what stands next to a word, and a classifier from the word's topic.
_PROBES: dict[str, tuple[Any, Any]] = {
    "tagger": ([["a"]], [["x"]]),
    "roles": ([["a"]], [[(0, [])]]),
    "classifier": (["a", "b"], ["x", "y"]),
}
FOR_KIND: dict[str, dict[str, Any]] = {
    "tagger": {"window": 2, "positional": True, "subwords": True},
    "roles": {"window": 2, "positional": True, "subwords": True},
    "classifier": {"window": 10, "subwords": True},
}


def open_corpus(files: Sequence[str], values: dict[str, Any]) -> io.Corpus:
    return io.Corpus(
        *(sys.stdin.buffer if file == "-" else file for file in files),
        tokenizer=values.get("tokenizer"),
        encoding=values["encoding"] or "utf-8",
        **{name: values.get(name) for name in ("text", "header", "delimiter", "quoted")},
    )


def read_all(model: Any, files: Sequence[str], values: dict[str, Any]) -> tuple[io.Corpus, None]:
    return open_corpus(files, values), None


def summary(model: Embedding, corpus: Any) -> str:
    words = len(model._fitted_anywhere().model.labels)
    return f"vectors for {words:,} words from {corpus._token_count:,} tokens"


def _check_options(model: WordEstimator[Any], kind: str) -> None:
    """Sets up a tiny training, so that a bad option is refused before the long work."""
    probe = type(model)(**{**model.get_params(), "vectors": WordVectors(["a"], [[1]])})
    with probe._session() as session:
        probe._begin_training(session, probe._convert(*_PROBES[kind])[0], None, None)


def add_vectors(model: WordEstimator[Any], values: dict[str, Any], kind: str) -> None:
    """Learns them from any unlabelled files, in the way that suits a model of that kind."""
    if not values["unlabeled"]:
        return
    if model.vectors is not None:
        raise click.UsageError("--unlabeled learns the vectors, so --vectors cannot be given too")
    _check_options(model, kind)
    started = time.perf_counter()
    corpus = open_corpus(values["unlabeled"], for_unlabeled(values))
    shared = {name: getattr(model, name) for name in ("random_state", "n_threads", "device")}
    embedding = WordEmbedding(**FOR_KIND[kind], **shared, verbose=model.verbose)
    model.vectors = embedding.fit(corpus).vectors_
    if model.verbose is not False:
        seconds = time.perf_counter() - started
        click.echo(f"learned {summary(embedding, corpus)} in {seconds:.1f} s", err=True)
