"""The rows that were clicked: what pulls them each way, and who they are."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import dash_mantine_components as dmc
import numpy as np
from dash import html

from somlab import phrases, plots
from somlab.arrays import Mask

from ... import ui
from ...base import is_dark
from ...rows import export_buttons, rows_grid

if TYPE_CHECKING:
    from somlab.comparing.comparison import Comparison
    from somlab.comparing.disputes import Flow
    from somlab.study import Study

_MOST_DISPUTES = 30


class Selection(NamedTuple):
    """Rows in these cells and in these segments of the two partitions. What is left out does not narrow it."""

    cells: tuple[int, ...] = ()
    first: int | None = None
    second: int | None = None

    def rows(self, compared: Comparison) -> Mask | None:
        return None if self == Selection() else compared.select(self.first, self.second, self.cells or None)

    def outline(self, compared: Comparison) -> str:
        """The cells that hold the rows, as the maps take them."""
        if self.first is None and self.second is None:
            return ui.join_cells(self.cells)
        return ui.join_cells(np.flatnonzero(np.bincount(compared.first.placement.cells[self.rows(compared)])))


def cards(study: Study, compared: Comparison, selection: Selection) -> list[Any]:
    rows = selection.rows(compared)
    disputes = compared.disputes(rows)
    listed = compared.disputed if rows is None else rows & compared.disputed if disputes else rows
    choices = compared.disputes(selection._replace(first=None, second=None).rows(compared))
    return [_pulls(study, compared, selection, disputes, choices), _rows(study, compared, listed, bool(disputes))]


def status(compared: Comparison, selection: Selection) -> list[Any]:
    rows = selection.rows(compared)
    if rows is None:
        return []
    size, disputed = int(rows.sum()), int((rows & compared.disputed).sum())
    verdict = "none" if not disputed else "all" if disputed == size else f"{disputed:,} of them"
    return [html.B(f"{phrases.count(size, 'row')} selected"), f", {verdict} disputed"]


def _pulls(study: Study, compared: Comparison, selection: Selection, disputes: list[Flow], choices: list[Flow]) -> Any:
    from somlab.comparing.disputes import PULL_ROWS
    from somlab.comparing.words import describe_pulls

    title = "What pulls them each way"
    if not disputes:
        text = "Both partitions put these rows in matching segments."
        return ui.card(ui.message("Nothing is disputed here", text), title=title)
    flow = disputes[0]
    among = compared.select(cells=selection.cells) if selection.cells else None
    shown = [flow, *(other for other in choices if other[:2] != flow[:2])][:_MOST_DISPUTES]
    picker = dmc.Select(
        id={"compare-dispute": 0},
        data=[
            {"value": f"{one.first},{one.second}", "label": _dispute_words(compared, one)}
            for one in sorted(shown, key=lambda one: -one.rows)
        ],
        value=f"{flow.first},{flow.second}",
        allowDeselect=False,
        size="xs",
        checkIconPosition="right",
        **ui.attributes(aria_label="Dispute"),
    )
    names = (f"“{compared.names[side][flow[side]]}”" for side in (0, 1))
    words = describe_pulls(compared.pulls(flow.first, flow.second, among), *names)
    if max(compared.counts()[flow.first].sum(), compared.counts()[:, flow.second].sum()) > PULL_ROWS:
        words += f" Groups of over {PULL_ROWS:,} rows are sampled."
    keys = compared.first.key, compared.second.key
    figure = plots.pulls(study, *keys, (flow.first, flow.second), among=among, most=8, dark=is_dark())
    return ui.card(
        picker,
        ui.graph(figure),
        html.P(words, id="compare-pull-words", className="small"),
        title=title,
        reading="A bar points to the segment that these rows resemble. Figures are medians or shares.",
        controls=ui.image_buttons("pulls"),
        className="figure compare-pulls",
    )


def _dispute_words(compared: Comparison, flow: Flow) -> str:
    here, there = (compared.names[side][flow[side]] for side in (0, 1))
    return f"{phrases.count(flow.rows, 'row')}: {here}  ↔  {there}"


def _rows(study: Study, compared: Comparison, rows: Mask, disputed: bool) -> Any:
    size = int(rows.sum())
    if not size:
        return ui.card(ui.message("No rows to list", "Click a cell with rows, or an entry of the cross-table."))
    title = html.Span(phrases.count(size, "disputed row" if disputed else "undisputed row"), id="compare-listed")
    frame = compared.labeled_rows
    reading = "Each row's segment in both partitions, then its own columns. Click a heading to sort."
    buttons = export_buttons("disputed" if disputed else "undisputed", frame, rows)
    return ui.card(rows_grid("compare", frame, rows), title=title, reading=reading, controls=buttons)
