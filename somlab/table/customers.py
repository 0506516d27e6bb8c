"""Knowing a table that `rfm` made, once it has been saved and read again."""

from collections.abc import Iterable

import polars as pl

from somlab import privacy

_MEASURES = ("recency", "frequency", "tenure")


def is_rfm(columns: Iterable[str]) -> bool:
    """Whether these are the columns that `rfm` makes."""
    return set(_MEASURES) <= set(columns)


def days_counted(frame: pl.DataFrame) -> dict[str, int]:
    """The `history` and the `window` that such a table was measured over, as far as its values show them.

    The history begins with the longest tenure, which is rounded up unless five customers have it, since a model
    keeps it. Customers with no frequency show that the window was shorter.
    """
    if not is_rfm(frame.columns) or not all(frame[name].dtype.is_numeric() for name in _MEASURES):
        return {}
    recency, frequency = pl.col("recency"), pl.col("frequency")
    tenures = frame["tenure"].drop_nulls().sort().to_numpy()
    longest = privacy.ends(tenures)[1] if len(tenures) else None
    window = pl.when((recency.is_not_null() & (frequency == 0)).any()).then(recency.filter(frequency > 0).max())
    last_day = (recency.min() != 1).cast(pl.Int64)  # by default days count up to the one after the log, not its last
    days = frame.select(history=pl.lit(longest, pl.Float64) + last_day, window=window + last_day)
    return {name: int(n_days) for name, n_days in days.row(0, named=True).items() if n_days and n_days >= 1}
