from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deepnlp import _core, metrics
from deepnlp._arrays import to_rows
from deepnlp._estimator import Activation, Estimator, Fitted
from deepnlp._labels import encode_labels, label_array, restore_labels
from deepnlp._options import encode_options
from deepnlp.optim import Optimizer


class MLPClassifier(Estimator[_core.Mlp]):
    """A multilayer perceptron on arrays or sparse matrices. ``hidden=()`` is logistic regression.

    It also takes the options of :class:`Estimator`.

    Parameters
    ----------
    hidden
        The width of each hidden layer. Default 128.
    dropout
        The share of hidden units dropped in training. Default 0.1.
    batch_size
        Rows in a step. Default 128, or fewer for small data.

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

    def __init__(
        self,
        *,
        hidden: int | Sequence[int] | None = None,
        activation: Activation | None = None,
        epochs: int | None = None,
        batch_size: int | None = None,
        optimizer: str | Optimizer | None = None,
        learning_rate: float | None = None,
        l1: float | None = None,
        l2: float | None = None,
        dropout: float | None = None,
        patience: int | None = None,
        random_state: int | None = 0,
        n_threads: int | None = None,
        device: str = "cpu",
        verbose: bool | None = None,
    ) -> None:
        self._store_options(locals())

    def _convert(self, X: Any, y: Any) -> tuple[_core.MlpData, str]:
        positions, names, label_type = encode_labels(y)
        return _core.MlpData(to_rows(X), positions, names), label_type

    def _begin_training(
        self, session: _core.Session, data: Any, validation: Any, earlier: _core.Mlp | None
    ) -> _core.Training:
        options = encode_options(self._model_options())
        return _core.train_mlp(session, options, data, validation, earlier)

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, sorted."""
        return np.sort(_labels(self._require_fitted()))

    @property
    def n_features_in_(self) -> int:
        return int(self._require_fitted().model.inputs)

    def predict_proba(self, X: Any) -> NDArray[np.float32]:
        """A row of probabilities for each row of X, in the order of ``classes_``."""
        fitted = self._require_fitted()
        return self._probabilities(fitted, X)[:, np.argsort(_labels(fitted))]

    def predict(self, X: Any) -> NDArray[Any]:
        fitted = self._require_fitted()
        best: NDArray[np.intp] = self._probabilities(fitted, X).argmax(axis=1)
        return _labels(fitted)[best]

    def score(self, X: Any, y: Any) -> float:
        """Accuracy."""
        return metrics.accuracy(label_array(y), self.predict(X))

    def _probabilities(self, fitted: Fitted, X: Any) -> NDArray[np.float32]:
        model: _core.Mlp = fitted.model
        return model.predict(to_rows(X), self._threads())

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type = "classifier"
        tags.classifier_tags = ClassifierTags()
        tags.input_tags.sparse = True
        return tags


def _labels(fitted: Fitted) -> NDArray[Any]:
    return np.array(restore_labels(fitted.model.labels, fitted.notes))
