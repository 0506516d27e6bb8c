"""The weighted mean, variance and range of each feature, block by block."""

from typing import NamedTuple

import numpy as np

from somlab.arrays import Floats
from somlab.kernels.block import Block
from somlab.kernels.compile import kernel


class Moments(NamedTuple):
    """The total weight, then an entry a feature. Rows of no weight are left out."""

    weight: float
    mean: Floats
    variance: Floats
    low: Floats
    high: Floats


def block_moments(block: Block) -> Moments:
    moments = np.zeros((4, block.X.shape[1]))
    moments[2], moments[3] = np.inf, -np.inf
    _add_moments(block.X, block.weights, block.center, moments)
    weight = float(block.weights.sum())
    offset, square = moments[:2] / (weight or 1)
    return Moments(weight, block.center + offset, np.maximum(square - offset**2, 0), moments[2], moments[3])


def merge_moments(a: Moments, b: Moments) -> Moments:
    if not (a.weight and b.weight):
        return a if a.weight else b
    share, gap = b.weight / (a.weight + b.weight), b.mean - a.mean
    variance = (1 - share) * a.variance + share * b.variance + share * (1 - share) * gap**2
    low, high = np.minimum(a.low, b.low), np.maximum(a.high, b.high)
    return Moments(a.weight + b.weight, a.mean + share * gap, variance, low, high)


@kernel(fastmath=True)
def _add_moments(X: Floats, weights: Floats, center: Floats, moments: Floats) -> None:
    """Update (4, features) `moments`: weighted sums of (row - center) and of its square, lowest and highest value."""
    first, second, low, high = moments[0], moments[1], moments[2], moments[3]
    for row in range(len(X)):
        weight = weights[row]
        if weight > 0:
            for feature in range(X.shape[1]):
                value = X[row, feature]
                gap = value - center[feature]
                first[feature] += weight * gap
                second[feature] += weight * gap * gap
                low[feature] = value if value < low[feature] else low[feature]
                high[feature] = value if value > high[feature] else high[feature]
