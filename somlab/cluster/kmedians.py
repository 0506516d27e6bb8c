"""k-medians: Manhattan distance, and the median of each feature as the centre."""

from collections.abc import Callable

import numpy as np

from somlab.cluster.base import Reporter, Run, Solution
from somlab.cluster.hard import NearestCenter
from somlab.errors import InputError
from somlab.kernels.rows import MemoryRows, Rows


class KMedians(NearestCenter):
    """The partition of least Manhattan distance from rows to the medians of their clusters (`inertia_`).

    Extreme values pull its centres less than those of `KMeans`, whose parameters it has.
    """

    title = "k-medians"
    _metric = _seeding_metric = "manhattan"
    _usual_starts = 6

    def _train(self, rows: Rows, rng: np.random.Generator, report: Reporter) -> Run:
        if not isinstance(rows, MemoryRows):
            raise InputError("KMedians needs its rows in memory. Fit it on a sample, or use KMeans.")
        return super()._train(rows, rng, report)

    def _mover(self, rows: Rows) -> Callable[[Solution], Solution]:
        assert isinstance(rows, MemoryRows)

        def move(solution: Solution) -> Solution:
            labels = self._labels(rows, solution)
            masses = np.bincount(labels, rows.weights, self.n_clusters).astype(float)
            moved = Solution(rows.sorted_columns.medians(labels, masses, solution.centers))
            return moved if masses.all() else self._settle(rows, moved)

        return move
