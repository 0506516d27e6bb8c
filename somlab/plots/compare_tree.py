"""The SOM-Ward dendrogram, and the map as it cuts it."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING, Any

import numpy as np

from somlab import phrases
from somlab.arrays import Ints
from somlab.core.matching import match_labels
from somlab.plots import charts, theme
from somlab.plots.cells import draw_cells
from somlab.plots.figure import Figure
from somlab.plots.layers import Borders, Hollow, Segments
from somlab.plots.panel import Panel
from somlab.plots.sources import needs_study

if TYPE_CHECKING:
    from somlab.study import Study

_HEADROOM = 1.07  # above the last merge, so that the band for one segment can be clicked


@needs_study
def dendrogram(study: Study, k: int | None = None, *, dark: bool = False) -> Figure:
    """The last 20 regions of SOM-Ward and how they merge, cut at `k` segments.

    The band between each two merges carries the k of a cut there as `customdata`.

    Parameters
    ----------
    study : Study
    k : int, optional
        The number of segments. By default, the lead's.
    dark : bool, default False
        Whether the figure is for a dark page.

    Examples
    --------
    >>> dendrogram(study, 5)
    """
    tree, tone = study.tree, theme.colors(dark)
    k, labels, colors = _cut(study, k)
    most = max(tree.most, k)
    floor, regions = tree.loss(most), tree.cut(most)
    lines: defaultdict[str, list[Any]] = defaultdict(list)
    leaves: list[int] = []

    def draw(region: int) -> tuple[float, float]:
        """Gives the place of the region's top."""
        if tree.left_after(region) >= most:
            leaves.append(tree.some_cell(region))
            return len(leaves) - 1, floor
        (left, left_top), (right, right_top) = map(draw, tree.children(region))
        top = tree.loss(tree.left_after(region))
        for x, bottom, child in zip((left, right), (left_top, right_top), tree.children(region), strict=True):
            own = tree.left_after(child) >= k
            color = colors[labels[tree.some_cell(child)]] if own else tone.muted
            lines[color] += [(x, bottom), (x, top), ((left + right) / 2, top), (None, None)]
        return (left + right) / 2, top

    draw(2 * study.grid.n_cells - 2)
    # The last merge ends at 1. The band above it stands for no cut at all.
    edges = [floor + (1 - floor) * _HEADROOM, *(tree.loss(count) for count in range(1, most + 1))]
    counts = list(range(1, most + 1))
    bands = {
        "type": "bar",
        "orientation": "h",
        "x": [most] * most,
        "base": -0.5,
        "y": [(edges[count] + edges[count - 1]) / 2 for count in counts],
        "width": [edges[count - 1] - edges[count] for count in counts],
        "marker": {"color": [theme.translucent(tone.accent, 0.13 * (count == k)) for count in counts], "line_width": 0},
        "customdata": counts,
        "hovertext": [f"Cut into <b>{phrases.count(count, 'segment')}</b>" for count in counts],
        "hoverinfo": "text",
    }
    branches = [
        {"type": "scatter", **dict(zip("xy", zip(*points, strict=True), strict=True)), "mode": "lines"}
        | {"line": {"color": color, "width": 2}, "hoverinfo": "skip"}
        for color, points in lines.items()
    ]
    marker = {"color": [colors[labels[cell]] for cell in leaves], "size": 11, "symbol": "hexagon"}
    tips = {"type": "scatter", "y": [floor] * most, "mode": "markers", "marker": marker, "hoverinfo": "skip"}
    shares = np.bincount(regions, study.weighted_hits)[regions[leaves]] / study.weighted_hits.sum()
    across = {"tickvals": list(range(most)), "ticktext": list(map(phrases.percent, shares)), "tickangle": 0}
    across["title"] = {"text": f"Regions of the map, with their shares of the {theme.escape(study.noun)}"}
    up = {"tickformat": ".0%", "title": {"text": "Variance of the prototypes lost by merging"}}
    figure = charts.figure(
        [bands, *branches, tips],
        dark,
        height=430,
        showlegend=False,
        hovermode="closest",
        margin={"t": 8},
        xaxis=charts.PLAIN_AXIS | across | {"range": [-0.5, most - 0.5]},
        yaxis=charts.PLAIN_AXIS | up | {"range": [floor - 0.03 * (1 - floor), edges[0]]},
    )
    line = {"color": tone.accent, "width": 1.5, "dash": "dash"}
    label = {"text": phrases.count(k, "segment"), "textposition": "end", "font": {"color": tone.accent}}
    return figure.add_hline((edges[k] + edges[k - 1]) / 2, line=line, label=label | {"yanchor": "bottom"})


@needs_study
def tree_cut(study: Study, k: int | None = None, *, width: int = 520, dark: bool = False) -> Figure:
    """The map cut into `k` connected regions by SOM-Ward, in the dendrogram's colours.

    Parameters
    ----------
    study : Study
    k : int, optional
        The number of segments. By default, the lead's.
    width, dark : int and bool, default 520 and False
        The pixels that the figure is laid out for, and whether it is for a dark page.

    Examples
    --------
    >>> tree_cut(study, 5)
    """
    k, labels, colors = _cut(study, k)
    sizes = np.bincount(labels, study.hits).astype(int).tolist()
    shares = np.bincount(labels, study.weighted_hits) / study.weighted_hits.sum()
    panel = Panel(
        "",
        Segments(labels, colors=colors, names=[phrases.percent(share) for share in shares]),
        Hollow(study.hits == 0),
        Borders(labels),
        values=[phrases.rows(sizes[label], study.noun) for label in labels],
    )
    return draw_cells(study.grid, [panel], width=width, dark=dark)


def _cut(study: Study, k: int | None) -> tuple[int, Ints, list[str]]:
    """k, each cell's label, and each label's colour: that of its best match in the lead."""
    tree, beside = study.tree, study.partition()
    k = min(max(study.k, 1), tree.most) if k is None else k
    labels = tree.cut(k)
    of_rows = np.where(study.cells >= 0, labels[study.cells], -1)
    return k, labels, theme.segment_colors(match_labels(beside.labels, of_rows, k, beside.colors))
