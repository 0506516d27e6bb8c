"""The visitor's choices about columns, from the first edit until they are trained on."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from somlab.errors import InputError
from somlab.table import Preparation, Table, read_table
from somlab.table.choices import COLUMN_OPTIONS, choose, scaling_of
from somlab.table.summary import draft_preparation

from ...visitor import Visitor


@dataclass(frozen=True, eq=False)
class Draft:
    table: Table
    options: Mapping[str, Any]
    preparation: Preparation
    problem: str | None = None

    @classmethod
    def of(cls, table: Table, options: Mapping[str, Any]) -> "Draft":
        options = {name: value for name, value in options.items() if name in COLUMN_OPTIONS}
        table = read_table(table, kinds=options.get("kinds"))
        return cls(table, options, *draft_preparation(table, **options))

    def choices(self, column: str) -> dict[str, Any]:
        return {
            "role": self.preparation.roles[column],
            "kind": self.preparation.kinds[column],
            "scaling": scaling_of(self.options, column),
            "weight": self.options.get("weights", {}).get(column, 1),
        }


def settled(visitor: Visitor) -> Draft:
    """The choices that the map on show was trained with."""
    state, kept = visitor.state, visitor.offers
    if "data:settled" not in kept:
        if state.study is not None:
            options = {name: value for name, value in state.options.items() if name in COLUMN_OPTIONS}
            kept["data:settled"] = Draft(visitor.table, options, state.study.preparation)
        else:
            try:
                kept["data:settled"] = Draft.of(visitor.table, state.options)
            except InputError:  # those options are what went wrong
                kept["data:settled"] = Draft.of(visitor.table, {})
    return kept["data:settled"]


def edited(visitor: Visitor) -> Draft:
    """The choices with the edits since. They last through reloads, until the state changes."""
    return visitor.offers.get("data:edited") or settled(visitor)


def changed_columns(visitor: Visitor) -> list[str]:
    before, after = settled(visitor), edited(visitor)
    return [name for name in after.preparation.roles if after.choices(name) != before.choices(name)]


def apply_edit(visitor: Visitor, command: str, column: str = "", **choices: Any) -> None:
    """`command` is "choose" (for `column`), "guess", "discard" or "retrain"."""
    draft = edited(visitor)
    if command == "choose":
        visitor.offers["data:edited"] = Draft.of(
            draft.table, choose(draft.options, draft.preparation, column, **choices)
        )
    elif command != "retrain":
        visitor.offers["data:edited"] = _guesses(visitor) if command == "guess" else None
    elif draft.problem:
        raise InputError(draft.problem)
    else:
        visitor.retrain(**{name: draft.options.get(name) for name in COLUMN_OPTIONS})


def _guesses(visitor: Visitor) -> Draft:
    table, source = visitor.table, visitor.state.source
    if not table.overrides.get("kinds") or source is None:
        return Draft.of(table, {})
    found = read_table(source, **{key: value for key, value in table.overrides.items() if key != "kinds"}).kinds
    return Draft.of(table, {"kinds": {name: kind for name, kind in found.items() if kind != table.kinds[name]}})
