"""Plots of a map's cells, drawn as everywhere else in somlab."""

from collections.abc import Sequence

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.lessons import draw
from somlab.lessons.controls import Box, Point, Points
from somlab.lessons.scene import Plot, Trace
from somlab.plots import Panel
from somlab.plots.cells import plotly_parts
from somlab.plots.sheet import Sheet
from somlab.som.grid import Grid

_PANEL_PIXELS = 190  # the smallest that a panel is shown at; the page stretches it


def cells(grid: Grid, panel: Panel, marks: Sequence[Trace] = (), click: str | None = None, linked: bool = True) -> Plot:
    """One panel, with `marks` over it at `grid.positions`. On `linked` plots, pointing at a cell finds it on all."""
    sheet = Sheet(grid, [panel.replace(title="", caption="")], 1, _PANEL_PIXELS, dark=False)
    (hover, *texts), layout = plotly_parts(sheet)
    kept = {name: layout[name] for name in ("xaxis", "images", *["meta"] * linked)}
    kept["yaxis"] = layout["yaxis"] | {"constraintoward": "top"}
    # The linked pointer needs only the values, and a tooltip would cover the cells.
    values = {"x": [], "y": [], "text": hover["text"]}
    return Plot(panel.title, [values, *marks, *texts], kept, [click] if click else [], click)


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
    """The cell under the click that a `cell_picker` holds."""
    return int(np.linalg.norm(grid.positions - points[0], axis=1).argmin())


def net(grid: Grid, prototypes: Floats, ink: str = draw.INK, width: float = 1.2) -> Trace:
    """The prototypes among the rows, with a line between those of touching cells."""
    pairs: Ints = grid.neighbor_pairs(diagonals=False)
    return draw.strokes(prototypes[pairs], ink, width)
