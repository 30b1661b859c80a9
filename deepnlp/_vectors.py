from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from deepnlp._errors import InputError


class MissingWordError(InputError, KeyError):
    __str__ = InputError.__str__


class WordVectors:
    """A vector for each word: ``matrix[i]`` belongs to ``words[i]``.

    >>> vectors = WordVectors(["sea", "ocean", "desk"], [[1, 0], [0.8, 0.6], [0, 1]])
    >>> "sea" in vectors, len(vectors), vectors["desk"].tolist()
    (True, 3, [0.0, 1.0])
    >>> [word for word, cosine in vectors.most_similar("sea", k=1)]
    ['ocean']
    """

    def __init__(self, words: Iterable[str], matrix: ArrayLike) -> None:
        self.words = list(words)
        self.matrix: NDArray[np.float32] = np.ascontiguousarray(matrix, dtype=np.float32)
        if self.matrix.ndim != 2 or len(self.matrix) != len(self.words):
            raise InputError(
                f"{len(self.words)} words need a matrix with as many rows, "
                f"not one of shape {self.matrix.shape}"
            )

    @property
    def dim(self) -> int:
        return int(self.matrix.shape[1])

    @cached_property
    def _rows(self) -> dict[str, int]:
        """A repeated word stands for its first row."""
        return {word: row for row, word in reversed(list(enumerate(self.words)))}

    @cached_property
    def _norms(self) -> NDArray[np.float32]:
        squares = np.einsum("ij,ij->i", self.matrix, self.matrix)
        return np.asarray(np.sqrt(np.maximum(squares, 1e-30)))

    def _row(self, word: str) -> int:
        if word not in self._rows:
            raise MissingWordError(f"there is no vector for {word!r}")
        return self._rows[word]

    def __getitem__(self, word: str) -> NDArray[np.float32]:
        return np.asarray(self.matrix[self._row(word)])

    def __contains__(self, word: object) -> bool:
        return word in self._rows

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __repr__(self) -> str:
        return f"<WordVectors: {len(self)} words, {self.dim} dimensions>"

    def most_similar(self, word: str, *, k: int = 10) -> list[tuple[str, float]]:
        """The ``k`` other words of highest cosine with this one, and those cosines."""
        if k < 1:
            raise InputError(f"k must be at least 1, not {k}")
        row = self._row(word)
        cosines = self.matrix @ self.matrix[row] / (self._norms * self._norms[row])
        nearest = np.argsort(-cosines, kind="stable")[: k + 1]
        return [(self.words[other], float(cosines[other])) for other in nearest if other != row][:k]
