"""The weighted median of each feature in each cluster, from columns that are sorted once."""

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.kernels.compile import frozen, kernel
from somlab.kernels.threads import map_ordered

_WORTH_THREADS = 200_000  # values


class SortedColumns:
    """The order of the rows by each feature."""

    def __init__(self, X: Floats, weights: Floats) -> None:
        self._X, self._weights = frozen(X), frozen(weights)
        self._even = bool(weights.min() == weights.max())
        step = 1 if X.size > _WORTH_THREADS else X.shape[1]
        self._groups = [slice(first, first + step) for first in range(0, X.shape[1], step)]
        self._orders = map_ordered(lambda group: frozen(X[:, group].T.copy().argsort(axis=1), np.int32), self._groups)

    def medians(self, labels: Ints, masses: Floats, centers: Floats) -> Floats:
        """Each cluster's medians, given its total weight. One of no weight keeps its centre."""
        medians, labels = centers.copy(), frozen(labels, np.int32)

        def fill(part: tuple[slice, Ints]) -> None:
            group, orders = part
            _fill_medians(
                self._X, self._weights, self._even, labels, masses, orders, group.start, masses.copy(), medians
            )

        map_ordered(fill, zip(self._groups, self._orders, strict=True))
        return medians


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
    for column in range(len(orders)):
        feature = first + column
        for j in range(len(seen)):
            seen[j] = 0
        for row in orders[column]:
            j = labels[row]
            before = seen[j]
            seen[j] += weights[0 if even else row]
            reached, passed = masses[j] * (0.5 - 1e-10), masses[j] * (0.5 + 1e-10)
            if (before <= passed) & (seen[j] > reached):
                if before <= reached:
                    medians[j, feature] = X[row, feature]
                elif seen[j] > passed:
                    medians[j, feature] = (medians[j, feature] + X[row, feature]) / 2
