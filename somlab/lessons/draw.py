"""Traces and plots that lessons share. Sizes are for a 16-pixel font: the page scales them with its text."""

import base64
import io
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from somlab.arrays import Floats, Ints
from somlab.lessons.controls import Box
from somlab.lessons.scene import Cell, Plot, Table, Trace
from somlab.plots import theme

INK, MUTED, RULE, ACCENT = theme.LIGHT.ink, theme.LIGHT.muted, theme.LIGHT.rule, theme.LIGHT.accent
GRAY = "#aab1bd"
color = theme.segment_color

Axis = str | dict[str, Any]


def _scatter(points: ArrayLike, mode: str, **style: Any) -> Trace:
    places = np.atleast_2d(np.asarray(points, dtype=float)) if np.size(points) else np.empty((0, 2))
    kind = "scatter3d" if places.shape[1] == 3 else "scatter"
    return {"type": kind, "mode": mode, "hoverinfo": "skip", **dict(zip("xyz", places.T, strict=False)), **style}


def _paint(colors: str | ArrayLike) -> dict[str, Any]:
    """Marker colours from one colour, a colour each, or a segment number each."""
    given = np.asarray(colors)
    if given.dtype.kind not in "iu":
        return {"color": colors}
    top = max(int(given.max(initial=0)), 0)
    scale = [[place / (top + 1), color(place - 1)] for place in range(top + 2)]
    return {"color": given, "colorscale": scale, "cmin": -1, "cmax": top}


def dots(points: ArrayLike, colors: str | ArrayLike = GRAY, size: ArrayLike = 7, **marker: Any) -> Trace:
    """A dot at each of `points`. `colors` is one colour, a colour each, or a segment's number each."""
    edge = {"color": "white", "width": 0.6}
    return _scatter(points, "markers", marker={"size": size, "opacity": 1, "line": edge, **_paint(colors), **marker})


def named_dots(points: ArrayLike, names: Iterable[str], colors: str | ArrayLike = INK, size: float = 24) -> Trace:
    """Large dots with a letter on each."""
    fills = [colors] if isinstance(colors, str) else theme.segment_colors(np.ravel(colors))
    font = {"size": 0.58 * size, "weight": 600, "color": theme.ink_on(fills[0])}
    if len(fills) > 1:
        font["color"] = [theme.ink_on(fill) for fill in fills]
    return dots(points, colors, size) | {"mode": "markers+text", "text": list(names), "textfont": font}


def centers(points: ArrayLike, colors: str | ArrayLike | None = None, size: ArrayLike = 17) -> Trace:
    """Diamonds in the segments' colours, which glide from frame to frame."""
    colors = np.arange(len(np.asarray(points))) if colors is None else colors
    return gliding(dots(points, colors, size, symbol="diamond", line={"color": INK, "width": 2}))


def rings(points: ArrayLike, ink: str = INK, size: float = 20) -> Trace:
    """Open circles, to mark some points."""
    return dots(points, "rgba(0,0,0,0)", size, line={"color": ink, "width": 2})


def words(points: ArrayLike, texts: Iterable[str], place: str = "top center", size: float = 14) -> Trace:
    """A text at each of `points`. `place` is one of plotly's text positions."""
    font = {"color": INK, "size": size, "weight": 560, "shadow": ", ".join(["0 0 2px white"] * 5)}
    # An unseen marker holds the text a little way off its point.
    style = {"textposition": place, "textfont": font, "marker": {"size": 5, "opacity": 0}, "cliponaxis": False}
    return _scatter(points, "markers+text", text=list(texts), **style)


def line(points: ArrayLike, ink: str = INK, width: float = 2, dash: str = "solid", **style: Any) -> Trace:
    """A line through `points`, in the colour `ink`."""
    return _scatter(points, "lines", line={"color": ink, "width": width, "dash": dash, "simplify": False}, **style)


def strokes(paths: ArrayLike, ink: str = INK, width: float = 1, dash: str = "solid") -> Trace:
    """Separate lines from an array of (lines, points, coordinates)."""
    paths = np.asarray(paths, dtype=float)
    gaps = np.full((len(paths), 1, paths.shape[2]), np.nan)
    return line(np.concatenate([paths, gaps], axis=1).reshape(-1, paths.shape[2]), ink, width, dash)


def links(starts: ArrayLike, ends: ArrayLike, ink: str = GRAY, width: float = 1.5, dash: str = "solid") -> Trace:
    """A straight line from each start to its end. Either may be one point for all."""
    return strokes(np.stack(np.broadcast_arrays(starts, ends), axis=1), ink, width, dash)


def area(outline: ArrayLike, ink: str, opacity: float = 0.13, width: float = 0) -> Trace:
    """A tinted polygon, with an edge if it has a `width`."""
    return line(outline, ink, width, fill="toself", fillcolor=theme.translucent(ink, opacity))


def regions(points: Floats, box: Box, colors: Ints | None = None) -> list[Trace]:
    """Each centre's part of the plane, tinted: where it is the nearest."""
    from scipy.spatial import Voronoi

    # Four far corners close every region.
    far = 10 * np.ptp(box) * np.array([[-1, -1], [-1, 1], [1, -1], [1, 1]]) + points.mean(axis=0)
    diagram = Voronoi(np.vstack([points, far]))
    traces = []
    for label in np.sort(np.unique(points, axis=0, return_index=True)[1]):
        corners = diagram.vertices[diagram.regions[diagram.point_region[label]]]
        turn = np.arctan2(*(corners - points[label]).T)
        traces.append(area(corners[np.argsort(turn)], color(label if colors is None else colors[label])))
    return traces


