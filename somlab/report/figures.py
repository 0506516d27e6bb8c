"""The report's maps as inline SVG, which prints sharply and needs no library in the page."""

import json
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from markupsafe import Markup

from somlab.plots import Panel, Segments
from somlab.plots.lettering import SMALL
from somlab.plots.sheet import Sheet
from somlab.plots.vector import sheet_elements
from somlab.som import Grid

WIDTH = 680
"""In pixels. It fits A4 and Letter unscaled, so that text of 12 pixels prints at 9 pt."""
_MOST_NAMES = 7
"""More names would hide a map of half a page's width."""


def fitted(grid: Grid, panels: Sequence[Panel], width: float, height: float) -> Sheet:
    """One row of panels, narrower than `width` where their cells would be taller than `height`.

    Where the segments' names do not all fit whole on the first panel, it has their numbers.
    """
    across, down = np.ptp(grid.positions, axis=0) + 1.5
    width = min(width, len(panels) * max(height * across / down + 10, 180))
    sheet = Sheet(grid, panels, len(panels), width, False)
    names = next((layer.names for layer in panels[0].layers if isinstance(layer, Segments)), ())
    is_cut = sheet.frames[0].panel.legend != panels[0].legend  # the names had no room, and became a legend
    if is_cut or sum(map(bool, names)) > _MOST_NAMES:
        numbers = [name and str(segment) for segment, name in enumerate(names)]
        sheet = Sheet(grid, [lettered(panels[0], numbers), *panels[1:]], len(panels), width, False)
    sheet.texts = [text._replace(size=max(text.size, SMALL)) for text in sheet.texts]
    return sheet


def lettered(panel: Panel, names: Sequence[str]) -> Panel:
    """A partition's panel with other words on its segments, or with none."""
    return panel.replace(
        layers=[replace(one, names=names) if isinstance(one, Segments) else one for one in panel.layers]
    )


def inline(sheet: Sheet) -> Markup:
    """The sheet, with what the page's script needs to mark one cell in all panels."""
    frames = [
        [round(frame.x, 1), round(frame.y, 1), round(frame.cell_pixels, 3), list(frame.panel.values or ())]
        for frame in sheet.frames
    ]
    titles = ", ".join(frame.panel.title for frame in sheet.frames)
    start = Markup('<svg class="map" width="{:.0f}" height="{:.0f}" role="img" aria-label="{}">').format(
        sheet.width, sheet.height, titles
    )
    data = json.dumps(frames, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    return start + Markup(f'{sheet_elements(sheet)}</svg><script type="application/json">{data}</script>')


def rows_of(grid: Grid, panels: Sequence[Panel], per_row: int) -> list[Markup]:
    """A picture for each row of panels, so that a page can end between them."""
    starts = range(0, len(panels), per_row)
    return [inline(Sheet(grid, panels[start : start + per_row], per_row, WIDTH, False)) for start in starts]
