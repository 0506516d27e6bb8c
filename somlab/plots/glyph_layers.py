"""Layers that draw a small chart in each cell."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.plots import svg, theme
from somlab.plots.layers import Canvas, Layer

_RADIUS = 0.46  # in cells: nearly the largest circle that a cell holds
_SMALLEST = 0.06  # of a bar's full height, so that the lowest value still shows


@dataclass(frozen=True, eq=False)
class _Chart(Layer):
    """A table of (cells, parts), whose parts have names and colours."""

    values: Floats | Ints
    names: Sequence[str] = ()
    colors: Sequence[str] = ()

    def paint(self, canvas: Canvas) -> str:
        parts = zip(self._colors(), self._paths(canvas.grid.positions, np.nan_to_num(self.values)), strict=False)
        return "".join(svg.areas(repeat(color), paths) for color, paths in parts)

    def legend(self) -> Sequence[tuple[str, str]]:
        return list(zip(self._colors(), self.names, strict=False))

    def _colors(self) -> Sequence[str]:
        return self.colors if len(self.colors) else theme.level_colors(np.shape(self.values)[1])

    def _paths(self, centers: Floats, values: Floats) -> Iterator[list[str]]:
        """For each part, its shapes in all cells."""
        raise NotImplementedError


class Petals(_Chart):
    """A petal for each feature, clockwise from the top, whose area shows its value.

    Parameters
    ----------
    values : array of shape (cells, features)
        From 0 to 1.
    names, colors : sequence of str, optional
        One for each feature. The names make a legend.
    """

    def _paths(self, centers: Floats, values: Floats) -> Iterator[list[str]]:
        for part, column in enumerate(np.clip(values, 0, 1).T):
            yield svg.sectors(centers, _RADIUS * np.sqrt(column), part / values.shape[1], (part + 1) / values.shape[1])


class Bars(_Chart):
    """A bar for each feature, from left to right, whose height shows its value. See `Petals` for the parameters."""

    def _paths(self, centers: Floats, values: Floats) -> Iterator[list[str]]:
        across, up = 0.78, 0.62  # the largest box of this shape that a hexagon holds
        step = across / values.shape[1]
        for part, column in enumerate(np.clip(values, 0, 1).T):
            heights = up * (_SMALLEST + (1 - _SMALLEST) * column)
            yield svg.boxes(centers + np.array([part * step - across / 2, up / 2]), step, -heights)


class Pies(_Chart):
    """A pie in each cell, whose area shows the cell's total.

    Parameters
    ----------
    values : array of shape (cells, levels)
        The rows of each level in each cell.
    names, colors : sequence of str, optional
        One for each level. The names make a legend.
    """

    def _paths(self, centers: Floats, values: Floats) -> Iterator[list[str]]:
        totals = values.sum(axis=1, keepdims=True)
        radii, shares = _RADIUS * _sides(totals[:, 0]), values / np.where(totals > 0, totals, 1)
        for share, end in zip(shares.T, shares.cumsum(axis=1).T, strict=True):
            yield svg.sectors(centers, radii * (share > 0), end - share, end)


@dataclass(frozen=True, eq=False)
class Sizes(Layer):
    """Each cell's own shape, with an area in proportion to its entry in `values`, and in its entry in `colors`."""

    values: Floats | Ints
    colors: Sequence[str] = ()

    def paint(self, canvas: Canvas) -> str:
        grid, sides = canvas.grid, 0.94 * _sides(np.nan_to_num(np.asarray(self.values, dtype=float)))
        colors = self.colors if len(self.colors) else [canvas.tone.accent] * grid.n_cells
        cells = np.flatnonzero(sides)
        shapes = grid.positions[cells, None] + grid.outline * sides[cells, None, None]
        return svg.areas([colors[cell] for cell in cells.tolist()], map(svg.polygon, shapes))


def _sides(totals: Floats) -> Floats:
    """Lengths from 0 to 1, for areas in proportion to `totals`."""
    return np.sqrt(totals / (totals.max() or 1))
