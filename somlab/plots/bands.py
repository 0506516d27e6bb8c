"""Bands of rows from one set of segments to another."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from somlab.plots import charts, theme
from somlab.plots.figure import Figure
from somlab.plots.lettering import SMALL

PALE, STRONG = 0.16, 0.55  # the opacity of a band that stays in the background, and of one that stands out
_NAME_PIXELS = 200  # so that the names of both sides fit on half a page
_FILLED = 0.84  # of the height. The rest lies between the segments.


class End(NamedTuple):
    """A segment, at which bands start or end."""

    label: int
    name: str
    color: str


class Band(NamedTuple):
    source: int
    target: int
    rows: int
    opacity: float
    hover: str
    """As plotly markup."""


def band_figure(
    sides: Sequence[Sequence[End]], bands: Sequence[Band], titles: Sequence[str], noun: str, height: int, dark: bool
) -> Figure:
    """The two `sides` from the top down. A band's `customdata` is like "2,0", and a segment's "2," or ",0"."""
    tone = theme.colors(dark)
    ends = [(side, end) for side in (0, 1) for end in sides[side] if any(band[side] == end.label for band in bands)]
    places = {(side, end.label): place for place, (side, end) in enumerate(ends)}
    middles = []
    for side in (0, 1):
        sizes = np.array(
            [sum(band.rows for band in bands if band[side] == end.label) for own, end in ends if own == side]
        )
        heights, gaps = _FILLED * sizes / sizes.sum(), (np.arange(len(sizes)) + 0.5) * (1 - _FILLED) / len(sizes)
        middles += (np.cumsum(heights) - heights / 2 + gaps).tolist()
    node = {
        "label": [theme.wrapped(end.name, _NAME_PIXELS, 2) for _, end in ends],
        "color": [end.color for _, end in ends],
        "x": [0.999 if side else 0.001 for side, _ in ends],
        "y": middles,
        "pad": 50 / max(max(map(len, sides)) - 1, 1),
        "customdata": [f",{end.label}" if side else f"{end.label}," for side, end in ends],
        "thickness": 12,
        "line": {"width": 0},
        "hovertemplate": f"<b>%{{label}}</b><br>%{{value:,}} {theme.escape(noun)}<extra></extra>",
    }
    sources = [places[0, band.source] for band in bands]
    colors = [ends[source][1].color for source in sources]
    link = {
        "source": sources,
        "target": [places[1, band.target] for band in bands],
        "value": [band.rows for band in bands],
        "color": [theme.translucent(color, band.opacity) for color, band in zip(colors, bands, strict=True)],
        "hovercolor": colors,
        "customdata": [f"{band.source},{band.target}" for band in bands],
        "label": [band.hover for band in bands],
        "hovertemplate": "%{label}<extra></extra>",
    }
    font = {"size": SMALL, "color": tone.ink, "shadow": ", ".join([f"0 0 3px {tone.paper}"] * 4)}
    heads = [
        {"text": f"<b>{title}</b>", "x": side, "y": 1, "yanchor": "bottom", "yshift": 4}
        | {"xref": "paper", "yref": "paper", "showarrow": False, "font": {"color": tone.muted}}
        for side, title in enumerate(titles)
    ]
    diagram = {"type": "sankey", "arrangement": "fixed", "node": node, "link": link, "textfont": font}
    return charts.figure([diagram], dark, height=height, annotations=heads)
