"""Training as one of the processes that mpiexec has started."""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

# Open MPI's, and that of MPICH and Intel MPI. Slurm's srun sets the second with --mpi=pmi2.
_SIZE_VARIABLES = ("OMPI_COMM_WORLD_SIZE", "PMI_SIZE")


def is_one_of_several() -> bool:
    return any(os.environ.get(name, "1") != "1" for name in _SIZE_VARIABLES)


def _explain_termination() -> None:
    """On a thread, since Python's handlers cannot run while MPI waits for a rank that is gone."""
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.signal(signal.SIGTERM, lambda *_: None)
    signal.set_wakeup_fd(writer)

    def wait() -> None:
        while os.read(reader, 1)[0] != signal.SIGTERM:
            pass
        os.write(
            2,
            b"deepnlp: stopped, because another rank ended or the job was cancelled; with "
            b"--checkpoint, the same command resumes after the last whole epoch\n",
        )
        os._exit(128 + signal.SIGTERM)

    threading.Thread(target=wait, daemon=True).start()


@contextmanager
def joined_ranks() -> Iterator[None]:
    if not is_one_of_several():
        yield
        return
    from deepnlp.distributed import mpi

    # MPI's farewell waits for all the ranks. One that fails leaves without it, which ends the job.
    os.environ["MPI4PY_RC_FINALIZE"] = "no"
    with mpi() as ranks, open(os.devnull, "w") as nowhere:
        _explain_termination()
        with redirect_stdout(sys.stdout if ranks.rank == 0 else nowhere):
            yield
    ranks._mpi.Finalize()
