"""Each row's nearest prototypes, in one call."""

from numpy.typing import ArrayLike

from somlab.arrays import Floats, Ints
from somlab.kernels.compile import frozen
from somlab.kernels.rows import MemoryRows


def nearest(X: ArrayLike, prototypes: ArrayLike, metric: str = "euclidean", ranks: int = 1) -> tuple[Ints, Floats]:
    """The nearest prototype of each row, and its distance: squared if Euclidean, plain if Manhattan.

    With `ranks` above 1, both are (rows, ranks), nearest first. Ties go to the lowest label.
    Gaps (NaN) in rows are left out, and a row with nothing known gets the label -1 at distance 0.
    """
    return MemoryRows(frozen(X)).nearest(frozen(prototypes), metric, ranks)
