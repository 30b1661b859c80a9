from __future__ import annotations

import operator
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from deepnlp import _core
from deepnlp._base.errors import InputError
from deepnlp._base.public import public
from deepnlp.graph._calls import current_call

_NO_IDS = np.empty(0, dtype=np.int32)
_NO_WEIGHTS = np.empty(0, dtype=np.float32)


@public("deepnlp.graph")
class Tensor:
    """A matrix whose rows are examples. It lasts for one call of your function.

    It has ``+ - * / ** @``, ``abs`` and indexing. The other operand may be a number or an array,
    and may be a single row or column, which is then repeated.
    """

    __array_ufunc__ = None  # Makes `array * tensor` ask the tensor.
    __iter__ = None

    shape: tuple[int, int]

    def __init__(self, recorder: _core.Recorder, value: tuple[int, int, int]) -> None:
        self._recorder = recorder
        self._number, self.shape = value[0], value[1:]

    def _number_in_call(self) -> int:
        if self._recorder is not current_call().recorder:
            raise InputError("this tensor is from another call; keep its .numpy() instead")
        return self._number

    def numpy(self) -> NDArray[np.floating[Any]]:
        """A copy of the value, through which no gradient flows."""
        return self._recorder.read(self._number)

    def __repr__(self) -> str:
        return f"<Tensor {self.shape[0]} x {self.shape[1]}>"

    def __bool__(self) -> NoReturn:
        raise InputError("a tensor is neither true nor false; test its .numpy()")

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError(
            "NumPy cannot differentiate a tensor; use deepnlp.graph's functions, "
            "such as affine for a sparse matrix, or .numpy()"
        )

    # Arithmetic

    def _scaled(self, factor: float, shift: float = 0) -> Tensor:
        return apply("scale", [self], [factor, shift])

    def __neg__(self) -> Tensor:
        return self._scaled(-1)

    def __add__(self, other: Operand) -> Tensor:
        if isinstance(other, Real):
            return self._scaled(1, float(other))
        return apply("add", [self, other], [1])

    def __sub__(self, other: Operand) -> Tensor:
        if isinstance(other, Real):
            return self._scaled(1, -float(other))
        return apply("add", [self, other], [-1])

    def __rsub__(self, other: Operand) -> Tensor:
        if isinstance(other, Real):
            return self._scaled(-1, float(other))
        return apply("add", [other, self], [-1])

    def __mul__(self, other: Operand) -> Tensor:
        if isinstance(other, Real):
            return self._scaled(float(other))
        return apply("multiply", [self, other])

    __radd__ = __add__
    __rmul__ = __mul__

    def __truediv__(self, other: Operand) -> Tensor:
        if isinstance(other, Real):
            return self._scaled(1 / float(other))
        return self * elementwise("reciprocal", other)

    def __rtruediv__(self, other: Operand) -> Tensor:
        return elementwise("reciprocal", self) * other

    def __pow__(self, power: float) -> Tensor:
        if not isinstance(power, Real):
            raise InputError(f"a power must be a number, not {type(power).__name__}")
        if power < 0:
            return 1 / self**-power
        if power in (0, 1):
            return self._scaled(power, 1 - power)
        if power == 0.5:
            return elementwise("sqrt", self)
        if not float(power).is_integer():
            # The shift keeps the gradient at 0 from being 0 times infinity.
            return elementwise("exp", power * elementwise("log", self + 1e-30))
        half = self ** (power // 2) if power > 3 else self
        return half * half * self if power % 2 else half * half

    def __abs__(self) -> Tensor:
        return elementwise("rectifier", self) + elementwise("rectifier", -self)

    def __matmul__(self, other: Operand | Transpose) -> Tensor:
        if isinstance(other, Transpose):
            return apply("right_transposed", [self, other.T])
        return apply("affine", [self, other])

    def __rmatmul__(self, other: Operand) -> Tensor:
        return apply("affine", [other, self])

    @property
    def T(self) -> Transpose:
        """The transpose, for use on one side of ``@``."""
        return Transpose(self)

    # Shapes

    def sum(self, axis: int | None = None) -> Tensor:
        """Gives a row (axis 0), a column (axis 1) or, by default, a 1 x 1 tensor."""
        if axis is None:
            return self.sum(1).sum(0)
        return apply(("sum_of_rows", "sum_of_cols")[checked_axis(axis)], [self])

    def mean(self, axis: int | None = None) -> Tensor:
        total = self.sum(axis)
        return total * (total.shape[0] * total.shape[1] / (self.shape[0] * self.shape[1]))

    def reshape(self, rows: int, cols: int) -> Tensor:
        """The same elements in row-major order. One of the sizes may be -1."""
        size = self.shape[0] * self.shape[1]
        rows = size // max(cols, 1) if rows == -1 else rows
        cols = size // max(rows, 1) if cols == -1 else cols
        return apply("reshape", [self], [operator.index(rows), operator.index(cols)])

    def __getitem__(self, key: Any) -> Tensor:
        """``x[ids]`` looks up rows, and ``x[:, a:b]`` takes columns. The result is always a matrix.

        If ``ids`` is n x k, each row of the result is k rows side by side, as in a window.
        """
        if isinstance(key, tuple) and len(key) != 2:
            raise InputError(f"a tensor has two axes, but the index has {len(key)}")
        rows, cols = key if isinstance(key, tuple) else (key, slice(None))
        result = self._rows(rows)
        chosen = _positions(cols, result.shape[1])
        if chosen is None or chosen.step != 1:
            raise InputError("columns are chosen by a number, or a slice without a step")
        if len(chosen) == result.shape[1]:
            return result
        return apply("slice_cols", [result], [chosen.start, len(chosen)])

    def _rows(self, key: Any) -> Tensor:
        chosen = _positions(key, self.shape[0])
        if chosen == range(self.shape[0]):
            return self
        ids = to_ids(key if chosen is None else chosen, "row numbers")
        if ids.ndim not in (1, 2):
            raise InputError(f"row numbers must be a list or a matrix, not of shape {ids.shape}")
        return apply("gather", [self], [ids.shape[1] if ids.ndim == 2 else 1], ids=ids)


Operand = Tensor | ArrayLike


class Transpose:
    __array_ufunc__ = None

    def __init__(self, tensor: Tensor) -> None:
        self.T = tensor

    def __matmul__(self, other: Operand) -> Tensor:
        return apply("left_transposed", [self.T, other])

    def __rmatmul__(self, other: Operand) -> Tensor:
        return apply("right_transposed", [other, self.T])


def _positions(key: Any, size: int) -> range | None:
    """What a slice or a single number selects."""
    if isinstance(key, Integral):
        if not -size <= int(key) < size:
            raise InputError(f"index {key} is outside an axis of size {size}")
        return range(int(key) % size, int(key) % size + 1)
    return range(size)[key] if isinstance(key, slice) else None


def checked_axis(axis: int) -> int:
    if axis not in (0, 1, -1):
        raise InputError(f"axis must be 0 or 1, not {axis!r}")
    return abs(axis)


def to_ids(values: Any, what: str) -> NDArray[np.int32]:
    try:
        ids = np.asarray(values)
    except ValueError as error:
        raise InputError(f"{what} must be a rectangular array of integers: {error}") from None
    if ids.size and ids.dtype.kind not in "iu":
        raise InputError(f"{what} must be integers, not {ids.dtype}")
    narrow = ids.astype(np.int32, order="C", copy=False)
    if narrow is not ids and not np.array_equal(narrow, ids):
        raise InputError(f"{what} must be below 2**31")
    return narrow


def to_matrix(values: ArrayLike) -> NDArray[np.float32]:
    if isinstance(values, Transpose):
        raise InputError(".T works only on one side of @")
    try:
        with np.errstate(over="ignore"):
            matrix = np.array(values, dtype=np.float32, ndmin=2, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"expected a tensor or a dense array of numbers: {error}") from None
    if matrix.ndim != 2 or matrix.size == 0:
        raise InputError(f"expected a matrix with at least one element, not shape {matrix.shape}")
    if np.isnan(matrix).any():
        raise InputError("an array holds NaN; fill in or drop such values")
    return matrix


@public("deepnlp.graph")
def constant(values: Operand) -> Tensor:
    """An array as a tensor. A list of numbers is one row. Operations do this by themselves."""
    if isinstance(values, Tensor):
        return values
    recorder = current_call().recorder
    return Tensor(recorder, recorder.constant(to_matrix(values)))


def apply(
    operation: str,
    operands: Sequence[Operand],
    numbers: Sequence[float] = (),
    *,
    function: str = "identity",
    ids: NDArray[np.int32] = _NO_IDS,
    offsets: NDArray[np.int32] = _NO_IDS,
    weights: NDArray[np.float32] = _NO_WEIGHTS,
) -> Tensor:
    """Runs one of the operations that src/core/graph/instructions.cpp lists."""
    recorder = current_call().recorder
    values = [constant(operand)._number_in_call() for operand in operands]
    result = recorder.apply(operation, values, numbers, function, ids, offsets, weights)
    return Tensor(recorder, result)


def elementwise(function: str, x: Operand) -> Tensor:
    return apply("map", [x], function=function)
