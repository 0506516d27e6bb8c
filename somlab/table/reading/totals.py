"""Telling rows of totals from rows of data. A label is not enough: the row must add up."""

import re

import numpy as np
import polars as pl

from somlab.arrays import Floats, Ints, Mask
from somlab.table.reading import numbers
from somlab.table.reading.layout import is_value

LABEL = (
    r"(?i)^\s*(?:(?:grand |sub-?)?(?:totals?|sum|average|mean|summe|gesamt(?:summe|ergebnis)?|totaal|totale"
    r"|zwischensumme|sous-total|razem|suma|[小合総总][計计]|[소합]계|итого?|всего|общий итог)(?:\s*[:(].*| \w+:?)?"
    r"|.+ (?:total|ergebnis|итог|集計|汇总))\s*$"
)
_MEAN = r"(?i)^\s*(?:average|mean)"
_SUMMED_COLUMNS = 8  # enough to tell a total
_LAST_GROUP_ROWS = 20_000  # a table with subtotals has one near its end, so the rest need not be searched
_NESTED_GROUPS = 30  # a subtotal may span this many smaller ones
_AGREEING_SHARE = 0.75  # of the rows with such a label: one alone may add up by chance


def find_totals(frame: pl.DataFrame) -> pl.Series:
    """Which rows are labelled as a total or a mean, and are that of rows above them."""
    labelled, means, is_total = np.zeros((3, frame.height), bool)
    for column in frame[:, :3].select(pl.col(pl.String)):
        if column.tail(_LAST_GROUP_ROWS).str.contains(LABEL).any():
            found = column.str.contains(LABEL).fill_null(False).to_numpy()
            labelled |= found
            means |= found & column.str.contains(_MEAN).fill_null(False).to_numpy()
    if labelled.any() and (valued := list(filter(_has_values, frame))):
        columns, sums = [_readings(column) for column in valued[:_SUMMED_COLUMNS]], labelled & ~means
        # "Average" may be a rating among true totals, or a true mean beside them.
        for group, skipped in ((sums, sums), (sums, labelled), (means, labelled)):
            rows = np.flatnonzero(group)
            adding = rows[_sum_up(columns, rows, skipped, is_mean=group is means)]
            if len(adding) >= _AGREEING_SHARE * len(rows) and (adding > 1).any():
                is_total[adding] = True
    return pl.Series(is_total)


def begins_with_total(frame: pl.DataFrame) -> bool:
    """Whether the first row is the total of those below it, as in exports of web statistics."""
    is_labelled = any(isinstance(cell, str) and re.match(LABEL, cell) for cell in frame.row(0)[:3])
    return is_labelled and find_totals(pl.concat([frame[1:], frame[:1]]))[-1]


def last_row_adds_up(frame: pl.DataFrame, positions: list[int], least_terms: int) -> bool:
    """Whether in each of these columns the last cell is the sum of the others, in one at least of so many amounts."""
    n_terms = 0
    for column in map(frame.to_series, positions[:_SUMMED_COLUMNS]):
        readings = _readings(column)
        if not any(_agree(values[-1], np.nansum(values[:-1], keepdims=True)) for values in readings):
            return False
        n_terms = max(n_terms, int(np.count_nonzero(np.nan_to_num(readings[0][:-1]))))
    return n_terms >= least_terms


def _has_values(column: pl.Series) -> bool:
    if column.dtype != pl.String:
        return column.dtype.is_numeric()
    return any(is_value(cell.strip()) for cell in column.head(50).drop_nulls())


def _readings(column: pl.Series) -> list[Floats]:
    """A column's values with either decimal mark, and NaN for all else."""
    readings = numbers.read_numbers(column).plain.values() if column.dtype == pl.String else [column]
    return [numbers.finite(reading.cast(pl.Float64, strict=False)).to_numpy() for reading in readings]


def _agree(stated: Floats, found: Floats) -> Mask:
    """Equal but for rounding. Zeros prove nothing."""
    return (np.abs(stated - found) <= 1e-3 * np.abs(found)) & (stated != 0)


def _sum_up(columns: list[list[Floats]], rows: Ints, skipped: Mask, is_mean: bool) -> Mask:
    """Which of `rows` sum up the rows since the table's start, or since an earlier skipped row."""
    edges = np.r_[0, np.flatnonzero(skipped)]
    steps_back = np.arange(1, 3 if is_mean else _NESTED_GROUPS + 1)
    earlier = edges[np.maximum(np.searchsorted(edges, rows)[:, None] - steps_back, 0)]
    starts = np.column_stack([np.zeros_like(rows), earlier])

    def since_starts(values: Floats | Mask) -> Floats:
        running = np.r_[0, np.cumsum(np.where(skipped, 0, np.nan_to_num(values)))]
        return running[rows, None] - running[starts]

    n_agreeing, n_stated = np.zeros(starts.shape), np.zeros((len(rows), 1))
    for readings in columns:
        divisor = np.maximum(since_starts(~np.isnan(readings[0])), 1) if is_mean else 1
        n_agreeing += np.any(
            [_agree(values[rows, None], since_starts(values) / divisor) for values in readings], axis=0
        )
        n_stated += np.nan_to_num(readings[0][rows, None]) != 0
    # A total may have means and shares beside its sums. The fewer rows it spans, the likelier one sum is by chance.
    spans = since_starts(~skipped)
    needed = np.where(is_mean | (spans < 2), n_stated, np.where(spans < 10, n_stated / 2, 1))
    return np.any((n_agreeing >= np.maximum(needed, 1)) & (spans > is_mean), axis=1)
