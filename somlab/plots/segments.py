"""Segments against features, and what changed between two tables."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

import numpy as np

from somlab.plots import theme
from somlab.plots.cells import draw_cells
from somlab.plots.map_panels import MapPanels

if TYPE_CHECKING:
    from somlab.study import Drift, Study

MOST_LINES = 40
MOST_SEGMENTS = 24
_FULL_COLOR = 1.5  # standard deviations
_LINE_PIXELS = 26


def heat_map(
    study: Study, key: str | None = None, *, min_rows: int = 1, width: int = 960, dark: bool = False
) -> theme.Figure:
    """Each segment's median or share of each column, coloured by how far that is from everyone's.

    It shows the 40 columns that separate the segments best. Segments of under `min_rows` rows are left out.
    """
    partition, tone = study.partition(key), theme.colors(dark)
    segments = [segment for segment in range(partition.n_segments) if partition.sizes[segment] >= min_rows]
    segments = segments[:MOST_SEGMENTS]
    lines = partition.telling_differences(segments)[:MOST_LINES]
    effects = np.array([[one.effect for one in line] + [0.0] for line in lines]).reshape(-1, len(segments) + 1)
    texts = [[theme.escape(text) for text in (*(one.text for one in line), line[0].reference_text)] for line in lines]
    labels = [theme.escape(line[0].label, 34) + ("" if line[0].trained else " *") for line in lines]
    letters = max(int((width - 220) / (len(segments) + 1) / 6.6), 6)
    heads = [_head(partition.names[segment], partition.colors[segment], letters) for segment in segments]
    scale = ("#3b78c4", "#2b4a75", tone.paper, "#7a4230", "#c2553a") if dark else theme.DIVERGING_SCALE
    cells = {
        "type": "heatmap",
        "z": effects,
        "zmin": -_FULL_COLOR,
        "zmax": _FULL_COLOR,
        "colorscale": [[place / (len(scale) - 1), color] for place, color in enumerate(scale)],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "text": texts,
        "texttemplate": "%{text}",
        "textfont": {"size": 11.5},
        "hovertemplate": "%{text}<br>%{z:+.2f} standard deviations from everyone<extra></extra>",
    }
    axis = {
        "showgrid": False,
        "zeroline": False,
        "fixedrange": True,
        "ticks": "",
        "tickfont": {"size": 12, "color": tone.ink},
    }
    return theme.figure(
        [cells],
        dark,
        height=84 + _LINE_PIXELS * len(lines),
        margin={"t": 72},
        xaxis={
            **axis,
            "side": "top",
            "tickangle": 0,
            "tickvals": list(range(len(heads) + 1)),
            "ticktext": [*heads, "Everyone"],
        },
        yaxis={
            **axis,
            "autorange": "reversed",
            "tickvals": list(range(len(lines))),
            "ticktext": labels,
            "ticklabelstandoff": 6,
        },
    )


def drift(study: Study, change: Drift, *, width: int = 520, dark: bool = False) -> theme.Figure:
    """Where the map filled or emptied, from `study.drift`. Cells that changed by more than chance are outlined."""
    return draw_cells(study.grid, [MapPanels(study).drift(change)], width=width, dark=dark)


def _head(name: str, slot: int, letters: int) -> str:
    lines = textwrap.wrap(name, letters, max_lines=3, placeholder="…")
    bar = f'<span style="color:{theme.segment_color(slot)};font-size:16px">⬢</span>'
    return "<br>".join([*map(theme.escape, lines), bar])
