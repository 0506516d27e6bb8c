"""The days of a purchase log that count."""

import datetime
from typing import NamedTuple

import polars as pl

from somlab.errors import InputError


class Period(NamedTuple):
    """The days that count: `history` days up to `end`, and for frequency and money the last `window` of those."""

    start: datetime.date
    end: datetime.date
    today: datetime.date
    window: int
    history: int

    @property
    def n_days(self) -> int:
        """Of the whole log."""
        return (self.end - self.start).days + 1

    @property
    def longest_ago(self) -> int:
        """The days from the first of the history to `today`."""
        return (self.today - self.end).days + self.history - 1

    @property
    def in_window(self) -> pl.Expr:
        return self._in_last(self.window)

    @property
    def in_history(self) -> pl.Expr:
        return self._in_last(self.history)

    def _in_last(self, n_days: int) -> pl.Expr:
        if n_days >= self.n_days:
            return pl.lit(True)
        return (pl.col("day") > self.end - datetime.timedelta(days=n_days)).fill_null(False)


def period_of(
    lines: pl.DataFrame, date: str, as_of: datetime.date | str | None, window: int | None, history: int | None
) -> Period:
    start, end = lines.select(start=pl.col("day").min(), end=pl.col("day").max()).row(0)
    if end is None:
        raise InputError(f"{date!r} holds no dates.")
    today = end + datetime.timedelta(days=1)
    if as_of:
        try:
            end = today = datetime.datetime.fromisoformat(str(as_of)).date()
        except ValueError:
            raise InputError(f"{as_of!r} is not a date. Write it as year-month-day, such as 2024-12-31.") from None
    history = history or (end - start).days + 1
    window = window or history
    return Period(start, end, today, int(window), int(max(history, window)))
