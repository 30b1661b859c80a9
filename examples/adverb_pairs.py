"""Predicts the star ratings at which reviewers write an adverb-adjective pair, such as "so happy".

    python examples/adverb_pairs.py COUNTS.csv [VECTORS]

COUNTS.csv is imdb-reviewfield.ngrams.csv of de Marneffe, Manning and Potts (2010), with the columns
Token, Rating, TokenCount and RatingWideCount. The task is that of Socher, Huval, Manning and Ng
(2012), who had far more pairs. These 55 need a strong penalty, and are too few to rank the cells.
"""

import csv
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from deepnlp import Tree, TreeClassifier, WordVectors, io, metrics

RATINGS = 10
LEAST_COUNT = 50
FOLDS = 10
CELLS: tuple[Literal["plain", "matrix-vector"], ...] = ("plain", "matrix-vector")


def read_pairs(path: Path) -> tuple[list[Tree], NDArray[np.float64]]:
    """A pair's distribution is of its frequency at each rating, as some ratings have more text."""
    frequencies: dict[str, list[float]] = defaultdict(lambda: [0.0] * RATINGS)
    counts: Counter[str] = Counter()
    with path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            phrase, count = row["Token"], int(row["TokenCount"])
            frequencies[phrase][int(row["Rating"]) - 1] = count / int(row["RatingWideCount"])
            counts[phrase] += count
    pairs = [pair for pair in counts if counts[pair] >= LEAST_COUNT and len(pair.split()) == 2]
    table = np.array([frequencies[pair] for pair in pairs])
    return [Tree(None, pair.split()) for pair in pairs], table / table.sum(axis=1, keepdims=True)


def held_out_predictions(
    model: TreeClassifier | None, pairs: list[Tree], shares: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Without a model, the mean of the other folds' distributions."""
    predicted = np.empty_like(shares)
    everything = np.random.default_rng(0).permutation(len(pairs))
    for test in np.array_split(everything, FOLDS):
        train = np.setdiff1d(everything, test)
        if model is None:
            predicted[test] = shares[train].mean(axis=0)
        else:
            model.fit([pairs[at] for at in train], shares[train])
            predicted[test] = model.predict_proba([pairs[at] for at in test])
    return predicted


def main(path: Path, vectors: WordVectors | None = None) -> None:
    pairs, shares = read_pairs(path)
    models: dict[str, TreeClassifier | None] = {"The mean distribution": None}
    for cell in CELLS:
        models[cell] = TreeClassifier(cell=cell, vectors=vectors, epochs=30, l2=3e-3)
    print(f"Mean KL divergence on {len(pairs)} pairs, in {FOLDS} folds")
    for name, model in models.items():
        predicted = held_out_predictions(model, pairs, shares)
        print(f"{name:24}{metrics.kl_divergence(shares, predicted):.4f}")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), *map(io.read_vectors, sys.argv[2:]))
