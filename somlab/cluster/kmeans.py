"""k-means: Lloyd's iteration, and by default a search past its local minimum."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from somlab.arrays import Floats
from somlab.cluster.base import GapTagMixin, Solution
from somlab.cluster.hard import NearestCenter
from somlab.cluster.sampling import farthest_rows
from somlab.kernels.rows import Rows


class KMeans(GapTagMixin, NearestCenter):
    """The partition of least squared distance from rows to the means of their clusters (`inertia_`).

    Unlike the textbook method, it searches on past the first local minimum, so one fit is usually enough.

    Parameters
    ----------
    n_clusters : int, default 8
    init : {"k-means++", "random", "farthest"}, Seeding or array, default "k-means++"
        An array of centres means that start alone and the textbook iteration, and label i belongs to start i.
        Otherwise cluster 0 is the heaviest.
    n_init : int or "auto", default "auto"
        The number of starts. Raising `effort` usually gains more.
    subsample : int or float, optional
        The rows that each start works on, as a count or a share. By default 5,000, if there are over 10,000.
        The best start is always finished on all rows.
    max_iter : int, default 300
        The most passes of one descent.
    tol : float, default 1e-4
        Stop when the centres' squared shifts add up to at most `tol` times the features' mean variance.
        0 runs until nothing moves.
    effort : float, default 1.0
        How long to search past the first local minimum. 0 is the textbook method, 0.1 suits fits that are
        repeated hundreds of times, and 10 is thorough.
    missing : {"error", "skip"}, default "error"
        "skip" leaves NaN out of distances and means, so that gaps make no clusters. A row with nothing known
        gets the label -1.
    random_state : int, Generator or None, default 0
        A seed gives the same partition on any number of threads.
    trace : bool, default False
        Keep every half step of the winning start as `trace_`.

    Attributes
    ----------
    cluster_centers_ : array of shape (clusters, features)
    labels_ : array of shape (rows,)
        Lazy for a Dask array, and not kept for a stream.
    inertia_ : float
    n_iter_ : int

    Examples
    --------
    >>> X = [[1, 2], [2, 2], [2, 4], [7, 4], [8, np.nan]]
    >>> KMeans(2, missing="skip").fit(X).labels_.tolist()
    [0, 0, 0, 1, 1]
    """

    title = "k-means"
    metric = "euclidean"
    _saved_parameters = ("missing",)

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "k-means++",
        n_init: int | str = "auto",
        subsample: float | None = None,
        max_iter: int = 300,
        tol: float = 1e-4,
        effort: float = 1.0,
        missing: str = "error",
        random_state: Any = 0,
        trace: bool = False,
    ) -> None:
        super().__init__(
            n_clusters,
            init=init,
            n_init=n_init,
            subsample=subsample,
            max_iter=max_iter,
            tol=tol,
            effort=effort,
            random_state=random_state,
            trace=trace,
        )
        self.missing = missing

    def _default_starts(self, rows_per_sampled: float) -> int:
        """The smaller a share of the rows each start sees, the cheaper and the less sure it is."""
        return max(round(min(self.effort, 1) * min(math.sqrt(rows_per_sampled) * 1.4, 12)), 1)

    def _make_pass(self, rows: Rows) -> Callable[[Solution], Solution]:
        tally = rows.tally()

        def move(solution: Solution) -> Solution:
            centers = solution.centers.copy()
            sums, masses, known = tally(centers)
            if not masses.all():
                known = known * np.ones(sums.shape)
                _rescue_empty_clusters(rows, centers, sums, masses, known)
            return Solution(np.divide(sums, known, out=centers, where=known > 0))

        return move


def _rescue_empty_clusters(rows: Rows, centers: Floats, sums: Floats, masses: Floats, known: Floats) -> None:
    """As in scikit-learn, the rows that are served worst go over to them, but never the last row of a cluster."""
    empty = np.flatnonzero(masses == 0).tolist()
    far, _ = farthest_rows(rows, centers, len(centers))
    leavers = zip(far.labels(centers), far.filled(centers).X, far.weights, ~np.isnan(far.X), strict=True)
    for old, row, weight, is_known in leavers:
        if empty and masses[old] > weight * (1 + 1e-9):
            new, left = empty.pop(0), known[old] - weight * is_known
            sums[old] -= weight * is_known * row
            masses[old], known[old] = masses[old] - weight, left * (left > 1e-9 * weight)
            sums[new], known[new] = row, 1
