"""Collobert and Weston's ranking window scorer, written with deepnlp.graph.

A window's word vectors side by side are x, and its score is s = u' tanh(W x + b). A copy with a
random centre word scores s_c, and the loss is max(0, 1 - s + s_c).
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deepnlp import WordVectors, graph, io, optim

WINDOW, DIM, HIDDEN = 3, 16, 32
Array = NDArray[Any]


def build(model: graph.Model, words: int) -> Callable[[Array, Array], graph.Tensor]:
    L = model.table("L", words, DIM)
    W = model.weights("W", WINDOW * DIM, HIDDEN)
    b = model.bias("b", HIDDEN)
    u = model.weights("u", HIDDEN, 1)

    def score(windows: Array) -> graph.Tensor:
        return graph.tanh(L[windows] @ W + b) @ u

    def loss(windows: Array, corrupted: Array) -> graph.Tensor:
        return graph.rectifier(1 - score(windows) + score(corrupted))

    return loss


def gradients_by_hand(model: graph.Model, windows: Array, corrupted: Array) -> dict[str, Array]:
    """With a = tanh(x W + b) and delta = dJ/ds u (1 - a^2), where dJ/ds is -1 for the true window
    and +1 for the corrupted one while the margin is violated:

    dJ/du = dJ/ds a        dJ/dW = x' delta        dJ/db = delta        dJ/dx = delta W'
    """
    L, W, b, u = (model.parameters[name].numpy().astype(np.float64) for name in "LWbu")
    inputs = [L[ids].reshape(len(ids), -1) for ids in (windows, corrupted)]
    hidden = [np.tanh(x @ W + b) for x in inputs]
    violated = 1 - hidden[0] @ u + hidden[1] @ u > 0

    total = {name: np.zeros(parameter.shape) for name, parameter in model.parameters.items()}
    for ids, x, a, sign in zip((windows, corrupted), inputs, hidden, (-1, 1), strict=True):
        d_score = sign * violated / len(ids)
        delta = d_score * u.T * (1 - a**2)
        total["u"] += a.T @ d_score
        total["W"] += x.T @ delta
        total["b"] += delta.sum(axis=0)
        np.add.at(total["L"], ids, (delta @ W.T).reshape(*ids.shape, DIM))
    return total


def corrupt(windows: Array, words: int, random: np.random.Generator) -> Array:
    """Replaces each centre word by another, never by itself."""
    corrupted = windows.copy()
    shifts = random.integers(1, words, len(windows))
    corrupted[:, WINDOW // 2] = (windows[:, WINDOW // 2] + shifts) % words
    return corrupted


def read_windows(path: Path) -> tuple[list[str], Array]:
    margin = ["<pad>"] * (WINDOW // 2)
    text = [word.lower() for words in io.read_conll(path)[0] for word in (*margin, *words)]
    vocabulary, ids = np.unique([*text, *margin], return_inverse=True)
    return vocabulary.tolist(), np.lib.stride_tricks.sliding_window_view(ids, WINDOW)


def main() -> None:
    vocabulary, windows = read_windows(Path(__file__).parent / "data" / "trips-train.conll")
    words = len(vocabulary)
    model = graph.Model()
    loss = build(model, words)

    # Each batch draws its own corrupted words.
    model.fit(
        lambda batch: loss(batch, corrupt(batch, words, graph.rng())),
        windows,
        optimizer=optim.AdaGrad(learning_rate=0.1),
        epochs=60,
    )
    print(
        f"loss {model.history_[0]['loss']:.3f} at first, {model.history_[-1]['loss']:.3f} at last"
    )

    batch = windows[:200], corrupt(windows[:200], words, np.random.default_rng(0))
    automatic = model.gradients(loss, *batch, dtype="float64")
    by_hand = gradients_by_hand(model, *batch)
    numeric = model.check_gradients(loss, *batch)
    print("   largest element   gap to the derivation   relative gap to finite differences")
    for name, gradient in automatic.items():
        gap = np.abs(gradient - by_hand[name]).max()
        print(f"{name}  {np.abs(gradient).max():15.1e}   {gap:21.1e}   {numeric[name]:34.1e}")

    vectors = WordVectors(vocabulary, model.parameters["L"].numpy())
    print("nearest to 'friday':", *(word for word, _ in vectors.most_similar("friday", k=4)))


if __name__ == "__main__":
    main()
