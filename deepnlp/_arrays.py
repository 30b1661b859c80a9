from __future__ import annotations

import sys
from typing import Any

import numpy as np

from deepnlp import _core
from deepnlp._errors import InputError


def to_rows(X: Any) -> _core.Rows:
    """A 2-D array, data frame or SciPy sparse matrix. Sparse input stays sparse."""
    sparse = sys.modules.get("scipy.sparse")  # X cannot be sparse if nobody has imported this.
    is_sparse = sparse is not None and sparse.issparse(X)
    try:
        matrix: Any = X.tocsr() if is_sparse else np.asarray(X)
        if matrix.dtype.kind not in "biufO":
            raise TypeError(f"it holds {matrix.dtype.name}")
        with np.errstate(over="ignore"):  # The engine names the row.
            values = np.asarray(matrix.data if is_sparse else matrix, dtype=np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"X must be a table of numbers: {error}") from None
    if matrix.ndim != 2:
        raise InputError(f"X must have a row for each example; its shape is {matrix.shape}")
    if not is_sparse:
        return _core.Rows(values)
    if max(matrix.nnz, matrix.shape[1]) >= 2**31:
        raise InputError("a sparse X may have up to 2**31 - 1 columns and stored values")
    return _core.Rows(values, matrix.indices, matrix.indptr, matrix.shape[1])
