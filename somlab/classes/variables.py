"""The prepared columns as the class model sees them: amounts, and yes/no questions. Any of them may be unknown."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from somlab import privacy
from somlab.arrays import Floats, Ints, Mask
from somlab.pca import principal_components

N_BINS = 16
"""An amount is fitted in this many bins of equal size. More bins would tell only about 1% more."""
SPIKE_SHARE = 0.1
"""An end of an amount's range that holds this share of the rows, as zero does for spend, is asked about apart."""
LEAST_ROWS = privacy.MIN_ROWS
"""A bin of fewer rows is mostly chance, and would give single rows away."""
MOST_VARIABLES = 200
"""Fitting takes time with their square, and groups that this many do not show are not there."""
BREADTH = 4
"""Fewer columns than this that all say the same are one fact told several times, not a group."""
SPIKE_TOLERANCE = 1e-9
"""Rounding moves a prepared value by less, as when its weight changes or a database works it out."""

_COPY = 0.93  # the correlation of two questions that all but one row in thirty answer alike
_ALWAYS = 0.99  # one answer implies another if it does so in this share of the rows, which allows for slips
_SCALE_STEPS = 7  # the end of a rating scale is no spike


class Variable(NamedTuple):
    """One thing that is asked of a row of the matrix."""

    kind: str
    """An "amount" is the value, held between `low` and `high`, and is unknown at the `spike`. "equals" is whether the
    value is at the `spike`. "level" is whether this indicator is set, and is unknown if one of `earlier` is."""
    feature: int
    column: int
    spike: float | None = None
    low: float = 0.0
    high: float = 1.0
    earlier: tuple[int, ...] = ()

    def read(self, X: Floats) -> Floats:
        """From 0 to 1 for each row, or NaN."""
        values = X[:, self.column]
        if self.kind == "level":
            return np.where(np.isnan(values) | (X[:, self.earlier] > 0).any(axis=1), np.nan, values > 0)
        at_spike = self.spike is not None and np.abs(values - self.spike) <= SPIKE_TOLERANCE
        if self.kind == "equals":
            return np.where(np.isnan(values), np.nan, at_spike)
        return np.where(at_spike, np.nan, np.clip((values - self.low) / (self.high - self.low), 0, 1))


def find_variables(X: Floats, features: Sequence[slice]) -> list[Variable]:
    """The variables of a matrix with NaN for gaps, amounts first. A feature of several columns is a category."""
    variables: list[Variable] = []
    places = _on_main_axes(X)
    least = min(LEAST_ROWS, len(X) / 50)
    for feature, place in enumerate(features):
        if place.stop - place.start == 1:
            variables += _of_number(X[:, place.start], feature, place.start, least)
            continue
        sizes = (X[:, place] > 0).sum(axis=0)
        # Neighbours on the main axis are asked about in turn, so that a habit can run through the levels.
        order = np.argsort(places[place, 0] / np.sqrt(np.maximum(sizes, 1)), kind="stable")
        columns = [place.start + int(level) for level in order if sizes[level] >= least]
        variables += [Variable("level", feature, c, earlier=tuple(columns[:i])) for i, c in enumerate(columns[:-1])]
    if len(variables) > MOST_VARIABLES:
        variables.sort(key=lambda variable: -(places[features[variable.feature]] ** 2).sum(axis=1).max())
    return sorted(variables[:MOST_VARIABLES], key=lambda variable: variable.kind != "amount")


def read(variables: Sequence[Variable], X: Floats) -> Floats:
    """(variables, rows), with NaN for what is unknown."""
    return np.array([variable.read(X) for variable in variables]).reshape(len(variables), len(X))


def times(coefficients: Floats, rows: Floats) -> Floats:
    """One product for all the coefficients' leading axes, in the rows' precision."""
    flat = coefficients.reshape(-1, len(rows)).astype(rows.dtype)
    return (flat @ rows).reshape(*coefficients.shape[:-1], rows.shape[1])


