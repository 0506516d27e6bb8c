"""Where on the map to write each segment's name."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from somlab.arrays import Floats
from somlab.plots.panel import Panel, bounds

if TYPE_CHECKING:
    from somlab.som import Grid

_LETTER, _LINE, _PADDING = 6.2, 14, 5  # pixels
# Letters a line, and lines: from the best to the last resort.
_FORMATS = [(20, 2), (20, 3), (15, 3), (11, 4), (14, 2), (12, 1), (6, 1)]
_SPOTS = 60


class Placed(NamedTuple):
    segment: int
    lines: list[str]
    position: Floats


def place_names(grid: Grid, panel: Panel, cell_pixels: float) -> Iterator[Placed]:
    """Each name deep inside its segment's area and clear of the others, shortened if there is no room.

    The smallest areas choose first, as they have the least choice.
    """
    shares, names = panel.shares, panel.names
    if shares is None or not len(names):
        return
    corner, size = bounds(grid)
    depth = grid.spread(shares, 1.5)
    solid = 1.0 if panel.empty is None else 1 - 0.7 * panel.empty  # a hole shows through the letters
    taken = np.empty((0, 2, 2))  # centre and half the size of each name so far
    for segment in np.argsort(shares.sum(axis=0), kind="stable").tolist():
        if segment >= len(names) or not shares[:, segment].any():
            continue
        cells = np.flatnonzero(shares[:, segment] >= shares[:, segment].max() / 2)
        wanted = grid.positions[cells[np.argsort(-depth[cells, segment], kind="stable")[:_SPOTS]]]
        name, choices = names[segment].replace(" %", "\N{NO-BREAK SPACE}%"), []
        for rank, (letters, most_lines) in enumerate(_FORMATS):
            lines = textwrap.wrap(name, letters, max_lines=most_lines, placeholder="…") or [""]
            half = (np.array([max(map(len, lines)) * _LETTER, len(lines) * _LINE]) + _PADDING) / cell_pixels / 2
            inset = np.minimum(half + 0.3, size / 2)
            spots = np.clip(wanted, corner + inset, corner + size - inset)
            clashes = (np.abs(spots[:, None] - taken[:, 0]) < half + taken[:, 1]).all(axis=2).sum(axis=1)
            under = (np.abs(spots[:, None] - grid.positions) < half + 0.45).all(axis=2)
            astray = 1 - under @ (shares[:, segment] * solid) / np.maximum(under @ shares.sum(axis=1), 1)
            # Covering another name is worst, then losing words or lying on other segments.
            shortened, off_center = lines[-1].endswith("…"), np.arange(len(spots)) / 400
            costs = 10 * clashes + 2 * astray + 0.7 * shortened + 0.04 * rank + off_center
            choices.append((costs.min(), lines, spots[costs.argmin()], half))
        _, lines, spot, half = min(choices, key=lambda choice: choice[0])
        taken = np.concatenate([taken, [[spot, half]]])
        yield Placed(segment, lines, spot)
