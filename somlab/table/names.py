"""Columns' names: the words in them, and a clear message for one that is not there."""

import difflib
import re
from collections.abc import Collection, Iterable

from somlab import phrases
from somlab.errors import InputError


def name_words(name: str) -> list[str]:
    """`CustomerID` and `customer_id` both give ["customer", "id"]."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def require_columns(names: Iterable[str], columns: Collection[str], purpose: str) -> None:
    """Raise for the first name that is no column, and offer the nearest."""
    for name in names:
        if name not in columns:
            folded = {column.casefold(): column for column in columns}
            close = difflib.get_close_matches(str(name).casefold(), folded, n=1)
            hint = f"Did you mean {folded[close[0]]!r}?" if close else f"It has {phrases.listing(columns, 12)}."
            raise InputError(f"The table has no column {name!r} (given as {purpose}). {hint}")


def free_name(name: str, taken: Iterable[str]) -> str:
    """`name`, or if the user's table has such a column, `name_2`, `name_3` and so on. Excel ignores case."""
    folded, candidate, number = {other.casefold() for other in taken}, name, 1
    while candidate.casefold() in folded:
        number += 1
        candidate = f"{name}_{number}"
    return candidate