class Known:
    """(variables, rows) `flags`: 1 for a known value, and 0 for a gap. In products, complete variables cost nothing."""

    def __init__(self, flags: Floats) -> None:
        self.flags, self._is_complete = flags, flags.min(axis=1, initial=1) > 0
        self._gapped = np.flatnonzero(~self._is_complete)
        self._of_gapped = flags[self._gapped]

    def times(self, coefficients: Floats) -> Floats:
        """`coefficients @ flags`, for the first so many variables. It has one column if those have no gaps."""
        n_used = coefficients.shape[-1]
        total = (coefficients @ self._is_complete[:n_used, None]).astype(self.flags.dtype)
        if n_gapped := self._gapped.searchsorted(n_used):
            return total + times(coefficients[..., self._gapped[:n_gapped]], self._of_gapped[:n_gapped])
        return total

    def sums(self, weights: Floats) -> Floats:
        """(classes, variables): of each class's (classes, rows) `weights`, over the rows that know the variable."""
        sums = weights.sum(axis=1)[:, None] * self._is_complete
        sums[:, self._gapped] = weights @ self._of_gapped.T
        return sums


@dataclass(frozen=True, eq=False)
class Answers:
    """Rows to fit on. Amounts are rounded to their bins, so that every variable takes a few values.

    What has an entry for each row is float32, which halves the time of a pass.
    """

    codes: Ints
    """(variables, rows): the bin, or -1 for unknown."""
    scores: Floats
    """(variables, bins): each bin's mean."""
    variables: Sequence[Variable]
    weights: Floats
    """The rows' weights, with a mean of 1."""

    @classmethod
    def of(cls, variables: Sequence[Variable], X: Floats, weights: Floats | None = None) -> "Answers":
        values = read(variables, X)
        codes, scores = np.full(values.shape, -1), np.zeros((len(values), N_BINS))
        for index, variable in enumerate(variables):
            known = np.isfinite(values[index])
            if variable.kind == "amount":
                codes[index, known], means = _bins(values[index, known])
                scores[index, : len(means)] = means
            else:
                codes[index, known], scores[index, 1] = values[index, known], 1
        weights = np.ones(len(X)) if weights is None else weights / weights.mean()
        return cls(codes, scores, variables, weights.astype(np.float32))

    def take(self, rows: Ints | slice) -> "Answers":
        return replace(self, codes=self.codes[:, rows], weights=self.weights[rows])

    def __len__(self) -> int:
        return self.codes.shape[1]

    @cached_property
    def halves(self) -> tuple["Answers", "Answers"]:
        """The even rows and the odd ones."""
        return self.take(slice(0, None, 2)), self.take(slice(1, None, 2))

    @cached_property
    def n_amounts(self) -> int:
        return sum(variable.kind == "amount" for variable in self.variables)

    @cached_property
    def values(self) -> Floats:
        """(variables, rows), with 0 for unknown."""
        return np.take_along_axis(np.pad(self.scores, [(0, 0), (0, 1)]), self.codes, axis=1).astype(np.float32)

    @cached_property
    def known(self) -> Floats:
        return (self.codes >= 0).astype(np.float32)

    @cached_property
    def by_known(self) -> Known:
        return Known(self.known)

    @cached_property
    def pairs(self) -> Floats:
        """(variables, variables): the rows in which both are known."""
        return ((self.known * self.weights) @ self.known.T).astype(float)

    @cached_property
    def counts(self) -> Floats:
        """(variables, bins)."""
        return np.array([np.bincount(codes + 1, self.weights, N_BINS + 1)[1:] for codes in self.codes])

    @cached_property
    def means(self) -> Floats:
        return (self.counts * self.scores).sum(axis=1) / np.maximum(self.counts.sum(axis=1), 1e-9)

    @cached_property
    def variances(self) -> Floats:
        squares = (self.counts * (self.scores - self.means[:, None]) ** 2).sum(axis=1)
        return np.maximum(squares / np.maximum(self.counts.sum(axis=1), 1e-9), 1e-6)

    @cached_property
    def standardized(self) -> Floats:
        """(variables, rows): z-scores, with 0 for unknown."""
        return (self.values - self.means[:, None]) / np.sqrt(self.variances)[:, None] * self.known

    @cached_property
    def correlations(self) -> Floats:
        """Of each pair, over the rows in which both are known. NaN where those are too few, or do not vary."""
        weighted, pairs = self.standardized * self.weights, np.maximum(self.pairs, 1)
        means = weighted @ self.known.T / pairs
        variances = (weighted * self.standardized) @ self.known.T / pairs - means**2
        measured = (pairs >= 2 * LEAST_ROWS) & (np.minimum(variances, variances.T) > 1e-6)
        spreads = np.sqrt(np.where(measured, variances * variances.T, np.nan))
        return (weighted @ self.standardized.T / pairs - means * means.T) / spreads

    @cached_property
    def bell_likeness(self) -> Floats:
        """Each variable's correlation with its own normal scores: near 1 for a bell, and 0.8 for two far peaks."""
        shares = self.counts / np.maximum(self.counts.sum(axis=1, keepdims=True), 1e-9)
        middles = np.clip(shares.cumsum(axis=1) - shares / 2, 1e-6, 1 - 1e-6)
        normal = np.vectorize(NormalDist().inv_cdf)(middles)
        normal -= (shares * normal).sum(axis=1, keepdims=True)
        spreads = np.sqrt(self.variances * (shares * normal**2).sum(axis=1))
        return np.clip((shares * normal * self.scores).sum(axis=1) / np.maximum(spreads, 1e-9), 0.1, 1)

    @cached_property
    def is_redundant(self) -> Mask:
        """The questions that only say again what others do. Such logic must not make a class."""
        with_amount = {variable.feature for variable in self.variables[: self.n_amounts]}
        is_spike = np.array([v.kind == "equals" and v.feature in with_amount for v in self.variables])
        copies = (np.abs(self.correlations) >= _COPY) & (self.pairs >= len(self) / 4)
        copies[: self.n_amounts] = copies[:, : self.n_amounts] = False
        repeats = np.tril(copies, -1).any(axis=1) & (is_spike | (copies.sum(axis=1) < BREADTH))
        # No spend at all implies no spend on wine.
        weighted = self.values * self.weights
        implies = (weighted @ self.values.T >= _ALWAYS * (weighted @ self.known.T)) & (self.correlations > 0.3)
        return repeats | (is_spike & (implies & is_spike & ~copies).any(axis=1))


