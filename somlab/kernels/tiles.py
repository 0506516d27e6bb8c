"""The nearest-prototype search: float32 on tiles of rows, and float64 wherever that could err.

Rows are moved near the origin, scaled and packed `LANES` to a tile, feature by feature. The score of
prototype w for row x is `|w|²/2 - x·w`, which orders prototypes as the distance does. All prototypes whose
score is within the rounding bound of the best are candidates, and float64 decides among them.
"""

from typing import Any

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.kernels.compile import kernel
from somlab.kernels.simd import LANES, add, load, minimum, multiply_add, splat, store, where_less

GROUP = 4
"""Prototypes scored at once."""

_LARGEST_ROW = 1e24  # squared lengths beyond which float32 is not trusted
_LARGEST_PROTOTYPE = 1e30


@kernel(fastmath=True)
def pack_rows(X: Floats, center: Floats, scale: float, tiles: Floats, lengths: Floats) -> None:
    """Fill (tiles, features, LANES) `tiles` and the rows' squared `lengths`."""
    n_rows, n_features = X.shape
    for tile in range(len(tiles)):
        for lane in range(LANES):
            row = min(tile * LANES + lane, n_rows - 1)
            for feature in range(n_features):
                tiles[tile, feature, lane] = (X[row, feature] - center[feature]) * scale
        length = splat(np.float32(0))
        for feature in range(n_features):
            x = load(tiles, (tile * n_features + feature) * LANES)
            length = multiply_add(x, x, length)
        store(lengths, tile * LANES, length)
        for lane in range(LANES):
            if not lengths[tile * LANES + lane] < _LARGEST_ROW:
                lengths[tile * LANES + lane] = np.inf  # makes every prototype a candidate
                for feature in range(n_features):
                    tiles[tile, feature, lane] = 0


@kernel(fastmath=True)
def pack_prototypes(
    prototypes: Floats, penalties: Floats, center: Floats, scale: float, negated: Floats, biases: Floats
) -> None:
    """Fill (groups, features, GROUP) `negated`, which starts as zeros, and `biases`."""
    n_prototypes, n_features = prototypes.shape
    for j in range(n_prototypes):
        length = penalties[j] * scale * scale
        for feature in range(n_features):
            length += ((prototypes[j, feature] - center[feature]) * scale) ** 2
        biases[j] = _LARGEST_PROTOTYPE / 2
        if length < _LARGEST_PROTOTYPE:
            biases[j] = length / 2
            for feature in range(n_features):
                negated[j // GROUP, feature, j % GROUP] = (center[feature] - prototypes[j, feature]) * scale
    for j in range(n_prototypes, len(biases)):
        biases[j] = np.nan  # padding loses every comparison


@kernel(inline=True)
def squared_distance(X: Floats, row: int, prototypes: Floats, j: int) -> float:
    total = 0.0
    for feature in range(X.shape[1]):
        gap = X[row, feature] - prototypes[j, feature]
        total += gap * gap
    return total


@kernel(inline=True)
def _score(tiles: Floats, tile: int, negated: Floats, biases: Floats, scores: Floats) -> Any:
    """Write each prototype's scores for a tile, and return the lowest."""
    n_features = tiles.shape[1]
    best = splat(np.float32(np.inf))
    for group in range(len(negated)):
        j = group * GROUP
        a, b, c, d = splat(biases[j]), splat(biases[j + 1]), splat(biases[j + 2]), splat(biases[j + 3])
        for feature in range(n_features):
            x = load(tiles, (tile * n_features + feature) * LANES)
            a = multiply_add(x, splat(negated[group, feature, 0]), a)
            b = multiply_add(x, splat(negated[group, feature, 1]), b)
            c = multiply_add(x, splat(negated[group, feature, 2]), c)
            d = multiply_add(x, splat(negated[group, feature, 3]), d)
        store(scores, j * LANES, a)
        store(scores, (j + 1) * LANES, b)
        store(scores, (j + 2) * LANES, c)
        store(scores, (j + 3) * LANES, d)
        best = minimum(d, minimum(c, minimum(b, minimum(a, best))))
    return best


@kernel
def search(
    X: Floats,
    tiles: Floats,
    lengths: Floats,
    prototypes: Floats,
    penalties: Floats,
    negated: Floats,
    biases: Floats,
    scores: Floats,
    labels: Ints,
) -> None:
    """Fill (ranks, rows) `labels` with the prototypes of least squared distance plus penalty.

    `scores` is (padded prototypes + 3, LANES) of working space.
    """
    n_rows, n_features = X.shape
    n_prototypes = len(prototypes)
    limits, counts, lasts = len(biases), len(biases) + 1, len(biases) + 2
    # The score s of any contender is off by less than (features + 3) 2^-24 (4|x|² + 3s), and two are compared.
    rounding = (n_features + 4) * 2.0**-24
    by_length, by_score = np.float32(8 * rounding), np.float32(1 + 6 * rounding)
    zero, one = splat(np.float32(0)), splat(np.float32(1))
    for tile in range(len(tiles)):
        best = _score(tiles, tile, negated, biases, scores)
        first_row = tile * LANES
        n_lanes = min(LANES, n_rows - first_row)
        for rank in range(len(labels)):
            if rank:
                for lane in range(n_lanes):
                    scores[labels[rank - 1, first_row + lane], lane] = np.nan
                best = splat(np.float32(np.inf))
                for j in range(n_prototypes):
                    best = minimum(load(scores, j * LANES), best)
            slack = multiply_add(load(lengths, first_row), splat(by_length), splat(np.float32(1e-30)))
            limit = multiply_add(best, splat(by_score), slack)
            count, last = zero, zero
            for j in range(n_prototypes):
                score = load(scores, j * LANES)
                count = add(count, where_less(score, limit, one, zero))
                last = where_less(score, limit, splat(np.float32(j)), last)
            store(scores, limits * LANES, limit)
            store(scores, counts * LANES, count)
            store(scores, lasts * LANES, last)
            for lane in range(n_lanes):
                row, winner = first_row + lane, int(scores[lasts, lane])
                left = int(scores[counts, lane])
                if left > 1:
                    j, lowest = winner, np.inf
                    while left:
                        if scores[j, lane] < scores[limits, lane]:
                            left -= 1
                            distance = squared_distance(X, row, prototypes, j) + penalties[j]
                            if distance <= lowest:
                                winner, lowest = j, distance
                        j -= 1
                labels[rank, row] = winner
