"""What the rows and the columns are called on every page, figure and report."""

from typing import Any

from dash import html

from ... import ui
from ...actions import action
from ...visitor import Visitor
from .columns import shown_columns


@action()
def set_word(visitor: Visitor, name: str, value: str, column: str | None = None) -> None:
    """`name` is an argument of `Study.with_wording`."""
    words: Any = value.strip() if column is None else {column: value.strip()}
    visitor.commit(visitor.study.with_wording(**{name: words}), "change of wording")


def card(visitor: Visitor) -> html.Details:
    names = [name for name in shown_columns(visitor) if name in visitor.study.columns]
    summary = [html.B("Labels and units."), html.Span(" What pages and reports call things.", className="muted")]
    fields = visitor.parts.part("wording", lambda: _fields(visitor, names), names)
    return html.Details([html.Summary(summary), fields], className="card data-folded", id="data-wording")


def _fields(visitor: Visitor, names: list[str]) -> list[Any]:
    study = visitor.study
    noun = ui.field(study.noun, set_word.given(name="noun"), "The rows are", placeholder="customers")
    pairs = []
    for name in names:
        column: Any = study.columns[name]
        given = "" if column.label == name else column.label
        label = ui.field(given, set_word.given(name="labels", column=name), f"Label of {name}", placeholder=name)
        unit = None
        if column.kind == "number":
            unit = ui.field(
                column.unit, set_word.given(name="units", column=name), f"Unit of {name}", placeholder="Unit"
            )
        pairs.append(html.Div([ui.titled(name, label), unit], className="data-pair"))
    return [html.Div([ui.titled("The rows are", noun), *pairs], className="data-fields data-words")]
