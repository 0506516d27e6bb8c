"""Exact float64 distances from a few points to many rows, a tile of rows at a time."""

from typing import Any

import numpy as np

from somlab.arrays import Floats
from somlab.kernels.compile import aligned, frozen, kernel
from somlab.kernels.simd import (
    DOUBLE_LANES,
    absolute,
    add,
    load,
    maximum,
    minimum,
    multiply_add,
    splat,
    square_root,
    store,
    subtract,
)

SQUARED, EUCLIDEAN, MANHATTAN, CHEBYSHEV, CAPPED = range(5)
"""Kinds of distance. `CAPPED` is Manhattan distance in which no feature counts for more than 1."""


def pack(X: Floats) -> Floats:
    """Rows as tiles, of shape (tiles, features, DOUBLE_LANES). Copies of the last row fill the last tile."""
    n_full, n_left = divmod(len(X), DOUBLE_LANES)
    tiles = aligned(n_full + (n_left > 0), X.shape[1], DOUBLE_LANES)
    tiles[:n_full] = X[: n_full * DOUBLE_LANES].reshape(n_full, DOUBLE_LANES, X.shape[1]).transpose(0, 2, 1)
    if n_left:
        tiles[-1] = X[-1][:, None]
        tiles[-1, :, :n_left] = X[-n_left:].T
    return tiles


def distance_table(points: Floats, tiles: Floats, kind: int) -> Floats:
    """The distance from each point to each packed row, padding included: (points, tiles x DOUBLE_LANES)."""
    table = aligned(len(points), len(tiles) * DOUBLE_LANES)
    (_fill_euclidean if kind <= EUCLIDEAN else _fill_absolute)(frozen(points), tiles, kind, table)
    return table


@kernel(inline=True)
def tile_squares(tiles: Floats, tile: int, points: Floats, one: int, other: int) -> tuple[Any, Any]:
    """Lanes of squared distances from two points to the rows of a tile. One alone would leave the CPU waiting."""
    n_features = tiles.shape[1]
    a = b = splat(0.0)
    for f in range(n_features):
        x = load(tiles, (tile * n_features + f) * DOUBLE_LANES)
        gap = subtract(x, splat(points[one, f]))
        a = multiply_add(gap, gap, a)
        gap = subtract(x, splat(points[other, f]))
        b = multiply_add(gap, gap, b)
    return a, b


@kernel
def _fill_euclidean(points: Floats, tiles: Floats, kind: int, table: Floats) -> None:
    # Eight points at a time: their rows of the table stay in the cache, and so does each tile.
    for first in range(0, len(points), 8):
        for tile in range(len(tiles)):
            for one in range(first, min(first + 8, len(points)), 2):
                other = min(one + 1, len(points) - 1)
                a, b = tile_squares(tiles, tile, points, one, other)
                if kind == EUCLIDEAN:
                    a, b = square_root(a), square_root(b)
                store(table, (one * len(tiles) + tile) * DOUBLE_LANES, a)
                store(table, (other * len(tiles) + tile) * DOUBLE_LANES, b)


@kernel
def _fill_absolute(points: Floats, tiles: Floats, kind: int, table: Floats) -> None:
    n_features = tiles.shape[1]
    cap = splat(1.0 if kind == CAPPED else np.inf)
    for first in range(0, len(points), 8):
        for tile in range(len(tiles)):
            for point in range(first, min(first + 8, len(points))):
                total = splat(0.0)
                for f in range(n_features):
                    gap = absolute(
                        subtract(load(tiles, (tile * n_features + f) * DOUBLE_LANES), splat(points[point, f]))
                    )
                    total = maximum(gap, total) if kind == CHEBYSHEV else add(minimum(gap, cap), total)
                store(table, (point * len(tiles) + tile) * DOUBLE_LANES, total)
