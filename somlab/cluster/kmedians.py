"""k-medians: Manhattan distance, and the median of each feature as the centre."""

from collections.abc import Callable

import numpy as np

from somlab.cluster.base import Run, Solution
from somlab.cluster.hard import NearestCenter
from somlab.errors import InputError
from somlab.kernels.rows import MemoryRows, Rows
from somlab.progress import Reporter


class KMedians(NearestCenter):
    """The partition of least Manhattan distance from rows to the medians of their clusters (`inertia_`).

    Extreme values pull its centres less than those of `KMeans`. The rows must be in memory.

    Parameters
    ----------
    n_clusters : int, default 8
    tol : float, default 1e-4
        The squared shift of the centres at which to stop, as a share of the features' mean variance.
    init, n_init, subsample, max_iter, effort, random_state, trace
        As in `KMeans`.

    Attributes
    ----------
    cluster_centers_ : array of shape (clusters, features)
    labels_ : array of shape (rows,)
    inertia_ : float

    Examples
    --------
    >>> KMedians(1).fit([[1], [2], [900]]).cluster_centers_.tolist()
    [[2.0]]
    """

    title = "k-medians"
    metric = _seeding_metric = "manhattan"
    _usual_starts = 6

    def _train(self, rows: Rows, rng: np.random.Generator, report: Reporter) -> Run:
        if not isinstance(rows, MemoryRows):
            raise InputError("KMedians needs its rows in memory. Fit it on a sample, or use KMeans.")
        return super()._train(rows, rng, report)

    def _make_pass(self, rows: Rows) -> Callable[[Solution], Solution]:
        assert isinstance(rows, MemoryRows)

        def move(solution: Solution) -> Solution:
            labels = self._labels(rows, solution)
            masses = np.bincount(labels, rows.weights, self.n_clusters).astype(float)
            moved = Solution(rows.sorted_columns.medians(labels, masses, solution.centers))
            return moved if masses.all() else self._fill_empty_clusters(rows, moved)

        return move
