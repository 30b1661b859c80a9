from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from deepnlp import _core, metrics
from deepnlp._base.estimator import Activation, Fitted, Path
from deepnlp._base.public import public
from deepnlp._data.arrays import to_rows
from deepnlp._data.labels import encode_labels, is_missing, label_array
from deepnlp._models.label_predictor import LabelPredictor
from deepnlp._models.rows.row_estimator import Encoder, Floats, RowEstimator

if TYPE_CHECKING:
    from typing_extensions import Self

Native = TypeVar("Native", bound=_core.RowClassifier)
UNLABELED = -1


class Perceptron(LabelPredictor[Native], RowEstimator[Native]):
    """Layers under a softmax."""

    dropout: float | None = None
    input_dropout: float | None = None

    def _convert(self, X: Any, y: Any) -> tuple[_core.LabeledRows, str | None]:
        positions, names, label_type = encode_labels(y)
        return _core.LabeledRows(to_rows(X), positions, names), label_type

    def score(self, X: Any, y: Any) -> float:
        """Accuracy."""
        return metrics.accuracy(label_array(y), self.predict(X))

    def _probabilities(self, fitted: Fitted, X: Any) -> Floats:
        model: _core.RowClassifier = fitted.model
        return model.probabilities(self._rows(X), self._threads())


class PretrainedPerceptron(Encoder[Native], Perceptron[Native]):
    """Its layers first learn from the rows alone. It is both a classifier and a transformer."""

    _first_weights = "hidden.0.weights"

    pretrain_epochs: int | None = None
    pretrain_learning_rate: float | None = None

    def fit(
        self, X: Any, y: Any = None, *, validation: Any = None, checkpoint: Path | None = None
    ) -> Self:
        """Pre-trains on every row, and then fine-tunes on those whose label is not None or NaN.

        ``validation``, an ``(X, y)`` pair, decides when fine-tuning stops. With labels,
        :meth:`partial_fit` only fine-tunes.
        """
        return super().fit(X, y, validation=validation, checkpoint=checkpoint)

    def _convert(self, X: Any, y: Any) -> tuple[_core.LabeledRows, str | None]:
        rows = to_rows(X)
        labels = np.full(len(rows), None) if y is None else np.array(y, dtype=object)
        if labels.ndim != 1:
            return super()._convert(X, y)  # It names the fault.
        known = np.array([not is_missing(label) for label in labels], dtype=bool)
        positions = np.full(len(labels), UNLABELED)
        positions[known], names, label_type = encode_labels(labels[known])
        return _core.LabeledRows(rows, positions, names), label_type if names else None


@public("deepnlp")
class MLPClassifier(Perceptron[_core.RowClassifier]):
    """A multilayer perceptron on arrays or sparse matrices. ``hidden=()`` is logistic regression.

    Examples
    --------
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> MLPClassifier().fit(X, ["same", "odd", "odd", "same"]).predict([[1, 0]]).tolist()
    ['odd']

    References
    ----------
    Rumelhart, Hinton and Williams (1986), "Learning representations by back-propagating errors".
    """

    _kind = "mlp"

    hidden: int | Sequence[int] | None = None
    activation: Activation | None = None
