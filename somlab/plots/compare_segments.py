"""Two partitions segment by segment: the cross-table, the flow between them, and the pulls in a dispute.

Entries and bands carry their two labels as `customdata`, such as "2,0", and a whole segment its one: "2,".
Noise is -1.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from somlab import phrases
from somlab.errors import InputError
from somlab.plots import charts, theme
from somlab.plots.bands import PALE, STRONG, Band, End, band_figure
from somlab.plots.figure import Figure
from somlab.plots.lettering import SMALL, widest_word
from somlab.plots.sources import needs_study

if TYPE_CHECKING:
    from somlab.comparing.comparison import Comparison
    from somlab.comparing.disputes import Flow
    from somlab.study import Study

MOST_SEGMENTS = 30
"""Of a partition with more, the cross-table and the flow show the largest."""
_HEADS_PIXELS = 340  # what half a page leaves for the columns' names. Where they need more, they are slanted
_DISPUTE_COLORS = {False: "#8a45b8", True: "#b884e0"}  # on a light page, and on a dark one


@needs_study
def cross_table(
    study: Study,
    first: str | None = "som",
    second: str | None = "kmeans",
    *,
    selected: ArrayLike | None = None,
    dark: bool = False,
) -> Figure:
    """The rows in each pair of segments. Matching segments lie on the diagonal, and disputes are coloured.

    Parameters
    ----------
    study : Study
    first, second : str, default "som" and "kmeans"
        The partitions' keys. None is the lead.
    selected : array of bool or int, optional
        Rows to pick out, as a mask or as numbers.
    dark : bool, default False
        Whether the figure is for a dark page.

    Examples
    --------
    >>> cross_table(study, "som", "kmeans")
    """
    compared, tone = study.compare(first, second), theme.colors(dark)
    down, across = _orders(compared)
    flows = _shown(compared, down, across)
    chosen = None if selected is None else compared.counts(study.select(rows=selected))
    worst = max((flow.rows for flow in flows if flow.disputed), default=1)
    fills, texts, frames = [], [], []
    for flow in flows:
        part = flow.rows if chosen is None else chosen[flow.first, flow.second]
        shade = 0.12 + 0.73 * (flow.rows / worst) ** 0.7
        fill = theme.sample([tone.paper, _DISPUTE_COLORS[dark]], [shade])[0] if flow.disputed else tone.rule
        fills.append(fill if part else theme.sample([tone.paper, fill], [0.35])[0])
        texts.append(f"<b>{part:,}</b><br>of {flow.rows:,}" if 0 < part < flow.rows else f"{flow.rows:,}")
        frames.append(2 * bool(chosen is not None and part))
    entries = {
        "type": "bar",
        "x": [across.index(flow.second) for flow in flows],
        "base": [down.index(flow.first) - 0.46 for flow in flows],
        "y": [0.92] * len(flows),
        "width": 0.95,
        "marker": {"color": fills, "cornerradius": 0, "line": {"width": frames, "color": tone.ink}},
        "text": texts,
        "textposition": "inside",
        "textangle": 0,
        "insidetextanchor": "middle",
        "textfont": {"color": [theme.ink_on(fill) for fill in fills], "size": 12.5},
        "customdata": [f"{flow.first},{flow.second}" for flow in flows],
        "hovertext": [_hover(compared, flow, study.noun) for flow in flows],
        "hoverinfo": "text",
    }
    room = max(300 / len(across), 56, *(widest_word(compared.names[1][label], SMALL) for label in across))
    narrow = room * len(across) > _HEADS_PIXELS
    ticks = [
        [_tick(compared, 0, label, 180, 1 if len(down) > 9 else 2) for label in down],
        [_tick(compared, 1, label, *((180, 1) if narrow else (room, 6))) for label in across],
    ]
    axes = [
        charts.label_axis(ticks[side], dark, downwards=side == 0)
        | {"title": {"text": f"<b>{_axis_title(compared, side)}</b>"}, "ticklabeloverflow": "allow"}
        | {"tickfont": {"color": tone.ink}}
        for side in (0, 1)
    ]
    return charts.figure(
        [entries],
        dark,
        height=_height(compared),
        margin={"r": 64 if narrow else 8},
        barmode="overlay",
        hovermode="closest",
        yaxis=axes[0],
        xaxis=axes[1] | {"side": "top", "tickangle": -50 if narrow else 0},
    )


@needs_study
def flow(
    study: Study,
    first: str | None = "som",
    second: str | None = "kmeans",
    *,
    selected: ArrayLike | None = None,
    dark: bool = False,
) -> Figure:
    """Bands of rows from the first partition's segments to the second's. Disputed or `selected` ones stand out.

    Parameters
    ----------
    study : Study
    first, second : str, default "som" and "kmeans"
        The partitions' keys. None is the lead.
    selected : array of bool or int, optional
        Rows to pick out, as a mask or as numbers.
    dark : bool, default False
        Whether the figure is for a dark page.

    Examples
    --------
    >>> flow(study, "som", "kmeans")
    """
    compared = study.compare(first, second)
    orders = _orders(compared)
    chosen = None if selected is None else compared.counts(study.select(rows=selected))
    bands, strong = [], STRONG if chosen is None else 0.8
    for one in _shown(compared, *orders):
        part = one.rows * one.disputed if chosen is None else int(chosen[one.first, one.second])
        for rows, opacity in ((one.rows - part, PALE), (part, strong)):
            if rows:
                bands.append(Band(one.first, one.second, rows, opacity, _hover(compared, one, study.noun)))
    sides = [
        [End(label, compared.names[side][label], theme.segment_color(compared.colors[side][label])) for label in order]
        for side, order in enumerate(orders)
    ]
    return band_figure(
        sides, bands, [_axis_title(compared, side) for side in (0, 1)], study.noun, _height(compared), dark
    )


@needs_study
def pulls(
    study: Study,
    first: str | None = "som",
    second: str | None = "kmeans",
    segments: tuple[int | str, int | str] | None = None,
    *,
    among: ArrayLike | None = None,
    most: int = 10,
    dark: bool = False,
) -> Figure:
    """The features that pull the rows disputed between two segments each way.

    Parameters
    ----------
    study : Study
    first, second : str, default "som" and "kmeans"
        The partitions' keys. None is the lead.
    segments : (int or str, int or str), optional
        One of each partition, by number or name. By default, those of the largest dispute.
    among : array of bool or int, optional
        Count only these rows.
    most : int, default 10
        How many features to show.
    dark : bool, default False
        Whether the figure is for a dark page.

    Examples
    --------
    >>> pulls(study, "som", "kmeans")
    """
    compared, tone = study.compare(first, second), theme.colors(dark)
    if segments is None:
        disputes = compared.disputes(None if among is None else study.select(rows=among))
        if not disputes:
            raise InputError(f"None of these {study.noun} is disputed.")
        segments = disputes[0].first, disputes[0].second
    found, labels = compared.pulls(*segments, among=among)[:most], compared.pair(*segments)
    these = f"These {theme.escape(study.noun, 20)}"
    names = [theme.escape(compared.names[side][labels[side]], 34) for side in (0, 1)]
    colors = [theme.segment_color(compared.colors[side][labels[side]]) for side in (0, 1)]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": [-pull.strength for pull in found],
        "marker": {"color": [colors[int(pull.strength < 0)] for pull in found]},
        "hovertext": [
            f"{these}: <b>{theme.escape(pull.text)}</b><br>{names[0]}: {theme.escape(pull.first_text)}"
            f"<br>{names[1]}: {theme.escape(pull.second_text)}"
            for pull in found
        ],
        "hoverinfo": "text",
    }
    reach = max((abs(pull.strength) for pull in found), default=0) or 1
    values = [
        {"type": "scatter", "mode": "text", "x": [x * reach] * len(found), "text": list(map(theme.escape, texts))}
        | {"textposition": f"middle {toward}", "textfont": {"color": tone.muted}, "hoverinfo": "skip"}
        for x, toward, texts in (
            (-1.6, "right", [pull.first_text for pull in found]),
            (1.6, "left", [pull.second_text for pull in found]),
        )
    ]
    heads = [
        {"text": theme.wrapped(compared.names[side][labels[side]], 95, 4), "x": side, "align": ("left", "right")[side]}
        | {"y": 1, "yanchor": "bottom", "xref": "paper", "yref": "paper", "showarrow": False, "font": {"weight": 600}}
        for side in (0, 1)
    ]
    features = [f"{theme.escape(pull.label, 26)}  <b>{theme.escape(pull.text)}</b>" for pull in found]
    own = {"text": these, "x": 0, "xanchor": "right", "xshift": -8, "font": {"color": tone.muted}}
    return charts.figure(
        [bars, *values],
        dark,
        height=84 + 30 * len(found),
        showlegend=False,
        bargap=0.4,
        margin={"t": 76, "l": 90},
        annotations=[*heads, heads[0] | own],
        xaxis={"range": [-1.62 * reach, 1.62 * reach], "zerolinecolor": tone.muted, "fixedrange": True}
        | {"showgrid": False, "showticklabels": False},
        yaxis=charts.label_axis(features, dark),
    )


def _orders(compared: Comparison) -> tuple[list[int], list[int]]:
    """The labels to show on each side. Each of the second's comes level with its partner, or its largest source."""
    counts = compared.counts()
    kept = []
    for labels, sizes in zip(compared.segments, (counts.sum(axis=1), counts.sum(axis=0)), strict=True):
        least = np.sort(sizes)[-MOST_SEGMENTS:][0]
        kept.append([label for label in labels if sizes[label] >= max(least, 1)][:MOST_SEGMENTS])
    places: dict[int, Any] = {-1: (np.inf,)}
    for one in sorted(compared.flows(), key=lambda one: one.disputed):
        places.setdefault(one.second, (one.first % len(counts), one.disputed))
    return kept[0], sorted(kept[1], key=places.__getitem__)


