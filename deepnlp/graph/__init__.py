"""Write a model in Python on the engine's operations, differentiate it and train it.

>>> import numpy as np
>>> from deepnlp import graph
>>> model = graph.Model()
>>> w, b = model.weights("w", 1, 1), model.bias("b", 1)
>>> def loss(x, y):
...     return (x @ w + b - y) ** 2
>>> x = np.array([[0.0], [1.0], [2.0]])
>>> _ = model.fit(loss, x, 3 * x + 1, optimizer="lbfgs")
>>> round(w.numpy().item(), 2), round(b.numpy().item(), 2)
(3.0, 1.0)
"""

from deepnlp._base.options import TracedCell
from deepnlp.graph._model import Model, Parameter
from deepnlp.graph._operations import (
    affine,
    bag_sum,
    concatenate,
    crf_loss,
    dropout,
    exp,
    hard_tanh,
    log,
    logistic,
    maximum,
    normalize,
    rectifier,
    rng,
    softmax,
    softmax_loss,
    softplus,
    softsign,
    sqrt,
    stop_gradient,
    tanh,
    vecmat,
)
from deepnlp.graph._tensor import Tensor, constant

__all__ = [
    "Model",
    "Parameter",
    "Tensor",
    "TracedCell",
    "affine",
    "bag_sum",
    "concatenate",
    "constant",
    "crf_loss",
    "dropout",
    "exp",
    "hard_tanh",
    "log",
    "logistic",
    "maximum",
    "normalize",
    "rectifier",
    "rng",
    "softmax",
    "softmax_loss",
    "softplus",
    "softsign",
    "sqrt",
    "stop_gradient",
    "tanh",
    "vecmat",
]
