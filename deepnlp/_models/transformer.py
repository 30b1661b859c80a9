"""scikit-learn's protocol for the models that turn each example into a row of numbers."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from deepnlp._base.errors import InputError
from deepnlp._base.estimator import Estimator, Native

if TYPE_CHECKING:
    from typing_extensions import Self

Container = Literal["default", "pandas", "polars"]
Floats = NDArray[np.float32]


class Transformer(Estimator[Native]):
    """The base of the models that have ``transform``."""

    # A subclass supplies this, and passes its result through `_in_container`.
    def transform(self, X: Any) -> Floats:
        raise NotImplementedError

    def fit_transform(self, X: Any, y: Any = None, **arguments: Any) -> Floats:
        examples = list(X) if isinstance(X, Iterator) else X
        return self.fit(examples, y, **arguments).transform(examples)

    def set_output(self, *, transform: Container | None = None) -> Self:
        """Makes ``transform`` give a data frame of "pandas" or "polars", or the "default" array."""
        if transform is None:
            return self
        if transform not in get_args(Container):
            raise InputError(
                f"transform must be 'default', 'pandas' or 'polars', not {transform!r}"
            )
        self._sklearn_output_config = {"transform": transform}
        return self

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """A name for each column that ``transform`` gives: the class's, and a number from 0."""
        width = self.transform(self._no_examples()).shape[1]
        inputs = getattr(self, "n_features_in_", None)
        if input_features is not None and inputs not in (None, len(input_features)):
            raise InputError(
                f"input_features should have length equal to the number of features ({inputs}), "
                f"not {len(input_features)}"
            )
        return np.array(self._column_names(width), dtype=object)

    def _no_examples(self) -> Any:
        return []

    def _column_names(self, width: int) -> list[str]:
        return [f"{type(self).__name__.lower()}{column}" for column in range(width)]

    def _container(self) -> str:
        if self._sklearn_output_config:
            return self._sklearn_output_config["transform"]
        sklearn = sys.modules.get("sklearn")  # Nobody has configured it without importing it.
        return str(sklearn.get_config()["transform_output"]) if sklearn else "default"

    def _in_container(self, values: Floats, X: Any) -> Floats:
        """It is typed as the array that it is by default."""
        container, result = self._container(), values
        if container == "pandas":
            import pandas

            index = X.index if isinstance(X, pandas.DataFrame | pandas.Series) else None
            names = self._column_names(values.shape[1])
            result = pandas.DataFrame(values, index=index, columns=names)
        elif container == "polars":
            import polars

            names = self._column_names(values.shape[1])
            result = polars.DataFrame(values, schema=names, orient="row")
        return result

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import TransformerTags

        tags = super().__sklearn_tags__()
        tags.transformer_tags = TransformerTags(preserves_dtype=[])
        tags.target_tags.required = False
        return tags
