"""Word clusters and vectors by counting, to compare with learned ones and as features.

Each function takes an ``io.Corpus``, or texts or lists of tokens. ``min_count``, ``max_words`` and
``lowercase`` choose the words, as they do for :class:`deepnlp.WordEmbedding`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np

from deepnlp import _core
from deepnlp._base.counts import checked_count, checked_seed
from deepnlp._base.errors import InputError
from deepnlp._base.estimator import count_threads
from deepnlp._base.options import encode_options
from deepnlp._base.progress import Progress
from deepnlp._data.vectors import WordVectors, composed
from deepnlp.io._corpus import encode_corpus

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["WordClusters", "brown", "exchange", "hmm", "lda", "lsa", "random_projection"]


class _Common(TypedDict, total=False):
    min_count: int | None
    max_words: int | None
    lowercase: bool | None
    n_threads: int | None
    verbose: bool | None


class WordClusters(Mapping[str, str]):
    """Each word's cluster, the commonest word first.

    A cluster's name is a number, or if they ``are_paths``, its way down a binary tree.
    """

    def __init__(self, clusters: Mapping[str, str], *, are_paths: bool = False) -> None:
        self._clusters, self.are_paths = dict(clusters), are_paths

    def __getitem__(self, word: str) -> str:
        return self._clusters[word]

    def __iter__(self) -> Iterator[str]:
        return iter(self._clusters)

    def __len__(self) -> int:
        return len(self._clusters)

    def __repr__(self) -> str:
        return f"<WordClusters: {len(self)} words in {len(set(self.values()))} clusters>"

    def to_vectors(self) -> WordVectors:
        """For ``vectors=``: a 1 for the word's cluster, or a 1 or -1 for each turn on its path."""
        names, numbers = np.unique(list(self.values()), return_inverse=True)
        if not self.are_paths:
            return WordVectors(self, np.eye(len(names), dtype=np.float32)[numbers])
        nodes: dict[str, int] = {}
        turns = [
            (row, nodes.setdefault(path[:depth], len(nodes)), 1 if turn == "1" else -1)
            for row, path in enumerate(names)
            for depth, turn in enumerate(path)
        ]
        codes = np.zeros((len(names), len(nodes)), np.float32)
        for row, node, sign in turns:
            codes[row, node] = sign
        return WordVectors(self, codes[numbers])


def _run(method: Callable[..., Any], X: Any, common: _Common, **own: Any) -> tuple[list[str], Any]:
    for unknown in common.keys() - _Common.__annotations__.keys():
        raise InputError(f"there is no option {unknown}")
    options = {**common, **own, "n_threads": None, "verbose": None}
    threads = count_threads(common.get("n_threads"))
    with closing(Progress(common.get("verbose"))) as progress:
        session = _core.Session("cpu", threads, b"", progress)
        words, found = method(session, encode_options(options), encode_corpus(X, None, threads))
    return words if common.get("lowercase") is False else composed(words), found


def brown(X: Any, *, n_clusters: int = 256, **options: Unpack[_Common]) -> WordClusters:
    """A tree of classes that predict the next word's class (Brown et al. 1992).

    >>> clusters = brown(["the cat sat", "the dog sat", "a cat ran", "a dog sat"], n_clusters=3)
    >>> clusters["cat"] == clusters["dog"] != clusters["the"]
    True
    """
    words, paths = _run(_core.brown_clusters, X, options, n_clusters=n_clusters)
    return WordClusters(dict(zip(words, paths, strict=True)), are_paths=True)


def exchange(
    X: Any, *, n_clusters: int = 256, epochs: int = 10, **options: Unpack[_Common]
) -> WordClusters:
    """Flat classes by the same measure, found by moving one word at a time (Martin et al. 1998)."""
    words, classes = _run(_core.exchange_clusters, X, options, n_clusters=n_clusters, epochs=epochs)
    return WordClusters(dict(zip(words, map(str, classes), strict=True)))


def lda(
    X: Any,
    *,
    n_clusters: int = 100,
    epochs: int = 30,
    alpha: float = 0.1,
    beta: float = 0.01,
    random_state: int = 0,
    **options: Unpack[_Common],
) -> WordVectors:
    """Each word's share in each topic, by collapsed Gibbs sampling. It keeps two bytes a token."""
    own = {"epochs": epochs, "alpha": alpha, "beta": beta, "random_state": random_state}
    words, (shares, _) = _run(_core.lda_clusters, X, options, n_clusters=n_clusters, **own)
    return WordVectors(words, shares.reshape(len(words), -1))


def hmm(
    X: Any, *, n_clusters: int = 64, epochs: int = 10, **options: Unpack[_Common]
) -> WordVectors:
    """Each word's share in each state of a hidden Markov model, by Baum-Welch."""
    words, (shares, _) = _run(_core.hmm_clusters, X, options, n_clusters=n_clusters, epochs=epochs)
    return WordVectors(words, shares.reshape(len(words), -1))


def _positive_pmi(X: Any, dim: int, options: _Common, **own: Any) -> tuple[list[str], Any]:
    """max(0, ln P(context | word) / P(context)), with the contexts' counts raised to 0.75."""
    from scipy import sparse

    checked_count("dim", dim, most=4096)
    words, (counts, columns, starts) = _run(_core.count_neighbors, X, options, **own)
    if len(counts) == 0:
        raise InputError("no word of the text has another beside it")
    rows = np.repeat(np.arange(len(words), dtype=np.int32), np.diff(starts))
    of_context = np.bincount(columns, counts) ** 0.75
    expected = np.bincount(rows, counts)[rows] * of_context[columns] / of_context.sum()
    values = np.maximum(np.log(counts / expected), 0).astype(np.float32)
    matrix = sparse.csr_array((values, columns, starts))
    matrix.eliminate_zeros()
    return words, matrix


def _unit_rows(words: list[str], matrix: Any) -> WordVectors:
    lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
    return WordVectors(words, matrix / np.maximum(lengths, 1e-12))


def lsa(
    X: Any, *, dim: int = 100, window: int = 2, positional: bool = False, **options: Unpack[_Common]
) -> WordVectors:
    """U Σ of the truncated SVD of the words' positive PMI with their neighbours, at unit length.

    The neighbours are among the 10,000 commonest words, and up to ``window`` places away. With
    ``positional``, each place counts apart.
    """
    from scipy.sparse.linalg import svds

    words, matrix = _positive_pmi(X, dim, options, window=window, positional=positional)
    if dim < min(matrix.shape) and matrix.nnz > 0:
        left, values, _ = svds(matrix, dim, v0=np.ones(min(matrix.shape), np.float32))
    else:
        left, values, _ = np.linalg.svd(matrix.toarray(), full_matrices=False)
    return _unit_rows(words, (left * values)[:, np.argsort(-values)[:dim]])


def random_projection(
    X: Any,
    *,
    dim: int = 100,
    window: int = 2,
    positional: bool = False,
    random_state: int = 0,
    **options: Unpack[_Common],
) -> WordVectors:
    """The matrix of :func:`lsa` times one of normal numbers, at unit length."""
    checked_seed(random_state)
    words, matrix = _positive_pmi(X, dim, options, window=window, positional=positional)
    directions = np.random.default_rng(random_state).standard_normal((matrix.shape[1], dim))
    return _unit_rows(words, matrix @ directions.astype(np.float32))
