from __future__ import annotations

import json
import os
from typing import Any, ClassVar

from deepnlp import _core, io
from deepnlp._base.errors import InputError
from deepnlp._base.estimator import Estimator, Fitted, Native, Path
from deepnlp._base.options import encode_options, file_names, name_sources
from deepnlp._data.vectors import WordVectors


class WordEstimator(Estimator[Native]):
    """The base of the models that read words.

    Parameters
    ----------
    vectors
        Pre-trained word vectors, or the path of a file of them or of a WordEmbedding. They are
        copied into the model.
    """

    vectors: WordVectors | Path | None

    # What these hold goes into the model, so only paths are noted among the options.
    _copied_options: ClassVar[tuple[str, ...]] = ("vectors",)

    def _saved_options(self) -> dict[str, Any]:
        options = self._model_options()
        return {**options, **{name: name_sources(options[name]) for name in self._copied_options}}

    def _check_training(self, X: Any, validation: Any, earlier: Fitted | None) -> dict[str, str]:
        """Training goes on with the model's own copies, so another file would have no effect."""
        copied = json.loads(earlier.notes.get("options", "{}")) if earlier else {}
        for name in self._copied_options:
            old, new = file_names(copied.get(name)), file_names(name_sources(getattr(self, name)))
            if old and new and old != new:
                raise InputError(
                    f"the model was built with the {name} of {', '.join(old)}, and not of "
                    f"{', '.join(new)}; use fit to start again"
                )
        return super()._check_training(X, validation, earlier)

    def _encoded_options(self) -> str:
        return encode_options({**self._model_options(), **dict.fromkeys(self._copied_options)})

    def _fixed_vectors(self, earlier: Any) -> _core.FixedVectors | None:
        """A model that continues from an earlier one has that one's vectors."""
        vectors = self.vectors
        if earlier is not None and vectors is not None and not earlier.has_vectors:
            raise InputError("the model was built without vectors; use fit to start again")
        if earlier is not None or vectors is None:
            return None
        if isinstance(vectors, str | os.PathLike):
            vectors = io.read_vectors(vectors)
        if not isinstance(vectors, WordVectors):
            raise InputError(f"vectors must be a path or WordVectors, not {type(vectors).__name__}")
        if vectors._source is not None:
            return vectors._source.fixed_vectors()
        return _core.FixedVectors(vectors.words, vectors.matrix)
