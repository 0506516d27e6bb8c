"""The two figures of the Map page, and the controls that colour and order them."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from dash import html

from somlab import phrases, plots

from ... import ui
from ...choices import Choice
from ...visitor import Visitor
from .. import partitions
from . import settings

if TYPE_CHECKING:
    from somlab.study import Study

COLOR = Choice("map: colour", "")
_ORDER, _SOURCE, _SHEET = Choice("map: order", ""), Choice("map: values", ""), Choice("map: sheet", 0)
_ORDERS = {"separation": "Most telling first", "likeness": "Alike together", "table": "As in the table"}
_SOURCES = {"auto": "Prototypes", "rows": "Each cell's own rows"}
BESIDE = 320 + 14 + ui.CARD_PADDING  # the side panel, the gap and a card's padding, as in map.css
_MOST_NAMED_ROWS = 20_000  # past this, each cell shows a few ids of dozens


def coloring(**wanted: str) -> str:
    """A value of `COLOR`: a `layer` with any `labels`, or a `column` with any `level`."""
    return json.dumps(wanted)


def maps_card(visitor: Visitor) -> html.Section:
    study, parts = visitor.study, visitor.parts
    cell = "hexagon" if study.grid.hexagonal else "square"
    reading = (
        f"Each {cell} is a cell of similar {study.noun}, and neighbouring cells are alike. "
        "Every picture here is this same map, coloured another way."
    )
    colorings = parts.keep("colorings", lambda: _colorings(study))
    color = COLOR.among(visitor, ui.values(colorings))
    color_by = parts.part(
        "color by", lambda: ui.choice_select(visitor, COLOR, colorings, "Colour by", id="map-color"), color
    )
    given = color, _SOURCE.among(visitor, _SOURCES), partitions.shown(visitor)
    drawn = html.Div(parts.part("maps", lambda: _maps(visitor, *given), given), id="map-maps")
    controls = [ui.labeled("Colour by", color_by), *settings.controls(visitor)]
    return ui.figure(drawn, "The map", reading, controls=controls)


def planes_card(visitor: Visitor) -> html.Section:
    n_planes = len(visitor.study.columns)
    reading: list[Any] = [
        "Yellow is high, dark purple is low, and white lines part the segments. A column with ",
        html.Abbr("clear areas", title="Like colours lie together far more than by chance (Moran's I)."),
        " and much ",
        html.Abbr("explained", title="The share of the column's variance that lies between cells."),
        " sorts the rows well.",
    ]
    controls = [
        ui.labeled("Order", ui.choice_select(visitor, _ORDER, _ORDERS, "Order", id="map-order")),
        ui.labeled("Values", ui.choice_select(visitor, _SOURCE, _SOURCES, "Values", id="map-source")),
    ]
    n_sheets = -(-n_planes // plots.MOST_PLANES)
    start = _SHEET.among(visitor, range(n_sheets)) * plots.MOST_PLANES
    sheet = slice(start, start + plots.MOST_PLANES)
    given = sheet, _ORDER.among(visitor, _ORDERS), _SOURCE.among(visitor, _SOURCES), partitions.shown(visitor)
    drawn = html.Div(visitor.parts.part("planes", lambda: _planes(visitor, *given), given), id="map-planes")
    pager = ui.pager(visitor, _SHEET, n_sheets)
    foot = pager and html.Div([pager, phrases.count(n_planes, "column")], className="toolbar muted small")
    return ui.figure(drawn, "Planes: each column on the map", reading, foot, controls=controls)


def _maps(visitor: Visitor, color: str, source: str, key: str | None) -> Any:
    study, wanted = visitor.study, json.loads(color)
    color_by = wanted["layer"] if "layer" in wanted else study.plane(source=source, **wanted)
    keys = list(dict.fromkeys([*list(study.partitions)[:2], *filter(None, [key])]))
    look: dict[str, Any] = {"width": visitor.width - BESIDE, "dark": visitor.dark}
    figure = plots.maps(study, color_by, keys, borders=key, labels=wanted.get("labels"), **look)
    return ui.cells_graph(figure)


def _planes(visitor: Visitor, sheet: slice, order: str, source: str, key: str | None) -> Any:
    study = visitor.study
    columns = [str(plane.column) for plane in study.planes(order, source, key)[sheet]]
    figure = plots.planes(study, columns, source=source, key=key, width=visitor.width - BESIDE, dark=visitor.dark)
    return ui.cells_graph(figure)


def _colorings(study: Study) -> ui.Options:
    from somlab.study import LAYERS

    categories = {name: column for name, column in study.columns.items() if column.kind == "category"}
    glyphs = {coloring(layer=name): title for name, title in plots.GLYPHS.items() if name not in ("pies", "labels")}
    glyphs |= {coloring(layer="pies"): "Pies of the segments"} if study.partitions else {}
    glyphs |= {coloring(layer="pies", labels=name): f"Pies of {one.label}" for name, one in categories.items()}
    named = {name: one.label for name, one in categories.items()}
    if (id := study.preparation.id) in study.table.frame.columns and study.n_rows <= _MOST_NAMED_ROWS:
        named = {str(id): str(id)} | named
    glyphs |= {coloring(layer="labels", labels=name): f"Labels from {label}" for name, label in named.items()}
    return {
        "The map itself": {coloring(layer=name): title for name, (title, _) in LAYERS.items()},
        "Glyphs": glyphs,
        "A column": {coloring(column=name): column.label for name, column in study.columns.items()},
        "One level of a category": {
            coloring(column=name, level=level): f"{column.label}: {level}"
            for name, column in categories.items()
            for level in getattr(column, "levels", ())
        },
    }
