"""The weighted mean, variance and range of each feature, block by block."""

from typing import NamedTuple

import numpy as np

from somlab.arrays import Floats
from somlab.kernels.block import Block
from somlab.kernels.compile import kernel


class Moments(NamedTuple):
    """The total weight, then an entry a feature. Gaps and rows of no weight are left out."""

    weight: float
    mean: Floats
    variance: Floats
    low: Floats
    high: Floats
    known: Floats
    """The weight of the rows that know the feature. Where it is 0, so are the mean and the variance."""


def block_moments(block: Block) -> Moments:
    sums = np.zeros((5, block.X.shape[1]))
    sums[2], sums[3] = np.inf, -np.inf
    _add_moments(block.X, block.weights, block.center, sums)
    weight = float(block.weights.sum())
    known = sums[4] if block.has_gaps else np.full(len(block.center), weight)
    offset, square = sums[:2] / np.where(known > 0, known, 1)
    mean = np.where(known > 0, block.center + offset, 0)
    return Moments(weight, mean, np.maximum(square - offset**2, 0), sums[2], sums[3], known)


def merge_moments(a: Moments, b: Moments) -> Moments:
    known = a.known + b.known
    share, shift = b.known / np.where(known > 0, known, 1), b.mean - a.mean
    variance = (1 - share) * a.variance + share * b.variance + share * (1 - share) * shift**2
    low, high = np.minimum(a.low, b.low), np.maximum(a.high, b.high)
    return Moments(a.weight + b.weight, a.mean + share * shift, variance, low, high, known)


@kernel(fastmath=True)
def _add_moments(X: Floats, weights: Floats, center: Floats, moments: Floats) -> None:
    """Update (5, features) `moments`: weighted sums of (row - center) and of its square, low, high, known weight."""
    first, second, low, high, known = moments[0], moments[1], moments[2], moments[3], moments[4]
    for row in range(len(X)):
        weight = weights[row]
        if weight > 0:
            for feature in range(X.shape[1]):
                value = X[row, feature]
                offset = 0.0 if np.isnan(value) else value - center[feature]
                first[feature] += weight * offset
                second[feature] += weight * offset * offset
                known[feature] += 0.0 if np.isnan(value) else weight
                low[feature] = value if value < low[feature] else low[feature]
                high[feature] = value if value > high[feature] else high[feature]
