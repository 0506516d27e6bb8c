"""The rows that were clicked: what pulls them each way, and who they are."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from dash import html

from somlab import phrases, plots
from somlab.arrays import Mask

from ... import ui
from ...actions import File, action
from ...choices import Choice
from ...rows import export_buttons, rows_table, table_file
from ...visitor import Visitor
from .picker import chosen_pair

if TYPE_CHECKING:
    from somlab.study import Study

_MOST_DISPUTES = 30  # in a list to pick from


class Selection(NamedTuple):
    """Rows in these cells and in these segments of a pair of partitions. What is left out does not narrow it."""

    pair: tuple[str, str]
    cells: tuple[int, ...] = ()
    first: int | None = None
    second: int | None = None

    def rows(self, study: Study) -> Mask | None:
        if self == Selection(self.pair):
            return None
        return study.compare(*self.pair).select(self.first, self.second, self.cells or None)

    def outline(self, study: Study) -> list[int]:
        """The cells that hold the rows."""
        if self.first is None and self.second is None:
            return list(self.cells)
        return np.flatnonzero(np.bincount(study.cells[self.rows(study)] + 1)[1:]).tolist()

    def listed(self, study: Study) -> tuple[Mask, str]:
        """The disputed ones among the rows, if there are any, and a word for them."""
        rows, disputed = self.rows(study), study.compare(*self.pair).disputed
        if rows is None or (rows & disputed).any():
            return disputed if rows is None else rows & disputed, "disputed"
        return rows, "undisputed"


_SELECTION: Choice[Selection | None] = Choice("compare: selection", None, pinned=True)


def current(visitor: Visitor) -> Selection:
    pair, selection = chosen_pair(visitor), _SELECTION.of(visitor)
    return selection if selection and selection.pair == pair else Selection(pair)


@action(pinned=True)
def select_cells(visitor: Visitor, value: list[int]) -> None:
    _SELECTION.set(visitor, Selection(chosen_pair(visitor), tuple(value)))


@action(pinned=True)
def select_point(visitor: Visitor, value: dict[str, Any]) -> None:
    """A second click lets go."""
    if code := value.get("customdata"):
        wanted = Selection(chosen_pair(visitor), (), *ui.label_pair(code))
        _SELECTION.set(visitor, None if wanted == current(visitor) else wanted)


@action(pinned=True)
def select_dispute(visitor: Visitor, value: str) -> None:
    _SELECTION.set(visitor, Selection(chosen_pair(visitor), current(visitor).cells, *ui.label_pair(value or ",")))


@action(pinned=True)
def save_rows(visitor: Visitor, format: str) -> File:
    study, selection = visitor.study, current(visitor)
    rows, word = selection.listed(study)
    return table_file(visitor, word, format, lambda: study.compare(*selection.pair).labeled_rows.filter(rows))


def status(study: Study, selection: Selection) -> html.Div | None:
    if (rows := selection.rows(study)) is None:
        return None
    size, disputed = int(rows.sum()), int((rows & study.compare(*selection.pair).disputed).sum())
    verdict = "none" if not disputed else "all" if disputed == size else f"{disputed:,} of them"
    words: list[Any] = [html.B(f"{phrases.rows(size, study.noun)} selected"), f", {verdict} disputed"]
    clear = ui.button("Clear", select_cells.given(value=[]), id="compare-clear")
    return html.Div([html.Span(words, id="compare-status", role="status"), clear], id="compare-bar")


def pulls_card(study: Study, selection: Selection, dark: bool) -> Any:
    compared, title = study.compare(*selection.pair), "What pulls them each way"
    if not (disputes := compared.disputes(selection.rows(study))):
        text = "Both partitions put these rows in matching segments."
        return ui.card(ui.message("Nothing is disputed here", text), title=title)

    def words(flow: Any) -> str:
        here, there = (compared.names[side][flow[side]] for side in (0, 1))
        return f"{phrases.rows(flow.rows, study.noun)}: {here}  ↔  {there}"

    flow, among = disputes[0], Selection(selection.pair, selection.cells).rows(study)
    options = {f"{one.first},{one.second}": words(one) for one in (*compared.disputes(among)[:_MOST_DISPUTES], flow)}
    code = f"{flow.first},{flow.second}"
    if (selection.first, selection.second) != (flow.first, flow.second):
        code, options = "", {"": f"The largest, {words(flow)}"} | options
    figure = plots.pulls(study, *selection.pair, (flow.first, flow.second), among=among, most=8, dark=dark)
    return ui.figure(
        ui.select(code, options, select_dispute.given(), "Dispute"),
        title,
        "A bar points to the segment that these rows resemble. Figures are medians or shares.",
        ui.graph(figure),
        html.P(compared.pull_words(flow.first, flow.second, among), id="compare-pull-words", className="small"),
        className="compare-pulls",
    )


def rows_card(visitor: Visitor, selection: Selection) -> Any:
    study = visitor.study
    rows, word = visitor.parts.keep("listed", lambda: selection.listed(study), selection)
    if not (size := int(rows.sum())):
        return ui.card(ui.message("No rows to list", "Click a cell with rows, or an entry of the cross-table."))
    return ui.card(
        rows_table(visitor, "compare", study.compare(*selection.pair).labeled_rows, rows, on=selection),
        title=html.Span(phrases.count(size, f"{word} row"), id="compare-listed"),
        reading="Each row's segment in both partitions, then its own columns. Click a heading to sort.",
        controls=export_buttons(save_rows),
    )
