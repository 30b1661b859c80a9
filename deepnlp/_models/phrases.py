"""What the recursive models share: a vector and a label for every phrase."""

from __future__ import annotations

import heapq
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from deepnlp import _core, metrics
from deepnlp._base.counts import checked_count, checked_top
from deepnlp._base.errors import InputError
from deepnlp._base.estimator import Fitted, Path, UnsupervisedEstimator
from deepnlp._base.public import public
from deepnlp._data.columns import list_examples, refuse_rows
from deepnlp._data.targets import encode_targets, likeliest, list_targets
from deepnlp._data.tree import Predictions, Tree
from deepnlp._models.label_predictor import label_names
from deepnlp._models.transformer import Transformer
from deepnlp._models.words.word_estimator import WordEstimator

if TYPE_CHECKING:
    from typing_extensions import Self

Example = Tree | str | Sequence[str]

_SEARCH_BATCH = 512
_BRACKETED = re.compile(r"\([^\s()]*\s*\(.*\)\s*\)\s*$", re.DOTALL)


@public("deepnlp")
class Phrase(NamedTuple):
    text: str
    score: float


def native_examples(examples: list[Any]) -> list[Any]:
    refuse_rows(examples)
    for example in examples:
        if callable(getattr(example, "leaves", None)) and not isinstance(example, Tree):
            raise InputError("convert another library's tree with Tree.fromstring(str(tree))")
    return [example._native if isinstance(example, Tree) else example for example in examples]


def text_of(example: Example) -> str:
    if isinstance(example, str):
        return example
    return " ".join(example.leaves() if isinstance(example, Tree) else example)


class PhraseEncoder(
    WordEstimator[_core.PhraseModel],
    UnsupervisedEstimator[_core.PhraseModel],
    Transformer[_core.PhraseModel],
):
    """The base of the models that give each phrase a vector."""

    dropout: float | None = None
    feature_dropout: float | None = None

    def fit(
        self, X: Any, y: Any = None, *, validation: Any = None, checkpoint: Path | None = None
    ) -> Self:
        """Trains a new model. ``validation`` is a pair ``(X, y)``, or without ``y`` just ``X``."""
        return super().fit(X, y, validation=validation, checkpoint=checkpoint)

    def _as_pair(self, validation: Any, y: Any) -> Any:
        is_pair = isinstance(validation, tuple) and len(validation) == 2
        if y is not None or (is_pair and not isinstance(validation[0], Tree | str)):
            return validation
        return validation, None

    def _inputs(self, X: Any) -> _core.PhraseData:
        return _core.PhraseData(native_examples(list_examples(X)), None, False)

    def _analyze(self, fitted: Fitted, X: Any, detail: str) -> _core.Analysis:
        model: _core.PhraseModel = fitted.model
        return model.analyze(self._inputs(X), detail, self._threads(), None)

    def transform(self, X: Iterable[Example]) -> NDArray[np.float32]:
        """A vector for each example."""
        return self._in_container(self._analyze(self._require_fitted(), X, "texts").summaries(), X)

    def nearest_phrases(
        self, query: Example, X: Iterable[Example], *, words: int | None = None, k: int = 10
    ) -> list[Phrase]:
        """The phrases in X whose vectors are nearest to the query's. The score is the distance."""
        fitted = self._require_fitted()
        root = self._root_vectors(fitted, [query])[0]
        nearest = self._best_phrases(
            fitted, X, words, k, lambda found: -np.linalg.norm(found.node_vectors() - root, axis=1)
        )
        return [Phrase(text, abs(score)) for text, score in nearest]

    def rank_paraphrases(self, query: Example, candidates: Iterable[Example]) -> list[Phrase]:
        """The candidates, from the nearest to the query on. The score is the distance."""
        examples = list_examples(candidates)
        vectors = self._root_vectors(self._require_fitted(), [query, *examples])
        distances = np.linalg.norm(vectors[1:] - vectors[0], axis=1).tolist()
        return sorted(map(Phrase, map(text_of, examples), distances), key=attrgetter("score"))

    def _root_vectors(self, fitted: Fitted, examples: list[Any]) -> NDArray[np.float32]:
        return self._analyze(fitted, examples, "texts").summaries()[:, : self.settings_["dim"]]

    def _best_phrases(
        self,
        fitted: Fitted,
        X: Any,
        words: int | None,
        k: int,
        score_nodes: Callable[[_core.Analysis], NDArray[Any]],
    ) -> list[Phrase]:
        k = checked_top(k)
        words = None if words is None else checked_count("words", words)
        examples = list_examples(X)
        best: dict[str, float] = {}
        for first in range(0, len(examples), _SEARCH_BATCH):
            found = self._analyze(fitted, examples[first : first + _SEARCH_BATCH], "nodes")
            for text, score in _distinct_best(found, score_nodes(found), words, k):
                best[text] = max(score, best.get(text, score))
        return [Phrase(*item) for item in heapq.nlargest(k, best.items(), key=lambda item: item[1])]


