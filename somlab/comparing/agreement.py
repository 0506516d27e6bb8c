"""How far two labellings agree, from their cross-table alone, so the cost does not grow with the rows."""

import math
from dataclasses import dataclass

import numpy as np

from somlab.arrays import Floats, Ints, Mask
from somlab.core.matching import best_pairs


@dataclass(frozen=True)
class Agreement:
    """Noise is paired with noise alone. ARI and AMI count it as one more group, as scikit-learn does."""

    table: Ints
    """The cross-table, with a last row and column for noise."""
    share: float
    """The share of rows that lie in paired labels."""
    ari: float
    ami: float
    paired: Mask
    """Which entries of the cross-table count as agreement."""


def measure_agreement(weights: Ints | Floats) -> Agreement:
    """The agreement in a `crosstab(a, b, noise=True)`. ARI and AMI count pairs of rows, so weights are rounded."""
    table = np.rint(weights).astype(np.int64)
    paired = np.zeros(table.shape, dtype=bool)
    paired[best_pairs(table[:-1, :-1])] = True
    paired[-1, -1] = True
    share = float(weights[paired].sum() / weights.sum())
    return Agreement(table, share, adjusted_rand(table), adjusted_mutual_information(table), paired)


def adjusted_rand(table: Ints) -> float:
    """Hubert and Arabie's index: 1 for the same partition, about 0 for unrelated ones."""
    both, first, second, pairs = (
        sum(math.comb(size, 2) for size in sizes[sizes > 1].tolist())  # Python's integers cannot overflow
        for sizes in (table, table.sum(axis=1), table.sum(axis=0), np.array([table.sum()]))
    )
    if both == first == second:
        return 1.0
    return 2 * (both * pairs - first * second) / ((first + second) * pairs - 2 * first * second)


def adjusted_mutual_information(table: Ints) -> float:
    """Mutual information above chance, as a share of the mean entropy above chance (Vinh, Epps and Bailey 2010)."""
    first, second, both = (sizes[sizes > 0] for sizes in (table.sum(axis=1), table.sum(axis=0), table))
    if len(both) == len(first) == len(second):
        return 1.0
    if min(len(first), len(second)) == 1:
        return 0.0
    mean_entropy = (_entropy(first) + _entropy(second)) / 2
    chance = _expected_information(first, second)
    return (2 * mean_entropy - _entropy(both) - chance) / (mean_entropy - chance)


def _entropy(sizes: Ints) -> float:
    shares = sizes / sizes.sum()
    return float(-shares @ np.log(shares))


def _expected_information(first: Ints, second: Ints) -> float:
    """The mean mutual information of random labellings with these sizes."""
    n = int(first.sum())
    total = 0.0
    for a, a_times in zip(*np.unique(first.astype(float), return_counts=True), strict=True):
        for b, b_times in zip(*np.unique(second.astype(float), return_counts=True), strict=True):
            # An overlap is hypergeometric: all but 1e-13 of its mass lies within this reach of the mean.
            mean = a * b / n
            reach = 8 * math.sqrt(mean) + 20
            shared = np.arange(max(0, a + b - n, math.floor(mean - reach)), min(a, b, math.ceil(mean + reach)) + 1)
            below = shared[:-1]
            steps = np.log((a - below) * (b - below) / ((below + 1) * (n - a - b + below + 1)))
            log_chance = np.concatenate([[0.0], np.cumsum(steps)])
            chance = np.exp(log_chance - log_chance.max())
            information = shared / n * np.log(np.maximum(shared, 1) / mean)
            total += a_times * b_times * (chance @ information) / chance.sum()
    return float(total)
