"""Work on several processes or machines. It needs the extra named ``distributed``."""

from deepnlp.distributed._files import map_files
from deepnlp.distributed._mpi import Ranks, mpi

__all__ = ["Ranks", "map_files", "mpi"]
