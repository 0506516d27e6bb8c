"""The best k-means partition of a tiny table, found by trying every one."""

import math
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.cluster.distances import Points
from somlab.cluster.validation import check_integer, check_rows, distinct_rows, too_few_rows, weights_or_ones
from somlab.errors import InputError
from somlab.phrases import count

MOST_PARTITIONS = 3_000_000  # a few seconds' work
MOST_ROWS = 64  # with nearly as many clusters as rows the partitions are few, but each is long
_MOST_ROWS_COUNTED = 2000  # beyond, the count itself takes too long
_PARTITIONS_AT_ONCE = 4096  # so that their tables stay small


class Optimum(NamedTuple):
    """The partition of least SSE. Clusters are numbered by their first row."""

    labels: Ints
    centers: Floats
    sse: float
    n_partitions: int
    all_sse: Floats
    """The SSE of every partition."""


def count_partitions(n_rows: int, n_clusters: int | None = None) -> int:
    """The ways to split rows into that many clusters (Stirling's number), or into any number of them (Bell's).

    Parameters
    ----------
    n_rows : int
    n_clusters : int, optional

    Returns
    -------
    int

    Examples
    --------
    >>> count_partitions(5, 3), count_partitions(6)
    (25, 203)
    """
    n = check_integer("n_rows", n_rows)
    if n_clusters is None:
        return sum(count_partitions(n, k) for k in range(1, n + 1))
    k = check_integer("n_clusters", n_clusters)
    return sum((-1) ** j * math.comb(k, j) * (k - j) ** n for j in range(k)) // math.factorial(k)


def exact_optimum(X: Any, n_clusters: int, sample_weight: Any = None) -> Optimum:
    """Try every partition, up to `MOST_PARTITIONS` of them: 22 rows in 2 clusters, 15 in 3, or 12 in any number.

    Parameters
    ----------
    X : array or frame of shape (rows, features)
    n_clusters : int
    sample_weight : array of shape (rows,), optional

    Returns
    -------
    Optimum
        `labels`, `centers` and `sse` of the best partition, with `n_partitions` and `all_sse`.

    Examples
    --------
    >>> exact_optimum([[0], [2], [10], [12]], 2).sse
    4.0
    """
    X, n_clusters = check_rows(X), check_integer("n_clusters", n_clusters)
    weights = weights_or_ones(sample_weight, len(X))
    if (n_distinct := len(distinct_rows(X[weights > 0], n_clusters))) < n_clusters:
        raise too_few_rows(n_distinct, n_clusters)
    _check_size(len(X), n_clusters)
    partitions = _all_partitions(len(X), n_clusters)
    pairs = Points(X, "sqeuclidean").table(np.arange(len(X))) * np.outer(weights, weights)
    all_sse = np.zeros(len(partitions))
    for start in range(0, len(partitions), _PARTITIONS_AT_ONCE):
        some = slice(start, start + _PARTITIONS_AT_ONCE)
        for cluster in range(n_clusters):
            # A cluster's SSE is the sum of the squared distances of its pairs of rows, over its weight.
            members = (partitions[some] == cluster).astype(float)
            masses, sums = members @ weights, np.einsum("ij,ij->i", members @ pairs, members) / 2
            all_sse[some] += np.divide(sums, masses, out=np.full_like(sums, np.inf), where=masses > 0)
    labels = partitions[all_sse.argmin()].astype(np.intp)
    centers = [np.average(X[labels == j], axis=0, weights=weights[labels == j]) for j in range(n_clusters)]
    return Optimum(labels, np.array(centers), float(all_sse.min()), len(partitions), all_sse)


def _check_size(n_rows: int, n_clusters: int) -> None:
    if n_rows > _MOST_ROWS_COUNTED and 1 < n_clusters < n_rows:
        ways = f"at least 10^{int((n_rows - n_clusters) * math.log10(n_clusters))} partitions"
    elif (n_ways := count_partitions(n_rows, n_clusters)) > MOST_PARTITIONS or n_rows > MOST_ROWS:
        ways = count(n_ways, "partition") if n_ways < 1e15 else f"{Decimal(n_ways):.3e} partitions"
    else:
        return
    raise InputError(
        f"{count(n_rows, 'row')} have {ways} into {count(n_clusters, 'cluster')}. "
        f"The exact optimum takes at most {MOST_PARTITIONS:,} partitions of at most {MOST_ROWS} rows; use KMeans."
    )


def _all_partitions(n_rows: int, n_clusters: int) -> Ints:
    """(partitions, rows) labels, in which each row joins a cluster that is open or opens the next."""
    labels, opened = np.zeros((1, n_rows), np.int8), np.ones(1, np.int8)
    clusters = np.arange(n_clusters, dtype=np.int8)
    for row in range(1, n_rows):
        opened_after = np.maximum(opened[:, None], clusters + 1)
        parents, choices = np.nonzero((clusters <= opened[:, None]) & (opened_after >= n_clusters - (n_rows - row - 1)))
        labels, opened = labels[parents], opened_after[parents, choices]
        labels[:, row] = choices
    return labels
