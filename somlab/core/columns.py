"""A table's columns as the analyses see them, and their sums by group."""

import math
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from somlab import phrases
from somlab.arrays import Floats, Ints, cache_slices
from somlab.kernels.groups import group_sums, level_weights, paired_sums
from somlab.threads import unlocked_property


@dataclass(frozen=True, eq=False)
class _Named:
    name: str
    given_label: str = field(default="", kw_only=True)
    unit: str = field(default="", kw_only=True)

    @property
    def label(self) -> str:
        """What pages and figures call the column."""
        return self.given_label or self.name


@dataclass(frozen=True, eq=False)
class NumberColumn(_Named):
    """Numbers, dates (as days) or ordered answers (as ranks). Gaps are NaN."""

    values: Floats
    scale: Callable[[Floats], Floats] = np.asarray
    """From original units to the prepared scale, where skew and tails are tamed."""
    unscale: Callable[[Floats], Floats] = np.asarray
    words: Callable[[float], str] = phrases.number
    trained: bool = True
    kind: str = "number"
    binary: bool = False

    @unlocked_property
    def scaled(self) -> Floats:
        scaled = np.empty(len(self.values), dtype=np.float32)
        for rows in cache_slices(len(scaled), 1):
            scaled[rows] = self.scale(self.values[rows])
        return scaled

    @unlocked_property
    def has_gaps(self) -> bool:
        return bool(np.isnan(self.values).any())

    @unlocked_property
    def _unweighted_variance(self) -> float:
        known = self.scaled[~np.isnan(self.scaled)] if self.has_gaps else self.scaled
        return float(known.var(dtype=np.float64)) if known.size else 0.0

    def variance(self, weights: Floats | None = None) -> float:
        """On the prepared scale."""
        if weights is None:
            return self._unweighted_variance
        known = ~np.isnan(self.scaled)
        values, weights = self.scaled[known].astype(float), weights[known]
        return float(np.cov(values, aweights=weights, ddof=0)) if weights.any() else 0.0

    def format(self, value: float) -> str:
        """A value in words, with its unit. A currency's sign comes first, as in -$12."""
        text, unit = self.words(value), self.unit
        if not unit or self.kind != "number" or text == phrases.NO_VALUE:
            return text
        if unicodedata.category(unit[-1]) == "Sc":
            return f"-{unit}{text[1:]}" if text.startswith("-") else unit + text
        return text + unit if unit == "%" else f"{text} {unit}"

    def sums(self, groups: Ints, n_groups: int, weights: Floats | None = None) -> tuple[Floats, Floats]:
        """Per group: how many rows have a value, or their weight, and the sum of the values."""
        return group_sums(self.values, groups, n_groups, weights)

    def scaled_sums(self, groups: Ints, n_groups: int, weights: Floats | None = None) -> tuple[Floats, Floats]:
        """As `sums`, on the prepared scale and as (groups, 1), like a category's."""
        counts, _, sums = self.both_sums(groups, n_groups, weights)
        return counts, sums[:, None]

    def both_sums(self, groups: Ints, n_groups: int, weights: Floats | None = None) -> tuple[Floats, Floats, Floats]:
        """`sums`, and from the same pass the sum of the scaled values."""
        return paired_sums(self.values, self.scaled, groups, n_groups, weights)


@dataclass(frozen=True, eq=False)
class CategoryColumn(_Named):
    """Each row's index in `levels`, or -1 for a gap or an unknown level."""

    codes: Ints
    levels: tuple[str, ...]
    trained: bool = True
    kind: str = "category"

    def counts(self, groups: Ints, n_groups: int, weights: Floats | None = None) -> Any:
        """Rows, or their weight, per group and level."""
        table = level_weights(self.codes, len(self.levels), groups, n_groups, weights)
        return table.astype(np.intp) if weights is None else table

    def scaled_sums(self, groups: Ints, n_groups: int, weights: Floats | None = None) -> tuple[Floats, Floats]:
        """Per group: how many rows have a level, or their weight, and (groups, levels) sums of their indicators."""
        sums = level_weights(self.codes, len(self.levels), groups, n_groups, weights)
        return sums.sum(axis=1), sums


Column = NumberColumn | CategoryColumn


def effective_rows(weights: Floats) -> float:
    """Kish's: unequal weights tell as much as this many equal ones."""
    return float(weights.sum() ** 2 / (weights @ weights))


def ratio(top: Floats | Ints | float, bottom: Floats | Ints | float) -> Floats:
    """`top / bottom`, and NaN where `bottom` is 0."""
    return np.asarray(top / np.where(np.equal(bottom, 0), np.nan, bottom))


def median(values: Floats, weights: Floats | None = None) -> float:
    """Of the known `values`, which are reordered in place. NaN if there are none, or none has any weight."""
    if (ranks := middle_ranks(values, weights)) is None:
        return math.nan
    low, high = ranks
    values.partition(high)
    if low < high - 1:  # rows of no weight lie between the two
        values[:high].partition(low)
    return float(values[: low + 1].max() + values[high]) / 2


def middle_ranks(values: Floats, weights: Floats | None) -> tuple[int, int] | None:
    """The ranks at which half the weight of the known values is reached, and at which it is passed."""
    n_known = len(values) - int(np.count_nonzero(np.isnan(values)))  # gaps sort last
    if not n_known:
        return None
    if weights is None:
        return (n_known - 1) // 2, n_known // 2
    below = weights[values.argsort()[:n_known]].cumsum()
    return (int((below < below[-1] / 2).sum()), int((below <= below[-1] / 2).sum())) if below[-1] else None


def variance_explained(column: Column, groups: Ints, n_groups: int, weights: Floats | None = None) -> float:
    """The share of a column's variance that lies between groups, less the share that chance would give."""
    counts, sums = column.scaled_sums(groups, n_groups, weights)
    if isinstance(column, CategoryColumn):
        variance = 1 - float((ratio(sums.sum(axis=0), counts.sum()) ** 2).sum())
    else:
        variance = column.variance(weights)
    filled = counts > 0
    total, n_filled = counts.sum(), int(filled.sum())
    # What chance gives depends on the number of rows, not on the scale of their weights.
    n_rows = total if weights is None else total / weights.mean()
    if n_rows <= n_filled or not variance > 0:
        return 0.0
    offsets = sums[filled] / counts[filled, None] - sums.sum(axis=0) / total
    between = counts[filled] @ (offsets**2).sum(axis=1) / (total * variance)
    return float(np.clip(1 - (1 - between) * (n_rows - 1) / (n_rows - n_filled), 0, 1))
