import numpy as np
from numpy.typing import NDArray

def parse_vectors(lines: list[str], out: NDArray[np.float32]) -> list[str]: ...
