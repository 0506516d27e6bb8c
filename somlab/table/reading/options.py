"""What passes between the stages of reading: the user's overrides in, untyped columns out."""

import codecs
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from somlab import phrases
from somlab.errors import InputError
from somlab.notes import Note
from somlab.table.reading.levels import level_keys
from somlab.table.table import DATE_ORDERS, KINDS, SEPARATORS, Reading

_SEPARATOR_NAMES = SEPARATORS | {"\\t": "\t"}
_DECIMAL_NAMES = {"point": ".", "dot": ".", "comma": ","}


@dataclass
class Options:
    """The arguments of `read_table`, checked and spelled one way. None leaves a decision to the file."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    sheet: str | int | None = None
    date_order: str | None = None
    kinds: Mapping[str, str] = field(default_factory=dict)
    like: Mapping[str, Any] = field(default_factory=dict)
    orders: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.encoding is not None:
            try:
                b"text".decode(self.encoding, "ignore")
            except LookupError:
                raise InputError(f"There is no encoding {self.encoding!r}. Try utf-8, cp1252 or cp1251.") from None
            self.encoding = codecs.lookup(self.encoding).name
        if self.separator is not None:
            self.separator = _SEPARATOR_NAMES.get(self.separator.lower(), self.separator)
            if len(self.separator) != 1 or self.separator in '"\r\n':
                raise InputError(
                    f"The separator must be one character or one of {', '.join(SEPARATORS)}, not {self.separator!r}."
                )
        if self.decimal is not None:
            self.decimal = _DECIMAL_NAMES.get(self.decimal.lower(), self.decimal)
            if self.decimal not in (".", ","):
                raise InputError(f"The decimal mark must be a point or a comma, not {self.decimal!r}.")
        if self.header_row is not None and not (isinstance(self.header_row, int) and self.header_row >= 0):
            raise InputError(f"The header row is counted from 1, with 0 for none. It cannot be {self.header_row!r}.")
        if self.date_order is not None:
            self.date_order = self.date_order.lower()
            if self.date_order not in DATE_ORDERS:
                raise InputError(f"The date order must be dmy, mdy or ymd, not {self.date_order!r}.")
        for column, kind in self.kinds.items():
            if kind not in KINDS:
                raise InputError(f"{column} cannot be of the kind {kind!r}. The kinds are {phrases.listing(KINDS)}.")
        for column, order in self.orders.items():
            if len(order) < 2 or len(set(level_keys(order))) < len(order):
                raise InputError(f"The order of {column} must list two or more answers, each of them once.")

    def overrides(self) -> dict[str, Any]:
        """The arguments that would read the file in this way again."""
        given = vars(self) | {"kinds": {**self.kinds, **self.orders}, "like": None, "orders": None}
        return {key: value for key, value in given.items() if value not in (None, {})}

    @property
    def known_kinds(self) -> Mapping[str, str]:
        """The columns of the table that this one should be like."""
        return self.like.get("kinds", {})

    @property
    def is_for_version_1(self) -> bool:
        """Whether `like` is from a model of version 1, which must get its values as it learned them."""
        return bool(self.known_kinds) and "units" not in self.like

    def order_of(self, column: str) -> Sequence[str] | None:
        """The order that a column's answers were given, by the user or by that table."""
        return self.orders.get(column) or self.like.get("orders", {}).get(column)


@dataclass
class Raw:
    """Named columns as the source holds them. Those of type String have yet to be typed."""

    frame: pl.DataFrame
    reading: Reading = field(default_factory=Reading)
    notes: list[Note] = field(default_factory=list)
    kinds: dict[str, str] = field(default_factory=dict)  # those that the format itself settles
    roles: dict[str, str] = field(default_factory=dict)  # those that the file declares
    has_types: bool = False  # the source chose its dtypes, so an export gives them back
