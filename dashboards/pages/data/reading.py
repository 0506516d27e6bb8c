"""How the file was read, with an override for each decision."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, State, ctx, html

from somlab import phrases
from somlab.table.choices import COLUMN_OPTIONS
from somlab.table.table import DATE_ORDERS, SEPARATORS

from ... import ui
from ...visitor import Visitor, current

_ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1251", "cp1250", "cp1253", "cp1254", "mac-roman", "gb18030", "shift_jis")
_TITLES = {
    "encoding": "Encoding",
    "separator": "Separator",
    "decimal": "Decimal mark",
    "header_row": "Header row",
    "sheet": "Sheet",
    "date_order": "Date order",
}
_CHOICES = {
    "encoding": {name: name for name in _ENCODINGS},
    "separator": {mark: word for word, mark in SEPARATORS.items()},
    "decimal": {".": "point", ",": "comma"},
    "header_row": {"0": "none"} | {str(row): str(row) for row in range(1, 31)},
    "date_order": DATE_ORDERS,
}
_OF_CELLS = ("decimal", "date_order")  # these leave the columns as they are


def card(visitor: Visitor) -> html.Section:
    state, table = visitor.state, visitor.state.table
    if table is None:
        return ui.card(
            *_controls(visitor),
            title="How to read the file",
            reading="If the file is sound, one of these guesses is wrong: set it, and read the file again.",
        )
    size = f"{table.name}: {phrases.count(len(table), 'row')} and {phrases.count(table.frame.width, 'column')}"
    is_file = table.reading.format != "frame"
    can_change = is_file and state.source is not None and state.model is None
    decisions = "; ".join(f"{title}: {word}" for title, word in table.reading.describe().items())
    return ui.card(
        *(_controls(visitor) if can_change else [html.P(decisions, className="small")] if is_file else []),
        html.Ul(
            [html.Li(note, className="warn" if "doubt" in note else "") for note in table.notes],
            className="data-notes",
            tabIndex=0,
        )
        if table.notes
        else None,
        title="How the file was read" if is_file else "Where the table came from",
        reading=f"{size}, from {table.reading.format}." if is_file else f"{size}.",
    )


def register(app: Dash) -> None:
    @app.callback(Input("data-read", "n_clicks"), State({"data-reading": ALL}, "value"), prevent_initial_call=True)
    def read_again(clicks: int | None, _: Any) -> None:
        if not clicks:
            return
        visitor = current()
        state, before = visitor.state, _overrides(visitor)
        chosen = {control["id"]["data-reading"]: control.get("value") for control in ctx.states_list[0]}
        reading = {key: int(value) if key == "header_row" else value for key, value in chosen.items() if value}
        same_columns = all(reading.get(key) == before.get(key) for key in chosen if key not in _OF_CELLS)
        options = {name: value for name, value in state.options.items() if same_columns or name not in COLUMN_OPTIONS}
        visitor.open(state.source, state.table.name if state.table else before["name"], reading, **options)


def _overrides(visitor: Visitor) -> dict[str, Any]:
    state = visitor.state
    return dict(state.reading if state.table is None else state.table.overrides)


def _controls(visitor: Visitor) -> list[Any]:
    table, overrides = visitor.state.table, _overrides(visitor)
    found = table.reading.describe() if table is not None else {}
    choices = _CHOICES | {"sheet": {name: name for name in table.reading.sheets} if table is not None else {}}
    fields: list[Any] = []
    for key, title in _TITLES.items():
        if table is not None and title not in found and key not in _OF_CELLS:
            continue
        given = "" if overrides.get(key) is None else str(overrides[key])
        common: dict[str, Any] = {"id": {"data-reading": key}, "label": title, "value": given, "size": "xs"}
        if not choices[key]:
            fields.append(dmc.TextInput(placeholder="Auto", **common))
            continue
        guess = f"Auto: {found[title]}" if title in found and not given else "Auto"
        labels = {"": guess} | ({given: given} if given else {}) | choices[key]
        data: Any = [{"value": value, "label": label} for value, label in labels.items()]
        fields.append(dmc.Select(data=data, allowDeselect=False, **common))
    button = dmc.Button("Read again", id="data-read", size="xs", variant="filled" if table is None else "default")
    return [html.Div([*fields, button], className="data-fields")]
