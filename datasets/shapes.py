"""Seeded generators of shapes whose true groups are known.

Each returns `(X, labels)`: float64 rows in random order, and each row's group, with -1 for rows in no group.
"""

from collections.abc import Callable, Sequence
from numbers import Integral

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.errors import InputError

Labeled = tuple[Floats, Ints]
NOISE = -1


def make_blobs(
    n_rows: int = 600, n_groups: int = 3, n_features: int = 2, separation: float = 7.0, random_state: int = 0
) -> Labeled:
    """Round groups of equal size and standard deviation 1. The two nearest centres are `separation` apart.

    Parameters
    ----------
    n_rows : int, default 600
        The number of rows.
    n_groups : int, default 3
        The number of groups.
    n_features : int, default 2
        The number of columns.
    separation : float, default 7.0
        In standard deviations. Below about 4 the groups run into each other.
    random_state : int, default 0
        The seed.

    Returns
    -------
    X : ndarray of shape (n_rows, n_features)
    labels : ndarray of shape (n_rows,)
        Each row's group.

    Examples
    --------
    >>> X, labels = make_blobs(n_rows=200)
    >>> X.shape
    (200, 2)
    """
    _require_counts(n_groups=n_groups, n_features=n_features)
    rng = np.random.default_rng(random_state)
    centers = separation * _spread_centers(n_groups, n_features, rng)
    labels = _labels(n_rows, [1] * n_groups, rng)
    return centers[labels] + rng.normal(size=(n_rows, n_features)), labels


def make_ribbons(n_rows: int = 600, random_state: int = 0) -> Labeled:
    """Three long, wavy bands side by side.

    Parameters
    ----------
    n_rows : int, default 600
        The number of rows.
    random_state : int, default 0
        The seed.

    Returns
    -------
    X : ndarray of shape (n_rows, 2)
    labels : ndarray of shape (n_rows,)
        Each row's group.

    Examples
    --------
    >>> X, labels = make_ribbons(n_rows=200)
    >>> X.shape
    (200, 2)
    """
    rng = np.random.default_rng(random_state)
    labels = _labels(n_rows, [1, 1, 1], rng)
    along = rng.uniform(-6, 6, n_rows)
    across = 3.2 * (labels - 1) + 0.9 * np.sin(0.6 * along) + rng.normal(0, 0.22, n_rows)
    return np.column_stack([along, across]), labels


def make_rings(n_rows: int = 600, random_state: int = 0) -> Labeled:
    """One ring inside another.

    Parameters
    ----------
    n_rows : int, default 600
        The number of rows.
    random_state : int, default 0
        The seed.

    Returns
    -------
    X : ndarray of shape (n_rows, 2)
    labels : ndarray of shape (n_rows,)
        Each row's group.

    Examples
    --------
    >>> X, labels = make_rings(n_rows=200)
    >>> X.shape
    (200, 2)
    """
    rng = np.random.default_rng(random_state)
    labels = _labels(n_rows, [2, 1], rng)
    radius = np.array([5.0, 1.8])[labels] + rng.normal(0, 0.25, n_rows)
    angle = rng.uniform(0, 2 * np.pi, n_rows)
    return radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)]), labels


def make_bridges(n_rows: int = 600, random_state: int = 0) -> Labeled:
    """Three tall groups joined by thin bridges, whose rows are in no group.

    Parameters
    ----------
    n_rows : int, default 600
        The number of rows.
    random_state : int, default 0
        The seed.

    Returns
    -------
    X : ndarray of shape (n_rows, 2)
    labels : ndarray of shape (n_rows,)
        Each row's group, or -1 for none.

    Examples
    --------
    >>> X, labels = make_bridges(n_rows=200)
    >>> X.shape
    (200, 2)
    """
    rng = np.random.default_rng(random_state)
    labels = _labels(n_rows, [31, 31, 31, 7], rng)
    X = np.column_stack([4.0 * (labels - 1) + rng.normal(0, 0.42, n_rows), rng.uniform(-5, 5, n_rows)])
    bridge = labels == 3
    side = rng.choice([-1, 1], bridge.sum())
    X[bridge] = side[:, None] * np.column_stack([rng.uniform(0.8, 3.2, len(side)), rng.normal(2, 0.06, len(side))])
    return X, np.where(bridge, NOISE, labels)


def make_background_noise(n_rows: int = 600, random_state: int = 0) -> Labeled:
    """Three tight groups among evenly scattered rows that are in no group, a third of all.

    Parameters
    ----------
    n_rows : int, default 600
        The number of rows.
    random_state : int, default 0
        The seed.

    Returns
    -------
    X : ndarray of shape (n_rows, 2)
    labels : ndarray of shape (n_rows,)
        Each row's group, or -1 for none.

    Examples
    --------
    >>> X, labels = make_background_noise(n_rows=200)
    >>> X.shape
    (200, 2)
    """
    rng = np.random.default_rng(random_state)
    labels = _labels(n_rows, [2, 2, 2, 3], rng)
    centers = np.array([[-3.0, -2.0], [-1.1, -2.4], [2.5, 2.5], [0.0, 0.0]])
    X = centers[labels] + rng.normal(0, 0.27, (n_rows, 2))
    scattered = labels == 3
    X[scattered] = rng.uniform(-6, 6, (scattered.sum(), 2))
    return X, np.where(scattered, NOISE, labels)


