"""Panels from plain arrays and planes. They need no study."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from somlab import phrases
from somlab.arrays import Floats
from somlab.maps.shading import Plane, shaded_plane
from somlab.plots import theme
from somlab.plots.layers import Fills, Hollow, Legend, Segments, Shades
from somlab.plots.panel import Panel


def values_panel(
    title: str,
    values: ArrayLike,
    scale: Sequence[str] = theme.PLANE_SCALE,
    *,
    span: tuple[float, float] | None = None,
    format: Callable[[float], str] = phrases.number,
) -> Panel:
    """Colour the cells by any numbers, over a bar that is numbered.

    Parameters
    ----------
    title : str
        Written above the cells.
    values : array of shape (cells,) or (rows, columns)
        NaN leaves a cell blank.
    scale : sequence of str, default viridis
        Colours from low to high.
    span : (float, float), optional
        The values at the ends of the scale. By default, the lowest and the highest. Give it to compare panels.
    format : callable, default three figures
        Puts a value into words.

    Returns
    -------
    Panel

    Examples
    --------
    >>> draw_cells(som.grid_, [values_panel("First feature", som.prototypes_[:, 0])])
    """
    plane = shaded_plane(title, title, np.ravel(values).astype(float), format=format, span=span)
    return plane_panel(plane, scale)


def u_matrix_panel(heights: ArrayLike) -> Panel:
    """The U-matrix as a panel, from the `heights` that `SOM.u_matrix` gives.

    Examples
    --------
    >>> draw_cells(som.grid_, [u_matrix_panel(som.u_matrix()), hits_panel(som.hits(X))])
    """
    return values_panel("U-matrix", heights, theme.U_MATRIX_SCALE)


def hits_panel(hits: ArrayLike) -> Panel:
    """The rows in each cell, from the result of `SOM.hits`. Empty cells are hollow."""
    return values_panel("Hits", hits, format="{:,.0f}".format).adding(Hollow(np.ravel(hits) == 0))


def plane_panel(plane: Plane, scale: Sequence[str] = theme.PLANE_SCALE) -> Panel:
    """A plane as a panel, with its colour bar or legend.

    Parameters
    ----------
    plane : Plane
        Such as `study.plane(column)` or `study.layer(name)`.
    scale : sequence of str, default viridis
        Colours from low to high.

    Examples
    --------
    >>> draw_cells(study.grid, [plane_panel(study.plane("spend"))])
    """
    panel = Panel(plane.title, caption=plane.how_to_read)
    if plane.kind == "likeness":
        return panel.adding(Fills(_likeness_colors(plane.shades)))
    if plane.shares is not None:
        colors = theme.level_colors(plane.shares.shape[1])
        mix = Segments(counts=np.nan_to_num(plane.shares), colors=colors)
        return panel.adding(mix, Legend(list(zip(colors, plane.levels, strict=False)))).replace(values=plane.texts)
    values = None if plane.key == "u_matrix_full" else _pointed_values(plane)
    return panel.adding(Shades(plane.shades, scale, plane.ticks)).replace(values=values)


def _pointed_values(plane: Plane) -> list[str]:
    """The value behind each cell's colour, and its own rows' mean where that differs: prototypes shrink extremes."""
    pairs = zip(plane.texts, plane.row_texts, strict=True)
    return [shown if real in (shown, phrases.NO_VALUE) else f"{shown} (mean {real})" for shown, real in pairs]


def _likeness_colors(coordinates: Floats) -> list[str]:
    """Blue to yellow, dark to light, and last green to red, which is the hardest to see for the colour-blind."""
    directions = np.array([[0.42, 0.12, -0.62], [0.46, 0.46, 0.46], [0.42, -0.26, 0.1]])
    return theme.hex_colors(255 * (0.58 + (coordinates - 0.5) @ directions))
