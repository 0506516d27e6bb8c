"""Reads a panel's picture back, as a browser would paint it."""

import base64
import re
from xml.etree import ElementTree

import numpy as np


def filled_polygons(source):
    """(colour, corners in cells), in the order of painting."""
    polygons = []
    for path in ElementTree.fromstring(base64.b64decode(source.partition(",")[2])).iterfind(".//{*}path"):
        if path.get("fill") == "none":
            continue
        for shape in filter(None, path.get("d").split("z")):
            points = np.array(re.findall(r"-?\d+", shape), dtype=float).reshape(-1, 2)
            polygons.append((path.get("fill"), (points.cumsum(axis=0) if "l" in shape else points) / 100))
    return polygons


def colors_at(source, points):
    x, y = np.transpose(points)
    colors = np.full(len(x), None, dtype=object)
    for color, corners in filled_polygons(source):
        inside = np.zeros(len(x), dtype=bool)
        for (x0, y0), (x1, y1) in zip(corners, np.roll(corners, 1, axis=0), strict=True):
            if y0 != y1:
                inside ^= ((y0 > y) != (y1 > y)) & (x < x0 + (y - y0) / (y1 - y0) * (x1 - x0))
        colors[inside] = color
    return colors.tolist()
