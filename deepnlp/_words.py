from __future__ import annotations

import os
from typing import Any, ClassVar

from deepnlp import _core, io
from deepnlp._errors import InputError
from deepnlp._estimator import Estimator, Native, Path
from deepnlp._options import encode_options
from deepnlp._vectors import WordVectors


def as_paths(given: object) -> str | list[str] | None:
    """None for anything but a path or a list of them."""
    if isinstance(given, str | os.PathLike):
        return str(given)
    if isinstance(given, list | tuple) and all(isinstance(own, str | os.PathLike) for own in given):
        return list(map(str, given))
    return None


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
        return {**options, **{name: as_paths(options[name]) for name in self._copied_options}}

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
