"""The nearest-prototype search: float32 on tiles of rows, and float64 wherever that could err.

Rows are moved near the origin, scaled and packed `LANES` to a tile, feature by feature. The score of
prototype w for row x is `|w|²/2 - x·w`, which orders prototypes as the distance does. All prototypes whose
score is within the rounding bound of the best are candidates, and float64 decides among them.

Where rows have gaps, a gap is packed as 0, and the tile gets one more line for each pattern of gaps: 1 where those
features are known. The prototype's entry on that line is their part of `|w|²/2`, so the same product gives the
score over the known features alone.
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
_LARGEST_VALUE = 1e15  # of a prototype; larger ones are clipped, which leaves a score above _LARGEST_SCORE
_LARGEST_SCORE = 1e29
_FEW_GROUPS = 12  # up to which labels are found faster in all lanes at once than row by row
_LIMIT, _COUNT, _LAST, _LABEL = range(4)


@kernel(fastmath=True)
def pack_rows(
    X: Floats, positions: Ints, patterns: Ints, center: Floats, scale: float, tiles: Floats, lengths: Floats
) -> None:
    """Fill (tiles, lines, LANES) `tiles` with the rows at `positions`, and `lengths` with their squared lengths."""
    n_features, n_lines = X.shape[1], tiles.shape[1]
    for tile in range(len(tiles)):
        for lane in range(LANES):
            row = np.uintp(positions[min(tile * LANES + lane, len(positions) - 1)])
            for feature in range(n_features):
                tiles[tile, feature, lane] = (X[row, feature] - center[feature]) * scale
        for feature in range(n_features):
            if patterns[feature]:
                for lane in range(LANES):
                    known = not np.isnan(tiles[tile, feature, lane])
                    tiles[tile, n_features + patterns[feature] - 1, lane] = known
                    tiles[tile, feature, lane] = tiles[tile, feature, lane] if known else 0
        length = splat(np.float32(0))
        for feature in range(n_features):
            x = load(tiles, (tile * n_lines + feature) * LANES)
            length = multiply_add(x, x, length)
        store(lengths, tile * LANES, length)
        for lane in range(LANES):
            if not lengths[tile, lane] < _LARGEST_ROW:
                lengths[tile, lane] = np.inf  # makes every prototype a candidate
                for feature in range(n_features):
                    tiles[tile, feature, lane] = 0


@kernel(fastmath=True)
def _pack_prototypes(
    prototypes: Floats, penalties: Floats, patterns: Ints, center: Floats, scale: float, negated: Floats, biases: Floats
) -> None:
    """Fill `negated` and `biases`. Both have one entry more, a prototype that never wins, to pad groups with."""
    n_prototypes, n_features = prototypes.shape
    by_feature = penalties.shape[1] > 1
    for j in range(n_prototypes):
        length = 0.0 if by_feature else min(penalties[j, 0] * scale * scale, _LARGEST_VALUE**2)
        for feature in range(n_features):
            value = min(max((center[feature] - prototypes[j, feature]) * scale, -_LARGEST_VALUE), _LARGEST_VALUE)
            negated[j, feature] = value
            length += 0.0 if patterns[feature] else value * value
        if by_feature or negated.shape[1] > n_features:
            for line in range(n_features, negated.shape[1]):
                negated[j, line] = 0
            for feature in range(n_features):
                penalty = min(penalties[j, feature] * scale * scale, _LARGEST_VALUE**2) if by_feature else 0.0
                if patterns[feature]:
                    square = np.float64(negated[j, feature]) ** 2
                    negated[j, n_features + patterns[feature] - 1] += (square + penalty) / 2
                else:
                    length += penalty
        biases[j] = length / 2
    biases[n_prototypes] = np.inf


@kernel(fastmath=True, inline=True)
def squared_distance(X: Floats, row: int, prototypes: Floats, j: int) -> float:
    total = 0.0
    for feature in range(X.shape[1]):
        gap = X[row, feature] - prototypes[j, feature]
        total += gap * gap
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
def _shortlist(lows: Floats, n_groups: int, length: Any, n_terms: int, notes: Floats) -> None:
    """Note for each row the score that a candidate is below, how many groups have one, and the last of those."""
    best = splat(np.float32(np.inf))
    for group in range(n_groups):
        best = minimum(load(lows, group * LANES), best)
    # The score s of any contender is off by less than (terms + 3) 2^-24 (4|x|² + 3s), and two are compared.
    rounding = (n_terms + 4) * 2.0**-24
    slack = multiply_add(length, splat(np.float32(8 * rounding)), splat(np.float32(1e-30)))
    limit = multiply_add(best, splat(np.float32(1 + 6 * rounding)), slack)
    limit = where_less(best, splat(np.float32(_LARGEST_SCORE)), limit, splat(np.float32(np.inf)))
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
        mixture = 0.618 * mixture + (1.0 if np.isnan(X[row, feature]) else X[row, feature])
    scrambled = np.float64(mixture).view(np.int64) * 0x2545F4914F6CDD1D
    slot = ((scrambled >> 56) + rank) % ANSWERS
    same = answers[slot, 1] == rank
    for feature in range(X.shape[1] * same):
        value, other = X[row, feature], X[answers[slot, 0], feature]
        same &= (value == other) | (np.isnan(value) & np.isnan(other))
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
                    distance = _penalized_distance(X, row, prototypes, penalties, j)
                    if distance < lowest or (j < winner and not distance > lowest):
                        place, lowest, winner = group * GROUP + member, distance, j
        group -= 1
    answers[slot, 0], answers[slot, 1], answers[slot, 2] = row, rank, place
    return place


@kernel
def search(
    X: Floats,
    positions: Ints,
    patterns: Ints,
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

    `penalties` has one column, or one for each feature, which counts where the row knows that feature.
    `groups` is (groups, GROUP) of unsigned prototype numbers. Each tile looks at as many of them as `needed` says,
    or at all if that is empty.
    """
    negated, biases, scores, lows, notes, answers = scratch
    for slot in range(ANSWERS):
        answers[slot, 1] = -1
    _pack_prototypes(prototypes, penalties, patterns, center, scale, negated, biases)
    n_terms = X.shape[1] if tiles.shape[1] == X.shape[1] else 2 * tiles.shape[1]
    for tile in range(len(tiles)):
        n_groups = (needed[tile] + GROUP - 1) // GROUP if len(needed) else len(groups)
        _score(tiles, tile, negated, biases, groups, n_groups, (scores, lows))
        for rank in range(len(labels)):
            _shortlist(lows, n_groups, load(lengths, tile * LANES), n_terms, notes)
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
