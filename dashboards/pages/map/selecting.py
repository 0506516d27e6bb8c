"""Turns clicks, segments, filters and ids into the selection, and shows its profile and rows."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update, set_props

from somlab import phrases

from ... import ui
from ...rows import export_buttons, rows_grid
from ...visitor import Visitor, current
from . import profile
from .figures import chosen_partition
from .group import Group, Selection


def profile_box(visitor: Visitor, selection: Selection) -> html.Div:
    box = html.Div(profile.card(visitor.study, selection), id="map-profile", **ui.attributes(aria_live="polite"))
    return html.Div(
        [
            box,
            dcc.Store(id="map-request"),
            dcc.Store(id="map-listed"),
            dcc.Store(id="map-group", data=repr(selection.group)),
        ]
    )


def register(app: Dash) -> None:
    @app.callback(
        Output("map-profile", "children"),
        Output("map-cells", "data-selected"),
        Output("map-group", "data"),
        Input("map-cells", "data-selected"),
        Input("map-request", "data"),
        prevent_initial_call=True,
    )
    def choose(marked: str | None, request: dict[str, Any] | None) -> tuple[Any, ...]:
        visitor = current()
        study, before = visitor.study, Selection.of(visitor)
        request = (request if ctx.triggered_id == "map-request" else None) or {}
        if request:
            selection = _answer(visitor, before, request)
            marked = ui.join_cells(selection.group.outline(study))
        else:
            cells = tuple(ui.parse_cells(marked, study.grid.n_cells))
            selection = replace(before, group=Group(cells, filter=before.group.filter) if cells else Group())
        content = profile.card(study, selection)
        selection.remember(visitor)
        if before.group.filter and not selection.group.filter and request.get("do") != "filter":
            set_props("map-filter-column", {"value": None})
        return content, marked if request else no_update, repr(selection.group)

    # The grid is slow to build, so it waits until the profile has been painted.
    app.clientside_callback(
        "(group) => somlab.afterPaint(group)", Output("map-listed", "data"), Input("map-group", "data")
    )

    @app.callback(Output("map-rows", "children"), Input("map-listed", "data"), prevent_initial_call=True)
    def show_rows(_: str) -> Any:
        visitor = current()
        return _rows_card(visitor, Selection.of(visitor).group)

    @app.callback(
        Output("map-request", "data"),
        Input({"map-filter": ALL}, "value"),
        State("map-filter-column", "value"),
        prevent_initial_call=True,
    )
    def ask_for_filter(values: list[Any], column: str | None) -> Any:
        wanted = _filter(column, values)
        return (
            no_update
            if wanted == Selection.of(current()).group.filter
            else {"do": "filter", "column": column, "values": values}
        )


def _filter(column: str | None, values: list[Any]) -> tuple[str, Any] | None:
    """From a category's one list of levels, or a number's two ends."""
    given = [None if value in ("", []) else value for value in values]
    if column is None or all(value is None for value in given):
        return None
    return column, given[0] if len(given) == 1 else tuple(given)


def _answer(visitor: Visitor, selection: Selection, request: dict[str, Any]) -> Selection:
    """`request` comes from a button or a field with `data-do`: see map.js."""
    study, group, text = visitor.study, selection.group, str(request.get("text", "")).strip()
    match request.get("do"):
        case "segment":
            segment = (str(chosen_partition(visitor)), int(text))
            group = Group(segment=None if segment == group.segment else segment, filter=group.filter)
        case "filter":
            cells = () if group.found is not None else group.cells
            group = Group(cells, group.segment, _filter(request["column"], request["values"]))
        case "find":
            group = Group(found=text) if text else Group()
        case "keep":
            return replace(selection, group=Group(), kept=group)
        case "drop":
            return replace(selection, kept=Group())
        case "clear":
            return Selection(selection.state)
        case "make":
            key = chosen_partition(visitor)
            grown = study.with_cells(key, group.cells, text or None)
            visitor.commit(grown, "new segment")
            partition = grown.partition(key)
            visitor.say(f"{partition.names[-1]} is now a segment of {phrases.count(partition.sizes[-1], 'row')}.")
    return replace(selection, group=group)


def _rows_card(visitor: Visitor, group: Group) -> Any:
    if not group:
        return None
    study = visitor.study
    if group.found is not None:
        frame, rows = study.find(group.found, profile.SIMILAR_ROWS).frame, None
        title, reading = f"{group.found} and the rows most like it", "The row itself comes first, then the nearest."
    else:
        if "map-assignments" not in visitor.offers:
            visitor.offers["map-assignments"] = study.assignments()
        frame, rows = visitor.offers["map-assignments"], group.rows(study)
        title, reading = "The selected rows", "Click a heading to sort. Each row's cell and segments are on the right."
    buttons = export_buttons("selection", frame, rows)
    return ui.card(rows_grid("selection", frame, rows), title=title, reading=reading, controls=buttons)
