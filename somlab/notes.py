"""What users should be told about their table, as data. The words are made last."""

from collections.abc import Mapping
from dataclasses import dataclass, field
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
    """A sentence with places for `{column}`, `{count}`, `{cells}` and the `details`. Users' text never goes in here.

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
        return _Words().format(self.wording, column=self.column, count=self.count, cells=self.cells, **self.details)


class _Words(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, list | tuple):
            return phrases.listing(value, int(format_spec or 6))
        if isinstance(value, int) and format_spec[:2].isalpha() and len(format_spec) > 1:
            return phrases.count(value, *format_spec.split("|"))
        return format(value, format_spec)
