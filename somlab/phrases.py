"""Numbers and lists as a person would write them, for messages, figures and reports."""

import math
import re
from collections.abc import Iterable

NO_VALUE = "–"
"""What stands in a figure or a table for a gap."""
NOISE = "Noise"
"""The name for the rows in no segment."""


def number(value: float | None) -> str:
    """Round to three figures, but keep every digit before the point below a million: 0.0123, 45.6, 12,345, 1.23M."""
    if value is None or not math.isfinite(value):
        return NO_VALUE
    size = abs(value)
    if size >= 1e15 or 0 < size < 1e-4:
        return f"{value:.3g}"
    for unit, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M")):
        if size >= 0.9995 * unit:
            return f"{value / unit:.3g}{suffix}"
    if size < 99.95:
        return f"{value + 0.0:.3g}"
    # No separator in four digits, so that years read as years.
    return f"{value:.0f}" if size < 9999.5 else f"{value:,.0f}"


def percent(share: float | None) -> str:
    """A share of 1 as a percentage that never rounds a part to none or all: 0.4%, 12%, 99.7%."""
    if share is None or not math.isfinite(share):
        return NO_VALUE
    if 0 < share < 0.0005:
        return "<0.1%"
    if 0.9995 <= share < 1:
        return ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.0095 or 0.995 <= share < 1 else f"{share:.0%}"


def count(n: int, noun: str, plural: str | None = None) -> str:
    """`1 row`, `2,469 rows`."""
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def rows(n: int, noun: str = "rows") -> str:
    """`2,469 customers`, or `1 customer`, from the plural."""
    return count(n, re.sub(r"(?<!s)s$", "", re.sub(r"ies$", "y", noun)) if noun != "people" else "person", noun)


def known(share: float) -> str:
    """How much of a column or a segment is not gaps: `88% known`."""
    return f"{percent(share)} known"


def listing(items: Iterable[object], most: int = 6) -> str:
    """`a, b and c`, or `a, b and 7 more` past `most` items."""
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
