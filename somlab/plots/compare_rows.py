"""Partitions row by row: the scatter of principal components, and silhouettes. Both sample a large table."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from somlab import phrases
from somlab.arrays import Floats, Ints, Mask
from somlab.plots import charts, theme
from somlab.plots.cells import even_columns
from somlab.plots.figure import Figure
from somlab.plots.sources import needs_study
from somlab.sampling import even_rows

if TYPE_CHECKING:
    from somlab.comparing.comparison import Comparison
    from somlab.comparing.measures import Silhouettes
    from somlab.study import Partition, Study

_MOST_NET_CELLS = 2_500  # a finer net would black out the rows
_PROFILE_POINTS = 60  # along a blade: about one for each pixel of a small segment's height


@needs_study
def scatter(
    study: Study,
    first: str | None = "som",
    second: str | None = "kmeans",
    *,
    selected: ArrayLike | None = None,
    most_rows: int = 2_500,
    dark: bool = False,
) -> Figure:
    """Two partitions on the two leading principal components, under the map's net and their centres.

    Parameters
    ----------
    study : Study
    first, second : str, default "som" and "kmeans"
        The partitions' keys. None is the lead.
    selected : array of bool or int, optional
        Rows to pick out, as a mask or as numbers.
    most_rows : int, default 2500
        A larger table is sampled, and the figure says so. With 0, no row is in the figure.
    dark : bool, default False
        Whether the figure is for a dark page.

    Examples
    --------
    >>> scatter(study, selected=study.select(segment=0))
    """
    compared, view, tone = study.compare(first, second), study.projection, theme.colors(dark)
    chosen = None if selected is None else study.select(rows=selected)
    rows = _scatter_rows(compared, chosen, most_rows, study.seed)
    rows = rows[study.cells[rows] >= 0]
    points = view.project(study.prepared(rows)).astype(np.float32)
    net = _net(study, view.project(study.som.prototypes_))
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {"annotations": []}
    for side, partition in enumerate((compared.first, compared.second)):
        names, colors = compared.names[side], theme.segment_colors(compared.colors[side])
        dots = list(_dots(points, partition.labels[rows], None if chosen is None else chosen[rows], names, colors))
        wire = {"color": theme.translucent(tone.ink, 0.6 if chosen is None else 0.25), "width": 0.7}
        wires = _trace(net, "lines", line=wire, hoverinfo="skip")
        middles = _trace(
            view.project(study.centers(partition.key)),
            "markers",
            marker={"color": colors[:-1], "size": 14, "symbol": "diamond", "line": {"color": tone.ink, "width": 1.6}},
            hovertext=[f"Centre of <b>{theme.escape(name)}</b>" for name in names[:-1]],
            hoverinfo="text",
        )
        layers = [*dots, wires, middles] if chosen is None else [wires, *dots, middles]
        traces += [trace | {"xaxis": f"x{side + 1}", "yaxis": f"y{side + 1}"} for trace in layers]
        axis = {"showticklabels": False, "showgrid": False, "zeroline": False, "showline": True, "mirror": True}
        across, up = ({"text": f"Component {i + 1}: {phrases.percent(view.shares[i])} of variance"} for i in (0, 1))
        domain = [0.51 * side, 0.49 + 0.51 * side]
        layout[f"xaxis{side + 1}"] = axis | {"domain": domain, "anchor": f"y{side + 1}", "title": across}
        layout[f"yaxis{side + 1}"] = axis | {"anchor": f"x{side + 1}"} | ({"matches": "y"} if side else {"title": up})
        layout["annotations"].append(
            charts.heading(f"<b>{theme.escape(compared.titles[side], 50)}</b>", "", domain[0], 1, dark)
        )
    layout["xaxis2"]["matches"] = "x"
    if 0 < len(rows) < study.hits.sum():
        note = f"A sample of {len(rows):,} of the {study.n_rows:,} {theme.escape(study.noun)}"
        layout["annotations"].append(
            charts.heading(note, "", 1, 1, dark) | {"xanchor": "right", "font": {"color": tone.muted}}
        )
    return charts.figure(traces, dark, height=430, showlegend=False, hovermode="closest", **layout)


@needs_study
def silhouettes(study: Study, keys: Sequence[str] | None = None, *, dark: bool = False) -> Figure:
    """Silhouette plots side by side, on one scale. A blade that points left holds rows nearer another segment.

    Parameters
    ----------
    study : Study
    keys : sequence of str, optional
        The partitions. By default, all.
    dark : bool, default False
        Whether the figure is for a dark page.

    Examples
    --------
    >>> silhouettes(study, ["som", "kmeans"])
    """
    keys, tone = list(keys or study.partitions), theme.colors(dark)
    titles = [study.titles[key] for key in keys]
    found = [study.silhouettes(key) for key in keys]
    values = np.concatenate([[-0.1, 0.3], *(part for one in found if one for part in one.by_segment)])
    n_columns = even_columns(len(keys), 5)
    n_rows = -(-len(keys) // n_columns)
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {"annotations": [], "shapes": []}
    for place, (key, widths) in enumerate(zip(keys, found, strict=True)):
        (row, column), x, y = divmod(place, n_columns), f"x{place + 1}", f"y{place + 1}"
        left, top = column / n_columns, 1 - (row + 0.13) / n_rows
        across = {"domain": [left, left + 0.95 / n_columns], "range": [values.min() - 0.02, values.max() + 0.02]}
        down = {"domain": [max(top - 0.8 / n_rows, 0), top], "range": [1.01, -0.01], "visible": False}
        layout[f"xaxis{place + 1}"] = across | {"anchor": y, "zerolinecolor": tone.muted, "fixedrange": True}
        layout[f"yaxis{place + 1}"] = down | {"anchor": x, "fixedrange": True}
        detail = "Needs two segments or more"
        if widths:
            partition = study.partition(key)
            traces += [trace | {"xaxis": x, "yaxis": y} for trace in _profiles(partition, widths, study.noun)]
            mean = _trace(np.array([[widths.mean, 0], [widths.mean, 1]]), "lines", hoverinfo="skip", xaxis=x, yaxis=y)
            traces.append(mean | {"line": {"color": tone.ink, "width": 1.2, "dash": "dash"}})
            sampled = widths.n_rows < partition.sizes.sum()
            detail = f"Mean {widths.mean:.3f}" + f", on a sample of {widths.n_rows:,}" * bool(sampled)
        layout["annotations"].append(
            charts.heading(f"<b>{theme.escape(titles[place], 32)}</b>", detail, left, top, dark)
        )
    return charts.figure(traces, dark, height=360 * n_rows, margin={"t": 0}, showlegend=False, **layout)


def _scatter_rows(compared: Comparison, chosen: Mask | None, most: int, seed: int) -> Ints:
    """The same sample for any selection, joined by some of its rows, so that even a small one shows."""
    if most < 1:
        return np.array([], dtype=int)
    rows = compared.sample(most)
    if chosen is None or len(rows) == len(chosen):
        return rows
    members = np.flatnonzero(chosen)
    return np.union1d(rows, members[even_rows(len(members), max(most // 12, 1), seed)])


def _dots(
    points: Floats, labels: Ints, chosen: Mask | None, names: Sequence[str], colors: Sequence[str]
) -> Iterator[dict[str, Any]]:
    size = 4 if len(points) > 600 else 6.5  # many large dots would hide each other
    looks: list[tuple[Any, dict[str, Any]]] = [(True, {"size": size, "opacity": 0.55})]
    if chosen is not None:
        rim = {"color": theme.LIGHT.ink, "width": 0.7}
        looks = [(~chosen, {"size": size, "opacity": 0.16}), (chosen, {"size": size + 2, "opacity": 1, "line": rim})]
    for layer, (shown, look) in enumerate(looks):
        for label in np.unique(labels[shown]).tolist():
            marker, hover = look | {"color": colors[label]}, f"{theme.escape(names[label])}<extra></extra>"
            name = "selected" if layer else "rows"
            yield _trace(points[shown & (labels == label)], "markers", marker=marker, hovertemplate=hover, name=name)


def _net(study: Study, prototypes: Floats) -> Floats:
    """The map's rows and columns as lines, with breaks between them. A large map shows every few."""
    sheet = prototypes.reshape(*study.grid.shape, 2)
    step = int(np.ceil(np.sqrt(study.grid.n_cells / _MOST_NET_CELLS)))
    sheet = sheet[::step, ::step]
    lines = [*sheet, *sheet.swapaxes(0, 1)]
    return np.vstack([part for line in lines for part in (line, [[np.nan] * 2])]).astype(np.float32)


