"""Which source of row blocks serves an input."""

import sys
from typing import Any

from somlab.errors import InputError
from somlab.kernels.rows import Rows


def is_out_of_core(X: object) -> bool:
    """Whether `X` is a source of rows or a Dask array, and so must not be turned into one array."""
    dask_array = sys.modules.get("dask.array")
    return isinstance(X, Rows) or (dask_array is not None and isinstance(X, dask_array.Array))


def as_rows(X: Any, weights: Any = None) -> Rows:
    """The source for an input that `is_out_of_core`. Values are not checked: see `Rows.then`."""
    if isinstance(X, Rows):
        if weights is not None:
            raise InputError("A stream carries its own weights: let it yield pairs of rows and weights.")
        return X
    from somlab.kernels.dask_rows import DaskRows

    return DaskRows(X, weights)
