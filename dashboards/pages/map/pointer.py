"""The real rows of the cell under the pointer."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from dash import html

from somlab import phrases

from ... import ui
from ...actions import action
from ...choices import Choice
from ...rows import value_text
from ...visitor import Visitor
from .profile import row_names

if TYPE_CHECKING:
    from somlab.study import Study

_ROWS, _COLUMNS = 3, 7  # as many as fit at the foot of the side panel
_CELL: Choice[int | None] = Choice("map: pointed", None, pinned=True)


@action()
def point(visitor: Visitor, value: int) -> None:
    _CELL.set(visitor, value)


def box(visitor: Visitor) -> html.Div:
    cell = _CELL.of(visitor)
    if cell is None or cell >= visitor.study.grid.n_cells:
        return html.Div(id="map-pointer")
    return html.Div(visitor.parts.part("pointer", lambda: _card(visitor.study, cell), cell), id="map-pointer")


def _card(study: Study, cell: int) -> html.Section:
    rows = study.rows_of_cell(cell)
    title = [f"Cell {cell}", html.Span(f" {phrases.rows(len(rows), study.noun)}", className="muted")]
    if not len(rows):
        return ui.card(title=title, reading="No row is nearest to this cell. Its values are those of its prototype.")
    shown = rows[:_ROWS]
    lines = [["", *row_names(study, shown)]]
    for plane in study.planes()[:_COLUMNS]:
        column: Any = study.columns[plane.key]
        lines.append([column.label, *(value_text(column, row) for row in shown)])
    table = html.Table(html.Tbody([html.Tr([html.Td(text) for text in line]) for line in lines]))
    which = "Its most typical rows." if len(rows) > _ROWS else "All its rows."
    return ui.card(table, title=title, reading=f"{which} Planes show the mean.")
