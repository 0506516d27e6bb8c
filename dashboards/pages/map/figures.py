"""The two figures of the Map page, and the controls that colour and order them."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, html, no_update

from somlab import phrases, plots
from somlab.plots.study_maps import MOST_PLANES

from ... import ui
from ...base import is_dark, page_width
from ...visitor import Visitor, current
from . import settings

if TYPE_CHECKING:
    from somlab.study import Study

FOLDS = json.dumps("folds")
_BESIDE = 320 + 14 + 34  # the side panel, the gap and a card's padding, as in map.css
_CONTROLS = ("map-color", "map-partition", "map-order", "map-source", "map-sheet")
_ORDERS = {"separation": "Most telling first", "likeness": "Alike together", "table": "As in the table"}
_SOURCES = {"auto": "Prototypes", "rows": "Each cell's own rows"}


def maps_card(visitor: Visitor) -> html.Section:
    study = visitor.study
    cell = "hexagon" if study.grid.hexagonal else "square"
    reading = (
        f"Each {cell} is a cell of similar rows, and neighbouring cells are alike. "
        "Every picture here is this same map, coloured another way."
    )
    color_by = dmc.Select(
        id="map-color",
        data=_colorings(study),
        value=_coloring(visitor),
        searchable=True,
        allowDeselect=False,
        maxDropdownHeight=380,
        comboboxProps={"width": 260, "position": "bottom-start"},
        size="xs",
        w=150,
    )
    controls = [ui.labeled("Colour by", color_by), *settings.controls(visitor), ui.image_buttons("map")]
    figure = html.Div(_maps(visitor), id="map-maps")
    return ui.card(figure, title="The map", reading=reading, controls=controls, className="figure")


def planes_card(visitor: Visitor) -> html.Section:
    n_planes = len(visitor.study.placement.columns)
    reading: list[Any] = [
        "Yellow is high, dark blue is low, and white lines part the segments. A column with ",
        html.Abbr("clear areas", title="Like colours lie together far more than by chance (Moran's I)."),
        " and much ",
        html.Abbr("explained", title="The share of the column's variance that lies between cells."),
        " sorts the rows well.",
    ]
    controls = [
        ui.labeled("Order", _select("map-order", _ORDERS, visitor, 150)),
        ui.labeled("Values", _select("map-source", _SOURCES, visitor, 160)),
        ui.image_buttons("planes"),
    ]
    n_pages = -(-n_planes // MOST_PLANES)
    pager = dmc.Pagination(id="map-sheet", total=n_pages, value=_sheet(visitor), size="sm")
    foot = html.Div([pager, phrases.count(n_planes, "column")], className="toolbar muted small", hidden=n_pages < 2)
    figure = html.Div(_planes(visitor), id="map-planes")
    title = "Planes: each column on the map"
    return ui.card(figure, foot, title=title, reading=reading, controls=controls, className="figure")


def register(app: Dash) -> None:
    @app.callback(
        Output("map-maps", "children"),
        Output("map-planes", "children"),
        *(Input(name, "value") for name in _CONTROLS),
        prevent_initial_call=True,
    )
    def redraw(*given: Any) -> tuple[Any, Any]:
        visitor, values = current(), dict(zip(_CONTROLS, given, strict=True))
        changed = {name for name, value in values.items() if visitor.choices.get(name) != value}
        visitor.choices.update(values)
        maps = _maps(visitor) if changed & {"map-color", "map-partition", "map-source"} else no_update
        return maps, _planes(visitor) if changed - {"map-color"} else no_update


def chosen_partition(visitor: Visitor) -> str | None:
    return _chosen(visitor, "map-partition", visitor.study.partitions)


def _maps(visitor: Visitor) -> Any:
    study, wanted = visitor.study, json.loads(_coloring(visitor))
    source = _chosen(visitor, "map-source", _SOURCES)
    color_by = wanted if isinstance(wanted, str) else study.plane(wanted[0], source, wanted[1])
    keys = list(study.partitions)[:2]
    if (key := chosen_partition(visitor)) and key not in keys:
        keys[-1] = key
    figure = plots.maps(study, color_by, keys, width=page_width() - _BESIDE, dark=is_dark())
    return ui.graph(figure.update_layout(hovermode=False))  # the linked hover does it, on all panels at once


def _planes(visitor: Visitor) -> Any:
    study, key = visitor.study, chosen_partition(visitor)
    order, source = _chosen(visitor, "map-order", _ORDERS), _chosen(visitor, "map-source", _SOURCES)
    start = (_sheet(visitor) - 1) * MOST_PLANES
    columns = [plane.column for plane in study.planes(order, source, key)[start : start + MOST_PLANES]]
    figure = plots.planes(study, columns, source=source, key=key, width=page_width() - _BESIDE, dark=is_dark())
    return ui.graph(figure.update_layout(hovermode=False))


def _colorings(study: Study) -> list[dict[str, Any]]:
    from somlab.study import LAYERS

    columns = study.placement.columns
    groups: dict[str, list[tuple[Any, str]]] = {
        "The map itself": [(name, title) for name, (title, _) in LAYERS.items()],
        "A column": [([name, None], name) for name in columns],
        "One level of a category": [
            ([name, level], f"{name}: {level}")
            for name, column in columns.items()
            for level in getattr(column, "levels", ())
        ],
    }
    return [
        {"group": group, "items": [{"value": json.dumps(value), "label": label} for value, label in items]}
        for group, items in groups.items()
        if items
    ]


def _coloring(visitor: Visitor) -> str:
    return _chosen(
        visitor, "map-color", [item["value"] for group in _colorings(visitor.study) for item in group["items"]]
    )


def _sheet(visitor: Visitor) -> int:
    return _chosen(visitor, "map-sheet", range(1, 1 - (-len(visitor.study.placement.columns) // MOST_PLANES)))


def _chosen(visitor: Visitor, name: str, options: Any) -> Any:
    """What the visitor last chose if that is still on offer, or else the first option."""
    if visitor.choices.get(name) not in list(options):
        visitor.choices[name] = next(iter(options), None)
    return visitor.choices[name]


def _select(name: str, options: dict[str, str], visitor: Visitor, width: int) -> dmc.Select:
    data: Any = [{"value": value, "label": label} for value, label in options.items()]
    return dmc.Select(
        id=name, data=data, value=_chosen(visitor, name, options), allowDeselect=False, size="xs", w=width
    )
