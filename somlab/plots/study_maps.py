"""A study's map: the overview, and each of its parts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from somlab.plots import coloring
from somlab.plots.cells import draw_cells
from somlab.plots.panel import Panel
from somlab.plots.theme import Figure

if TYPE_CHECKING:
    from somlab.maps.planes import Plane
    from somlab.study import Study

MOST_PLANES = 30
_PLANE_PIXELS = 185


def overview(study: Study, *, order: str = "separation", width: int = 960, dark: bool = False) -> Figure:
    """The U-matrix, the map's segments and k-means on the same cells, above a plane for each column.

    Of a wide table it shows the first 30 planes in `order`. `planes` draws any others.
    """
    top = _top_panels(study, "u_matrix", None)
    below = coloring.small_panels(study, study.planes(order)[:MOST_PLANES])
    return draw_cells(study.grid, top + below, columns=[len(top), per_row(len(below), width)], width=width, dark=dark)


def maps(
    study: Study,
    color_by: str | Plane = "u_matrix",
    keys: Sequence[str] | None = None,
    *,
    width: int = 960,
    dark: bool = False,
) -> Figure:
    """A layer or a plane, beside the partitions `keys`: by default the first two."""
    panels = _top_panels(study, color_by, keys)
    return draw_cells(study.grid, panels, columns=min(len(panels), 3), width=width, dark=dark)


def planes(
    study: Study,
    columns: Sequence[str] | None = None,
    *,
    order: str = "separation",
    source: str = "auto",
    key: str | None = None,
    width: int = 960,
    dark: bool = False,
) -> Figure:
    """A plane for each of `columns` (all, by default), with the borders of the partition `key`."""
    chosen = study.planes(order, source, key) if columns is None else [study.plane(name, source) for name in columns]
    panels = coloring.small_panels(study, chosen, key)
    return draw_cells(study.grid, panels, columns=per_row(len(panels), width), width=width, dark=dark)


def u_matrix(study: Study, *, full: bool = False, width: int = 520, dark: bool = False) -> Figure:
    """Each cell's distance to its neighbours. The `full` one has a place between each two cells."""
    return layer(study, "u_matrix_full" if full else "u_matrix", width=width, dark=dark)


def layer(study: Study, name: str, *, width: int = 520, dark: bool = False) -> Figure:
    """The map coloured by one of `somlab.study.LAYERS`, such as "hits", "density", "error" or "folds"."""
    return maps(study, name, (), width=width, dark=dark)


def plane(
    study: Study, column: str, *, source: str = "auto", level: str | None = None, width: int = 520, dark: bool = False
) -> Figure:
    """The map coloured by one column, or by the share of one `level` of a category."""
    return maps(study, study.plane(column, source, level), (), width=width, dark=dark)


def partition(study: Study, key: str | None = None, *, width: int = 520, dark: bool = False) -> Figure:
    """One partition on the map's cells, with its segments' names."""
    return draw_cells(study.grid, [coloring.partition_panel(study, key)], width=width, dark=dark)


def per_row(n_planes: int, width: int) -> int:
    """As many as fit, but no more than it takes to fill the rows evenly."""
    most = max(round(width / _PLANE_PIXELS), 2)
    n_rows = max(-(-n_planes // most), 1)
    return max(-(-n_planes // n_rows), min(most, 3), most - 2)


def _top_panels(study: Study, color_by: str | Plane, keys: Sequence[str] | None) -> list[Panel]:
    borders = coloring.segment_areas(study)
    if isinstance(color_by, str):
        first = coloring.layer_panel(study, color_by, borders)
    else:
        first = coloring.plane_panel(study, color_by, borders)
    keys = list(study.partitions)[:2] if keys is None else keys
    return [replace(first, labels=coloring.cell_labels(study)), *(coloring.partition_panel(study, key) for key in keys)]
