"""The weighted median of each feature in each cluster, from columns that are sorted once."""

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.kernels.compile import frozen, kernel
from somlab.threads import map_ordered

_WORTH_THREADS = 200_000  # values; a scan of fewer is too short to share out
_GROUP = 5  # features that are scanned together, so that no running sum waits for the one before it
_SLACK = 1e-10  # of a cluster's weight, for rounding in its sums


class SortedColumns:
    """The order of the rows by each feature."""

    def __init__(self, X: Floats, weights: Floats) -> None:
        self._X, self._weights = frozen(X), frozen(weights)
        self._even = bool(weights.min() == weights.max())
        self._firsts = range(0, X.shape[1], _GROUP)
        self._threaded = X.size > _WORTH_THREADS
        self._orders = map_ordered(self._sort_group, self._firsts, self._threaded)

    def medians(self, labels: Ints, masses: Floats, centers: Floats) -> Floats:
        """Each cluster's medians, given its total weight. One of no weight keeps its centre."""
        medians, labels = centers.copy(), frozen(labels, np.uint8 if len(masses) <= 256 else np.int32)

        def fill(part: tuple[int, Ints]) -> None:
            first, orders = part
            seen = np.zeros((len(masses), orders.shape[1]))
            _fill_medians(self._X, self._weights, self._even, labels, masses, orders, first, seen, medians)

        map_ordered(fill, zip(self._firsts, self._orders, strict=True), self._threaded)
        return medians

    def _sort_group(self, first: int) -> Ints:
        columns = self._X[:, first : first + _GROUP].copy().T
        return frozen(np.stack([column.argsort().astype(np.int32) for column in columns], axis=1), np.int32)


@kernel
def _fill_medians(
    X: Floats,
    weights: Floats,
    even: bool,
    labels: Ints,
    masses: Floats,
    orders: Ints,
    first: int,
    seen: Floats,
    medians: Floats,
) -> None:
    """Midway between the first values at which half the weight is reached, and at which it is passed."""
    for rank in range(len(orders)):
        for column in range(orders.shape[1]):
            row = np.uint32(orders[rank, column])
            j = np.uint32(labels[row])
            before, weight = seen[j, column], weights[np.uint32(0) if even else row]
            after = seen[j, column] = before + weight
            # One rare branch: a test for either side of the middle would be mispredicted on every other row.
            if abs(before + after - masses[j]) <= weight + 4 * _SLACK * masses[j]:
                reached, passed = masses[j] * (0.5 - _SLACK), masses[j] * (0.5 + _SLACK)
                feature = first + column
                if before <= reached < after:
                    medians[j, feature] = X[row, feature]
                elif before <= passed < after:
                    medians[j, feature] = (medians[j, feature] + X[row, feature]) / 2
