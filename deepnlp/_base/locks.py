"""Threads that train one model take turns, so that each starts from the other's result."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import wraps
from threading import RLock
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

Method = TypeVar("Method", bound=Callable[..., Any])

# The locks are kept apart from the models, which are copied, pickled and cloned.
_locks: WeakKeyDictionary[object, RLock] = WeakKeyDictionary()

# A forked child lacks the thread that would release one.
os.register_at_fork(after_in_child=_locks.clear)


def synchronized(method: Method) -> Method:
    """For a method that reads a model's weights and replaces them. Prediction does not wait."""

    @wraps(method)
    def locked(self: object, /, *arguments: Any, **options: Any) -> Any:
        with _locks.setdefault(self, RLock()):
            return method(self, *arguments, **options)

    return cast(Method, locked)
