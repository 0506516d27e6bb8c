"""All that can be taken away from the Segments page. A file is made from the study as it is when its turn comes."""

from typing import Any

from dash import html

from somlab import phrases

from .. import ui
from ..actions import File, action
from ..base import icon
from ..choices import Choice, choose
from ..rows import export_buttons, file_name, table_file
from ..visitor import Visitor

TOTAL = Choice("share of", "", saved=True)
_WITH_ROWS = Choice("report: rows", False)


def total(visitor: Visitor) -> str | None:
    """The column whose sum the cards share out."""
    study = visitor.study
    numbers = [name for name, column in study.columns.items() if column.kind == "number"]
    return TOTAL.of(visitor) if TOTAL.of(visitor) in numbers else study.total


@action(waits=True)
def save_report(visitor: Visitor) -> File:
    from somlab.report.page import report_html

    given = visitor.study, None, total(visitor), _WITH_ROWS.of(visitor)
    return File(file_name(visitor, "-report.html"), lambda: report_html(*given))


@action(waits=True)
def save_table(visitor: Visitor, format: str) -> File:
    return table_file(visitor, "segments", format, visitor.study.assignments)


@action(waits=True)
def save_slim(visitor: Visitor) -> File:
    study = visitor.study
    return table_file(visitor, "segments-slim", "csv", lambda: study.assignments(slim=True))


@action(waits=True)
def save_model(visitor: Visitor) -> File:
    return File(file_name(visitor, ".somlab"), visitor.study.model.to_bytes)


@action(waits=True)
def save_python(visitor: Visitor) -> File:
    return File(file_name(visitor, ".py"), visitor.study.to_python)


def card(visitor: Visitor) -> html.Section:
    unsaved = visitor.study.model.unsaved()
    model_tip = "For scoring another table. " + "".join(f"It leaves out {key}: {why}. " for key, why in unsaved.items())
    more = [
        _item("Slim CSV", "Only the id, the segment, its name, the confidence and the model.", save_slim.given()),
        _item("Python", "A few lines that give this study again.", save_python.given()),
    ]
    buttons = [
        ui.save_button("Report", save_report.given(), "filled"),
        *export_buttons(save_table),
        ui.save_button("Model", save_model.given(), title=model_tip),
        ui.menu(["More", icon("down")], *more, id="segments-more", width=340),
    ]
    rows = ui.tick(_WITH_ROWS.of(visitor), choose.given(name=_WITH_ROWS.name), "Put ids and rows in the report")
    left_out = html.P(f"The model leaves out {phrases.listing(unsaved)}.", className="small warn") if unsaved else None
    return ui.card(
        html.Div(buttons, className="toolbar"), rows, left_out, title="Hand it over", id="segments-hand-over"
    )


def _item(title: str, words: str, do: str) -> Any:
    return ui.button([html.B(title), html.Div(words, className="muted small")], do, "menu-item closes")
