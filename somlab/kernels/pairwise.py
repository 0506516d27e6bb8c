"""Exact float64 distances from a few points to many rows, a tile of rows at a time."""

from typing import Any

import numpy as np

from somlab.arrays import Floats
from somlab.kernels.compile import aligned, frozen, kernel
from somlab.kernels.exponential import exp, log
from somlab.kernels.simd import (
    DOUBLE_LANES,
    absolute,
    add,
    divide,
    load,
    maximum,
    minimum,
    multiply,
    multiply_add,
    splat,
    square_root,
    store,
    subtract,
)

SQUARED, EUCLIDEAN, MANHATTAN, CHEBYSHEV, CAPPED, MINKOWSKI = range(6)
"""Kinds of distance. `CAPPED` is Manhattan distance in which no feature counts for more than 1."""


def pack(X: Floats, padding: int = 0) -> Floats:
    """Rows as tiles, of shape (tiles, features, DOUBLE_LANES). Copies of the last row pad them."""
    n_full, n_left = divmod(len(X), DOUBLE_LANES)
    tiles = aligned(-(-(len(X) + padding) // DOUBLE_LANES), X.shape[1], DOUBLE_LANES)
    tiles[:n_full] = X[: n_full * DOUBLE_LANES].reshape(n_full, DOUBLE_LANES, X.shape[1]).transpose(0, 2, 1)
    tiles[n_full:] = X[-1][:, None]
    if n_left:
        tiles[n_full, :, :n_left] = X[-n_left:].T
    return tiles


def distance_table(points: Floats, tiles: Floats, kind: int, p: float = 2.0) -> Floats:
    """The distance from each point to each packed row, padding included: (points, tiles x DOUBLE_LANES)."""
    table = aligned(len(points), len(tiles) * DOUBLE_LANES)
    if kind == MINKOWSKI:
        _fill_minkowski(frozen(points), tiles, float(p), table)
    else:
        (fill_euclidean if kind <= EUCLIDEAN else _fill_absolute)(frozen(points), tiles, kind, table)
    return table


@kernel(inline=True)
def tile_squares(tiles: Floats, tile: int, points: Floats, one: int, other: int) -> tuple[Any, Any]:
    """Lanes of squared distances from two points to the rows of a tile. One alone would leave the CPU waiting."""
    n_features = tiles.shape[1]
    a = b = splat(0.0)
    for f in range(n_features):
        x = load(tiles, (tile * n_features + f) * DOUBLE_LANES)
        difference = subtract(x, splat(points[one, f]))
        a = multiply_add(difference, difference, a)
        difference = subtract(x, splat(points[other, f]))
        b = multiply_add(difference, difference, b)
    return a, b


@kernel
def fill_euclidean(points: Floats, tiles: Floats, kind: int, table: Floats) -> None:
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


@kernel(inline=True)
def _difference(tiles: Floats, tile: int, points: Floats, point: int, f: int) -> Any:
    return absolute(subtract(load(tiles, (tile * tiles.shape[1] + f) * DOUBLE_LANES), splat(points[point, f])))


@kernel
def _fill_absolute(points: Floats, tiles: Floats, kind: int, table: Floats) -> None:
    n_features = tiles.shape[1]
    cap = splat(1.0 if kind == CAPPED else np.inf)
    for first in range(0, len(points), 8):
        for tile in range(len(tiles)):
            for point in range(first, min(first + 8, len(points))):
                total = splat(0.0)
                for f in range(n_features):
                    difference = _difference(tiles, tile, points, point, f)
                    total = maximum(difference, total) if kind == CHEBYSHEV else add(minimum(difference, cap), total)
                store(table, (point * len(tiles) + tile) * DOUBLE_LANES, total)


@kernel
def _fill_minkowski(points: Floats, tiles: Floats, p: float, table: Floats) -> None:
    n_features, whole = tiles.shape[1], p <= 16 and p == int(p)
    for tile in range(len(tiles)):
        for point in range(len(points)):
            largest, total = (
                splat(1e-300),
                splat(0.0),
            )  # the largest is taken out, so that no power overflows
            for f in range(n_features):
                largest = maximum(_difference(tiles, tile, points, point, f), largest)
            unit = divide(splat(1.0), largest)
            for f in range(n_features):
                power = share = multiply(_difference(tiles, tile, points, point, f), unit)
                if whole:
                    for _ in range(1, int(p)):
                        power = multiply(power, share)
                else:
                    power = exp(multiply(log(share), splat(p)))
                total = add(total, power)
            root = exp(multiply(log(total), splat(1 / p)))
            store(table, (point * len(tiles) + tile) * DOUBLE_LANES, multiply(largest, root))
