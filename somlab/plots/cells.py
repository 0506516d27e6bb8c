"""The one way to draw cells: a sheet of panels, as a plotly figure.

All panels lie on one pair of axes, since plotly's cost grows with each subplot. The first panel's coordinates
are `grid.positions`, with y pointing down, and `layout.meta["cells"]["panels"]` has the offset of each.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import numpy as np

from somlab.errors import InputError
from somlab.plots import svg, theme
from somlab.plots.figure import Figure
from somlab.plots.panel import Panel
from somlab.plots.sheet import Frame, Sheet
from somlab.plots.vector import sheet_elements

if TYPE_CHECKING:
    from somlab.som import Grid

PARTITION_PIXELS = 200  # the narrowest panel in which segments can still be told apart and lettered
_LEAST_WIDTH = 80  # a smaller number was probably meant as inches
_PLANE_PIXELS = 185  # room for three numbers along the colour bar
_TEXT_POSITIONS = {"start": "middle right", "middle": "middle center", "end": "middle left"}


def draw_cells(
    grid: Grid,
    panels: Sequence[Panel],
    *,
    columns: int | Sequence[int] | None = None,
    width: int = 960,
    dark: bool = False,
) -> Figure:
    """Draw panels side by side, as one figure.

    Parameters
    ----------
    grid : Grid
        The map's cells, such as `study.grid` or `som.grid_`.
    panels : sequence of Panel
        What to draw on them.
    columns : int or sequence of int, optional
        Panels to a row; by default at most 4. A sequence gives the count for each row, and its last repeats.
    width : int, default 960
        The pixels that the figure is laid out for.
    dark : bool, default False
        Whether it is for a dark page.

    Returns
    -------
    Figure
        The first panel's coordinates are `grid.positions`, with y pointing down, so traces can be added on it.

    Examples
    --------
    >>> draw_cells(study.grid, [values_panel("Rows", study.hits)], width=400)
    """
    if not width >= _LEAST_WIDTH:
        raise InputError(f"width is in pixels, and must be at least {_LEAST_WIDTH}, not {width!r}.")
    return _CellFigure.of(partial(Sheet, grid, list(panels), columns, dark=dark), width)


def even_columns(n_panels: int, most: int) -> int:
    """The fewest panels to a row that need no more rows than `most` to a row would."""
    n_rows = max(-(-n_panels // most), 1)
    return -(-n_panels // n_rows)


def plane_columns(n_planes: int, width: int) -> int:
    """Planes to a row. A few planes stay small, rather than fill the width."""
    most = max(round(width / _PLANE_PIXELS), 2)
    return max(even_columns(n_planes, most), min(most, 3), most - 2)


class _CellFigure(Figure):
    """A figure that knows its sheet, and so can lay it out again for print."""

    _sheet_at: Callable[[int], Sheet] | None = None

    @classmethod
    def of(cls, sheet_at: Callable[[int], Sheet], width: int) -> _CellFigure:
        sheet = sheet_at(width)
        traces, layout = plotly_parts(sheet)
        # Plotly's checks would take longer than the drawing.
        figure = cls(traces, {"template": theme.template(sheet.dark), **layout}, _validate=False)
        for part in (figure, figure.layout, *figure.data):
            part._validate = True  # for the caller's changes
        figure._sheet_at = sheet_at
        return figure

    def _file(self, kind: str, pixels: int, width_mm: float) -> bytes:
        if self._sheet_at is None or self.to_json() != self.of(self._sheet_at, self.layout.width or pixels).to_json():
            return super()._file(kind, pixels, width_mm)
        if kind != "svg":
            return Figure._file(self.of(self._sheet_at, pixels), kind, pixels, width_mm)
        sheet = self._sheet_at(pixels)
        return svg.document(sheet_elements(sheet), sheet.width, sheet.height, width_mm).encode()


def linking_script() -> str:
    """The JavaScript that links hover and selection across figures of cells. It needs nothing but plotly.js."""
    return (files("somlab.plots") / "cells.js").read_text(encoding="utf-8")


def plotly_parts(sheet: Sheet) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """The traces and the layout of a sheet, as plain dicts. The first traces are the panels', one each."""
    grid, first = sheet.grid, sheet.frames[0] if sheet.frames else Frame(Panel(), 0, 0, 1)
    unit = first.cell_pixels

    def at(x: float, y: float) -> dict[str, float]:
        return {"x": (x - first.x) / unit, "y": (y - first.y) / unit}

    frames = [
        {**at(frame.x, frame.y), "scale": frame.cell_pixels / unit, "trace": trace}
        for trace, frame in enumerate(sheet.frames)
    ]
    traces = [
        _hover_points(frame.panel, grid.positions * place["scale"] + [place["x"], place["y"]])
        for frame, place in zip(sheet.frames, frames, strict=True)
    ]
    images = [
        {"source": drawing.data_uri(), **at(left, top), "sizex": width / unit, "sizey": height / unit}
        | {"xref": "x", "yref": "y", "sizing": "stretch", "layer": "below"}
        for drawing, left, top, width, height in sheet.pictures
    ]
    start, end, axis = at(0, 0), at(sheet.width, sheet.height), {"visible": False, "constrain": "domain"}
    geometry = {"positions": grid.positions.round(4).tolist(), "outline": grid.outline.round(4).tolist()}
    return [*traces, *_text_traces(sheet, first)], {
        "width": sheet.width,
        "height": round(sheet.height),
        "margin": dict.fromkeys("lrtb", 0),
        "xaxis": {**axis, "automargin": False, "range": [start["x"], end["x"]]},
        "yaxis": {**axis, "automargin": False, "range": [end["y"], start["y"]], "scaleanchor": "x"},
        "images": images,
        "showlegend": False,
        "dragmode": False,
        "hovermode": "closest",
        "hoverdistance": max(round(unit), 8),
        "meta": {"cells": {**geometry, "panels": frames}},
    }


