"""Samples of rows: even, from each group, or weighted to keep small and distant groups. Each takes a seed."""

from typing import NamedTuple

import numpy as np

from somlab.arrays import Floats, Ints, cache_slices

Seed = int | np.random.Generator | None


class Sample(NamedTuple):
    """Row numbers in order, and how many rows of the table each stands for."""

    rows: Ints
    weights: Floats


def draw_sample(X: Floats, size: int, seed: Seed) -> Sample:
    """About `size` rows: half of them drawn evenly, and half by their squared distance from the mean.

    However few rows a group has, its share of the sample is thus at least half its share of the variance, and the
    variance is what k-means goes by (a lightweight coreset).
    """
    if len(X) <= size:
        return Sample(np.arange(len(X)), np.ones(len(X)))
    spread = squared_distances(X, X.mean(axis=0))
    chances = np.minimum(size * (1 + spread / (spread.mean() or 1.0)) / (2 * len(X)), 1.0)
    rows = np.flatnonzero(np.random.default_rng(seed).random(len(X)) < chances)
    return Sample(rows, 1 / chances[rows])


def squared_distances(X: Floats, point: Floats) -> Floats:
    """From each row to one point, with no copy of `X`."""
    blocks = (X[rows] - point for rows in cache_slices(*X.shape))
    return np.concatenate([np.einsum("ij,ij->i", block, block) for block in blocks])


def even_rows(n_rows: int, size: int, seed: Seed) -> Ints:
    """All row numbers, or `size` of them with equal chances, in order."""
    if n_rows <= size:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(seed).choice(n_rows, size, replace=False))


def rows_by_content(X: Floats, size: int, seed: Seed) -> Ints:
    """All row numbers or `size` of them, shuffled. They pick the same rows whatever order those come in."""
    rng = np.random.default_rng(seed)
    direction = rng.normal(size=X.shape[1])
    blocks = (X[rows] for rows in cache_slices(*X.shape))
    # Any fixed value will do for a gap. einsum, unlike the BLAS, rounds a row alike wherever it stands.
    keys = [np.einsum("ij,j->i", np.where(np.isnan(block), np.pi, block), direction) for block in blocks]
    return rng.permutation(rows_by_key(np.concatenate(keys), size))


def rows_by_key(keys: Floats | Ints, size: int) -> Ints:
    """All row numbers or `size` of them, at even steps along the sorted keys, so that equal rows keep their share."""
    size = min(size, len(keys))
    return np.argsort(keys)[(2 * np.arange(size) + 1) * len(keys) // (2 * size)]


def rows_from_each(groups: Ints, size: int, least: int, seed: Seed) -> Ints:
    """All row numbers, or `size` of them in order: up to `least` from each group first, and the rest at random."""
    if len(groups) <= size:
        return np.arange(len(groups))
    sizes = np.bincount(groups)
    least = max(min(least, size // (2 * int(np.count_nonzero(sizes)))), 1)
    # A stream of its own: the rows may themselves have been drawn from this seed.
    luck = np.random.default_rng(np.random.default_rng(seed).integers(2**63)).random(len(groups))
    # The luckiest rows of each group go first. Only rows that stand a chance of that need sorting.
    likely = np.flatnonzero(luck * sizes[groups] < 2 * least + 30)
    likely = likely[np.lexsort((luck[likely], groups[likely]))]
    ranks = np.arange(len(likely)) - np.searchsorted(groups[likely], groups[likely])
    luck[likely[ranks < least]] -= 1
    return np.sort(np.argpartition(luck, size)[:size])
