"""The layers that a panel is made of. Each paints over those before it. Arrays have one entry a cell."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from somlab.arrays import Floats, Ints, Mask
from somlab.plots import svg, theme
from somlab.plots.lettering import SMALL, text_width, wrap
from somlab.plots.name_placing import Placed, are_readable, place_names

if TYPE_CHECKING:
    from somlab.som import Grid

_NUMBER_LENGTH = 5  # a name such as "12.5%" takes hardly more room than a number would
_COLOR_STEPS = 64  # more than the eye tells apart, and each is one path to draw


class Canvas(NamedTuple):
    """What a layer paints on."""

    grid: Grid
    tone: theme.Colors
    cell_pixels: float
    """How large a cell will be shown, so that lines and letters can suit it."""
    layers: Sequence[Layer]
    """All of the panel's layers."""

    @property
    def pixel(self) -> float:
        """In cells."""
        return 1 / self.cell_pixels

    def fill(self, colors: Iterable[str], paths: Iterable[str] | None = None) -> str:
        """Paint each cell, or each of `paths`, with no seam between them."""
        paths = svg.polygons(self.grid.positions, self.grid.outline) if paths is None else paths
        return svg.areas(colors, paths, min(0.6 * self.pixel, 0.08))

    def mesh(self) -> str:
        """Faint lines between all cells, or those of one colour would melt into a flat area."""
        if self.cell_pixels < 8:  # the lines would wash out the colours
            return ""
        return svg.lines(self.grid.borders(np.arange(self.grid.n_cells)), self.tone.paper, 0.8 * self.pixel, 0.22)


class Lettering(NamedTuple):
    """Bold lines of text, centred on a position among the cells."""

    position: Floats
    lines: Sequence[str]
    size: float
    halo: str
    """The colour of the rim round the letters, which makes them readable on any cell."""


class Layer:
    """One thing to draw on a map's cells. A new kind overrides what it needs."""

    def fitted(self, canvas: Canvas) -> Sequence[Layer]:
        """The layers to draw in this one's place, now that the size of the cells is known."""
        return [self]

    def paint(self, canvas: Canvas) -> str:
        """SVG elements, made with `somlab.plots.svg`."""
        return ""

    def write(self, canvas: Canvas) -> Iterable[Lettering]:
        """Text on the cells."""
        return ()

    def legend(self) -> Sequence[tuple[str, str]]:
        """(colour, text) to list under the panel."""
        return ()

    def border_color(self, tone: theme.Colors) -> str:
        """For `Borders`, when this is the first layer."""
        return tone.paper


class Blank(Layer):
    """Empty cells with faint edges, as a ground for glyphs."""

    def paint(self, canvas: Canvas) -> str:
        grid, tone = canvas.grid, canvas.tone
        ground = canvas.fill(repeat(theme.sample([tone.paper, tone.rule], [0.3])[0]))
        return ground + svg.lines(grid.borders(np.arange(grid.n_cells)), tone.rule, 0.8 * canvas.pixel)

    def border_color(self, tone: theme.Colors) -> str:
        return tone.muted


@dataclass(frozen=True, eq=False)
class Shades(Layer):
    """Colour each cell from a scale.

    Parameters
    ----------
    shades : array of shape (cells,)
        From 0 to 1, or NaN for no value. It may instead have an entry for each place of the full U-matrix.
    scale : sequence of str, default viridis
        Colours from low to high, such as "#440154".
    ticks : sequence of (float, str), optional
        Shades and their text, along the colour bar. Without ticks there is no bar.
    """

    shades: Floats
    scale: Sequence[str] = theme.PLANE_SCALE
    ticks: Sequence[tuple[float, str]] = ()

    def paint(self, canvas: Canvas) -> str:
        grid, shades = canvas.grid, np.ravel(self.shades)
        palette = [*theme.sample(self.scale, np.linspace(0, 1, _COLOR_STEPS)), canvas.tone.rule]
        steps = np.where(np.isnan(shades), -1, np.rint(np.clip(shades, 0, 1) * (_COLOR_STEPS - 1))).astype(int)
        between = len(shades) != grid.n_cells
        paths = svg.polygons(grid.full_positions, grid.outline / 2) if between else None
        return canvas.fill([palette[step] for step in steps.tolist()], paths)

    def border_color(self, tone: theme.Colors) -> str:
        return theme.ink_on(self.scale[0])


