"""Segments against columns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from somlab import phrases
from somlab.plots import charts, theme
from somlab.plots.figure import Figure
from somlab.plots.lettering import SMALL
from somlab.plots.sources import needs_study

if TYPE_CHECKING:
    from somlab.core.contrast import Difference
    from somlab.study import Study

_MOST_LINES, _MOST_SEGMENTS = 40, 24  # about a page's height, and as many as fit its width with their figures
_FULL_COLOR = 1.5  # standard deviations
_LINE_PIXELS, _LABEL_PIXELS, _HEAD_LINES = 26, 300, 5


@needs_study
def heat_map(
    study: Study, key: str | None = None, *, min_rows: int = 1, width: int = 960, dark: bool = False
) -> Figure:
    """Each segment's median, mean or share of each column, coloured by how far that same figure is from everyone's.

    It shows the first 24 segments and the 40 columns that separate them best, and says so if there are more. Each
    column's statistic is named, and a star marks one that was not trained on.

    Parameters
    ----------
    study : Study
    key : str, optional
        The partition. By default, the lead.
    min_rows : int, default 1
        Smaller segments, and figures of fewer rows, are left out. Use 5 for a figure that will be shared.
    width, dark : int and bool, default 960 and False
        The pixels that the figure is laid out for, and whether it is for a dark page.

    Examples
    --------
    >>> heat_map(study, "kmeans")
    """
    partition, tone = study.partition(key), theme.colors(dark)
    all_segments = np.flatnonzero(partition.sizes >= min_rows).tolist()
    segments = all_segments[:_MOST_SEGMENTS]
    all_lines = partition.telling_differences(segments, min_rows)
    lines = all_lines[:_MOST_LINES]
    shifts = np.array([[one.shift for one in line] + [0.0] for line in lines]).reshape(-1, len(segments) + 1)
    texts = [_texts(line) for line in lines]
    labels = [
        charts.with_statistic(line[0].label + " *" * (not line[0].trained), line[0].statistic, dark) for line in lines
    ]
    room = max((width - _LABEL_PIXELS) / (len(segments) + 1) - 6, 40)
    heads = [_head(partition.names[segment], partition.colors[segment], room) for segment in segments]
    scale = theme.sample(theme.diverging_scale(dark), np.linspace(0.15, 0.85, 9))  # text is lost on the scale's ends
    top = 30 + 16 * max((head.count("<br>") for head in heads), default=1)
    cells = {
        "type": "heatmap",
        "z": shifts,
        "zmin": -_FULL_COLOR,
        "zmax": _FULL_COLOR,
        "colorscale": [[place / (len(scale) - 1), color] for place, color in enumerate(scale)],
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "text": texts,
        "texttemplate": "%{text}",
        "textfont": {"size": SMALL, "color": tone.ink},
        "hovertemplate": "%{text}<br>%{z:+.2f} standard deviations from everyone<extra></extra>",
    }
    heads_axis = charts.label_axis([*heads, "Everyone"], dark, downwards=False) | {"side": "top", "tickangle": 0}
    layout: dict[str, Any] = {"xaxis": heads_axis, "yaxis": charts.label_axis(labels, dark)}
    limits = [f"the first {len(segments)} of {len(all_segments)} segments"] * (len(segments) < len(all_segments))
    limits += [f"the {len(lines)} most telling of {len(all_lines):,} columns"] * (len(lines) < len(all_lines))
    if limits:
        note = charts.heading(f"These are {phrases.listing(limits)}.", "", 0, 0, dark)
        layout["annotations"] = [note | {"yanchor": "top", "yshift": -4, "font": {"color": tone.muted}}]
    foot = 28 if limits else 8
    height = top + 4 + _LINE_PIXELS * len(lines) + foot
    return charts.figure([cells], dark, height=height, margin={"t": top, "b": foot}, **layout)


def _texts(line: list[Difference]) -> list[str]:
    """For each segment and for everyone. The line's label names the statistic, so they need not."""
    return list(map(theme.escape, [*(one.figures[0] for one in line), line[0].figures[1]]))


def _head(name: str, slot: int, room: float) -> str:
    bar = f'<span style="color:{theme.segment_color(slot)};font-size:16px">⬢</span>'
    return f"{theme.wrapped(name, room, _HEAD_LINES)}<br>{bar}"
