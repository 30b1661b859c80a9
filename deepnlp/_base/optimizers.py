"""The classes of deepnlp.optim."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any, Literal

from deepnlp._base.errors import InputError
from deepnlp._base.public import public


@public("deepnlp.optim")
@dataclass(frozen=True, kw_only=True, repr=False)
class Optimizer:
    """The base of the classes below."""

    def _given(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if value is not None}

    def _to_options(self) -> dict[str, Any]:
        return {"name": type(self).__name__.lower(), **self._given()}

    @staticmethod
    def _from_options(options: dict[str, Any]) -> Optimizer:
        settings = dict(options)
        name = settings.pop("name", "adam")
        classes = {cls.__name__.lower(): cls for cls in (SGD, AdaGrad, Adam, LBFGS, CG)}
        if name not in classes:
            raise InputError(f"the optimizer must be one of {', '.join(classes)}, not {name!r}")
        for unknown in settings.keys() - {field.name for field in fields(classes[name])}:
            raise InputError(f"option {unknown} does not apply to the {name} optimizer")
        return classes[name](**settings)

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self._given().items())
        return f"{type(self).__name__}({arguments})"


@dataclass(frozen=True, kw_only=True, repr=False)
class _Stochastic(Optimizer):
    """What SGD, AdaGrad and Adam share.

    Parameters
    ----------
    learning_rate
        The rate at the start. Set it here or on the model, not both.
    schedule
        ``"linear"`` (the default) falls to zero over the run, ``"1/t"`` is
        ``rate * decay_after / max(t, decay_after)`` at ``t`` epochs, and ``"constant"`` stays.
    decay_after
        For ``"1/t"``, in epochs. Default 1.
    fan_in
        Divides each layer's rate by its number of inputs (``"full"``) or by the square root of
        that (``"sqrt"``). Default ``"none"``.
    clip_norm
        Rescales the whole gradient to at most this length; 0 turns that off.
    clip_value
        Clamps each component of the gradient to this size.
    average
        Ends with the mean of the weights over this last share of the run. Default 0.
    """

    learning_rate: float | None = None
    schedule: Literal["linear", "1/t", "constant"] | None = None
    decay_after: float | None = None
    fan_in: Literal["none", "sqrt", "full"] | None = None
    clip_norm: float | None = None
    clip_value: float | None = None
    average: float | None = None


@public("deepnlp.optim")
@dataclass(frozen=True, kw_only=True, repr=False)
class SGD(_Stochastic):
    """Stochastic gradient descent. By default the rate is 0.1 and ``momentum`` 0.9."""

    momentum: float | None = None


@public("deepnlp.optim")
@dataclass(frozen=True, kw_only=True, repr=False)
class AdaGrad(_Stochastic):
    """Duchi, Hazan and Singer (2011). Most models' rate is 0.05, and ``epsilon`` 1e-8."""

    epsilon: float | None = None


@public("deepnlp.optim")
@dataclass(frozen=True, kw_only=True, repr=False)
class Adam(_Stochastic):
    """Kingma and Ba (2015). The model chooses the rate and the betas; ``epsilon`` is 1e-8."""

    beta1: float | None = None
    beta2: float | None = None
    epsilon: float | None = None


@public("deepnlp.optim")
@dataclass(frozen=True, kw_only=True, repr=False)
class LBFGS(Optimizer):
    """Limited-memory BFGS on all the data at once, remembering ``memory`` steps (default 10).

    An epoch is one line search. Training ends when one lowers the loss by less than ``tolerance``
    (default 1e-6) of itself.
    """

    memory: int | None = None
    tolerance: float | None = None


@public("deepnlp.optim")
@dataclass(frozen=True, kw_only=True, repr=False)
class CG(Optimizer):
    """Polak-Ribiere conjugate gradients, with epochs and ``tolerance`` as in :class:`LBFGS`."""

    tolerance: float | None = None