def make_overlapping(n_rows: int = 600, random_state: int = 0) -> Labeled:
    """A dense group inside a thin, wide one. No border parts them cleanly.

    Parameters
    ----------
    n_rows : int, default 600
        The number of rows.
    random_state : int, default 0
        The seed.

    Returns
    -------
    X : ndarray of shape (n_rows, 2)
    labels : ndarray of shape (n_rows,)
        Each row's group.

    Examples
    --------
    >>> X, labels = make_overlapping(n_rows=200)
    >>> X.shape
    (200, 2)
    """
    rng = np.random.default_rng(random_state)
    labels = _labels(n_rows, [1, 1], rng)
    spread = np.array([2.4, 0.5])[labels, None]
    return np.array([[0.0, 0.0], [0.8, 0.4]])[labels] + spread * rng.normal(size=(n_rows, 2)), labels


def make_unequal_sizes(n_rows: int = 600, random_state: int = 0) -> Labeled:
    """One wide group with nine rows in ten, and two small ones beside it.

    Parameters
    ----------
    n_rows : int, default 600
        The number of rows.
    random_state : int, default 0
        The seed.

    Returns
    -------
    X : ndarray of shape (n_rows, 2)
    labels : ndarray of shape (n_rows,)
        Each row's group.

    Examples
    --------
    >>> X, labels = make_unequal_sizes(n_rows=200)
    >>> X.shape
    (200, 2)
    """
    rng = np.random.default_rng(random_state)
    labels = _labels(n_rows, [18, 1, 1], rng)
    centers = np.array([[-1.5, 0.0], [5.2, 1.6], [5.2, -1.6]])
    radius = np.array([4.5, 0.7, 0.7])[labels] * np.sqrt(rng.random(n_rows))
    angle = rng.uniform(0, 2 * np.pi, n_rows)
    return centers[labels] + radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)]), labels


def make_no_structure(n_rows: int = 600, n_features: int = 2, random_state: int = 0) -> Labeled:
    """Rows spread evenly over a square or cube: one group, and nothing to find.

    Parameters
    ----------
    n_rows : int, default 600
        The number of rows.
    n_features : int, default 2
        The number of columns.
    random_state : int, default 0
        The seed.

    Returns
    -------
    X : ndarray of shape (n_rows, n_features)
    labels : ndarray of shape (n_rows,)
        Each row's group.

    Examples
    --------
    >>> X, labels = make_no_structure(n_rows=200)
    >>> X.shape
    (200, 2)
    """
    _require_counts(n_features=n_features)
    rng = np.random.default_rng(random_state)
    labels = _labels(n_rows, [1], rng)
    return rng.uniform(-5, 5, (n_rows, n_features)), labels


SHAPES: dict[str, Callable[..., Labeled]] = {
    "blobs": make_blobs,
    "ribbons": make_ribbons,
    "rings": make_rings,
    "bridges": make_bridges,
    "background noise": make_background_noise,
    "overlapping densities": make_overlapping,
    "unequal sizes": make_unequal_sizes,
    "no structure": make_no_structure,
}
"""Every generator by name. All take `n_rows` and `random_state`."""


def _require_counts(least: int = 1, **counts: int) -> None:
    for name, value in counts.items():
        if not isinstance(value, Integral) or value < least:
            raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")


def _labels(n_rows: int, shares: Sequence[int], rng: np.random.Generator) -> Ints:
    """Shuffled group numbers in the given proportions, with at least one row in each group."""
    _require_counts(len(shares), n_rows=n_rows)
    ends = np.round(np.cumsum(shares) / sum(shares) * (n_rows - len(shares))).astype(int)
    return rng.permutation(np.repeat(np.arange(len(shares)), np.diff(ends, prepend=0) + 1))


def _spread_centers(n_groups: int, n_features: int, rng: np.random.Generator) -> Floats:
    """Evenly spread random centres, the nearest two of them 1 apart: each is the farthest of 30 candidates."""
    centers = rng.random((1, n_features))
    gaps = []
    for _ in range(n_groups - 1):
        candidates = rng.random((30, n_features))
        distances = np.linalg.norm(candidates[:, None] - centers, axis=2).min(axis=1)
        gaps.append(distances.max())
        centers = np.vstack([centers, candidates[distances.argmax()]])
    return (centers - centers.mean(axis=0)) / min(gaps, default=1.0)
