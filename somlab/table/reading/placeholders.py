"""Numbers that stand for a gap, such as 999 for "never called" or -1 for "unknown"."""

import re

import polars as pl

from somlab.table.names import name_words

_NINES = re.compile(r"-9+|9{2,}(?:\.9+)?")
_MONEY = {"price", "amount", "total", "spend", "revenue", "sales", "cost", "fee", "value", "paid", "charge", "payment"}
_LEAST_ROWS = 3  # a lone 999 is an absurd value like any other
_COMMON_SHARE = 0.05
_MANY_VALUES = 10


def find_placeholders(values: pl.Series, is_money: bool) -> list[float]:
    """The lowest or the highest value, if it is written like a placeholder, repeats, and stands apart from the rest."""
    ends = [end for end in (values.min(), values.max()) if isinstance(end, int | float)]
    suspects = {end for end in ends if end == -1 or _NINES.fullmatch(f"{end:.15g}")}
    if is_money or _MONEY & set(name_words(values.name)):  # 99 and 999 are usual prices, and -1 may be a refund
        suspects = {value for value in suspects if value <= -999 or value >= 999_999}
    if not suspects:
        return []
    rest = values.filter(~values.cast(pl.Float64).is_in([float(value) for value in suspects]))
    return sorted(float(value) for value in suspects if _stands_apart(value, int((values == value).sum()), rest))


def _stands_apart(value: float, n_rows: int, rest: pl.Series) -> bool:
    counts = rest.alias("value").value_counts().sort("value")
    if n_rows < _LEAST_ROWS or len(counts) < 2:
        return False
    low, high, is_varied = counts["value"][0], counts["value"][-1], len(counts) >= _MANY_VALUES
    is_common = n_rows >= _COMMON_SHARE * (n_rows + len(rest))
    if value == -1:  # it lies next to the rest, so only a spike tells it from a true -1
        return low >= 0 and is_varied and is_common and n_rows > 3 * counts["count"].sort()[-1]
    # A few scattered values, such as the plans 10, 25 and 99, leave any gap without meaning. Codes count up by one.
    if not (is_varied or high - low < len(counts) + 2):
        return False
    reach = high / value if value > 0 else low / value
    return bool(reach < (0.8 if is_common and is_varied else 0.4))
