"""The Data page: how the file was read, what is done with each column, and turning a purchase log into customers."""

from dash import html

from ... import ui
from ...rows import rows_table
from ...visitor import Visitor
from .. import Page
from . import aims, columns, findings, purchases, reading, wording


def layout(visitor: Visitor) -> html.Div:
    state, problem = visitor.state, None
    if state.problem:
        title = "That did not open" if state.table is None else "No map could be made"
        problem = ui.hint(html.B(f"{title}. "), state.problem, tone="alarm", id="data-problem", role="alert")
    if state.table is None:
        return html.Div([problem, reading.card(visitor)], className="stack")

    first_rows = ui.card(rows_table(visitor, "data", state.table.frame), title="The rows, as they were read")
    if state.model is not None and state.study is None:
        return html.Div([problem, reading.card(visitor), first_rows], className="stack")
    is_log = purchases.is_log(visitor)
    parts = [
        problem,
        purchases.card(visitor) if is_log else None,
        html.Div([reading.card(visitor), findings.card(visitor)], className="columns"),
        aims.card(visitor) if state.model is None else None,
        columns.card(visitor),
        wording.card(visitor) if state.study is not None else None,
        first_rows,
        None if is_log or state.model is not None else purchases.folded_card(visitor),
    ]
    return html.Div(parts, className="stack")


PAGE = Page("data", "Data", 50, layout, needs_study=False)