def curve(x: ArrayLike, y: ArrayLike, ink: str = ACCENT, size: float = 7) -> Trace:
    """A line with a dot at each value, for a `chart`."""
    trace = line(np.column_stack([x, y]), ink, 2.5)
    return trace | {"mode": "lines+markers", "marker": {"size": size, "color": ink}, "hoverinfo": "x+y"}


def gliding(trace: Trace) -> Trace:
    """Mark a trace to move smoothly between frames. It needs as many points in each."""
    return trace | {"meta": "glide"}


def box_around(points: Floats, margin: float = 0.06) -> Box:
    """The box that holds `points`, with a `margin` that is a share of their range."""
    pad = margin * np.ptp(points, axis=0)
    (left, bottom), (right, top) = points.min(axis=0) - pad, points.max(axis=0) + pad
    return Box(left, right, bottom, top)


def space(
    title: str,
    traces: Sequence[Trace],
    box: Box,
    *,
    ticks: float | None = None,
    images: Sequence[dict[str, Any]] = (),
    drag: Sequence[str] = (),
    click: str | None = None,
) -> Plot:
    """The plane with equal units on both axes, so that distances look right. `ticks` rules it like squared paper."""
    axis: dict[str, Any] = {"constrain": "domain", "zeroline": False, "showline": True, "mirror": True}
    axis |= {"dtick": ticks} if ticks else {"showgrid": False, "showticklabels": False}
    layout = {
        "xaxis": axis | {"range": box[:2]},
        "yaxis": axis | {"range": box[2:], "scaleanchor": "x", "constraintoward": "top"},
        "images": images,
    }
    return Plot(title, traces, layout, drag, click)


def space_3d(title: str, traces: Sequence[Trace], points: Floats) -> Plot:
    """Three dimensions round `points`, which the student can turn."""
    reach = 1.05 * np.abs(points).max()
    wall: dict[str, Any] = {
        "range": [-reach, reach],
        "showticklabels": False,
        "title": {"text": ""},
        "showspikes": False,
    }
    wall |= {"gridcolor": RULE, "zeroline": False}
    view: dict[str, Any] = {
        "aspectmode": "cube",
        "camera": {"eye": {"x": 1.2, "y": 0.45, "z": 1.0}},
        "dragmode": "turntable",
    }
    return Plot(title, traces, {"scene": {f"{name}axis": wall for name in "xyz"} | view, "uirevision": "kept"})


def chart(title: str, traces: Sequence[Trace], x: Axis, y: Axis = "", drag: Sequence[str] = ()) -> Plot:
    """An ordinary chart. Each axis is its title, or plotly's settings for it."""
    x_axis, y_axis = (axis(given) if isinstance(given, str) else given for given in (x, y))
    return Plot(title, traces, {"xaxis": x_axis, "yaxis": y_axis}, drag)


def axis(title: str = "", limits: Sequence[float] | None = None, **settings: Any) -> dict[str, Any]:
    """The settings of one axis of a `chart`."""
    return {"title": {"text": title}, "zeroline": False, **({"range": limits} if limits else {}), **settings}


def bars(
    title: str, names: Sequence[str], values: ArrayLike, colors: str | Sequence[str], texts: Iterable[str], most: float
) -> Plot:
    """Horizontal bars from 0 to `most`, each with its value written beside it."""
    trace: Trace = {
        "type": "bar",
        "orientation": "h",
        "x": np.asarray(values),
        "y": list(names),
        "marker": {"color": colors},
    }
    trace |= {"text": list(texts), "textposition": "outside", "cliponaxis": False, "hoverinfo": "skip"}
    names_axis = axis(autorange="reversed", type="category", ticksuffix="  ")
    return chart(title, [trace], axis(limits=[0, 1.22 * most], visible=False), names_axis)


def counts_table(title: str, counts: Ints, classes: Sequence[str]) -> Table:
    """(clusters, classes) counts with a column for each cluster, whose largest count is marked."""
    columns = [
        [Cell(str(n), color(label)) if n == row.max() else str(n) for n in row] for label, row in enumerate(counts)
    ]
    header = ["", *(f"Cluster {label + 1}" for label in range(len(counts)))]
    return Table(title, header, list(zip(classes, *columns, strict=True)))


def image(source: str, box: Box, **settings: Any) -> dict[str, Any]:
    """An image that fills `box`, under the traces."""
    place = {"x": box.left, "y": box.top, "sizex": box.right - box.left, "sizey": box.top - box.bottom}
    return {"source": source, "xref": "x", "yref": "y", "sizing": "stretch", "layer": "below", **place, **settings}


def encode(pixels: ArrayLike, kind: str = "png") -> str:
    """(height, width, 3) levels from 0 to 255, as a data URI."""
    from PIL import Image

    file = io.BytesIO()
    Image.fromarray(np.rint(pixels).astype(np.uint8)).save(file, kind, quality=90, compress_level=3)
    return f"data:image/{kind};base64,{base64.b64encode(file.getvalue()).decode()}"
