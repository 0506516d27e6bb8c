"""A value for each cell, and its place on a colour scale."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from somlab import phrases
from somlab.arrays import Floats


@dataclass(frozen=True, eq=False, repr=False)
class Plane:
    """One value for each cell, row by row, ready to be coloured."""

    key: str
    title: str
    how_to_read: str
    kind: str
    """`number`; `category`, with `levels` and `shares`; or `likeness`, whose `shades` are (cells, 3) coordinates."""
    values: Floats
    """In original units. For a category, the index of the commonest level. NaN where there is nothing to show."""
    shades: Floats
    """From 0 to 1, spaced on the prepared scale. NaN where there is nothing to show."""
    ticks: tuple[tuple[float, str], ...] = ()
    """For the colour bar: shades, and their values in words."""
    format: Callable[[float], str] = phrases.number
    source: str = "prototypes"
    """`prototypes`, `rows` (each cell's own), or `smoothed` (the rows of the cell and of those near it)."""
    column: str | None = None
    level: str | None = None
    trained: bool = True
    row_means: Floats | None = None
    """The mean of each cell's real rows, for hovers: prototypes shrink extremes."""
    levels: tuple[str, ...] = ()
    shares: Floats | None = None
    """For a category, (cells, levels)."""

    @cached_property
    def texts(self) -> list[str]:
        """`values` in words."""
        if self.shares is None:
            return self._words(self.values)
        return [
            phrases.NO_VALUE if np.isnan(top) else f"{self.levels[int(top)]} ({phrases.percent(shares.max())})"
            for top, shares in zip(self.values, self.shares, strict=True)
        ]

    @cached_property
    def row_texts(self) -> list[str]:
        """`row_means` in words, or `texts` where there are none."""
        return self.texts if self.row_means is None else self._words(self.row_means)

    def _words(self, values: Floats) -> list[str]:
        return [phrases.NO_VALUE if value != value else self.format(value) for value in values.tolist()]

    def __repr__(self) -> str:
        return f"<Plane {self.title}, from {self.source}>"


def shaded_plane(
    key: str,
    title: str,
    values: Floats,
    scale: Callable[[Floats], Floats] = np.asarray,
    unscale: Callable[[Floats], Floats] = np.asarray,
    format: Callable[[float], str] = phrases.number,
    trim: float = 0.0,
    span: tuple[float, float] | None = None,
) -> Plane:
    """Spread colours evenly on `scale`, over a `span` of it or else over all the values.

    The share `trim` of cells at each end gets the end's colour, so that one odd cell does not flatten the rest.
    """
    scaled = np.asarray(scale(values), dtype=float)
    known = scaled[~np.isnan(scaled)]
    if not known.size:
        return Plane(key, title, "", "number", values, scaled, (), format)
    low, high = span or np.quantile(known, [trim, 1 - trim])
    if high <= low:
        low, high = known.min(), known.max()
    if high - low <= 1e-9 * max(abs(low), abs(high), 1e-3):
        flat = ((0.5, format(float(unscale(np.array([low]))[0]))),)
        return Plane(key, title, "", "number", values, scaled * 0 + 0.5, flat, format)
    marks = unscale(np.linspace(low, high, 3))
    # Rounding leaves specks such as 3e-17 where the value is 0.
    gap = float(np.abs(np.diff(marks)).min())
    values = np.where(np.abs(values) < 1e-4 * gap, 0.0, values)
    ticks = tuple((index / 2, format(_rounded(mark, gap))) for index, mark in enumerate(marks.tolist()))
    return Plane(key, title, "", "number", values, np.clip((scaled - low) / (high - low), 0, 1), ticks, format)


def stepped_plane(
    key: str, title: str, values: Floats, scale: Callable[[Floats], Floats], format: Callable[[float], str]
) -> Plane:
    """For ordered answers, which are the whole `values`. The bar ends on answers, and names each one on it."""
    if np.isnan(values).all():
        return shaded_plane(key, title, values, format=format)
    steps = np.arange(np.floor(np.nanmin(values) + 1e-6), np.ceil(np.nanmax(values) - 1e-6) + 1)
    marks = np.asarray(scale(steps))
    plane = shaded_plane(key, title, np.asarray(scale(values)), span=(marks[0], marks[-1]))
    shades = (marks - marks[0]) / (marks[-1] - marks[0]) if marks[-1] > marks[0] else [0.5]
    ticks = tuple((float(shade), format(step)) for shade, step in zip(shades, steps.tolist(), strict=False))
    return replace(plane, values=values, ticks=ticks, format=format)


def _rounded(mark: float, gap: float) -> float:
    """Two figures, or more where the marks lie close together, as years do."""
    if abs(mark) < 0.02 * gap:
        return 0.0
    return round(mark, 1 - math.floor(math.log10(min(abs(mark), gap)))) if gap > 0 else mark
