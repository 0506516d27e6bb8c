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
ANSWERS = 256
"""Rows whose float64 answer is remembered."""

_LARGEST_ROW = 1e24  # squared lengths beyond which float32 is not trusted
_LARGEST_PROTOTYPE = 1e30
_FEW_GROUPS = 12  # up to which labels are found faster in all lanes at once than row by row
_LIMIT, _COUNT, _LAST, _LABEL = range(4)


@kernel(fastmath=True)
def pack_rows(X: Floats, positions: Ints, center: Floats, scale: float, tiles: Floats, lengths: Floats) -> None:
    """Fill (tiles, features, LANES) `tiles` with the rows at `positions`, and `lengths` with their squared lengths."""
    n_features = X.shape[1]
    for tile in range(len(tiles)):
        for lane in range(LANES):
            row = np.uintp(positions[min(tile * LANES + lane, len(positions) - 1)])
            for feature in range(n_features):
                tiles[tile, feature, lane] = (X[row, feature] - center[feature]) * scale
        length = splat(np.float32(0))
        for feature in range(n_features):
            x = load(tiles, (tile * n_features + feature) * LANES)
            length = multiply_add(x, x, length)
        store(lengths, tile * LANES, length)
        for lane in range(LANES):
            if not lengths[tile, lane] < _LARGEST_ROW:
                lengths[tile, lane] = np.inf  # makes every prototype a candidate
                for feature in range(n_features):
                    tiles[tile, feature, lane] = 0


@kernel(fastmath=True)
def _pack_prototypes(
    prototypes: Floats, penalties: Floats, center: Floats, scale: float, negated: Floats, biases: Floats
) -> None:
    """Fill `negated` and `biases`. Both have one entry more, a prototype that never wins, to pad groups with."""
    n_prototypes, n_features = prototypes.shape
    for j in range(n_prototypes):
        length = penalties[j] * scale * scale
        for feature in range(n_features):
            value = (center[feature] - prototypes[j, feature]) * scale
            negated[j, feature] = value
            length += value * value
        biases[j] = length / 2
        if not length < _LARGEST_PROTOTYPE:
            biases[j] = _LARGEST_PROTOTYPE / 2
            for feature in range(n_features):
                negated[j, feature] = 0
    biases[n_prototypes] = np.inf


@kernel(fastmath=True, inline=True)
def squared_distance(X: Floats, row: int, prototypes: Floats, j: int) -> float:
    total = 0.0
    for feature in range(X.shape[1]):
        gap = X[row, feature] - prototypes[j, feature]
        total += gap * gap
    return total


@kernel(inline=True)
def _score(tiles: Floats, tile: int, negated: Floats, biases: Floats, groups: Ints, n_groups: int, out: Any) -> None:
    """Write a tile's scores for the first `n_groups` groups, and each group's lowest."""
    n_features = tiles.shape[1]
    scores, lows = out
    for group in range(n_groups):
        i, j, k, m = groups[group, 0], groups[group, 1], groups[group, 2], groups[group, 3]
        a, b, c, d = splat(biases[i]), splat(biases[j]), splat(biases[k]), splat(biases[m])
        for feature in range(n_features):
            x = load(tiles, (tile * n_features + feature) * LANES)
            a = multiply_add(x, splat(negated[i, feature]), a)
            b = multiply_add(x, splat(negated[j, feature]), b)
            c = multiply_add(x, splat(negated[k, feature]), c)
            d = multiply_add(x, splat(negated[m, feature]), d)
        start = group * GROUP * LANES
        store(scores, start, a)
        store(scores, start + LANES, b)
        store(scores, start + 2 * LANES, c)
        store(scores, start + 3 * LANES, d)
        store(lows, group * LANES, minimum(minimum(a, b), minimum(c, d)))


@kernel(inline=True)
def _shortlist(lows: Floats, n_groups: int, length: Any, n_features: int, notes: Floats) -> None:
    """Note for each row the score that a candidate is below, how many groups have one, and the last of those."""
    best = splat(np.float32(np.inf))
    for group in range(n_groups):
        best = minimum(load(lows, group * LANES), best)
    # The score s of any contender is off by less than (features + 3) 2^-24 (4|x|² + 3s), and two are compared.
    rounding = (n_features + 4) * 2.0**-24
    slack = multiply_add(length, splat(np.float32(8 * rounding)), splat(np.float32(1e-30)))
    limit = multiply_add(best, splat(np.float32(1 + 6 * rounding)), slack)
    count = last = position = zero = splat(np.float32(0))
    one = splat(np.float32(1))
    for group in range(n_groups):
        low = load(lows, group * LANES)
        count = add(count, where_less(low, limit, one, zero))
        last, position = where_less(low, limit, position, last), add(position, one)
    store(notes, _LIMIT * LANES, limit)
    store(notes, _COUNT * LANES, count)
    store(notes, _LAST * LANES, last)


