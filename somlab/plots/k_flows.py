"""Bands that carry rows from the segments at each k to those at the next."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from somlab import phrases
from somlab.core.matching import match_labels
from somlab.plots import theme

if TYPE_CHECKING:
    from somlab.arrays import Floats, Ints
    from somlab.evidence.curves import KEvidence

_HALF_WIDTH = 0.09  # of a segment's bar, in steps of k
_SPACING = 0.008  # between two bars, as a share of the height
_THINNEST = 0.002  # a band of a smaller share of the rows would be under half a pixel
_ALONG = np.linspace(0, 1, 11)
_EASED = _ALONG**2 * (3 - 2 * _ALONG)


def flow_traces(evidence: KEvidence, labels: Ints, slots: Sequence[int], noun: str) -> list[dict[str, Any]]:
    """Traces with k along x, and shares of the rows from 0 to 1 along y."""
    ks, n_rows = evidence.ks.tolist(), len(evidence.rows)
    shares = [np.bincount(row[row >= 0], minlength=k) / n_rows for k, row in zip(ks, evidence.labels, strict=True)]
    colors = inherited_slots(evidence, labels, slots)
    filled = 1 - _SPACING * min(len(ks) - 1, 30)
    tops = [np.array([(1 - filled) / 2])]
    outlines: defaultdict[int, list[Floats]] = defaultdict(list)
    for k in ks[:-1]:
        flow = evidence.flow(k) / n_rows * filled
        # Each segment sits level with where its rows come from, so few bands cross.
        middles = tops[-1] + flow.sum(axis=1) / 2
        before, after = np.argsort(middles), np.argsort(middles @ flow / np.maximum(flow.sum(axis=0), 1e-12))
        tops.append(_stack(shares[k] * filled, after, (1 - filled) / max(len(ks) - 1, 1)))
        leaving, arriving = tops[-2].copy(), tops[-1].copy()
        for source in before:
            for target in after[flow[source, after] > 0]:
                if (width := flow[source, target]) >= _THINNEST:
                    outlines[colors[k][target]].append(_band(k, leaving[source], arriving[target], width))
                leaving[source] += width
                arriving[target] += width

    traces: list[dict[str, Any]] = []
    for slot, bands in outlines.items():
        x, y = np.concatenate(bands, axis=1).astype(np.float32)
        look = {"fill": "toself", "fillcolor": theme.translucent(theme.segment_color(slot), 0.42), "mode": "none"}
        traces.append({"type": "scatter", "x": x, "y": y, "hoverinfo": "skip", **look})
    columns, top, share = np.repeat(ks, ks).tolist(), np.concatenate(tops), np.concatenate(shares)
    bars = {"x": columns, "base": top.tolist(), "y": np.maximum(share * filled, 0.003), "width": 2 * _HALF_WIDTH}
    marker = {"color": theme.segment_colors(np.concatenate(colors)), "line": {"width": 0}}
    hover = [
        f"<b>k = {k}</b><br>{phrases.percent(part)} of the {theme.escape(noun)}"
        for k, part in zip(columns, share, strict=True)
    ]
    # Points, unlike bars, answer a hover or a click from a distance.
    points = {"x": columns, "y": top + share * filled / 2, "mode": "markers", "marker": {"opacity": 0}}
    return [
        *traces,
        {"type": "bar", "marker": marker, "hoverinfo": "skip", **bars},
        {"type": "scatter", "text": hover, "hovertemplate": "%{text}<extra></extra>", **points},
    ]


def inherited_slots(evidence: KEvidence, labels: Ints, slots: Sequence[int]) -> list[Ints]:
    """Palette slots for each k, handed on in both directions from the partition that `labels` is like."""
    rows = evidence.labels
    anchor = min(max(int(labels.max()) + 1, 1), len(rows)) - 1
    found = {anchor: match_labels(labels, rows[anchor], anchor + 1, slots)}
    for place in [*range(anchor + 1, len(rows)), *range(anchor - 1, -1, -1)]:
        known = place - 1 if place > anchor else place + 1
        found[place] = match_labels(rows[known], rows[place], place + 1, found[known])
    return [found[place] for place in range(len(rows))]


def _stack(heights: Floats, order: Ints, spacing: float) -> Floats:
    """The top of each segment, with the whole pile centred."""
    ends = np.cumsum(heights[order] + spacing)
    tops = np.empty(len(heights))
    tops[order] = ends - heights[order] - spacing + (1 - ends[-1] + spacing) / 2
    return tops


def _band(k: int, start: float, end: float, width: float) -> Floats:
    """A closed outline and a break after it: (2, points)."""
    x, y = k + _HALF_WIDTH + _ALONG * (1 - 2 * _HALF_WIDTH), start + (end - start) * _EASED
    return np.array([[*x, *x[::-1], np.nan], [*y, *(y[::-1] + width), np.nan]])
