"""The one way to draw cells: a sheet of panels, as a plotly figure.

All panels lie on one pair of axes, since plotly's cost grows with each subplot. The first panel's coordinates
are `grid.positions`, with y pointing down, and `layout.meta["cells"]["panels"]` has the offset of each.
"""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import numpy as np

from somlab.arrays import Floats
from somlab.plots import theme
from somlab.plots.names import place_names
from somlab.plots.panel import RIM, Panel, bounds, color_bar, picture

if TYPE_CHECKING:
    from somlab.som import Grid

# In pixels, at the width that the figure is made for.
_TITLE, _BAR, _LINE, _GAP, _LETTER, _SMALL_LETTER = 24, 25, 15, 20, 6.4, 5.6
_LOWEST, _TALLEST = 60, 420


def draw_cells(
    grid: Grid,
    panels: Sequence[Panel],
    *,
    columns: int | Sequence[int] | None = None,
    width: int = 960,
    dark: bool = False,
) -> theme.Figure:
    """The panels side by side, `columns` to a row. A list gives the count for each row, and its last repeats."""
    per_row = [columns or min(len(panels), 4) or 1] if columns is None or isinstance(columns, int) else list(columns)
    sheet = _Sheet(grid, width, dark, per_row[0])
    rest = list(panels)
    while rest:
        n_columns = per_row.pop(0) if len(per_row) > 1 else per_row[0]
        sheet.add_row(rest[:n_columns], n_columns)
        rest = rest[n_columns:]
    return sheet.figure()


def linking_script() -> str:
    """The JavaScript that links hover and selection across figures of cells. It needs nothing but plotly.js."""
    return (files("somlab.plots") / "cells.js").read_text(encoding="utf-8")


class _Sheet:
    """Collects the parts of the figure. Places are worked out in pixels, and then turned into axis units."""

    def __init__(self, grid: Grid, width: int, dark: bool, first_columns: int) -> None:
        self.grid, self.width, self.dark, self.tone = grid, width, dark, theme.colors(dark)
        self.corner, self.size = bounds(grid)
        self.unit = self._cell_pixels(first_columns)
        self.height = 0.0
        self.origin: Floats | None = None
        self.traces: list[dict[str, Any]] = []
        self.images: list[dict[str, Any]] = []
        self.names: list[dict[str, Any]] = []
        self.frames: list[dict[str, float]] = []
        self.texts: dict[tuple[float, str], list[tuple[float, float, str, str]]] = {}

    def add_row(self, panels: Sequence[Panel], n_columns: int) -> None:
        pixels, slot = self._cell_pixels(n_columns), self._slot(n_columns)
        across, down = self.size * pixels
        top = self.height + (_GAP * 0.6 if self.height else 0) + _TITLE * any(panel.title for panel in panels)
        room = max(across, min(slot, 220))  # for text: a narrow map may borrow from its slot
        for place, panel in enumerate(panels):
            left = place * (slot + _GAP) + (slot - room) / 2
            self._add_cells(panel, left + (room - across) / 2, top, pixels)
            left, reach = left + RIM * pixels, room - 2 * RIM * pixels
            size = 13.5 if room > 240 else 12
            title = theme.escape(panel.title, int(reach / (0.55 * size)))
            self._write(left, top - 12, title and f"<b>{title}</b>", size, self.tone.ink)
            self.height = max(self.height, self._add_foot(panel, left, top + down, reach) + 1)

    def figure(self) -> theme.Figure:
        height = max(self.height, _LOWEST)
        (left, top), (right, bottom) = self._at(0, 0), self._at(self.width, height)
        axis = {"visible": False, "constrain": "domain", "automargin": False}
        geometry = {"positions": self.grid.positions.round(4).tolist(), "outline": self.grid.outline.round(4).tolist()}
        return theme.unchecked_figure(
            [*self.traces, *self._text_traces()],
            self.dark,
            width=self.width,
            height=round(height),
            margin=dict.fromkeys("lrtb", 0),
            xaxis={**axis, "range": [left, right]},
            yaxis={**axis, "range": [bottom, top], "scaleanchor": "x"},
            images=self.images,
            annotations=self.names,
            showlegend=False,
            dragmode=False,
            hovermode="closest",
            hoverdistance=max(round(self.unit), 8),
            meta={"cells": {**geometry, "panels": self.frames}},
        )

    def _slot(self, n_columns: int) -> float:
        return (self.width - _GAP * (n_columns - 1)) / n_columns

    def _cell_pixels(self, n_columns: int) -> float:
        slot = self._slot(n_columns)
        return float(min(slot / self.size[0], min(_TALLEST, 1.25 * slot) / self.size[1]))

    def _at(self, x: float, y: float) -> list[float]:
        return (np.array([x, y]) / self.unit + (0 if self.origin is None else self.origin)).tolist()

    def _add_cells(self, panel: Panel, left: float, top: float, pixels: float) -> None:
        if self.origin is None:
            self.origin = self.corner - np.array([left, top]) / self.unit
        scale = pixels / self.unit
        offset = self._at(left, top) - self.corner * scale
        self._add_image(picture(self.grid, panel, self.dark, pixels), left, top, *(self.size * pixels))
        self.frames.append({"x": float(offset[0]), "y": float(offset[1]), "scale": scale, "trace": len(self.traces)})
        x, y = (self.grid.positions * scale + offset).T.astype(np.float32)
        values = None if panel.values is None else _escaped(panel.values)
        tooltip = "%{hovertext}" if panel.hover is not None else None if values is None else "%{text}"
        self.traces.append(
            {
                # Unseen markers give plotly's hover and clicks. `maxdisplayed` saves drawing them.
                **_scatter(x, y, "markers", name=theme.escape(panel.title), marker={"opacity": 0, "maxdisplayed": 1}),
                "text": values,
                "hovertext": None if panel.hover is None else list(panel.hover),
                "hovertemplate": tooltip and f"{tooltip}<extra></extra>",
                "hoverinfo": None if tooltip else "none",
            }
        )
        if panel.labels is not None:
            self._add_labels(panel.labels, x, y, pixels)
        for segment, lines, position in place_names(self.grid, panel, pixels):
            self._add_name(lines, position * scale + offset, panel.color(segment))

    def _add_labels(self, labels: Sequence[str], x: Floats, y: Floats, pixels: float) -> None:
        cells = [cell for cell, label in enumerate(labels) if label]
        text = ["<br>".join(theme.escape(line, 14) for line in labels[cell].splitlines()) for cell in cells]
        font = {
            "size": float(np.clip(pixels / 2.2, 9, 13)),
            "color": theme.LIGHT.ink,
            "shadow": _halo("white"),
            "weight": 600,
        }
        self.traces.append(_scatter(x[cells], y[cells], "text", text=text, textfont=font, hoverinfo="skip"))

    def _add_name(self, lines: list[str], position: Floats, color: str) -> None:
        self.names.append(
            {
                **dict(zip("xy", position.tolist(), strict=True)),
                "text": "<br>".join(map(theme.escape, lines)),
                "showarrow": False,
                "font": {"size": 11, "color": theme.ink_on(color), "weight": 600, "shadow": _halo(color)},
            }
        )

    def _add_foot(self, panel: Panel, left: float, top: float, reach: float) -> float:
        """The colour bar, legend and caption. Gives the height at which they end."""
        if len(panel.ticks):
            self._add_bar(panel, left, top + 4, reach)
            top += _BAR
        letters = int((reach + 4) / _SMALL_LETTER)
        caption = [line for part in panel.caption.splitlines() for line in textwrap.wrap(part, max(letters, 8))]
        lines = [*_legend_lines(panel.legend, letters), *map(theme.escape, caption)]
        top += 3 * (bool(lines) and not len(panel.ticks))
        for line in lines:
            self._write(left, top + _LINE / 2, line, 11, self.tone.muted)
            top += _LINE
        return top

    def _add_bar(self, panel: Panel, left: float, top: float, reach: float) -> None:
        self._add_image(color_bar(panel.scale), left, top, reach, 5)
        for start, text in _spaced(panel.ticks, reach):
            self._write(left + start[0], top + 14, theme.escape(text), 10.5, self.tone.muted, start[1])

    def _add_image(self, source: str, left: float, top: float, across: float, down: float) -> None:
        x, y = self._at(left, top)
        place = {"x": x, "y": y, "sizex": across / self.unit, "sizey": down / self.unit, "xref": "x", "yref": "y"}
        self.images.append({"source": source, "sizing": "stretch", "layer": "below", **place})

    def _write(self, x: float, y: float, text: str, size: float, color: str, toward: str = "right") -> None:
        if text:
            x, y = self._at(x, y)
            self.texts.setdefault((size, color), []).append((x, y, text, f"middle {toward}"))

    def _text_traces(self) -> Iterator[dict[str, Any]]:
        # Text in traces draws much faster than annotations do.
        for (size, color), entries in self.texts.items():
            x, y, text, anchors = zip(*entries, strict=True)
            font = {"size": size, "color": color}
            yield _scatter(
                x, y, "text", text=text, textposition=anchors, textfont=font, hoverinfo="skip", cliponaxis=False
            )


