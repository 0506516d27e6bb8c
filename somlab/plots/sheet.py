"""Panels laid out in rows: where each picture and each text goes, in pixels from the top left corner."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from somlab.plots import svg, theme
from somlab.plots.layers import Shades
from somlab.plots.lettering import SMALL, text_width, wrap
from somlab.plots.panel import RIM, Panel, bar_drawing, bounds

if TYPE_CHECKING:
    from somlab.som import Grid

_BAR, _LINE, _GAP = 27, 16, 20  # the pixels of a colour bar with its numbers, of a line of text, and between panels
_LOWEST, _TALLEST, _TALLEST_ALONE = 60, 420, 620  # a panel alone in its row still fits a laptop's screen
_MOST_LEGEND_LINES = 16  # a longer legend would be taller than its map
_TORUS = "A torus: opposite edges are joined."


class Picture(NamedTuple):
    drawing: svg.Drawing
    left: float
    top: float
    width: float
    height: float


class Text(NamedTuple):
    """Plain lines of text, whose middle is level with `y`."""

    x: float
    y: float
    lines: Sequence[str]
    color: str
    size: float = SMALL
    bold: bool = False
    anchor: str = "start"
    """Which part of the text stands at `x`: "start", "middle" or "end"."""
    halo: str | None = None


class Frame(NamedTuple):
    """Where a panel's cells lie: at (x, y) + `grid.positions` * `cell_pixels`."""

    panel: Panel
    x: float
    y: float
    cell_pixels: float


class Sheet:
    """See `draw_cells` for the parameters."""

    def __init__(
        self, grid: Grid, panels: Sequence[Panel], columns: int | Sequence[int] | None, width: float, dark: bool
    ) -> None:
        self.grid, self.width, self.dark, self.tone = grid, width, dark, theme.colors(dark)
        self.height = 0.0
        self.pictures: list[Picture] = []
        self.texts: list[Text] = []
        self.frames: list[Frame] = []
        rest = list(panels)
        if grid.toroidal and rest:
            rest[0] = rest[0].replace(caption=f"{rest[0].caption}\n{_TORUS}")
        per_row = list(columns) if isinstance(columns, Sequence) else [columns or min(len(rest), 4)]
        while rest:
            n_columns = per_row.pop(0) if len(per_row) > 1 else per_row[0]
            self._add_row(rest[:n_columns], n_columns)
            rest = rest[n_columns:]
        self.height = max(self.height, _LOWEST)

    def _add_row(self, panels: Sequence[Panel], n_columns: int) -> None:
        slot, size = (self.width - _GAP * (n_columns - 1)) / n_columns, bounds(self.grid)[1]
        pixels = float(min(slot / size[0], min(_TALLEST if n_columns > 1 else _TALLEST_ALONE, 1.25 * slot) / size[1]))
        panels, (across, down) = [panel.fitted(self.grid, pixels) for panel in panels], size * pixels
        room = max(across, min(slot, 260))  # for text: a narrow map may borrow from its slot
        reach, font_size = room - 2 * RIM * pixels, 13.5 if room > 260 else SMALL
        titles = [wrap(panel.title, reach, font_size, 3, bold=True) for panel in panels]
        n_lines = max(map(len, titles))
        top = self.height + _GAP * 0.6 * bool(self.frames) + _LINE * n_lines + 8 * bool(n_lines)
        for place, (panel, title) in enumerate(zip(panels, titles, strict=True)):
            left = place * (slot + _GAP) + (slot - room) / 2
            self._add_cells(panel, left + (room - across) / 2, top, pixels)
            left += RIM * pixels
            for line, text in enumerate(title, start=1 - len(title)):
                self.texts.append(Text(left, top - 12 + _LINE * line, [text], self.tone.ink, font_size, bold=True))
            self.height = max(self.height, self._add_foot(panel, left, top + down, reach) + 1)

    def _add_cells(self, panel: Panel, left: float, top: float, pixels: float) -> None:
        corner, size = bounds(self.grid)
        origin = np.array([left, top]) - corner * pixels
        self.frames.append(Frame(panel, float(origin[0]), float(origin[1]), pixels))
        self.pictures.append(Picture(panel.drawing(self.grid, self.dark, pixels), left, top, *(size * pixels).tolist()))
        for position, lines, font_size, halo in panel.lettering(self.grid, pixels):
            x, y = (origin + position * pixels).tolist()
            self.texts.append(Text(x, y, lines, theme.ink_on(halo), font_size, True, "middle", halo))

    def _add_foot(self, panel: Panel, left: float, top: float, reach: float) -> float:
        """The colour bar, legend and caption. Gives the height at which they end."""
        if panel.bar:
            self._add_bar(panel.bar, left, top + 4, reach)
        top = self._add_legend(panel.legend, left, top + (_BAR if panel.bar else 3), reach)
        for part in panel.caption.splitlines():
            for line in wrap(part, min(reach + _GAP / 2, self.width - left), SMALL, 8):
                self.texts.append(Text(left, top + _LINE / 2, [line], self.tone.muted))
                top += _LINE
        return top

    def _add_bar(self, bar: Shades, left: float, top: float, reach: float) -> None:
        self.pictures.append(Picture(bar_drawing(bar.scale), left, top, reach, 5))
        for x, anchor, text in _spaced(bar.ticks, reach):
            self.texts.append(Text(left + x, top + 15, [text], self.tone.muted, anchor=anchor))

    def _add_legend(self, legend: Sequence[tuple[str, str]], left: float, top: float, reach: float) -> float:
        x, line, indent = reach, 0, 14
        for color, text in legend:
            words = wrap(text, reach - indent, SMALL, 3) or [""]
            length = reach if words[1:] else indent + text_width(words[0], SMALL)
            if x + length > reach:
                x, line = 0, line + 1
            y = top + (line - 0.5) * _LINE
            if line > _MOST_LEGEND_LINES:
                self.texts.append(Text(left, y, ["…"], self.tone.muted))
                break
            self.texts.append(Text(left + x, y, ["●"], color))
            self.texts += [
                Text(left + x + indent, y + _LINE * at, [one], self.tone.muted) for at, one in enumerate(words)
            ]
            x, line = x + length + 10, line + len(words) - 1
        return top + line * _LINE


def _spaced(ticks: Sequence[tuple[float, str]], reach: float) -> Iterator[tuple[float, str, str]]:
    """(x, anchor, text) for the ticks that have room, the outermost first."""
    ordered = sorted(ticks)
    ends, inner = [ordered[0], *ordered[1:][-1:]], sorted(ordered[1:-1], key=lambda tick: abs(tick[0] - 0.5))
    widths = [text_width(text, SMALL) for _, text in ends]
    if sum(widths) > reach - 10:  # both must show, if only in part
        most = max(reach / len(ends) - 5, reach - 10 - min(widths))
        ends = [(shade, "".join(wrap(text, most, SMALL))) for shade, text in ends]
    taken: list[tuple[float, float]] = []
    for shade, text in [*ends, *inner]:
        x, length = shade * reach, text_width(text, SMALL)
        start = float(np.clip(x - length / 2, 0, max(reach - length, 0)))
        if all(start > end + 8 or start + length < begin - 8 for begin, end in taken):
            taken.append((start, start + length))
            x, anchor = (0, "start") if start == 0 else (reach, "end") if x + length / 2 > reach else (x, "middle")
            yield x, anchor, text
