"""The processes with which this one trains, inside a block of ``distributed.mpi``."""

from __future__ import annotations

import os
from contextvars import ContextVar
from typing import Any

from deepnlp import _core
from deepnlp._base.errors import InputError
from deepnlp._base.public import public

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


@public("deepnlp.distributed")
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


current_ranks: ContextVar[Ranks | None] = ContextVar("ranks", default=None)
