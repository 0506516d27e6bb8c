"""A table's columns as the analyses see them, and their sums by group."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from somlab import phrases
from somlab.arrays import Floats, Ints
from somlab.core.matching import crosstab

_BLOCK_ROWS = 32_768


@dataclass(frozen=True, eq=False)
class NumberColumn:
    """Numbers or dates (as days). Gaps are NaN."""

    name: str
    values: Floats
    scale: Callable[[Floats], Floats] = np.asarray
    """From original units to the prepared scale, where skew and tails are tamed."""
    unscale: Callable[[Floats], Floats] = np.asarray
    format: Callable[[float], str] = phrases.number
    trained: bool = True
    kind: str = "number"
    binary: bool = False

    @cached_property
    def scaled(self) -> Floats:
        return np.asarray(self.scale(self.values), dtype=np.float32)

    @cached_property
    def has_gaps(self) -> bool:
        return bool(np.isnan(self.values).any())

    @cached_property
    def scaled_variance(self) -> float:
        known = self.scaled[~np.isnan(self.scaled)] if self.has_gaps else self.scaled
        return float(known.var(dtype=np.float64)) if known.size else 0.0

    def sums(self, groups: Ints, n_groups: int, scaled: bool = False) -> tuple[Floats, Floats]:
        """Per group: how many rows have a value, and the sum of the values."""
        values = self.scaled if scaled else self.values
        totals = np.zeros((2, n_groups))
        for start in range(0, len(values), _BLOCK_ROWS):  # bincount makes copies, which then stay in the cache
            own, some = groups[start : start + _BLOCK_ROWS], values[start : start + _BLOCK_ROWS]
            if self.has_gaps:
                known = ~np.isnan(some)
                own, some = own[known], some[known]
            totals += np.bincount(own, minlength=n_groups), np.bincount(own, some, n_groups)
        return totals[0], totals[1]


@dataclass(frozen=True, eq=False)
class CategoryColumn:
    """Each row's index in `levels`, or -1 for a gap or an unknown level."""

    name: str
    codes: Ints
    levels: tuple[str, ...]
    trained: bool = True
    kind: str = "category"

    def counts(self, groups: Ints, n_groups: int) -> Ints:
        """Rows per group and level."""
        return crosstab(groups, self.codes, shape=(n_groups, len(self.levels)))


Column = NumberColumn | CategoryColumn


def ratio(top: Floats | Ints | float, bottom: Floats | Ints | float) -> Floats:
    """`top / bottom`, and NaN where `bottom` is 0."""
    return np.asarray(top / np.where(np.equal(bottom, 0), np.nan, bottom))


def variance_explained(column: Column, groups: Ints, n_groups: int) -> float:
    """The share of a column's variance that lies between groups, less the share that chance would give."""
    if isinstance(column, CategoryColumn):
        sums = column.counts(groups, n_groups).astype(float)
        counts = sums.sum(axis=1)
        variance = 1 - float((ratio(sums.sum(axis=0), counts.sum()) ** 2).sum())
    else:
        counts, totals = column.sums(groups, n_groups, scaled=True)
        sums, variance = totals[:, None], column.scaled_variance
    filled = counts > 0
    n_rows, n_filled = counts.sum(), int(filled.sum())
    if n_rows <= n_filled or not variance > 0:
        return 0.0
    offsets = sums[filled] / counts[filled, None] - sums.sum(axis=0) / n_rows
    between = counts[filled] @ (offsets**2).sum(axis=1) / (n_rows * variance)
    return float(np.clip(1 - (1 - between) * (n_rows - 1) / (n_rows - n_filled), 0, 1))
