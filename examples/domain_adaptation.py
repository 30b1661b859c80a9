"""Sentiment across domains, after Glorot, Bordes and Bengio (2011). It needs scikit-learn.

    python examples/domain_adaptation.py FOLDER

FOLDER holds DOMAIN_train.svmlight and DOMAIN_test.svmlight, plain or compressed, for each domain.
One denoising autoencoder learns from all their rows, without labels. A linear SVM then learns from
the codes of one domain's training rows, and is tested on every domain.
"""

import sys
from collections.abc import Callable
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.datasets import load_svmlight_files
from sklearn.model_selection import GridSearchCV
from sklearn.svm import LinearSVC

from deepnlp import Autoencoder, metrics

Part = tuple[Any, Any]


def read_domains(folder: Path) -> tuple[list[str], list[Part], list[Part]]:
    """The names, training parts and test parts. A row says only which terms occur."""
    paths = [sorted(folder.glob(f"*_{part}.svmlight*")) for part in ("train", "test")]
    names, tested = ([path.name.rpartition("_")[0] for path in some] for some in paths)
    if len(names) < 2 or names != tested:
        sys.exit(f"{folder} needs a training file and a test file for each of two or more domains")
    arrays = load_svmlight_files([*paths[0], *paths[1]], zero_based=True)
    parts = [
        ((X > 0).astype(np.float32), y) for X, y in zip(arrays[::2], arrays[1::2], strict=True)
    ]
    return names, parts[: len(names)], parts[len(names) :]


def errors(encode: Callable[[Any], Any], train: list[Part], test: list[Part]) -> NDArray[Any]:
    """By source and target. The SVM's C is chosen within the source."""
    search = GridSearchCV(LinearSVC(dual=False), {"C": np.logspace(-4, -1, 7)}, cv=3)
    targets = [(encode(X), y) for X, y in test]
    table = []
    for X, y in train:
        search.fit(encode(X), y)
        table.append([1 - search.score(*target) for target in targets])
    return np.array(table)


def main(folder: Path) -> None:
    names, train, test = read_domains(folder)
    autoencoder = Autoencoder(n_components=1000, corruption=0.6, reconstruction="sampled")
    autoencoder.set_params(epochs=10, batch_size=32)
    autoencoder.fit(sparse.vstack([X for X, _ in train + test]))

    words = errors(lambda X: X, train, test)
    codes = errors(autoencoder.transform, train, test)
    baseline = words.diagonal()
    before, after = (100 * metrics.transfer_loss(table, baseline) for table in (words, codes))

    print(f"{'Transfer loss, in points':30}{'words':>8}{'codes':>8}")
    pairs = list(permutations(range(len(names)), 2))
    for pair in pairs:
        title = " to ".join(names[domain] for domain in pair)
        print(f"{title:30}{before[pair]:8.1f}{after[pair]:8.1f}")
    for ratio in (metrics.transfer_ratio, metrics.in_domain_ratio):
        print(f"{ratio.__name__:30}{ratio(words, baseline):8.2f}{ratio(codes, baseline):8.2f}")
    wins = sum(after[pair] < before[pair] for pair in pairs)
    print(f"The codes lose less on {wins} of {len(pairs)} pairs.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
