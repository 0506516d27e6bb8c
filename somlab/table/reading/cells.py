"""Small things that every stage does with columns of text."""

import polars as pl

from somlab import phrases

SAMPLE_ROWS = 2_000
_GAP_WORDS = (
    *("", "-", "--", "–", "—", ".", "..", "?", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "none"),
    *("\\n", "#null!", "н/д", "#н/д"),
)


def sample(column: pl.Series) -> pl.Series:
    """Filled cells from all over a column."""
    filled = column.drop_nulls()
    return filled.gather_every(len(filled) // SAMPLE_ROWS + 1)


def is_gap(text: pl.Series) -> pl.Series:
    """Where a column of numbers or dates says that it has none. Not for levels: NA is a country too."""
    return text.str.strip_chars().str.to_lowercase().is_in(_GAP_WORDS).fill_null(True)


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


def list_cells(text: pl.Series, rows: pl.Series) -> str:
    """`'x' (row 3) and 'y' (row 9)`, with rows counted from 1 below the header."""
    shown = [f"{excerpt(text[row])} (row {row + 1:,})" for row in rows.head(5)]
    return phrases.listing(shown + [f"{len(rows) - len(shown):,} more"] * (len(rows) > len(shown)))
