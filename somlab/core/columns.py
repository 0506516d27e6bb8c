"""A table's columns as the analyses see them, and their sums by group."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from somlab import phrases
from somlab.arrays import Floats, Ints
from somlab.kernels.groups import group_sums, level_weights, paired_sums
from somlab.sampling import BLOCK_VALUES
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
        for start in range(0, len(scaled), BLOCK_VALUES):  # so that the steps of a scale stay in the cache
            scaled[start : start + BLOCK_VALUES] = self.scale(self.values[start : start + BLOCK_VALUES])
        return scaled

    @unlocked_property
    def has_gaps(self) -> bool:
        return bool(np.isnan(self.values).any())

    @unlocked_property
    def scaled_variance(self) -> float:
        known = self.scaled[~np.isnan(self.scaled)] if self.has_gaps else self.scaled
        return float(known.var(dtype=np.float64)) if known.size else 0.0

    def variance(self, weights: Floats | None = None) -> float:
        """On the prepared scale."""
        if weights is None:
            return self.scaled_variance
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

    def sums(
        self, groups: Ints, n_groups: int, scaled: bool = False, weights: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """Per group: how many rows have a value, or their weight, and the sum of the values."""
        if scaled:
            return self.both_sums(groups, n_groups, weights)[::2]
        return group_sums(self.values, groups, n_groups, weights)

    def both_sums(self, groups: Ints, n_groups: int, weights: Floats | None = None) -> tuple[Floats, Floats, Floats]:
        """`sums`, and with them the sum of the scaled values."""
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


Column = NumberColumn | CategoryColumn


def effective_rows(weights: Floats) -> float:
    """Kish's: unequal weights tell as much as this many equal ones."""
    return float(weights.sum() ** 2 / (weights @ weights))


def ratio(top: Floats | Ints | float, bottom: Floats | Ints | float) -> Floats:
    """`top / bottom`, and NaN where `bottom` is 0."""
    return np.asarray(top / np.where(np.equal(bottom, 0), np.nan, bottom))


def variance_explained(column: Column, groups: Ints, n_groups: int, weights: Floats | None = None) -> float:
    """The share of a column's variance that lies between groups, less the share that chance would give."""
    if isinstance(column, CategoryColumn):
        sums = column.counts(groups, n_groups, weights).astype(float)
        counts = sums.sum(axis=1)
        variance = 1 - float((ratio(sums.sum(axis=0), counts.sum()) ** 2).sum())
    else:
        counts, totals = column.sums(groups, n_groups, scaled=True, weights=weights)
        sums, variance = totals[:, None], column.variance(weights)
    filled = counts > 0
    total, n_filled = counts.sum(), int(filled.sum())
    # What chance gives depends on the number of rows, not on the scale of their weights.
    n_rows = total if weights is None else total / weights.mean()
    if n_rows <= n_filled or not variance > 0:
        return 0.0
    offsets = sums[filled] / counts[filled, None] - sums.sum(axis=0) / total
    between = counts[filled] @ (offsets**2).sum(axis=1) / (total * variance)
    return float(np.clip(1 - (1 - between) * (n_rows - 1) / (n_rows - n_filled), 0, 1))
