from __future__ import annotations

import json
import os
from typing import Any

import deepnlp
from deepnlp import _core, io
from deepnlp._base.errors import InputError
from deepnlp._base.estimator import Fitted, Native, NeuralEstimator, Path
from deepnlp._base.options import file_names, name_sources


class WordEstimator(NeuralEstimator[Native]):
    """The base of the models that read words."""

    # WordVectors needs NumPy, which a model that is only loaded and run can do without.
    vectors: "deepnlp.WordVectors | Path | None" = None  # noqa: UP037

    def _check_training(self, X: Any, validation: Any, earlier: Fitted | None) -> dict[str, str]:
        """Training goes on with the model's own copies, so another file would have no effect."""
        copied = json.loads(earlier.notes.get("options", "{}")) if earlier else {}
        for name in self._resource_names():
            old, new = file_names(copied.get(name)), file_names(name_sources(getattr(self, name)))
            if old and new and old != new:
                raise InputError(
                    f"the model was built with the {name} of {', '.join(old)}, and not of "
                    f"{', '.join(new)}; use fit to start again"
                )
        return super()._check_training(X, validation, earlier)

    def _resources(self, data: Any, validation: Any, earlier: Native | None) -> dict[str, Any]:
        """A model that continues has its own. A new one reads each with its ``_read_`` method."""
        if earlier is None:
            read = {name: getattr(self, f"_read_{name}")() for name in self._resource_names()}
            return {name: value for name, value in read.items() if value is not None}
        for name in self._resource_names():
            if sources := name_sources(getattr(self, name)):
                count = len(sources) if isinstance(sources, list) else 1
                _core.require_built_with(earlier, name, count)
        return {}

    def _read_vectors(self) -> _core.FixedVectors | None:
        vectors = self.vectors
        if vectors is None:
            return None
        if isinstance(vectors, str | os.PathLike):
            vectors = io.read_vectors(vectors)
        if not isinstance(vectors, deepnlp.WordVectors):
            raise InputError(f"vectors must be a path or WordVectors, not {type(vectors).__name__}")
        if vectors._source is not None:
            return vectors._source.fixed_vectors()
        return _core.FixedVectors(vectors.words, vectors.matrix)
