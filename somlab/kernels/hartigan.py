"""Local search for k-means: Hartigan's moves of single rows, and the swap of a centre to another place.

`state` is (5, padded rows): each row's label, its squared distance to its own centre, the best other cluster,
the cost per unit weight of joining that one, and working space. `changed` marks the centres that moved.
"""

from typing import Any

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.kernels.compile import kernel
from somlab.kernels.pairwise import tile_squares
from somlab.kernels.simd import (
    DOUBLE_LANES,
    absolute,
    add,
    divide,
    load,
    minimum,
    multiply,
    splat,
    store,
    subtract,
    where_less,
)
from somlab.kernels.tiles import squared_distance

LABEL, OWN, RIVAL, RIVAL_COST, FRESH = range(5)
CENTER_WORK, SWEEP_WORK = 6, 50
"""What a row costs for each centre besides its features, and for each sweep, counted in features compared."""

_LEAST_LEFT = 1e-9  # share of a cluster's weight that must stay behind when a row leaves
_SETTLED = 2e-5  # share of the SSE that a sweep must gain for another to follow
_HOPE = 4.0  # sweeps like the last one that a trial may need to catch up


@kernel(inline=True)
def _move(X: Floats, row: int, weight: float, centers: Floats, masses: Floats, old: int, new: int) -> None:
    """Update two means for a row that goes from cluster `old` (-1 for none) to `new`."""
    if old >= 0:
        masses[old] -= weight
        share = weight / masses[old]
        for f in range(X.shape[1]):
            centers[old, f] -= share * (X[row, f] - centers[old, f])
    masses[new] += weight
    share = weight / masses[new]
    for f in range(X.shape[1]):
        centers[new, f] += share * (X[row, f] - centers[new, f])


@kernel(inline=True)
def _consider(squares: Any, j: int, mass: float, label: Any, weight: Any, own: Any, rival: Any, cost: Any) -> Any:
    """Lanes of `own`, `rival` and `cost`, given the squared distances to centre j."""
    here, half = splat(float(j)), splat(0.5)
    apart = absolute(subtract(label, here))
    joining = where_less(apart, half, splat(np.inf), multiply(squares, divide(splat(mass), add(splat(mass), weight))))
    return where_less(apart, half, squares, own), where_less(joining, cost, here, rival), minimum(joining, cost)


@kernel(fastmath=True)
def descend(
    X: Floats,
    tiles: Floats,
    weights: Floats,
    state: Floats,
    centers: Floats,
    masses: Floats,
    changed: Ints,
    active: Ints,
    scratch: Floats,
    to_beat: float,
) -> tuple[float, int]:
    """Move rows while that lowers the SSE, or until it will not get below `to_beat`.

    Only centres that moved are measured again. Returns the SSE, and the work a row.
    """
    n_rows, stride = len(X), state.shape[1]
    sse, work = np.inf, 0
    for sweep in range(1, 200):
        n_active = 0
        for j in range(len(centers)):
            if changed[j] >= sweep:
                active[n_active] = j
                n_active += 1
        work += n_active * (X.shape[1] + CENTER_WORK) + SWEEP_WORK
        sse = gain = 0.0
        for tile in range(len(tiles)):
            first = tile * DOUBLE_LANES
            last = min(first + DOUBLE_LANES, n_rows)
            label, own = load(state, first), load(state, OWN * stride + first)
            weight = load(weights, first)
            rival, cost = label, splat(np.inf)
            for a in range(0, n_active, 2):
                one, other = active[a], active[min(a + 1, n_active - 1)]
                squares = tile_squares(tiles, tile, centers, one, other)
                own, rival, cost = _consider(squares[0], one, masses[one], label, weight, own, rival, cost)
                own, rival, cost = _consider(squares[1], other, masses[other], label, weight, own, rival, cost)
            store(state, OWN * stride + first, own)
            store(scratch, 0, rival)
            store(scratch, DOUBLE_LANES, cost)
            for row in range(first, last):
                lane = row - first
                if scratch[1, lane] < state[RIVAL_COST, row] or changed[int(state[RIVAL, row])] >= sweep:
                    state[RIVAL, row], state[RIVAL_COST, row] = scratch[0, lane], scratch[1, lane]
                w, old = weights[row], int(state[LABEL, row])
                sse += w * state[OWN, row]
                left = masses[old] - w
                if state[RIVAL_COST, row] * left < state[OWN, row] * masses[old] and left > _LEAST_LEFT * masses[old]:
                    # Centres have moved since the tile was measured, so check again.
                    new = int(state[RIVAL, row])
                    saved = squared_distance(X, row, centers, old) * masses[old] / left
                    spent = squared_distance(X, row, centers, new) * masses[new] / (masses[new] + w)
                    if spent < saved * (1 - 1e-10) and new != old:
                        _move(X, row, w, centers, masses, old, new)
                        state[LABEL, row], state[RIVAL, row] = new, old
                        changed[old] = changed[new] = sweep + 1
                        gain += w * (saved - spent)
        if gain <= _SETTLED * sse or sse - _HOPE * gain > to_beat:
            break
    return sse, work


@kernel(fastmath=True)
def swap_center(
    X: Floats,
    tiles: Floats,
    weights: Floats,
    state: Floats,
    centers: Floats,
    masses: Floats,
    changed: Ints,
    losses: Floats,
    odds: Floats,
    place: int,
) -> None:
    """Move a centre to the row `place`, and reassign rows. It is the one whose loss times `odds` is least."""
    for tile in range(len(tiles)):
        store(state, FRESH * state.shape[1] + tile * DOUBLE_LANES, tile_squares(tiles, tile, X, place, place)[0])
    for j in range(len(centers)):
        losses[j] = changed[j] = 0
    for row in range(len(X)):
        fresh = state[FRESH, row]
        loss = min(state[RIVAL_COST, row], fresh) - min(state[OWN, row], fresh)
        losses[int(state[LABEL, row])] += weights[row] * loss
    moved = 0
    for j in range(len(centers)):
        if losses[j] * odds[j] < losses[moved] * odds[moved]:
            moved = j
    changed[moved], masses[moved] = 1, 0.0
    for row in range(len(X)):
        w, old = weights[row], int(state[LABEL, row])
        if old == moved:
            new = int(state[RIVAL, row]) if state[RIVAL_COST, row] < state[FRESH, row] else moved
            old = -1
        elif state[FRESH, row] < state[OWN, row] and masses[old] - w > _LEAST_LEFT * masses[old]:
            new, changed[old], state[RIVAL, row] = moved, 1, old
        else:
            continue
        _move(X, row, w, centers, masses, old, new)
        state[LABEL, row], changed[new] = new, 1