def _profiles(partition: Partition, widths: Silhouettes, noun: str) -> Iterator[dict[str, Any]]:
    """A blade for each segment, as tall as its share of the rows."""
    filled = np.flatnonzero(partition.sizes)
    filled = filled[np.argsort(np.take(partition.colors, filled))]  # so that matching segments lie level
    heights, gap = 0.9 * partition.sizes / partition.sizes.sum(), 0.1 / (len(filled) - 1)
    along, top = np.linspace(0, 1, _PROFILE_POINTS), 0.0
    for segment in filled.tolist():
        values, color = widths.by_segment[segment], theme.segment_color(partition.colors[segment])
        outline = np.column_stack(
            [[0, *np.quantile(values, 1 - along), 0], top + heights[segment] * np.r_[0, along, 1]]
        )
        words = (
            f"<b>{theme.escape(partition.names[segment])}</b><br>Mean silhouette {values.mean():.2f}<br>"
            f"{phrases.percent((values < 0).mean())} of its {theme.escape(noun)} are nearer another segment"
        )
        look = {"fill": "toself", "fillcolor": color, "line": {"color": color, "width": 0.6}}
        yield _trace(outline.astype(np.float32), "lines", text=words, hoveron="fills", hoverinfo="text", **look)
        top += heights[segment] + gap


def _trace(points: Floats, mode: str, **more: Any) -> dict[str, Any]:
    return {"type": "scatter", "x": points[:, 0], "y": points[:, 1], "mode": mode, **more}
