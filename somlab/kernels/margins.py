"""Margins, by which a search skips prototypes at no cost for each row.

A prototype's margin, for a strip of like rows, is the least by which it is farther from any of them than that row's
winner. While it has one, it cannot win. Margins come in two ways:

- Each search notes them. Until the next they shrink by no more than the prototype and the winners have moved.
- Take the prototype that wins the pivot, round which the rows lie. Another can beat it only beyond the plane
  between the two, so only for rows at least that far from the pivot.

`margins` is (strips, whole lanes of at least prototypes + 2), in scaled units. A search notes minus a difference of
squared distances, which `list_expired` turns into a margin. The last column holds the greatest squared distance of
a row from its winner.
"""

from typing import Any

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.kernels.codes import LENGTH
from somlab.kernels.compile import kernel
from somlab.kernels.simd import (
    LANES,
    add,
    any_less,
    load,
    lowest,
    maximum,
    minimum,
    multiply,
    multiply_add,
    splat,
    square_root,
    store,
    subtract,
    where_less,
)

GROUP = 3
"""Prototypes scored at once. With a fourth, the running sums would not fit in the registers of AVX2."""
LEAD, APART, DRIFT = range(3)
"""What `list_expired` is told of each prototype."""
ROUNDED_LENGTH = 1 + 2.0**-6
"""The most by which float32 makes a squared length too short, up to 250,000 features."""

_ROUNDING = 1e-5  # far more than float32 loses in a few steps
_LARGEST = 1e30  # clear of float32's overflow


def tiles_a_strip(n_prototypes: int) -> int:
    """About 100 rows are few enough to be alike. Large maps take more, so that margins stay under 100 bytes a row."""
    return -(-max(96, n_prototypes // 24) // LANES)


@kernel(fastmath=True)
def measure_planes(
    prototypes: Floats, penalties: Floats, pivot: Floats, scale: float, slack: float, of_sketches: bool, facts: Floats
) -> float:
    """Note how much more each squared distance from the pivot is than the best's, and twice the distance of the two.

    Returns the best's distance. For a sketch it is to the mirror image, with its residual negative: an upper bound.
    """
    n_prototypes, n_features = prototypes.shape
    best, lowest, mirror = 0, np.inf, 4.0 * of_sketches
    for j in range(n_prototypes):
        total = penalties[j] + mirror * prototypes[j, -1] * pivot[-1]
        for feature in range(n_features):
            total += (prototypes[j, feature] - pivot[feature]) ** 2
        if total < lowest:
            best, lowest = j, total
    for j in range(n_prototypes):
        total, apart = penalties[j], mirror * prototypes[j, -1] * prototypes[best, -1]
        for feature in range(n_features):
            total += (prototypes[j, feature] - pivot[feature]) ** 2
            apart += (prototypes[j, feature] - prototypes[best, feature]) ** 2
        lead = (total * (1 - _ROUNDING) - lowest) * scale * scale - slack
        facts[LEAD, j] = lead if lead < _LARGEST else _LARGEST
        facts[APART, j] = 2 * np.sqrt(apart) * scale * (1 + _ROUNDING)
    return np.sqrt(lowest * scale * scale + slack)


@kernel(inline=True)
def _as_margins(leads: Any, farthest: float) -> Any:
    """From differences of squared distances. Rows that are nearer to their winners than `farthest` have more."""
    beyond = square_root(add(maximum(leads, splat(np.float32(0))), splat(np.float32(farthest))))
    return multiply_add(beyond, splat(np.float32(1 - _ROUNDING)), splat(np.float32(-np.sqrt(farthest))))


@kernel
def list_expired(margins: Floats, facts: Floats, radii: Floats, to_best: float, will_note: bool, found: Any) -> int:
    """Bring `margins` up to date, list the prototypes that have none, and count them.

    `radii` is each strip's, round the pivot. `facts` is as wide as `margins`, and 0 past the prototypes.
    """
    (orders, needed, wanted), width, total = found, margins.shape[1], 0
    n_prototypes, zero = len(wanted), splat(np.float32(0))
    expired, least = splat(np.float32(-np.inf if will_note else 0)), splat(np.float32(1e-30))
    for strip in range(len(margins)):
        own, of_winners, count = margins[strip], zero, np.uintp(0)
        farthest = own[-1]
        for first in range(0, width, LANES):
            kept = load(own, first)
            kept = where_less(zero, kept, kept, _as_margins(subtract(zero, kept), farthest))
            of_winners = minimum(
                where_less(zero, kept, zero, subtract(zero, load(facts, DRIFT * width + first))), of_winners
            )
            store(own, first, kept)
        of_winners, inwards = splat(lowest(of_winners)), splat(np.float32(-radii[strip]))
        for first in range(0, width, LANES):
            kept = multiply_add(load(own, first), splat(np.float32(1 - _ROUNDING)), of_winners)
            kept = subtract(kept, load(facts, DRIFT * width + first))
            leads = multiply_add(load(facts, APART * width + first), inwards, load(facts, LEAD * width + first))
            by_planes = _as_margins(leads, (radii[strip] + to_best) ** 2)
            kept = maximum(by_planes, maximum(kept, zero))
            store(own, first, where_less(kept, least, expired, kept))
            if any_less(kept, least):
                for j in range(np.uintp(first), np.uintp(min(first + LANES, n_prototypes))):
                    is_expired = own[j] <= 0
                    orders[strip, count] = j
                    wanted[j] |= is_expired
                    count += np.uintp(is_expired)
        own[-1], needed[strip] = 0, count
        total += needed[strip]
        for spare in range(GROUP):
            orders[strip, needed[strip] + spare] = n_prototypes
    return total


@kernel(inline=True)
def note_margins(sizes: Floats, tile: int, order: Ints, n_groups: int, limit: Any, scratch: Any, own: Floats) -> None:
    """Note a tile's scores in its strip's `own` margins. None of its winners scores above `limit`."""
    scores, lows = scratch[:2]
    lengths = multiply(load(sizes, (2 * tile + LENGTH) * LANES), splat(np.float32(-ROUNDED_LENGTH)))
    farthest = -lowest(multiply_add(limit, splat(np.float32(-2)), lengths))
    own[-1] = farthest if farthest > own[-1] else own[-1]
    for group in range(n_groups):
        shared = lowest(subtract(load(lows, group * LANES), limit))
        for place in range(group * GROUP, (group + 1) * GROUP):
            lead, j = shared, order[np.uintp(place)]
            if not shared > 0:
                lead = lowest(subtract(load(scores, place * LANES), limit))
            noted = np.float32(-2) * lead if lead > 0 else np.float32(0)
            own[j] = noted if noted > own[j] else own[j]
