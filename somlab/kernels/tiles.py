"""The nearest-prototype search: 16-bit codes on tiles of rows, and float64 wherever those could err.

The score of prototype w for row x is `|w|²/2 - x·w`, which orders prototypes as the distance does. From the codes
comes a lower bound of each score, and how much higher it can be. Every prototype whose bound is below the lowest
upper bound is a candidate, and float64 decides among them.
"""

from typing import Any

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.kernels.codes import LARGEST_SCORE, LENGTH, STEP
from somlab.kernels.compile import kernel
from somlab.kernels.margins import GROUP, note_margins
from somlab.kernels.simd import (
    LANES,
    absolute,
    add,
    any_less,
    load,
    minimum,
    multiply,
    multiply_add,
    multiply_pairs_add,
    prefetch,
    splat,
    store,
    to_float,
    where_less,
)

ANSWERS = 256
"""Rows whose float64 answer is remembered."""

_FEW_GROUPS = 16  # up to which labels are found faster in all lanes at once than row by row
_MANY_TIES = 4  # groups with a candidate, from which remembering an answer is quicker than finding it
_FLOAT32_SLACK = 2.0**-21  # a score s takes a few roundings, each of at most 2^-24 (4|x|² + 3|s|)
_LIMIT, _COUNT, _LAST, _PLACE = range(4)


@kernel(fastmath=True, inline=True)
def squared_distance(X: Floats, row: int, prototypes: Floats, j: int) -> float:
    total = 0.0
    for feature in range(X.shape[1]):
        difference = X[row, feature] - prototypes[j, feature]
        total += difference * difference
    return total


@kernel(fastmath=True, inline=True)
def _penalized_distance(X: Floats, row: int, prototypes: Floats, penalties: Floats, j: int) -> float:
    total = 0.0
    for feature in range(X.shape[1]):
        difference = X[row, feature] - prototypes[j, feature]
        total += 0.0 if np.isnan(difference) else difference * difference
    if penalties.shape[1] == 1:
        return total + penalties[j, 0]
    for feature in range(X.shape[1]):
        total += 0.0 if np.isnan(X[row, feature]) else penalties[j, feature]
    return total


@kernel(inline=True)
def score_tile(rows: Any, tile: int, coded: Any, order: Ints, n_groups: int, scratch: Any) -> None:
    """Write the lower bounds of a tile's scores for the first `n_groups` groups, and each group's lowest."""
    (tiles, sizes, error), (codes, steps, biases), (scores, lows, widest) = rows, coded, scratch[:3]
    n_pairs = tiles.shape[1]
    for group in range(n_groups):
        i, j, k = order[group * GROUP], order[group * GROUP + 1], order[group * GROUP + 2]
        a = b = c = splat(np.int32(-error))
        for pair in range(n_pairs):
            x = load(tiles, (tile * n_pairs + pair) * LANES)
            a = multiply_pairs_add(x, splat(codes[i, pair]), a)
            b = multiply_pairs_add(x, splat(codes[j, pair]), b)
            c = multiply_pairs_add(x, splat(codes[k, pair]), c)
        step, start = load(sizes, (2 * tile + STEP) * LANES), group * GROUP * LANES
        e = multiply_add(multiply(to_float(a), step), splat(steps[i]), splat(biases[i]))
        f = multiply_add(multiply(to_float(b), step), splat(steps[j]), splat(biases[j]))
        g = multiply_add(multiply(to_float(c), step), splat(steps[k]), splat(biases[k]))
        store(scores, start, e)
        store(scores, start + LANES, f)
        store(scores, start + 2 * LANES, g)
        store(lows, group * LANES, minimum(minimum(e, f), g))
        widest[group] = max(max(steps[i], steps[j]), steps[k])


@kernel(inline=True)
def bound_widths(rows: Any, tile: int) -> Any:
    """Lanes that, times a prototype's step, give how far its score can be above the lower bound."""
    _, sizes, error = rows
    return multiply(load(sizes, (2 * tile + STEP) * LANES), splat(np.float32(2 * error)))


