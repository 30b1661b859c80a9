"""Turns a Python function into a list of operations that the engine can replay without Python."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from typing import Any, NoReturn, cast

import numpy as np
from numpy.typing import NDArray

from deepnlp import _core
from deepnlp._base.errors import InputError
from deepnlp._base.options import TracedCell
from deepnlp.graph._calls import Call, running, setting
from deepnlp.graph._model import Model
from deepnlp.graph._tensor import Tensor

Value = tuple[int, int, int]


class _TracedModel(Model):
    def _require_idle(self) -> None:
        """A cell declares its parameters as it runs."""


class _Tracer:
    """Stands in for a recorder. Operations run on zeros, which gives their shapes and checks them.

    Each step makes exactly one value, so the steps and the recorder number them alike.
    """

    def __init__(self, recorder: _core.Recorder, model: Model) -> None:
        self._recorder = recorder
        self._model = model
        self._parameters: dict[int, Value] = {}
        self.steps: list[dict[str, Any]] = []

    def zeros(self, rows: int, cols: int) -> Value:
        return self._recorder.constant(np.zeros((rows, cols), np.float32))

    def parameter(self, index: int) -> Value:
        if index not in self._parameters:
            self.steps.append({"parameter": index})
            self._parameters[index] = self.zeros(*self._model._declarations[index][2:4])
        return self._parameters[index]

    def constant(self, values: NDArray[np.float32]) -> Value:
        self.steps.append({"constant": values.ravel().tolist(), "cols": values.shape[1]})
        return self._recorder.constant(values)

    def apply(
        self,
        operation: str,
        operands: list[int],
        numbers: Sequence[float],
        function: str,
        *lists: Any,
    ) -> Value:
        step = {"operands": operands, "numbers": list(map(float, numbers)), "function": function}
        self.steps.append({"operation": operation, **step})
        return self._recorder.apply(operation, operands, numbers, function, *lists)

    def read(self, number: int) -> NoReturn:
        raise InputError("a cell is traced only once, so it cannot look at values with .numpy()")

    def next_seed(self) -> NoReturn:
        raise InputError("a cell is traced only once, so its only noise can be graph.dropout")


def _trace(function: Callable[..., Any], rows: int, dim: int) -> dict[str, Any]:
    model = _TracedModel()

    def run(recorder: _core.Recorder) -> dict[str, Any]:
        tracer = _Tracer(recorder, model)
        stand_in = cast(_core.Recorder, tracer)
        left, right = (Tensor(stand_in, tracer.zeros(rows, dim)) for _ in range(2))
        with setting(running, Call(stand_in, model)):
            parent = function(model, left, right)
            if not isinstance(parent, Tensor) or parent.shape != (rows, dim):
                raise InputError(f"a cell must return a tensor like {left}, not {parent!r:.60}")
            result = parent._number_in_call()
        if model._assigned:
            raise InputError("a cell's parameters cannot be assigned; add a constant to them")
        return {"parameters": model._declarations, "steps": tracer.steps, "result": result}

    program: dict[str, Any] = Model()._current().evaluate(run, 1, 0)
    return program


def trace_cell(function: Callable[..., Any], dim: int) -> TracedCell:
    program = _trace(function, 7, dim)
    if program != _trace(function, 11, dim):
        raise InputError("a cell must do the same each time, whatever its number of rows")
    return TracedCell(json.dumps(program, sort_keys=True))