def _scatter(x: Any, y: Any, mode: str, **more: Any) -> dict[str, Any]:
    return {"type": "scatter", "x": x, "y": y, "mode": mode, **more}


def _halo(color: str) -> str:
    """A rim round letters, so that they can be read on any cell."""
    steps = [(2, 0), (-2, 0), (0, 2), (0, -2), (1.5, 1.5), (-1.5, 1.5), (1.5, -1.5), (-1.5, -1.5)]
    return ", ".join(f"{x}px {y}px 1px {color}" for x, y in steps)


def _escaped(texts: Sequence[str]) -> Any:
    safe = {text: theme.escape(text) for text in set(texts)}
    return np.array([safe[text] for text in texts])  # plotly copies an array faster than a list


def _legend_lines(legend: Sequence[tuple[str, str]], letters: int) -> list[str]:
    lines: list[str] = []
    room = 0
    for color, text in legend:
        length = min(len(text), 20) + 5
        if length > room:
            lines.append("")
            room = letters
        lines[-1] += f'<span style="color:{color}">●</span> {theme.escape(text, 20)}   '
        room -= length
    return lines if len(lines) <= 5 else [*lines[:4], "…"]


def _spaced(ticks: Sequence[tuple[float, str]], reach: float) -> Iterator[tuple[tuple[float, str], str]]:
    """((x, the way the text runs), text) for the ticks that have room, the outermost first."""
    ordered = sorted(ticks)
    taken: list[tuple[float, float]] = []
    for shade, text in [*ordered[:1], *ordered[:0:-1][:1], *sorted(ordered[1:-1], key=lambda t: abs(t[0] - 0.5))]:
        x, length = shade * reach, len(text) * _LETTER
        start = float(np.clip(x - length / 2, 0, max(reach - length, 0)))
        if all(start > end + 8 or start + length < begin - 8 for begin, end in taken):
            taken.append((start, start + length))
            yield ((0, "right") if start == 0 else (reach, "left") if x + length / 2 > reach else (x, "center")), text