def _hover_points(panel: Panel, positions: Any) -> dict[str, Any]:
    """Unseen markers give plotly's hover and clicks. `maxdisplayed` saves drawing them."""
    x, y = positions.T.astype(np.float32)
    values = None if panel.values is None else _escaped(panel.values)
    tooltip = "%{hovertext}" if panel.hover is not None else None if values is None else "%{text}"
    return {
        **{"type": "scatter", "x": x, "y": y, "mode": "markers", "marker": {"opacity": 0, "maxdisplayed": 1}},
        "name": theme.escape(panel.title),
        "text": values,
        "hovertext": None if panel.hover is None else list(panel.hover),
        "hovertemplate": tooltip and f"{tooltip}<extra></extra>",
        "hoverinfo": None if tooltip else "none",
    }


def _text_traces(sheet: Sheet, first: Frame) -> Iterator[dict[str, Any]]:
    """A trace for each font: text in traces draws much faster than annotations do."""
    by_font = defaultdict(list)
    for text in sheet.texts:
        by_font[text.size, text.bold, text.halo].append(text)
    for (size, bold, halo), texts in by_font.items():
        font = {"size": size, "weight": 600 if bold else 400, "color": [text.color for text in texts]}
        yield {
            **{"type": "scatter", "mode": "text", "hoverinfo": "skip", "cliponaxis": False},
            "x": [(text.x - first.x) / first.cell_pixels for text in texts],
            "y": [(text.y - first.y) / first.cell_pixels for text in texts],
            "text": ["<br>".join(map(theme.escape, text.lines)) for text in texts],
            "textposition": [_TEXT_POSITIONS[text.anchor] for text in texts],
            "textfont": font | ({"shadow": _halo(halo)} if halo else {}),
        }


def _halo(color: str) -> str:
    """A rim round letters, so that they can be read on any cell. A blur would put pixels into a PDF."""
    steps = [(2, 0), (-2, 0), (0, 2), (0, -2), (1.5, 1.5), (-1.5, 1.5), (1.5, -1.5), (-1.5, -1.5)]
    return ", ".join(f"{x}px {y}px 0 {color}" for x, y in steps)


def _escaped(texts: Sequence[str]) -> Any:
    safe = {text: theme.escape(text) for text in set(texts)}
    return np.array([safe[text] for text in texts])  # plotly copies an array faster than a list
