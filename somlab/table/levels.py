"""The levels of a category: how many are kept, and counting them."""

import polars as pl

FEATURE_LEVELS = 20
"""A feature keeps at most this many levels, the pool of rare ones included."""
DESCRIBED_LEVELS = 50
"""The same for a describe-only column."""
RARE_SHARE = 0.01
"""A feature's levels with a smaller share of the rows are pooled."""


def as_levels(column: pl.Series) -> pl.Series:
    """A column as text, in which the codes 3 and 3.0 are one level."""
    text = column.cast(pl.String)
    return text.str.strip_suffix(".0") if column.dtype.is_float() else text


def level_counts(column: pl.Series) -> dict[str, int]:
    """Rows per level, most frequent first, and ties in alphabetical order."""
    counts = column.drop_nulls().rename("level").value_counts(name="n")
    counts = counts.with_columns(as_levels(counts["level"])).sort("n", "level", descending=[True, False])
    return dict(counts.iter_rows())
