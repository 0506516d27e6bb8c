"""Shapes as SVG text. Lengths are given in cells, and written in hundredths, where whole numbers are exact enough."""

import base64
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from somlab.arrays import Floats, Ints

UNITS = 100  # to a cell


class Drawing(NamedTuple):
    """SVG elements, and the box that they fill: left, top, width and height, in their own units."""

    elements: str
    box: tuple[float, ...]

    def markup(self) -> str:
        """An `<svg>` element that stretches to any size."""
        view = " ".join(f"{value:.1f}" for value in self.box)
        start = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{view}" preserveAspectRatio="none">'
        return f'{start}<g stroke-linejoin="round">{self.elements}</g></svg>'

    @staticmethod
    def from_markup(markup: str) -> "Drawing | None":
        """The drawing whose `markup` this is, or None for any other SVG."""
        found = re.fullmatch(r'<svg [^>]*viewBox="([^"]*)" preserveAspectRatio="none"><g [^>]*>(.*)</g></svg>', markup)
        return Drawing(found[2], tuple(map(float, found[1].split()))) if found else None

    def placed(self, left: float, top: float, width: float, height: float) -> str:
        """A group of the elements, moved and stretched to a place in another SVG."""
        across, down = width / self.box[2], height / self.box[3]
        matrix = f"{across:.6f} 0 0 {down:.6f} {left - self.box[0] * across:.2f} {top - self.box[1] * down:.2f}"
        return f'<g transform="matrix({matrix})" stroke-linejoin="round">{self.elements}</g>'

    def data_uri(self) -> str:
        return data_uri(self.markup().encode())


def data_uri(content: bytes) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(content).decode()


def document(elements: str, width: float, height: float, width_mm: float) -> str:
    """A whole SVG file that is `width_mm` wide on paper."""
    size = f'width="{width_mm:.2f}mm" height="{width_mm * height / width:.2f}mm" viewBox="0 0 {width:g} {height:g}"'
    spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<svg {spaces} {size}>{elements}</svg>\n'


def polygons(centers: Floats, outline: Floats) -> list[str]:
    """The path of one `outline` round each of `centers`."""
    sides = " ".join(map(str, np.diff(_whole(outline), axis=0).ravel())).replace(" -", "-")
    return [f"M{x} {y}l{sides}z" for x, y in _whole(centers + outline[0]).tolist()]


def polygon(corners: Floats) -> str:
    return "M" + " ".join(map(str, _whole(corners).ravel().tolist())) + "z"


def boxes(corners: Floats, width: float, heights: Floats) -> list[str]:
    """The paths of rectangles, each from one of `corners`."""
    across = f"{width * UNITS:.1f}"
    places = zip((corners * UNITS).round(1).tolist(), _whole(heights).tolist(), strict=True)
    return [f"M{x:g} {y:.0f}h{across}v{height}h-{across}z" for (x, y), height in places]


def sectors(centers: Floats, radii: Floats, starts: Floats | float, ends: Floats | float) -> list[str]:
    """The paths of slices of circles. They start and end at shares of a turn, clockwise from the top."""
    # Two arcs, since one cannot make a whole circle.
    angles = 2 * np.pi * np.linspace(starts + 0 * radii, ends + 0 * radii, 3).T
    rims = _whole(radii[:, None, None] * np.stack([np.sin(angles), -np.cos(angles)], axis=2))
    steps = np.diff(rims, axis=1, prepend=0).reshape(-1, 6)
    # A radius that rounding left too short for half a circle is stretched by the reader, but a longer one would bend.
    table = np.column_stack([_whole(centers), np.floor(radii * UNITS).astype(int), steps])
    return [
        f"M{x} {y}l{a} {b}a{r} {r} 0 0 1 {c} {d} {r} {r} 0 0 1 {e} {f}z"
        for x, y, r, a, b, c, d, e, f in table[table[:, 2] > 0].tolist()
    ]


def areas(colors: Iterable[str], paths: Iterable[str], overlap: float = 0) -> str:
    """One element for each colour. An `overlap` hides the hairlines that smoothing leaves between neighbours."""
    joined = defaultdict(list)
    for color, path in zip(colors, paths, strict=False):
        joined[color].append(path)
    return "".join(
        f'<path fill="{color}" stroke="{color}" stroke-width="{overlap * UNITS:.1f}" d="{"".join(parts)}"/>'
        for color, parts in joined.items()
    )


def lines(ends: Floats, color: str, width: float, opacity: float = 1) -> str:
    """Straight lines, from (lines, 2 ends, 2)."""
    path = "".join(f"M{a} {b} {c} {d}" for a, b, c, d in _whole(ends).reshape(-1, 4).tolist())
    stroke = f'stroke="{color}" stroke-width="{width * UNITS:.1f}" stroke-opacity="{opacity:g}" stroke-linecap="round"'
    return f'<path fill="none" {stroke} d="{path}"/>'


def _whole(points: Floats) -> Ints:
    return np.rint(points * UNITS).astype(int)
