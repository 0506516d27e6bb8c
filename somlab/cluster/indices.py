"""Indices that judge a partition by its rows alone. Each distinct label is a cluster, so leave noise rows out."""

from typing import Any

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.cluster.distances import Points, Space, make_space
from somlab.cluster.validation import check_rows, check_weights
from somlab.errors import InputError
from somlab.kernels.compile import frozen
from somlab.kernels.silhouette import cluster_distances
from somlab.kernels.sums import measure
from somlab.phrases import count
from somlab.threads import block_slices, map_ordered


def sse(X: Any, labels: Any, sample_weight: Any = None) -> float:
    """The sum of squared distances from the rows to the means of their clusters.

    Parameters
    ----------
    X : array or frame of shape (rows, features)
    labels : array of shape (rows,)
        Each distinct label is a cluster, so leave noise rows out.
    sample_weight : array of shape (rows,), optional

    Returns
    -------
    float
        It falls with every cluster added, so compare partitions of one size.

    Examples
    --------
    >>> sse([[0], [2], [10], [12]], [0, 0, 1, 1])
    4.0
    """
    X = check_rows(X)
    codes, sizes = _encode(labels, len(X))
    weights = check_weights(sample_weight, len(X))
    squares = _spread(X, codes, len(sizes), weights)[1]
    return float((squares if weights is None else squares * weights).sum())


def silhouette_samples(X: Any, labels: Any, metric: str = "euclidean", p: float = 2.0) -> Floats:
    """Each row's exact silhouette, from -1 to 1: how much nearer it is to its own cluster than to the next.

    A row alone in its cluster has 0. Time grows with the square of the rows, and memory with the rows.

    Parameters
    ----------
    X : array or frame of shape (rows, features)
    labels : array of shape (rows,)
        Each distinct label is a cluster, so leave noise rows out.
    metric : str, default "euclidean"
        Or "manhattan", "chebyshev", "minkowski", "cosine", "sqeuclidean" or "precomputed".
    p : float, default 2.0
        The power of the Minkowski distance.

    Returns
    -------
    array of shape (rows,)

    Examples
    --------
    >>> silhouette_samples([[0], [2], [10], [12]], [0, 0, 1, 1]).round(2).tolist()
    [0.82, 0.78, 0.78, 0.82]
    """
    space = make_space(check_rows(X), metric, p)
    codes, sizes = _encode(labels, len(space), compared=True)
    order = np.argsort(codes, kind="stable")
    space, codes = space.take(order), codes[order]
    if isinstance(space, Points) and space.metric == "euclidean":
        own, other = cluster_distances(space.X, sizes)
    else:
        own, other = _cluster_distances(space, codes, sizes)
    own /= np.maximum(sizes[codes] - 1, 1)
    larger = np.maximum(own, other)
    values = np.zeros(len(order))
    values[order] = np.divide(other - own, larger, out=values.copy(), where=(larger > 0) & (sizes[codes] > 1))
    return values


def silhouette_score(X: Any, labels: Any, metric: str = "euclidean", p: float = 2.0) -> float:
    """The mean of `silhouette_samples`. Higher is better.

    Parameters
    ----------
    X : array or frame of shape (rows, features)
    labels : array of shape (rows,)
        Each distinct label is a cluster, so leave noise rows out.
    metric : str, default "euclidean"
        Or "manhattan", "chebyshev", "minkowski", "cosine", "sqeuclidean" or "precomputed".
    p : float, default 2.0
        The power of the Minkowski distance.

    Returns
    -------
    float
        Above 0.5 the clusters are well apart. Past some 50,000 rows, pass a sample.

    Examples
    --------
    >>> round(silhouette_score([[0], [2], [10], [12]], [0, 0, 1, 1]), 2)
    0.8
    """
    return float(silhouette_samples(X, labels, metric, p).mean())


