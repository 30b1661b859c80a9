from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from deepnlp import _core
from deepnlp._errors import InputError
from deepnlp._ranks import current_ranks

_MOST_NUMBERS = 1 << 28  # MPI counts in 32 bits.


def _import_mpi() -> Any:
    try:
        from mpi4py import MPI
    except (ImportError, RuntimeError) as error:
        raise InputError(
            "training on several ranks needs an MPI library, and mpi4py from the extra named "
            f"distributed ({str(error).splitlines()[0]})"
        ) from None
    return MPI


class Ranks:
    """The processes of an MPI communicator. This one is number ``rank`` of ``size``."""

    def __init__(self, communicator: Any = None) -> None:
        self._mpi = _import_mpi()
        self._communicator = self._mpi.COMM_WORLD if communicator is None else communicator
        self.rank: int = self._communicator.rank
        self.size: int = self._communicator.size

        cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
        place = self._mpi.Get_processor_name(), cores
        sharers = self._communicator.allgather(place).count(place)
        self._threads = max(1, _core.available_threads() // sharers)

    # The engine calls these two; see src/core/base/cluster.h.

    def _add_up(self, memory: memoryview) -> None:
        numbers = memory.cast("f")
        for start in range(0, len(numbers), _MOST_NUMBERS):
            self._communicator.Allreduce(self._mpi.IN_PLACE, numbers[start : start + _MOST_NUMBERS])

    def _gather(self, own: bytes) -> list[bytes]:
        everyones: list[bytes] = self._communicator.allgather(own)
        return everyones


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
