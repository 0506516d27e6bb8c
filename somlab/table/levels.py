"""The levels of a category: how many are kept, and counting them."""

import polars as pl

from somlab.table.reading.cells import as_text

FEATURE_LEVELS = 20
"""A feature keeps at most this many levels, the pool of rare ones included, since each takes a prepared column."""
DESCRIBED_LEVELS = 50
"""The same for a describe-only column."""
RARE_SHARE = 0.01
"""A feature's levels with a smaller share of the rows are pooled, as too rare to shape a segment."""
YES, NO = ("1", "true", "yes", "y"), ("0", "false", "no", "n")
"""The levels of a flag, in lower case."""


def level_counts(column: pl.Series) -> dict[str, int]:
    """Rows per level, most frequent first, and ties in alphabetical order."""
    counts = column.drop_nulls().rename("level").value_counts(name="n")
    counts = counts.with_columns(as_text(counts["level"])).sort("n", "level", descending=[True, False])
    return dict(counts.iter_rows())
