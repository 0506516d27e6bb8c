"""What stands round the maps: the notes that must be seen, the ways to select, and how far to trust it all."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

import numpy as np
from dash import html

from somlab import phrases
from somlab.notes import Importance, Note

from ... import opening, ui
from ...choices import Choice, choose
from ...visitor import Visitor
from .. import partitions
from . import selecting
from .figures import COLOR, coloring
from .group import SELECTION, Selection

if TYPE_CHECKING:
    from somlab.study import Study

_TONES = {"good": "good", "fair": "warn", "poor": "bad"}
_MOST_NOTES = 4  # above the map, which must stay in sight
_MOST_LEVELS = 200  # past this, searching is quicker than scrolling
_LEVEL = Choice("map: level sought", "")


def banners(visitor: Visitor) -> html.Div:
    """What changes the meaning of the whole page: alarms, guesses, and a map that is not of these rows' making."""
    study, scored = visitor.study, None
    if visitor.state.model is not None:
        ways = [
            ui.link("See what changed", "change"),
            " · ",
            ui.button("Make a new map of this table", opening.leave_model.given(), "link"),
        ]
        scored = ui.hint("These rows are placed on a saved model's map, as is any file that you open. ", *ways)
    remarks = visitor.parts.slow("remarks", lambda: study.remarks)
    notes = (remarks and remarks.result) or []
    alarms = [note for note in notes if note.importance == Importance.ALARM]
    guesses = [note for note in notes if note.importance == Importance.GUESS]
    boxes = [_notes(alarms, "Do not trust this yet", "alarm"), scored, _notes(guesses, "Worth a check", "guess")]
    return html.Div(boxes, className="stack", id="map-banners")


def select_card(visitor: Visitor) -> html.Section:
    study, key, selection = visitor.study, partitions.shown(visitor), SELECTION.of(visitor)

    def filter_by() -> Any:
        columns = {"": "Filter by…"} | {name: column.label for name, column in study.columns.items()}
        return ui.select(selection.column, columns, selecting.filter_by.given(), "Filter", id="map-filter-column")

    prompt = f"Find {study.preparation.id}" if study.preparation.id in study.table.frame.columns else "Find row number"
    sought, level = selecting.SOUGHT, _LEVEL.of(visitor)
    look = {"id": "map-find", "placeholder": prompt, "data_enter": selecting.find.given()}
    ways = [
        visitor.parts.part("filter by", filter_by, selection.column),
        ui.field(sought.of(visitor), choose.given(name=sought.name), prompt, **look),
    ]
    return ui.card(
        html.Div(key and visitor.parts.part("segments", lambda: _segments(study, key), key), id="map-segments"),
        html.P(partitions.lead_line(visitor), className="map-foot", id="map-lead"),
        html.Div(ways, className="columns map-ways"),
        visitor.parts.part("filter", lambda: _filter_fields(study, selection, level), selection, level),
        title="Segments",
        controls=partitions.shown_select(visitor, "map-partition"),
    )


def trust_card(visitor: Visitor) -> html.Section:
    study, later = visitor.study, visitor.parts.later

    def structure() -> Any:
        return html.P(_with_bold_start(study.structure_evidence.sentence))

    def notes() -> Any:
        items = [html.Li(str(note)) for note in study.remarks if note.importance == Importance.DETAIL]
        summary = html.Summary(f"{phrases.count(len(items), 'note')} on the data")
        return html.Details([summary, html.Ul(items)]) if items else None

    def quality() -> Any:
        found = study.quality
        errors = (
            f"{study.grid.shape[0]} × {study.grid.shape[1]} cells. "
            f"Quantization error {phrases.number(found.quantization_error)}, "
            f"topographic error {phrases.percent(found.topographic_error)}, "
            f"Kaski-Lagus error {phrases.number(found.kaski_lagus_error)}."
        )
        folds = ui.button("Show the folds", choose.given(name=COLOR.name, value=coloring(layer="folds")), "link")
        return [
            html.P(
                [*_with_bold_start(found.sentence, _TONES[found.verdict]), " ", folds if len(found.folds) else None]
            ),
            html.Details([html.Summary("The figures"), html.P(errors, className="muted")]),
        ]

    parts = [
        later("quality", quality, waiting="Judging the map…", height=50),
        later("structure", structure, waiting="Looking for natural groups…", height=50),
        later("notes", notes, waiting="", height=20),
    ]
    return ui.card(*parts, title="How far to trust it", className="map-trust")


def _notes(notes: list[Note], title: str, tone: str) -> html.Div | None:
    if not notes:
        return None
    items = [html.Li(str(note)) for note in notes]
    more = [html.Summary(f"{len(items) - _MOST_NOTES} more"), html.Ul(items[_MOST_NOTES:])]
    listed = html.Div([html.Ul(items[:_MOST_NOTES]), html.Details(more) if items[_MOST_NOTES:] else None])
    return ui.hint(html.B(title), listed, ui.link("Data page", "data"), tone=f"{tone} map-notes")


def _with_bold_start(verdict: str, tone: str = "") -> list[Any]:
    start, *rest = re.split(r"(?<=[.:])(?= )", verdict, maxsplit=1)
    return [html.B(start, className=tone), *rest]


def _segments(study: Study, key: str) -> list[Any]:
    partition = study.partition(key)
    listed = zip(partition.names, partition.colors, partition.sizes, partition.shares, strict=True)
    return [
        ui.button(
            [ui.swatch(slot), html.Span(name), html.Span(phrases.percent(share), className="muted")],
            selecting.select_segment.given(key=key, segment=number),
            "map-segment",
            title=f"{name}: {phrases.rows(size, study.noun)}",
        )
        for number, (name, slot, size, share) in enumerate(listed)
    ]


def _filter_fields(study: Study, selection: Selection, sought: str) -> html.Div | None:
    if (name := selection.column) not in study.columns:
        return None
    column: Any = study.columns[name]
    if column.kind in ("category", "ordered"):
        ticked = selection.group.filter[1] if selection.group.filter else []
        return _level_ticks(name, study.levels(name), ticked, sought)
    known = column.values[~np.isnan(column.values)]
    ends = [column.format(end) for end in (known.min(), known.max())] if known.size else ["", ""]
    fields = [
        ui.field(
            typed,
            selecting.set_end.given(column=name, end=place),
            f"{column.label} {word.lower()}",
            "date" if column.kind == "date" else "text",
            placeholder=f"{word} {end}",
            data_pause=700,
        )
        for place, (word, end, typed) in enumerate(zip(("From", "To"), ends, selection.ends, strict=True))
    ]
    return html.Div(fields, className="columns map-ways")


def _level_ticks(column: str, levels: Any, ticked: list[str], sought: str) -> html.Div:
    search = None
    if len(levels) > _MOST_LEVELS:
        prompt = f"Find among {len(levels):,} levels"
        search = ui.field(sought, choose.given(name=_LEVEL.name), prompt, placeholder=prompt, data_pause=300)
        levels = [level for level in levels if level in ticked or sought.casefold() in level.casefold()]
    ticks = [
        ui.tick(level in ticked, selecting.tick_level.given(column=column, level=level), level)
        for level in levels[:_MOST_LEVELS]
    ]
    return html.Div([search, html.Div(ticks, id="map-levels")], className="stack map-ways")
