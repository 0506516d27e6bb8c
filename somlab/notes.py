"""What users should be told about their table, as data. The words are made last."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from string import Formatter
from typing import Any

from somlab import phrases


class Importance(IntEnum):
    """How much a note matters."""

    DETAIL = 0
    """Routine work, such as a log scale. It can wait behind a click."""
    GUESS = 1
    """A guess that changes values or rows. It is shown where the user lands."""
    ALARM = 2
    """The result should not be believed until this is settled. It comes before anything else."""


@dataclass(frozen=True)
class Note:
    """One thing that was guessed, left out or found. Code asks its fields, and people read `str(note)`."""

    topic: str
    """What it is about, in a word or two, such as "encoding" or "gaps"."""
    wording: str
    """A sentence with places for `{column}`, `{count}`, `{cells}`, `{n_cells}` and the `details`, and no users' text.

    `{count:row}` gives "1 row" or "2 rows", `{count:row is|rows are}` spells out the plural, and a list is joined.
    """
    column: str | None = None
    count: int | None = None
    importance: Importance = Importance.DETAIL
    cells: tuple[str, ...] = ()
    """The cells of the table that it quotes. They may name a person, so they must not be shared."""
    details: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """Other plain values, none of them a cell."""

    @property
    def quotes_cells(self) -> bool:
        return bool(self.cells)

    def __str__(self) -> str:
        own = {"column": self.column, "count": self.count, "cells": self.cells, "n_cells": len(self.cells)}
        return _Words().format(self.wording, **own | dict(self.details))


def by_importance(notes: Iterable[Note]) -> list[Note]:
    """The alarms first. All others keep their order, which tells the story from the file to the map."""
    return sorted(notes, key=lambda note: note.importance < Importance.ALARM)


def merged(notes: Iterable[Note]) -> list[Note]:
    """The notes on several blocks of a table as notes on the whole: counts add up, and cells are joined."""
    whole: dict[tuple[str, str, str | None], Note] = {}
    for note in notes:
        if first := whole.get(key := (note.topic, note.wording, note.column)):
            count = None if first.count is None else first.count + (note.count or 0)
            note = replace(first, count=count, cells=tuple(dict.fromkeys(first.cells + note.cells)))
        whole[key] = note
    return list(whole.values())


class _Words(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, list | tuple):
            return phrases.listing(value, int(format_spec or 6))
        is_noun = len(format_spec) > 1 and format_spec[:2].isalpha()  # Python's own formats have one letter at most
        if isinstance(value, int) and is_noun:
            return phrases.count(value, *format_spec.split("|"))
        return format(value, format_spec)
