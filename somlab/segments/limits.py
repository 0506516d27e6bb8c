"""How many segments a partition may have, and how many rows the slow methods take."""

from numbers import Integral
from typing import Any, NamedTuple

from somlab.errors import InputError

MOST_SEGMENTS = 500
"""The one limit on k. The largest default map has 1,600 cells, and more segments than this would be single cells."""


class Limit(NamedTuple):
    title: str
    rows: int
    values: int
    """Rows times prepared columns."""


LIMITS = {
    "ward": Limit("Ward", 12_000, 3_000_000),  # it holds every distance: 1.2 GB at the limit
    "mixture": Limit("A Gaussian mixture", 250_000, 5_000_000),
    "hdbscan": Limit("HDBSCAN", 20_000, 1_000_000),
}


def check_k(k: Any) -> int:
    if not isinstance(k, Integral) or not 1 <= int(k) <= MOST_SEGMENTS:
        raise InputError(f"k must be a whole number from 1 to {MOST_SEGMENTS}, not {k!r}.")
    return int(k)


def refusal(method: str, shape: tuple[int, ...], k: int = 1) -> str | None:
    """Why `method` cannot take a matrix of this shape, if it is a reference and cannot."""
    if method not in LIMITS:
        return None
    (n_rows, n_columns), limit = shape, LIMITS[method]
    most, least = min(limit.rows, limit.values // n_columns), 2 if method == "hdbscan" else max(k, 2)
    if n_rows < least:
        return f"{limit.title} needs at least {least:,} rows here, and the table has {n_rows:,}."
    if n_rows > most:
        wide = f" of {n_columns:,} prepared columns" if most < limit.rows else ""
        return f"{limit.title} takes at most {most:,} rows{wide}, and the table has {n_rows:,}. Analyse a sample of it."
    return None


def check_size(method: str, shape: tuple[int, ...], k: int = 1) -> None:
    if reason := refusal(method, shape, k):
        raise InputError(reason)