def _of_number(column: Floats, feature: int, index: int, least: float) -> list[Variable]:
    values = column[np.isfinite(column)]
    levels, counts = np.unique(values, return_counts=True)
    if len(levels) < 2 or len(values) - counts.max() < least:
        return []
    if len(levels) == 2:
        return [Variable("equals", feature, index, float(levels[counts.argmax()]))]
    variables, spike = [], None
    end, beside = (0, 1) if counts[0] >= counts[-1] else (-1, -2)
    if len(levels) > _SCALE_STEPS and counts[end] >= max(SPIKE_SHARE * len(values), 2 * counts[beside], LEAST_ROWS):
        spike = float(levels[end])
        variables.append(Variable("equals", feature, index, spike))
        values = values[values != spike]
    means = _bins(values)[1]
    if len(means) > 1 and len(values) > 3:  # of fewer, one bin would be a single row
        variables.append(Variable("amount", feature, index, spike, float(means[0]), float(means[-1])))
    return variables


def _bins(values: Floats) -> tuple[Ints, Floats]:
    """Each value's bin, and the bins' means. Equal values share a bin."""
    _, ranks, counts = np.unique(values, return_inverse=True, return_counts=True)
    n_bins = int(np.clip(len(values) // LEAST_ROWS, 2, N_BINS))
    middles = (np.cumsum(counts) - counts / 2) / max(len(values), 1)
    codes = (middles * n_bins).astype(int)[ranks]
    if len(values) >= 2 * LEAST_ROWS:  # a model keeps the means of the two end bins
        codes = codes.clip(*np.sort(codes)[[LEAST_ROWS - 1, -LEAST_ROWS]])
    codes = np.unique(codes, return_inverse=True)[1]
    return codes, np.bincount(codes, values) / np.bincount(codes)


def _on_main_axes(X: Floats) -> Floats:
    """(columns, 5): how each column loads on the leading principal components of the z-scores."""
    known = np.isfinite(X)
    Z = np.where(known, X, 0)
    Z /= np.maximum(np.abs(Z).max(axis=0), 1e-300)
    Z = (Z - Z.sum(axis=0) / np.maximum(known.sum(axis=0), 1)) * known
    components = principal_components(Z / np.maximum(Z.std(axis=0), 1e-9), 5)
    return components.axes.T * np.sqrt(components.variances)
