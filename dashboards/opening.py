"""The ways to another table: an upload, a sample, or recent work."""

from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Any

from dash import html

from somlab import datasets, phrases

from . import saved, steps, ui
from .actions import action
from .base import icon
from .sources import Source
from .states import State
from .visitor import Visitor

_MOST_RECENT = 40  # in the menu. Older work stays on disk, and resumes when its file is opened.
_SAMPLES = datasets.SAMPLES | datasets.TRANSACTIONS


@action()
def open_upload(visitor: Visitor, value: Source) -> None:
    state = visitor.state
    if PurePath(value.name).suffix.lower() in (".somlab", ".cod"):
        is_own = state.source is not None and all(state.source.path != one.path for one in _SAMPLES.values())
        visitor.begin(f"Opening {value.name}", partial(steps.open_model, state, value, is_own))
    else:
        _open(visitor, State(value, model=state.model, awaits=state.awaits))


@action()
def open_sample(visitor: Visitor, name: str) -> None:
    sample = _SAMPLES[name]
    _open(visitor, State(Source.of(sample.path, sample.title), options=sample.options))


@action()
def open_work(visitor: Visitor, id: str) -> None:
    work = saved.find(id)
    visitor.begin(f"Opening {work.name}", partial(steps.reopen, work))


@action()
def delete_work(visitor: Visitor, id: str) -> None:
    work = saved.find(id)
    work.file.unlink(missing_ok=True)
    visitor.saver.written = {one for one in visitor.saver.written if not id.startswith(one)}
    visitor.say(f"The work on {work.name} of {saved.when(work.saved)} is deleted.")


@action()
def start_afresh(visitor: Visitor) -> None:
    """The same file without the work that was resumed, which stays in the menu."""
    if (state := visitor.state.instead) is not None:
        visitor.begin("Starting afresh", partial(steps.build, replace(state, edited=True)))


@action()
def leave_model(visitor: Visitor) -> None:
    state = State(visitor.state.file, visitor.state.reading)
    visitor.begin("Making a new map", partial(steps.build, state))


def _open(visitor: Visitor, state: State) -> None:
    visitor.begin(f"Opening {state.file.name}", partial(steps.open_source, state))


def table_menu(visitor: Visitor) -> html.Details:
    table, study = visitor.state.table, visitor.state.study
    name: list[Any] = ["Choose a table"]
    if table is not None:
        name = [
            html.B(table.name),
            html.Span(phrases.rows(len(table), study.noun if study else "rows"), className="muted"),
        ]
    label = [icon("table"), html.Span(name, id="shell-table-name"), icon("down")]
    afresh = ui.menu_item(
        "Start afresh", "This file without the resumed work, which stays below.", start_afresh.given()
    )
    tables = visitor.parts.part("tables", _tables, saved.changed_at())
    return ui.menu(label, afresh if visitor.state.instead else None, tables, id="shell-table", width=470)


def _tables() -> list[Any]:
    works = saved.recent()
    recent = [
        html.Div(
            [
                ui.menu_item(
                    work.name, " · ".join(work.segments[:3]), open_work.given(id=work.id), saved.when(work.saved)
                ),
                ui.button("Delete", delete_work.given(id=work.id), "quiet"),
            ],
            className="menu-row",
            key=work.id,
        )
        for work in works[:_MOST_RECENT]
    ]
    if older := len(works) - len(recent):
        recent.append(html.Div(f"And {older:,} older, kept in {saved.folder()}.", className="muted small"))
    samples = [
        ui.menu_item(
            sample.title, sample.description, open_sample.given(name=key), f"{sample.credit}. {sample.licence}."
        )
        for key, sample in datasets.SAMPLES.items()
    ]
    saved_work = [html.H3("Recent work", title=f"Saved in {saved.folder()}"), html.Div(recent, id="shell-recent")]
    return [html.Div(saved_work if recent else None), html.H3("Sample tables"), *samples]
