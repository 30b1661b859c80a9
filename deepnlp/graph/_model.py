from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import closing
from contextvars import ContextVar
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from deepnlp import _core
from deepnlp._base.counts import checked_seed
from deepnlp._base.devices import on_device, prepare_device
from deepnlp._base.errors import InputError
from deepnlp._base.estimator import Path, count_threads, encode_path, read_history
from deepnlp._base.locks import synchronized
from deepnlp._base.optimizers import Optimizer
from deepnlp._base.options import encode_options, read_options
from deepnlp._base.progress import Progress
from deepnlp._base.public import public
from deepnlp._base.ranks import current_ranks
from deepnlp.graph._calls import Call, call_of, current_call, running, setting
from deepnlp.graph._data import Examples
from deepnlp.graph._tensor import Tensor, to_matrix

Loss = Callable[..., Tensor]
Validation = tuple[Any, ...] | Callable[[], float]

_WEIGHTS, _TABLE, _BIAS = range(3)
_VALIDATION_BATCH = 1024

# While a model is being validated, its own thread sees the weights that are in training.
_validating: ContextVar[tuple[Model, _core.GraphModel] | None] = ContextVar(
    "validating", default=None
)


@public("deepnlp.graph")
class Parameter(Tensor):
    """A matrix that a :class:`Model` learns. Use it as a tensor in any of that model's calls."""

    def __init__(self, model: Model, index: int, name: str, shape: tuple[int, int]) -> None:
        self._model = model
        self._index = index
        self.name = name
        self.shape = shape

    def _number_in_call(self) -> int:
        call = current_call()
        if call.model is not self._model:
            raise InputError(f"the parameter {self.name} belongs to another model")
        return call.recorder.parameter(self._index)[0]

    def numpy(self) -> NDArray[np.floating[Any]]:
        """A copy of its present value."""
        if call := call_of(self._model):
            return call.recorder.read(self._number_in_call())
        value: NDArray[np.floating[Any]] = self._model.evaluate(self.numpy)
        return value

    def assign(self, values: ArrayLike) -> None:
        """Replaces its value, for instance with pre-trained vectors."""
        matrix = to_matrix(values)
        if matrix.shape != self.shape or not np.isfinite(matrix).all():
            raise InputError(
                f"{self.name} needs finite values of shape {self.shape}, not {matrix.shape}"
            )
        self._model._require_idle()
        self._model._assigned[self._index] = matrix

    def __repr__(self) -> str:
        return f"<Parameter {self.name}, {self.shape[0]} x {self.shape[1]}>"


