"""Small things that every stage does with columns of text."""

from collections.abc import Iterable
from typing import Any

import polars as pl

from somlab.notes import Importance, Note

SAMPLE_ROWS = 2_000  # enough to show what one cell in a few hundred holds
PROGRAM_GAPS = ("", "NULL", "null", "NaN", "nan", "#N/A", "<NA>", "\\N")
"""What programs write for a gap, in any kind of column."""
# What else stands for a gap among numbers or dates. Among levels, NA may be a country and None a plan.
_GAP_WORDS = (
    *map(str.lower, PROGRAM_GAPS),
    *("-", "--", "–", "—", ".", "..", "?", "na", "n/a", "n.a.", "nat", "none", "#na", "#null!", "н/д", "#н/д"),
    *("0000-00-00", "0000-00-00 00:00:00", "00/00/0000", "00.00.0000"),
)


def sample(column: pl.Series) -> pl.Series:
    """Filled cells from all over a column."""
    filled = column.drop_nulls()
    return filled.gather_every(len(filled) // SAMPLE_ROWS + 1)


def is_gap(text: pl.Series) -> pl.Series:
    """Where a column of numbers or dates says that it has none."""
    return text.str.strip_chars().str.to_lowercase().is_in(_GAP_WORDS).fill_null(True)


def is_gap_word(cell: str) -> bool:
    """`is_gap` for one stripped cell. A ruled line counts too."""
    return cell.lower() in _GAP_WORDS or not cell.strip("-–—?.")


def as_text(column: pl.Series) -> pl.Series:
    """Any column as strings, with 12.0 as 12 and NaN as a gap."""
    if column.dtype == pl.String:
        return column
    if column.dtype.is_float():
        return column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        return pl.Series(column.name, [None if v is None else str(v) for v in column.to_list()], pl.String)
    return column.cast(pl.String)


def excerpt(text: str) -> str:
    """A cell, quoted for a message of one line."""
    return repr(text if len(text) <= 40 else text[:39] + "…")


def column_note(
    column: str,
    topic: str,
    wording: str,
    importance: Importance = Importance.DETAIL,
    count: int | None = None,
    cells: Iterable[str] = (),
    **details: Any,
) -> Note:
    """A note that begins with its column's name."""
    return Note(topic, "{column}: " + wording, column, count, importance, tuple(cells), details)


def quote_rows(text: pl.Series, rows: pl.Series) -> list[str]:
    """`'x' (row 3)` for the first few of these rows, which are counted from 1 below the header."""
    shown = [f"{excerpt(text[row])} (row {row + 1:,})" for row in rows.head(5)]
    return shown + [f"{len(rows) - len(shown):,} more"] * (len(rows) > len(shown))