@dataclass(frozen=True, eq=False)
class Fills(Layer):
    """Give each cell a colour of its own, or None for a blank one."""

    colors: Sequence[str | None]

    def paint(self, canvas: Canvas) -> str:
        return canvas.fill(color or canvas.tone.rule for color in self.colors) + canvas.mesh()


@dataclass(frozen=True, eq=False)
class Segments(Layer):
    """Colour the cells by segment.

    Parameters
    ----------
    labels : array of shape (cells,), optional
        Each cell's segment, or -1 for noise. Beside `counts`, it colours the cells that have none.
    counts : array of shape (cells, segments), optional
        Each cell is cut into wedges by its share of each segment.
    colors : sequence of str, optional
        One for each segment. By default, the palette's.
    names : sequence of str, optional
        One for each segment, to be written on its area. Where they have no room, numbers are, over a legend.
    """

    labels: Ints | None = None
    counts: Floats | Ints | None = None
    colors: Sequence[str] = ()
    names: Sequence[str] = ()

    @cached_property
    def shares(self) -> Floats:
        """(cells, segments). A cell with neither counts nor a label is all zeros."""
        labels = np.asarray([] if self.labels is None else self.labels, dtype=int)
        shape = len(labels), labels.max(initial=0) + 1
        table = np.zeros(shape) if self.counts is None else np.array(self.counts, dtype=float)
        if len(labels):
            cells = np.flatnonzero(~table.any(axis=1) & (labels >= 0))
            table[cells, labels[cells]] = 1
        return table / np.maximum(table.sum(axis=1, keepdims=True), 1e-300)

    def paint(self, canvas: Canvas) -> str:
        palette = [*self._colors(), theme.NOISE_COLOR if self.counts is None else canvas.tone.rule]
        leading = np.where(self.shares.any(axis=1), self.shares.argmax(axis=1), -1)
        wedges = list(self._wedges(canvas.grid))
        return (
            canvas.fill(palette[segment] for segment in leading.tolist())
            + canvas.fill([palette[segment] for segment, _ in wedges], [path for _, path in wedges])
            + canvas.mesh()
        )

    def fitted(self, canvas: Canvas) -> Sequence[Layer]:
        is_short = all(len(name) <= _NUMBER_LENGTH for name in self.names)
        if is_short or are_readable(canvas.grid, self._placed(canvas)):
            return [self]
        numbers = [str(segment) for segment in range(len(self.names))]
        entries = zip(self._colors(), numbers, self.names, strict=False)
        return replace(self, names=numbers), Legend([(color, f"{number}: {name}") for color, number, name in entries])

    def write(self, canvas: Canvas) -> list[Lettering]:
        colors = self._colors()
        return [Lettering(one.position, one.lines, SMALL, colors[one.segment]) for one in self._placed(canvas)]

    def _placed(self, canvas: Canvas) -> list[Placed]:
        if not len(self.names):
            return []
        solid = np.ones(canvas.grid.n_cells)
        for layer in canvas.layers:
            if isinstance(layer, Hollow):
                solid[layer.empty] = 0.3  # a hole shows through the letters
        return list(place_names(canvas.grid, self.shares, self.names, solid, canvas.cell_pixels, SMALL))

    def _colors(self) -> Sequence[str]:
        return self.colors if len(self.colors) else theme.segment_colors(range(self.shares.shape[1]))

    def _wedges(self, grid: Grid) -> Iterator[tuple[int, str]]:
        """Each segment's slice of each cell where another leads. Equal lengths of a cell's edge cut equal areas."""
        sides, shares = len(grid.outline), self.shares
        rim = np.vstack([grid.outline, grid.outline[:1]]) @ [1, 1j]
        minor = shares * (np.arange(shares.shape[1]) != shares.argmax(axis=1)[:, None])
        ends = minor.cumsum(axis=1) * sides
        for cell, segment in np.argwhere(minor > 0.005).tolist():  # a thinner wedge cannot be seen
            end = ends[cell, segment]
            start = end - minor[cell, segment] * sides
            arc = np.interp([start, *range(int(start) + 1, int(end) + 1), end], np.arange(sides + 1), rim)
            yield segment, svg.polygon(np.append(0, arc).view(float).reshape(-1, 2) + grid.positions[cell])


