from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from deepnlp import _core
from deepnlp._base.errors import InputError
from deepnlp._base.public import public

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Label = str | int | Mapping[Any, float] | None

_MOST_DRAWN_WORDS = 200


class Predictions(NamedTuple):
    """What a model found for some trees' nodes. ``rows`` has the row of each of one tree's."""

    classes: list[Any]
    probabilities: NDArray[np.float32]
    vectors: NDArray[np.float32]
    rows: NDArray[np.int64]


def _label_text(label: Label) -> str:
    if isinstance(label, Mapping):
        for name, weight in label.items():
            if not isinstance(weight, Real) or re.search("^$|,", str(name)):
                raise InputError(f"a distribution cannot hold {name!r}: {weight!r}")
        return "{" + ",".join(f"{name}={float(weight)!r}" for name, weight in label.items()) + "}"
    if label is not None and not isinstance(label, str | Integral):
        raise InputError(f"a label must be a string, an integer or a dict, not {label!r}")
    return "" if label is None or label == "_" else str(label)


@public("deepnlp")
class Tree:
    """A constituency tree, which never changes. Its children are trees and words.

    A label is a string, None, or a distribution such as ``{"good": 0.7, "bad": 0.3}``. ``str``
    gives the brackets that NLTK reads, and :meth:`fromstring` takes those that it writes.

    >>> tree = Tree.fromstring("(S (NP Time) (VP flies fast :-RRB-))")
    >>> tree.label, tree.children[0], tree.leaves()
    ('S', Tree.fromstring('(NP Time)'), ['Time', 'flies', 'fast', ':)'])
    >>> print(Tree("X", ["a", "b", "c"]).binarize())
    (X a (@X b c))
    """

    # A tree that is built in Python is flattened when it is first used, and not as it grows.
    __slots__ = ("_flat", "_parts", "_predictions")

    def __init__(self, label: Label, children: Iterable[Tree | str]) -> None:
        if isinstance(children, str) or not isinstance(children, Iterable):
            raise InputError("children must be a list of trees and words")
        parts = tuple(children)
        for child in parts:
            if not isinstance(child, Tree | str) or (isinstance(child, str) and not child):
                raise InputError(f"a child must be a tree or a word, not {child!r:.40}")
        self._parts: tuple[str, tuple[Tree | str, ...]] | None = (_label_text(label), parts)
        self._flat: _core.Tree | None = None
        self._predictions: Predictions | None = None

    @classmethod
    def _wrap(cls, native: _core.Tree, predictions: Predictions | None = None) -> Tree:
        tree = cls.__new__(cls)
        tree._flat, tree._parts, tree._predictions = native, None, predictions
        return tree

    @classmethod
    def fromstring(cls, text: str) -> Tree:
        if not isinstance(text, str):
            raise InputError(f"expected a string of brackets, not {type(text).__name__}")
        return cls._wrap(_core.Tree.parse(text))

    @property
    def _native(self) -> _core.Tree:
        if self._flat is None:
            self._flat = _core.Tree(self._items())
        return self._flat

    def _items(self) -> Iterator[Any]:
        pending: list[Tree | str | None] = [self]
        while pending:
            item = pending.pop()
            if not isinstance(item, Tree):
                yield item
            elif item._parts is None:
                yield item._flat
            else:
                yield (item._parts[0],)
                pending += [None, *reversed(item._parts[1])]

    def _subtree(self, node: int) -> Tree:
        found = self._predictions
        return Tree._wrap(
            self._native.subtree(node), found and found._replace(rows=found.rows[node:])
        )

    @property
    def label(self) -> Any:
        text = self._parts[0] if self._parts else self._native.label
        if len(text) > 2 and text[0] == "{" and text[-1] == "}":
            return dict(_core.parse_label(text))
        return text or None

    @property
    def children(self) -> list[Tree | str]:
        if self._parts:
            return list(self._parts[1])
        children = self._native.children()
        return [child if isinstance(child, str) else self._subtree(child) for child in children]

    def leaves(self) -> list[str]:
        return self._native.leaves()

    def subtrees(self) -> Iterator[Tree]:
        """This tree and all below it, in the order of their opening brackets."""
        return map(self._subtree, self._native.constituents())

    @property
    def probabilities(self) -> dict[Any, float] | None:
        """Of each class, on a tree that came from a model's ``annotate``."""
        found = self._predictions
        if found is None or found.rows[0] < 0 or not found.classes:
            return None
        row = found.probabilities[found.rows[0]].tolist()
        return dict(sorted(zip(found.classes, row, strict=True)))

    @property
    def vector(self) -> NDArray[np.float32] | None:
        """The phrase's vector, on a tree that came from a model's ``annotate``."""
        found = self._predictions
        return None if found is None or found.rows[0] < 0 else found.vectors[found.rows[0]].copy()

    def binarize(self, factor: Literal["right", "left"] = "right") -> Tree:
        """Groups more than two children under new nodes, whose labels start with @."""
        if factor not in ("right", "left"):
            raise InputError(f'factor must be "right" or "left", not {factor!r}')
        return Tree._wrap(self._native.binarize(factor == "left"))

    def unbinarize(self) -> Tree:
        """Removes the nodes whose labels start with @, which undoes :meth:`binarize`."""
        return Tree._wrap(self._native.unbinarize())

    def normalize(self) -> Tree:
        """Drops a treebank's -NONE- elements, function tags, and outer bracket without a label."""
        return Tree._wrap(self._native.normalize())

    def __str__(self) -> str:
        return self._native.print()

    def __repr__(self) -> str:
        return f"Tree.fromstring({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return self._native.equals(other._native) if isinstance(other, Tree) else NotImplemented

    def __hash__(self) -> int:
        return hash(str(self))

    def __getstate__(self) -> tuple[list[Any], tuple[Any, ...] | None]:
        """A flat list, because pickle would recurse on anything nested."""
        import numpy as np

        items, found = self._native.items(), self._predictions
        if found is None:
            return items, None
        rows = found.rows[: sum(item is not None for item in items)]
        own = np.where(rows < 0, -1, np.arange(len(rows)))
        return items, (found.classes, found.probabilities[rows], found.vectors[rows], own)

    def __setstate__(self, state: tuple[list[Any], tuple[Any, ...] | None]) -> None:
        items, found = state
        self._flat, self._parts = _core.Tree(items), None
        self._predictions = None if found is None else Predictions(*found)

    def _repr_svg_(self) -> str | None:
        from deepnlp._data.views.trees import draw_tree

        return draw_tree(self) if len(self.leaves()) <= _MOST_DRAWN_WORDS else None


def native_trees(trees: Iterable[Any]) -> list[_core.Tree]:
    if not isinstance(trees, Iterable):
        raise InputError(f"expected a list of trees, not {type(trees).__name__}")
    given = list(trees)
    for index, tree in enumerate(given):
        if not isinstance(tree, Tree):
            raise InputError(
                f"example {index} is a {type(tree).__name__}, not a deepnlp.Tree; "
                "io.read_trees and Tree.fromstring make those from brackets"
            )
    return [tree._native for tree in given]
