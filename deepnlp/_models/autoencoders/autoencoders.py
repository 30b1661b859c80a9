from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from deepnlp import _core
from deepnlp._base.estimator import Activation
from deepnlp._base.public import public
from deepnlp._models.classification.mlp import PretrainedPerceptron
from deepnlp._models.rows.row_estimator import Floats, SingleLayer
from deepnlp.optim import Optimizer

Loss = Literal["cross-entropy", "squared"]
Noise = Literal["masking", "gaussian", "salt-and-pepper"]
Reconstruction = Literal["full", "sampled"]


@public("deepnlp")
class Autoencoder(SingleLayer[_core.Autoencoder]):
    """A hidden layer that learns to reconstruct its input. By default it is a denoising one.

    It also takes the options of :class:`Estimator`.

    Parameters
    ----------
    n_components
        Hidden units. Default 256.
    activation
        "rectifier" (the default), "logistic", "tanh" or "linear".
    tied
        Decode with the encoder's weights. Default True.
    loss
        "cross-entropy", the default for values from 0 to 1, or "squared".
    noise
        "masking" (the default) zeroes inputs, "salt-and-pepper" sets them to the data's lowest or
        highest value, and "gaussian" adds to them.
    corruption
        The share of the inputs corrupted, or the Gaussian's deviation. Default 0.25.
    sparsity
        The weight of an L1 penalty on the codes. Default 0, or 3 with a target.
    sparsity_target
        Penalise instead the divergence of each logistic unit's mean from this.
    contraction
        The weight of the squared Jacobian of the code. Default 0.
    reconstruction
        "sampled" decodes only a row's non-zeros and about as many of its zeros, weighted so that
        the loss is unbiased. Use it for wide sparse data. Default "full".
    batch_size
        Rows in a step. Default 64, or fewer for small data.

    Examples
    --------
    >>> X = 50 * [[1, 1, 1, 0, 0, 0], [0, 0, 0, 1, 1, 1]]
    >>> Autoencoder(n_components=8).fit(X).reconstruct([[1, 0, 1, 0, 0, 0]]).round().tolist()
    [[1.0, 1.0, 1.0, 0.0, 0.0, 0.0]]

    References
    ----------
    Vincent, Larochelle, Bengio and Manzagol (2008), "Extracting and composing robust features with
    denoising autoencoders".
    """

    _kind = "autoencoder"
    _first_weights = "encoder.weights"

    def __init__(
        self,
        *,
        n_components: int | None = None,
        activation: Literal["rectifier", "logistic", "tanh", "linear"] | None = None,
        tied: bool | None = None,
        loss: Loss | None = None,
        noise: Noise | None = None,
        corruption: float | None = None,
        sparsity: float | None = None,
        sparsity_target: float | None = None,
        contraction: float | None = None,
        reconstruction: Reconstruction | None = None,
        epochs: int | None = None,
        batch_size: int | None = None,
        optimizer: str | Optimizer | None = None,
        learning_rate: float | None = None,
        l1: float | None = None,
        l2: float | None = None,
        patience: int | None = None,
        random_state: int | None = 0,
        n_threads: int | None = None,
        device: str = "cpu",
        verbose: bool | None = None,
    ) -> None:
        self._store_options(locals())


@public("deepnlp")
class StackedAutoencoder(PretrainedPerceptron[_core.StackedAutoencoder]):
    """Autoencoders, each on the codes of the one below, which can be fine-tuned as a classifier.

    It takes the options from ``tied`` to ``reconstruction`` as :class:`Autoencoder` does; ``loss``
    and ``reconstruction`` are the first layer's. Those of :class:`Estimator` are for fine-tuning.

    Parameters
    ----------
    hidden
        The width of each hidden layer. Default (256, 256).
    pretrain_epochs
        Passes for each layer. Default 10, or more for small data. 0 skips pre-training.
    pretrain_learning_rate
        Adam's rate in pre-training. Default 0.001.
    dropout
        The share of hidden units dropped in fine-tuning. Default 0.2.
    input_dropout
        The same for the inputs. Default 0.

    Examples
    --------
    >>> X = 50 * [[1, 1, 0, 0], [0, 0, 1, 1]]
    >>> StackedAutoencoder(hidden=(16, 8)).fit_transform(X).shape
    (100, 8)

    References
    ----------
    Vincent, Larochelle, Lajoie, Bengio and Manzagol (2010), "Stacked denoising autoencoders".
    """

    _kind = "stacked-autoencoder"

    def __init__(
        self,
        *,
        hidden: int | Sequence[int] | None = None,
        activation: Activation | None = None,
        tied: bool | None = None,
        loss: Loss | None = None,
        noise: Noise | None = None,
        corruption: float | None = None,
        sparsity: float | None = None,
        sparsity_target: float | None = None,
        contraction: float | None = None,
        reconstruction: Reconstruction | None = None,
        pretrain_epochs: int | None = None,
        pretrain_learning_rate: float | None = None,
        epochs: int | None = None,
        batch_size: int | None = None,
        optimizer: str | Optimizer | None = None,
        learning_rate: float | None = None,
        l1: float | None = None,
        l2: float | None = None,
        dropout: float | None = None,
        input_dropout: float | None = None,
        patience: int | None = None,
        random_state: int | None = 0,
        n_threads: int | None = None,
        device: str = "cpu",
        verbose: bool | None = None,
    ) -> None:
        self._store_options(locals())


@public("deepnlp")
class SparseCoder(SingleLayer[_core.SparseCoder]):
    """Learns a dictionary D. The code h of x minimises ``|x - h D|^2 + sparsity |h|_1``.

    It also takes the options of :class:`Estimator`.

    Parameters
    ----------
    n_components
        Atoms in the dictionary. Default 128.
    sparsity
        The weight of the L1 penalty. By default, twice the root mean square of the data. A larger
        one gives fewer non-zeros, and at some point none.
    iterations
        Rounds of ISTA for each code. Default 100.
    predictive
        Also learn one layer that predicts the codes, and encode by it alone, which is much faster.
    alpha
        The weight of that prediction's squared error. Default 1.
    batch_size
        Rows in a step. Default 64, or fewer for small data.

    Examples
    --------
    >>> X = 50 * [[3, 4, 0, 0], [0, 0, 4, 3]]
    >>> codes = SparseCoder(n_components=2, sparsity=1).fit_transform(X)
    >>> sorted(abs(codes[0]).round(1).tolist())
    [0.0, 4.5]

    References
    ----------
    Kavukcuoglu, Ranzato and LeCun (2008), "Fast inference in sparse coding algorithms with
    applications to object recognition".
    """

    _kind = "sparse-coder"
    _first_weights = "dictionary"

    def __init__(
        self,
        *,
        n_components: int | None = None,
        sparsity: float | None = None,
        iterations: int | None = None,
        predictive: bool | None = None,
        alpha: float | None = None,
        epochs: int | None = None,
        batch_size: int | None = None,
        optimizer: str | Optimizer | None = None,
        learning_rate: float | None = None,
        l1: float | None = None,
        l2: float | None = None,
        patience: int | None = None,
        random_state: int | None = 0,
        n_threads: int | None = None,
        device: str = "cpu",
        verbose: bool | None = None,
    ) -> None:
        self._store_options(locals())

    @property
    def components_(self) -> Floats:
        """The dictionary, with an atom of unit length in each row."""
        atoms = super().components_
        atoms /= np.linalg.norm(atoms, axis=1, keepdims=True) + 1e-10
        return atoms

    def score_samples(self, X: Any) -> Floats:
        """Minus what each row's code minimises."""
        return super().score_samples(X)
