"""The options for the next training, from the first edit until they are trained on. Map and Data edit the same ones."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from somlab.errors import InputError
from somlab.table import Preparation, Table, read_table
from somlab.table.choices import COLUMN_OPTIONS, scaling_of
from somlab.table.summary import draft_preparation

from .. import steps
from ..actions import action
from ..choices import Choice
from ..visitor import Visitor

MOST_CELLS = 10_000  # 100 x 100 still draws in a second or two
CHANGES: Choice[dict[str, Any]] = Choice("options", {}, saved=True)
"""How the options of `analyze` are to differ from the state's. None puts one back to its default."""


class Draft(NamedTuple):
    """What some options make of the table, before any training."""

    table: Table
    options: dict[str, Any]
    preparation: Preparation
    problem: str | None = None

    @classmethod
    def of(cls, table: Table, options: dict[str, Any]) -> Draft:
        table = read_table(table, kinds=options.get("kinds"))
        return cls(table, options, *draft_preparation(table, **options))

    def choices(self, column: str) -> dict[str, Any]:
        return {
            "role": self.preparation.roles[column],
            "kind": self.preparation.kinds[column],
            "scaling": scaling_of(self.options, column),
            "weight": self.options.get("weights", {}).get(column),
            "order": self.table.orders.get(column),
        }


def options(visitor: Visitor) -> dict[str, Any]:
    return steps.for_table({**visitor.state.options, **CHANGES.of(visitor)}, visitor.table)


def changed(visitor: Visitor) -> list[str]:
    """The options that are not yet on the map."""
    before, after = visitor.state.options, options(visitor)
    return [name for name in {**before, **after} if _text(before.get(name)) != _text(after.get(name))]


def change(visitor: Visitor, **changes: Any) -> None:
    wanted = (CHANGES.of(visitor) | changes).items()
    CHANGES.set(visitor, {name: one for name, one in wanted if _text(one) != _text(visitor.state.options.get(name))})


def change_columns(visitor: Visitor, column_options: dict[str, Any]) -> None:
    """Put these in the place of all options on columns, unless the table refuses them."""
    _draft(visitor, column_options)
    change(visitor, **{name: column_options.get(name) for name in COLUMN_OPTIONS})


def settled(visitor: Visitor) -> Draft:
    """What the map on show was trained with."""
    state, trained = visitor.state, _of_columns(visitor.state.options)
    if state.study is not None:
        return Draft(visitor.table, trained, state.study.preparation)

    def make() -> Draft:
        try:
            return Draft.of(visitor.table, trained)
        except InputError:  # those options are what went wrong
            return Draft.of(visitor.table, {})

    return visitor.parts.keep("settled", make)


def edited(visitor: Visitor) -> Draft:
    if set(changed(visitor)).isdisjoint(COLUMN_OPTIONS):
        return settled(visitor)
    try:
        return _draft(visitor, _of_columns(options(visitor)))
    except InputError as error:  # the file was read in another way since
        return settled(visitor)._replace(problem=str(error))


@action()
def set_option(visitor: Visitor, name: str, value: Any, default: Any = "") -> None:
    change(visitor, **{name: None if value == default else value})


@action()
def discard(visitor: Visitor) -> None:
    CHANGES.reset(visitor)


@action(waits=True)
def train(visitor: Visitor) -> None:
    trained, wanted = CHANGES.of(visitor), options(visitor)
    if wanted.get("features") == []:
        raise InputError("Choose at least one feature.")
    if "shape" in trained and "shape" in wanted:
        wanted["shape"] = _checked(*wanted["shape"])

    def keep_later_edits() -> None:
        CHANGES.set(visitor, {name: one for name, one in CHANGES.of(visitor).items() if trained.get(name, ...) != one})

    visitor.begin("Training a new map", partial(steps.train, replace(visitor.state, options=wanted)), keep_later_edits)


def _checked(rows: int | None, columns: int | None) -> tuple[int, int]:
    if not rows or not columns:
        raise InputError("Give the cells both down and across, or leave both empty.")
    if rows * columns > MOST_CELLS:
        raise InputError(f"The dashboard trains maps of up to {MOST_CELLS:,} cells, and {rows} × {columns} is more.")
    return rows, columns


def _draft(visitor: Visitor, column_options: dict[str, Any]) -> Draft:
    return visitor.parts.keep("draft", lambda: Draft.of(visitor.table, column_options), _text(column_options))


def _of_columns(given: Mapping[str, Any]) -> dict[str, Any]:
    """For `Preparation.fit`, which knows nothing of the options that give a column its role on the side."""
    options = {name: value for name, value in given.items() if name in COLUMN_OPTIONS}
    for name, listed_in in (("outcome", "describe"), ("row_weights", "ignore")):
        if given.get(name) not in (None, *options.get("describe", ()), *options.get("ignore", ())):
            options[listed_in] = [*options.get(listed_in, ()), given[name]]
    return options


def _text(value: Any) -> str:
    """The same for a tuple and for the list that it was saved as."""
    return json.dumps(value, sort_keys=True, default=repr)
