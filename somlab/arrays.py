"""Short names for array types, and blocks of rows that fit the cache."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]


def cache_slices(n_rows: int, n_columns: int, n_values: int = 1 << 16) -> list[slice]:
    """Blocks of about `n_values`, so that a block is still in the cache for the next step on it."""
    step = n_values // n_columns + 1
    return [slice(start, start + step) for start in range(0, n_rows, step)]
