"""One picture of a map's cells, with its title and caption.

A picture is an SVG with one path a colour. That tiles exactly at any size, and browsers draw it far faster than
a shape or a marker per cell.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Sequence
from copy import copy
from typing import TYPE_CHECKING, Any

import numpy as np

from somlab.arrays import Floats
from somlab.plots import svg, theme
from somlab.plots.layers import (
    Blank,
    Borders,
    Canvas,
    Fills,
    Hollow,
    Labels,
    Layer,
    Legend,
    Lettering,
    Links,
    Outline,
    Segments,
    Shades,
)

if TYPE_CHECKING:
    from somlab.som import Grid

RIM = 0.15  # room round the cells for outlines, in cells
_PLAIN_LAYERS = {
    "fills": Fills,
    "empty": Hollow,
    "borders": Borders,
    "links": Links,
    "outlined": Outline,
    "labels": Labels,
    "legend": Legend,
}


class Panel:
    """Layers to draw on a map's cells, one over another. `draw_cells` makes a figure of panels.

    Parameters
    ----------
    title : str, optional
        Written above the cells. All text is escaped when it is drawn, but for `hover`.
    *layers : Layer
        Usually `Shades`, `Segments` or `Fills` first, and then any of `Hollow`, `Borders`, `Outline`, `Links`,
        `Labels`, `Legend` and the glyphs.
    caption : str, optional
        Written below the cells.
    values : sequence of str, optional
        A word or number for each cell, shown on this panel while the cell is pointed at on any linked one.
    hover : sequence of str, optional
        The tooltips, as plotly markup: put users' text through `theme.escape`. By default, `values`.
    **shorthand
        The common layers by keyword: `shades` with `scale` and `ticks`; `segments` or `counts` with `colors` and
        `names`; `fills`, `empty`, `borders`, `links`, `outlined`, `labels` and `legend`.

    Examples
    --------
    >>> panel = Panel("Busy cells", Shades(study.hits / study.hits.max()), Hollow(study.hits == 0))
    >>> figure = draw_cells(study.grid, [panel, panel.adding(Outline([0, 1]))])
    """

    def __init__(
        self,
        title: str = "",
        *layers: Layer,
        caption: str = "",
        values: Sequence[str] | None = None,
        hover: Sequence[str] | None = None,
        **shorthand: Any,
    ) -> None:
        self.title, self.caption, self.values, self.hover = title, caption, values, hover
        self.layers = (*_from_keywords(**shorthand), *layers)

    def adding(self, *layers: Layer) -> Panel:
        """A copy with more layers on top."""
        return self.replace(layers=(*self.layers, *layers))

    def replace(self, **changes: Any) -> Panel:
        """A copy with another `title`, `caption`, `values`, `hover` or `layers`."""
        if unknown := changes.keys() - vars(self).keys():
            raise TypeError(f"A panel has no {unknown.pop()!r}.")
        changed = copy(self)
        vars(changed).update(changes)
        return changed

    @property
    def bar(self) -> Shades | None:
        """The layer whose colour bar stands under the panel."""
        return next((layer for layer in self.layers if isinstance(layer, Shades) and len(layer.ticks)), None)

    @property
    def legend(self) -> list[tuple[str, str]]:
        """(colour, text) to list under the panel."""
        return [entry for layer in self.layers for entry in layer.legend()]

    def fitted(self, grid: Grid, cell_pixels: float) -> Panel:
        """A copy whose layers suit cells that are shown `cell_pixels` wide."""
        canvas = Canvas(grid, theme.LIGHT, cell_pixels, self.layers)
        return self.replace(layers=[part for layer in self.layers for part in layer.fitted(canvas)])

    def drawing(self, grid: Grid, dark: bool = False, cell_pixels: float = 12) -> svg.Drawing:
        """The cells as SVG, without any text. Its lines suit cells that are shown `cell_pixels` wide."""
        canvas = Canvas(grid, theme.colors(dark), cell_pixels, self.layers or [Blank()])
        elements = "".join(layer.paint(canvas) for layer in canvas.layers) + (_seams(canvas) if grid.toroidal else "")
        return svg.Drawing(elements, tuple(np.concatenate(bounds(grid)) * svg.UNITS))

    def lettering(self, grid: Grid, cell_pixels: float = 12) -> list[Lettering]:
        """The segments' names and the labels, with their places on the cells."""
        canvas = Canvas(grid, theme.LIGHT, cell_pixels, self.layers)
        return [text for layer in self.layers for text in layer.write(canvas)]


def bounds(grid: Grid) -> tuple[Floats, Floats]:
    """The top left corner and the size of a picture, in the units of `grid.positions`."""
    low = grid.positions.min(axis=0) + grid.outline.min(axis=0) - RIM
    return low, grid.positions.max(axis=0) + grid.outline.max(axis=0) + RIM - low


def bar_drawing(scale: Sequence[str]) -> svg.Drawing:
    """A colour bar, to be stretched to its place."""
    stops = "".join(
        f'<stop offset="{place / (len(scale) - 1):.3f}" stop-color="{color}"/>' for place, color in enumerate(scale)
    )
    name = f"scale{zlib.crc32(stops.encode())}"  # bars of several scales may stand in one document
    bar = f'<linearGradient id="{name}">{stops}</linearGradient><rect width="300" height="10" fill="url(#{name})"/>'
    return svg.Drawing(bar, (0, 0, 300, 10))


def _seams(canvas: Canvas) -> str:
    """A dashed line round a torus, whose edges are not ends."""
    (left, top), (across, down) = bounds(canvas.grid)
    width = min(1.2 * canvas.pixel, RIM)
    box = np.array([left + width / 2, top + width / 2, across - width, down - width]) * svg.UNITS
    place = 'x="{:.0f}" y="{:.0f}" width="{:.0f}" height="{:.0f}"'.format(*box)
    stroke = f'stroke-width="{width * svg.UNITS:.1f}" stroke-dasharray="{4 * canvas.pixel * svg.UNITS:.0f}"'
    return f'<rect {place} fill="none" stroke="{canvas.tone.ink}" {stroke}/>'


def _from_keywords(
    shades: Any = None,
    scale: Sequence[str] = theme.PLANE_SCALE,
    ticks: Sequence[tuple[float, str]] = (),
    segments: Any = None,
    counts: Any = None,
    colors: Sequence[str] = (),
    names: Sequence[str] = (),
    **plain: Any,
) -> Iterator[Layer]:
    if unknown := plain.keys() - _PLAIN_LAYERS.keys():
        raise TypeError(f"Panel takes no keyword {unknown.pop()!r}.")
    if shades is not None:
        yield Shades(shades, scale, ticks)
    elif segments is not None or counts is not None:
        yield Segments(segments, counts, colors, names)
    yield from (kind(plain[name]) for name, kind in _PLAIN_LAYERS.items() if plain.get(name) is not None)