def davies_bouldin_score(X: Any, labels: Any) -> float:
    """The mean over clusters of the worst ratio of two clusters' radii to their distance. Lower is better.

    Parameters
    ----------
    X : array or frame of shape (rows, features)
    labels : array of shape (rows,)
        Each distinct label is a cluster, so leave noise rows out.

    Returns
    -------
    float

    Examples
    --------
    >>> davies_bouldin_score([[0], [2], [10], [12]], [0, 0, 1, 1])
    0.2
    """
    X = check_rows(X)
    codes, sizes = _encode(labels, len(X), compared=True)
    means, squares = _spread(X, codes, len(sizes))
    radii, centers = np.bincount(codes, np.sqrt(squares)) / sizes, Points(means, "euclidean")

    def worst_ratios(some: Ints) -> Floats:
        apart = centers.table(some)
        return ((radii[some, None] + radii) / np.where(apart > 0, apart, np.inf)).max(axis=1)

    return float(np.concatenate(map_ordered(worst_ratios, centers.chunks())).mean())


def calinski_harabasz_score(X: Any, labels: Any) -> float:
    """The variance between clusters over that within them. Higher is better; infinite if none is left within.

    Parameters
    ----------
    X : array or frame of shape (rows, features)
    labels : array of shape (rows,)
        Each distinct label is a cluster, so leave noise rows out.

    Returns
    -------
    float

    Examples
    --------
    >>> calinski_harabasz_score([[0], [2], [10], [12]], [0, 0, 1, 1])
    50.0
    """
    X = check_rows(X)
    codes, sizes = _encode(labels, len(X), compared=True)
    means, squares = _spread(X, codes, len(sizes))
    between = sizes @ ((means - np.average(means, axis=0, weights=sizes)) ** 2).sum(axis=1)
    if not squares.any():
        return np.inf if between else 0.0
    return float(between / (len(sizes) - 1) / (squares.sum() / (len(X) - len(sizes))))


def _encode(labels: Any, n_rows: int, compared: bool = False) -> tuple[Ints, Ints]:
    """Labels as 0, 1, ..., and the size of each cluster."""
    labels = np.asarray(labels)
    if labels.shape != (n_rows,):
        raise InputError(f"The labels have shape {labels.shape}, but there are {count(n_rows, 'row')}.")
    if labels.dtype.kind == "i" and labels.min() >= 0 and labels.max() < n_rows:
        sizes = np.bincount(labels)  # spares the sort
        codes, sizes = (np.cumsum(sizes > 0) - 1)[labels], sizes[sizes > 0]
    elif labels.dtype.kind in "fO" and any(label is None or label != label for label in set(labels.tolist())):
        raise InputError("Some labels are missing. Leave those rows out.")
    else:
        _, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if compared and not 1 < len(sizes) < n_rows:
        raise InputError(
            f"This index needs at least 2 clusters and more rows than clusters, "
            f"not {count(len(sizes), 'cluster')} of {count(n_rows, 'row')}."
        )
    return codes, sizes


def _spread(X: Floats, codes: Ints, n_clusters: int, weights: Floats | None = None) -> tuple[Floats, Floats]:
    """Each cluster's mean, and each row's squared distance to its own."""
    from scipy.sparse import csc_array

    weights = np.ones(len(X)) if weights is None else weights

    def sums(rows: slice) -> Floats:
        members = weights[rows], codes[rows], np.arange(rows.stop - rows.start + 1)
        return csc_array(members, shape=(n_clusters, rows.stop - rows.start)) @ X[rows]

    def squares(rows: slice) -> Floats:
        distances = np.empty((1, rows.stop - rows.start))
        measure(frozen(X[rows]), means, codes[None, rows].astype(np.int32), False, distances)
        return distances[0]

    masses, blocks = np.bincount(codes, weights), block_slices(len(X))
    means = frozen(sum(map_ordered(sums, blocks)) / np.where(masses > 0, masses, 1)[:, None])
    return means, np.concatenate(map_ordered(squares, blocks))


def _cluster_distances(space: Space, codes: Ints, sizes: Ints) -> tuple[Floats, Floats]:
    """As the kernel of that name, under any distance."""

    def measure_rows(rows: Ints) -> Floats:
        sums = np.add.reduceat(space.table(rows), np.cumsum(sizes) - sizes, axis=1)
        places = np.arange(len(rows)), codes[rows]
        own, sums[places] = sums[places], np.inf
        return np.stack([own, (sums / sizes).min(axis=1)])

    own, other = np.hstack(map_ordered(measure_rows, space.chunks()))
    return own, other
