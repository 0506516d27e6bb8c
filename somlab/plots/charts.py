"""The parts that charts share. Figures of cells are made in `cells.py` instead."""

from typing import Any

from somlab.plots import theme
from somlab.plots.figure import Figure

Trace = dict[str, Any]
PLAIN_AXIS: dict[str, Any] = {"showgrid": False, "zeroline": False, "fixedrange": True}


def figure(traces: list[Trace], dark: bool, **layout: Any) -> Figure:
    """A figure in the theme."""
    return Figure(traces, {"template": theme.template(dark), **layout})


def message(text: str, dark: bool) -> Figure:
    """In the place of a figure that has nothing to show."""
    font = {"color": theme.colors(dark).muted}
    note = {"text": text, "showarrow": False, "xref": "paper", "yref": "paper", "font": font}
    return figure([], dark, height=120, annotations=[note], xaxis={"visible": False}, yaxis={"visible": False})


def label_axis(labels: list[str], dark: bool, downwards: bool = True) -> dict[str, Any]:
    """An axis with `labels`, which are markup, at 0, 1, 2 and so on."""
    ends = [-0.5, len(labels) - 0.5]
    ticks = {"tickvals": list(range(len(labels))), "ticktext": labels, "ticks": "", "ticklabelstandoff": 6 * downwards}
    font = {"size": 12, "color": theme.colors(dark).ink}
    return PLAIN_AXIS | ticks | {"range": ends[::-1] if downwards else ends, "tickfont": font}


def labeled_rows(
    traces: list[Trace], labels: list[str], texts: list[str], dark: bool, row_pixels: int = 28, **layout: Any
) -> Figure:
    """Horizontal bars at y = 0, 1, 2 and so on, between `labels` on the left and `texts` on the right, both markup."""
    return figure(
        [*traces, {"type": "scatter", "x": [None], "y": [None], "yaxis": "y2"}],  # an axis shows only with a trace
        dark,
        height=64 + row_pixels * len(labels),
        margin={"t": 8},
        showlegend=False,
        hovermode="closest",
        yaxis=label_axis(labels, dark),
        yaxis2=label_axis(texts, dark) | {"overlaying": "y", "side": "right"},
        **layout,
    )


def heading(title: str, hint: str, x: float, y: float, dark: bool) -> dict[str, Any]:
    """An annotation above a subplot whose top left corner is at (x, y) on the paper. Both texts are markup."""
    text = title + f"<br>{_muted(hint, dark)}" * bool(hint)
    spot = {"x": x, "y": y, "xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom", "yshift": 4}
    return {"text": text, "align": "left", "showarrow": False, **spot}


def with_statistic(label: str, statistic: str, dark: bool) -> str:
    """A column's label as markup, followed by the statistic that its figures and colours show."""
    return f"{theme.escape(label, 40)} {_muted(statistic, dark)}"


def _muted(markup: str, dark: bool) -> str:
    return f'<span style="color:{theme.colors(dark).muted}">{markup}</span>'
