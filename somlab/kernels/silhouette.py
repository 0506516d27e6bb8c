"""Mean Euclidean distances from each row to its own cluster and to the nearest other, in memory linear in rows.

Rows are packed cluster by cluster. A distance between two clusters is computed once, and serves both of its rows.
"""

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.kernels.compile import aligned, frozen, kernel
from somlab.kernels.pairwise import pack, tile_squares
from somlab.kernels.simd import DOUBLE_LANES, add, load, multiply_add, square_root, store
from somlab.threads import map_ordered

_POINTS = 64  # whose running sums stay in the first-level cache
_TASK = 8 * _POINTS
_WAVE = 32  # tasks whose results are held at once


def cluster_distances(X: Floats, sizes: Ints) -> tuple[Floats, Floats]:
    """For rows sorted by cluster: the sum of distances within the row's own, and the least mean distance to another."""
    first_tiles = np.concatenate([[0], np.cumsum(-(-sizes // DOUBLE_LANES))])
    first_rows = np.cumsum(sizes) - sizes
    slots = np.arange(len(X)) + np.repeat(first_tiles[:-1] * DOUBLE_LANES - first_rows, sizes)
    n_slots = first_tiles[-1] * DOUBLE_LANES
    padded, present = np.zeros((n_slots, X.shape[1])), np.zeros(n_slots)
    padded[slots], present[slots] = X, 1
    tiles, points, counts = pack(padded), frozen(padded), sizes.astype(float)
    own, later, earlier = np.zeros(n_slots), np.full(n_slots, np.inf), np.full(n_slots, np.inf)

    def measure(task: tuple[int, int, int]) -> Floats:
        cluster, first, last = task
        sums, running = np.zeros(n_slots), aligned(_POINTS, DOUBLE_LANES)
        for start in range(first, last, _POINTS):
            part = slice(start, min(start + _POINTS, last))
            _measure(points[part], tiles, present, first_tiles, counts, cluster, running, sums, own[part], later[part])
        return sums

    ends = first_tiles[:-1] * DOUBLE_LANES + sizes
    tasks = [
        (cluster, first, min(first + _TASK, end))
        for cluster, end in enumerate(ends.tolist())
        for first in range(end - sizes[cluster], end, _TASK)
    ]
    total = np.zeros(n_slots)
    for start in range(0, len(tasks), _WAVE):
        wave = tasks[start : start + _WAVE]
        for (cluster, _, last), sums in zip(wave, map_ordered(measure, wave), strict=True):
            total += sums
            if last == ends[cluster]:
                np.minimum(earlier[last:], total[last:] / sizes[cluster], out=earlier[last:])
                total[:] = 0
    return own[slots], np.minimum(earlier, later)[slots]


@kernel
def _measure(
    points: Floats,
    tiles: Floats,
    present: Floats,
    first_tiles: Ints,
    counts: Floats,
    cluster: int,
    running: Floats,
    sums: Floats,
    own: Floats,
    later: Floats,
) -> None:
    """Measure points of one cluster against it and all later ones. `sums` gains each row's distances to the points."""
    for other in range(cluster, len(counts)):
        for point in range(len(points)):
            for lane in range(DOUBLE_LANES):
                running[point, lane] = 0
        for tile in range(first_tiles[other], first_tiles[other + 1]):
            slot = tile * DOUBLE_LANES
            for one in range(0, len(points), 2):
                a, b = tile_squares(tiles, tile, points, one, min(one + 1, len(points) - 1))
                a, b = square_root(a), square_root(b)
                store(sums, slot, add(load(sums, slot), add(a, b) if one + 1 < len(points) else a))
                place = one * DOUBLE_LANES
                store(running, place, multiply_add(a, load(present, slot), load(running, place)))
                place += DOUBLE_LANES
                store(running, place, multiply_add(b, load(present, slot), load(running, place)))
        for point in range(len(points)):
            total = 0.0
            for lane in range(DOUBLE_LANES):
                total += running[point, lane]
            if other == cluster:
                own[point] = total
            elif total / counts[other] < later[point]:
                later[point] = total / counts[other]
