"""Shapes as SVG text. Lengths are given in cells, and written in hundredths, where whole numbers are exact enough."""

import base64
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from somlab.arrays import Floats, Ints

UNITS = 100


class Drawing(NamedTuple):
    """SVG elements, and the box that they fill: left, top, width and height, in their own units."""

    elements: str
    box: tuple[float, ...]

    def markup(self) -> str:
        """An `<svg>` element that stretches to any size."""
        view = " ".join(f"{value:.1f}" for value in self.box)
        start = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{view}" preserveAspectRatio="none">'
        return f'{start}<g stroke-linejoin="round">{self.elements}</g></svg>'

    def data_uri(self) -> str:
        return "data:image/svg+xml;base64," + base64.b64encode(self.markup().encode()).decode()


def polygons(centers: Floats, outline: Floats) -> list[str]:
    """The path of one `outline` round each of `centers`."""
    sides = " ".join(map(str, np.diff(_whole(outline), axis=0).ravel())).replace(" -", "-")
    return [f"M{x} {y}l{sides}z" for x, y in _whole(centers + outline[0]).tolist()]


def polygon(corners: Floats) -> str:
    return "M" + " ".join(map(str, _whole(corners).ravel().tolist())) + "z"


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
