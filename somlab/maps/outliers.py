"""Rows that fit no cell."""

import numpy as np

from somlab.arrays import Floats, Ints, Mask
from somlab.kernels.nearest import nearest
from somlab.som.grid import Grid

_ROWS_TO_SETTLE = 3  # in a cell and its neighbours: one or two could be the outliers themselves
_LEAST_SETTLED = 0.9  # of the rows; with less, lone cells are the rule, as on a map with more cells than rows
_USUAL_SHARE = 0.998  # leaves room for new rows, of which under 0.5% should be flagged


def settled_cells(hits: Ints, grid: Grid) -> Mask:
    """The cells that stand for several training rows.

    A far row can pull a cell onto itself and so seem to fit. Such a lone cell is not settled, nor is an empty one.
    """
    nearby = hits + np.where(grid.neighbors >= 0, hits[grid.neighbors], 0).sum(axis=1)
    settled = (hits > 0) & (nearby >= _ROWS_TO_SETTLE)
    return settled if hits[settled].sum() >= _LEAST_SETTLED * hits.sum() else hits > 0


def misfits(X: Floats, cells: Ints, distances: Floats | None, prototypes: Floats, settled: Mask) -> tuple[Ints, Floats]:
    """Each row's nearest settled cell, and its distance from it. Known `distances` spare most of the work."""
    if distances is None:
        found, squared = nearest(X, prototypes[settled])
        return np.flatnonzero(settled)[found], np.sqrt(squared)
    strays = np.flatnonzero(~settled[cells])
    if not strays.size:
        return cells, distances
    cells, distances = cells.copy(), distances.copy()
    cells[strays], distances[strays] = misfits(X[strays], cells[strays], None, prototypes, settled)
    return cells, distances


def outlier_limit(distances: Floats, prototypes: Floats, hits: Ints) -> float:
    """Tukey's far fence on the training distances, but at least half the map's spread.

    Without that floor, a map that fits its rows very closely would flag differences too small to matter. In few
    features a map also stops short of the cloud's rim, so the limit moves out to cover all but the rarest rows, as far
    as an ordinary tail could reach.
    """
    lower, upper, tail, rarest = np.quantile(distances, [0.25, 0.75, 0.95, _USUAL_SHARE], method="higher")
    offsets = prototypes - np.average(prototypes, axis=0, weights=hits)
    spread = np.sqrt(np.average((offsets**2).sum(axis=1), weights=hits))
    rim = min(rarest, max(tail + 2.5 * (tail - upper), spread))
    return float(max(upper + 3 * (upper - lower), spread / 2, rim, 1e-9))


def blame(X: Floats, prototypes: Floats, features: list[slice]) -> tuple[Ints, Floats]:
    """For rows and their own prototypes: which feature adds most to the squared distance, and its share of it."""
    squares = (X - prototypes) ** 2
    by_feature = np.column_stack([squares[:, columns].sum(axis=1) for columns in features])
    return by_feature.argmax(axis=1), by_feature.max(axis=1) / np.maximum(by_feature.sum(axis=1), 1e-300)
