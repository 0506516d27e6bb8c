"""Sums of rows weighted by how much each belongs to each cluster."""

import numpy as np

from somlab.arrays import Floats
from somlab.kernels.compile import kernel
from somlab.kernels.simd import DOUBLE_LANES, add, load, multiply_add, splat, store

_TILES_AT_ONCE = 8  # so that they stay in the first-level cache for all clusters


def weighted_sums(shares: Floats, tiles: Floats) -> Floats:
    """`shares @ rows` for (clusters, padded rows) shares and packed rows, with no BLAS threads to vary the result."""
    lanes = np.zeros((len(shares), tiles.shape[1], DOUBLE_LANES))
    _add_weighted(shares, tiles, lanes)
    return lanes.sum(axis=2)


@kernel
def _add_weighted(shares: Floats, tiles: Floats, lanes: Floats) -> None:
    n_tiles, n_features, _ = tiles.shape
    for first in range(0, n_tiles, _TILES_AT_ONCE):
        for j in range(0, len(shares), 2):
            other = min(j + 1, len(shares) - 1)  # two clusters share each load of rows
            for f in range(n_features):
                a = b = splat(0.0)
                for tile in range(first, min(first + _TILES_AT_ONCE, n_tiles)):
                    x = load(tiles, (tile * n_features + f) * DOUBLE_LANES)
                    a = multiply_add(x, load(shares, (j * n_tiles + tile) * DOUBLE_LANES), a)
                    b = multiply_add(x, load(shares, (other * n_tiles + tile) * DOUBLE_LANES), b)
                place = (j * n_features + f) * DOUBLE_LANES
                store(lanes, place, add(load(lanes, place), a))
                if other > j:
                    place += n_features * DOUBLE_LANES
                    store(lanes, place, add(load(lanes, place), b))