@kernel(inline=True)
def candidate_limit(best: Any, rows: Any, tile: int) -> Any:
    """Lanes that a candidate's lower bound is below, given the `best` upper bound."""
    size = multiply_add(load(rows[1], (2 * tile + LENGTH) * LANES), splat(np.float32(4)), splat(np.float32(1e-24)))
    size = multiply_add(absolute(best), splat(np.float32(3)), size)
    limit = multiply_add(size, splat(np.float32(_FLOAT32_SLACK)), best)
    return where_less(best, splat(np.float32(LARGEST_SCORE)), limit, splat(np.float32(np.inf)))


@kernel(inline=True)
def _note_limit(rows: Any, tile: int, n_groups: int, scratch: Any) -> None:
    """Note for each row the score that a candidate is below."""
    _, lows, widest, findings, _ = scratch
    best, widths = splat(np.float32(np.inf)), bound_widths(rows, tile)
    for group in range(n_groups):
        best = minimum(multiply_add(widths, splat(widest[group]), load(lows, group * LANES)), best)
    store(findings, _LIMIT * LANES, candidate_limit(best, rows, tile))


@kernel(inline=True)
def _count_candidates(n_groups: int, scratch: Any) -> None:
    """Note for each row how many groups have a candidate, and the last of those."""
    _, lows, _, findings, _ = scratch
    limit = load(findings, _LIMIT * LANES)
    count = last = position = zero = splat(np.float32(0))
    one = splat(np.float32(1))
    for group in range(n_groups):
        low = load(lows, group * LANES)
        count = add(count, where_less(low, limit, one, zero))
        last, position = where_less(low, limit, position, last), add(position, one)
    store(findings, _COUNT * LANES, count)
    store(findings, _LAST * LANES, last)


@kernel(inline=True)
def _place_clear_rows(n_groups: int, scratch: Any) -> None:
    """Note, for each row that has one candidate, its place in the order. For the others, -1."""
    scores, _, _, findings, _ = scratch
    if n_groups <= _FEW_GROUPS:
        limit, zero, one = load(findings, _LIMIT * LANES), splat(np.float32(0)), splat(np.float32(1))
        count = found = place = zero
        for start in range(0, n_groups * GROUP * LANES, LANES):
            score = load(scores, start)
            count = add(count, where_less(score, limit, one, zero))
            found, place = where_less(score, limit, place, found), add(place, one)
        store(findings, _PLACE * LANES, where_less(one, count, splat(np.float32(-1)), found))
        if not any_less(one, count):
            return
    _count_candidates(n_groups, scratch)
    if n_groups <= _FEW_GROUPS:
        return
    for lane in range(LANES):
        group, member, n_candidates = np.uint32(findings[_LAST, lane]), 0, np.int64(findings[_COUNT, lane]) - 1
        for i in range(GROUP):
            candidate = scores[group, i, lane] < findings[_LIMIT, lane]
            n_candidates += candidate
            member += i * candidate
        findings[_PLACE, lane] = group * GROUP + member if n_candidates == 1 else -1


@kernel(fastmath=True, inline=True)
def _slot_of(X: Floats, row: int, rank: int, answers: Ints) -> tuple[Any, bool]:
    """Where the answer for such a row is kept, and whether it is there."""
    mixture = 0.0
    for feature in range(X.shape[1]):
        value = 1.0 if np.isnan(X[row, feature]) else X[row, feature]
        mixture += value * (np.int32(feature * 40503 & 0xFFFF) + 0.618)
    slot = ((np.float64(mixture).view(np.int64) * 0x2545F4914F6CDD1D >> 56) + rank) % ANSWERS
    same = answers[slot, 1] == rank
    for feature in range(X.shape[1] * same):
        value, other = X[row, feature], X[answers[slot, 0], feature]
        same &= (value == other) | (np.isnan(value) & np.isnan(other))
    return slot, same


