"""Gaps in rows. A NaN is unknown, so it is left out of distances and means (Kohonen's rule)."""

import numpy as np

from somlab.arrays import Floats, Ints


def holds_gaps(X: Floats) -> bool:
    return bool(np.isnan(X.min(initial=0)))


def count_gaps(X: Floats) -> Ints:
    """The number of gaps in each row."""
    return np.einsum("ij->i", np.isnan(X), dtype=np.int32)


def fill_gaps(X: Floats, values: Floats) -> Floats:
    """`X` with `values` in its gaps: one for each feature, or for each row and feature."""
    return np.where(np.isnan(X), values, X)


def gap_patterns(X: Floats) -> Ints:
    """A number for each feature: 0 if it has no gaps, and else the same for features with gaps in the same rows."""
    numbers = {bytes(-(-len(X) // 8)): 0}
    columns = np.packbits(np.ascontiguousarray(np.isnan(X).T), axis=1)
    return np.array([numbers.setdefault(column.tobytes(), len(numbers)) for column in columns], np.intp)
