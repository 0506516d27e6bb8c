"""Reading planes: whether like colours gather, and which planes look alike."""

import numpy as np

from somlab.arrays import Floats, Ints, Mask
from somlab.cluster.distances import Points
from somlab.core.columns import Column, ratio
from somlab.core.placement import Placement
from somlab.kernels.nearest import nearest
from somlab.pca import principal_components
from somlab.sampling import even_rows
from somlab.som.grid import Grid
from somlab.threads import map_ordered

_CONNECTED_FROM = 0.4
"""Moran's I from which a plane's colours form connected areas."""
_FAINTEST = 0.1  # a Moran's I that the eye does not see, however sure it is
_N_SHUFFLES = 99  # so that a scattered plane passes them all once in a hundred times
_MOST_LEVELS = 8  # the commonest levels carry a category's pattern
_DENSITY_ROWS = 5_000  # enough for shares to a few tenths of a percent


def morans_i(column: Column, placement: Placement) -> tuple[float, float]:
    """How alike neighbouring cells' real means are, and the most that 99 shuffles gave."""
    grid = placement.map.grid_
    counts, sums = column.scaled_sums(placement.cells, grid.n_cells, placement.row_weights)
    sums = sums[:, np.argsort(-sums.sum(axis=0))[:_MOST_LEVELS]]
    filled = counts > 0
    first, second = _neighbors_among(filled, grid).T
    if not len(first):
        return 0.0, 0.0
    # Times the root of its rows, every cell's mean is as noisy as any other's, so cells can trade places.
    scores = (sums[filled] / counts[filled, None] - sums.sum(axis=0) / counts.sum()) * np.sqrt(counts[filled, None])
    power = (scores**2).sum() / len(scores)
    if power < 1e-20:  # a flat plane, but for rounding
        return 0.0, 0.0
    places = np.arange(len(scores))
    rng = np.random.default_rng(placement.seed)
    orders = np.vstack([places, rng.permuted(np.tile(places, (_N_SHUFFLES, 1)), axis=1)])
    shuffled = scores[orders]
    likeness = np.einsum("spv,spv->s", shuffled[:, first], shuffled[:, second]) / (len(first) * power)
    return float(likeness[0]), float(likeness[1:].max())


def _neighbors_among(filled: Mask, grid: Grid) -> Ints:
    """Pairs of filled cells, numbered among those. Where few of them touch, each is paired with the nearest two."""
    pairs, cells = grid.neighbor_pairs(), np.flatnonzero(filled)
    touching = (np.cumsum(filled) - 1)[pairs[filled[pairs].all(axis=1)]]
    if len(touching) >= len(cells) or len(cells) < 3:
        return touching
    closest = nearest(grid.positions[cells], grid.positions[cells], ranks=3)[0]
    return np.vstack([closest[:, :2], closest[:, ::2]])


def pattern(likeness: float, by_chance: float) -> str:
    """`connected`, `patchy` or `scattered`, from the results of `morans_i`."""
    if likeness <= max(by_chance, _FAINTEST):
        return "scattered"
    return "connected" if likeness >= _CONNECTED_FROM else "patchy"


def order_by_likeness(planes: Floats) -> Ints:
    """An order of (planes, cells) in which look-alikes, and mirror images, stand side by side."""
    from scipy.cluster import hierarchy

    if len(planes) < 3:
        return np.arange(len(planes))
    known = ~np.isnan(planes)
    centered = np.nan_to_num(planes - ratio(np.nansum(planes, axis=1), known.sum(axis=1))[:, None])
    unit = np.nan_to_num(ratio(centered, np.linalg.norm(centered, axis=1, keepdims=True)))
    unlikeness = np.clip(1 - np.abs(unit @ unit.T), 0, 1)[np.triu_indices(len(planes), 1)]
    return hierarchy.leaves_list(hierarchy.linkage(unlikeness, "average", optimal_ordering=True))


def density(placement: Placement) -> Floats:
    """The share of rows within one radius of each prototype (a P-matrix), from at most 5,000 rows.

    The radius is what a typical row needs to reach the nearest 5% of the rows.
    """
    rows, weights = placement.sample(_DENSITY_ROWS)
    prototypes, distances = placement.map.prototypes_, Points(rows, "euclidean").distances_from
    reach = np.median(np.quantile(distances(rows[even_rows(len(rows), 200, placement.seed)]), 0.05, axis=1))
    # Where rows repeat, that reach can be 0. Half the rows must still reach their own prototype.
    radius = max(reach, np.sqrt(np.median(nearest(rows, prototypes)[1])) * 1.01)
    chunks = np.array_split(prototypes, len(prototypes) // 128 + 1)
    return np.concatenate(map_ordered(lambda chunk: np.average(distances(chunk) <= radius, 1, weights), chunks))


def similarity_coordinates(prototypes: Floats) -> Floats:
    """(cells, 3) in [0, 1]: the prototypes' leading principal components on one scale, for colouring by likeness."""
    leading = principal_components(prototypes, 3).project(prototypes)
    return 0.5 + leading / (2 * np.abs(leading).max() or 1)
