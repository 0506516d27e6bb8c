"""One colouring of a map's cells, and its picture.

A picture is an SVG with one path a colour. That tiles exactly at any size, and browsers draw it far faster than
a shape or a marker per cell.
"""

from __future__ import annotations

import base64
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from somlab.arrays import Floats, Ints, Mask
from somlab.plots import theme

if TYPE_CHECKING:
    from somlab.som import Grid

RIM = 0.15  # room round the cells for outlines, in cells
_UNITS = 100  # to a cell in a picture, so that whole numbers are exact enough
_STEPS = 64


@dataclass(frozen=True, eq=False)
class Panel:
    """What to draw on the cells. Colour them by one of `shades`, `counts`, `segments` or `fills`.

    Arrays have one entry a cell. All text is escaped when drawn, but for `hover`.
    """

    title: str = ""
    shades: Floats | None = None
    """From 0 to 1 on `scale`, NaN for no value. May also have one entry for each place of the full U-matrix."""
    scale: Sequence[str] = theme.PLANE_SCALE
    ticks: Sequence[tuple[float, str]] = ()
    """(shade, text) along the colour bar. Without ticks there is no bar."""
    legend: Sequence[tuple[str, str]] = ()
    """(colour, text) to list under the panel."""
    counts: Floats | Ints | None = None
    """(cells, segments): each cell is cut into wedges by its share of each segment."""
    segments: Ints | None = None
    """A label a cell, -1 for noise. Beside `counts` it colours the cells that have none."""
    colors: Sequence[str] = ()
    """One a segment. The palette's, if left out."""
    names: Sequence[str] = ()
    """One a segment, written on its area."""
    fills: Sequence[str | None] | None = None
    empty: Mask | None = None
    """Cells without rows, which are drawn hollow."""
    borders: Ints | None = None
    """A label a cell: lines are drawn where they differ."""
    outlined: Sequence[int] | Ints | Mask = ()
    """Cells to draw a line round."""
    links: Ints | None = None
    """(pairs, 2): cells to join by lines."""
    labels: Sequence[str] | None = None
    """Written on the cells."""
    values: Sequence[str] | None = None
    """A word or number a cell, shown on this panel while the cell is pointed at on any linked one."""
    hover: Sequence[str] | None = None
    """The tooltip, as plotly markup: put users' text through `theme.escape`. `values`, if left out."""
    caption: str = ""

    @cached_property
    def shares(self) -> Floats | None:
        """(cells, segments), from `counts` and `segments`. A cell of neither is all zeros."""
        if self.counts is not None:
            table = np.array(self.counts, dtype=float)
        elif self.segments is not None:
            table = np.zeros((len(self.segments), max(int(np.max(self.segments)) + 1, 1)))
        else:
            return None
        if self.segments is not None:
            cells = np.flatnonzero(~table.any(axis=1) & (np.asarray(self.segments) >= 0))
            table[cells, np.asarray(self.segments)[cells]] = 1
        return table / np.maximum(table.sum(axis=1, keepdims=True), 1e-300)

    def color(self, segment: int) -> str:
        return self.colors[segment] if len(self.colors) else theme.segment_color(segment)


def bounds(grid: Grid) -> tuple[Floats, Floats]:
    """The top left corner and the size of a picture, in the units of `grid.positions`."""
    low = grid.positions.min(axis=0) + grid.outline.min(axis=0) - RIM
    return low, grid.positions.max(axis=0) + grid.outline.max(axis=0) + RIM - low


def picture(grid: Grid, panel: Panel, dark: bool = False, cell_pixels: float = 12) -> str:
    """The panel's cells as a data URI, row 0 on top. Lines are as thick as suits cells of `cell_pixels`."""
    tone, pixel = theme.colors(dark), _UNITS / cell_pixels
    paths = [_area(color, path, min(0.6 * pixel, 8)) for color, path in _areas(grid, panel, tone.rule)]
    if panel.shades is None and cell_pixels >= 8:  # or the cells would melt into one flat area
        mesh = _lines(grid.borders(np.arange(grid.n_cells)), tone.paper, 0.8 * pixel)
        paths.append(f'<g opacity="0.22">{mesh}</g>')
    if panel.empty is not None:
        # Where most cells are empty, large holes would drown the colours.
        hole = grid.outline * np.interp(np.mean(panel.empty), [0.15, 0.6], [0.5, 0.22])
        paths.append(_area(tone.paper, "".join(_each_polygon(grid.positions[panel.empty], hole)), 0))
    if panel.borders is not None:
        color = tone.paper if panel.shades is None else theme.ink_on(panel.scale[0])
        paths.append(_lines(grid.borders(panel.borders), color, np.clip(cell_pixels / 8, 0.9, 2.2) * pixel))
    if panel.links is not None:
        ends = grid.positions[panel.links]
        paths += [_lines(ends, "#ffffff", 3 * pixel), _lines(ends, theme.SEGMENT_COLORS[3], 1.5 * pixel)]
    if len(panel.outlined):
        edge = grid.boundary(panel.outlined)
        paths += [_lines(edge, "#ffffff", 4 * pixel), _lines(edge, theme.LIGHT.ink, 2 * pixel)]
    return _data_uri(np.concatenate(bounds(grid)) * _UNITS, "".join(paths))