@dataclass(frozen=True, eq=False)
class Hollow(Layer):
    """Cut a hole in the cells that are `empty`, given as a mask."""

    empty: Mask

    def paint(self, canvas: Canvas) -> str:
        # Where most cells are empty, large holes would drown the colours.
        hole = canvas.grid.outline * np.interp(np.mean(self.empty), [0.15, 0.6], [0.5, 0.22])
        return svg.areas(repeat(canvas.tone.paper), svg.polygons(canvas.grid.positions[self.empty], hole))


@dataclass(frozen=True, eq=False)
class Borders(Layer):
    """Draw lines between cells whose `labels` differ. By default, in a `color` that shows on the first layer."""

    labels: Ints
    color: str | None = None

    def paint(self, canvas: Canvas) -> str:
        color = self.color or canvas.layers[0].border_color(canvas.tone)
        width = float(np.clip(canvas.cell_pixels / 8, 0.9, 2.2))
        return svg.lines(canvas.grid.borders(self.labels), color, width * canvas.pixel)


@dataclass(frozen=True, eq=False)
class Outline(Layer):
    """Draw a line round some `cells`, given as numbers or as a mask."""

    cells: Sequence[int] | Ints | Mask

    def paint(self, canvas: Canvas) -> str:
        edge = canvas.grid.boundary(self.cells)
        return svg.lines(edge, "#ffffff", 4 * canvas.pixel) + svg.lines(edge, theme.LIGHT.ink, 2 * canvas.pixel)


@dataclass(frozen=True, eq=False)
class Links(Layer):
    """Join `pairs` of cells, given as (pairs, 2), by straight lines."""

    pairs: Ints

    def paint(self, canvas: Canvas) -> str:
        ends, color = canvas.grid.positions[self.pairs], theme.SEGMENT_COLORS[3]
        return svg.lines(ends, "#ffffff", 3 * canvas.pixel) + svg.lines(ends, color, 1.5 * canvas.pixel)


@dataclass(frozen=True, eq=False)
class Labels(Layer):
    """Write `texts` on the cells. A text may be empty, or have several lines.

    With a `priority` for each cell, a text that would cover one of a higher priority is left out.
    """

    texts: Sequence[str]
    priority: Floats | Ints | None = None

    def write(self, canvas: Canvas) -> Iterator[Lettering]:
        size, positions = self._font_size(canvas.cell_pixels), canvas.grid.positions
        cells = np.arange(len(self.texts)) if self.priority is None else np.argsort(-self.priority, kind="stable")
        halves = np.full((len(positions), 2), -np.inf)  # of the size of each text so far, in cells
        ends = canvas.grid.corners[..., 0].min(), canvas.grid.corners[..., 0].max()
        places = positions.copy()
        for cell in cells.tolist():
            lines = [part for line in self.texts[cell].splitlines() for part in wrap(line, 9 * size, size, bold=True)]
            if not lines:
                continue
            across = max(text_width(line, size, bold=True) for line in lines)
            half = np.array([across + 3, len(lines) * 1.3 * size]) * canvas.pixel / 2
            places[cell, 0] = np.clip(places[cell, 0], ends[0] + half[0], ends[1] - half[0])
            if self.priority is None or not (np.abs(places - places[cell]) < halves + half).all(axis=1).any():
                halves[cell] = half
                yield Lettering(places[cell], lines, size, "#ffffff")

    def _font_size(self, cell_pixels: float) -> float:
        """Labels that compete for room shrink towards the width of a cell."""
        lines = [] if self.priority is None else [line for text in set(self.texts) for line in text.splitlines()]
        ems = max([2.2, *(1.1 * text_width(line, 1, bold=True) for line in lines)])
        return float(np.clip(round(cell_pixels / ems), 9, 13))


@dataclass(frozen=True, eq=False)
class Legend(Layer):
    """List `entries` of (colour, text) under the panel."""

    entries: Sequence[tuple[str, str]]

    def legend(self) -> Sequence[tuple[str, str]]:
        return self.entries
