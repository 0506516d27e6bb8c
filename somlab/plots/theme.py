"""One look for every figure, in light and dark. Plotly's own defaults are never changed."""

import html
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike
from plotly.colors import hex_to_rgb, sequential

from somlab.plots.figure import Figure
from somlab.plots.lettering import SMALL, wrap

FONT = 'Inter, system-ui, -apple-system, "Segoe UI", Roboto, "Helvetica Neue", Arial, sans-serif'


class Colors(NamedTuple):
    """The colours that differ between light and dark. The pages' style sheet has the same ones."""

    paper: str
    ink: str
    muted: str
    rule: str
    accent: str


LIGHT = Colors(paper="#ffffff", ink="#1c2230", muted="#5f6879", rule="#e4e7ec", accent="#2f62c9")
DARK = Colors(paper="#1b1f27", ink="#e8eaef", muted="#9aa3b4", rule="#323845", accent="#7ea6f6")

# Past the first seven, each was picked to lie far from those before it, also under the three kinds of colour blindness.
SEGMENT_COLORS = (
    *("#3474c4", "#f2a93b", "#1f9e83", "#d1502a", "#8fcdf2", "#8a3a78", "#f3e27a", "#684830"),
    *("#c890f8", "#78b860", "#c05060", "#48f8b8", "#584090", "#f8b898", "#883810", "#a080b8"),
    *("#78e0d8", "#981050", "#a87850", "#586898", "#a8a078", "#0050b0", "#885870", "#1098d8"),
)
# After Paul Tol's light scheme. They are paler than the segments' colours, so as not to pass for them.
LEVEL_COLORS = ("#77aadd", "#ee8866", "#44bb99", "#eedd88", "#aa88cc", "#bbcc33", "#ffaabb", "#99ddff", "#a8764a")
NOISE_COLOR = "#b0b0b0"

PLANE_SCALE: tuple[str, ...] = tuple(sequential.Viridis)
U_MATRIX_SCALE = ("#fbf5e6", "#efcf98", "#e0a36c", "#c87a56", "#a1574a", "#753c42", "#472637")
DIVERGING_SCALE = ("#2460a7", "#7fb0d9", "#f4f2ee", "#eda274", "#b8402a")

CONFIG: Any = {"showSendToCloud": False, "displaylogo": False, "displayModeBar": False, "responsive": True}


def colors(dark: bool = False) -> Colors:
    return DARK if dark else LIGHT


def doubt_scale(dark: bool = False) -> tuple[str, ...]:
    """For disagreement and uncertainty: where all is clear, cells fade into the page."""
    if dark:
        return "#2b303c", "#5d3f80", "#9660c2", "#c99aeb", "#f3e0ff"
    return "#eef0f4", "#d9b8e6", "#b072cf", "#7d35a8", "#45166b"


def diverging_scale(dark: bool = False) -> tuple[str, ...]:
    """Blue for less and red for more. Where there is no difference, cells fade into the page."""
    return ("#6aa5ee", "#2f5f9e", "#262b36", "#9a4a33", "#f08a68") if dark else DIVERGING_SCALE


def figure(data: Any = None, dark: bool = False, **layout: Any) -> Figure:
    """A figure in the theme. `data` is traces, or a whole figure such as one from `make_subplots`."""
    if isinstance(data, go.Figure):
        return Figure(data).update_layout({"template": template(dark)}, overwrite=True).update_layout(**layout)
    return Figure(data, {"template": template(dark), **layout})


def message(text: str, dark: bool) -> Figure:
    """In the place of a figure that has nothing to show."""
    note = {"text": text, "showarrow": False, "xref": "paper", "yref": "paper", "font": {"color": colors(dark).muted}}
    return figure(None, dark, height=120, annotations=[note], xaxis={"visible": False}, yaxis={"visible": False})


def labeled_rows(
    traces: list[dict[str, Any]], labels: list[str], texts: list[str], dark: bool, row_pixels: int = 28, **layout: Any
) -> Figure:
    """Horizontal bars at y = 0, 1, 2 and so on, between `labels` on the left and `texts` on the right, both markup."""
    rows = {"tickvals": list(range(len(labels))), "range": [len(labels) - 0.5, -0.5], "ticklabelstandoff": 8}
    rows |= {
        "showgrid": False,
        "zeroline": False,
        "fixedrange": True,
        "tickfont": {"size": 12, "color": colors(dark).ink},
    }
    return figure(
        [*traces, {"type": "scatter", "x": [None], "y": [None], "yaxis": "y2"}],  # an axis shows only with a trace
        dark,
        height=64 + row_pixels * len(labels),
        margin={"t": 8},
        showlegend=False,
        hovermode="closest",
        yaxis=rows | {"ticktext": labels},
        yaxis2=rows | {"ticktext": texts, "overlaying": "y", "side": "right"},
        **layout,
    )


