"""What is measured on a map: the U-matrix, where rows fall, and the errors."""

from typing import Any, NamedTuple

import numpy as np

from somlab.arrays import Floats, Ints, Mask
from somlab.kernels.block import Block
from somlab.kernels.pruning import nearest_once
from somlab.som.grid import Grid
from somlab.som.metrics import Metric

_PATHS_AT_ONCE = 4_000_000  # 32 MB of path lengths


class Location(NamedTuple):
    """For each row: its best cell, its second best (the best again on a map of one cell), and how far the best is.

    A row with nothing known has the cells -1 and the distance NaN.
    """

    cells: Ints
    second: Ints
    distances: Floats


def locate(block: Block, prototypes: Floats, metric: Metric) -> Location:
    labels, found = nearest_once(block, metric.prototypes(prototypes), metric.search, min(2, len(prototypes)))
    if block.has_gaps:
        found[labels < 0] = np.nan
    if len(prototypes) == 1:
        return Location(labels, labels, metric.finish(found))
    return Location(labels[:, 0], labels[:, 1], metric.finish(found[:, 0]))


def sum_hits(block: Block, prototypes: Floats, metric: Metric) -> tuple[Any, float]:
    """The weight of the rows in each cell, and the weighted sum of their distances."""
    cells, found = block.nearest(metric.prototypes(prototypes), metric.search)
    return block.weigh(cells, len(prototypes)), float((metric.finish(found) * block.weights).sum())


def sum_pairs(block: Block, prototypes: Floats, metric: Metric) -> tuple[Any, float]:
    return count_pairs(locate(block, prototypes, metric), block.weights, len(prototypes))


def count_pairs(location: Location, weights: Floats, n_cells: int) -> tuple[Any, float]:
    """The weight of the rows by best and second best cell (sparse), and the weighted sum of their distances."""
    from scipy.sparse import coo_array

    if not (placed := location.cells >= 0).all():
        location, weights = Location._make(values[placed] for values in location), weights[placed]
    pairs = coo_array((weights, (location.cells, location.second)), shape=(n_cells, n_cells)).tocsr()
    return pairs, float((location.distances * weights).sum())


class Errors:
    """A map's three errors on some rows, from the results of `count_pairs`. Each is worked out when asked for."""

    def __init__(self, grid: Grid, prototypes: Floats, metric: str, pairs: Any, distance: float) -> None:
        self._grid, self._prototypes, self._metric, self._pairs = grid, prototypes, metric, pairs.tocoo()
        self.quantization = float(distance / pairs.sum())

    @property
    def topographic(self) -> float:
        return self._mean(_are_apart(self._grid, self._pairs.row, self._pairs.col))

    @property
    def kaski_lagus(self) -> float:
        paths = _path_lengths(self._grid, self._prototypes, self._pairs.row, self._pairs.col, self._metric)
        return self.quantization + self._mean(paths)

    def _mean(self, values: Floats | Mask) -> float:
        return float(np.average(values, weights=self._pairs.data))


def _are_apart(grid: Grid, cells: Ints, second: Ints) -> Mask:
    """Whether two cells are neither the same nor neighbours. Its mean over rows is the topographic error."""
    together = cells == second
    for neighbors in grid.neighbors.T:
        together |= neighbors[cells] == second
    return ~together


def _path_lengths(grid: Grid, prototypes: Floats, cells: Ints, second: Ints, metric: str) -> Floats:
    """The shortest ways from `cells` to `second`, from neighbour to neighbour, in distances between prototypes."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import dijkstra

    a, b = grid.neighbor_pairs().T
    links = coo_array((Metric(metric).between(prototypes[a], prototypes[b]), (a, b)), shape=(grid.n_cells,) * 2).tocsr()
    sources, source_of = np.unique(cells, return_inverse=True)
    lengths, size = np.empty(len(cells)), _PATHS_AT_ONCE // grid.n_cells
    for first in range(0, len(sources), size):
        table = dijkstra(links, directed=False, indices=sources[first : first + size])
        these = (source_of >= first) & (source_of < first + size)
        lengths[these] = table[source_of[these] - first, second[these]]
    return lengths


def u_matrix(grid: Grid, prototypes: Floats, metric: str = "euclidean", full: bool = False) -> Floats:
    """Each cell's mean distance to its neighbours. If `full`, the distances themselves lie between the cells."""
    pairs = grid.neighbor_pairs()
    distances = Metric(metric).between(prototypes[pairs[:, 0]], prototypes[pairs[:, 1]])
    sums = np.bincount(pairs.ravel(), np.repeat(distances, 2), grid.n_cells)
    means = (sums / np.maximum((grid.neighbors >= 0).sum(axis=1), 1)).reshape(grid.shape)
    if not full:
        return means
    places = Metric(metric).between(prototypes[grid.full_pairs[..., 0]], prototypes[grid.full_pairs[..., 1]]).mean(-1)
    places[::2, ::2] = means
    return places
