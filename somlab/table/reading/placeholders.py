"""Numbers that stand for a gap, such as 999 for "never called" or -1 for "unknown"."""

import re
from itertools import takewhile

import polars as pl

from somlab.table.names import name_words
from somlab.table.reading.cells import as_text

_NINES = re.compile(r"-?9{2,}(?:\.9+)?")
# Surveys tell "refused" from "not asked" by 98 or 77 beside 99.
_FELLOWS = re.compile(r"-?(?:9+[5-8]|7{2,}|8{2,})|-[78]")
_MONEY = {"price", "amount", "total", "spend", "revenue", "sales", "cost", "fee", "value", "paid", "charge", "payment"}
_LEAST_ROWS = 3  # a lone 999 is an absurd value like any other
_COMMON_SHARE = 0.05  # so many rows on one extreme value are a spike, not a tail
_MANY_VALUES = 10  # with fewer distinct values, a gap or a spike among them means little
# A value without nines has only its place to speak for it, so it takes more rows and a far wider gap.
_LEAST_OTHER_ROWS, _LEAST_OTHER_SHARE = 5, 0.01
_FAR, _ABSURD = 10, 100  # times the largest of the rest


def is_placeholder(value: float) -> bool:
    """Whether a value is 99, -999 or the like, wherever it lies."""
    return float(value).is_integer() and bool(_NINES.fullmatch(f"{value:.15g}"))


def find_placeholders(values: pl.Series, is_money: bool) -> list[float]:
    """The lowest or the highest values, if they look like placeholders, repeat, and stand apart from the rest."""
    ends = [end for end in (values.min(), values.max()) if isinstance(end, int | float)]
    suspects = {end for end in ends if end in (-1, -9) or _NINES.fullmatch(f"{end:.15g}")}
    if is_money or _MONEY & set(name_words(values.name)):  # 99 and 999 are usual prices, and -1 may be a refund
        return _of_nines(values, {value for value in suspects if value <= -999 or value >= 999_999})
    others = [float(end) for end in set(ends) - suspects if _is_arbitrary(end) and _is_far_spike(values, end)]
    return sorted(_of_nines(values, suspects) + others)


def _is_arbitrary(value: float) -> bool:
    """Whether it is like 365243 or 65535. Nobody sets a price or a limit so: those are like 5000, 4999 or 12995."""
    return float(value).is_integer() and len(f"{abs(value):.0f}".rstrip("059")) >= 4


def _is_far_spike(values: pl.Series, value: float) -> bool:
    is_value = values == value
    if is_value.sum() < max(_LEAST_OTHER_ROWS, _LEAST_OTHER_SHARE * values.count()):
        return False
    counts = values.filter(~is_value).cast(pl.Float64).abs().alias("size").value_counts().sort("size")
    if len(counts) < _MANY_VALUES:
        return False
    # A capital's population is far from the other towns' too, but there the next values have many rows as well.
    thins_out = counts["count"].tail(_MANY_VALUES).sum() < _LEAST_ROWS * _MANY_VALUES
    return bool(abs(value) > (_FAR if thins_out else _ABSURD) * counts["size"][-1])


def _of_nines(values: pl.Series, suspects: set[float]) -> list[float]:
    """Those of the suspects that stand apart, with the codes beside them."""
    if not suspects:
        return []
    distinct = values.drop_nulls().unique().sort()
    runs = [_with_fellows(distinct if end == distinct[0] else distinct.reverse()) for end in suspects]
    numbers = values.cast(pl.Float64)
    rest = numbers.filter(~numbers.is_in([value for run in runs for value in run]))
    return sorted(value for run in runs if _stands_apart(run[-1], int(numbers.is_in(run).sum()), rest) for value in run)


def _with_fellows(inwards: pl.Series) -> list[float]:
    end, *others = map(float, inwards.head(6))
    return [end, *takewhile(lambda value: _FELLOWS.fullmatch(f"{value:.15g}"), others)]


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
    if 2 * as_text(counts["value"]).str.ends_with("9").sum() > len(counts):  # prices, under any name
        return False
    # The rest must end well short of it, and the fewer its rows, the shorter.
    reach = high / value if value > 0 else low / value
    return bool(reach < (0.8 if is_common and is_varied else 0.4))
