"""The slow steps from one state to the next: reading, training, scoring and resuming."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import somlab
from somlab.errors import InputError
from somlab.progress import Progress, ProgressCallback

from . import saved
from .sources import Source
from .states import State

if TYPE_CHECKING:
    from somlab.study import Study
    from somlab.table import Table


def read(state: State) -> Table:
    table = somlab.read_table(state.file.content, **{**state.reading, "name": state.file.name})
    return table if state.log is None else somlab.rfm(table, **state.log)


def train(state: State, progress: ProgressCallback) -> State:
    """Analyse the state's table with its options. Names follow their segments."""
    progress(Progress("Starting the engine", 0, 0))
    return _inheriting(replace(state, model=None), somlab.analyze(state.table, **state.options, progress=progress))


def build(state: State, progress: ProgressCallback) -> State:
    """Read the source, and make its study. If that fails, what there is is kept, so that it can be put right."""
    progress(Progress("Reading", 0, 0))
    try:
        if state.model is not None:
            reading = {**state.reading, "name": state.file.name}
            return _inheriting(state, somlab.score(state.model, state.file.content, progress=progress, **reading))
        table = read(state) if state.table is None else state.table
        state = replace(state, table=table)
        options = state.options if state.earlier is None else for_table(state.options, table)
        return train(replace(state, options=options), progress)
    except InputError as error:
        if state.model is not None:
            with suppress(InputError):  # to offer the workbook's other sheets
                state = replace(state, table=read(state))
        return replace(state, problem=str(error))


def open_source(state: State, progress: ProgressCallback) -> State:
    """Go on with the latest saved work on this file, if there is any, and else `build`."""
    progress(Progress("Reading", 0, 0))
    state = replace(state, origin=_origin(state))
    if (path := state.file.path) and path.is_file():
        _ = state.file.fingerprint  # now, since the file may have changed or gone by the first edit
    for work in saved.recent():
        is_wanted = work.id == state.awaits or work.origin == state.origin or not (state.origin or work.scored)
        if is_wanted and work.fingerprint == state.file.fingerprint:
            try:
                return resume(work, State(state.source) if work.id == state.awaits else state, progress)
            except InputError as error:
                state = replace(state, remark=f"The saved work on this file could not be resumed, and is kept. {error}")
                break
    return build(replace(state, awaits=None), progress)


def reopen(work: saved.Work, progress: ProgressCallback) -> State:
    """Saved work, from the menu. Without its file as it was, there is still its model."""
    progress(Progress("Reading", 0, 0))
    if work.path is None or not work.path.exists():
        remark = f"Saved work never holds the table. Open {work.name} again to go on where you were."
        return State(model=work.model(), awaits=work.id, remark=remark)
    source = Source(work.name, work.path)
    if source.fingerprint == work.fingerprint:
        return resume(work, State(source), progress)
    state = build(State(source, work.reading, model=work.model()), progress)
    return replace(state, remark=f"{work.name} has changed since, so its rows are placed on the saved model's map.")


def resume(work: saved.Work, instead: State, progress: ProgressCallback) -> State:
    state = State(instead.source, work.reading, work.log, origin=work.origin, saved_choices=work.choices)
    if work.scored:
        state = build(replace(state, model=work.model()), progress)
    else:
        is_read = (instead.reading, None) == (work.reading, work.log)
        state = state.showing(work.study(instead.table if instead.table is not None and is_read else read(state)))
    return replace(state, remark=f"Resumed your work of {saved.when(work.saved)}.", instead=instead)


def open_model(state: State, file: Source, is_own: bool, progress: ProgressCallback) -> State:
    """An uploaded model, with the user's table on it if one is open and fits."""
    alone = State(model=somlab.load_model(file.content, name=file.name))
    if state.source is None or not is_own:
        return alone
    placed = build(replace(alone, source=state.source, reading=state.reading), progress)
    return alone if placed.problem else placed


def for_table(options: Mapping[str, Any], table: Table) -> dict[str, Any]:
    """The options that are not at their defaults, without what they say of columns that the table lacks."""
    from somlab.model import Recipe

    given = {name: value for name, value in options.items() if value is not None}
    kept = Recipe.of(**given).for_columns(table.frame.columns).options
    return {name: value for name, value in kept.items() if value not in ([], {}) or value == given[name]}


def _inheriting(state: State, study: Study) -> State:
    """A scored study has its model's names already."""
    earlier = state.study or state.earlier
    return state.showing(study if earlier is None or study.scored else study.with_names_of(earlier))


def _origin(state: State) -> str:
    """Empty for a file that is opened with no options and no model."""
    if not (state.reading or state.options or state.model):
        return ""
    prototypes = b"" if state.model is None else state.model.som.prototypes_.tobytes()
    asked = json.dumps([state.reading, state.options], sort_keys=True, default=repr)
    return hashlib.sha256(asked.encode() + prototypes).hexdigest()
