"""k-means: Lloyd's iteration, and by default a search past its local minimum."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from somlab.cluster.base import Solution
from somlab.cluster.hard import NearestCenter
from somlab.cluster.sampling import farthest_rows
from somlab.kernels.rows import Rows


class KMeans(NearestCenter):
    """The partition of least squared distance from rows to the means of their clusters (`inertia_`).

    Parameters, which the other partitions share:

    - `init`: `"k-means++"`, `"random"`, `"farthest"`, a `Seeding`, or an array of centres. An array means that
      start alone and the textbook iteration, and label i belongs to start i. Otherwise 0 is the heaviest cluster.
    - `n_init`: the number of starts.
    - `subsample`: the rows that each start works on, as a count or a share. By default 5,000, if there are
      over 10,000. The best start is always finished on all rows.
    - `tol`: stop when the centres' squared shifts add up to at most `tol` times the features' mean variance.
      0 runs until nothing moves, or for `max_iter` passes.
    - `effort`: how long to search past the first local minimum. 0 is the textbook method, 0.1 suits fits that
      are repeated hundreds of times, and 10 is thorough.
    - `missing`: `"error"` refuses NaN. `"skip"` leaves it out of distances and means.
    - `trace`: keep every half step of the winning start as `trace_`.
    """

    title = "k-means"
    _metric = "euclidean"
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

    def _mover(self, rows: Rows) -> Callable[[Solution], Solution]:
        tally = rows.tally()

        def move(solution: Solution) -> Solution:
            centers = solution.centers.copy()
            sums, masses, known = tally(centers)
            if len(empty := np.flatnonzero(masses == 0)):
                # As in scikit-learn, the rows that are served worst leave their clusters for the empty ones.
                far, _ = farthest_rows(rows, centers, len(empty))
                known = known * np.ones(sums.shape)
                leavers = far.labels(centers), far.filled(centers).X, far.weights, ~np.isnan(far.X)
                for new, old, row, weight, is_known in zip(empty, *leavers, strict=False):
                    if masses[old] > weight * (1 + 1e-9):
                        left = known[old] - weight * is_known
                        sums[old] -= weight * is_known * row
                        masses[old], known[old] = masses[old] - weight, left * (left > 1e-9 * weight)
                    sums[new], known[new] = row, 1
            return Solution(np.divide(sums, known, out=centers, where=known > 0))

        return move
