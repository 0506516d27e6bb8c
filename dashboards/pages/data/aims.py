"""What the map is for, beyond its columns' roles: how much each row counts, and whether the say is learned."""

from dash import html

from ... import ui
from ...visitor import Visitor
from .. import draft


def card(visitor: Visitor) -> html.Section:
    return ui.card(visitor.parts.part("aims", lambda: _fields(visitor), draft.CHANGES.of(visitor)))


def _fields(visitor: Visitor) -> html.Div:
    options, kinds = draft.options(visitor), draft.edited(visitor).table.kinds
    numbers = {name: name for name, kind in kinds.items() if kind == "number"}

    def select(title: str, name: str, labels: dict[str, str], tip: str) -> html.Label:
        return ui.titled(title, ui.select(options.get(name), labels, draft.set_option.given(name=name), title), tip)

    fields = [
        select("Row weights", "row_weights", {"": "Each row counts once"} | numbers, "Such as a survey's weights."),
        ui.tick(
            options.get("learn_weights", True),
            draft.set_option.given(name="learn_weights", default=True),
            "Learn each column's say from the rows",
        ),
    ]
    return html.Div(fields, className="data-fields")
