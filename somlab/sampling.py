"""A weighted sample that stands for a large table, and keeps its small, distant groups."""

from typing import NamedTuple

import numpy as np

from somlab.arrays import Floats, Ints

BLOCK_VALUES = 1 << 16


class Sample(NamedTuple):
    """Row numbers in order, and how many rows of the table each stands for."""

    rows: Ints
    weights: Floats


def draw_sample(X: Floats, size: int, rng: np.random.Generator) -> Sample:
    """About `size` rows: half of them drawn evenly, and half by their squared distance from the mean.

    However few rows a group has, its share of the sample is thus at least half its share of the variance, and the
    variance is what k-means goes by (a lightweight coreset).
    """
    if len(X) <= size:
        return Sample(np.arange(len(X)), np.ones(len(X)))
    spread = squared_distances(X, X.mean(axis=0))
    chances = np.minimum(size * (1 + spread / (spread.mean() or 1.0)) / (2 * len(X)), 1.0)
    rows = np.flatnonzero(rng.random(len(X)) < chances)
    return Sample(rows, 1 / chances[rows])


def squared_distances(X: Floats, point: Floats) -> Floats:
    """From each row to one point, with no copy of `X`."""
    step = max(1, BLOCK_VALUES // X.shape[1])
    blocks = (X[start : start + step] - point for start in range(0, len(X), step))
    return np.concatenate([np.einsum("ij,ij->i", block, block) for block in blocks])


def even_rows(n_rows: int, size: int, rng: np.random.Generator) -> Ints:
    """All row numbers, or `size` of them with equal chances, in order."""
    return np.arange(n_rows) if n_rows <= size else np.sort(rng.choice(n_rows, size, replace=False))
