"""Skipping prototypes for wide rows, by a first search on a sketch of a few numbers. The labels stay the same.

A sketch is a point's coordinates along the table's leading axes, and the length of the residual that those leave.
If the residuals of a row and a prototype have lengths q and e, their squared distance is at least that of their
sketches, and at most 4qe more. Prototypes are means, so their residuals are short, and these bounds are close.
"""

from typing import Any

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.kernels.compile import frozen, kernel
from somlab.kernels.gaps import fill_gaps
from somlab.kernels.margins import GROUP, note_margins
from somlab.kernels.packed import PackedRows, Shortlist
from somlab.kernels.simd import LANES, add, any_less, load, maximum, minimum, multiply_add, splat
from somlab.kernels.tiles import bound_widths, candidate_limit, score_tile
from somlab.pca import principal_components
from somlab.threads import map_ordered, serial_blas

MOST_RANKS = 2  # the best and the second best are all that a map's errors need

_ROUNDING = 2.0**-48  # a feature: well above what float64 loses of a squared length in sketching it
_VALUES_AT_ONCE = 1 << 16  # so that centred rows stay in the cache


class Sketcher:
    """The axes for sketches, from a sample of complete rows. Any axes give true bounds, so rough ones will do."""

    def __init__(self, sample: Floats, has_gaps: bool) -> None:
        self._has_gaps = has_gaps
        # Twelve numbers hold ten groups, and past 32 the first search costs more than its closer bounds save.
        width = min(max(sample.shape[1] // 20 * 2, 12), 32)
        self._mean, self._axes, *_ = principal_components(sample, width - 1, iterations=2)

    @serial_blas()
    def __call__(self, points: Floats) -> Floats:
        sketches, axes = np.empty((len(points), len(self._axes) + 1)), np.ascontiguousarray(self._axes.T)

        def sketch(start: int) -> None:
            centered: Floats = points[start : start + step] - self._mean
            if self._has_gaps:  # such a sketch bounds nothing, but serves to sort its row
                centered = fill_gaps(centered, np.zeros(1))
            along = sketches[start : start + step, :-1] = centered @ axes
            left = np.vecdot(centered, centered) * (1 + _ROUNDING * len(axes)) - np.vecdot(along, along)
            sketches[start : start + step, -1] = np.sqrt(np.maximum(left, 0))

        step = _VALUES_AT_ONCE // len(axes) + 1
        map_ordered(sketch, range(0, len(points), step))
        return frozen(sketches)

    def gain(self, others: Floats) -> float:
        """How many times as much of a typical one of `others` the axes hold as random axes would."""
        squares = self(others) ** 2
        shares = 1 - squares[:, -1] / np.maximum(squares.sum(axis=1), 1e-300)
        return float(np.median(shares) * self._axes.shape[1] / len(self._axes))

    def restore(self, sketch: Floats) -> Floats:
        """The point with these coordinates and no residual."""
        return self._mean + np.einsum("i,ij->j", sketch[:-1], self._axes)


class SketchedRows:
    """The sketches at `positions`, which lie round the sketch `pivot`."""

    def __init__(self, sketches: Floats, positions: Ints, pivot: Floats, scale: float, n_features: int) -> None:
        self.packed = PackedRows(sketches, positions, frozen(pivot), scale)
        padded = positions[np.minimum(np.arange(self.packed.lengths.size), len(positions) - 1)]
        with np.errstate(over="ignore"):
            # A score is half a squared distance, so 4qe counts as 2q times e.
            self._residuals = (sketches[padded, -1] * (2.00001 * scale)).astype(np.float32)
            # The search allows for rounding in the distance from the pivot, but sketching rounds that from the mean.
            self.slack = np.float32(64 * _ROUNDING * n_features * ((pivot * scale) ** 2).sum())

    def narrow_down(
        self, sketches: Floats, penalties: Floats, ranks: int, given: Shortlist | None, margins: Floats
    ) -> Shortlist:
        """For each tile, those `given` prototypes whose `sketches` leave them a chance of the first `ranks`."""
        packed, n_tiles = self.packed, len(self.packed.lengths)
        space = packed.prepare(sketches, penalties.reshape(-1, 1), given)
        orders, needed = np.empty((n_tiles, len(sketches) + 2 * GROUP), np.uint32), np.empty(n_tiles, np.intp)
        wanted, longest = np.zeros(len(sketches) + 1, bool), np.empty(len(sketches), np.float32)
        bounds = self._residuals, sketches, packed.scale, self.slack, longest
        lists = (given or space.everything).lists
        _narrow_down(packed.rows, space.coded, lists, margins, bounds, ranks, space.scratch, (orders, needed, wanted))
        return Shortlist(orders, needed, 1, wanted)


@kernel
def _narrow_down(
    rows: Any, coded: Any, given: Any, margins: Floats, bounds: Any, ranks: int, scratch: Any, found: Any
) -> None:
    (residuals, sketches, scale, slack, longest), (orders, needed, wanted) = bounds, found
    (given_orders, n_given, span), (scores, lows, widest) = given, scratch[:3]
    for tile in range(len(needed)):
        order, n_groups = given_orders[tile // span], (n_given[tile // span] + GROUP - 1) // GROUP
        if tile % span == 0:
            for place in range(n_given[tile // span]):
                length, group = np.float32(sketches[order[place], -1] * scale), place // GROUP
                longest[group] = length if place % GROUP == 0 or length > longest[group] else longest[group]
        score_tile(rows, tile, coded, order, n_groups, scratch)
        widths, residual = bound_widths(rows, tile), load(residuals, tile * LANES)
        best = second = splat(np.float32(np.inf))
        for group in range(n_groups):
            high = multiply_add(widths, splat(widest[group]), load(lows, group * LANES))
            high = multiply_add(residual, splat(longest[group]), high)
            if ranks > 1:
                second = minimum(maximum(best, high), second)
            best = minimum(high, best)
        limit, count = candidate_limit(add(second if ranks > 1 else best, splat(slack)), rows, tile), np.uintp(0)
        if len(margins):
            note_margins(rows[1], tile, order, n_groups, limit, scratch, margins[tile // span])
        for group in range(n_groups):
            if any_less(load(lows, group * LANES), limit):
                for place in range(group * GROUP, (group + 1) * GROUP):
                    has_chance, j = any_less(load(scores, place * LANES), limit), order[np.uintp(place)]
                    orders[tile, count] = j
                    wanted[j] |= has_chance
                    count += np.uintp(has_chance)
        needed[tile] = count
        for spare in range(GROUP):
            orders[tile, np.intp(count) + spare] = len(sketches)
