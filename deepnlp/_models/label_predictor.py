from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from deepnlp._base.errors import InputError
from deepnlp._base.estimator import Estimator, Fitted, Native
from deepnlp._data.labels import encode_labels, restore_labels


def label_names(fitted: Fitted) -> NDArray[Any]:
    """In the engine's order."""
    return np.array(restore_labels(fitted.model.labels, fitted.notes))


def text_labels(y: Any, count: int) -> tuple[list[str], str]:
    """Each of ``count`` examples' label as text, and the labels' Python type."""
    positions, names, label_type = encode_labels(y)
    if len(positions) != count:
        raise InputError(f"X has {count} examples but y has {len(positions)} labels")
    return [names[position] for position in positions], label_type


def as_classifier(tags: Any, *, multi_label: bool = False) -> Any:
    """Marks scikit-learn's tags as those of one."""
    from sklearn.utils import ClassifierTags

    tags.estimator_type = "classifier"
    tags.classifier_tags = ClassifierTags(multi_label=multi_label)
    return tags


class LabelPredictor(Estimator[Native]):
    """The base of the models that end in one softmax for each example."""

    def _probabilities(self, fitted: Fitted, X: Any) -> NDArray[np.float32]:
        raise NotImplementedError

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, sorted."""
        return np.sort(label_names(self._require_fitted()))

    def predict_proba(self, X: Any) -> NDArray[np.float32]:
        """A row of probabilities for each example, in the order of ``classes_``."""
        fitted = self._require_fitted()
        return self._probabilities(fitted, X)[:, np.argsort(label_names(fitted))]

    def predict(self, X: Any) -> NDArray[Any]:
        fitted = self._require_fitted()
        best: NDArray[np.intp] = self._probabilities(fitted, X).argmax(axis=1)
        return label_names(fitted)[best]

    def __sklearn_tags__(self) -> Any:
        return as_classifier(super().__sklearn_tags__())