@kernel(inline=True)
def _label_clear_rows(scores: Floats, groups: Ints, n_groups: int, notes: Floats) -> None:
    """Note the label of each row that has one candidate, and -1 for the others."""
    limit, zero, one = load(notes, _LIMIT * LANES), splat(np.float32(0)), splat(np.float32(1))
    label = splat(np.float32(-1))
    count = zero
    for group in range(n_groups):
        for member in range(GROUP):
            score = load(scores, (group * GROUP + member) * LANES)
            count = add(count, where_less(score, limit, one, zero))
            label = where_less(score, limit, splat(np.float32(groups[group, member])), label)
    store(notes, _LABEL * LANES, where_less(one, count, splat(np.float32(-1)), label))


@kernel
def _settle(
    X: Floats, row: int, rank: int, lane: int, prototypes: Floats, penalties: Floats, groups: Ints, scratch: Any
) -> int:
    """Decide among a row's candidates in float64. Returns the winner's place in `groups`, counted flat.

    Answers are remembered, since a table of few distinct rows draws hundreds of prototypes into ties.
    """
    _, _, scores, lows, notes, answers = scratch
    mixture = 0.0
    for feature in range(X.shape[1]):
        mixture = 0.618 * mixture + X[row, feature]
    scrambled = np.float64(mixture).view(np.int64) * 0x2545F4914F6CDD1D
    slot = ((scrambled >> 56) + rank) % ANSWERS
    same = answers[slot, 1] == rank
    for feature in range(X.shape[1] * same):
        same &= X[row, feature] == X[answers[slot, 0], feature]
    if same:
        return answers[slot, 2]
    limit, group, groups_left = notes[_LIMIT, lane], int(notes[_LAST, lane]), int(notes[_COUNT, lane])
    place, lowest, winner = 0, np.inf, np.int64(len(prototypes))
    while groups_left:
        if lows[group, lane] < limit:
            groups_left -= 1
            for member in range(GROUP):
                if scores[group, member, lane] < limit:
                    j = np.int64(groups[group, member])
                    distance = squared_distance(X, row, prototypes, j) + penalties[j]
                    if distance < lowest or (j < winner and not distance > lowest):
                        place, lowest, winner = group * GROUP + member, distance, j
        group -= 1
    answers[slot, 0], answers[slot, 1], answers[slot, 2] = row, rank, place
    return place


@kernel
def search(
    X: Floats,
    positions: Ints,
    tiles: Floats,
    lengths: Floats,
    center: Floats,
    scale: float,
    prototypes: Floats,
    penalties: Floats,
    groups: Ints,
    needed: Ints,
    scratch: Any,
    labels: Ints,
) -> None:
    """Fill (ranks, rows) `labels` with the prototypes of least squared distance plus penalty.

    `groups` is (groups, GROUP) of unsigned prototype numbers. Each tile looks at as many of them as `needed` says,
    or at all if that is empty.
    """
    negated, biases, scores, lows, notes, answers = scratch
    for slot in range(ANSWERS):
        answers[slot, 1] = -1
    _pack_prototypes(prototypes, penalties, center, scale, negated, biases)
    for tile in range(len(tiles)):
        n_groups = (needed[tile] + GROUP - 1) // GROUP if len(needed) else len(groups)
        _score(tiles, tile, negated, biases, groups, n_groups, (scores, lows))
        for rank in range(len(labels)):
            _shortlist(lows, n_groups, load(lengths, tile * LANES), X.shape[1], notes)
            n_lanes = min(LANES, len(positions) - tile * LANES)
            if n_groups <= _FEW_GROUPS and rank + 1 == len(labels):
                _label_clear_rows(scores, groups, n_groups, notes)
                unclear = False
                for lane in range(n_lanes):
                    labels[rank, np.uintp(tile * LANES + lane)] = np.int32(notes[_LABEL, lane])
                    unclear |= notes[_LABEL, lane] < 0
                if not unclear:
                    continue
            for lane in range(n_lanes):
                row, limit = np.uintp(tile * LANES + lane), notes[_LIMIT, lane]
                group, member, n_candidates = np.uint32(notes[_LAST, lane]), np.uint32(0), 0
                for i in range(GROUP):
                    candidate = scores[group, i, lane] < limit
                    n_candidates += candidate
                    member = np.uint32(member + i * candidate)
                if n_candidates > 1 or notes[_COUNT, lane] > 1:
                    place = _settle(X, positions[row], rank, lane, prototypes, penalties, groups, scratch)
                    group, member = np.uint32(place // GROUP), np.uint32(place % GROUP)
                labels[rank, row] = groups[group, member]
                if rank + 1 < len(labels):
                    scores[group, member, lane] = lows[group, lane] = np.inf
                    for i in range(GROUP):
                        lows[group, lane] = min(lows[group, lane], scores[group, i, lane])
