"""The days of a purchase log that count."""

import datetime
from typing import NamedTuple

import polars as pl

from somlab.errors import InputError


class Period(NamedTuple):
    """The days that count. Frequency and money count `window` days up to `end`, or all of them."""

    start: datetime.date
    end: datetime.date
    today: datetime.date
    window: int | None

    @property
    def n_days(self) -> int:
        return (self.end - self.start).days + 1

    @property
    def is_cut(self) -> bool:
        return self.window is not None and self.window < self.n_days

    @property
    def holds(self) -> pl.Expr:
        """Whether a line lies in the window."""
        if self.window is None or not self.is_cut:
            return pl.lit(True)
        return (pl.col("day") > self.end - datetime.timedelta(days=self.window)).fill_null(False)


def period_of(lines: pl.DataFrame, date: str, as_of: datetime.date | str | None, window: int | None) -> Period:
    start, last = lines.select(start=pl.col("day").min(), last=pl.col("day").max()).row(0)
    if last is None:
        raise InputError(f"{date!r} holds no dates.")
    window = window and int(window)
    if not as_of:
        return Period(start, last, last + datetime.timedelta(days=1), window)
    try:
        today = datetime.datetime.fromisoformat(str(as_of)).date()
    except ValueError:
        raise InputError(f"{as_of!r} is not a date. Write it as year-month-day, such as 2024-12-31.") from None
    return Period(start, today, today, window)