class PhraseEstimator(PhraseEncoder):
    """Labels, ``y``, belong to whole examples. Each is a class, a dict of classes and their weights
    or votes, a row of such weights, or None for an example without a label.
    """

    _reads_node_labels: ClassVar[bool]

    def _convert(self, X: Any, y: Any) -> tuple[_core.PhraseData, str | None]:
        examples = native_examples(list_examples(X))
        if examples and all(isinstance(own, str) and _BRACKETED.match(own) for own in examples):
            raise InputError("these texts are trees in brackets; convert them with Tree.fromstring")
        if y is None:
            data = _core.PhraseData(examples, None, self._reads_node_labels)
            return data, "str" if self._reads_node_labels else None
        targets, label_type = encode_targets(list_targets(y, len(examples)))
        return _core.PhraseData(examples, targets, False), label_type

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, sorted."""
        return np.sort(label_names(self._require_fitted()))

    def _probabilities(self, X: Any) -> tuple[NDArray[np.float32], NDArray[Any]]:
        fitted = self._require_fitted()
        labels = _require_labels(fitted)
        return self._analyze(fitted, X, "texts").probabilities(), labels

    def predict_proba(self, X: Iterable[Example]) -> NDArray[np.float32]:
        """A row of probabilities for each example, in the order of ``classes_``."""
        probabilities, labels = self._probabilities(X)
        return probabilities[:, np.argsort(labels)]

    def predict(self, X: Iterable[Example]) -> NDArray[Any]:
        """A label for each whole example. :meth:`annotate` gives one for every node."""
        probabilities, labels = self._probabilities(X)
        best: NDArray[np.intp] = probabilities.argmax(axis=1)
        return labels[best]

    def score(self, X: Iterable[Example], y: Any = None) -> float:
        """Accuracy on the examples that have a label, a distribution's being its likeliest."""
        return self._report(X, y).score

    def _report(self, X: Any, y: Any) -> metrics.Report:
        examples = list_examples(X)
        predicted = self.predict(examples).tolist()
        if y is None:
            y = [example.label if isinstance(example, Tree) else None for example in examples]
        gold = map(likeliest, list_targets(y, len(examples)))
        pairs = [pair for pair in zip(gold, predicted, strict=True) if pair[0] is not None]
        return metrics.label_report([pair[0] for pair in pairs], [pair[1] for pair in pairs])

    @overload
    def annotate(self, X: Tree | str) -> Tree: ...  # type: ignore[overload-overlap]
    @overload
    def annotate(self, X: Iterable[Example]) -> list[Tree]: ...
    def annotate(self, X: Any) -> Tree | list[Tree]:
        """The tree of an example, or of each of a list, with the predicted label on every node.

        Each node also has its ``probabilities`` and its ``vector``.
        """
        if isinstance(X, Tree | str):
            return self.annotate([X])[0]
        fitted, examples = self._require_fitted(), list_examples(X)
        found = self._analyze(fitted, examples, "nodes")
        matrices = label_names(fitted).tolist(), found.node_probabilities(), found.node_vectors()
        names = tuple(fitted.model.labels)
        trees = []
        for index, example in enumerate(examples):
            given = example._native if isinstance(example, Tree) else None
            native, rows = found.labeled_tree(index, given, names)
            trees.append(Tree._wrap(native, Predictions(*matrices, rows)))
        return trees

    def top_phrases(
        self, X: Iterable[Example], label: Any, *, words: int | None = None, k: int = 10
    ) -> list[Phrase]:
        """The phrases in X that most surely have a label, or one of a list of labels.

        ``words`` keeps only those of that length. The score is the probability.
        """
        fitted = self._require_fitted()
        known = list(map(str, _require_labels(fitted)))
        wanted = {*map(str, label)} if isinstance(label, list | tuple | set) else {str(label)}
        for unknown in wanted.difference(known):
            raise InputError(f"the model has no label {unknown}; it has {', '.join(sorted(known))}")
        columns = [column for column, name in enumerate(known) if name in wanted]
        return self._best_phrases(
            fitted, X, words, k, lambda found: found.node_probabilities()[:, columns].sum(axis=1)
        )


def _distinct_best(
    found: _core.Analysis, scores: NDArray[Any], words: int | None, k: int
) -> Iterator[Phrase]:
    tokens, ranges = found.words(), found.node_ranges()
    order = np.argsort(-scores, kind="stable")
    seen = {""}
    for node in order if words is None else order[np.diff(ranges[order]).ravel() == words]:
        text = " ".join(tokens[slice(*ranges[node])])
        if text not in seen:
            seen.add(text)
            yield Phrase(text, float(scores[node]))
        if len(seen) > k:
            return


def _require_labels(fitted: Fitted) -> NDArray[Any]:
    labels = label_names(fitted)
    if len(labels) == 0:
        raise InputError("the model was trained without labels; use transform or annotate")
    return labels
