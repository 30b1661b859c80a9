"""The processes with which this one trains, inside a block of ``distributed.mpi``."""

from __future__ import annotations

from contextvars import ContextVar
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from deepnlp.distributed import Ranks

current_ranks: ContextVar[Ranks | None] = ContextVar("ranks", default=None)
