"""A study's map: the overview, and each of its parts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import somlab
from somlab.plots.cells import draw_cells
from somlab.plots.layers import Hollow
from somlab.plots.map_panels import MOST_PLANES, MapPanels
from somlab.plots.panel import Panel
from somlab.plots.theme import Figure

if TYPE_CHECKING:
    from somlab.maps.shading import Plane
    from somlab.model import Model
    from somlab.study import Study

_PLANE_PIXELS = 185


def overview(study: Study, *, order: str = "separation", width: int = 960, dark: bool = False) -> Figure:
    """The U-matrix, the map's segments and k-means on the same cells, above a plane for each column.

    Of a wide table it shows the first 30 planes in `order`. `planes` draws any others.
    """
    panels = MapPanels(study)
    top, below = _top_panels(panels, "u_matrix", None, None), panels.planes(panels.columns(order)[:MOST_PLANES])
    return draw_cells(study.grid, top + below, columns=[len(top), per_row(len(below), width)], width=width, dark=dark)


def maps(
    study: Study,
    color_by: str | Plane = "u_matrix",
    keys: Sequence[str] | None = None,
    *,
    borders: str | None = None,
    min_rows: int = 1,
    width: int = 960,
    dark: bool = False,
) -> Figure:
    """A layer or a plane, beside the partitions `keys`: by default the first two."""
    panels = _top_panels(MapPanels(study, min_rows=min_rows), color_by, keys, borders)
    return draw_cells(study.grid, panels, columns=min(len(panels), 3), width=width, dark=dark)


def planes(
    study: Study,
    columns: Sequence[str] | None = None,
    *,
    order: str = "separation",
    source: str = "auto",
    key: str | None = None,
    min_rows: int = 1,
    width: int = 960,
    dark: bool = False,
) -> Figure:
    """A plane for each of `columns` (all, by default), with the borders of the partition `key`."""
    panels = MapPanels(study, min_rows=min_rows).planes(columns, order=order, source=source, key=key)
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
    return draw_cells(study.grid, [MapPanels(study).partition(key)], width=width, dark=dark)


def model_overview(model: Model, *, width: int = 960, dark: bool = False) -> Figure:
    """All that a model can show by itself: its U-matrix, its cuts of the map, and its prototypes' planes."""
    # Planes come from a study, so the prototypes stand in for rows. Nothing that depends on rows is drawn.
    study = somlab.score(model, model.prototypes())
    panels = MapPanels(study)
    cuts = [key for key, one in study.partitions.items() if one.cell_labels is not None and model.summary][:2]
    top = [panels.layer().adding(*panels.labels()), *(panels.partition(key).replace(caption="") for key in cuts)]
    below = [panel.replace(caption="") for panel in panels.planes(study.preparation.features[:MOST_PLANES])]
    empty = [] if model.summary is None else [Hollow(model.summary.hits == 0)]
    drawn = [panel.adding(*empty) for panel in top + below]
    return draw_cells(study.grid, drawn, columns=[len(top), per_row(len(below), width)], width=width, dark=dark)


def per_row(n_planes: int, width: int) -> int:
    """As many as fit, but no more than it takes to fill the rows evenly."""
    most = max(round(width / _PLANE_PIXELS), 2)
    n_rows = max(-(-n_planes // most), 1)
    return max(-(-n_planes // n_rows), min(most, 3), most - 2)


def _top_panels(
    panels: MapPanels, color_by: str | Plane, keys: Sequence[str] | None, borders: str | None
) -> list[Panel]:
    first = panels.layer(color_by, borders) if isinstance(color_by, str) else panels.plane(color_by, borders)
    keys = list(panels.study.partitions)[:2] if keys is None else keys
    return [first.adding(*panels.labels()), *map(panels.partition, keys)]