def heading(title: str, hint: str, x: float, y: float, dark: bool) -> dict[str, Any]:
    """An annotation above a subplot whose top left corner is at (x, y) on the paper. Both texts are markup."""
    text = title + f'<br><span style="color:{colors(dark).muted}">{hint}</span>' * bool(hint)
    spot = {"x": x, "y": y, "xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom", "yshift": 4}
    return {"text": text, "align": "left", "showarrow": False, **spot}


def with_statistic(label: str, statistic: str, dark: bool) -> str:
    """A column's label as markup, followed by the statistic that its figures and colours show."""
    return f'{escape(label, 40)} <span style="color:{colors(dark).muted}">{statistic}</span>'


def template(dark: bool = False) -> dict[str, Any]:
    tone = colors(dark)
    axis = {
        **dict.fromkeys(["gridcolor", "linecolor", "zerolinecolor"], tone.rule),
        "automargin": True,
        "tickfont": {"size": 11, "color": tone.muted},
        "title": {"font": {"size": 12, "color": tone.muted}, "standoff": 8},
    }
    return {
        "layout": {
            "font": {"family": FONT, "size": 12, "color": tone.ink},
            "paper_bgcolor": tone.paper,
            "plot_bgcolor": tone.paper,
            "colorway": SEGMENT_COLORS,
            "margin": {"l": 8, "r": 8, "t": 28, "b": 8},
            "title": {"x": 0, "xref": "paper", "font": {"size": 14}},
            "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
            "hoverlabel": {
                "bgcolor": tone.paper,
                "bordercolor": tone.rule,
                "align": "left",
                "font": {"family": FONT, "size": 12, "color": tone.ink},
            },
            "xaxis": axis,
            "yaxis": axis,
        }
    }


def segment_color(slot: int) -> str:
    """The colour of a palette slot. Noise, -1, is grey. Past the palette, its colours return in a lighter tint."""
    if slot < 0:
        return NOISE_COLOR
    lap, place = divmod(int(slot), len(SEGMENT_COLORS))
    return sample([SEGMENT_COLORS[place], "#ffffff"], [0.6 * lap / (lap + 1)])[0] if lap else SEGMENT_COLORS[place]


def segment_colors(slots: Iterable[int]) -> list[str]:
    return [segment_color(slot) for slot in slots]


def level_colors(count: int) -> list[str]:
    """Colours for the levels of a category, or the features of a glyph. Past the ninth they turn darker."""
    return [*LEVEL_COLORS, *segment_colors(range(7, count))][:count]


def sample(scale: Sequence[str], shades: ArrayLike) -> list[str]:
    """The colours of a scale at shades from 0 to 1."""
    stops = np.array([hex_to_rgb(color) for color in scale])
    places = np.linspace(0, 1, len(scale))
    channels = [np.interp(np.asarray(shades, dtype=float), places, channel) for channel in stops.T]
    return ["#{:02x}{:02x}{:02x}".format(*rgb) for rgb in np.rint(channels).astype(int).T.tolist()]


def translucent(color: str, opacity: float) -> str:
    return "rgba({}, {}, {}, {})".format(*hex_to_rgb(color), opacity)


def ink_on(color: str) -> str:
    """A colour for text that reads well on `color`."""
    return LIGHT.ink if np.dot(hex_to_rgb(color), (0.299, 0.587, 0.114)) > 140 else "#ffffff"


def escape(text: object, most: int | None = None) -> str:
    """A user's text, safe wherever plotly reads tags, `%{...}` or `$...$`. It is cut to `most` characters."""
    words = " ".join(str(text).split())
    if most is not None and len(words) > most:
        words = words[: max(most - 1, 1)].rstrip() + "…"
    return html.escape(words, quote=False).replace("%{", "&#37;{").replace("$", "&#36;")


def wrapped(text: str, pixels: float, most_lines: int) -> str:
    """A user's text as markup, in lines of at most `pixels`."""
    return "<br>".join(map(escape, wrap(text, pixels, SMALL, most_lines)))
