"""Identifies data and options by the bytes that release 0.1 would pickle them as.

Checkpoints and the records of searches store such a digest, so it must not change when a class
moves or gains an attribute.
"""

from __future__ import annotations

import pickle
import threading
from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any

from deepnlp._base.old_paths import OLD_STATES, old_module_of

_RENAMING = threading.RLock()

# These classes stand for plain values. The release read a WrittenSentence as a list, and a
# ConlluSentence is the same wherever its file is.
_PLAIN_TYPES = {"WrittenSentence": list, "ConlluSentence": str}


class _OldPickler(pickle.Pickler):
    """Pickle takes a class's module only from ``__module__``, so that is set for a while.

    A pickle that another thread makes meanwhile names the old path too, and opens all the same.
    """

    def __init__(self, digest: Any) -> None:
        super().__init__(SimpleNamespace(write=digest.update), protocol=4)
        self.fast = True  # Or equal data would differ by which of its objects are shared.
        self.renamed: dict[type, str] = {}

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type):
            if value not in self.renamed and (module := old_module_of(value)):
                self.renamed[value], value.__module__ = value.__module__, module
        elif type(value).__name__ in OLD_STATES and old_module_of(type(value)):
            make, arguments, state, *items = value.__reduce_ex__(4)
            return make, arguments, OLD_STATES[type(value).__name__](state), *items
        return NotImplemented


def _without_marks(value: Any) -> Any:
    """A pickler cannot be made to write a subclass of list as a list, so this goes before it."""
    cls = type(value)
    if cls is list or cls is tuple:
        return cls(map(_without_marks, value))
    if cls is dict:
        return {key: _without_marks(item) for key, item in value.items()}
    if cls.__name__ in _PLAIN_TYPES and cls.__module__ == "deepnlp":
        return _PLAIN_TYPES[cls.__name__](value)
    return value


def add_pickled(digest: Any, values: Iterable[Any]) -> None:
    """Updates one of hashlib's objects with each value."""
    pickler = _OldPickler(digest)
    with _RENAMING:
        try:
            for value in values:
                pickler.dump(_without_marks(value))
        finally:
            for cls, module in pickler.renamed.items():
                cls.__module__ = module
