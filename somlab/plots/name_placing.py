"""Where on the map to write each segment's name."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from somlab.arrays import Floats
from somlab.plots.lettering import text_width, widest_word, wrap

if TYPE_CHECKING:
    from somlab.som import Grid

_PADDING = 5  # pixels
# The width of a line in font sizes, from the best to the last resort.
_LINE_WIDTHS = (12, 9, 10.5, 7, 15)
_MOST_LINES = 4
_SPOTS = 60  # the cells deepest inside a segment that are tried; more only add places on its rim
_MOST_COVERED = 0.5  # of the map. Under more text, its areas can no longer be made out


class Placed(NamedTuple):
    segment: int
    lines: list[str]
    position: Floats
    area: float
    """In cells."""
    is_clear: bool
    """Whether the name is whole, and touches no other."""


def are_readable(grid: Grid, placed: Sequence[Placed]) -> bool:
    """Whether all names are clear, and leave enough of the map to be seen."""
    covered = sum(one.area for one in placed) / (grid.n_cells * grid.row_height)
    return covered <= _MOST_COVERED and all(one.is_clear for one in placed)


def place_names(
    grid: Grid, shares: Floats, names: Sequence[str], solid: Floats, cell_pixels: float, font_size: float
) -> Iterator[Placed]:
    """Each name deep inside its segment's area and clear of the others, as far as there is room.

    The smallest areas choose first, as they have the least choice. `solid` is how well each cell takes letters.
    """
    corner = grid.corners.min(axis=(0, 1))
    size = grid.corners.max(axis=(0, 1)) - corner
    depth = grid.spread(shares, 1.5)
    taken = np.empty((0, 2, 2))  # centre and half the size of each name so far
    for segment in np.argsort(shares.sum(axis=0), kind="stable").tolist():
        if segment >= len(names) or not shares[:, segment].any():
            continue
        cells = np.flatnonzero(shares[:, segment] >= shares[:, segment].max() / 2)
        wanted = grid.positions[cells[np.argsort(-depth[cells, segment], kind="stable")[:_SPOTS]]]
        name, choices = names[segment].replace(" %", "\N{NO-BREAK SPACE}%"), []
        for rank, length in enumerate(_LINE_WIDTHS):
            lines = wrap(name, length * font_size, font_size, _MOST_LINES, bold=True) or [""]
            across = max(text_width(line, font_size, bold=True) for line in lines)
            half = (np.array([across, len(lines) * 1.3 * font_size]) + _PADDING) / cell_pixels / 2
            inset = np.minimum(half + 0.15, size / 2)
            spots = np.clip(wanted, corner + inset, corner + size - inset)
            clashes = (np.abs(spots[:, None] - taken[:, 0]) < half + taken[:, 1]).all(axis=2).sum(axis=1)
            under = (np.abs(spots[:, None] - grid.positions) < half + 0.45).all(axis=2)
            astray = 1 - under @ (shares[:, segment] * solid) / np.maximum(under @ shares.sum(axis=1), 1)
            shortened = lines[-1].endswith("…") or widest_word(name, font_size, bold=True) > length * font_size
            off_center = np.arange(len(spots)) / 400
            # Covering another name or breaking words is worst, and then lying on other segments.
            costs = 10 * (clashes + shortened) + 2 * astray + 0.04 * rank + off_center
            best = costs.argmin()
            placed = Placed(segment, lines, spots[best], 4 * float(half.prod()), not (clashes[best] or shortened))
            choices.append((costs[best], placed, half))
        _, placed, half = min(choices, key=lambda choice: choice[0])
        taken = np.concatenate([taken, [[placed.position, half]]])
        yield placed
