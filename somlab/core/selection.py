"""Picking out rows: by cell, segment, range or id."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from somlab.arrays import Floats, Ints, Mask
from somlab.core.columns import CategoryColumn, Column
from somlab.core.placement import Placement
from somlab.errors import InputError
from somlab.sampling import squared_distances
from somlab.table.encodings import as_numbers
from somlab.table.levels import level_counts
from somlab.table.reading.cells import as_text

_MOST_CLASSES = 50  # more than a legend or a cross-table can show


@dataclass(frozen=True, eq=False)
class Found:
    """A row, and the rows most like it."""

    row: int
    cell: int
    similar_rows: Ints
    """The nearest first."""
    distances: Floats
    frame: pl.DataFrame
    """The row itself, then the similar ones, as `Study.assignments` gives them."""


def cell_numbers(cells: Iterable[int], n_cells: int) -> Ints:
    return np.unique(_numbers(np.array(list(cells)), n_cells, "cells"))


def row_numbers(rows: ArrayLike, n_rows: int) -> Ints:
    return _numbers(np.asarray(rows), n_rows, "rows")


def row_mask(rows: ArrayLike, n_rows: int) -> Mask:
    mask = np.zeros(n_rows, dtype=bool)
    mask[row_numbers(rows, n_rows)] = True
    return mask


def in_cells(placement: Placement, cells: Iterable[int]) -> Mask:
    chosen = np.zeros(len(placement.hits) + 1, dtype=bool)  # the last is for rows without a cell
    chosen[cell_numbers(cells, len(placement.hits))] = True
    return chosen[placement.cells]


def levels_of(placement: Placement, name: str) -> list[str]:
    """All that a column's rows have, also the rare levels that were pooled: in their order, or the commonest first."""

    def find() -> list[str]:
        return list(placement.table.orders.get(name) or level_counts(placement.table.frame[name]))

    return placement.remember(("levels", placement.column(name).name), find)


def label_columns(placement: Placement) -> list[str]:
    """The columns with so few distinct values that they may be known classes."""
    frame = placement.table.frame
    most = min(_MOST_CLASSES, len(frame) // 2)
    # The first rows rule most columns out, and are quick to count.
    few = [column for column in frame if column.head(2_000).n_unique() <= most + 1]
    return [column.name for column in few if 1 < column.drop_nulls().n_unique() <= most]


def in_ranges(placement: Placement, between: Mapping[str, Any]) -> Mask:
    kept = np.ones(len(placement.cells), dtype=bool)
    for name, wanted in between.items():
        column = placement.column(name)
        in_words = column.kind == "ordered" and all(isinstance(one, str) for one in wanted)
        if isinstance(column, CategoryColumn) or in_words:
            kept &= _in_levels(placement, column, [wanted] if isinstance(wanted, str) else list(map(str, wanted)))
            continue
        try:
            low, high = (None if end is None else _as_number(end, column.kind) for end in wanted)
        except (TypeError, ValueError):
            raise InputError(f"The range of {name!r} must be (lowest, highest), not {wanted!r}.") from None
        # A day includes all its hours.
        values = np.floor(column.values) if column.kind == "date" else column.values
        kept &= (values >= (-np.inf if low is None else low)) & (values <= (np.inf if high is None else high))
    return kept


def row_of(placement: Placement, id: Any) -> int:
    """The first row with this id. Where the table has no id column, the id is the row's number, from 1."""
    n_rows, text = len(placement.cells), str(id).strip()
    if placement.ids is None:
        number = text.replace(",", "")
        if not number.isdecimal() or not 1 <= float(number) <= n_rows:
            raise InputError(f"The table has no id column, so give a row number from 1 to {n_rows:,}.")
        return int(number) - 1
    ids = as_text(placement.ids)
    row = ids.index_of(text)
    if row is None:
        row = ids.str.strip_chars().str.to_lowercase().index_of(text.lower())
    if row is None:
        raise InputError(f"No row has the {placement.ids.name} {text!r}.")
    return row


def most_similar(placement: Placement, row: int, count: int) -> tuple[Ints, Floats]:
    """The other rows nearest to `row` on the prepared scale, and their distances."""
    squared = squared_distances(placement.matrix, placement.matrix[row])
    squared[row] = np.inf
    squared[~placement.placed] = np.inf
    count = max(min(count, int(placement.placed.sum()) - 1), 0) if placement.placed[row] else 0
    rows = np.argpartition(squared, count)[:count]
    rows = rows[np.lexsort((rows, squared[rows]))]
    return rows, np.sqrt(squared[rows])


def _in_levels(placement: Placement, column: Column, levels: list[str]) -> Mask:
    """A level is one of the model's, such as the pool of rare ones, or any that the table has."""
    named: tuple[str, ...] = ()
    chosen = np.zeros(len(placement.cells), dtype=bool)
    if isinstance(column, CategoryColumn):
        named = column.levels
        chosen |= np.isin(column.codes, [named.index(level) for level in levels if level in named])
    if others := [level for level in levels if level not in named]:
        if unknown := set(others).difference(levels_of(placement, column.name)):
            raise InputError(f"{column.name!r} has no level {min(unknown)!r}.")
        chosen |= as_text(placement.table.frame[column.name]).is_in(others).fill_null(False).to_numpy()
    return chosen


def _as_number(end: Any, kind: str) -> float:
    if kind == "date" and isinstance(end, str | date):
        return float(np.floor(as_numbers(pl.Series([datetime.fromisoformat(end) if isinstance(end, str) else end]))[0]))
    return float(end)


def _numbers(given: NDArray[Any], count: int, noun: str) -> Ints:
    """From a mask, or from numbers."""
    if given.dtype == bool and given.shape == (count,):
        return np.flatnonzero(given)
    if given.size and (given.dtype.kind not in "iu" or given.min() < 0 or given.max() >= count):
        raise InputError(f"Give {noun} as {count:,} True or False values, or as numbers from 0 to {count - 1:,}.")
    return given.astype(np.intp)
