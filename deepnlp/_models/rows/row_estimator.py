from __future__ import annotations

import hashlib
import json
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from deepnlp import _core
from deepnlp._base.errors import InputError
from deepnlp._base.estimator import Fitted, NeuralEstimator, Path, UnsupervisedEstimator
from deepnlp._data.arrays import to_rows
from deepnlp._models.transformer import Transformer

if TYPE_CHECKING:
    from typing_extensions import Self

Native = TypeVar("Native", bound=_core.RowModel)
Floats = NDArray[np.float32]


def _columns_digest(X: Any) -> str | None:
    """Stands for a data frame's column names, which may be a whole vocabulary."""
    names = list(getattr(X, "columns", ()))
    if not names or not all(isinstance(name, str) for name in names):
        return None
    return hashlib.sha256(json.dumps(names).encode()).hexdigest()[:16]


def _require_columns(X: Any, digest: str | None) -> None:
    if digest and _columns_digest(X) not in (None, digest):
        raise InputError(
            "the data frame's columns are not those of the training data, in the same order; "
            "select them in that order, or give an array"
        )


class RowEstimator(NeuralEstimator[Native]):
    _takes = "matrices"

    @property
    def n_features_in_(self) -> int:
        return self._native.inputs

    def _rows(self, X: Any) -> _core.Rows:
        """For the trained model."""
        _require_columns(X, self._fitted_anywhere().notes.get("columns"))
        return to_rows(X)

    def _check_training(self, X: Any, validation: Any, earlier: Fitted | None) -> dict[str, str]:
        known = earlier.notes.get("columns") if earlier else None
        columns = known or _columns_digest(X)
        for part in [X, *(validation[:1] if isinstance(validation, tuple | list) else [])]:
            _require_columns(part, columns)
        return {"columns": columns} if columns else {}


class Encoder(Transformer[Native], RowEstimator[Native], UnsupervisedEstimator[Native]):
    """A scikit-learn transformer, which needs no labels."""

    _first_weights: ClassVar[str]

    def transform(self, X: Any) -> Floats:
        """The code of each row."""
        return self._in_container(self._native.codes(self._rows(X), self._threads()), X)

    def _no_examples(self) -> Any:
        return np.empty((0, self.n_features_in_))

    @property
    def components_(self) -> Floats:
        """The weights of the first layer, with a row for each hidden unit."""
        return self._native.parameter(self._first_weights).T

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


class SingleLayer(Encoder[Native]):
    """One layer of features."""

    _ignores_y = True

    def fit(
        self, X: Any, y: Any = None, *, validation: Any = None, checkpoint: Path | None = None
    ) -> Self:
        """Trains a new model. ``y`` is ignored, and ``validation`` is a matrix like ``X``."""
        return super().fit(X, None, validation=validation, checkpoint=checkpoint)

    def _as_pair(self, validation: Any, y: Any) -> Any:
        if isinstance(validation, tuple) and len(validation) == 2:
            raise InputError("this model has no labels, so validation is a matrix and not a pair")
        return validation, None

    def _convert(self, X: Any, y: Any) -> tuple[_core.Rows, None]:
        return to_rows(X), None

    def reconstruct(self, X: Any) -> Floats:
        """Each row as its code predicts it. The result is dense."""
        return self._native.reconstructions(self._rows(X), self._threads())

    def score_samples(self, X: Any) -> Floats:
        """Minus each row's reconstruction loss, without noise."""
        return -self._native.reconstruction_errors(self._rows(X), self._threads())[:, 0]

    def score(self, X: Any, y: Any = None) -> float:
        """The mean of :meth:`score_samples`, which is also the validation score."""
        return self._score(self._rows(X))