@kernel(inline=True)
def _settle(
    X: Floats, row: int, rank: int, lane: int, prototypes: Floats, penalties: Floats, order: Ints, scratch: Any
) -> int:
    """Decide among a row's candidates in float64. Returns the winner's place in `order`.

    Answers are remembered, since a table of few distinct rows draws hundreds of prototypes into ties.
    """
    scores, lows, _, findings, answers = scratch
    limit, group, groups_left = findings[_LIMIT, lane], int(findings[_LAST, lane]), int(findings[_COUNT, lane])
    slot = -1
    if groups_left >= _MANY_TIES:
        slot, is_known = _slot_of(X, row, rank, answers)
        place = answers[slot, 2]
        # Another tile may have had another order.
        if is_known and place < (group + 1) * GROUP and order[place] == answers[slot, 3]:
            return place
    place, lowest, winner = 0, np.inf, np.int64(len(prototypes))
    while groups_left:
        if lows[group, lane] < limit:
            groups_left -= 1
            for member in range(GROUP):
                if scores[group, member, lane] < limit:
                    j = np.int64(order[group * GROUP + member])
                    distance = _penalized_distance(X, row, prototypes, penalties, j)
                    if distance < lowest or (j < winner and not distance > lowest):
                        place, lowest, winner = group * GROUP + member, distance, j
        group -= 1
    if slot >= 0:
        answers[slot, 0], answers[slot, 1], answers[slot, 2], answers[slot, 3] = row, rank, place, winner
    return place


@kernel
def search(
    X: Floats,
    positions: Ints,
    prototypes: Floats,
    penalties: Floats,
    rows: Any,
    coded: Any,
    shortlist: Any,
    margins: Floats,
    scratch: Any,
    labels: Ints,
) -> None:
    """Fill (ranks, rows) `labels` with the prototypes of least squared distance plus penalty.

    `rows` is a `PackedRows`' tiles, sizes and product error, and `coded` and `scratch` are a `Workspace`'s.
    `shortlist` is the `lists` of a `Shortlist`. Unless `margins` is empty, they are noted in it.
    """
    scores, lows, _, findings, answers = scratch
    (orders, needed, span), n_features = shortlist, X.shape[1]
    for slot in range(ANSWERS):
        answers[slot, 1] = -1
    for tile in range(len(rows[0])):
        order, first = orders[tile // span], tile * LANES
        n_groups = (needed[tile // span] + GROUP - 1) // GROUP
        n_lanes = min(LANES, len(positions) - first)
        score_tile(rows, tile, coded, order, n_groups, scratch)
        for rank in range(len(labels)):
            _note_limit(rows, tile, n_groups, scratch)
            if len(margins):
                limit = load(findings, _LIMIT * LANES)
                note_margins(rows[1], tile, order, n_groups, limit, scratch, margins[tile // span])
            _place_clear_rows(n_groups, scratch)
            if any_less(load(findings, _PLACE * LANES), splat(np.float32(0))):
                for lane in range(n_lanes):
                    if findings[_PLACE, lane] < 0:  # these rows lie far apart, so fetch them all at once
                        for offset in range(0, min(n_features + 7, 128), 8):
                            prefetch(X, positions[first + lane] * np.intp(n_features) + offset)
                for lane in range(n_lanes):
                    if findings[_PLACE, lane] < 0:
                        row = np.intp(positions[first + lane])
                        findings[_PLACE, lane] = _settle(X, row, rank, lane, prototypes, penalties, order, scratch)
            for lane in range(n_lanes):
                place = np.uint32(np.int32(findings[_PLACE, lane]))
                labels[rank, np.uintp(first + lane)] = order[place]
            if rank + 1 < len(labels):
                for lane in range(n_lanes):
                    group, member = divmod(int(findings[_PLACE, lane]), GROUP)
                    scores[group, member, lane] = lows[group, lane] = np.inf
                    for i in range(GROUP):
                        lows[group, lane] = min(lows[group, lane], scores[group, i, lane])