@public("deepnlp.graph")
class Model:
    """A set of parameters. The model's mathematics is a Python function of yours that uses them.

    A loss function takes a batch of each of the data's arrays or lists. It returns a tensor whose
    elements add up to the batch's loss, usually a column with one for each example. What is
    minimised and differentiated is the mean over examples.

    Parameters
    ----------
    random_state
        Seeds the first values, the shuffling, ``dropout`` and ``rng``.
    n_threads
        For the operations. By default, the cores that the process may use.
    device
        "cpu", or "cuda" for an NVIDIA GPU.
    """

    def __init__(
        self, *, random_state: int = 0, n_threads: int | None = None, device: str = "cpu"
    ) -> None:
        self.random_state: int = checked_seed(random_state)
        self.n_threads: int | None = n_threads
        self.device: str = device
        self._parameters: dict[str, Parameter] = {}
        self._declarations: list[tuple[str, int, int, int, float]] = []
        self._assigned: dict[int, NDArray[np.float32]] = {}
        self._native: _core.GraphModel | None = None
        self._built: int = 0  # How many of the parameters it has.
        self._training: bool = False

    # Parameters

    def weights(
        self, name: str, inputs: int, outputs: int, *, radius: float | None = None
    ) -> Parameter:
        """For ``x @ weights``. They start uniform within ``radius``, by default Glorot's."""
        return self._declare(name, _WEIGHTS, inputs, outputs, radius)

    def table(self, name: str, rows: int, cols: int, *, radius: float | None = None) -> Parameter:
        """For ``table[ids]``. It starts uniform within ``radius``, by default 0.1."""
        return self._declare(name, _TABLE, rows, cols, radius)

    def bias(self, name: str, cols: int, *, rows: int = 1) -> Parameter:
        """It starts at zero, and is exempt from ``l1`` and ``l2``."""
        return self._declare(name, _BIAS, rows, cols, None)

    def _declare(
        self, name: str, role: int, rows: int, cols: int, radius: float | None
    ) -> Parameter:
        """Asking again for a parameter gives the same one, so one function can build a model or
        attach to a loaded one."""
        if not isinstance(name, str) or not name:
            raise InputError(f"a parameter's name must be a string, not {name!r}")
        sizes_fit = all(isinstance(size, Integral) and size > 0 for size in (rows, cols))
        if not sizes_fit or int(rows) * int(cols) >= 2**31:
            raise InputError(f"{name} must hold from 1 to 2**31 - 1 numbers, not {rows} x {cols}")
        if radius is not None and not (isinstance(radius, Real) and 0 <= radius < 1e38):
            raise InputError(f"radius must be a number, 0 or more, not {radius!r}")
        wanted = (name, role, int(rows), int(cols))
        if name not in self._parameters:
            self._require_idle()
            self._parameters[name] = Parameter(self, len(self._declarations), name, wanted[2:])
            self._declarations.append((*wanted, -1 if radius is None else radius))
        known = self._parameters[name]
        if self._declarations[known._index][:4] != wanted:
            raise InputError(f"the model already has {known}, of another kind or shape")
        return known

    @property
    def parameters(self) -> dict[str, Parameter]:
        return dict(self._parameters)

    def _require_idle(self) -> None:
        if self._training or call_of(self):
            raise InputError("the model is running; add or assign parameters beforehand")

    def _current(self) -> _core.GraphModel:
        if call_of(self):
            raise InputError("the model is already running; call the function, and use .numpy()")
        validating = _validating.get()
        if validating is not None and validating[0] is self:
            return validating[1]
        if self._native is None or self._assigned or self._built < len(self._declarations):
            self._native = _core.GraphModel(
                self._declarations, self.random_state, self._native, self._assigned
            )
            self._assigned, self._built = {}, len(self._declarations)
        return self._native

    # Running

    def evaluate(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Calls the function without dropout, and gives its tensor, or tuple of them, as NumPy."""

        def run(recorder: _core.Recorder) -> Any:
            with setting(running, Call(recorder, self)):
                return _to_numpy(function(*arguments))

        current = self._current()
        placed = on_device(current, self.device)
        if self._native is current:
            self._native = placed
        return placed.evaluate(run, count_threads(self.n_threads), self.random_state)

    def gradients(
        self, loss: Loss, *data: Any, dtype: Literal["float32", "float64"] = "float32"
    ) -> dict[str, NDArray[np.floating[Any]]]:
        """The gradient of the mean loss for each parameter, with all the data as one batch."""
        if dtype not in ("float32", "float64"):
            raise InputError(f'dtype must be "float32" or "float64", not {dtype!r}')
        is_exact = dtype == "float64"
        session = _core.Session.reference() if is_exact else self._session(b"", Progress(False))
        training = self._begin(session, {}, loss, Examples(data))
        return dict(zip(self._parameters, training.gradients(), strict=True))

    def check_gradients(self, loss: Loss, *data: Any) -> dict[str, float]:
        """For each parameter, the largest relative gap between its gradient and finite differences.

        It works in float64, on up to 40 elements of each and one random direction, calling the loss
        twice for each, so give it a few examples. Expect under 1e-6, unless you cut a gradient.
        """
        training = self._begin(_core.Session.reference(), {}, loss, Examples(data))
        return dict(zip(self._parameters, training.check_gradients(), strict=True))

    @synchronized
    def fit(
        self,
        loss: Loss,
        *data: Any,
        epochs: int | None = None,
        batch_size: int | None = None,
        optimizer: str | Optimizer | None = None,
        learning_rate: float | None = None,
        l1: float | None = None,
        l2: float | None = None,
        validation: Validation | None = None,
        patience: int | None = None,
        checkpoint: Path | None = None,
        verbose: bool | None = None,
    ) -> Model:
        """Trains from the present values. By default: Adam at 0.003, 10 epochs, batches of 32.

        ``validation`` is a tuple like ``data``, whose score is minus its mean loss, or a function
        that returns a score, higher being better. The rest is as for the built-in models.
        """
        self._require_idle()
        options = {
            "epochs": epochs,
            "batch_size": batch_size,
            "optimizer": optimizer,
            "learning_rate": learning_rate,
            "l1": l1,
            "l2": l2,
            "patience": patience,
        }
        examples = Examples(data)
        path = b"" if checkpoint is None else encode_path(checkpoint)
        validate = None if validation is None else self._validator(loss, validation)
        with closing(Progress(verbose)) as progress:
            session = self._session(path, progress)
            fingerprint = examples.fingerprint() if path else 0
            training = self._begin(session, options, loss, examples, fingerprint, validate)
            self._training = True
            try:
                trained: Any = training.run()
            finally:
                self._training = False
        self._native = trained
        return self

    def _session(self, checkpoint: bytes, progress: Progress) -> _core.Session:
        threads = count_threads(self.n_threads)
        device = prepare_device(self.device)
        return _core.Session(device, threads, checkpoint, progress, current_ranks.get())

    def _begin(
        self,
        session: _core.Session,
        options: dict[str, Any],
        loss: Loss,
        examples: Examples,
        fingerprint: int = 0,
        validate: Callable[[_core.GraphModel], float] | None = None,
    ) -> _core.Training:
        if not callable(loss):
            raise InputError(f"the loss must be a function, not {type(loss).__name__}")

        def run(recorder: _core.Recorder, indices: NDArray[np.int32]) -> int:
            with setting(running, Call(recorder, self)):
                result = loss(*examples.batch(indices))
                if not isinstance(result, Tensor):
                    raise InputError(f"the loss must return a tensor, not {type(result).__name__}")
                return result._number_in_call()

        encoded = encode_options({**options, "random_state": self.random_state})
        return _core.train_graph(
            session, encoded, self._current(), examples.count, fingerprint, run, validate
        )

    def _validator(self, loss: Loss, validation: Validation) -> Callable[[_core.GraphModel], float]:
        if not callable(validation) and not isinstance(validation, tuple):
            raise InputError("validation must be a tuple like the data, or a function")
        held_out = Examples(() if callable(validation) else validation)

        def mean_loss() -> float:
            starts = range(_VALIDATION_BATCH, held_out.count, _VALIDATION_BATCH)
            batches = map(held_out.batch, np.split(np.arange(held_out.count), starts))
            total = sum(float(self.evaluate(loss, *batch).sum()) for batch in batches)
            return total / held_out.count

        def validate(native: _core.GraphModel) -> float:
            with setting(_validating, (self, native)):
                score = validation() if callable(validation) else -mean_loss()
            if not isinstance(score, Real) or math.isnan(score):
                raise InputError(f"the validation score must be a number, not {score!r}")
            return float(score)

        return validate

    @property
    def history_(self) -> list[dict[str, Any]]:
        """For each epoch so far, its number, mean training loss and validation score (or None)."""
        return read_history(self._current())

    # Files

    def save(self, path: Path) -> None:
        """Writes the parameters. :func:`deepnlp.load` opens them; the functions stay your code."""
        self._current().save(encode_path(path), self._notes())

    def to_bytes(self) -> bytes:
        return self._current().serialize(self._notes())

    def _notes(self) -> dict[str, str]:
        return {"options": encode_options({"random_state": self.random_state})}

    @classmethod
    def _from_native(cls, native: _core.GraphModel) -> Model:
        model = cls(random_state=read_options(native).get("random_state", 0))
        for name, role, rows, cols, _ in native.declarations:
            model._declare(name, role, rows, cols, None)
        model._native, model._built = native, len(model._declarations)
        return model

    def __getstate__(self) -> dict[str, Any]:
        native = self.to_bytes()
        return {**vars(self), "_native": native, "_training": False}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _native=_core.load_bytes(state["_native"]))


def _to_numpy(result: Any) -> Any:
    if isinstance(result, Tensor):
        return result.numpy()
    if isinstance(result, dict):
        return {key: _to_numpy(item) for key, item in result.items()}
    return type(result)(map(_to_numpy, result)) if type(result) in (tuple, list) else result
