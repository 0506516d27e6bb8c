"""Reads a panel's picture back, as a browser would paint it."""

import base64
import html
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
            polygons.append((path.get("fill"), np.array(corners_of(shape)).view(float).reshape(-1, 2) / 100))
    return polygons


def corners_of(shape):
    """As complex numbers. An arc is a small, clockwise one."""
    corners = []
    for command, words in re.findall(r"([Mlhva])([^Mlhva]*)", shape):
        numbers = np.array(re.findall(r"-?[\d.]+", words), dtype=float)
        if command == "M":
            corners += list(numbers.view(complex))
        elif command == "a":
            for radius, *_, x, y in numbers.reshape(-1, 7):
                half = complex(x, y) / 2
                center = corners[-1] + half + 1j * half * np.sqrt(max(radius**2 / (abs(half) ** 2 or 1) - 1, 0))
                turn = 2 * np.arcsin(min(abs(half) / radius, 1))
                corners += list(center + (corners[-1] - center) * np.exp(1j * np.linspace(0, turn, 12)))
        else:
            steps = numbers.view(complex) if command == "l" else numbers * (1j if command == "v" else 1 + 0j)
            corners += list(corners[-1] + steps.cumsum())
    return corners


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


def texts(figure):
    written = [text for trace in figure.data if trace.mode == "text" for text in trace.text]
    return [html.unescape(text) for text in written]


def panel_titles(figure):
    return [html.unescape(figure.data[panel["trace"]].name) for panel in figure.layout.meta["cells"]["panels"]]
