"""How a map's errors change with its size."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from somlab.plots import charts, theme
from somlab.plots.figure import Figure

if TYPE_CHECKING:
    import polars as pl

_CURVES = {
    "quantization_error": ("Quantization error", "look for a bend", ".3~g"),
    "topographic_error": ("Topographic error", "lower is better", ".1~%"),
    "kaski_lagus_error": ("Kaski-Lagus error", "lower is better", ".3~g"),
    "rows_per_cell": ("Rows per cell", "five at the least", ",.3~r"),
}
_FEWEST_ROWS = 5  # a cell of fewer rows is too small to describe


def map_sizes(sweep: pl.DataFrame, *, dark: bool = False) -> Figure:
    """A map's three errors and its rows per cell, against its number of cells.

    Choose the size past which the errors fall slowly, while each cell still has enough rows to describe.

    Parameters
    ----------
    sweep : polars.DataFrame
        The result of `somlab.som.sweep_sizes`.
    dark : bool, default False
        Whether the figure is for a dark page.

    Examples
    --------
    >>> map_sizes(somlab.som.sweep_sizes(X)).show()
    """
    tone, cells = theme.colors(dark), sweep["n_cells"].to_list()
    sizes = [
        f"<b>{rows} × {columns}</b>, {empty:.0%} of cells empty"
        for rows, columns, empty in sweep["rows", "columns", "empty_share"].iter_rows()
    ]
    traces, notes = [], []
    layout: dict[str, Any] = {}
    for place, (name, (title, hint, style)) in enumerate(_CURVES.items()):
        x, y, left = f"x{place + 1}", f"y{place + 1}", place * 0.265
        line = {"type": "scatter", "x": cells, "y": sweep[name].to_list(), "mode": "lines+markers", "cliponaxis": False}
        hover = f"%{{text}}<br>{title}: %{{y:{style}}}<extra></extra>"
        traces.append(
            line | {"line": {"color": tone.accent}, "text": sizes, "hovertemplate": hover, "xaxis": x, "yaxis": y}
        )
        layout[f"xaxis{place + 1}"] = {"domain": [left, left + 0.205], "anchor": y, "type": "log", "showline": True}
        layout[f"xaxis{place + 1}"] |= {
            "tickvals": cells[:: len(cells) // 7 + 1],
            "title": {"text": "Cells"},
            "showgrid": False,
        }
        layout[f"yaxis{place + 1}"] = {"anchor": x, "tickformat": style, "rangemode": "tozero", "nticks": 6}
        notes.append(charts.heading(f"<b>{title}</b>", hint, left, 1, dark))
    too_few = {"type": "rect", "xref": "x4 domain", "x0": 0, "x1": 1, "yref": "y4", "y0": 0, "y1": _FEWEST_ROWS}
    too_few |= {"fillcolor": theme.translucent(theme.DIVERGING_SCALE[-1], 0.15), "line": {"width": 0}, "layer": "below"}
    layout |= {"annotations": notes, "shapes": [too_few], "margin": {"t": 48}}
    return charts.figure(traces, dark, height=270, showlegend=False, **layout)
