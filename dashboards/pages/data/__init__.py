"""The Data page: how the file was read, what is done with each column, and turning a purchase log into customers."""

from typing import Any

from dash import Dash, html

from somlab.table.purchases import looks_like_log

from ... import ui
from ...rows import rows_grid
from ...visitor import Visitor
from .. import Page
from . import columns, findings, purchases, reading


def layout(visitor: Visitor) -> html.Div:
    state = visitor.state
    parts: list[Any] = []
    if state.problem:
        title = "That did not open" if state.table is None else "No map could be made"
        parts.append(html.Div([html.B(title), state.problem], className="card data-problem", role="alert"))
    if state.table is None:
        return html.Div([*parts, reading.card(visitor)], className="stack")

    is_log = looks_like_log(state.table)
    first_rows = ui.card(rows_grid("data", state.table.frame), title="The rows, as they were read")
    parts += [
        *([purchases.card(visitor, is_log)] if is_log else []),
        html.Div([reading.card(visitor), findings.card(visitor)], className="columns"),
        columns.card(visitor),
        first_rows,
        *([] if is_log else [purchases.card(visitor, is_log)]),
    ]
    return html.Div(parts, className="stack")


def register(app: Dash) -> None:
    for part in (reading, columns, purchases):
        part.register(app)


PAGE = Page("/data", "Data", 50, layout, register, needs_study=False)
