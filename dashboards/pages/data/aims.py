"""What the map is for, beyond its columns' roles: the outcome, how much each row counts, and learning the say."""

from typing import Any

from dash import html

from ... import ui
from ...actions import action
from ...visitor import Visitor
from .. import draft
from .columns import set_column

_ROLES = {"outcome": "describe", "row_weights": "ignored"}
_MOST_LEVELS = 50  # a column with more is a number, and has no event to pick


@action()
def set_aim(visitor: Visitor, name: str, value: str) -> None:
    """An outcome and the rows' weights are never features."""
    if value and name in _ROLES:
        set_column.run(visitor, value, "role", _ROLES[name])
    if name == "outcome":
        draft.change(visitor, event=None, **({} if value else {"value": None}))
    draft.change(visitor, **{name: value or None})


def card(visitor: Visitor) -> html.Section:
    reading = "A named outcome, such as churn, guides the map. It is never a feature, so next month's file may lack it."
    fields = visitor.parts.part("aims", lambda: _fields(visitor), draft.CHANGES.of(visitor))
    return ui.card(fields, title="What the map is for", reading=reading)


def _fields(visitor: Visitor) -> html.Div:
    options, table = draft.options(visitor), draft.edited(visitor).table
    numbers = {name: name for name, kind in table.kinds.items() if kind == "number"}
    outcomes = {name: name for name, kind in table.kinds.items() if kind in ("number", "category", "ordered")}
    outcome, trained = options.get("outcome"), visitor.state.study and visitor.state.study.outcome
    levels = table.frame[outcome].drop_nulls().unique().sort() if outcome else []
    events = {str(level): str(level) for level in levels} if len(levels) <= _MOST_LEVELS else {}

    def select(title: str, name: str, unset: str, labels: dict[str, str], tip: str, **props: Any) -> html.Label:
        given = options.get(name)
        listed = {"": unset} | labels | ({} if given is None else {str(given): str(given)})
        return ui.titled(title, ui.select(given and str(given), listed, set_aim.given(name=name), title, **props), tip)

    guess = f"None (guess: {trained.name})" if trained and not trained.guided else "None"
    event = f"Auto: {trained.event}" if trained and trained.name == outcome and trained.event else "Auto"
    learn = draft.set_option.given(name="learn_weights", default=True)
    fields = [
        select("Outcome", "outcome", guess, outcomes, "Yes or no, or a number."),
        select("Event", "event", event, events, "The level that counts. By default the rarer.", disabled=not outcome),
        select("Value", "value", "None", numbers, "What a row is worth, such as its spend.", disabled=not outcome),
        select("Row weights", "row_weights", "Each row counts once", numbers, "Such as a survey's weights."),
        ui.tick(options.get("learn_weights", True), learn, "Learn each column's say from the rows"),
    ]
    return html.Div(fields, className="data-fields")
