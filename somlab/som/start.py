"""What a map starts from: its size, and its first prototypes."""

import math
from typing import NamedTuple

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.kernels.rows import MemoryRows, Rows
from somlab.pca import principal_components
from somlab.som.grid import Grid

_SAMPLE_ROWS = 3_000  # enough to place two leading directions within a few degrees
_SAMPLE_VALUES = 1_000_000  # on wider rows a third as many will do, or the start takes a large part of the fit
_MOST_CELLS = 1_600  # 40 x 40: past it, a plane's cells are too small to point at
_MOST_OBLONG = 3.0  # a thinner map has no room for a second direction
_UPRIGHT = 1.25  # rows to columns; hexagonal rows lie closer, so a square sheet of them has 1.15


class Sheet(NamedTuple):
    """The mean of the rows, and their two leading directions, each as long as its standard deviation."""

    mean: Floats
    axes: Floats


def starting_sample(rows: Rows, rng: np.random.Generator) -> MemoryRows:
    """The rows that the start is worked out from, with means in their gaps."""
    sample = rows.sample(min(max(_SAMPLE_VALUES // rows.n_features, _SAMPLE_ROWS // 3), _SAMPLE_ROWS), rng)
    return sample.filled(rows.moments.mean[None]) if sample.has_gaps else sample


def leading_sheet(sample: MemoryRows, rows: Rows) -> Sheet:
    """The principal plane of `sample`. If all its rows are alike, the two features that vary most in `rows`."""
    components = principal_components(sample.X, 2, sample.weights)
    if components.variances.any():
        return Sheet(components.mean, components.axes * np.sqrt(components.variances)[:, None])
    axes, variance = np.zeros((2, rows.n_features)), rows.moments.variance
    for axis, feature in zip(axes, np.argsort(-variance), strict=False):
        axis[feature] = np.sqrt(variance[feature])
    return Sheet(rows.moments.mean, axes)


def default_cells(n_rows: int) -> float:
    """Vesanto's rule of thumb."""
    return min(5 * math.sqrt(n_rows), _MOST_CELLS)


def shape_for(n_cells: float, sheet: Sheet, cell_shape: str, toroidal: bool) -> tuple[int, int]:
    """About `n_cells` cells, with sides in the ratio of the two leading standard deviations."""
    long, short = np.linalg.norm(sheet.axes, axis=1)
    ratio = long / max(short, long / _MOST_OBLONG) if long else 1.0
    cell = Grid((1, 1), cell_shape)
    step = 2 if toroidal and cell.hexagonal else 1
    rows = max(step * round(math.sqrt(n_cells / ratio / cell.row_height) / step), 2)
    return rows, max(min(round(n_cells / rows), int(max(n_cells, _MOST_CELLS)) // rows), 2)


def sheet_prototypes(grid: Grid, sheet: Sheet) -> Floats:
    """An even sheet through the mean. The leading direction runs along x, unless the map is clearly upright.

    That is judged by the counts of cells, so that hexagons and rectangles are turned alike.
    """
    places = grid.positions - grid.positions.mean(axis=0)
    spreads = places.std(axis=0)
    places = places / np.where(spreads > 0, spreads, 1)
    first, second = places.T[::-1] if grid.shape[0] > _UPRIGHT * grid.shape[1] else places.T
    return sheet.mean + first[:, None] * sheet.axes[0] + second[:, None] * sheet.axes[1]


def turn_like_sheet(grid: Grid, prototypes: Floats, sheet: Sheet) -> Ints:
    """The order of cells, among the grid's turns and flips, that lays `prototypes` most nearly as `sheet` lies."""
    offsets = sheet_prototypes(grid, sheet) - sheet.mean
    return max(grid.symmetries(), key=lambda order: np.einsum("ij,ij->", prototypes[order] - sheet.mean, offsets))


def sampled_prototypes(grid: Grid, rows: MemoryRows, rng: np.random.Generator) -> Floats:
    """Rows drawn by weight, each once if there are enough."""
    chances = rows.weights / rows.weights.sum() if rows.weights.any() else None
    too_few = bool(np.count_nonzero(rows.weights) < grid.n_cells)
    return rows.X[rng.choice(rows.n_rows, grid.n_cells, replace=too_few, p=chances)]
