"""What an analyst should know of a table before trusting its segments. Nothing here changes a row."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from somlab import phrases
from somlab.table.encodings import NumberEncoding
from somlab.table.preparation import RELATED_ROWS, Preparation
from somlab.table.table import Table
from somlab.table.transforms import count_absurd

NEAR_COPY = 0.95
"""Two features are near-copies from this association up, where one has a tenth of its variance left."""

_ROWS_NAMED = 5


@dataclass(frozen=True)
class Finding:
    topic: str
    """One of "duplicates", "near-copies" and "absurd values"."""
    columns: tuple[str, ...]
    message: str
    """Holds no id and no single row's value."""
    examples: str = ""
    """The rows or values in question. Rows count from 1, below the header."""

    def __str__(self) -> str:
        return f"{self.message} {self.examples}".strip()


def check_table(table: Table, preparation: Preparation) -> list[Finding]:
    """Duplicate rows and ids, near-copies among the features, and absurd values."""
    frame = table.frame
    return [*_duplicates(frame, preparation.id), *_near_copies(frame, preparation), *_absurd(frame, preparation)]


def _duplicates(frame: pl.DataFrame, id: str | None) -> list[Finding]:
    repeats = ~frame.hash_rows().is_first_distinct()
    cases: list[tuple[pl.Series, tuple[str, ...], str]] = [(repeats, (), "the same as an earlier one in every column")]
    if id in frame.columns and frame.width > 1:
        same_id = ~frame[id].is_first_distinct() & frame[id].is_not_null()
        same_values = ~frame.drop(id).hash_rows().is_first_distinct()
        cases.append((same_values & ~repeats, (id,), f"the same as an earlier one in all but {id}"))
        cases.append((same_id & ~repeats, (id,), f"under the {id} of an earlier one, with other values"))
    return [
        Finding(
            "duplicates",
            columns,
            f"{phrases.count(len(rows), 'row is', 'rows are')} {how}. All rows are kept.",
            f"See {_row_numbers(rows.to_numpy())}.",
        )
        for mask, columns, how in cases
        if len(rows := mask.arg_true())
    ]


def _near_copies(frame: pl.DataFrame, preparation: Preparation) -> list[Finding]:
    names = preparation.features
    if not preparation.can_relate(frame):
        return []
    strength = preparation.relations(frame).associations
    sampled = f", in a sample of {RELATED_ROWS:,} rows" if len(frame) > RELATED_ROWS else ""
    findings = []
    unclaimed = np.ones(len(names), dtype=bool)
    for first in range(len(names)):
        unclaimed[first], is_free = False, unclaimed[first]
        copies = np.flatnonzero(unclaimed & (strength[first] >= NEAR_COPY))
        if is_free and len(copies):
            unclaimed[copies] = False
            group = tuple(names[index] for index in (first, *copies))
            message = (
                f"{phrases.listing(group)} say nearly the same (association {strength[first, copies].min():.2f} of 1"
                f"{sampled}), so they share one say."
            )
            findings.append(Finding("near-copies", group, message))
    return findings


def _absurd(frame: pl.DataFrame, preparation: Preparation) -> list[Finding]:
    findings = []
    for name, encoding in preparation.encodings.items():
        if not isinstance(encoding, NumberEncoding) or name not in frame.columns:
            continue
        values = encoding.values(frame)
        ordered = np.sort(values[np.isfinite(values)])
        n_low, n_high = count_absurd(ordered)
        if not n_low + n_high:
            continue
        low, high = ordered[n_low], ordered[-1 - n_high]
        rows = np.flatnonzero((values < low) | (values > high))
        odd = phrases.listing(dict.fromkeys(map(encoding.format, np.unique(values[rows]))), _ROWS_NAMED)
        message = f"{name}: {phrases.count(len(rows), 'value lies', 'values lie')} far from all others."
        rest = f"{encoding.format(low)} to {encoding.format(high)}"
        examples = f"The rest run from {rest}, but {_row_numbers(rows)} {'has' if len(rows) == 1 else 'have'} {odd}."
        findings.append(Finding("absurd values", (name,), message, examples))
    return findings


def _row_numbers(rows: np.ndarray) -> str:
    named = [str(row + 1) for row in rows[:_ROWS_NAMED]]
    more = [f"{len(rows) - len(named):,} more"] if len(rows) > len(named) else []
    return f"{'row' if len(rows) == 1 else 'rows'} {phrases.listing(named + more)}"
