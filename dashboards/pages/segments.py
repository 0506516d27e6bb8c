"""The Segments page: a card for each of the lead's segments, the heat map, the outliers, and the hand-over."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

from dash import html

from somlab import phrases, plots
from somlab.errors import InputError
from somlab.notes import Importance

from .. import ui
from ..actions import File, action
from ..choices import Choice, choose
from ..jobs import Job
from ..parts import placeholder
from ..rows import export_buttons, rows_table, table_file, value_text
from ..visitor import Visitor
from . import Page, hand_over, partitions
from .data.wording import set_word

if TYPE_CHECKING:
    from somlab.study import Card

_MOST_CARDS = 48  # more would take seconds to draw, and nobody reads them
_TICKED: Choice[frozenset[tuple[str, int]]] = Choice("segments: ticked", frozenset(), pinned=True)
_MERGED_NAME = Choice("segments: merged name", "", pinned=True)
"""A name that is typed on a ticked card is meant for what the merge will make."""


@action()
def rename(visitor: Visitor, key: str, segment: int, value: str) -> None:
    name = " ".join(value.split())
    visitor.reword(lambda study: study.rename(key, segment, name or None), "rename")
    if (key, segment) in _TICKED.of(visitor):
        _MERGED_NAME.set(visitor, name)


@action()
def annotate(visitor: Visitor, key: str, segment: int, value: str) -> None:
    visitor.reword(lambda study: study.annotate(key, segment, value.strip()), "note")


@action(pinned=True)
def tick(visitor: Visitor, key: str, segment: int, value: bool) -> None:
    ticked = _TICKED.of(visitor)
    if not value:
        _MERGED_NAME.reset(visitor)
    _TICKED.set(visitor, ticked | {(key, segment)} if value else ticked - {(key, segment)})


@action(waits=True, pinned=True)
def merge(visitor: Visitor, key: str) -> None:
    segments = [segment for its_key, segment in _TICKED.of(visitor) if its_key == key]
    if len(segments) < 2:
        raise InputError("Tick two or more cards to merge.")
    visitor.commit(visitor.study.merge(key, segments, _MERGED_NAME.of(visitor) or None), "merge")


@action(waits=True, pinned=True)
def split(visitor: Visitor, key: str, segment: int) -> None:
    study = visitor.study
    visitor.commit_later(f"Splitting {study.partition(key).names[segment]}", lambda _: study.split(key, segment))


@action(pinned=True)
def save_segment(visitor: Visitor, key: str, segment: int) -> File:
    study = visitor.study
    return table_file(
        visitor, f"segment-{segment}", "csv", lambda: study.assignments(rows=study.labels(key) == segment)
    )


@action()
def save_outliers(visitor: Visitor, format: str) -> File:
    return table_file(visitor, "outliers", format, visitor.study.outliers)


def layout(visitor: Visitor) -> Any:
    study, width, dark = visitor.study, visitor.width, visitor.dark
    if not study.partitions:
        return partitions.none_card()
    heat = visitor.parts.later(
        "heat", lambda: ui.graph(plots.heat_map(study, width=width, dark=dark)), study.lead, height=300
    )
    parts = [
        html.Div([_head(visitor), hand_over.card(visitor)], className="segments-top"),
        _warnings(visitor),
        _cards(visitor),
        ui.figure(heat, "Side by side", "Red is above everyone and blue below. Columns marked * were not trained on."),
        _outliers(visitor),
    ]
    return html.Div(parts, className="stack")


def _head(visitor: Visitor) -> html.Section:
    from somlab.model.wording import MAX_NAME_LENGTH

    study, total = visitor.study, hand_over.total(visitor)
    leads = {key: f"{title} ({study.partition(key).n_segments})" for key, title in study.titles.items()}
    lead = visitor.pending(partitions.set_lead) or study.lead

    def share_of() -> Any:
        numbers = {name: column.label for name, column in study.columns.items() if column.kind == "number"}
        options = numbers if total else {"": "a column"} | numbers
        return ui.select(total, options, choose.given(name=hand_over.TOTAL.name), "Share of", id="segments-total")

    n_ticked = sum(key == study.lead for key, _ in _TICKED.of(visitor))
    look = {"id": "segments-title", "placeholder": "Type a title for the report", "maxLength": MAX_NAME_LENGTH}
    controls = [
        ui.labeled("Hand over", ui.select(lead, leads, partitions.set_lead.given(), "Lead", id="segments-lead")),
        ui.labeled("Share of", visitor.parts.part("share of", share_of, total)),
        ui.button("Merge ticked", merge.given(key=study.lead), "filled" if n_ticked > 1 else "plain"),
    ]
    return ui.card(
        ui.field(study.title, set_word.given(name="title"), "Title", className="in-place", **look),
        html.Div(controls, className="toolbar"),
        html.P(study.lead_reason, className="reading", id="segments-reason"),
    )


def _warnings(visitor: Visitor) -> html.Div | None:
    """What nobody should hand over without having seen."""
    study = visitor.study
    remarks = visitor.parts.slow("remarks", lambda: study.remarks)
    hints = [
        ui.hint(str(note), tone="alarm" if note.importance == Importance.ALARM else "guess")
        for note in (remarks and remarks.result) or []
        if note.importance == Importance.ALARM or note.topic == "lost names"
    ]
    return html.Div(hints, className="stack") if hints else None


def _cards(visitor: Visitor) -> Any:
    """The figures come from the background, but names and notes are always the study's own, so they are never stale."""
    study, parts, key, total = visitor.study, visitor.parts, visitor.study.lead, hand_over.total(visitor)

    def describe() -> list[tuple[Card, Any]]:
        found = study.cards(key, total, stability=False)
        rates = study.outcome.segments(study.partition(key)) if study.outcome else [None] * len(found)
        return list(zip(found, rates, strict=True))

    cards = parts.slow("cards", describe, key, total)
    if cards is None:
        return placeholder("Describing each segment…", 380)
    if not cards.result:
        return ui.card(ui.message("No segments", cards.problem or "This partition calls every row noise."))
    stability, shown = parts.slow("stability", lambda: study.stability(key), key), []
    for card, outcome in cards.result[:_MOST_CARDS]:
        given = outcome, stability, (key, card.segment) in _TICKED.of(visitor)
        shown.append(parts.part(f"card {card.segment}", partial(_card, visitor, card, *given), cards, given[1:]))
    more = f"These are the first {_MOST_CARDS} of {len(cards.result)} segments." if cards.result[_MOST_CARDS:] else None
    return html.Div([html.Div(shown, className="segments"), more and html.P(more, className="muted")])