def _shown(compared: Comparison, down: list[int], across: list[int]) -> list[Flow]:
    return [one for one in compared.flows() if one.first in down and one.second in across]


def _height(compared: Comparison) -> int:
    return max(340, 170 + 26 * min(max(map(len, compared.segments)), MOST_SEGMENTS))


def _axis_title(compared: Comparison, side: int) -> str:
    n_labels = len(compared.segments[side])
    cut = f" (largest {MOST_SEGMENTS} of {n_labels})" if n_labels > MOST_SEGMENTS else ""
    return theme.escape(compared.titles[side], 36) + cut


def _tick(compared: Comparison, side: int, label: int, pixels: float, most_lines: int) -> str:
    dot = f'<span style="color:{theme.segment_color(compared.colors[side][label])};font-size:15px">●</span>'
    text = theme.wrapped(compared.names[side][label], pixels, most_lines)
    return f"{text} {dot}" if side == 0 else f"{text}<br>{dot}" if most_lines > 1 else f"{dot} {text}"


def _hover(compared: Comparison, one: Flow, noun: str) -> str:
    sides = [
        f"{theme.escape(compared.titles[side], 40)}: {theme.escape(compared.names[side][one[side]], 60)}"
        for side in (0, 1)
    ]
    return "<br>".join(
        [f"<b>{theme.escape(phrases.rows(one.rows, noun))}, {'disputed' if one.disputed else 'agreed'}</b>", *sides]
    )
