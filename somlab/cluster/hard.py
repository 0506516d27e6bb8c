"""What k-means and k-medians share: each row belongs to its nearest centre, and no cluster stays empty."""

from typing import Any, ClassVar

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from somlab.arrays import Floats, Ints
from somlab.cluster.alternating import Alternating
from somlab.cluster.base import Solution
from somlab.cluster.distances import Points
from somlab.cluster.sampling import farthest_rows
from somlab.cluster.validation import check_rows
from somlab.errors import InputError
from somlab.kernels.block import Block
from somlab.kernels.rows import MemoryRows, Rows


class NearestCenter(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Alternating):
    """A hard partition by distance to the centres."""

    _metric: ClassVar[str]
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
        """Each row's unsquared distance to each centre."""
        points = Points(check_rows(X, self, reset=False), self._metric)
        return np.ascontiguousarray(points.distances_from(self.cluster_centers_).T)

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def _labels(self, rows: Rows, solution: Solution) -> Ints:
        return rows.labels(solution.centers, self._metric)

    def _sizes(self, rows: Rows, solution: Solution) -> Floats:
        return rows.sum(_weigh_clusters, solution.centers, self._metric)[0]

    def _cost(self, rows: Rows, solution: Solution) -> float:
        return rows.cost(solution.centers, self._metric)

    def _terms(self, distances: Floats, shares: Floats, solution: Solution) -> Floats:
        return distances * shares

    def _settle(self, rows: Rows, solution: Solution) -> Solution:
        """Put the centre of each empty cluster on the row that is served worst."""
        while len(empty := np.flatnonzero(self._sizes(rows, solution) == 0)):
            far, gaps = farthest_rows(rows, solution.centers, 1, self._metric)
            if not gaps.any():
                raise InputError("The rows differ by too little to square in float64. Rescale the features.")
            solution = Solution(solution.centers.copy())
            solution.centers[empty[0]] = far.X[0]
        return solution

    def _summarize(self, rows: Rows, solution: Solution) -> None:
        if isinstance(rows, MemoryRows):
            self.labels_, distances = rows.nearest(solution.centers, self._metric)
            self.inertia_ = float(np.einsum("i,i->", distances, rows.weights))
        else:
            super()._summarize(rows, solution)
            self.inertia_ = self._cost(rows, solution)


def _weigh_clusters(block: Block, centers: Floats, metric: str) -> tuple[Any]:
    return (np.bincount(block.search(centers, metric)[0], block.weights, len(centers)),)
