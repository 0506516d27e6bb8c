"""Turning a purchase log into a table of customers."""

from dataclasses import replace
from functools import partial
from typing import Any

from dash import html

from somlab import phrases
from somlab.errors import InputError
from somlab.table import Table, rfm
from somlab.table.purchases import guess_log_columns, looks_like_log
from somlab.table.purchases.discounts import DISCOUNTS
from somlab.table.rfm import MEASURES

from ... import opening, steps, ui
from ...actions import File, action
from ...choices import Choice
from ...rows import export_buttons, table_file
from ...states import State
from ...visitor import Visitor
from ..partitions import whole_number

_ANSWERS: Choice[dict[str, Any]] = Choice("log", {}, saved=True)
_NUMBERS, _LABELS = ("number",), ("id", "category", "ordered", "text", "number")
_FIELDS = {
    "customer": ("Customer", _LABELS),
    "date": ("Date", ("date",)),
    "invoice": ("Invoice", _LABELS),
    "amount": ("Amount", _NUMBERS),
    "quantity": ("or Quantity", _NUMBERS),
    "price": ("× Unit price", _NUMBERS),
    "discount": ("Discount", _NUMBERS),
    "refund": ("Refunded amount", _NUMBERS),
    "status": ("Order status", _LABELS),
    "currency": ("Currency", _LABELS),
    "category": ("Shares by", _LABELS),
}
_GUESS = "?guess"  # no column's name, and not the "" that says that the log has none
_PITCH = "one row a customer, with recency, frequency, money and tenure."
_PREVIEW_ROWS = 4


@action()
def answer(visitor: Visitor, name: str, value: str) -> None:
    given: Any = None if value == _GUESS or (name not in _FIELDS and not value) else value
    _ANSWERS.set(
        visitor, _ANSWERS.of(visitor) | {name: whole_number(value, "The window") if name == "window" else given}
    )


@action()
def tick_measure(visitor: Visitor, name: str, value: bool) -> None:
    before = _arguments(visitor).get("measures", ())
    _ANSWERS.set(
        visitor, _ANSWERS.of(visitor) | {"measures": [m for m in MEASURES if (value if m == name else m in before)]}
    )


@action(waits=True)
def map_customers(visitor: Visitor) -> None:
    state, arguments = visitor.state.again(log=_arguments(visitor)), _arguments(visitor)
    if visitor.state.log is None:  # the map of the purchases has nothing to pass on
        state = replace(state, options={}, earlier=None)
    log = visitor.state

    def work(progress: Any) -> State:
        return steps.build(replace(state, table=rfm(_log(log), **arguments)), progress)

    visitor.begin("Mapping the customers", work)


@action()
def save_customers(visitor: Visitor, format: str) -> File:
    state, arguments = visitor.state, _arguments(visitor)
    return table_file(visitor, "customers", format, lambda: rfm(_log(state), **arguments).frame)


def is_log(visitor: Visitor) -> bool:
    state = visitor.state
    return state.model is None and (
        state.log is not None or visitor.parts.keep("is log", partial(looks_like_log, visitor.table))
    )


def card(visitor: Visitor) -> html.Section:
    if visitor.state.log is not None:
        title, reading = "Made from a purchase log", "The map shows its customers. Change how they are counted here."
    else:
        title = "This looks like a purchase log"
        reading = f"Each row is a purchase, so the map shows purchases. For a map of customers, turn it into {_PITCH}"
    return ui.card(*_form(visitor, True), title=title, reading=reading, className="data-log")


def folded_card(visitor: Visitor) -> html.Details:
    body: list[Any] = [html.P("A log needs a customer and a date on each line. This table has no dates.")]
    if "date" in visitor.table.kinds.values():
        body = _form(visitor, bool(_ANSWERS.of(visitor)))
    sample = ui.button("Try a sample log", opening.open_sample.given(name="baskets"), id="data-sample-log")
    summary = html.Summary([html.B("Is it a purchase log?"), html.Span(f" Turn it into {_PITCH}", className="muted")])
    return html.Details([summary, *body, sample], className="card data-folded")


def _log(state: State) -> Table:
    return state.table if state.log is None and state.table is not None else steps.read(replace(state, log=None))


def _arguments(visitor: Visitor) -> dict[str, Any]:
    wanted = {**(visitor.state.log or {}), **_ANSWERS.of(visitor)}
    return {name: value for name, value in wanted.items() if value is not None}


def _form(visitor: Visitor, with_preview: bool) -> list[Any]:
    parts, arguments = visitor.parts, _arguments(visitor)
    log = parts.keep("log", partial(_log, visitor.state))
    preview = None
    if with_preview:
        preview = parts.later("customers", lambda: _preview(log, arguments), arguments, waiting="Counting…", height=140)
    return [
        parts.part("log fields", lambda: _fields(log, arguments), arguments),
        html.Div(preview, id="data-customers"),
        ui.button("Map these customers", map_customers.given(), "filled", id="data-make-customers"),
    ]


def _fields(log: Table, arguments: dict[str, Any]) -> list[Any]:
    try:
        guesses = guess_log_columns(
            log, {name: one for name, one in arguments.items() if name in _FIELDS and name != "category"}
        )
    except InputError:  # the preview says why
        guesses = {}
    fields = []
    for name, (title, kinds) in _FIELDS.items():
        guess = f"Auto: {guesses[name]}" if guesses.get(name) and name not in arguments else "Auto"
        options = {_GUESS: guess, "": "none"} if name != "category" else {_GUESS: "none"}
        options |= {column: column for column, kind in log.kinds.items() if kind in kinds}
        fields.append(ui.titled(title, ui.select(arguments.get(name, _GUESS), options, answer.given(name=name), title)))
    as_of = ui.field(arguments.get("as_of"), answer.given(name="as_of"), "As of", "date")
    window = ui.field(
        arguments.get("window"), answer.given(name="window"), "Window", "number", min=1, placeholder="All"
    )
    per = {"": "Auto", "line": "one line", "order": "the whole order"}
    if guesses.get("discount"):
        readings, on_change = {"": "Auto"} | DISCOUNTS, answer.given(name="discount_as")
        title = "The discount is"
        fields.append(ui.titled(title, ui.select(arguments.get("discount_as"), readings, on_change, title)))
    fields += [
        ui.titled(
            "The amount is for", ui.select(arguments.get("amount_per"), per, answer.given(name="amount_per"), "Per")
        ),
        ui.titled("As of", as_of, "By default, the day after the log ends."),
        ui.titled("Window, in days", window, "Count only the purchases in this many days, so that periods compare."),
    ]
    ticks = [
        ui.tick(name in arguments.get("measures", ()), tick_measure.given(name=name), title)
        for name, title in MEASURES.items()
    ]
    return [
        html.Div(fields, className="data-fields"),
        html.Div(["Also work out:", *ticks], className="toolbar data-more"),
    ]


def _preview(log: Table, arguments: dict[str, Any]) -> Any:
    try:
        customers = rfm(log, **arguments)
    except InputError as error:
        return ui.hint(str(error), tone="guess")
    first = customers.frame[:_PREVIEW_ROWS, :8]
    head = html.Thead(html.Tr([html.Th(name) for name in first.columns]))
    rows = [
        html.Tr([html.Td(id), *(html.Td(phrases.number(n)) for n in numbers)]) for id, *numbers in first.iter_rows()
    ]
    saving = html.Div(export_buttons(save_customers), className="toolbar")
    notes = ui.notes_list(customers.remarks)
    return html.Div([html.Table([head, html.Tbody(rows)]), html.Div([notes, saving])], className="data-preview")
