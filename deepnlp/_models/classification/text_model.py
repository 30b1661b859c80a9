from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from deepnlp import _core, metrics
from deepnlp._base.counts import checked_top
from deepnlp._base.errors import InputError
from deepnlp._base.estimator import Fitted, Path
from deepnlp._base.locks import synchronized
from deepnlp._base.public import public
from deepnlp._data.columns import list_texts
from deepnlp._data.label_sets import best_label, chosen_labels, label_weights, read_targets
from deepnlp._data.labels import restore_labels
from deepnlp._models.classification.ranking import Ranking, rank_labels
from deepnlp._models.classification.text_data import Weighted, spool_examples
from deepnlp._models.label_predictor import as_classifier
from deepnlp._models.words.word_estimator import WordEstimator

if TYPE_CHECKING:
    from typing_extensions import Self

Text = str | Sequence[str]

_BLOCK_NUMBERS = 1 << 22


@public("deepnlp")
class Evidence(NamedTuple):
    """What a word, which is ``text[start:end]``, adds to a label's log-odds."""

    word: str
    weight: float
    start: int
    end: int


class _Labels(NamedTuple):
    values: NDArray[Any]  # In the engine's order.
    order: NDArray[np.intp]  # That sorts them.


_labels_by_model: WeakKeyDictionary[_core.TextModel, _Labels] = WeakKeyDictionary()


def _labels(fitted: Fitted) -> _Labels:
    if fitted.model not in _labels_by_model:
        values = np.array(restore_labels(fitted.model.labels, fitted.notes))
        _labels_by_model[fitted.model] = _Labels(values, np.argsort(values))
    return _labels_by_model[fitted.model]


class BaseTextClassifier(WordEstimator[_core.TextModel]):
    """The base of the models that label whole texts."""

    _takes = "strings"

    # Training

    def _wants_label_sets(self) -> bool:
        return bool(getattr(self, "multilabel", None))  # A kind may lack this option.

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        sample_weight: ArrayLike | None = None,
        validation: Any = None,
        checkpoint: Path | None = None,
    ) -> Self:
        """Trains a new model. See :meth:`Estimator.fit`.

        Without ``y``, ``X`` yields ``(text, target)`` or ``(text, target, weight)``. It is read
        once, and may be larger than memory.
        """
        examples = Weighted(X, sample_weight, self._wants_label_sets())
        return super().fit(examples, y, validation=validation, checkpoint=checkpoint)

    @synchronized
    def partial_fit(
        self,
        X: Any,
        y: Any = None,
        *,
        sample_weight: ArrayLike | None = None,
        validation: Any = None,
        checkpoint: Path | None = None,
        retention: float = 1.0,
    ) -> Self:
        """Like :meth:`fit`, but starts from the current weights and adds new n-grams and labels."""
        is_multilabel = self.multilabel_ if self._fitted else self._wants_label_sets()
        examples = Weighted(X, sample_weight, is_multilabel)
        return super().partial_fit(
            examples, y, validation=validation, checkpoint=checkpoint, retention=retention
        )

    def _convert(self, X: Any, y: Any) -> tuple[_core.LabeledTexts, str | None]:
        is_wrapped = isinstance(X, Weighted)
        return spool_examples(X if is_wrapped else Weighted(X, None, self._wants_label_sets()), y)

    # Prediction

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, sorted."""
        values, order = _labels(self._fitted_anywhere())
        return values[order]

    @property
    def multilabel_(self) -> bool:
        return bool(self._fitted_anywhere().model.is_multilabel)

    def _blocks(self, fitted: Fitted, X: Any) -> Iterator[NDArray[np.float32]]:
        """Probabilities in the engine's order, for a bounded number of texts at a time."""
        texts, threads = list_texts(X), self._threads()
        size = max(64, _BLOCK_NUMBERS // len(_labels(fitted).values))
        for first in range(0, max(len(texts), 1), size):
            yield fitted.model.classify(texts[first : first + size], first, threads)

    def predict_proba(self, X: Iterable[Text]) -> NDArray[np.float32]:
        """A row of probabilities for each text, in the order of ``classes_``."""
        fitted = self._require_fitted()
        order = _labels(fitted).order
        return np.concatenate([block.take(order, axis=1) for block in self._blocks(fitted, X)])

    def predict(self, X: Iterable[Text]) -> Any:
        """An array of each text's likeliest label.

        A multi-label model gives each text a list of the labels whose probability is at least a
        half, or a row of zeros and ones if it was trained on such rows.
        """
        fitted = self._require_fitted()
        if not fitted.model.is_multilabel:
            best = [block.argmax(axis=1) for block in self._blocks(fitted, X)]
            return _labels(fitted).values[np.concatenate(best)]
        if fitted.notes.get("label_type") == "column":
            return (self.predict_proba(X) >= 0.5).astype(int)
        return self._label_lists(fitted, X)

    def _label_lists(self, fitted: Fitted, X: Any) -> list[list[Any]]:
        values, order = _labels(fitted)
        classes = values[order]
        chosen = (block.take(order, axis=1) >= 0.5 for block in self._blocks(fitted, X))
        return [classes[row].tolist() for block in chosen for row in block]

    def predict_top(self, X: Iterable[Text], k: int = 5, *, threshold: float = 0) -> list[Ranking]:
        """For each text, its ``k`` likeliest labels and their probabilities, from the highest.

        Those below ``threshold`` are left out.
        """
        k = checked_top(k)
        if not isinstance(threshold, Real) or not 0 <= float(threshold) <= 1:
            raise InputError(f"threshold must be a number from 0 to 1, not {threshold!r}")
        fitted = self._require_fitted()
        values, blocks = _labels(fitted).values, self._blocks(fitted, X)
        return [ranking for block in blocks for ranking in rank_labels(block, values, k, threshold)]

    def explain(self, text: str, label: Any = None, *, k: int | None = 10) -> list[Evidence]:
        """The ``k`` words that do most for a label, by default the likeliest.

        With ``k=None`` it gives every word. Those that count against the label come last.
        """
        if not isinstance(text, str):
            raise InputError(f"explain takes one string, not {type(text).__name__}")
        k = None if k is None else checked_top(k)
        tokens = self._native.explain(text, None if label is None else str(label))
        return [Evidence(text[start:end], weight, start, end) for start, end, weight in tokens[:k]]

    def score(self, X: Iterable[Text], y: Any) -> float:
        """Accuracy on the texts that have a label, a distribution's being its likeliest.

        For a multi-label model it is F1 over all the labels of all the texts.
        """
        return self._report(X, y).score

    def _report(self, X: Any, y: Any) -> metrics.Report:
        fitted, texts, targets = self._require_fitted(), list_texts(X), read_targets(y)
        if len(texts) != len(targets.items):
            raise InputError(f"X has {len(texts)} texts but y has {len(targets.items)} labels")
        if fitted.model.is_multilabel:
            known = [at for at, item in enumerate(targets.items) if item is not None]
            gold = (chosen_labels(targets.items[at]) for at in known)
            lists = self._label_lists(fitted, [texts[at] for at in known])
            return metrics.multilabel_report(gold, lists)
        found = self.predict(texts).tolist()
        wanted = map(best_label, map(label_weights, targets.items), found)
        pairs = [pair for pair in zip(wanted, found, strict=True) if pair[0] is not None]
        return metrics.label_report([pair[0] for pair in pairs], [pair[1] for pair in pairs])

    def __sklearn_tags__(self) -> Any:
        return as_classifier(super().__sklearn_tags__(), multi_label=True)
