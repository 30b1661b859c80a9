from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from numbers import Real
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from deepnlp._base.errors import InputError
from deepnlp._base.estimator import Activation
from deepnlp._base.public import public
from deepnlp.graph._calls import current_call
from deepnlp.graph._tensor import (
    Operand,
    Tensor,
    apply,
    checked_axis,
    constant,
    elementwise,
    to_ids,
    to_matrix,
)


@public("deepnlp.graph")
def logistic(x: Operand) -> Tensor:
    """1 / (1 + exp(-x))"""
    return elementwise("logistic", x)


@public("deepnlp.graph")
def tanh(x: Operand) -> Tensor:
    return elementwise("tanh", x)


@public("deepnlp.graph")
def hard_tanh(x: Operand) -> Tensor:
    """x clamped to [-1, 1]"""
    return elementwise("hard-tanh", x)


@public("deepnlp.graph")
def softsign(x: Operand) -> Tensor:
    """x / (1 + |x|)"""
    return elementwise("softsign", x)


@public("deepnlp.graph")
def rectifier(x: Operand) -> Tensor:
    """max(x, 0), which is also the hinge."""
    return elementwise("rectifier", x)


@public("deepnlp.graph")
def softplus(x: Operand) -> Tensor:
    """log(1 + exp(x)), without overflow. The logistic loss of a margin m is softplus(-m)."""
    return elementwise("softplus", x)


@public("deepnlp.graph")
def exp(x: Operand) -> Tensor:
    return elementwise("exp", x)


@public("deepnlp.graph")
def log(x: Operand) -> Tensor:
    return elementwise("log", x)


@public("deepnlp.graph")
def sqrt(x: Operand) -> Tensor:
    return elementwise("sqrt", x)


@public("deepnlp.graph")
def maximum(x: Operand, y: Operand) -> Tensor:
    """Elementwise. Where the two are equal, y gets the gradient."""
    return apply("maximum", [x, y])


@public("deepnlp.graph")
def softmax(x: Operand) -> Tensor:
    """Along each row."""
    return apply("softmax", [x])


@public("deepnlp.graph")
def normalize(x: Operand) -> Tensor:
    """Each row divided by its length."""
    return apply("normalize", [x])


@public("deepnlp.graph")
def vecmat(vectors: Operand, matrices: Operand) -> Tensor:
    """Each row of k numbers times that row's own k x m matrix, given as k * m numbers by rows."""
    return apply("vecmat", [vectors, matrices])


@public("deepnlp.graph")
def dropout(x: Operand, rate: float) -> Tensor:
    """Zeroes a share of the elements and scales up the rest. In ``evaluate`` it does nothing."""
    if not isinstance(rate, Real):
        raise InputError(f"a dropout rate must be a number, not {rate!r}")
    return apply("dropout", [x], [rate])


@public("deepnlp.graph")
def stop_gradient(x: Operand) -> Tensor:
    return apply("stop_gradient", [x])


@public("deepnlp.graph")
def rng() -> np.random.Generator:
    """Random numbers for this batch. They follow ``random_state``, survive a checkpoint, and stand
    still during a gradient check."""
    return np.random.default_rng(current_call().recorder.next_seed())


@public("deepnlp.graph")
def concatenate(parts: Sequence[Operand], axis: int = 1) -> Tensor:
    """Side by side, or with axis 0 one below another."""
    if isinstance(parts, Tensor) or len(parts) == 0:
        raise InputError("concatenate needs a list of at least one tensor")
    if len(parts) == 1:
        return constant(parts[0])
    middle = len(parts) // 2  # By halves, so that an element is copied only log n times.
    halves = [concatenate(parts[:middle], axis), concatenate(parts[middle:], axis)]
    return apply(("stack", "concatenate")[checked_axis(axis)], halves)


@public("deepnlp.graph")
def affine(
    x: Any,
    weights: Operand,
    bias: Operand | None = None,
    activation: Activation | Literal["softplus", "identity"] = "identity",
) -> Tensor:
    """activation(x @ weights + bias) in one pass. x may be a SciPy sparse matrix."""
    if not isinstance(activation, str):
        raise InputError(f'activation must be a name such as "tanh", not {activation!r}')
    layer = [constant(weights), *([] if bias is None else [constant(bias)])]
    if not hasattr(x, "tocsr"):
        return apply("affine", [x, *layer], function=activation)
    rows = x.tocsr()
    if rows.shape[1:] != layer[0].shape[:1]:
        raise InputError(
            f"a product needs n x k by k x m, but got {rows.shape} and {layer[0].shape}"
        )
    ids, offsets = to_ids(rows.indices, "columns"), to_ids(rows.indptr, "offsets")
    values = _weights(rows.data)
    return apply("bag_sum", layer, function=activation, ids=ids, offsets=offsets, weights=values)


def _weights(values: Sequence[float]) -> NDArray[np.float32]:
    return to_matrix(values).ravel() if len(values) else np.empty(0, np.float32)


def _offsets(lengths: ArrayLike) -> NDArray[np.int32]:
    return to_ids(np.cumsum([0, *to_ids(lengths, "lengths").ravel()]), "lengths")


def _lengths(lists: Any) -> list[int]:
    try:
        return [len(items) for items in lists]
    except TypeError:
        raise InputError("expected a list for each bag") from None


@public("deepnlp.graph")
def bag_sum(table: Operand, bags: Any, weights: Any = None) -> Tensor:
    """Row i is the sum of the table's rows ``bags[i]``, each times its number in ``weights[i]``.

    Bags may differ in size, or be empty.
    """
    lengths = _lengths(bags)
    if weights is not None and _lengths(weights) != lengths:
        raise InputError("weights must have a number for each member of each bag")
    ids = to_ids(list(chain.from_iterable(bags)), "row numbers")
    factors = _weights([] if weights is None else list(chain.from_iterable(weights)))
    return apply("bag_sum", [table], ids=ids, offsets=_offsets(lengths), weights=factors)


@public("deepnlp.graph")
def softmax_loss(scores: Operand, labels: ArrayLike) -> Tensor:
    """A column of -log softmax(scores[i])[labels[i]]."""
    return apply("softmax_loss", [scores], ids=to_ids(labels, "labels"))


@public("deepnlp.graph")
def crf_loss(scores: Operand, transitions: Operand, tags: ArrayLike, lengths: ArrayLike) -> Tensor:
    """The negative log-likelihood of a linear-chain CRF, summed over sequences.

    The sequences lie end to end in the rows of ``scores`` and in ``tags``. For k tags,
    ``transitions`` is (k + 1) x (k + 1), from by to, with row and column 0 for the boundary.
    In float32 a transition counts as at most 50 below the best one, so one that is to be ruled out
    stays so only while the scores differ by well under that.
    """
    return apply(
        "chain_loss", [scores, transitions], ids=to_ids(tags, "tags"), offsets=_offsets(lengths)
    )
