from __future__ import annotations

import json
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from deepnlp import _core
from deepnlp._base.counts import checked_top
from deepnlp._base.errors import InputError
from deepnlp._base.public import public
from deepnlp._data.word_scores import Analogy, WordPair, WordScore, correlate

Floats = NDArray[np.float32]
Terms = str | Floats | Sequence[str | Floats]
Neighbors = list[tuple[str, float]]

_BLOCK_NUMBERS = 1 << 23


def _unit(vector: Floats) -> Floats:
    return vector / max(float(np.linalg.norm(vector)), 1e-15)


def _list_terms(terms: Any) -> list[Any]:
    if isinstance(terms, str) or not isinstance(terms, Iterable):
        return [] if terms is None else [terms]
    items = list(terms)
    is_one_vector = items and all(isinstance(item, Real) for item in items)
    return [items] if is_one_vector else items


@public("deepnlp")
class MissingWordError(InputError, KeyError):
    """A word that has no vector."""

    __str__ = InputError.__str__


@public("deepnlp")
class WordVectors:
    """A vector for each word: ``matrix[i]`` belongs to ``words[i]``.

    A word is looked up as it is spelled, and then in any case. Vectors that were learned with
    subwords give one for an unknown word too, though it is not ``in`` them.

    >>> vectors = WordVectors(["sea", "ocean", "desk"], [[1, 0], [0.8, 0.6], [0, 1]])
    >>> "sea" in vectors, len(vectors), vectors["desk"].tolist()
    (True, 3, [0.0, 1.0])
    >>> [word for word, cosine in vectors.most_similar("sea", k=1)]
    ['ocean']
    """

    _source: _core.WordEmbedding | None = None  # The model that has the subwords.

    def __init__(self, words: Iterable[str], matrix: ArrayLike) -> None:
        self.words = list(words)
        self._matrix = np.ascontiguousarray(matrix, dtype=np.float32).view()
        self._matrix.flags.writeable = False
        if self.matrix.ndim != 2 or len(self.matrix) != len(self.words):
            raise InputError(
                f"{len(self.words)} words need a matrix with as many rows, "
                f"not one of shape {self.matrix.shape}"
            )

    @property
    def matrix(self) -> Floats:
        """It is read-only. For other numbers, make ``WordVectors(vectors.words, numbers)``."""
        return self._matrix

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

    @cached_property
    def _folded_rows(self) -> dict[str, int]:
        return {word: row for row, word in reversed(list(enumerate(_core.fold(self.words))))}

    def _row(self, word: object) -> int | None:
        if not isinstance(word, str):
            return None
        row = self._rows.get(word if word in self._rows else _core.visible_word(word))
        return self._folded_rows.get(_core.fold([word])[0]) if row is None else row

    def _find(self, word: str) -> Floats | None:
        if (row := self._row(word)) is not None:
            return np.asarray(self.matrix[row])
        if self._source is None or not isinstance(word, str):
            return None
        (composed,) = self._source.look_up((word,), 1)
        return composed if composed.any() else None

    def _knows(self, word: str) -> bool:
        return self._find(word) is not None

    def __getitem__(self, word: str) -> Floats:
        if (vector := self._find(word)) is None:
            raise MissingWordError(f"there is no vector for {word!r}")
        return vector

    def __contains__(self, word: object) -> bool:
        return self._row(word) is not None

    def __getstate__(self) -> dict[str, Any]:
        source = self._source and self._source.serialize({})
        return {"words": self.words, "matrix": self.matrix, "_source": source}

    def __setstate__(self, state: dict[str, Any]) -> None:
        WordVectors.__init__(self, state["words"], state["matrix"])
        source: Any = state["_source"] and _core.load_bytes(state["_source"])
        self._source = source

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __repr__(self) -> str:
        return f"<WordVectors: {len(self)} words, {self.dim} dimensions>"

    def similarity(self, first: str, second: str) -> float:
        """Their cosine."""
        return float(_unit(self[first]) @ _unit(self[second]))

    def _direction(self, item: Any) -> Floats:
        if isinstance(item, str):
            return _unit(self[item])
        if np.shape(item) != (self.dim,) or np.asarray(item).dtype.kind not in "fiu":
            raise InputError(f"expected a word or {self.dim} numbers, not {item!r:.60}")
        if not (np.isfinite(item).all() and np.any(item)):
            raise InputError("a vector of zeros, NaN or infinity has no direction")
        return _unit(np.asarray(item, np.float32))

    def most_similar(self, word: Terms, *, minus: Terms | None = None, k: int = 10) -> Neighbors:
        """The ``k`` other words of highest cosine with a word or a vector, and those cosines.

        With a list of those, or with ``minus``, it is the cosine with the sum of their directions.
        """
        k = checked_top(k)
        added, removed = _list_terms(word), _list_terms(minus)
        if not added and not removed:
            raise InputError("expected at least one word or vector")
        query = sum(map(self._direction, added)) - sum(map(self._direction, removed))
        cosines = self.matrix @ _unit(np.asarray(query)) / self._norms
        given = {self._row(item) for item in added + removed}
        count = min(k + len(given), len(self))
        nearest = np.sort(np.argpartition(-cosines, count - 1)[:count])
        ranked = nearest[np.argsort(-cosines[nearest], kind="stable")].tolist()
        return [(self.words[row], float(cosines[row])) for row in ranked if row not in given][:k]

    def analogy(self, a: str, b: str, c: str, *, k: int = 1) -> Neighbors:
        """The words that are to ``c`` as ``b`` is to ``a``."""
        return self.most_similar([b, c], minus=a, k=k)

    def score_pairs(self, pairs: Iterable[WordPair]) -> WordScore:
        """Spearman's correlation of the cosines with the ratings."""
        return correlate(pairs, self._knows, lambda pair: self.similarity(*pair[:2]))

    def score_analogies(self, questions: Iterable[Analogy]) -> WordScore:
        """The share that :meth:`analogy` gets right, in any case, overall and by section."""
        try:
            given = [Analogy(*question) for question in questions]
        except TypeError:
            raise InputError("expected questions such as io.read_analogies gives") from None
        known = [item for item in given if all(word in self for word in item[:4])]
        if not known:
            raise InputError(f"none of the {len(given)} analogies has vectors for all its words")
        answers = self._answer(np.array([list(map(self._row, item[:3])) for item in known]))
        found = _core.fold([self.words[row] for row in answers])
        right = np.array(found) == _core.fold([item.d for item in known])
        sections = defaultdict(list)
        for item, is_right in zip(known, right, strict=True):
            sections[item.section].append(is_right)
        shares = {name: float(np.mean(items)) for name, items in sections.items() if name}
        return WordScore(float(right.mean()), len(known), len(given) - len(known), shares)

    def _answer(self, questions: NDArray[np.intp]) -> Iterator[int]:
        units = self.matrix / self._norms[:, None]
        # A word of the question is no answer, in any case.
        spellings = np.array([self._folded_rows[word] for word in _core.fold(self.words)])
        size = max(16, _BLOCK_NUMBERS // len(self))
        for first in range(0, len(questions), size):
            rows = questions[first : first + size]
            cosines = (units[rows[:, 1]] + units[rows[:, 2]] - units[rows[:, 0]]) @ units.T
            for given in spellings[rows].T:
                cosines[given[:, None] == spellings] = -np.inf
            yield from cosines.argmax(axis=1).tolist()


def composed(words: Iterable[str]) -> list[str]:
    """Folding takes accents apart from their letters, and other programs want them together."""
    return [unicodedata.normalize("NFC", word) for word in words]


def vectors_of(model: _core.WordEmbedding) -> WordVectors:
    settings, words = json.loads(model.settings), model.labels
    shown = composed(words) if settings["lowercase"] else words
    vectors = WordVectors(shown, model.look_up(tuple(words), 1))
    vectors._source = model if settings["subwords"] else None
    return vectors


def embeddings_of(model: _core.Model) -> WordVectors:
    """Without the first two, which are a sentence's end and the unknown word."""
    return WordVectors(model.labels[2:], model.parameter("embeddings")[2:])
