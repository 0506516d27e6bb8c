"""One look for every figure, in light and dark. Plotly's own defaults are never changed."""

import html
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from plotly.colors import hex_to_rgb, sequential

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
    """The colours of a light or a `dark` page."""
    return DARK if dark else LIGHT


def doubt_scale(dark: bool = False) -> tuple[str, ...]:
    """For disagreement and uncertainty: where all is clear, cells fade into the page."""
    if dark:
        return "#2b303c", "#5d3f80", "#9660c2", "#c99aeb", "#f3e0ff"
    return "#eef0f4", "#d9b8e6", "#b072cf", "#7d35a8", "#45166b"


def diverging_scale(dark: bool = False) -> tuple[str, ...]:
    """Blue for less and red for more. Where there is no difference, cells fade into the page."""
    return ("#6aa5ee", "#2f5f9e", "#262b36", "#9a4a33", "#f08a68") if dark else DIVERGING_SCALE


def template(dark: bool = False) -> dict[str, Any]:
    """The plotly template of every figure."""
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
    """`segment_color` for each of some slots, such as `study.partition().colors`."""
    return [segment_color(slot) for slot in slots]


def level_colors(count: int) -> list[str]:
    """Colours for the levels of a category, or the features of a glyph. Past the ninth they turn darker."""
    return [*LEVEL_COLORS, *segment_colors(range(7, count))][:count]


def sample(scale: Sequence[str], shades: ArrayLike) -> list[str]:
    """The colours of a scale at shades from 0 to 1."""
    stops = np.array([hex_to_rgb(color) for color in scale])
    places = np.linspace(0, 1, len(scale))
    channels = [np.interp(np.asarray(shades, dtype=float), places, channel) for channel in stops.T]
    return hex_colors(np.transpose(channels))


def hex_colors(levels: ArrayLike) -> list[str]:
    """(n, 3) levels of red, green and blue from 0 to 255, as colours."""
    return ["#{:02x}{:02x}{:02x}".format(*rgb) for rgb in np.clip(np.rint(levels), 0, 255).astype(int).tolist()]


def translucent(color: str, opacity: float) -> str:
    """A colour such as "#3474c4", with an `opacity` from 0 to 1."""
    return "rgba({}, {}, {}, {})".format(*hex_to_rgb(color), opacity)


def ink_on(color: str) -> str:
    """A colour for text that reads well on `color`: dark if its luma is well past the middle, and else white."""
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
