"""Turning a purchase log into a table of customers."""

from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Dash, Input, Output, State, ctx, html

from somlab import datasets, phrases
from somlab.errors import InputError
from somlab.table import Table, rfm
from somlab.table.purchases import guess_log_columns

from ... import ui
from ...later import later
from ...rows import export_buttons
from ...visitor import Visitor, current

_NUMBERS, _LABELS = ("number",), ("id", "category", "text", "number")
_FIELDS = {
    "customer": ("Customer", _LABELS),
    "date": ("Date", ("date",)),
    "invoice": ("Invoice", _LABELS),
    "amount": ("Amount", _NUMBERS),
    "quantity": ("or Quantity", _NUMBERS),
    "price": ("× Unit price", _NUMBERS),
    "category": ("Shares by", ("category", "id", "text")),
}
_PITCH = "one row a customer, with recency, frequency, money and tenure."
_PREVIEW_ROWS = 4


def card(visitor: Visitor, is_log: bool) -> Any:
    if is_log:
        reading = f"Each row is a purchase, so the map shows purchases. For a map of customers, turn it into {_PITCH}"
        return ui.card(
            *_form(visitor, True), title="This looks like a purchase log", reading=reading, className="data-log"
        )
    sample = dmc.Button("Try a sample log", id="data-sample-log", variant="default", size="xs")
    if "date" in visitor.table.kinds.values():
        body = _form(visitor, False)
    else:
        body = [
            html.P(
                "A log needs a customer, a date and money on each line. This table has no dates.",
                className="muted small",
            )
        ]
    summary = html.Summary([html.B("Is it a purchase log?"), html.Span(f" Turn it into {_PITCH}", className="muted")])
    return html.Details([summary, *body, sample], className="card data-folded")


def register(app: Dash) -> None:
    fields = {"data-log": ALL}

    @app.callback(Output("data-customers", "children"), Input(fields, "value"), prevent_initial_call=True)
    def preview(_: Any) -> Any:
        visitor = current()
        visitor.choices["data:log"] = _chosen(ctx.inputs_list[0])
        return _preview(visitor.table, visitor.choices["data:log"])

    @app.callback(Input("data-make-customers", "n_clicks"), State(fields, "value"), prevent_initial_call=True)
    def map_customers(clicks: int | None, _: Any) -> None:
        if clicks:
            customers = rfm(current().table, **_chosen(ctx.states_list[0]))
            current().open(customers, customers.name)

    @app.callback(Input("data-sample-log", "n_clicks"), prevent_initial_call=True)
    def open_sample(clicks: int | None) -> None:
        if clicks:
            current().open(datasets.path("baskets"), datasets.TRANSACTIONS["baskets"].title)


def _chosen(controls: list[dict[str, Any]]) -> dict[str, str]:
    return {control["id"]["data-log"]: control.get("value") or "" for control in controls}


def _form(visitor: Visitor, is_log: bool) -> list[Any]:
    table = visitor.table
    chosen = visitor.choices.get("data:log") or {part: name or "" for part, name in guess_log_columns(table).items()}
    fields: list[Any] = []
    for part, (title, kinds) in _FIELDS.items():
        data: Any = [{"value": "", "label": "none"}, *(name for name, kind in table.kinds.items() if kind in kinds)]
        common: dict[str, Any] = {"id": {"data-log": part}, "label": title, "value": chosen.get(part, ""), "size": "xs"}
        fields.append(dmc.Select(data=data, allowDeselect=False, **common))
    as_of: dict[str, Any] = {"value": chosen.get("as_of", ""), "placeholder": "yyyy-mm-dd", "debounce": True}
    fields.append(dmc.TextInput(id={"data-log": "as_of"}, label="As of (optional)", size="xs", **as_of))
    first = later("customers", lambda: _preview(table, chosen), "Counting purchases…", height=140) if is_log else None
    return [
        html.Div(fields, className="data-fields"),
        html.Div(first, id="data-customers"),
        dmc.Button("Map these customers", id="data-make-customers", size="xs"),
    ]


def _preview(log: Table, chosen: dict[str, Any]) -> Any:
    try:
        customers = rfm(log, **chosen)
    except InputError as error:
        return html.P(str(error), className="warn small")
    first = customers.frame[:_PREVIEW_ROWS, :8]
    head = html.Thead(html.Tr([html.Th(name) for name in first.columns]))
    rows = [
        html.Tr([html.Td(id), *(html.Td(phrases.number(n)) for n in numbers)]) for id, *numbers in first.iter_rows()
    ]
    saving = html.Div(export_buttons("customers", customers.frame), className="toolbar")
    notes = html.Ul([html.Li(note) for note in customers.notes], className="data-notes")
    return html.Div([html.Table([head, html.Tbody(rows)]), html.Div([notes, saving])], className="data-preview")
