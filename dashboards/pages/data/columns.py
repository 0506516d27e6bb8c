"""The table of columns. An edit shows its effect on the preparation at once, and on the map after retraining."""

from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, Output, ctx, html, no_update, remount

from somlab import phrases
from somlab.errors import InputError
from somlab.table import read_table
from somlab.table.choices import COLUMN_OPTIONS
from somlab.table.summary import ColumnSummary, summarize_columns

from ... import ui
from ...base import icon
from ...visitor import Visitor, current
from . import column_rows
from .draft import Draft, edited, keep, settled

_PAGE = 40
_READING = (
    "Features build the map. Describe-only columns are coloured and profiled, but never trained on. "
    "Say is a feature's share of the distances between rows."
)


def card(visitor: Visitor) -> html.Section:
    n_columns = len(_names(visitor, ""))
    paging = [
        dmc.TextInput(id="data-find", placeholder="Find a column", leftSection=icon("search"), size="xs", debounce=250),
        dmc.Pagination(id="data-page", total=-(-n_columns // _PAGE), value=1, size="sm"),
    ]
    head = html.Thead(html.Tr([html.Th(title, scope="col") for title in column_rows.HEADINGS]))
    is_locked = visitor.state.model is not None
    buttons = [
        dmc.Button("Back to the guesses", id="data-guess", variant="subtle", color="gray", size="xs"),
        dmc.Button("Discard", id="data-discard", variant="default", size="xs"),
        dmc.Button("Retrain", id="data-retrain", size="xs"),
    ]
    return ui.card(
        html.Table([head, html.Tbody(_rows(visitor, "", 1), id="data-rows")], className="data-columns"),
        html.Ul(_notes(edited(visitor)), id="data-notes", className="data-notes"),
        html.Div(
            [html.Div(_status(visitor), id="data-status", role="status"), *([] if is_locked else buttons)],
            className="toolbar data-actions",
        ),
        title="Columns",
        reading=_READING,
        controls=html.Div(paging, className="toolbar") if n_columns > _PAGE else (),
    )


def register(app: Dash) -> None:
    controls = {"data-choice": ALL, "column": ALL}

    @app.callback(
        Output("data-rows", "children"),
        Output("data-page", "total"),
        Output("data-page", "value"),
        Input("data-find", "value"),
        Input("data-page", "value"),
        prevent_initial_call=True,
    )
    def turn_page(wanted: str | None, page: int) -> tuple[Any, ...]:
        visitor, page = current(), page if ctx.triggered_id == "data-page" else 1
        n_pages = -(-len(_names(visitor, wanted or "")) // _PAGE)
        return [remount(row) for row in _rows(visitor, wanted or "", page)], n_pages, page

    @app.callback(
        Output(controls, "value"),
        Output(controls, "disabled"),
        Output({"data-shown": ALL, "column": ALL}, "children"),
        Output({"data-row": ALL}, "className"),
        Output("data-notes", "children"),
        Output("data-status", "children"),
        Input(controls, "value"),
        Input("data-guess", "n_clicks"),
        Input("data-discard", "n_clicks"),
        Input("data-retrain", "n_clicks"),
        prevent_initial_call=True,
    )
    def edit(*_: Any) -> Any:
        visitor = current()
        names = visitor.table.frame.columns
        pressed = {id for id in ctx.triggered_prop_ids.values() if isinstance(id, str)}
        touched = [id for id in ctx.triggered_prop_ids.values() if not isinstance(id, str)]
        values = [(names[c["id"]["column"]], c["id"]["data-choice"], c.get("value")) for c in ctx.inputs_list[0]]
        # A weight is sent as its field loses focus, so it may arrive together with the click that took the focus.
        edits = [
            (name, field, value)
            for (name, field, value), control in zip(values, ctx.inputs_list[0], strict=True)
            if control["id"] in touched or (field == "weight" and "data-retrain" in pressed)
        ]
        with visitor.lock:
            before = edited(visitor)
            is_valid = _apply(visitor, edits)
        if "data-discard" in pressed:
            keep(visitor, None)
        elif "data-guess" in pressed:
            keep(visitor, _guesses(visitor))
        elif "data-retrain" in pressed and is_valid:
            _retrain(visitor)
        draft = edited(visitor)
        if draft is before and is_valid:
            return no_update

        on_page = _summaries(draft, list(dict.fromkeys(name for name, _, _ in values)))
        most, changed = max(draft.preparation.influence.values(), default=0), _changed(visitor)
        shown = {name: column_rows.shown(summary, most) for name, summary in on_page.items()}
        return (
            [
                no_update if draft.choices(name)[field] == value else draft.choices(name)[field]
                for name, field, value in values
            ],
            [not column_rows.applies(field, draft.choices(name)) for name, field, _ in values],
            [shown[names[cell["id"]["column"]]][cell["id"]["data-shown"]] for cell in ctx.outputs_list[2]],
            [column_rows.row_class(summary, name in changed) for name, summary in on_page.items()],
            _notes(draft),
            _status(visitor),
        )


def _apply(visitor: Visitor, edits: list[tuple[str, str, Any]]) -> bool:
    """Whether all the edits could be made. The visitor is told of one that could not."""
    try:
        for name, field, value in edits:
            draft = edited(visitor)
            if value != draft.choices(name)[field] and column_rows.applies(field, draft.choices(name)):
                keep(visitor, draft.choosing(name, **{field: value}))
    except InputError as error:
        visitor.say(str(error), "error")
        return False
    return True


def _guesses(visitor: Visitor) -> Draft:
    table = visitor.table
    if not table.overrides.get("kinds") or visitor.state.source is None or table.reading.format == "frame":
        return Draft.of(table, {})
    reading = {key: value for key, value in table.overrides.items() if key != "kinds"}
    found = read_table(visitor.state.source, **reading).kinds
    return Draft.of(table, {"kinds": {name: kind for name, kind in found.items() if kind != table.kinds[name]}})


def _retrain(visitor: Visitor) -> None:
    draft = edited(visitor)
    if draft.problem:
        raise InputError(draft.problem)
    visitor.retrain(**{name: draft.options.get(name) for name in COLUMN_OPTIONS})


def _names(visitor: Visitor, wanted: str) -> list[str]:
    known = edited(visitor).preparation.roles
    return [name for name in visitor.table.frame.columns if name in known and wanted.casefold() in name.casefold()]


def _summaries(draft: Draft, names: list[str]) -> dict[str, ColumnSummary]:
    part = replace(draft.table, frame=draft.table.frame[:, names])
    return {summary.name: summary for summary in summarize_columns(part, draft.preparation)}


def _rows(visitor: Visitor, wanted: str, page: int) -> list[html.Tr]:
    draft, changed, is_locked = edited(visitor), _changed(visitor), visitor.state.model is not None
    most = max(draft.preparation.influence.values(), default=0)
    names = _names(visitor, wanted)[(page - 1) * _PAGE : page * _PAGE]
    if not names:
        return [
            html.Tr(html.Td("No column has that in its name.", colSpan=len(column_rows.HEADINGS), className="muted"))
        ]
    return [
        column_rows.row(draft.table.frame.get_column_index(name), summary, draft, name in changed, is_locked, most)
        for name, summary in _summaries(draft, names).items()
    ]


def _changed(visitor: Visitor) -> list[str]:
    before, after = settled(visitor), edited(visitor)
    return [name for name in after.preparation.roles if after.choices(name) != before.choices(name)]


def _notes(draft: Draft) -> list[html.Li]:
    return [html.Li(note) for note in (*draft.preparation.notes, *draft.preparation.remarks(draft.table.frame)[:20])]


def _status(visitor: Visitor) -> list[Any]:
    draft = edited(visitor)
    roles = list(draft.preparation.roles.values())
    tally = f"{phrases.count(roles.count('feature'), 'feature')}, {roles.count('describe')} describe-only, "
    tally += f"{roles.count('ignored')} ignored. "
    if visitor.state.model is not None:
        return [tally, "The saved model settles how each column is prepared."]
    if draft.problem:
        return [tally, html.B("Make at least one column a feature.", className="bad")]
    if changed := _changed(visitor):
        return [
            tally,
            html.B(f"Changed, and not yet on the map: {phrases.listing(changed, 4)}.", className="data-pending"),
        ]
    return [tally]
