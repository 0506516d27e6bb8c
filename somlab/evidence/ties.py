"""Taking out of a matrix the gaps that come from how values were recorded: steps, spikes and repeated rows."""

import numpy as np
from scipy.special import ndtri

from somlab.arrays import Floats, Ints
from somlab.cluster.validation import distinct_rows

FEW_LEVELS = 8  # as a rating scale has, whose steps are no gaps
_TIED_SHARE = 0.02  # a smaller spike makes no peak that the test could see


def without_copies(X: Floats) -> Ints:
    """The rows to test. A copy is no new evidence, unless its values are so common that rows match by chance."""
    first = distinct_rows(np.ascontiguousarray(X), len(X))
    if len(first) == len(X):
        return first
    columns = [np.unique(column, return_inverse=True, return_counts=True)[1:] for column in X.T]
    if sum(np.log(len(counts)) for _, counts in columns) <= np.log(20 * len(first)):
        return np.arange(len(X))
    log_expected = np.log(len(X)) + sum(np.log(counts / len(X))[codes] for codes, counts in columns)
    return np.union1d(first, np.flatnonzero(log_expected >= 0))


def untie(X: Floats, weights: Floats, rng: np.random.Generator) -> Floats:
    """A copy of X with no ties, and no column that has a gap merely beside a spike. Each keeps its order."""
    return np.column_stack([_untie_column(column, weights, rng) for column in X.T])


def _untie_column(column: Floats, weights: Floats, rng: np.random.Generator) -> Floats:
    levels, codes, counts = np.unique(column, return_inverse=True, return_counts=True)
    if len(levels) == 1:
        return column
    if (len(levels) <= FEW_LEVELS and len(column) >= 3 * len(levels)) or _has_spike(counts) or _has_pile(column):
        return _bell_shaped(column, codes, weights, rng)
    # Each value fills the step that it was rounded to. A step far wider than the next is a true gap, and stays.
    steps = np.diff(levels)
    below, above = np.append(steps[0], steps), np.append(steps, steps[-1])
    below, above = np.minimum(below, 2 * above), np.minimum(above, 2 * below)
    shifts = (rng.random(len(column)) * (below + above)[codes] - below[codes]) / 2
    return column + np.where(counts[codes] > 1, shifts, 0.0)


def _has_spike(counts: Ints) -> bool:
    """Whether one value holds many rows, and far more than the values next to it."""
    padded = np.concatenate([counts[1:2], counts, counts[-2:-1]])
    beside = np.maximum(padded[:-2], padded[2:])
    stands_out = (counts > 1.5 * beside) & (counts - beside > 3 * np.sqrt(counts + beside))
    return bool((stands_out & (counts >= _TIED_SHARE * counts.sum())).any())


def _has_pile(column: Floats) -> bool:
    """Whether rows crowd against one end of an unbroken range, as amounts next to zero do."""
    marks = np.quantile(column, np.linspace(0, 1, 51))
    steps = np.diff(marks) / (marks[-1] - marks[0])
    return len(column) >= 200 and min(steps[0], steps[-1]) < 0.002 and steps[1:-1].max() < 0.15


def _bell_shaped(column: Floats, codes: Ints, weights: Floats, rng: np.random.Generator) -> Floats:
    """Normal scores with the column's spread, ties in random order. Alone it has no gap; with others it still may."""
    order = np.argsort(codes + rng.random(len(codes)))
    shares = weights[order] / weights.sum()
    scores = np.empty(len(column))
    scores[order] = ndtri(np.cumsum(shares) - shares / 2)
    mean = np.average(column, weights=weights)
    return mean + scores * np.sqrt(np.average((column - mean) ** 2, weights=weights))
