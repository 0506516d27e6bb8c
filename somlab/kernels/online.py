"""Online training of a map, in float64.

Prototypes lie in tiles of `DOUBLE_LANES` cells, feature by feature. One sweep over them applies a row's pull
and measures the distances to the next row.
"""

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.kernels.compile import aligned, kernel
from somlab.kernels.simd import (
    DOUBLE_LANES,
    absolute,
    add,
    divide,
    load,
    maximum,
    minimum,
    multiply_add,
    splat,
    square_root,
    store,
    subtract,
    where_less,
)

_NEGLIGIBLE = 1e-16  # a smaller pull is lost in float64's rounding


@kernel(inline=True)
def _sweep(X: Floats, pulling: int, following: int, metric: int, pulls: Floats, tiles: Floats, out: Floats) -> None:
    """Move each cell by its share `pulls` towards one row, and write its distance to the following row."""
    n_features = X.shape[1]
    for tile in range(len(tiles)):
        first, start = tile * DOUBLE_LANES, tile * n_features * DOUBLE_LANES
        pulled = False
        for lane in range(DOUBLE_LANES):
            pulled |= pulls[np.uintp(first + lane)] > _NEGLIGIBLE
        pull, total = load(pulls, first), splat(0.0)
        if pulled:
            for feature in range(n_features):
                w = load(tiles, start + feature * DOUBLE_LANES)
                if not np.isnan(X[pulling, feature]):
                    w = multiply_add(pull, subtract(splat(X[pulling, feature]), w), w)
                    store(tiles, start + feature * DOUBLE_LANES, w)
                if not np.isnan(X[following, feature]):
                    difference = subtract(splat(X[following, feature]), w)
                    total = multiply_add(difference, difference, total)
        elif metric == 0:
            for feature in range(n_features):
                if not np.isnan(X[following, feature]):
                    difference = subtract(splat(X[following, feature]), load(tiles, start + feature * DOUBLE_LANES))
                    total = multiply_add(difference, difference, total)
        if metric:
            total = dot = length = splat(0.0)
            for feature in range(n_features):
                if np.isnan(X[following, feature]):
                    continue
                x, w = splat(X[following, feature]), load(tiles, start + feature * DOUBLE_LANES)
                total = add(total, absolute(subtract(x, w)))
                dot, length = multiply_add(x, w, dot), multiply_add(w, w, length)
            if metric == 2:
                total = subtract(splat(1.0), divide(dot, maximum(square_root(length), splat(1e-300))))
        store(out, first, total)


@kernel(inline=True)
def _lowest(values: Floats, n_cells: int, lanes: Floats) -> int:
    """The first cell with the lowest value. `lanes` is (3, DOUBLE_LANES), and its first row counts from 0."""
    for padding in range(n_cells, len(values)):
        values[padding] = np.inf
    best, winners, cells = splat(np.inf), splat(0.0), load(lanes, 0)
    for first in range(0, len(values), DOUBLE_LANES):
        value = load(values, first)
        winners, best = where_less(value, best, cells, winners), minimum(value, best)
        cells = add(cells, splat(float(DOUBLE_LANES)))
    store(lanes, DOUBLE_LANES, best)
    store(lanes, 2 * DOUBLE_LANES, winners)
    lowest, winner = np.inf, 0.0
    for lane in range(DOUBLE_LANES):
        if lanes[1, lane] < lowest or (lanes[1, lane] == lowest and lanes[2, lane] < winner):
            lowest, winner = lanes[1, lane], lanes[2, lane]
    return int(winner)


@kernel(inline=True)
def _fill_bell(exponent: float, bell: Floats) -> None:
    """`bell[i] = exp(-exponent i²)`, from one exponential."""
    value, ratio = 1.0, np.exp(-exponent)
    growth = ratio * ratio
    for i in range(len(bell)):
        bell[i] = value
        value, ratio = (value * ratio, ratio * growth) if value > _NEGLIGIBLE else (0.0, 0.0)


def pull_scratch(shape: tuple[int, int], n_padded_cells: int) -> tuple[Floats, ...]:
    """The working space of `pull_rows`."""
    rows, columns = shape
    return aligned(n_padded_cells), aligned(3, DOUBLE_LANES), aligned(rows), aligned(2 * columns), aligned(2, columns)


@kernel
def pull_rows(
    X: Floats,
    order: Ints,
    sigmas: Floats,
    rates: Floats,
    y_steps: Ints,
    x_steps: Ints,
    squared_steps: tuple[float, float],
    bubble: bool,
    metric: int,
    first_winner: int,
    tiles: Floats,
    distances: Floats,
    scratch: tuple[Floats, Floats, Floats, Floats, Floats],
) -> None:
    """Let each row of `order` pull its winner and the neighbours: `w += rate h (x - w)`.

    `y_steps` and `x_steps` are `Grid.axis_squares` as whole steps, whose squared sizes are `squared_steps`.
    `metric` is 0 for Euclidean, 1 for Manhattan and 2 for cosine.
    With `first_winner` of -1, the first row's winner is the nearest cell too. `distances` ends as those to the
    last row of `order`, which only has a pull if `rates` is as long.
    """
    n_rows, n_columns = len(y_steps), x_steps.shape[2]
    pulls, lanes, y_bell, x_bell, across = scratch
    for cell in range(len(pulls)):
        pulls[cell] = 0
    for lane in range(DOUBLE_LANES):
        lanes[0, lane] = lane
    for step in range(-1 if first_winner < 0 else 0, len(rates)):
        if step >= 0:
            winner = first_winner if step == 0 and first_winner >= 0 else _lowest(distances, n_rows * n_columns, lanes)
            row, column = divmod(winner, n_columns)
            reach = sigmas[step] ** 2
            _fill_bell(squared_steps[0] / (2 * reach), y_bell)
            _fill_bell(squared_steps[1] / (2 * reach), x_bell)
            for parity in range(2):
                for c in range(n_columns):
                    apart = x_steps[row % 2, parity, column, c]
                    across[parity, c] = apart * apart * squared_steps[1] if bubble else x_bell[apart]
            for r in range(n_rows):
                apart, first, rate = y_steps[row, r], np.uintp(r * n_columns), rates[step]
                left, height = reach - apart * apart * squared_steps[0], rate * y_bell[apart]
                for c in range(np.uintp(n_columns)):
                    value = across[r & 1, c]
                    pulls[first + c] = (rate if value <= left else 0.0) if bubble else height * value
        pulling, following = order[max(step, 0)], order[min(step + 1, len(order) - 1)]
        _sweep(X, pulling, following, metric, pulls, tiles, distances)
