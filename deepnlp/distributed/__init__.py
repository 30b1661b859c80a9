"""Work on several processes or machines. It needs the extra named ``distributed``."""

from deepnlp._base.ranks import Ranks
from deepnlp.distributed._files import map_files
from deepnlp.distributed._mpi import mpi

__all__ = ["Ranks", "map_files", "mpi"]
