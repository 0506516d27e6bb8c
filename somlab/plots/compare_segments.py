"""Two partitions segment by segment: the cross-table, the flow between them, and the pulls in a dispute.

Entries and bands carry their two labels as `customdata`, such as "2,0", and a whole segment its one: "2,".
Noise is -1.
"""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from somlab import phrases
from somlab.arrays import Mask
from somlab.errors import InputError
from somlab.plots import theme

if TYPE_CHECKING:
    from somlab.comparing.comparison import Comparison
    from somlab.comparing.disputes import Flow
    from somlab.study import Study

MOST_SEGMENTS = 30
"""Of a partition with more, the cross-table and the flow show the largest."""
_DISPUTE_COLORS = {False: "#8a45b8", True: "#b884e0"}


def cross_table(
    study: Study, first: str = "som", second: str = "kmeans", *, selected: ArrayLike | None = None, dark: bool = False
) -> theme.Figure:
    """The rows in each pair of segments. Matching segments lie on the diagonal. `selected` rows are framed."""
    compared, tone = study.compare(first, second), theme.colors(dark)
    down, across = _orders(compared)
    flows = _shown(compared, down, across)
    chosen = None if selected is None else compared.counts(selected_rows(study, selected))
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
        "customdata": [_code(flow) for flow in flows],
        "hovertext": [_hover(compared, flow) for flow in flows],
        "hoverinfo": "text",
    }
    narrow = len(across) > 7
    ticks = [
        [_tick(compared, 0, label, 26, 1 if len(down) > 9 else 2) for label in down],
        [_tick(compared, 1, label, *((26, 1) if narrow else (66 // len(across), 4))) for label in across],
    ]
    axes = [
        {
            "title": {"text": f"<b>{_axis_title(compared, side)}</b>"},
            "tickvals": list(range(len(ticks[side]))),
            "ticktext": ticks[side],
            "tickfont": {"color": tone.ink},
            **dict.fromkeys(["showgrid", "zeroline"], False),
            "fixedrange": True,
            "ticklabeloverflow": "allow",
        }
        for side in (0, 1)
    ]
    return theme.figure(
        [entries],
        dark,
        height=_height(compared),
        margin={"r": 64 if narrow else 8},
        barmode="overlay",
        hovermode="closest",
        yaxis=axes[0] | {"range": [len(down) - 0.5, -0.5], "ticklabelstandoff": 6},
        xaxis=axes[1] | {"range": [-0.5, len(across) - 0.5], "side": "top", "tickangle": -50 if narrow else 0},
    )


def flow(
    study: Study, first: str = "som", second: str = "kmeans", *, selected: ArrayLike | None = None, dark: bool = False
) -> theme.Figure:
    """Bands of rows from the first partition's segments to the second's. Disputed or `selected` ones stand out."""
    compared, tone = study.compare(first, second), theme.colors(dark)
    orders = _orders(compared)
    flows = _shown(compared, *orders)
    chosen = None if selected is None else compared.counts(selected_rows(study, selected))
    bands, strong = [], 0.55 if chosen is None else 0.8
    for one in flows:
        part = one.rows * one.disputed if chosen is None else int(chosen[one.first, one.second])
        bands += [(one, rows, opacity) for rows, opacity in ((one.rows - part, 0.16), (part, strong)) if rows]
    nodes = [(side, label) for side in (0, 1) for label in orders[side]]
    sizes = np.array([sum(one.rows for one in flows if one[side] == label) for side, label in nodes])
    middles = []
    for heights in np.split(sizes / sizes.sum() * 2 * 0.84, [len(orders[0])]):
        middles += (np.cumsum(heights) - heights / 2 + (np.arange(len(heights)) + 0.5) * 0.16 / len(heights)).tolist()
    node = {
        "label": [theme.escape(compared.names[side][label], 32) for side, label in nodes],
        "color": [theme.segment_color(compared.colors[side][label]) for side, label in nodes],
        "x": [0.999 if side else 0.001 for side, _ in nodes],
        "y": middles,
        "pad": 50 / max(max(map(len, orders)) - 1, 1),
        "customdata": [f",{label}" if side else f"{label}," for side, label in nodes],
        "thickness": 12,
        "line": {"width": 0},
        "hovertemplate": "<b>%{label}</b><br>%{value:,} rows<extra></extra>",
    }
    sources = [theme.segment_color(compared.colors[0][one.first]) for one, _, _ in bands]
    link = {
        "source": [nodes.index((0, one.first)) for one, _, _ in bands],
        "target": [nodes.index((1, one.second)) for one, _, _ in bands],
        "value": [rows for _, rows, _ in bands],
        "color": [theme.translucent(color, band[2]) for color, band in zip(sources, bands, strict=True)],
        "hovercolor": sources,
        "customdata": [_code(one) for one, _, _ in bands],
        "label": [_hover(compared, one) for one, _, _ in bands],
        "hovertemplate": "%{label}<extra></extra>",
    }
    halo = ", ".join([f"0 0 3px {tone.paper}"] * 4)
    font = {"size": 11.5, "color": tone.ink, "shadow": halo}
    heads = [
        {"text": f"<b>{_axis_title(compared, side)}</b>", "x": side, "y": 1, "yanchor": "bottom", "yshift": 4}
        | {"xref": "paper", "yref": "paper", "showarrow": False, "font": {"color": tone.muted}}
        for side in (0, 1)
    ]
    diagram = {"type": "sankey", "arrangement": "fixed", "node": node, "link": link, "textfont": font}
    return theme.figure([diagram], dark, height=_height(compared), annotations=heads)


def pulls(
    study: Study,
    first: str = "som",
    second: str = "kmeans",
    segments: tuple[int | str, int | str] | None = None,
    *,
    among: ArrayLike | None = None,
    most: int = 10,
    dark: bool = False,
) -> theme.Figure:
    """The features that pull the rows disputed between two `segments` each way. By default, the largest dispute."""
    compared, tone = study.compare(first, second), theme.colors(dark)
    if segments is None:
        disputes = compared.disputes(None if among is None else selected_rows(study, among))
        if not disputes:
            raise InputError("None of these rows is disputed.")
        segments = disputes[0].first, disputes[0].second
    found, labels = compared.pulls(*segments, among=among)[:most], compared.pair(*segments)
    names = [theme.escape(compared.names[side][labels[side]], 34) for side in (0, 1)]
    colors = [theme.segment_color(compared.colors[side][labels[side]]) for side in (0, 1)]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": [-pull.strength for pull in found],
        "marker": {"color": [colors[int(pull.strength < 0)] for pull in found]},
        "hovertext": [
            f"These rows: <b>{theme.escape(pull.text)}</b><br>{names[0]}: {theme.escape(pull.first_text)}"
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
        {"text": _wrapped(compared.names[side][labels[side]], 24, 2), "x": side, "align": ("left", "right")[side]}
        | {"y": 1, "yanchor": "bottom", "xref": "paper", "yref": "paper", "showarrow": False, "font": {"weight": 600}}
        for side in (0, 1)
    ]
    own = {"text": "These rows", "x": 0, "xanchor": "right", "xshift": -8, "font": {"color": tone.muted}}
    return theme.figure(
        [bars, *values],
        dark,
        height=52 + 30 * len(found),
        showlegend=False,
        bargap=0.4,
        margin={"t": 44, "l": 90},
        annotations=[*heads, heads[0] | own],
        xaxis={"range": [-1.62 * reach, 1.62 * reach], "zerolinecolor": tone.muted, "fixedrange": True}
        | {"showgrid": False, "showticklabels": False},
        yaxis={
            "tickvals": list(range(len(found))),
            "ticktext": [f"{theme.escape(pull.label, 26)}  <b>{theme.escape(pull.text)}</b>" for pull in found],
            "tickfont": {"color": tone.ink, "size": 12},
            "ticklabelstandoff": 8,
            "range": [len(found) - 0.5, -0.5],
            **dict.fromkeys(["showgrid", "zeroline"], False),
            "fixedrange": True,
        },
    )


def selected_rows(study: Study, rows: ArrayLike) -> Mask:
    from somlab.core.selection import row_mask

    return row_mask(rows, len(study.cells))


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


def _tick(compared: Comparison, side: int, label: int, letters: int, most_lines: int) -> str:
    dot = f'<span style="color:{theme.segment_color(compared.colors[side][label])};font-size:15px">●</span>'
    text = _wrapped(compared.names[side][label], letters, most_lines)
    return f"{text} {dot}" if side == 0 else f"{text}<br>{dot}" if most_lines > 1 else f"{dot} {text}"


def _wrapped(name: str, letters: int, most_lines: int) -> str:
    lines = textwrap.wrap(name, letters, max_lines=most_lines, placeholder="…") if most_lines > 1 else [name]
    return "<br>".join(theme.escape(line, letters) for line in lines)


def _code(one: Flow) -> str:
    return f"{one.first},{one.second}"


def _hover(compared: Comparison, one: Flow) -> str:
    sides = [
        f"{theme.escape(compared.titles[side], 40)}: {theme.escape(compared.names[side][one[side]], 60)}"
        for side in (0, 1)
    ]
    return "<br>".join([f"<b>{phrases.count(one.rows, 'row')}, {'disputed' if one.disputed else 'agreed'}</b>", *sides])
