"""A map's figures: the overview, and each of its parts. They take a study, a model, a fitted `SOM` or a `MiniSom`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from somlab.maps.shading import Plane
from somlab.plots.cells import PARTITION_PIXELS, draw_cells, plane_columns
from somlab.plots.figure import Figure
from somlab.plots.glyph_panels import GLYPHS
from somlab.plots.map_panels import MOST_PLANES, MapPanels
from somlab.plots.outcomes import outcome_panel
from somlab.plots.sources import Map

if TYPE_CHECKING:
    from somlab.model import Model


def overview(
    study: Map, rows: Any = None, labels: Any = None, *, order: str = "separation", width: int = 960, dark: bool = False
) -> Figure:
    """The U-matrix, the map's cut and k-means on the same cells, above a plane for each column.

    The lead has a star, and is shown as well if it is a third partition. An outcome comes first, and large.
    A bare map has its hits and its rows' classes in the place of partitions.

    Parameters
    ----------
    study : Study, Model, SOM or MiniSom
    rows : array or frame, optional
        Rows to place on the map. A bare map takes them on the scale that it was trained on.
    labels : str or array of shape (rows,), optional
        Each row's class or name, or the column that holds it.
    order : {"separation", "likeness", "table"}, default "separation"
        Of the planes. Only the first 30 are shown: `planes` draws any others.
    width : int, default 960
        The pixels that the figure is laid out for.
    dark : bool, default False
        Whether it is for a dark page.

    Examples
    --------
    >>> overview(somlab.analyze("customers.csv")).show()
    >>> overview(somlab.SOM().fit(X), X, y).save("map.svg", width_mm=180)
    """
    panels = MapPanels(study, rows, labels)
    outcome = panels.study.outcome if panels.has_rows else None
    beside, names = panels.partitions(), [name for name in panels.columns(order) if not outcome or name != outcome.name]
    # Classes that have a panel of their own need not cover the U-matrix too.
    shown_beside = panels.row_labels and panels.row_labels.are_classes and not panels.study.partitions
    top = [panels.layer().adding(*([] if shown_beside else panels.labels())), *beside]
    drawn = [*top, *panels.planes(names[:MOST_PLANES])]
    if beside:
        n_top = _top_columns(len(top), width)
        columns = [n_top] * -(-len(top) // n_top) + [plane_columns(len(drawn) - len(top), width)]
    else:  # a U-matrix alone is no larger than its planes
        columns = [plane_columns(len(drawn), width)]
    if outcome:
        drawn, columns = [outcome_panel(panels.study), *drawn], [1, *columns]
    return draw_cells(panels.grid, drawn, columns=columns, width=width, dark=dark)


def model_overview(model: Model, *, width: int = 960, dark: bool = False) -> Figure:
    """All that a model can show by itself: its U-matrix, its cuts of the map, and its prototypes' planes.

    It is the `overview` of a model without rows, and takes the same `width` and `dark`.
    """
    return overview(model, width=width, dark=dark)


def maps(
    study: Map,
    color_by: str | Plane = "u_matrix",
    keys: Sequence[str] | None = None,
    *,
    borders: str | None = None,
    rows: Any = None,
    labels: Any = None,
    width: int = 960,
    dark: bool = False,
) -> Figure:
    """One colouring of the map, beside some partitions. Glyphs take the full width, above them.

    Parameters
    ----------
    study : Study, Model, SOM or MiniSom
    color_by : str or Plane, default "u_matrix"
        A name in `somlab.study.LAYERS` or in `GLYPHS`, or a plane from `study.plane`.
    keys : sequence of str, optional
        The partitions. By default the map's cut and k-means, and the lead if it is a third one.
    borders : str, optional
        The partition whose borders are drawn on the colouring. By default, the lead.
    rows, labels : optional
        Rows to place on the map, and each one's class or name, or the column that holds it.
    width, dark : int and bool, default 960 and False
        The pixels that the figure is laid out for, and whether it is for a dark page.

    Examples
    --------
    >>> maps(study, study.plane("spend"), ["kmeans"], borders="kmeans")
    >>> maps(study, "pies", labels="plan")
    """
    panels = MapPanels(study, rows, labels)
    beside = panels.partitions(keys)
    if isinstance(color_by, str) and color_by in GLYPHS:
        first, columns = panels.glyphs(color_by, key=borders), [1, _top_columns(max(len(beside), 2), width)]
    else:
        first = panels.layer(color_by, borders) if isinstance(color_by, str) else panels.plane(color_by, borders)
        first, columns = first.adding(*panels.labels()), [_top_columns(len(beside) + 1, width)]
    return draw_cells(panels.grid, [first, *beside], columns=columns, width=width, dark=dark)


def planes(
    study: Map,
    columns: Sequence[str | int] | None = None,
    *,
    order: str = "separation",
    source: str = "auto",
    key: str | None = None,
    rows: Any = None,
    labels: Any = None,
    width: int = 960,
    dark: bool = False,
) -> Figure:
    """A plane for each column: the map, coloured by that column in its own units.

    Parameters
    ----------
    study : Study, Model, SOM or MiniSom
    columns : sequence of str or int, optional
        Names or numbers. By default all, in `order`. A category shows the level whose share varies most.
    order : {"separation", "likeness", "table"}, default "separation"
        Those that part the segments best first, look-alikes side by side, or as in the table.
    source : {"auto", "prototypes", "rows"}, default "auto"
        "rows" colours each cell by the mean of its own rows, which is rougher, but does not shrink extremes.
    key : str, optional
        The partition whose borders are drawn. By default, the lead.
    rows, labels : optional
        Rows to place on the map, and each one's class or name, or the column that holds it.
    width, dark : int and bool, default 960 and False
        The pixels that the figure is laid out for, and whether it is for a dark page.

    Examples
    --------
    >>> planes(study, ["spend", "visits"], source="rows")
    >>> planes(somlab.SOM().fit(X))
    """
    panels = MapPanels(study, rows, labels)
    written = panels.labels() if labels is not None else []
    drawn = [panel.adding(*written) for panel in panels.planes(columns, order=order, source=source, key=key)]
    return draw_cells(panels.grid, drawn, columns=plane_columns(len(drawn), width), width=width, dark=dark)


def u_matrix(
    study: Map, rows: Any = None, labels: Any = None, *, full: bool = False, width: int = 520, dark: bool = False
) -> Figure:
    """Each cell's mean distance to its neighbours: pale valleys are groups, and dark ridges part them.

    Parameters
    ----------
    study : Study, Model, SOM or MiniSom
    rows, labels : optional
        Rows to place on the map, and each one's class or name, or the column that holds it.
        Cells without rows are hollow, and labels are written on their cells.
    full : bool, default False
        Whether there is a place between each two cells, for their distance alone.
    width, dark : int and bool, default 520 and False
        The pixels that the figure is laid out for, and whether it is for a dark page.

    Examples
    --------
    >>> u_matrix(somlab.SOM().fit(X), X, y).save("u_matrix.svg", width_mm=85)
    """
    return layer(study, "u_matrix_full" if full else "u_matrix", rows=rows, labels=labels, width=width, dark=dark)


def layer(
    study: Map, name: str, *, rows: Any = None, labels: Any = None, width: int = 520, dark: bool = False
) -> Figure:
    """The map, coloured by a measure of itself.

    Parameters
    ----------
    study : Study, Model, SOM or MiniSom
    name : {"u_matrix", "u_matrix_full", "similarity", "hits", "density", "error", "folds"}
        The last four need rows.
    rows, labels : optional
        Rows to place on the map, and each one's class or name, or the column that holds it.
    width, dark : int and bool, default 520 and False
        The pixels that the figure is laid out for, and whether it is for a dark page.

    Examples
    --------
    >>> layer(som, "hits", rows=X)
    """
    return maps(study, name, (), rows=rows, labels=labels, width=width, dark=dark)


def plane(
    study: Map,
    column: str | int,
    *,
    source: str = "auto",
    level: str | None = None,
    rows: Any = None,
    labels: Any = None,
    width: int = 520,
    dark: bool = False,
) -> Figure:
    """The map, coloured by one column.

    Parameters
    ----------
    study : Study, Model, SOM or MiniSom
    column : str or int
        Its name or its number.
    source : {"auto", "prototypes", "rows"}, default "auto"
        "rows" colours each cell by the mean of its own rows.
    level : str, optional
        For a category: colour by this level's share, rather than split each cell among all levels.
    rows, labels : optional
        Rows to place on the map, and each one's class or name, or the column that holds it.
    width, dark : int and bool, default 520 and False
        The pixels that the figure is laid out for, and whether it is for a dark page.

    Examples
    --------
    >>> plane(study, "Species", level="Gentoo")
    """
    panels = MapPanels(study, rows, labels)
    panel = panels.plane(panels.study.plane(panels.column(column), source, level))
    return draw_cells(panels.grid, [panel.adding(*panels.labels())], width=width, dark=dark)


def partition(
    study: Map, key: str | None = None, *, rows: Any = None, labels: Any = None, width: int = 520, dark: bool = False
) -> Figure:
    """One partition on the map's cells, with its segments' names. A cell of mixed rows is split in proportion.

    Parameters
    ----------
    study : Study, Model, SOM or MiniSom
    key : str, optional
        By default the lead, or for a bare map its rows' `labels`, or else the cut of a `SOMClustering`.
    rows, labels : optional
        Rows to place on the map, and each one's class, or the column that holds it.
    width, dark : int and bool, default 520 and False
        The pixels that the figure is laid out for, and whether it is for a dark page.

    Examples
    --------
    >>> partition(study, "kmeans")
    >>> partition(som, rows=X, labels=somlab.KMeans(3).fit_predict(X))
    """
    panels = MapPanels(study, rows, labels)
    written = panels.labels() if labels is not None and panels.study.partitions else []
    return draw_cells(panels.grid, [panels.partition(key).adding(*written)], width=width, dark=dark)


def glyphs(
    study: Map,
    kind: str = "petals",
    *,
    columns: Sequence[str | int] | None = None,
    key: str | None = None,
    rows: Any = None,
    labels: Any = None,
    width: int = 960,
    dark: bool = False,
) -> Figure:
    """A small chart in each cell. They read best on maps of up to about 15 x 15 cells.

    Parameters
    ----------
    study : Study, Model, SOM or MiniSom
    kind : {"petals", "bars", "pies", "hit_sizes", "labels"}, default "petals"
        Each prototype as petals or as bars; the mix of `labels` as pies; the number of rows as size; or `labels`
        written on their cells. Without `labels`, pies show a partition, and "labels" the rows' ids.
    columns : sequence of str or int, optional
        For petals and bars. By default, the nine features that part the segments best.
    key : str, optional
        The partition whose borders are drawn. By default, the lead.
    rows, labels : optional
        Rows to place on the map, and each one's class or name, or the column that holds it.
    width, dark : int and bool, default 960 and False
        The pixels that the figure is laid out for, and whether it is for a dark page.

    Examples
    --------
    >>> glyphs(som, "bars")
    >>> glyphs(study, "pies", labels="Species")
    """
    panels = MapPanels(study, rows, labels)
    written = panels.labels() if labels is not None and kind not in ("pies", "labels") else []
    return draw_cells(panels.grid, [panels.glyphs(kind, columns, key).adding(*written)], width=width, dark=dark)


def _top_columns(n_panels: int, width: int) -> int:
    """Three panels always stay side by side, and more where there is room."""
    return min(n_panels, max(width // PARTITION_PIXELS, 3))
