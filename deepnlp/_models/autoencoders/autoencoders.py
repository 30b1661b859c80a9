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
class Autoencoder(SingleLayer[_core.RowModel]):
    """A hidden layer that learns to reconstruct its input. By default it is a denoising one.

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
class StackedAutoencoder(PretrainedPerceptron[_core.RowClassifier]):
    """Autoencoders, each on the codes of the one below, which can be fine-tuned as a classifier.

    The trainer's options, such as ``epochs`` and ``optimizer``, are for the fine-tuning.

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
class SparseCoder(SingleLayer[_core.RowModel]):
    """Learns a dictionary D. The code h of x minimises ``|x - h D|^2 + sparsity |h|_1``.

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
