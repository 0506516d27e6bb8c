"""The real rows of the cell under the pointer."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from dash import Dash, Input, Output, html, no_update

from somlab import phrases

from ... import ui
from ...visitor import current
from .profile import row_names

if TYPE_CHECKING:
    from somlab.study import Study

_ROWS, _COLUMNS = 3, 7


def register(app: Dash) -> None:
    @app.callback(Output("map-pointer", "children"), Input("map-cells", "data-hovered"), prevent_initial_call=True)
    def show_cell(hovered: str | None) -> Any:
        study = current().study
        cells = ui.parse_cells(hovered, study.grid.n_cells)
        return _card(study, cells[0]) if cells else no_update


def _card(study: Study, cell: int) -> html.Section:
    rows = np.flatnonzero(study.cells == cell)
    title = [f"Cell {cell}", html.Span(f" {phrases.count(len(rows), 'row')}", className="muted")]
    if not len(rows):
        return ui.card(title=title, reading="No row is nearest to this cell. Its values are those of its prototype.")
    shown = rows[np.argsort(study.distances[rows], kind="stable")[:_ROWS]]
    lines = [["", *row_names(study, shown)]]
    for plane in study.planes()[:_COLUMNS]:
        column: Any = study.placement.column(plane.key)
        if column.kind == "category":
            values = [column.levels[code] if code >= 0 else "–" for code in column.codes[shown]]
        else:
            values = ["–" if np.isnan(value) else column.format(value) for value in column.values[shown].tolist()]
        lines.append([column.name, *values])
    table = html.Table(html.Tbody([html.Tr([html.Td(text) for text in line]) for line in lines]))
    which = "Its most typical rows." if len(rows) > _ROWS else "All its rows."
    return ui.card(table, title=title, reading=f"{which} Planes show the mean.")
