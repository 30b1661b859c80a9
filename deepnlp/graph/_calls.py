"""The call of a user's function that is under way in this thread."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple, TypeVar

from deepnlp import _core
from deepnlp._base.errors import InputError

T = TypeVar("T")


class Call(NamedTuple):
    recorder: _core.Recorder
    model: object


running: ContextVar[Call | None] = ContextVar("running", default=None)


@contextmanager
def setting(variable: ContextVar[T], value: T) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def call_of(model: object) -> Call | None:
    call = running.get()
    return call if call is not None and call.model is model else None


def current_call() -> Call:
    call = running.get()
    if call is None:
        raise InputError(
            "operations run inside a function that a graph.Model calls: "
            "try model.evaluate(lambda: ...), or read a parameter with .numpy()"
        )
    return call
