"""How the file was read, with an override for each decision."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from dash import html

from somlab import phrases
from somlab.table import Table
from somlab.table.table import DATE_ORDERS, SEPARATORS

from ... import steps, ui
from ...actions import Action, action
from ...choices import Choice
from ...visitor import Visitor
from ..partitions import whole_number

_TYPED: Choice[dict[str, Any]] = Choice("data: reading", {})
_ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1251", "cp1250", "cp1253", "cp1254", "mac-roman", "gb18030", "shift_jis")
_TITLES = {
    "encoding": "Encoding",
    "separator": "Separator",
    "decimal": "Decimal mark",
    "header_row": "Header row",
    "sheet": "Sheet",
    "date_order": "Date order",
}
_SUGGESTED = {"encoding": _ENCODINGS, "separator": SEPARATORS}
_ALWAYS = ("decimal", "date_order")  # a file's own types can hold numbers and dates as text


@action()
def set_reading(visitor: Visitor, name: str, value: str) -> None:
    _TYPED.set(visitor, with_override(_TYPED.of(visitor), name, value))


@action(waits=True)
def read_again(visitor: Visitor) -> None:
    state = visitor.state.again(reading={name: one for name, one in _wanted(visitor).items() if one is not None})
    visitor.begin("Reading again", partial(steps.build, state), partial(_TYPED.reset, visitor))


def card(visitor: Visitor) -> html.Section:
    state, table = visitor.state, visitor.state.table
    again = ui.button("Read again", read_again.given(), "filled" if state.problem else "plain", id="data-read")
    form = html.Div(
        [*fields(None if state.log else table, _wanted(visitor), set_reading), again], className="data-fields"
    )
    if table is None:
        reading = "If the file is sound, one of these guesses is wrong: set it, and read the file again."
        return ui.card(form, title="How to read the file", reading=reading)
    size = f"{table.name}: {phrases.count(len(table), 'row')} and {phrases.count(table.frame.width, 'column')}"
    is_file = state.source is not None and state.source.is_file
    return ui.card(
        form if is_file else None,
        ui.notes_list(table.remarks),
        title="How the file was read" if is_file else "Where the table came from",
        reading=f"{size}." if table.reading.format == "frame" else f"{size}, from {table.reading.format}.",
    )


def with_override(reading: Mapping[str, Any], name: str, typed: str) -> dict[str, Any]:
    return {**reading, name: whole_number(typed, "The header row") if name == "header_row" else typed or None}


def fields(table: Table | None, reading: Mapping[str, Any], change: Action) -> list[Any]:
    """A control for each decision that was made in reading `table`, or for all of them. `change` takes its `name`."""
    found = table.reading.describe() if table is not None else {}
    menus = {"decimal": {".": "point", ",": "comma"}, "date_order": DATE_ORDERS}
    if table is not None:
        menus["sheet"] = {name: name for name in table.reading.sheets}
    made = []
    for name, title in _TITLES.items():
        if table is not None and title not in found and name not in _ALWAYS:
            continue
        value, do = reading.get(name), change.given(name=name)
        guess = f"Auto: {found[title]}" if title in found and value is None else "Auto"
        if name in menus:
            control: Any = ui.select(value, {"": guess, **menus[name]}, do, title)
        else:
            suggestions = html.Datalist(
                [html.Option(value=one) for one in _SUGGESTED.get(name, ())], id=f"known-{name}"
            )
            control = html.Span([ui.field(value, do, title, placeholder=guess, list=f"known-{name}"), suggestions])
        made.append(ui.titled(title, control, "Counted from 1, or 0 for none." if name == "header_row" else None))
    return made


def _wanted(visitor: Visitor) -> dict[str, Any]:
    return {**visitor.state.reading, **_TYPED.of(visitor)}
