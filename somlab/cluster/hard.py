"""What k-means and k-medians share: each row belongs to its nearest centre, and no cluster stays empty."""

from typing import Any, ClassVar

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from somlab.arrays import Floats, Ints
from somlab.cluster.alternating import Alternating
from somlab.cluster.base import Solution
from somlab.cluster.distances import distances_to_centers
from somlab.cluster.sampling import farthest_rows
from somlab.cluster.validation import check_rows, too_few_rows
from somlab.errors import InputError
from somlab.kernels.rows import MemoryRows, Rows


class NearestCenter(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Alternating):
    """A hard partition by distance to the centres."""

    metric: ClassVar[str]
    _has_fixed_point = True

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
        random_state: Any = 0,
        trace: bool = False,
    ) -> None:
        super().__init__(n_clusters, init, n_init, subsample, max_iter, effort, random_state, trace)
        self.tol = tol

    def transform(self, X: Any) -> Floats:
        """Each row's unsquared distance to each centre. NaN for a row with nothing known.

        Parameters
        ----------
        X : array or frame of shape (rows, features)

        Returns
        -------
        array of shape (rows, clusters)
        """
        rows = MemoryRows(check_rows(X, self, reset=False))
        distances = np.ascontiguousarray(distances_to_centers(rows, self.cluster_centers_, self.metric))
        distances[rows.weights == 0] = np.nan
        return distances

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def _labels(self, rows: Rows, solution: Solution) -> Ints:
        return rows.labels(solution.centers, self.metric)

    def _sizes(self, rows: Rows, solution: Solution) -> Floats:
        return rows.sizes(solution.centers, self.metric)

    def _cost(self, rows: Rows, solution: Solution) -> float:
        return rows.cost(solution.centers, self.metric)

    def _terms(self, distances: Floats, shares: Floats, solution: Solution) -> Floats:
        return distances * shares

    def _fill_empty_clusters(self, rows: Rows, solution: Solution) -> Solution:
        """Put the centre of each empty cluster on the row that is served worst."""
        while len(empty := np.flatnonzero(self._sizes(rows, solution) == 0)):
            far, distances = farthest_rows(rows, solution.centers, 1, self.metric)
            if not distances.any():
                if rows.has_gaps:
                    raise too_few_rows(len(solution.centers) - len(empty), len(solution.centers))
                raise InputError("The rows differ by too little to square in float64. Rescale the features.")
            centers = solution.centers.copy()
            centers[empty[0]] = far.filled(centers).X[0]
            solution = Solution(centers)
        return solution

    def _summarize(self, rows: Rows, solution: Solution) -> None:
        if isinstance(rows, MemoryRows):
            self.labels_, distances = rows.nearest(solution.centers, self.metric)
            self.inertia_ = float(np.einsum("i,i->", distances, rows.weights))
        else:
            super()._summarize(rows, solution)
            self.inertia_ = self._cost(rows, solution)
