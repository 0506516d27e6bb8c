"""Comparisons that are drawn on the map's cells."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from somlab import phrases
from somlab.arrays import Floats
from somlab.core.matching import crosstab
from somlab.plots import coloring, theme
from somlab.plots.cells import draw_cells
from somlab.plots.panel import Panel
from somlab.plots.study_maps import MOST_PLANES

if TYPE_CHECKING:
    from somlab.study import Study

_HALF = 0.485
_SHARE_TICKS = [(0.0, "0%"), (0.5, "50%"), (1.0, "100%")]
_DOUBT_SCALES = {
    False: ("#eef0f4", "#d9b8e6", "#b072cf", "#7d35a8", "#45166b"),
    True: ("#2b303c", "#5d3f80", "#9660c2", "#c99aeb", "#f3e0ff"),
}
"""For light and dark pages: where all is clear, cells fade into the page."""


def comparison(
    study: Study, first: str = "som", second: str = "kmeans", *, width: int = 960, dark: bool = False
) -> theme.Figure:
    """Two partitions on the same cells, and the map of their disagreement."""
    compared = study.compare(first, second)
    panels = [
        replace(coloring.partition_panel(study, key), title=title, colors=theme.segment_colors(slots), caption="")
        for key, title, slots in zip((first, second), compared.titles, compared.colors, strict=True)
    ]
    return draw_cells(study.grid, [*panels, disagreement_panel(study, first, second, dark)], width=width, dark=dark)


def disagreement(
    study: Study, first: str = "som", second: str = "kmeans", *, width: int = 520, dark: bool = False
) -> theme.Figure:
    """The share of each cell's rows that two partitions put in segments that do not match."""
    return draw_cells(study.grid, [disagreement_panel(study, first, second, dark)], width=width, dark=dark)


def memberships(study: Study, key: str = "fcm", *, width: int = 960, dark: bool = False) -> theme.Figure:
    """A fuzzy partition and its uncertainty, above a membership plane for each segment (at most 30)."""
    from somlab.maps.fuzziness import fuzziness

    partition, empty = study.partition(key), study.hits == 0
    fuzzy, borders = fuzziness(partition), coloring.segment_areas(study, key)
    colors, leading = theme.segment_colors(partition.colors), np.nan_to_num(fuzzy.memberships).argmax(axis=1).tolist()
    cells = zip(leading, np.nan_to_num(fuzzy.uncertainty).tolist(), empty.tolist(), strict=True)
    paper = theme.colors(dark).paper
    blended = Panel(
        "Leading segment",
        fills=[None if hollow else theme.sample([colors[top], paper], [0.8 * fade])[0] for top, fade, hollow in cells],
        empty=empty,
        legend=list(zip(colors, partition.names, strict=True)),
        values=["No rows" if hollow else partition.names[top] for top, hollow in zip(leading, empty, strict=True)],
        caption="The colour fades where the lead is narrow.",
    )
    doubt = Panel(
        "Uncertainty",
        fuzzy.uncertainty,
        _DOUBT_SCALES[dark],
        [(0.0, "one segment"), (1.0, "torn between two")],
        empty=empty,
        values=_percentages(fuzzy.uncertainty),
        caption="The second largest membership over the largest.",
    )
    planes = [
        Panel(name, shares, ticks=_SHARE_TICKS, empty=empty, borders=borders, values=_percentages(shares))
        for name, shares in zip(partition.names[:MOST_PLANES], fuzzy.memberships.T, strict=False)
    ]
    n_rows = -(-len(planes) // max(width // 190, 2))
    columns = [2, max(-(-len(planes) // n_rows), 3)]
    return draw_cells(study.grid, [blended, doubt, *planes], columns=columns, width=width, dark=dark)


def cell_shapes(study: Study, key: str | None = None, *, width: int = 960, dark: bool = False) -> theme.Figure:
    """Maps of hexagons and of rectangles for the same rows: U-matrices with their errors, and one partition on both."""
    from somlab.comparing.cell_shapes import both_shapes

    # A partition of the rows, unlike a cut of this map, is as foreign to one map as to the other.
    key = key or next((key for key, one in study.partitions.items() if one.cell_labels is None), None)
    partition, halves = study.partition(key), []
    colors = theme.segment_colors([*partition.colors, -1])
    for shape, twin in both_shapes(study).items():
        quality, size = twin.quality, " × ".join(map(str, twin.grid.shape))
        errors = (
            f"Quantization error {quality.quantization_error:.3f} · topographic {quality.topographic_error:.1%} · "
            f"Kaski-Lagus {quality.kaski_lagus_error:.3f}"
        )
        ridges = replace(coloring.layer_panel(twin, "u_matrix"), title=f"{shape.title()}, {size}", caption=errors)
        counts = crosstab(twin.cells, partition.labels, (twin.grid.n_cells, partition.n_segments), noise=True)[:-1]
        rows = Panel(partition.title, counts=counts, colors=colors, names=partition.names, empty=twin.hits == 0)
        halves.append(draw_cells(twin.grid, [ridges, rows], columns=1, width=round(_HALF * width), dark=dark))
    return _side_by_side(halves[0], halves[1], width)


def _side_by_side(left: theme.Figure, right: theme.Figure, width: int) -> theme.Figure:
    """Two sheets of cells as one figure. Their cells are not the same ones, so they are not linked."""
    left.add_traces([trace.update(xaxis="x2", yaxis="y2") for trace in right.data])
    for part in ("images", "annotations"):
        left.layout[part] += tuple(item.update(xref="x2", yref="y2") for item in right.layout[part])
    return left.update_layout(
        width=width,
        height=max(left.layout.height, right.layout.height),
        xaxis_domain=[0, _HALF],
        yaxis_constraintoward="top",
        xaxis2=right.layout.xaxis.to_plotly_json() | {"domain": [1 - _HALF, 1], "anchor": "y2"},
        yaxis2=right.layout.yaxis.to_plotly_json() | {"scaleanchor": "x2", "anchor": "x2", "constraintoward": "top"},
        meta="",
    )


def disagreement_panel(study: Study, first: str, second: str, dark: bool = False) -> Panel:
    compared = study.compare(first, second)
    counts = zip(compared.cell_disputes.tolist(), study.hits.tolist(), strict=True)
    return Panel(
        "Disagreement",
        compared.cell_disagreement,
        _DOUBT_SCALES[dark],
        [(0.0, "no rows disputed"), (1.0, "all")],
        empty=study.hits == 0,
        values=[f"{disputed:,} of {hits:,} disputed" if hits else "No rows" for disputed, hits in counts],
    )


def _percentages(shares: Floats) -> list[str]:
    return [phrases.percent(share) for share in shares.tolist()]
