from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from deepnlp import _core
from deepnlp._base.errors import InputError
from deepnlp._base.estimator import Fitted
from deepnlp._base.options import encode_options
from deepnlp._base.public import public
from deepnlp._data.arrays import to_floats
from deepnlp._models.classification.mlp import PretrainedPerceptron
from deepnlp._models.rows.row_estimator import Floats, SingleLayer

if TYPE_CHECKING:
    from typing_extensions import Self

Visible = Literal["binary", "gaussian"]


@public("deepnlp")
class RBM(SingleLayer[_core.Rbm]):
    """A restricted Boltzmann machine. A row's code is its hidden units' probabilities.

    Examples
    --------
    >>> X = 50 * [[1, 1, 0, 0], [0, 0, 1, 1]]
    >>> rbm = RBM(n_components=4).fit(X)
    >>> rbm.reconstruct([[1, 1, 0, 0]]).round().tolist()
    [[1.0, 1.0, 0.0, 0.0]]

    References
    ----------
    Hinton (2002), "Training products of experts by minimizing contrastive divergence".
    """

    _kind = "rbm"
    _first_weights = "rbm.weights"

    n_components: int | None = None
    visible: Visible | None = None
    k: int | None = None
    persistent: bool | None = None
    sparsity_target: float | None = None
    sparsity: float | None = None
    reconstruction: Literal["full", "sampled"] | None = None

    @classmethod
    def from_weights(cls, components: Any, intercept_visible: Any, intercept_hidden: Any) -> Self:
        """A binary machine from the attributes of those names, such as a BernoulliRBM's."""
        weights = to_floats(components, "components")
        visible = to_floats(intercept_visible, "intercept_visible")
        hidden = to_floats(intercept_hidden, "intercept_hidden")
        if weights.ndim != 2 or weights.shape != hidden.shape + visible.shape or not weights.size:
            raise InputError(
                "components must have a row for each hidden intercept and a column for each "
                f"visible one; the shapes are {weights.shape}, {hidden.shape} and {visible.shape}"
            )
        if not all(np.isfinite(values).all() for values in (weights, visible, hidden)):
            raise InputError("a weight is NaN or infinite")
        machine = cls(n_components=len(hidden), visible="binary")
        notes = {"options": encode_options(machine._saved_options())}
        machine._fitted = Fitted(_core.Rbm(weights.T, visible, hidden), notes)
        return machine

    @property
    def intercept_visible_(self) -> Floats:
        return self._native.parameter("rbm.visible_bias").ravel()

    @property
    def intercept_hidden_(self) -> Floats:
        return self._native.parameter("rbm.bias").ravel()

    def free_energy(self, X: Any) -> Floats:
        """For each row, minus its log-probability, up to a constant."""
        return self._native.free_energies(self._rows(X), self._threads())[:, 0]

    def pseudo_likelihood(self, X: Any) -> Floats:
        """For each row, the sum over its units of log P(the unit | the others).

        It is exact up to 1,024 columns. Beyond that, evenly spaced zeros stand for the rest.
        """
        return self._native.pseudo_likelihoods(self._rows(X), self._threads())[:, 0]

    def score_samples(self, X: Any) -> Floats:
        """The pseudo-likelihood, or with Gaussian visibles minus the reconstruction error."""
        is_binary = self.settings_["visible"] == "binary"
        return self.pseudo_likelihood(X) if is_binary else super().score_samples(X)

    def log_likelihood(
        self, X: Any, *, runs: int = 100, temperatures: int = 14_500, random_state: int = 0
    ) -> Floats:
        """Each row's log-probability in nats, by annealed importance sampling.

        The annealing starts from X's column means, so pass all the rows at once. Too few
        temperatures flatter the model: raise them until the result stops changing.
        """
        native, rows = self._native, self._rows(X)
        energies = native.free_energies(rows, self._threads())[:, 0]
        if len(rows) == 0:
            return energies
        options = {"runs": runs, "temperatures": temperatures, "random_state": random_state}
        with self._session() as session:
            return -energies - native.log_partition(session, encode_options(options), rows)

    def gibbs(
        self, X: Any, *, steps: int = 1, means: bool = False, random_state: int | None = None
    ) -> Floats:
        """Where a chain from each row ends. With ``means``, the last step gives expected values.

        Unless there is a ``random_state``, each call draws anew, so that calls can be chained.
        """
        if random_state is None:
            random_state = int(np.random.default_rng().integers(2**63))
        options = {"steps": steps, "means": means, "random_state": random_state}
        with self._session() as session:
            return self._native.gibbs(session, encode_options(options), self._rows(X))

    def sample(
        self, n_samples: int = 1, *, steps: int = 1000, means: bool = False, random_state: int = 0
    ) -> Floats:
        """Generates rows, each by a chain of its own."""
        return _sample(self, n_samples, steps, means, random_state)


@public("deepnlp")
class DBN(PretrainedPerceptron[_core.Dbn]):
    """A deep belief net: a stack of RBMs, which can then be fine-tuned as a classifier.

    The trainer's options, such as ``epochs`` and ``optimizer``, are for the fine-tuning.

    Examples
    --------
    >>> X = 50 * [[1, 1, 0, 0], [0, 0, 1, 1]]
    >>> y = ["left", "right"] + 98 * [None]
    >>> DBN(hidden=(16, 16)).fit(X, y).predict([[0, 0, 1, 1]]).tolist()
    ['right']

    References
    ----------
    Hinton, Osindero and Teh (2006), "A fast learning algorithm for deep belief nets".
    """

    _kind = "dbn"

    hidden: int | Sequence[int] | None = None
    visible: Visible | None = None
    k: int | None = None
    persistent: bool | None = None
    sparsity_target: float | None = None
    sparsity: float | None = None
    wake_sleep_epochs: int | None = None
    wake_sleep_learning_rate: float | None = None

    def sample(
        self, n_samples: int = 1, *, steps: int = 1000, means: bool = False, random_state: int = 0
    ) -> Floats:
        """Generates rows: Gibbs steps in the top two layers, and then one pass down."""
        return _sample(self, n_samples, steps, means, random_state)


def _sample(model: RBM | DBN, count: int, steps: int, means: bool, seed: int) -> Floats:
    options = {"n_samples": count, "steps": steps, "means": means, "random_state": seed}
    with model._session() as session:
        return model._native.sample(session, encode_options(options))
