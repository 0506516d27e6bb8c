"""The parts that pages are made of. They need no callbacks of the page's own."""

import re
from collections.abc import Callable
from typing import Any

import dash_mantine_components as dmc
import plotly.graph_objects as go
from dash import dcc, html

from somlab.plots import theme

from .base import icon
from .visitor import current


def attributes(**values: Any) -> dict[str, Any]:
    """HTML attributes with hyphens: `attributes(aria_label="Undo")`."""
    return {name.replace("_", "-"): value for name, value in values.items()}


def card(
    *children: Any, title: Any = None, reading: Any = None, controls: Any = (), className: str = ""
) -> html.Section:
    """A box with a title, a line on how to read it, and small controls at its top right."""
    controls = list(controls) if isinstance(controls, list | tuple) else [controls]
    head = (
        [html.Div([*([html.H2(title)] if title else []), *controls], className="card-head")]
        if title or controls
        else []
    )
    line = [html.P(reading, className="reading")] if reading else []
    return html.Section([*head, *line, *children], className=f"card {className}".strip())


def graph(figure: go.Figure, id: Any = None, **props: Any) -> dcc.Graph:
    """A figure as wide as its container. One of cells keeps its proportions; any other keeps its `layout.height`."""
    layout = figure.layout
    config: Any = theme.CONFIG
    style: dict[str, Any] = {"height": layout.height or 340}
    if isinstance(layout.meta, dict) and "cells" in layout.meta:
        proportions = {"aspectRatio": f"{layout.width} / {layout.height}", "maxWidth": 1.7 * layout.width}
        style, config = {**proportions, "height": "auto", "margin": "0 auto"}, {**config, "doubleClick": False}
    return dcc.Graph(figure=figure, config=config, responsive=True, style=style, **({"id": id} if id else {}), **props)


def image_buttons(name: str) -> html.Span:
    """Save the graph of the surrounding element of class "figure"."""
    stem = re.sub(r"\W+", "-", name.lower()).strip("-") or "figure"
    buttons = [
        html.Button(
            kind.upper(),
            className="quiet",
            title=f"Save this figure as {kind.upper()}",
            **attributes(data_image=kind, data_name=stem),
        )
        for kind in ("png", "svg")
    ]
    return html.Span([icon("download"), *buttons], className="saving")


def figure(
    figure: go.Figure, title: str, reading: Any, *below: Any, id: Any = None, controls: Any = (), **props: Any
) -> html.Section:
    """A card with a figure, its one line on how to read it, and buttons that save it. `id` is the graph's."""
    controls = [*(controls if isinstance(controls, list | tuple) else [controls]), image_buttons(title)]
    return card(graph(figure, id, **props), *below, title=title, reading=reading, controls=controls, className="figure")


def linked(*children: Any, id: str, select: bool = False, selected: Any = (), className: str = "stack") -> html.Div:
    """Link hover, and with `select` also selection, across the figures of cells inside.

    Callbacks can take `Input(id, "data-hovered")`, and read or set "data-selected". See `parse_cells`.
    """
    data = attributes(data_cells="select" if select else "hover", data_selected=join_cells(selected), data_hovered="")
    return html.Div(list(children), id=id, className=className, **data)


def parse_cells(text: str | None, n_cells: int) -> list[int]:
    return [cell for cell in map(int, re.findall(r"\d{1,9}", text or "")) if cell < n_cells]


def join_cells(cells: Any) -> str:
    return ",".join(map(str, cells))


def message(title: str, text: Any = None, *actions: Any) -> html.Div:
    """In place of content: what is missing or wrong, and what to do about it."""
    parts = [html.H2(title), html.P(text), html.Div(list(actions), className="toolbar")]
    return html.Div(parts, className="state")


def labeled(label: str, control: Any, tip: str | None = None) -> html.Label:
    """A small control with its label on the left, for a card's head."""
    return html.Label([label, control], className="labeled", title=tip)


def swatch(slot: int) -> html.Span:
    """A small hexagon in a segment's colour."""
    return html.Span(className="swatch", style={"background": theme.segment_color(slot)})


def download(label: str, filename: str, make: Callable[[], bytes | str], key: str = "", **props: Any) -> dmc.Button:
    """A button that saves what `make()` returns. `key` tells apart two buttons with one `filename`."""
    current().offers[f"file:{key}{filename}"] = make
    data = attributes(data_download=f"{key}{filename}", data_name=filename)
    return dmc.Button(label, leftSection=icon("download"), **{"variant": "default", "size": "xs", **props}, **data)