def _card(visitor: Visitor, card: Card, outcome: Any, stability: Job[Any] | None, is_ticked: bool) -> Any:
    from somlab.model.wording import MAX_NAME_LENGTH
    from somlab.report.cards import card_view, stability_view

    study, segment = visitor.study, card.segment
    partition, which = study.partition(), {"key": study.lead, "segment": segment}
    name = ui.text_area(
        partition.names[segment],
        rename.given(**which),
        f"Name of segment {segment}",
        className="in-place segment-name",
        maxLength=MAX_NAME_LENGTH,
        title="Click to rename",
        rows=1,
        data_line="",
    )
    verdict: Any = html.Span("Testing…", className="muted")
    if stability is not None:
        found = stability.result
        verdict = stability_view(
            _tag, *((float(found.scores[segment]), found.verdicts[segment]) if found else (None, None))
        )
    typical = None
    if card.typical_row is not None:
        columns = [study.columns[one.column] for one in card.traits[:3]]
        shown = [f"{column.label} {value_text(column, card.typical_row)}" for column in columns]
        typical = html.Span([html.B(card.typical_name), html.Span(": " + " · ".join(shown), className="muted")])
    look = {"placeholder": "Add a note for the report", "className": "in-place segment-note", "rows": 1}
    note = ui.text_area(partition.segment_notes[segment], annotate.given(**which), f"Note on segment {segment}", **look)
    actions = [
        ui.tick(is_ticked, tick.given(**which), "Merge"),
        ui.button("Split", split.given(**which), title="Cut this segment in two"),
        ui.save_button("Slide", hand_over.save_slide.given(name=f"segment-{segment}"), title="As a 16:9 picture"),
        ui.save_button("Rows", save_segment.given(**which)),
    ]
    return card_view(_tag, card, name, verdict, typical, *actions, note=note, outcome=outcome)


def _tag(name: str, css_class: str, *children: Any, **attributes: Any) -> Any:
    return getattr(html, name.capitalize())(list(children), className=css_class, **attributes)


def _outliers(visitor: Visitor) -> Any:
    study = visitor.study
    job = visitor.parts.slow("outliers", study.outliers)
    if job is None:
        return placeholder("Looking for outliers…", 120)
    if (found := job.result) is None or found.is_empty():
        return ui.card(title="Outliers", reading=job.problem or "None: every row fits a cell of the map.")
    name = study.preparation.id if study.preparation.id in found.columns else found.columns[0]
    # The reason is the last column that somlab added. It has another name if the table has a "reason" of its own.
    *_, reason = (column for column in found.columns if column not in study.table.frame.columns)
    return ui.card(
        rows_table(visitor, "outliers", found[list(dict.fromkeys([str(name), reason, *study.table.frame.columns]))]),
        title=f"Outliers: {phrases.rows(len(found), study.noun)}",
        reading="These rows fit no cell well, the worst first. They may be errors in the data, or one of a kind.",
        controls=export_buttons(save_outliers),
        className="segments-outliers",
    )


PAGE = Page("segments", "Segments", 20, layout)
