"""A short rule that picks out a segment, such as `Spend ≥ 1200 and Visits < 40`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from somlab import privacy
from somlab.arrays import Floats, Ints, Mask
from somlab.core.columns import CategoryColumn, Column, NumberColumn

MOST_CONDITIONS = 3
"""A longer rule is no longer said in one breath."""
SEARCH_ROWS = 6_000
"""The search sees at most this many rows of the segment, and as many others. Its result is scored on all rows."""
_WORTHWHILE_GAIN = 0.02
"""A condition that adds less to the F1 score is not worth reading."""
_N_CUTS = 48
"""Quantiles of each column to try: about one for every 2% of the rows, as fine as the gain above."""


@dataclass(frozen=True)
class Condition:
    """`column operator value`. A gap meets no condition."""

    column: str
    operator: str
    """`≥`, `<`, `is`, `is not` or `is either`, whose value is two levels."""
    value: float | str | tuple[str, str]
    text: str


@dataclass(frozen=True)
class Rule:
    """Conditions that must all hold."""

    conditions: tuple[Condition, ...]
    precision: float
    """The share of the rows that meet the rule which are in the segment."""
    recall: float
    """The share of the segment that meets the rule."""

    @property
    def text(self) -> str:
        return " and ".join(condition.text for condition in self.conditions) or "Any row"


def find_rule(columns: Sequence[Column], members: Mask, weights: Floats | None = None, seed: int = 0) -> Rule:
    """The rule of up to three conditions with the best F1 score that a greedy search finds. Rows count by `weights`."""
    rng = np.random.default_rng(seed)
    weights = np.ones(len(members)) if weights is None else weights
    sides = [np.flatnonzero(members), np.flatnonzero(~members)]
    picked = [rng.choice(side, min(len(side), SEARCH_ROWS), replace=False) for side in sides]
    rows, size = np.concatenate(picked), float(weights @ members)
    stands_for = np.concatenate(
        [weights[some] * len(side) / max(len(some), 1) for side, some in zip(sides, picked, strict=True)]
    )
    outside = (~members[rows]).astype(np.intp)
    candidates = [_Candidates(column, rows, outside) for column in columns]
    by_name = {column.name: column for column in columns}

    def best_addition(kept: list[Condition]) -> tuple[float, Condition | None]:
        alive = np.ones(len(rows), dtype=bool)
        for condition in kept:
            alive &= _meets(by_name[condition.column], condition, rows)
        offers = (own.best(stands_for * alive, size) for own in candidates)
        return max(offers, key=lambda offer: offer[0], default=(0.0, None))

    chosen: list[Condition] = []
    score = 2 * size / (size + weights.sum())
    while len(chosen) < MOST_CONDITIONS:
        trial = list(chosen)
        # Add a condition, then choose each earlier one again: the best first cut alone is too tight for a pair.
        for _ in range(2 * len(chosen) + 1):
            kept = trial[1:] if len(trial) > len(chosen) else trial
            trial_score, condition = best_addition(kept)
            trial = [*kept, condition] if condition else kept
        if trial_score < score + _WORTHWHILE_GAIN:
            break
        chosen, score = trial, trial_score

    met = np.ones(len(members), dtype=bool)
    for condition in chosen:
        met &= _meets(by_name[condition.column], condition, slice(None))
    hits = float(weights @ (met & members))
    order = list(by_name)
    chosen.sort(key=lambda condition: (order.index(condition.column), condition.operator == "<"))
    return Rule(tuple(chosen), hits / (float(weights @ met) or 1), hits / (size or 1))


def _meets(column: Column, condition: Condition, rows: Ints | slice) -> Mask:
    if isinstance(column, CategoryColumn):
        codes, levels = column.codes[rows], np.atleast_1d(condition.value).tolist()
        is_level = np.any([codes == column.levels.index(level) for level in levels], axis=0)
        return ~is_level & (codes >= 0) if condition.operator == "is not" else is_level
    assert isinstance(condition.value, float)
    values, cut = column.values[rows], condition.value
    return values >= cut if condition.operator == "≥" else values < cut


class _Candidates:
    """The conditions on one column, with the sampled rows binned so that all are scored by one count."""

    def __init__(self, column: Column, rows: Ints, outside: Ints) -> None:
        self.column = column
        if isinstance(column, CategoryColumn):
            bins, self.n_bins = column.codes[rows].astype(np.intp), len(column.levels)
        else:
            values = column.values[rows]
            self.cuts = _round_cuts(column, np.sort(values[~np.isnan(values)]))
            bins = np.where(np.isnan(values), -1, np.searchsorted(self.cuts, values, side="right"))
            self.n_bins = len(self.cuts) + 1
        self.keys = 2 * (bins + 1) + outside

    def best(self, weights: Floats, size: float) -> tuple[float, Condition | None]:
        """The best F1 score among rows of these `weights`, for a segment of this `size`, and its condition."""
        counts = np.bincount(self.keys, weights, 2 * self.n_bins + 2).reshape(-1, 2)[1:]
        met = counts if isinstance(self.column, CategoryColumn) else counts.cumsum(axis=0)[:-1]
        if not len(met):
            return 0.0, None
        scores = _f1(np.vstack([met, counts.sum(axis=0) - met]), size)
        negated, index = divmod(int(scores.argmax()), len(met))
        if isinstance(self.column, CategoryColumn) and len(met) > 3:  # of three levels, two are "not" the third
            first = int(scores[: len(met)].argmax())
            paired = _f1(met + met[first], size) * (np.arange(len(met)) != first)
            if paired.max() >= scores.max() + _WORTHWHILE_GAIN:
                one, other = sorted(self.column.levels[level] for level in (first, int(paired.argmax())))
                text = f"{self.column.label} is {one} or {other}"
                return float(paired.max()), Condition(self.column.name, "is either", (one, other), text)
        return float(scores.max()), self._condition(index, bool(negated))

    def _condition(self, index: int, negated: bool) -> Condition:
        column = self.column
        if isinstance(column, CategoryColumn):
            operator, level = "is not" if negated else "is", column.levels[index]
            return Condition(column.name, operator, level, f"{column.label} {operator} {level}")
        operator, cut = "≥" if negated else "<", float(self.cuts[index])
        return Condition(column.name, operator, cut, f"{column.label} {_threshold_words(column, operator, cut)}")


def _f1(met: Floats, size: float) -> Floats:
    """For each condition, from the rows that meet it inside and outside a segment of this `size`."""
    return 2 * met[:, 0] / np.maximum(met.sum(axis=1) + size, 1e-300)


def _threshold_words(column: NumberColumn, operator: str, cut: float) -> str:
    if column.binary:
        return f"is {int(operator == '≥')}"
    if column.kind == "ordered":
        onwards = "" if cut == np.nanmax(column.values) else " or above"
        return f"is {column.format(cut)}{onwards}" if operator == "≥" else f"is below {column.format(cut)}"
    if column.kind == "date" or float(f"{cut:.3g}") == cut:  # `format` keeps three figures
        return f"{operator} {column.format(cut)}"
    return f"{operator} {cut:{',' if abs(cut) >= 1e4 else ''}.15g}"


def _round_cuts(column: NumberColumn, ordered: Floats) -> Floats:
    """Round thresholds from ascending values, so that the rule as printed is the rule as scored."""
    if not ordered.size or ordered[0] == ordered[-1]:
        return ordered[:0]
    if column.kind == "ordered":
        return np.unique(ordered)[1:]
    quantiles = ordered[np.linspace(0, len(ordered) - 1, _N_CUTS + 1).astype(np.intp)]
    # The value just above a spike, as in "Purchases ≥ 1", is often the best cut.
    cuts = np.union1d(quantiles, ordered[ordered.searchsorted(ordered[0], "right")])
    if column.kind == "date":
        return _roundest_days(cuts, ordered)
    return privacy.thresholds(np.unique([_roundest_between(*ends) for ends in pairwise(cuts.tolist())]), ordered)


def _roundest_days(cuts: Floats, ordered: Floats) -> Floats:
    """Between each two `cuts`: a 1 January, or else the 1st of a month, or else a day that is no single row's own."""
    lows, days = cuts[:-1], np.floor(cuts[1:])
    dates = days.astype(np.int64).astype("M8[D]")
    years, months = (dates.astype(unit).astype("M8[D]").astype(float) for unit in ("M8[Y]", "M8[M]"))
    is_common = ordered.searchsorted(days + 1) - ordered.searchsorted(days) >= privacy.least_rows(len(ordered))
    found = np.select([years > lows, months > lows, is_common], [years, months, days], np.nan)
    return np.unique(found[~np.isnan(found)])


def _roundest_between(low: float, high: float) -> float:
    """The number with the fewest digits that is above `low` and not above `high`."""
    start = math.floor(math.log10(max(abs(low), abs(high))))
    for exponent in range(start + 1, start - 15, -1):
        candidate = float(f"{math.floor(high / 10.0**exponent + 1e-9)}e{exponent}")
        if low < candidate <= high:
            return candidate
    return high
