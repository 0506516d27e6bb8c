"""Plots of a map's cells, drawn as everywhere else in somlab."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.lessons import draw
from somlab.lessons.controls import Box, Point, Points
from somlab.lessons.scene import Plot, Trace
from somlab.phrases import number
from somlab.plots import theme
from somlab.plots.panel import RIM, Panel, bar_drawing, bounds
from somlab.som.grid import Grid

_PANEL_PIXELS = 280


def shaded(
    title: str, values: Floats | Ints, ends: Sequence[str] = (), low: float | None = None, **panel: Any
) -> Panel:
    """Cells coloured from the lowest of `values` to the highest. `ends` names the two, in place of their numbers."""
    values = np.ravel(values).astype(float)
    low, high = float(values.min() if low is None else low), float(values.max())
    ticks = list(zip((0, 1), ends or (number(low), number(high)), strict=True))
    texts = None if ends else [number(value) for value in values.tolist()]
    return Panel(title, shades=(values - low) / (high - low or 1), ticks=ticks, values=texts, **panel)


def u_matrix(heights: Floats, **panel: Any) -> Panel:
    return shaded("U-matrix", heights, ("alike", "different"), scale=theme.U_MATRIX_SCALE, **panel)


def cells(grid: Grid, panel: Panel, marks: Sequence[Trace] = (), click: str | None = None, linked: bool = True) -> Plot:
    """One panel, with `marks` over it at `grid.positions`. On `linked` plots, pointing at a cell finds it on all."""
    (left, top), (across, down) = bounds(grid)
    # The axis points down, so an image's "top" is its lowest y.
    picture = panel.drawing(grid, cell_pixels=_PANEL_PIXELS / across).data_uri()
    images = [draw.image(picture, Box(left, left + across, top - down, top))]
    traces, bottom = [{"x": [], "y": [], "text": panel.values}, *marks], top + down
    if marked := panel.lettering(grid):
        places = np.array([mark.position for mark in marked])
        traces.append(draw.named_dots(places, [mark.lines[0] for mark in marked], "#ffffff", 21))
    if bar := panel.bar:
        start, reach, thickness = left + RIM, across - 2 * RIM, 0.025 * across
        box = Box(start, start + reach, bottom - thickness, bottom)
        images.append(draw.image(bar_drawing(bar.scale).data_uri(), box))
        for (shade, text), side in ((min(bar.ticks), "right"), (max(bar.ticks), "left")):
            place = [start + shade * reach, bottom + 0.9 * thickness]
            traces.append(draw.words(place, [text], f"bottom {side}", draw.MUTED, 12))
        bottom += thickness
    axis = {"visible": False, "constrain": "domain"}
    layout: dict[str, Any] = {
        "xaxis": axis | {"range": [left, left + across]},
        "yaxis": axis | {"range": [bottom, top], "scaleanchor": "x", "constraintoward": "top"},
        "images": images,
        "margin": {"b": 20 if bar else 4},
    }
    if linked:
        frames = [{"x": 0, "y": 0, "scale": 1, "trace": 0}]
        layout["meta"] = {"cells": {"positions": grid.positions, "outline": grid.outline, "panels": frames}}
    return Plot(panel.title, traces, layout, [click] if click else [], click)


def gridlines(grid: Grid) -> Trace:
    """White lines between all cells, for maps small enough to count them."""
    return draw.strokes(grid.borders(np.arange(grid.n_cells)), "white", 2)


def cell_picker(grid: Grid, cell: int | None = None, question: int | None = None, keeps_answers: bool = True) -> Points:
    """A control for a click on a map. With no `cell` to start from, it is empty until the first click."""
    start = [] if cell is None else [tuple(grid.positions[cell])]
    right, bottom = grid.positions.max(axis=0)
    return Points(
        start, Box(0, right, 0, bottom), count=(len(start), 1), question=question, keeps_answers=keeps_answers
    )


def cell_at(grid: Grid, points: Sequence[Point]) -> int:
    return int(np.linalg.norm(grid.positions - points[0], axis=1).argmin())


def net(grid: Grid, prototypes: Floats, ink: str = draw.INK, width: float = 1.2) -> Trace:
    """The prototypes among the rows, with a line between those of touching cells."""
    pairs: Ints = grid.neighbor_pairs(diagonals=False)
    return draw.strokes(prototypes[pairs], ink, width)
