"""How much each row belongs to each cluster, and sums of rows weighted by that.

Tables are (clusters, padded rows). Each `grade` kernel turns one of squared distances into `memberships`,
`pulls` (each row's weight in each centre) and `costs` (each row's part in the objective).
"""

from typing import Any

import numpy as np

from somlab.arrays import Floats
from somlab.kernels.compile import kernel
from somlab.kernels.exponential import exp, log
from somlab.kernels.simd import (
    DOUBLE_LANES,
    add,
    divide,
    load,
    maximum,
    minimum,
    multiply,
    multiply_add,
    splat,
    store,
    subtract,
    where_less,
)

_TILES_AT_ONCE = 8  # so that they stay in the first-level cache for all clusters


@kernel(inline=True)
def _least(squares: Floats, slot: int) -> Any:
    least = load(squares, slot)
    for j in range(1, len(squares)):
        least = minimum(load(squares, j * squares.shape[1] + slot), least)
    return least


@kernel
def grade_fuzzy(m: float, squares: Floats, weights: Floats, memberships: Floats, pulls: Floats, costs: Floats) -> None:
    """Work from ratios to the least distance, which lie in [0, 1] and so cannot overflow."""
    stride, zero, one = squares.shape[1], splat(0.0), splat(1.0)
    for slot in range(0, stride, DOUBLE_LANES):
        least, total = _least(squares, slot), zero
        for j in range(len(squares)):
            square = load(squares, j * stride + slot)
            ratio = where_less(zero, square, divide(least, square), one)  # a row on a centre belongs to it alone
            share = ratio if m == 2 else exp(multiply(log(ratio), splat(1 / (m - 1))))
            store(memberships, j * stride + slot, share)
            store(pulls, j * stride + slot, ratio)
            total = add(total, share)
        # u^(m-1) is the ratio times the largest membership to that power, so u^m needs no second power an entry.
        largest = divide(one, total)
        factor = multiply(largest if m == 2 else exp(multiply(log(largest), splat(m - 1))), load(weights, slot))
        store(costs, slot, multiply(least, factor))
        for j in range(len(squares)):
            membership = multiply(load(memberships, j * stride + slot), largest)
            store(memberships, j * stride + slot, membership)
            store(pulls, j * stride + slot, multiply(multiply(load(pulls, j * stride + slot), factor), membership))


@kernel
def grade_soft(
    offsets: Floats, rate: float, squares: Floats, weights: Floats, memberships: Floats, pulls: Floats, costs: Floats
) -> None:
    """Memberships in proportion to exp(-rate x square - offset)."""
    stride = squares.shape[1]
    for slot in range(0, stride, DOUBLE_LANES):
        least, top, total = _least(squares, slot), splat(-np.inf), splat(0.0)
        for j in range(len(squares)):
            logs = multiply_add(subtract(least, load(squares, j * stride + slot)), splat(rate), splat(-offsets[j]))
            store(memberships, j * stride + slot, logs)
            top = maximum(logs, top)
        for j in range(len(squares)):
            share = exp(subtract(load(memberships, j * stride + slot), top))
            store(memberships, j * stride + slot, share)
            total = add(total, share)
        weight, unit = load(weights, slot), divide(splat(1.0), total)
        cost = subtract(minimum(multiply(least, splat(rate)), splat(1e290)), add(top, log(total)))
        store(costs, slot, multiply(cost, weight))
        for j in range(len(squares)):
            membership = multiply(load(memberships, j * stride + slot), unit)
            store(memberships, j * stride + slot, membership)
            store(pulls, j * stride + slot, multiply(membership, weight))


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