def color_bar(scale: Sequence[str]) -> str:
    stops = "".join(
        f'<stop offset="{i / (len(scale) - 1):.3f}" stop-color="{color}"/>' for i, color in enumerate(scale)
    )
    bar = f'<linearGradient id="g">{stops}</linearGradient><rect width="300" height="10" rx="2" ry="5" fill="url(#g)"/>'
    return _data_uri(np.array([0, 0, 300, 10]), bar)


def _areas(grid: Grid, panel: Panel, blank: str) -> Iterator[tuple[str, str]]:
    """(colour, path) in the order of painting."""
    centers, outline = grid.positions, grid.outline
    if panel.shades is not None:
        shades = np.ravel(panel.shades)
        if len(shades) != grid.n_cells:
            centers, outline = grid.full_positions, outline / 2
        palette = [*theme.sample(panel.scale, np.linspace(0, 1, _STEPS)), blank]
        steps = np.where(np.isnan(shades), _STEPS, np.rint(np.clip(shades, 0, 1) * (_STEPS - 1))).astype(int)
    elif panel.shares is not None:
        palette = [*map(panel.color, range(panel.shares.shape[1])), blank, theme.NOISE_COLOR]
        steps = np.where(panel.shares.any(axis=1), panel.shares.argmax(axis=1), -2 if panel.counts is not None else -1)
    else:
        fills = [None] * grid.n_cells if panel.fills is None else panel.fills
        distinct, steps = np.unique([fill or blank for fill in fills], return_inverse=True)
        palette = distinct.tolist()
    paths = defaultdict(list)
    for step, path in zip(steps.tolist(), _each_polygon(centers, outline), strict=True):
        paths[palette[step]].append(path)
    yield from ((color, "".join(parts)) for color, parts in paths.items())
    if panel.shades is None and panel.shares is not None:
        yield from ((palette[segment], path) for segment, path in _wedges(grid, panel.shares).items())


def _wedges(grid: Grid, shares: Floats) -> dict[int, str]:
    """By segment, its slices of the cells where another leads. Equal lengths of a cell's edge cut equal areas."""
    sides = len(grid.outline)
    rim = np.vstack([grid.outline, grid.outline[:1]]) @ [1, 1j]
    minor = shares * (np.arange(shares.shape[1]) != shares.argmax(axis=1)[:, None])
    ends = minor.cumsum(axis=1) * sides
    paths: dict[int, str] = defaultdict(str)
    for cell, segment in np.argwhere(minor > 0.005).tolist():
        end = ends[cell, segment]
        start = end - minor[cell, segment] * sides
        arc = np.interp([start, *range(int(start) + 1, int(end) + 1), end], np.arange(sides + 1), rim)
        points = (np.append(0, arc) + complex(*grid.positions[cell])) * _UNITS
        paths[segment] += "M" + " ".join(f"{point.real:.0f} {point.imag:.0f}" for point in points.tolist()) + "z"
    return paths


def _whole(points: Floats) -> Ints:
    return np.rint(points * _UNITS).astype(int)


def _each_polygon(centers: Floats, outline: Floats) -> list[str]:
    sides = " ".join(map(str, np.diff(_whole(outline), axis=0).ravel())).replace(" -", "-")
    return [f"M{x} {y}l{sides}z" for x, y in _whole(centers + outline[0]).tolist()]


def _area(color: str, path: str, overlap: float) -> str:
    # A stroke of the same colour hides the hairlines that smoothing leaves between neighbours.
    return f'<path fill="{color}" stroke="{color}" stroke-width="{overlap:.1f}" d="{path}"/>'


def _lines(ends: Floats, color: str, width: float) -> str:
    path = "".join(f"M{a} {b} {c} {d}" for a, b, c, d in _whole(ends).reshape(-1, 4).tolist())
    return f'<path fill="none" stroke="{color}" stroke-width="{width:.1f}" stroke-linecap="round" d="{path}"/>'


def _data_uri(box: Floats, content: str) -> str:
    view = " ".join(f"{value:.1f}" for value in box)
    start = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{view}" preserveAspectRatio="none" stroke-linejoin="round">'
    )
    return "data:image/svg+xml;base64," + base64.b64encode(f"{start}{content}</svg>".encode()).decode()
