"""Segments of rows, from a map that is cut into regions."""

from copy import copy
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin, clone

from somlab.arrays import Floats, Ints
from somlab.cluster.base import GapTagMixin
from somlab.cluster.validation import check_choice, check_fitted, check_integer, check_seed, check_source, gap_rule
from somlab.errors import InputError
from somlab.kernels.block import Block, weigh_labels
from somlab.kernels.gaps import fill_gaps
from somlab.kernels.rows import MemoryRows, Rows, StreamRows
from somlab.progress import ProgressCallback
from somlab.som import regions
from somlab.som.connectivity import MAX_ROWS, cut_by_connectivity
from somlab.som.estimator import SOM
from somlab.som.metrics import Metric


class SOMClustering(GapTagMixin, ClusterMixin, BaseEstimator):
    """Cut a map into segments, and give each row the segment of its best cell.

    Parameters
    ----------
    n_clusters : int, default 8
        The number of segments. They are numbered from the largest down.
    som : SOM, optional
        A fitted map is used as it is, and an unfitted one is copied and trained. By default, the default map.
    method : {"kmeans", "ward", "connectivity"}, default "kmeans"
        "kmeans" on the prototypes, weighted by hits, gives compact segments that may lie in several pieces.
        "ward" makes each segment one region of the map. "connectivity" follows shapes such as rings and ribbons.
    missing : {"error", "skip"}, default "error"
        "skip" leaves NaN out of distances and means, as it is if `som` skips it. A row with nothing known
        gets the label -1.
    random_state : int, Generator or None, default 0
        Seeds the cut, and the default map.

    Attributes
    ----------
    labels_ : array of shape (rows,)
        Each row's segment. Lazy for a Dask array, and not kept for a stream.
    cell_labels_ : array of shape (cells,)
        Each cell's segment, row by row. Empty cells have one too.
    som_ : SOM
        The fitted map.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> X[:100] += 20
    >>> np.bincount(SOMClustering(2).fit(X).labels_).tolist()
    [200, 100]
    """

    def __init__(
        self,
        n_clusters: int = 8,
        som: SOM | None = None,
        method: str = "kmeans",
        *,
        missing: str = "error",
        random_state: Any = 0,
    ) -> None:
        self.n_clusters = n_clusters
        self.som = som
        self.method = method
        self.missing = missing
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: None = None,
        sample_weight: Any = None,
        callback: ProgressCallback | None = None,
        cells: Ints | None = None,
    ) -> Self:
        """Train the map if need be, and cut it.

        Parameters
        ----------
        X : array, frame, Dask array or StreamRows of shape (rows, features)
        y : ignored
        sample_weight : array of shape (rows,), optional
            Counts in training the map and in cutting it.
        callback : callable, optional
            As in `SOM.fit`.
        cells : array of shape (rows,), optional
            Each row's best cell on the given fitted map, which saves searching it again.
        """
        check_integer("n_clusters", self.n_clusters)
        check_choice("method", self.method, ("kmeans", "ward", "connectivity"))
        som = SOM(random_state=self.random_state) if self.som is None else self.som
        if not isinstance(som, SOM):
            raise InputError(f"som must be a SOM or None, not {type(som).__name__}.")
        rows = check_source(X, self, sample_weight)
        if cells is not None and not (som.__sklearn_is_fitted__() and _are_cells(cells, rows, som)):
            raise InputError("cells must hold each row's cell on the given fitted map.")
        if not som.__sklearn_is_fitted__():
            som = clone(som).set_params(missing=gap_rule(self)).fit(X, sample_weight=sample_weight, callback=callback)
        # A copy, so that training the given map again leaves these segments as they are.
        self.som_ = som = copy(som)
        som.set_params(missing=gap_rule(self))
        self.__dict__.pop("labels_", None)
        if isinstance(rows, MemoryRows):
            cells = som.predict(X) if cells is None else cells
            hits = weigh_labels(cells, rows.weights, som.grid_.n_cells)
        else:
            cells, hits = None, som.hits(rows)
        self.cell_labels_ = self._cut(rows, hits)
        self._segment_means = regions.segment_means(som._metric.prototypes(som.prototypes_), self.cell_labels_, hits)
        if not isinstance(rows, StreamRows):
            self.labels_ = self.predict(X) if cells is None else self._segments_of(cells)
        return self

    def predict(self, X: Any) -> Ints:
        """The segment of each row's best cell.

        Parameters
        ----------
        X : array, frame, Dask array or StreamRows of shape (rows, features)

        Returns
        -------
        array of shape (rows,)
            A row with nothing known gets -1. For a Dask array it is lazy.
        """
        check_fitted(self)
        return self._segments_of(self.som_.predict(X))

    def score(self, X: Any, y: None = None, sample_weight: Any = None) -> float:
        """The rows' mean silhouette, less the map's topographic error. Higher is better, as `GridSearchCV` needs.

        The silhouette is the simplified one, from a row's distances to the means of its own and of the nearest other
        segment. It peaks at a fitting `n_clusters`, and favours round segments. The topographic error is near 1
        on a scrambled map, whose segments may be as good but cannot be read from it.

        Parameters
        ----------
        X : array, frame, Dask array or StreamRows of shape (rows, features)
        y : ignored
        sample_weight : array of shape (rows,), optional
        """
        check_fitted(self)
        som = self.som_
        segments = som.prototypes_, som._metric, self.cell_labels_, self._segment_means
        total, weight = som._rows(X, sample_weight).sum(_sum_silhouettes, *segments)
        return float(total / weight) - som.topographic_error(X, sample_weight)

    def _segments_of(self, cells: Any) -> Ints:
        segments = np.append(self.cell_labels_, -1)  # the last is that of cell -1
        if isinstance(cells, np.ndarray):
            return segments[cells]
        return cells.map_blocks(segments.take, dtype=segments.dtype)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "cell_labels_")

    def _cut(self, rows: Rows, hits: Any) -> Ints:
        som, metric = self.som_, self.som_._metric
        prototypes = metric.prototypes(som.prototypes_)
        if self.method == "kmeans":
            return regions.cut_by_kmeans(prototypes, hits, self.n_clusters, self.random_state)
        if self.method == "ward":
            return regions.cut_by_ward(som.grid_, prototypes, hits, self.n_clusters)
        rows = metric.rows(rows)
        if not isinstance(rows, MemoryRows):
            rows = rows.sample(MAX_ROWS, check_seed(self.random_state))
        cells, options = rows.labels(prototypes, metric.search), {"random_state": self.random_state}
        points = fill_gaps(rows.X, prototypes[cells]) if rows.has_gaps else rows.X
        labels = cut_by_connectivity(points, cells, prototypes, self.n_clusters, sample_weight=rows.weights, **options)
        return regions.number_by_size(labels, hits)


def _sum_silhouettes(
    block: Block, prototypes: Floats, metric: Metric, cell_labels: Ints, means: Floats
) -> tuple[float, float]:
    if len(means) == 1:
        return 0.0, block.weights.sum()
    labels = cell_labels[block.search(metric.prototypes(prototypes), metric.search)[0]]
    differences = np.nan_to_num(block.X - means[labels])
    own = (abs(differences) if metric.search == "manhattan" else differences**2).sum(axis=1)
    two, found = block.nearest(means, metric.search, ranks=2)
    own, other = metric.finish(own), metric.finish(np.where(two[:, 0] == labels, found[:, 1], found[:, 0]))
    larger = np.maximum(own, other)
    return ((other - own) / np.where(larger > 0, larger, 1) * block.weights).sum(), block.weights.sum()


def _are_cells(cells: Ints, rows: Rows, som: SOM) -> bool:
    return np.shape(cells) == (rows.n_rows,) and bool(-1 <= np.min(cells) <= np.max(cells) < som.grid_.n_cells)
