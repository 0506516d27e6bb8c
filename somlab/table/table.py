"""A table: typed columns, and a record of how they were read."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from somlab import phrases
from somlab.notes import Note
from somlab.table.customers import days_counted

KINDS = ("number", "category", "ordered", "date", "id", "text")
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "space": " "}
DATE_ORDERS = {"dmy": "day, month, year", "mdy": "month, day, year", "ymd": "year, month, day"}


@dataclass(frozen=True)
class Reading:
    """The decisions made in reading. Each is None where it did not arise, and has an override in `read_table`."""

    format: str = "frame"
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None  # counted from 1, as an editor or a spreadsheet does; 0 if there is no header
    sheet: str | None = None
    date_order: str | None = None
    sheets: tuple[str, ...] = ()  # all that the workbook has
    epoch: int | None = None  # 1904, for a workbook that counts its days from then

    def describe(self) -> dict[str, str]:
        """The decisions in words, by title."""
        marks = {mark: word for word, mark in SEPARATORS.items()} | {".": "point"}
        words = {
            "Format": self.format,
            "Encoding": self.encoding,
            "Separator": marks.get(self.separator or "", self.separator),
            "Decimal mark": marks.get(self.decimal or ""),
            "Header row": None if self.header_row is None else str(self.header_row or "none"),
            "Sheet": self.sheet,
            "Date order": DATE_ORDERS.get(self.date_order or ""),
        }
        return {title: word for title, word in words.items() if word is not None}


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Typed columns, and a record of how they were read. `read_table` makes one.

    Attributes
    ----------
    frame : polars.DataFrame
        Numbers are numeric, dates are Date or Datetime, all else is String, and every gap is null.
    kinds : dict of str to str
        For each column, "number", "category", "ordered", "date", "id" or "text".
    orders : dict of str to list of str
        For each ordered column, its answers from low to high. Every filled cell is one of them.
    units : dict of str to str
        For numbers that were written with one, such as "$" or "days". Those with "%" were divided by 100.
    remarks : list of Note
        All that was guessed, left out or merged. `notes` has the same as sentences.
    reading : Reading
        The format, encoding, separator and other decisions.
    """

    frame: pl.DataFrame
    kinds: dict[str, str]
    remarks: list[Note] = field(default_factory=list)
    reading: Reading = Reading()
    name: str = "table"
    path: Path | None = None
    as_typed: dict[str, pl.Series] = field(default_factory=dict)  # the columns that lost something in typing
    overrides: dict[str, Any] = field(default_factory=dict)  # the options that `read_table` was given
    date_orders: dict[str, str] = field(default_factory=dict)  # by column, where dates do not begin with the year
    orders: dict[str, list[str]] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    placeholders: dict[str, list[float]] = field(default_factory=dict)  # the numbers that were read as gaps
    years: list[str] = field(default_factory=list)  # the columns in which a later 1.970 is a year
    declared_roles: dict[str, str] = field(default_factory=dict)  # by a format that marks keys and classes

    @property
    def notes(self) -> list[str]:
        """The remarks as sentences."""
        return [str(note) for note in self.remarks]

    @property
    def original(self) -> pl.DataFrame:
        """The user's own columns, for an export: `frame`, but as typed wherever typing changed or dropped a value."""
        return self.frame.with_columns(list(self.as_typed.values()))

    def conventions(self) -> dict[str, Any]:
        """What is needed to read another file as this one was read.

        Returns
        -------
        dict
            For `read_table(like=...)`. It holds no rows, and can be saved as JSON.

        Examples
        --------
        >>> from somlab import read_table
        >>> march = read_table(b"customer;spend\\n007;1.234,50\\n")
        >>> read_table(b"customer;spend\\n120;2.500\\n", like=march.conventions()).frame.row(0)
        ('120', 2500)
        """
        return {
            "kinds": dict(self.kinds),
            "encoding": self.reading.encoding,
            "separator": self.reading.separator,
            "decimal": self.reading.decimal,
            "date_order": self.reading.date_order,
            "date_orders": dict(self.date_orders),
            "orders": {name: list(order) for name, order in self.orders.items()},
            "units": dict(self.units),
            "placeholders": dict(self.placeholders),
            "years": list(self.years),
            "has_header": self.reading.header_row != 0,
            "sheet": self.reading.sheet,
            **days_counted(self.frame),
        }

    def __len__(self) -> int:
        return self.frame.height

    def __repr__(self) -> str:
        return f"<Table {self.name}: {phrases.count(len(self), 'row')}, {phrases.count(self.frame.width, 'column')}>"
