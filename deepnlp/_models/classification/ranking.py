from __future__ import annotations

from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ranking = list[tuple[Any, float]]


def rank_labels(
    shares: NDArray[np.float32], labels: NDArray[Any], k: int, threshold: float
) -> list[Ranking]:
    """For each row, the labels of its ``k`` highest shares that reach the threshold."""
    columns = np.argpartition(-shares, min(k, len(labels)) - 1, axis=1)[:, :k]
    ranks = np.lexsort((columns, -np.take_along_axis(shares, columns, axis=1)))
    columns = np.take_along_axis(columns, ranks, axis=1)
    highest = np.take_along_axis(shares, columns, axis=1)
    reached = highest >= threshold
    pairs = zip(labels[columns[reached]].tolist(), highest[reached].tolist(), strict=True)
    return [list(islice(pairs, count)) for count in reached.sum(axis=1).tolist()]
