"""How much each row belongs to each cluster, and sums of rows weighted by that, in one pass.

Rows go a few tiles at a time, through tables of (clusters, rows) that stay in the cache. A `_grade` kernel turns
squared distances into `memberships`, `pulls` (each row's weight in each centre) and `costs` (its part of the loss).
"""

from typing import Any, NamedTuple

import numpy as np

from somlab.arrays import Floats
from somlab.kernels.compile import aligned, frozen, kernel
from somlab.kernels.exponential import exp, log
from somlab.kernels.pairwise import SQUARED, fill_euclidean, pack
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

_TILES_AT_ONCE = 8
_ROWS_AT_ONCE = _TILES_AT_ONCE * DOUBLE_LANES
_MASS, _SPREAD, _COST = range(3)  # running sums that follow those of the features


class Grader(NamedTuple):
    """Fuzzy memberships if `m` is given, or else memberships in proportion to exp(-rate x square - offset)."""

    m: float = 0.0
    rate: float = 0.0
    offsets: Floats = np.empty(0)


class GradedRows:
    """Rows packed for grading. Padding rows weigh nothing."""

    def __init__(self, X: Floats, weights: Floats) -> None:
        padding = -len(X) % _ROWS_AT_ONCE
        self._n_rows = len(X)
        self._rows = pack(X, padding), np.concatenate([weights, np.zeros(padding)])

    def sums(self, centers: Floats, grader: Grader) -> tuple[Floats, Floats, float, float]:
        """Pulls times rows and pulls alone, by cluster; pulls times squared distances; and the objective."""
        n_features = centers.shape[1]
        lanes = np.zeros((len(centers), n_features + 3, DOUBLE_LANES))
        self._run(centers, grader, lanes, np.empty((0, 0)))
        totals = lanes.sum(axis=2)
        sums, others = totals[:, :n_features], totals[:, n_features:]
        return sums, others[:, _MASS], others[:, _SPREAD].sum(), others[0, _COST]

    def memberships(self, centers: Floats, grader: Grader) -> Floats:
        """(rows, clusters)."""
        memberships = np.empty((self._n_rows, len(centers)))
        self._run(centers, grader, np.empty((0, 0, 0)), memberships)
        return memberships

    def _run(self, centers: Floats, grader: Grader, lanes: Floats, out: Floats) -> None:
        tables = aligned(4, len(centers), _ROWS_AT_ONCE)
        _grade_rows(*self._rows, frozen(centers), grader.m, grader.rate, frozen(grader.offsets), tables, lanes, out)


@kernel(inline=True)
def _least(squares: Floats, slot: int) -> Any:
    least = load(squares, slot)
    for j in range(1, len(squares)):
        least = minimum(load(squares, j * squares.shape[1] + slot), least)
    return least


@kernel
def _grade_fuzzy(m: float, squares: Floats, weights: Floats, memberships: Floats, pulls: Floats, costs: Floats) -> None:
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
def _grade_soft(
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


@kernel
def _add_up(tiles: Floats, squares: Floats, pulls: Floats, costs: Floats, lanes: Floats) -> None:
    n_features, width = tiles.shape[1], lanes.shape[1]
    for j in range(0, len(pulls), 2):
        other = min(j + 1, len(pulls) - 1)  # two clusters share each load of rows
        for f in range(n_features):
            one_place, other_place = (j * width + f) * DOUBLE_LANES, (other * width + f) * DOUBLE_LANES
            a, b = load(lanes, one_place), load(lanes, other_place)
            for tile in range(_TILES_AT_ONCE):
                x = load(tiles, (tile * n_features + f) * DOUBLE_LANES)
                a = multiply_add(x, load(pulls, j * _ROWS_AT_ONCE + tile * DOUBLE_LANES), a)
                b = multiply_add(x, load(pulls, other * _ROWS_AT_ONCE + tile * DOUBLE_LANES), b)
            store(lanes, one_place, a)
            store(lanes, other_place, b)
    for j in range(len(pulls)):
        place = (j * width + n_features) * DOUBLE_LANES
        mass, spread = load(lanes, place + _MASS * DOUBLE_LANES), load(lanes, place + _SPREAD * DOUBLE_LANES)
        for slot in range(j * _ROWS_AT_ONCE, (j + 1) * _ROWS_AT_ONCE, DOUBLE_LANES):
            pull = load(pulls, slot)
            mass, spread = add(mass, pull), multiply_add(pull, load(squares, slot), spread)
        store(lanes, place + _MASS * DOUBLE_LANES, mass)
        store(lanes, place + _SPREAD * DOUBLE_LANES, spread)
    place = (n_features + _COST) * DOUBLE_LANES
    for slot in range(0, _ROWS_AT_ONCE, DOUBLE_LANES):
        store(lanes, place, add(load(lanes, place), load(costs, slot)))


@kernel
def _grade_rows(
    tiles: Floats,
    weights: Floats,
    centers: Floats,
    m: float,
    rate: float,
    offsets: Floats,
    tables: Floats,
    lanes: Floats,
    out: Floats,
) -> None:
    """Add to the running sums in `lanes`, and write memberships to `out`. Either may be empty."""
    squares, memberships, pulls, costs = tables[0], tables[1], tables[2], tables[3, 0]
    for first in range(0, len(tiles), _TILES_AT_ONCE):
        some, start = tiles[first : first + _TILES_AT_ONCE], first * DOUBLE_LANES
        fill_euclidean(centers, some, np.int64(SQUARED), squares)
        if m:
            _grade_fuzzy(m, squares, weights[start:], memberships, pulls, costs)
        else:
            _grade_soft(offsets, rate, squares, weights[start:], memberships, pulls, costs)
        if len(lanes):
            _add_up(some, squares, pulls, costs, lanes)
        for row in range(min(_ROWS_AT_ONCE, len(out) - start)):
            for j in range(len(centers)):
                out[start + row, j] = memberships[j, row]
