from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from deepnlp import _core
from deepnlp._base.counts import checked_top
from deepnlp._base.errors import InputError, warn
from deepnlp._base.estimator import UnsupervisedEstimator
from deepnlp._base.public import public
from deepnlp._data.vectors import WordVectors
from deepnlp._models.knowledge.link_prediction import LinkReport

EnergyName = Literal[
    "structured", "matching-linear", "matching-bilinear", "transe", "distmult", "complex"
]
Triple = Sequence[str | Sequence[str]]
Query = Sequence[str | Sequence[str] | None]
SLOTS = ("head", "relation", "tail")


@public("deepnlp")
class Completion(NamedTuple):
    """A name for an empty slot. Less energy is better."""

    name: str
    energy: float


def _list_triples(X: Any) -> list[Any]:
    if hasattr(X, "columns") or isinstance(X, np.ndarray):
        cells = np.array(X, dtype=object)
        cells[cells != cells] = None  # pandas has NaN for None.
        X = cells.tolist()
    if isinstance(X, str | bytes | Mapping) or not isinstance(X, Iterable):
        raise InputError(f"expected a list of (head, relation, tail), not {type(X).__name__}")
    return sorted(X, key=repr) if isinstance(X, set | frozenset) else list(X)


def native_triples(X: Any) -> _core.NamedTriples:
    return _core.NamedTriples(_list_triples(X))


@public("deepnlp")
class KnowledgeEmbedding(UnsupervisedEstimator[_core.KnowledgeEmbedding]):
    """Learns vectors for entities and relations, so that true triples have low energy.

    An example is ``(head, relation, tail)``. Each is a name, or a list of names whose vectors are
    pooled. ``fit`` ignores ``y``, and its ``validation`` is more triples. ``partial_fit`` adds new
    names.

    Examples
    --------
    >>> facts = [("oak", "is", "tree"), ("elm", "is", "tree"), ("cod", "is", "fish")]
    >>> model = KnowledgeEmbedding().fit(facts)
    >>> model.predict([("cod", "is", None)])
    ['fish']

    References
    ----------
    Bordes, Weston, Collobert and Bengio (2011), "Learning structured embeddings of knowledge
    bases". Bordes, Glorot, Weston and Bengio (2014), "A semantic matching energy function for
    learning with multi-relational data". Bordes et al. (2013) for TransE, Yang et al. (2015) for
    DistMult, and Trouillon et al. (2016) for ComplEx.
    """

    _kind = "kb"
    _ignores_y = True
    _takes = "strings"

    energy: EnergyName | None = None
    dim: int | None = None
    loss: Literal["margin", "softmax"] | None = None
    negatives: int | None = None
    corrupt: Literal["entities", "all"] | None = None
    margin: float | None = None
    penalty: float | None = None
    pooling: Literal["mean", "max"] | None = None

    def _convert(self, X: Any, y: Any) -> tuple[_core.NamedTriples, None]:
        return native_triples(X), None

    @property
    def entities_(self) -> list[str]:
        """The names that have stood as a head or a tail, in the order in which they first came."""
        return self._native.names(0)

    @property
    def relations_(self) -> list[str]:
        return self._native.names(1)

    @property
    def vectors_(self) -> WordVectors:
        """A copy of the entities' vectors, to export or plot."""
        model = self._native
        return WordVectors(model.names(0), model.entity_vectors())

    def energies(self, X: Iterable[Triple]) -> NDArray[np.float32]:
        """Of each triple: the less, the likelier. One with an unknown name gets NaN."""
        return self._native.energies(native_triples(X), self._threads())

    def _complete_all(self, X: Any, k: int, new_only: bool) -> list[list[Completion]]:
        model, queries = self._native, native_triples(X)
        with self._session() as session:
            found = model.complete(queries, checked_top(k), bool(new_only), session)
        return [[Completion(*pair) for pair in pairs] for pairs in found]

    def _unknown_names(self, query: Any) -> list[str]:
        model = self._native
        parts = ([part] if isinstance(part, str) else part or () for part in query)
        slots = enumerate(parts)
        return [name for slot, names in slots for name in names if not model.knows(slot, name)]

    def complete(self, query: Query, k: int = 10, *, new_only: bool = False) -> list[Completion]:
        """The best ``k`` names for the slot that is None, as in ``("oak", "is", None)``.

        With ``new_only``, answers that the model was trained on are left out.
        """
        (found,) = self._complete_all([query], k, new_only)
        if unknown := self._unknown_names(query):
            raise InputError(f"the model has never seen {unknown[0]!r} in such a slot")
        return found

    def predict(self, X: Iterable[Query], *, new_only: bool = False) -> list[str | None]:
        """The best name for each triple's empty slot, or None if it has an unknown name."""
        return [found[0].name if found else None for found in self._complete_all(X, 1, new_only)]

    def nearest(self, entity: str, k: int = 10) -> list[tuple[str, float]]:
        """The ``k`` other entities whose vectors have the highest cosine with this one's."""
        if not isinstance(entity, str):
            raise InputError(f"expected the name of an entity, not {type(entity).__name__}")
        return self._native.nearest(entity, checked_top(k))

    def rank(
        self,
        X: Iterable[Triple],
        *,
        known: Iterable[Triple] = (),
        slots: Sequence[Literal["head", "relation", "tail"]] = ("head", "tail"),
    ) -> LinkReport:
        """Ranks each triple among all those that differ from it in one slot.

        The filter is the training data, ``X`` itself and ``known``, such as the validation data.
        """
        chosen = (slots,) if isinstance(slots, str) else tuple(slots)
        if not chosen or not all(slot in SLOTS for slot in chosen):
            raise InputError(f"slots must be among {', '.join(SLOTS)}, not {slots!r}")
        model, numbers = self._native, list(map(SLOTS.index, chosen))
        with self._session() as session:
            ranks = model.rank(native_triples(X), numbers, native_triples(known), session)
        return LinkReport(chosen, ranks[..., 0], ranks[..., 1])

    def score(self, X: Iterable[Triple], y: Any = None) -> float:
        """The filtered mean reciprocal rank of the heads and the tails."""
        report = self.rank(X)
        if report.unseen:
            warn(f"{report.unseen} triples have a name that training never saw, and are left out")
        return report.filtered.mrr
