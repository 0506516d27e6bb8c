"""The card that says how the selected rows differ from the rest, or from a second group, and the rows themselves."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from dash import html

from somlab import phrases

from ... import ui
from ...base import icon
from ...choices import choose
from ...rows import export_buttons, rows_table
from ...visitor import Visitor
from . import selecting
from .group import SELECTION, Group, Selection
from .selecting import NEW_NAME, SIMILAR_ROWS

if TYPE_CHECKING:
    import polars as pl

    from somlab.study import Study

_SHOWN, _FOLDED = 7, 33  # differences: as many as fit beside the maps, and those that unfold below them


def box(visitor: Visitor) -> html.Div:
    selection, name = SELECTION.of(visitor), NEW_NAME.of(visitor)
    card = visitor.parts.part("profile", lambda: _card(visitor, selection, name), selection, name)
    return html.Div(card, id="map-profile", **ui.attributes(aria_live="polite"))


def rows_card(visitor: Visitor) -> html.Section | None:
    study, group = visitor.study, SELECTION.of(visitor).group
    if not group:
        return None
    if (id := group.found) is not None:
        frame, rows = visitor.parts.keep("found", lambda: study.find(id, SIMILAR_ROWS).frame, id), None
        title, reading = f"{id} and the rows most like it", "The row itself comes first, then the nearest."
    else:
        frame, rows = visitor.parts.keep("assignments", study.assignments), group.shown_rows(visitor)
        title, reading = "The selected rows", "Click a heading to sort. Each row's segment and cell are on the right."
    table = rows_table(visitor, "selection", frame, rows, on=group)
    return ui.card(table, title=title, reading=reading, controls=export_buttons(selecting.save_rows), id="map-rows")


def _card(visitor: Visitor, selection: Selection, name: str) -> Any:
    study, group, kept = visitor.study, selection.group, selection.kept
    close = ui.button(icon("close"), selecting.clear.given(), "quiet", aria_label="Clear the selection")
    if group.found is not None:
        return ui.card(*_found(study, group.found), title=group.found, controls=close)
    if not group and kept:
        reading = f"Pick cells, a segment or a filter to set against the first: {kept.words(study)}."
        return ui.card(title="Now select a second group", reading=reading, controls=close)
    if not group:
        hint = " Pick a segment, click cells (shift adds more), or draw round them on any picture."
        return ui.hint(html.B("Who is where?"), hint)
    rows = group.shown_rows(visitor)
    others = kept.rows(study) if kept else ~rows
    n_rows, n_others = int(rows.sum()), int(others.sum())
    title: list[Any] = [
        phrases.rows(n_rows, study.noun),
        html.Span(f" {phrases.percent(float(np.average(rows, weights=study.row_weights)))}", className="muted"),
    ]
    if group.segment:
        title.insert(0, ui.swatch(study.partition(group.segment[0]).colors[group.segment[1]]))
    against = f"{kept.words(study)}: {phrases.rows(n_others, study.noun)}" if kept else f"all other {study.noun}"
    reading = f"{group.words(study)}, against {against}."
    if group.filter and not group.cells and n_rows:
        reading += " The outline shows where they gather."
    if n_rows and n_others:
        found = visitor.parts.keep("contrast", lambda: study.contrast(rows, others), group, kept)
        body = _differences(found, "First" if kept else "Others")
    else:
        body = [html.P("There are no rows here." if not n_rows else "There are no rows to set these against.")]
    return ui.card(
        *body, _actions(study, group, bool(kept), n_rows, name), title=title, reading=reading, controls=close
    )


def _differences(found: pl.DataFrame, others: str) -> list[Any]:
    lines = [_difference(one) for one in found.head(_SHOWN + _FOLDED).iter_rows(named=True)]
    names = [html.Span("Largest differences"), html.Span("These"), html.Span(others)]
    head = html.Div(names, className="map-line muted", title="Bars are in standard deviations.")
    foot = html.P("Medians, or shares of the rows that have a value: gaps are left out.", className="map-foot")
    more = [html.Details([html.Summary(f"{len(lines) - _SHOWN} more"), *lines[_SHOWN:]])] if lines[_SHOWN:] else []
    return [head, *lines[:_SHOWN], *more, foot]


def _difference(one: dict[str, Any]) -> html.Div:
    from somlab.report.cards import FULL_BAR

    effect = one["shift"] or 0.0
    return html.Div(
        [html.Span(one["label"]), html.B(one["text"]), html.Span(one["reference_text"], className="muted")],
        className=f"map-line map-{'higher' if effect > 0 else 'lower'}",
        style={"--length": f"{min(abs(effect) / FULL_BAR, 1):.0%}"},
        title=f"{one['label']}: {abs(effect):.1f} standard deviations {'higher' if effect > 0 else 'lower'}",
    )


def _actions(study: Study, group: Group, comparing: bool, n_rows: int, name: str) -> html.Div:
    words, step = ("Against all others", selecting.drop_kept) if comparing else ("Compare with…", selecting.keep_group)
    ways = html.Div([_to_the_rows(), ui.button(words, step.given())], className="toolbar") if n_rows else None
    naming = None
    if study.partitions and (cells := group.cells) and not group.filter:
        prompt = f"Name these {len(cells)} cells" if cells[1:] else "Name this cell"
        make = selecting.make_segment.given()
        field = ui.field(name, choose.given(name=NEW_NAME.name), prompt, placeholder=prompt, data_enter=make)
        naming = html.Div([field, ui.button("Make a segment", make)], className="map-field", id="map-naming")
    return html.Div([ways, naming], className="map-actions", id="map-actions")


def _to_the_rows() -> html.Button:
    return ui.button("See the rows", None, data_scroll="map-rows")


def _found(study: Study, id: str) -> list[Any]:
    found = study.find(id, SIMILAR_ROWS)
    place = (
        f"Lies in cell {found.cell}, which is outlined on the map." if found.cell >= 0 else "Nothing is known of it."
    )
    lines: list[Any] = [html.P(place, className="reading")]
    for partition in study.partitions.values():
        label = partition.labels[found.row]
        slot, name = (partition.colors[label], partition.names[label]) if label >= 0 else (-1, "No segment")
        lines.append(
            html.Div([ui.swatch(slot), name, html.Span(f" · {partition.title}", className="muted")], className="small")
        )
    similar = [ui.button(name, selecting.find.given(id=name), "link") for name in row_names(study, found.similar_rows)]
    return [
        *lines,
        html.H3("Most similar"),
        html.Div(similar, className="map-similar small"),
        html.Div(_to_the_rows(), className="map-actions"),
    ]


def row_names(study: Study, rows: Any) -> list[str]:
    """Their ids, or else their numbers from 1."""
    ids = study.table.frame.get_column(study.preparation.id or "", default=None)
    return [str(row + 1 if ids is None else ids[int(row)]) for row in rows]
