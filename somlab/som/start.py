"""What a map starts from: its size, and its first prototypes."""

import math
from typing import NamedTuple

import numpy as np

from somlab.arrays import Floats
from somlab.kernels.rows import MemoryRows, Rows
from somlab.som.grid import Grid
from somlab.threads import serial_blas

SAMPLE_ROWS = 3_000
"""The rows that the start is worked out from."""

_MOST_CELLS = 1_600
_MOST_OBLONG = 3.0


class Sheet(NamedTuple):
    """The mean of the rows, and their two leading directions, each as long as its standard deviation."""

    mean: Floats
    axes: Floats


def leading_sheet(sample: MemoryRows, rows: Rows | None = None) -> Sheet:
    """The principal plane of `sample`. If all its rows are alike, the two features that vary most in `rows`."""
    shares = sample.weights / (sample.weights.sum() or 1)
    origin = sample.X[shares.argmax()]
    mean = origin + np.einsum("i,ij->j", shares, sample.X - origin)
    centered = (sample.X - mean) * np.sqrt(shares)[:, None]
    if rows is not None and not centered.any():
        mean, widest = rows.moments.mean, np.argsort(-rows.moments.variance)[:2]
        centered = (widest[:, None] == np.arange(rows.n_features)) * np.sqrt(rows.moments.variance)
    return Sheet(mean, _leading_axes(centered))


@serial_blas()
def _leading_axes(centered: Floats) -> Floats:
    if centered.shape[1] <= len(centered):
        variances, vectors = np.linalg.eigh(centered.T @ centered)
        leading = (vectors * np.sqrt(np.maximum(variances, 0))).T[::-1][:2]
    else:
        leading = np.linalg.eigh(centered @ centered.T)[1].T[::-1][:2] @ centered
    axes = np.zeros((2, centered.shape[1]))
    axes[: len(leading)] = leading
    # Signs are arbitrary: let the feature that matters most grow along each axis.
    return axes * np.sign(axes[[0, 1], np.abs(axes).argmax(axis=1)])[:, None]


def default_shape(n_rows: int, sheet: Sheet, cell_shape: str = "hexagonal", toroidal: bool = False) -> tuple[int, int]:
    """About 5 sqrt(rows) cells, with sides in the ratio of the two leading standard deviations (Vesanto)."""
    n_cells = min(5 * math.sqrt(n_rows), _MOST_CELLS)
    long, short = np.linalg.norm(sheet.axes, axis=1)
    ratio = long / max(short, long / _MOST_OBLONG) if long else 1.0
    cell = Grid((1, 1), cell_shape)
    step = 2 if toroidal and cell.hexagonal else 1
    rows = max(step * round(math.sqrt(n_cells / ratio / cell.row_height) / step), 2)
    return rows, max(min(round(n_cells / rows), _MOST_CELLS // rows), 2)


def sheet_prototypes(grid: Grid, sheet: Sheet) -> Floats:
    """An even sheet through the mean, with the longer side along the leading direction."""
    places = grid.positions - grid.positions.mean(axis=0)
    spreads = places.std(axis=0)
    places = places / np.where(spreads > 0, spreads, 1)
    first, second = places.T if spreads[0] >= spreads[1] else places.T[::-1]
    return sheet.mean + first[:, None] * sheet.axes[0] + second[:, None] * sheet.axes[1]


def sampled_prototypes(grid: Grid, rows: MemoryRows, rng: np.random.Generator) -> Floats:
    """Rows drawn by weight, each once if there are enough."""
    chances = rows.weights / rows.weights.sum() if rows.weights.any() else None
    too_few = bool(np.count_nonzero(rows.weights) < grid.n_cells)
    return rows.X[rng.choice(rows.n_rows, grid.n_cells, replace=too_few, p=chances)]
