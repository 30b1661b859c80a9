from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from deepnlp._base.public import public
from deepnlp._base.ranks import Ranks, current_ranks


@public("deepnlp.distributed")
@contextmanager
def mpi(communicator: Any = None) -> Iterator[Ranks]:
    """Within this block, the ranks of an mpi4py communicator train each model together.

    It is by default ``COMM_WORLD``. Every rank makes the same calls with the same data and options,
    and gets the model. ``batch_size`` is for each rank. Rank 0 alone shows progress and writes the
    checkpoint, and should be the one to save.
    """
    ranks = Ranks(communicator)
    token = current_ranks.set(ranks if ranks.size > 1 else None)
    try:
        yield ranks
    finally:
        current_ranks.reset(token)
