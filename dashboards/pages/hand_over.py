"""All that can be taken away from the Segments page. A file is made from the study as it is when its turn comes."""

import io
import zipfile
from pathlib import PurePath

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
_SQL_TABLE, _DIALECT = Choice("sql: table", "", saved=True), Choice("sql: dialect", "duckdb", saved=True)


def total(visitor: Visitor) -> str | None:
    """The column whose sum the cards share out."""
    study = visitor.study
    numbers = [name for name, column in study.columns.items() if column.kind == "number"]
    return TOTAL.of(visitor) if TOTAL.of(visitor) in numbers else study.total


@action(waits=True)
def save_report(visitor: Visitor) -> File:
    from somlab.report import report_html

    given = visitor.study, None, total(visitor), _WITH_ROWS.of(visitor)
    return File(file_name(visitor, "-report.html"), lambda: report_html(*given))


@action(waits=True)
def save_table(visitor: Visitor, format: str) -> File:
    from somlab.table.export import table_bytes

    study = visitor.study

    def make() -> bytes:
        return table_bytes(study.assignments(), format, {"Profiles": study.profile()} if format == "xlsx" else {})

    return File(file_name(visitor, f"-segments.{format}"), make)


@action(waits=True, pinned=True)
def save_slide(visitor: Visitor, name: str) -> File:
    from somlab.report import slides

    given = visitor.study, None, total(visitor)
    return File(file_name(visitor, f"-{name}.png"), lambda: next(s for s in slides(*given) if s.name == name).png())


@action(waits=True)
def save_slides(visitor: Visitor) -> File:
    from somlab.report import slides

    given = visitor.study, None, total(visitor)

    def make() -> bytes:
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for slide in slides(*given):
                archive.writestr(f"{slide.name}.png", slide.png())
                archive.writestr(f"{slide.name}.svg", slide.svg)
        return packed.getvalue()

    return File(file_name(visitor, "-slides.zip"), make)


@action(waits=True)
def save_sql(visitor: Visitor) -> File:
    model, dialect = visitor.study.model, _DIALECT.of(visitor)
    table = _SQL_TABLE.of(visitor).strip() or PurePath(visitor.table.name).stem
    return File(file_name(visitor, f"-{dialect}.sql"), lambda: model.to_sql(table, dialect))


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
        ui.menu_item(
            "Overview slide", "One 16:9 picture of the segments and the map.", save_slide.given(name="overview")
        ),
        ui.menu_item("All slides", "The overview and each card, as PNG and SVG.", save_slides.given()),
        ui.menu_item(
            "Slim CSV", "Only the id, the segment, its name, the confidence and the model.", save_slim.given()
        ),
        ui.menu_item("Python", "A few lines that give this study again.", save_python.given()),
    ]
    buttons = [
        ui.save_button("Report", save_report.given(), "filled"),
        *export_buttons(save_table),
        ui.save_button("Model", save_model.given(), title=model_tip),
        ui.menu(["SQL", icon("down")], _sql_form(visitor), id="segments-sql", width=300),
        ui.menu(["More", icon("down")], *more, id="segments-more", width=340),
    ]
    rows = ui.tick(_WITH_ROWS.of(visitor), choose.given(name=_WITH_ROWS.name), "Put ids and rows in the report")
    left_out = html.P(f"The model leaves out {phrases.listing(unsaved)}.", className="small warn") if unsaved else None
    return ui.card(
        html.Div(buttons, className="toolbar"), rows, left_out, title="Hand it over", id="segments-hand-over"
    )


def _sql_form(visitor: Visitor) -> html.Div:
    from somlab.sql import DIALECTS

    name = choose.given(name=_SQL_TABLE.name)
    table = ui.field(_SQL_TABLE.of(visitor), name, "Table", placeholder=PurePath(visitor.table.name).stem)
    parts = [
        html.Div("One SELECT that gives each row of a database table its segment.", className="muted small"),
        ui.titled("The table's name there", table),
        ui.titled("Database", ui.choice_select(visitor, _DIALECT, DIALECTS, "Database")),
        ui.save_button("Save the query", save_sql.given(), "filled closes"),
    ]
    return html.Div(parts, className="stack")
