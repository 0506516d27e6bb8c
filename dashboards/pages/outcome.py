"""The Outcome page: where an outcome such as churn is, which segments matter, and whom to contact."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from dash import html

from somlab import phrases, plots
from somlab.errors import InputError

from .. import ui
from ..actions import File, action
from ..choices import Choice, choose
from ..rows import export_buttons, table_file
from ..visitor import Visitor
from . import Page, partitions

if TYPE_CHECKING:
    from somlab.outcomes.outcome import Outcome

_TOP = Choice("outcome: top percent", 10, saved=True)
_LIT = Choice("outcome: top is lit", False)
_MOST_PERCENT = 50  # more than half of the rows are no top
_BESIDE = 400 + 14 + ui.CARD_PADDING  # the side panel, the gap and a card's padding, as in outcome.css


@action()
def set_top(visitor: Visitor, value: Any) -> None:
    _TOP.set(visitor, min(max(int(value), 1), _MOST_PERCENT))
    _LIT.set(visitor, True)


@action(waits=True, pinned=True)
def make_segment(visitor: Visitor, number: int) -> None:
    if (outcome := visitor.study.outcome) is None:
        raise InputError("This study no longer has an outcome.")
    spot = outcome.hot_spots[number]
    partitions.add_segment(visitor, spot.cells, spot.name)


@action(waits=True)
def save_contacts(visitor: Visitor, format: str) -> File:
    percent = _TOP.of(visitor)
    contacts = visitor.study.contact_list(percent / 100)
    return table_file(visitor, f"contacts-top-{percent}", format, lambda: contacts)


def layout(visitor: Visitor) -> Any:
    study, key, part, dark = visitor.study, partitions.shown(visitor), visitor.parts.part, visitor.dark
    if study.outcome is None:
        text = "Name a column such as churn as the outcome on the Data page, to see whom to act on."
        return ui.card(ui.message("No outcome", text))
    outcome, share = study.outcome, _TOP.of(visitor) / 100
    lit = share if _LIT.of(visitor) else None

    def plane() -> Any:
        panel = plots.outcome_panel(study, key, top=lit).replace(title="")
        width = min(visitor.width - _BESIDE, 600)  # as in outcome.css
        return ui.cells_graph(plots.draw_cells(study.grid, [panel], width=width, dark=dark))

    where = ui.figure(
        ui.linked(part("outcome plane", plane, key, lit), id="outcome-plane"),
        f"Where {outcome.label} is high",
        outcome.sentence,
        controls=partitions.shown_select(visitor, "outcome-partition"),
    )
    gains = ui.figure(
        part("outcome gains", lambda: ui.graph(plots.outcome_gains(study, top=share, dark=dark)), share),
        "What the top catches",
        "The further the curve rises above the dotted line, the more a short list is worth.",
    )
    segments = key and ui.figure(
        part("outcome segments", lambda: ui.graph(plots.outcome_segments(study, key, dark=dark)), key),
        "Which segments matter",
        "A large bubble at the top right matters most. The bar shows how far its rate is uncertain.",
        id="outcome-segments",
    )
    side = html.Div([_top(visitor, outcome), _hot_spots(visitor, outcome, key)], className="stack")
    hints = [ui.hint(str(note), tone=note.importance.name.lower()) for note in outcome.remarks]
    rows = [html.Div([where, side], className="outcome-top"), html.Div([segments, gains], className="outcome-charts")]
    return html.Div([*hints, *rows], className="stack")


def _top(visitor: Visitor, outcome: Outcome) -> html.Section:
    percent = _TOP.of(visitor)
    top = visitor.parts.keep("outcome top", lambda: outcome.top(percent / 100), percent)
    sentence = html.P(top.sentence, id="outcome-catch")
    if not len(top.rows):
        return ui.card(sentence, title="Whom to contact")
    slider: Any = ui.field(
        percent, set_top.given(), "The top, in percent", "range", min=1, max=_MOST_PERCENT, data_pause=60
    )
    return ui.card(
        html.Div([html.B(f"The top {percent}%"), slider], className="outcome-slider"),
        sentence,
        html.Div(export_buttons(save_contacts), className="toolbar"),
        title="Whom to contact",
        controls=ui.tick(_LIT.of(visitor), choose.given(name=_LIT.name), "Show on the map"),
        id="outcome-contacts",
    )


def _hot_spots(visitor: Visitor, outcome: Outcome, key: str | None) -> html.Section:
    names, spots = visitor.study.partition(key).names if key else (), []
    for number, spot in enumerate(outcome.hot_spots):
        make: Any = key and ui.button("Make a segment", make_segment.given(number=number), "link")
        if spot.name in names:
            make = html.Span("A segment", className="badge")
        fit = (
            f"The rule finds {phrases.percent(spot.rule.recall)} of the spot, "
            f"and {phrases.percent(spot.rule.precision)} of those who meet it are in it."
        )
        lines = [html.Div([html.B(spot.name), make]), html.P(spot.rule.text, title=fit), html.P(spot.sentence)]
        spots.append(html.Div(lines, className="outcome-spot"))
    none: Any = html.P("No area stands out on the held-out rows.", className="muted")
    return ui.card(*spots or [none], title="Hot spots", id="outcome-spots")


PAGE = Page("outcome", "Outcome", 25, layout, listed=lambda state: bool(state.study and state.study.outcome))
