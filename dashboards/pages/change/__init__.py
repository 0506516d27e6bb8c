"""The Change page: two tables under one model. What grew, what moved, and who went where."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from dash import html

from somlab import phrases, plots

from ... import ui
from ...base import icon
from ...parts import placeholder
from ...rows import export_buttons, rows_table
from ...visitor import Visitor
from .. import Page, partitions
from ..data import reading
from .periods import (
    PERIODS,
    PICK,
    Compared,
    Periods,
    Pick,
    comparing,
    move,
    open_other,
    pick,
    pick_band,
    pick_bar,
    pick_cells,
    pick_side,
    save_report,
    save_rows,
    save_table,
    set_date,
    set_reading,
    swap,
)

if TYPE_CHECKING:
    from somlab.study import Drift


def layout(visitor: Visitor) -> html.Div:
    periods, study, parts = PERIODS.of(visitor), visitor.study, visitor.parts
    if not (study.scored or periods.other or all(periods.dates)):
        text = "Open next month's file. Its rows are placed on this map and in these segments, and nothing is trained."
        later = ui.upload_button("Open a later file", open_other.given(later=True), "filled", data_drop="")
        invitation = ui.message("See who moved", text, later, _upload(False))
        return html.Div([_log_dates(visitor), ui.card(invitation)], className="stack")
    job = comparing(visitor)
    compared = job and job.result
    head = [_log_dates(visitor), _head(visitor, periods, compared, job and job.problem)]
    if compared is None:
        return html.Div([*head, None if job else placeholder("Comparing the two…", 300)], className="stack")
    picked, drift = PICK.of(visitor), compared.drift
    shares = parts.part("shares", lambda: _shares(compared, visitor.dark), job)
    moves = parts.part("moves", lambda: _moves(drift, picked), job, picked)
    flow = parts.part("flow", lambda: _flow(compared, visitor.dark), job)
    left = html.Div([shares, parts.part("moved", lambda: _moved(compared, visitor.dark), job)], className="stack")
    body = [
        html.Div([left, _map(visitor, compared, job, picked)], className="columns"),
        html.Div([moves, flow], className="columns"),
        _rows(visitor, compared, job, picked),
    ]
    return html.Div([*head, *body], className="stack change-page")


def _upload(later: bool) -> html.Button:
    return ui.upload_button(f"Open {'a later' if later else 'an earlier'} file", open_other.given(later=later))


def _log_dates(visitor: Visitor) -> html.Section | None:
    if "rfm" not in visitor.table.overrides or not (visitor.state.source and visitor.state.source.is_file):
        return None
    fields = [
        ui.labeled(word, ui.field(date, set_date.given(place=place), word, "date", data_pause=600))
        for place, (word, date) in enumerate(zip(("From", "To"), PERIODS.of(visitor).dates, strict=True))
    ]
    reading = "Its customers are placed on this map as they stood on each day."
    return ui.card(title="Cut this log at two dates", reading=reading, controls=fields)


def _head(visitor: Visitor, periods: Periods, compared: Compared | None, problem: str | None) -> html.Section:
    names, mend = ["the model's training rows", visitor.table.name], None
    if periods.other is not None:
        names = [visitor.table.name, periods.other.name][:: 1 if periods.other_is_later else -1]
        other = compared and (compared.after if periods.other_is_later else compared.before)
        fields = reading.fields(other.table if other else None, periods.reading, set_reading)
        summary = html.Summary(f"How {periods.other.name} is read")
        mend = html.Details([summary, html.Div(fields, className="data-fields")], open=bool(problem))
    elif all(periods.dates):
        names = sorted(periods.dates)
    alarms = [str(note) for note in compared.drift.remarks] if compared else [problem] * bool(problem)
    sentences = [html.Li(one) for one in compared.drift.sentences[len(alarms) :]] if compared else []
    controls = [
        ui.button("Swap", swap.given(), title="The other one is the earlier") if periods.other else None,
        _upload(False),
        _upload(True),
        ui.save_button("Report", save_report.given(), "filled") if compared else None,
    ]
    return ui.card(
        ui.hint(" ".join(map(str, alarms)), tone="alarm", role="alert") if alarms else None,
        html.Ul(sentences, id="change-sentences"),
        mend,
        title=f"From {names[0]} to {names[1]}",
        controls=controls,
        className="change-head",
    )


def _shares(compared: Compared, dark: bool) -> html.Section:
    drawn = ui.graph(plots.share_changes(compared.after, compared.drift, dark=dark), "change-shares", pick_bar.given())
    reading = "The pale bar is before, and the full one after. Click one for its rows."
    return ui.figure(drawn, "Shares", reading, controls=_csv("shares"))


def _moved(compared: Compared, dark: bool) -> html.Section:
    title = "Columns that moved"
    if compared.before is None:
        return ui.card(title=title, reading="A model holds no rows. Open the earlier file to compare the columns.")
    if not compared.drift.moved:
        return ui.card(title=title, reading="None moved by more than chance.", controls=_csv("differences"))
    figure = plots.column_changes(compared.after, compared.drift, dark=dark)
    reading = "Click a bar to list the rows by that column."
    return ui.figure(ui.graph(figure, "change-columns", pick_bar.given()), title, reading, controls=_csv("differences"))


def _map(visitor: Visitor, compared: Compared, job: Any, picked: Pick) -> html.Div:
    drift, width = compared.drift, visitor.width // 2 - 40

    def draw() -> Any:
        figure = plots.drift(compared.after, drift, width=width, dark=visitor.dark)
        return ui.cells_graph(figure, "change-map")

    ways = [
        ui.button(f"{word}: {phrases.count(len(cells), 'cell')}", pick.given(side=side, cells=cells.tolist()))
        for word, side, cells in (("Filled", "after", drift.filled_cells), ("Emptied", "before", drift.emptied_cells))
        if len(cells)
    ]
    reading = "Click or draw round cells for their rows."
    card = ui.figure(visitor.parts.part("change map", draw, job), "Where the map changed", reading, controls=ways)
    return ui.linked(card, id="change-cells", select=pick_cells.given(), selected=picked.cells or ())


def _moves(drift: Drift, picked: Pick) -> html.Section:
    if drift.moves is None:
        return ui.card(title="Who went where", reading=drift.why_no_moves)
    counts = {(move.source, move.target): move.rows for move in drift.moves}
    labels = [*range(len(drift.names)), *([-1] if any(-1 in pair for pair in counts) else []), drift.ABSENT]
    most = max((rows for (source, target), rows in counts.items() if source != target), default=1)

    def heading(label: int, name: str, **which: int) -> Any:
        swatch = ui.swatch(drift.colors[label]) if label >= 0 else None
        return ui.button([swatch, name], pick.given(**move(drift, **which)), "change-name", title=name)

    def entry(source: int, target: int) -> html.Td:
        if not (rows := counts.get((source, target))):
            return html.Td("·", className="muted")
        tip = f"{drift.source_name(source)} to {drift.target_name(target)}"
        pressed = (picked.source, picked.target) == (source, target)
        do = pick.given(**move(drift, source, target))
        strength = {"--strength": f"{0 if source == target else 8 + 40 * rows / most:.0f}%"}
        return html.Td(ui.button(f"{rows:,}", do, "change-entry", title=tip, aria_pressed=pressed, style=strength))

    head = ["From \\ to", *(heading(label, drift.target_name(label), target=label) for label in labels)]
    lines = [
        html.Tr([html.Th(heading(one, drift.source_name(one), source=one)), *(entry(one, other) for other in labels)])
        for one in labels
    ]
    reading = "Click a number, or a name, for those rows. Those who left are the ones to win back."
    headings = html.Thead(html.Tr([html.Th(one, scope="col") for one in head]))
    table = html.Div(html.Table([headings, html.Tbody(lines)]), id="change-moves")
    return ui.card(table, title="Who went where", reading=reading, controls=_csv("movers", "All movers"))


def _flow(compared: Compared, dark: bool) -> html.Section | None:
    if compared.drift.moves is None:
        return None
    drawn = ui.graph(plots.moves(compared.after, compared.drift, dark=dark), "change-flow", pick_band.given())
    return ui.figure(drawn, "The flow", "Before is on the left. Click a band, or a segment.")


def _rows(visitor: Visitor, compared: Compared, job: Any, picked: Pick) -> html.Section | None:
    if picked == Pick(picked.side):
        return None
    drift, sides = compared.drift, {"before": "As they were before", "after": "As they are after"}
    if picked.column is not None:
        what = f"By {compared.after.columns[picked.column].label}"
    elif picked.segment is not None or picked.cells:
        what = phrases.count(len(picked.cells), "cell") if picked.cells else drift.names[picked.segment or 0]
    else:
        source = "Anywhere" if picked.source is None else drift.source_name(picked.source)
        what = f"{source} → {'anywhere' if picked.target is None else drift.target_name(picked.target)}"
    close = ui.button(icon("close"), pick_cells.given(value=[]), "quiet", aria_label="Clear the selection")
    side = ui.select(picked.side, sides, pick_side.given(), "Side")
    if picked.side == "before" and compared.before is None:
        reading = "A model holds no rows. Open the earlier file to see who was here."
        return ui.card(title=what, reading=reading, controls=[side, close], id="change-rows")
    frame = visitor.parts.keep("change rows", lambda: picked.rows(drift), job, picked)
    return ui.card(
        rows_table(visitor, "change", frame, on=(id(job), picked)),
        title=f"{what}: {phrases.rows(len(frame), visitor.study.noun)}",
        controls=[None if drift.ABSENT in (picked.source, picked.target) else side, *export_buttons(save_rows), close],
        id="change-rows",
    )


def _csv(name: str, label: str = "CSV") -> html.Button:
    return ui.save_button(label, save_table.given(name=name))


PAGE = Page("change", "Change", 45, layout, listed=partitions.has_any)
