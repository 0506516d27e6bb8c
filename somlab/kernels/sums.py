"""Float64 loops over a block of rows: sums by label, and distances to given prototypes."""

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.kernels.compile import kernel
from somlab.kernels.simd import prefetch

COUNT, WEIGHT, SIZE, WEIGHT_GONE, SIZE_GONE = range(5)
_MOST_CANCELLATION = 1e4  # which leaves twelve of float64's sixteen digits
_ROWS_AT_A_GLANCE = 32  # compared in a few vector instructions; late in a fit, most such runs hold no row that moved
_RESIDUE = 1e-12  # of the weight taken out: what rounding leaves when the last row that knew a feature has gone


@kernel(fastmath=True)
def move_rows(
    X: Floats,
    weights: Floats,
    center: Floats,
    old: Ints,
    new: Ints,
    moved: Ints,
    sums: Floats,
    known: Floats,
    totals: Floats,
) -> bool:
    """Move rows whose label changed between the `sums` of (row - center). An `old` label of -1 means none yet.

    `known` is the weight behind each sum. It has no columns if the rows have no gaps.
    `totals` is (labels, 5): rows, weight and magnitude held, then weight and magnitude taken out.
    `moved` is working space, an entry a row.
    Returns False if what was taken out of a sum dwarfs what is left, which is then too inexact to use.
    """
    n_moved, n_features = 0, X.shape[1]
    for first in range(0, len(X), _ROWS_AT_A_GLANCE):
        positions, differences = range(np.uintp(first), np.uintp(min(first + _ROWS_AT_A_GLANCE, len(X)))), np.int32(0)
        for position in positions:
            differences = np.int32(differences | (old[position] ^ new[position]))
        if differences:
            for position in positions:
                moved[n_moved] = position
                n_moved += old[position] != new[position]
    for turn in range(n_moved):
        # The rows that moved lie far apart, so fetch them well ahead.
        row, ahead = np.uintp(moved[turn]), moved[min(turn + 12, n_moved - 1)]
        prefetch(weights, ahead)
        for start in range(ahead * n_features, ahead * n_features + min(n_features + 7, 64), 8):
            prefetch(X, start)
        source, target = old[row], new[row]
        if weights[row] == 0:
            continue
        weight, size = weights[row], 0.0
        for feature in range(n_features):
            value = 0.0 if np.isnan(X[row, feature]) else weight * (X[row, feature] - center[feature])
            sums[target, feature] += value
            size += abs(value)
        for feature in range(known.shape[1]):
            known[target, feature] += 0.0 if np.isnan(X[row, feature]) else weight
        totals[target, COUNT] += 1
        totals[target, WEIGHT] += weight
        totals[target, SIZE] += size
        if source >= 0:
            totals[source, COUNT] -= 1
            totals[source, WEIGHT] -= weight
            totals[source, SIZE] -= size
            totals[source, WEIGHT_GONE] += weight
            totals[source, SIZE_GONE] += size
            for feature in range(n_features):
                value = sums[source, feature]
                moved_out = value - weight * (X[row, feature] - center[feature])
                sums[source, feature] = value if np.isnan(moved_out) else moved_out
            for feature in range(known.shape[1]):
                known[source, feature] -= 0.0 if np.isnan(X[row, feature]) else weight
    exact = True
    for label in range(len(sums)):
        for feature in range(known.shape[1]):
            if known[label, feature] < _RESIDUE * totals[label, WEIGHT_GONE] or totals[label, COUNT] == 0:
                known[label, feature] = sums[label, feature] = 0
        if totals[label, COUNT] == 0:
            for feature in range(n_features):
                sums[label, feature] = 0
            for total in range(totals.shape[1]):
                totals[label, total] = 0
        exact &= totals[label, WEIGHT_GONE] <= _MOST_CANCELLATION * totals[label, WEIGHT]
        exact &= totals[label, SIZE_GONE] <= _MOST_CANCELLATION * totals[label, SIZE]
    return exact


@kernel
def settle_means(
    sums: Floats, weights: Floats, old: Floats, first: int, least: float, low: Floats, high: Floats, means: Floats
) -> None:
    """Divide `sums` by `weights`, which may be one column, into the columns of `means` from `first` on.

    Where a weight is not above `least`, the `old` mean stays. Rounding must not carry a mean outside the data, as to
    -1e-17 in a column of counts, so it is held between `low` and `high`.
    """
    last, by_feature = first + sums.shape[1], weights.shape[1] > 1
    lows, highs = low[first:last], high[first:last]
    for label in range(len(sums)):
        kept, new = old[label, first:last], means[label, first:last]
        for feature in range(len(new)):
            weight = weights[label, feature] if by_feature else weights[label, 0]
            mean = min(max(sums[label, feature] / weight, lows[feature]), highs[feature])
            new[feature] = mean if weight > least else kept[feature]


@kernel(fastmath=True)
def measure(X: Floats, prototypes: Floats, labels: Ints, manhattan: bool, distances: Floats) -> None:
    """Fill (ranks, rows) `distances` to the prototypes in `labels`: squared or Manhattan, on known features."""
    for row in range(len(X)):
        for rank in range(len(labels)):
            label, total = labels[rank, row], 0.0
            for feature in range(X.shape[1]):
                difference = X[row, feature] - prototypes[label, feature]
                difference = 0.0 if np.isnan(difference) else difference
                total += abs(difference) if manhattan else difference * difference
            distances[rank, row] = total
