"""The nearest-prototype search under Manhattan distance, in float64."""

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.kernels.compile import kernel
from somlab.kernels.simd import DOUBLE_LANES, absolute, add, load, maximum, minimum, splat, store, subtract, where_less


@kernel
def search_manhattan(X: Floats, prototypes: Floats, tile: Floats, distances: Floats, labels: Ints) -> None:
    """Fill (ranks, rows) `labels`. `tile` (features) and `distances` (prototypes + 1) are DOUBLE_LANES wide."""
    n_rows, n_features = X.shape
    n_prototypes = len(prototypes)
    for first_row in range(0, n_rows, DOUBLE_LANES):
        n_lanes = min(DOUBLE_LANES, n_rows - first_row)
        for lane in range(n_lanes):
            for feature in range(n_features):
                tile[feature, lane] = X[first_row + lane, feature]
        for j in range(0, n_prototypes, 2):
            other = min(j + 1, n_prototypes - 1)
            a = b = zero = splat(0.0)
            for feature in range(n_features):
                x = load(tile, feature * DOUBLE_LANES)
                a = add(a, maximum(absolute(subtract(x, splat(prototypes[j, feature]))), zero))  # a gap adds 0
                b = add(b, maximum(absolute(subtract(x, splat(prototypes[other, feature]))), zero))
            store(distances, j * DOUBLE_LANES, a)
            store(distances, other * DOUBLE_LANES, b)
        for rank in range(len(labels)):
            best, winner = splat(np.inf), splat(0.0)
            for j in range(n_prototypes):
                distance = load(distances, j * DOUBLE_LANES)
                winner = where_less(distance, best, splat(float(j)), winner)
                best = minimum(distance, best)
            store(distances, n_prototypes * DOUBLE_LANES, winner)
            for lane in range(n_lanes):
                label = int(distances[n_prototypes, lane])
                labels[rank, first_row + lane] = label
                distances[label, lane] = np.inf
