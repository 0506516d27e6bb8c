"""Comparisons that are drawn on the map's cells."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from somlab import phrases
from somlab.core.matching import crosstab
from somlab.plots import theme
from somlab.plots.builders import values_panel
from somlab.plots.cells import draw_cells, plane_columns
from somlab.plots.figure import Figure
from somlab.plots.layers import Fills, Hollow, Legend, Segments, Shades
from somlab.plots.map_panels import MOST_PLANES, MapPanels
from somlab.plots.panel import Panel
from somlab.plots.sources import needs_study

if TYPE_CHECKING:
    from somlab.study import Study

_HALF = 0.485  # of the width, which leaves a gap between two sheets


@needs_study
def comparison(
    study: Study, first: str | None = "som", second: str | None = "kmeans", *, width: int = 960, dark: bool = False
) -> Figure:
    """Two partitions on the same cells, and the map of their disagreement.

    Parameters
    ----------
    study : Study
    first, second : str, default "som" and "kmeans"
        The partitions' keys. None is the lead.
    width, dark : int and bool, default 960 and False
        The pixels that the figure is laid out for, and whether it is for a dark page.

    Examples
    --------
    >>> comparison(study, "som", "kmeans")
    """
    compared, panels = study.compare(first, second), MapPanels(study)
    both = [
        panels.partition(key, slots).replace(title=title, caption="")
        for key, title, slots in zip((first, second), compared.titles, compared.colors, strict=True)
    ]
    return draw_cells(study.grid, [*both, panels.disagreement(first, second, dark)], width=width, dark=dark)


@needs_study
def disagreement(
    study: Study, first: str | None = "som", second: str | None = "kmeans", *, width: int = 520, dark: bool = False
) -> Figure:
    """The share of each cell's rows that two partitions put in segments that do not match.

    Parameters
    ----------
    study : Study
    first, second : str, default "som" and "kmeans"
        The partitions' keys. None is the lead.
    width, dark : int and bool, default 520 and False
        The pixels that the figure is laid out for, and whether it is for a dark page.

    Examples
    --------
    >>> disagreement(study, "som", "kmeans")
    """
    return draw_cells(study.grid, [MapPanels(study).disagreement(first, second, dark)], width=width, dark=dark)


@needs_study
def memberships(study: Study, key: str | None = "fcm", *, width: int = 960, dark: bool = False) -> Figure:
    """A fuzzy partition and its uncertainty, above a membership plane for each segment (at most 30).

    Parameters
    ----------
    study : Study
    key : str, default "fcm"
        A partition by a fuzzy method, such as "fcm", "soft" or "classes". None is the lead.
    width, dark : int and bool, default 960 and False
        The pixels that the figure is laid out for, and whether it is for a dark page.

    Examples
    --------
    >>> memberships(study.with_method("fcm"), "fcm")
    """
    partition, empty = study.partition(key), study.hits == 0
    fuzzy, borders = study.fuzziness(key), MapPanels(study).borders(key)
    colors, leading = theme.segment_colors(partition.colors), np.nan_to_num(fuzzy.memberships).argmax(axis=1).tolist()
    cells = zip(leading, np.nan_to_num(fuzzy.uncertainty).tolist(), empty.tolist(), strict=True)
    paper = theme.colors(dark).paper
    blended = Panel(
        "Leading segment",
        Fills([None if hollow else theme.sample([colors[top], paper], [0.8 * fade])[0] for top, fade, hollow in cells]),
        Hollow(empty),
        Legend(list(zip(colors, partition.names, strict=True))),
        values=[
            f"No {study.noun}" if hollow else partition.names[top] for top, hollow in zip(leading, empty, strict=True)
        ],
        caption="The colour fades where another segment comes close.",
    )
    doubt = Panel(
        "Uncertainty",
        Shades(fuzzy.uncertainty, theme.doubt_scale(dark), [(0.0, "0%: one segment"), (1.0, "100%: torn between two")]),
        Hollow(empty),
        values=[phrases.percent(share) for share in fuzzy.uncertainty.tolist()],
        caption="The second largest membership over the largest.",
    )
    planes = [
        values_panel(name, shares, span=(0, 1), format=phrases.percent).adding(Hollow(empty), *borders)
        for name, shares in zip(partition.names[:MOST_PLANES], fuzzy.memberships.T, strict=False)
    ]
    columns = [2, plane_columns(len(planes), width)]
    return draw_cells(study.grid, [blended, doubt, *planes], columns=columns, width=width, dark=dark)


@needs_study
def cell_shapes(study: Study, key: str | None = None, *, width: int = 960, dark: bool = False) -> Figure:
    """Maps of hexagons and of rectangles for the same rows: U-matrices with their errors, and one partition on both.

    Parameters
    ----------
    study : Study
    key : str, optional
        The partition. By default the lead, or another if that is a cut of this map.
    width, dark : int and bool, default 960 and False
        The pixels that the figure is laid out for, and whether it is for a dark page.

    Examples
    --------
    >>> cell_shapes(study)
    """
    # A partition of the rows, unlike a cut of this map, is as foreign to one map as to the other.
    key = key or next(
        (key for key in (study.lead, *study.partitions) if study.partition(key).cell_labels is None), None
    )
    partition, halves = study.partition(key), []
    colors = theme.segment_colors([*partition.colors, -1])
    for shape, twin in study.cell_shapes().items():
        quality, size = twin.quality, " × ".join(map(str, twin.grid.shape))
        errors = (
            f"Quantization error {quality.quantization_error:.3f} · topographic {quality.topographic_error:.1%} · "
            f"Kaski-Lagus {quality.kaski_lagus_error:.3f}"
        )
        ridges = MapPanels(twin).layer().replace(title=f"{shape.title()}, {size}", caption=errors)
        shape_of_counts = twin.grid.n_cells, partition.n_segments
        counts = crosstab(twin.cells, partition.labels, shape_of_counts, noise=True, weights=study.row_weights)[:-1]
        rows = Panel(partition.title, Segments(None, counts, colors, partition.names), Hollow(twin.hits == 0))
        halves.append(draw_cells(twin.grid, [ridges, rows], columns=1, width=round(_HALF * width), dark=dark))
    return _side_by_side(halves[0], halves[1], width)


def _side_by_side(left: Figure, right: Figure, width: int) -> Figure:
    """Two sheets of cells as one figure. Their cells are not the same ones, so they are not linked."""
    left.add_traces([trace.update(xaxis="x2", yaxis="y2") for trace in right.data])
    left.layout.images += tuple(image.update(xref="x2", yref="y2") for image in right.layout.images)
    return left.update_layout(
        width=width,
        height=max(left.layout.height, right.layout.height),
        xaxis_domain=[0, _HALF],
        yaxis_constraintoward="top",
        xaxis2=right.layout.xaxis.to_plotly_json() | {"domain": [1 - _HALF, 1], "anchor": "y2"},
        yaxis2=right.layout.yaxis.to_plotly_json() | {"scaleanchor": "x2", "anchor": "x2", "constraintoward": "top"},
        meta="",
    )
