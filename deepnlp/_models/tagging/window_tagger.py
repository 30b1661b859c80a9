"""What the two taggers share."""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping, Sequence
from numbers import Integral
from typing import Any, TypeVar

from deepnlp import _core, io
from deepnlp._base.errors import InputError, MissingFileError
from deepnlp._base.estimator import Fitted, Path
from deepnlp._data.labels import restore_labels
from deepnlp._models.words.word_estimator import WordEstimator
from deepnlp.io._word_lists import read_names

Tokens = Sequence[str | Sequence[str]]
Gazetteers = Sequence[Path | Collection[str]]
Clusters = Path | Mapping[str, str | int]
Native = TypeVar("Native", bound=_core.Tagger)


def _names_in(gazetteer: Path | Collection[str]) -> list[str]:
    if isinstance(gazetteer, str | os.PathLike):
        try:
            return read_names(gazetteer)
        except MissingFileError as error:
            raise MissingFileError(f"{error}; a gazetteer is a path or a list of names") from None
    for name in gazetteer:
        if not isinstance(name, str):
            raise InputError(f"a name in a gazetteer must be a string, not {name!r}")
    return sorted(gazetteer)  # A set's order would change the model file from run to run.


class WindowTagger(WordEstimator[Native]):
    """The base of :class:`Tagger` and :class:`MultiTaskTagger`.

    Parameters
    ----------
    preset
        "collobert" changes the defaults to those of the original paper.
    gazetteers
        Lists of names, such as one of towns and one of firms. Each is a collection of strings, or
        the path of a file with a name on each line. They are copied into the model.
    clusters
        Each word's cluster: a mapping, or the path of a file of them. It is copied into the model.
    likelihood
        "sentence" (the default) trains a CRF over the tags; "word" scores each tag alone.
    dim
        The width of a word's vector. Default 64.
    feature_dim
        Gives each other feature a vector of this width beside the word's. By default (0) their
        vectors are added to the word's.
    window
        How many tokens the network sees at once. Default 5.
    hidden
        The width of each hidden layer. Default 128.
    recurrent
        Puts a BiLSTM of this width after the first hidden layer, so that a tag can depend on the
        whole sentence. It is several times slower.
    layers
        Of the BiLSTM. Default 1.
    shape
        How a word's case, digits and punctuation are described. Default "pattern".
    suffixes
        Use a word's last 1 to this many characters. Default 4.
    prefixes
        Use a word's first 1 to this many characters. Default 3.
    min_count
        A word or other feature that is seen fewer times gets no vector of its own. Default 1.
    tokenizer
        How raw text is split. Default "unicode".
    dropout
        The share of each token's vector dropped in training. Default 0.35.
    feature_dropout
        With this as a, a feature seen n times is trained as unknown a / (a + n) of the time.
        Default 1, or 10 with vectors.
    calibrate
        Fit the confidences to sentences that a trial training held out. On by default.
    batch_size
        Tokens in a step, rounded up to whole sentences. Default 512, or fewer for small data.
    """

    gazetteers: Gazetteers | None
    clusters: Clusters | None
    _copied_options = ("vectors", "gazetteers", "clusters")

    def _word_knowledge(self, earlier: _core.Tagger | None) -> _core.WordKnowledge:
        """A model that continues from an earlier one has that one's."""
        vectors = self._fixed_vectors(earlier)
        if earlier is None:
            return _core.WordKnowledge(vectors, self._name_lists(), *self._cluster_lists())
        for name in ("gazetteers", "clusters"):
            if getattr(self, name) and not getattr(earlier, f"has_{name}"):
                raise InputError(f"the model was built without {name}; use fit to start again")
        return _core.WordKnowledge(None, [], None, None)

    def _name_lists(self) -> list[list[str]]:
        given: Any = self.gazetteers or []
        lists = [given] if isinstance(given, str | os.PathLike) else given
        if not isinstance(lists, Sequence) or not all(
            isinstance(item, os.PathLike | Collection) for item in lists
        ):
            raise InputError("gazetteers must be a list of paths, or of collections of names")
        return list(map(_names_in, lists))

    def _cluster_lists(self) -> tuple[list[str], list[str]] | tuple[None, None]:
        given = self.clusters
        if given is None:
            return None, None
        clusters = io.read_clusters(given) if isinstance(given, str | os.PathLike) else given
        if not isinstance(clusters, Mapping):
            raise InputError(f"clusters must be a path or a mapping, not {type(given).__name__}")
        for word, cluster in clusters.items():
            if not isinstance(cluster, str | Integral):
                raise InputError(f"the cluster of {word!r} is {cluster!r}, not a string or integer")
        return list(clusters), list(map(str, clusters.values()))


def tag_names(fitted: Fitted) -> list[tuple[Any, ...]]:
    """For each task, the Python object for each tag that it can give."""
    return [tuple(restore_labels(tags.names, fitted.notes)) for tags in fitted.model.tag_sets]
