"""Whether a discount is a share, a percentage or money, and what it takes off a line."""

import polars as pl

from somlab.errors import InputError
from somlab.table.purchases.columns import Log
from somlab.table.purchases.names import has_word

DISCOUNTS = {"share": "a share of 1", "percent": "a percentage", "money": "money"}
"""The readings of a discount, and their words."""
_WHOLE = {"share": 1, "percent": 100}
_CENT = 0.0101  # shops round a discount to the cent, some of them down


def discount_reading(log: Log, given: str | None) -> str | None:
    """One of `DISCOUNTS`, or None if nothing is taken off. It raises where two readings remain."""
    name = log.columns["discount"]
    if not (name and log.columns["price"]) or log.columns["amount"] or not (values := _values(log)).sum():
        return None
    if unit := log.table.units.get(name):
        return "share" if unit == "%" else "money"  # 25% was read as 0.25
    reading = given or _guess(name, values, _gross(log))
    if reading in _WHOLE and (values > _WHOLE[reading]).any():
        raise InputError(
            f"{name!r} has values above {_WHOLE[reading]}, so it cannot be {DISCOUNTS[reading]}. "
            "Say whether the discount is a share, percent or money (--discount-as)."
        )
    return reading


def money_off(log: Log, reading: str) -> pl.Series:
    """What comes off each line's quantity x price."""
    return _values(log) if reading == "money" else _gross(log) * _values(log) / _WHOLE[reading]


def _values(log: Log) -> pl.Series:
    return log.frame[log.columns["discount"]].cast(pl.Float64).abs().fill_null(0)


def _gross(log: Log) -> pl.Series:
    return log.frame[log.columns["price"]].abs() if (products := log.products()) is None else products


def _guess(name: str, values: pl.Series, gross: pl.Series) -> str:
    if has_word(name, "amount", "amt", "value", "total") or (values > 100).any():
        return "money"
    is_telling = (values > 0) & (gross > 0)
    values, gross = values.filter(is_telling), gross.filter(is_telling)
    if _follows_price(values, gross):
        return "money"
    if (values <= 1).all():
        return "share"
    if "%" in name or has_word(name, "percent", "percentage", "pct", "rate") or (values > gross).any():
        return "percent"
    if (values % 0.5 > 0).any():  # percentages are round, to a half at most
        return "money"
    raise InputError(
        f"{name!r} could be percentages or money, and they give different results. Say whether the discount is "
        "percent or money (--discount-as), or give '' as the discount if the price has it off already (--discount)."
    )


def _follows_price(values: pl.Series, gross: pl.Series) -> bool:
    """Whether the many values are a few whole percentages of their lines, worked out in money."""
    rates = (100 * values / gross).round().clip(lower_bound=1)
    return ((rates * gross / 100 - values).abs() < _CENT).all() and rates.n_unique() < values.n_unique() / 2
