"""What a status column says became of each line."""

import polars as pl

from somlab.table.levels import YES
from somlab.table.purchases.names import words
from somlab.table.reading.levels import level_key

CANCELLED, REFUNDED, RETURN = "cancelled", "refunded", "return"

_NEVER_PAID = r"(?i)cancel|void|fail|declin|reject|denied|abandon|expired|storn|annul|отмен"
_PAID_BACK = r"(?i)refund|return|revers|charge.?back|credit.?(note|memo)|retoure|gutschrift|возврат"
_NOT_WHOLLY = r"(?i)partial|\b(no|not|non)\b|returning|request"


def line_states(status: pl.Series) -> pl.Series:
    """For each line CANCELLED, REFUNDED (bought, and paid back), RETURN (it pays an earlier one back), or null.

    The column holds words such as "Cancelled", or else is named so and holds a yes or a date.
    """
    name = " ".join(words(status.name))
    text = pl.col("status").cast(pl.String)
    is_marked = text.is_not_null() if status.dtype.is_temporal() else level_key(text).is_in([*YES, "t"])
    word = pl.when(is_marked).then(pl.lit(name)).otherwise(text)
    fate = (
        pl.when(word.str.contains(_NOT_WHOLLY))
        .then(None)
        .when(word.str.contains(_NEVER_PAID))
        .then(pl.lit(CANCELLED))
        .when(word.str.contains(_PAID_BACK))
        .then(pl.lit(RETURN if name.endswith("type") else REFUNDED))
    )
    levels = status.unique().to_frame("status").with_columns(fate=fate)
    return status.to_frame("status").join(levels, on="status", how="left", maintain_order="left")["fate"]
