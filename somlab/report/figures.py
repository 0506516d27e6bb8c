"""The report's maps as inline SVG, which prints sharply and needs no library in the page."""

import json
from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from somlab.plots import Panel
from somlab.plots.sheet import Sheet
from somlab.plots.vector import sheet_elements
from somlab.som import Grid

WIDTH = 680
"""In pixels. It fits A4 and Letter unscaled, so that text of 12 pixels prints at 9 pt."""


def fitted(grid: Grid, panels: Sequence[Panel], width: float, height: float) -> Sheet:
    """One row of panels, narrower than `width` where their cells would be taller than `height`."""
    across, down = np.ptp(grid.positions, axis=0) + 1.5
    return Sheet(grid, panels, len(panels), min(width, len(panels) * max(height * across / down + 10, 180)), False)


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
