"""Segments of rows, from a map that is cut into regions."""

from copy import copy
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin, clone

from somlab.arrays import Ints
from somlab.cluster.validation import check_choice, check_fitted, check_integer, check_seed, check_source, gap_rule
from somlab.errors import InputError
from somlab.kernels.block import weigh_labels
from somlab.kernels.gaps import fill_gaps
from somlab.kernels.rows import MemoryRows, Rows, StreamRows
from somlab.progress import ProgressCallback
from somlab.som import regions
from somlab.som.estimator import SOM
from somlab.som.metrics import Metric

_ROWS_FOR_LINKS = 20_000


class SOMClustering(ClusterMixin, BaseEstimator):
    """Cut a map into segments, and give each row the segment of its best cell.

    Parameters
    ----------
    n_clusters : the number of segments. They are numbered from the largest down.
    som : a fitted `SOM` is used as it is. An unfitted one is copied and trained. None trains the default map.
    method : "kmeans" on the prototypes weighted by hits; "ward", whose segments are connected regions;
        or "connectivity", which follows shapes such as rings and ribbons.
    missing : "error" refuses NaN, unless `som` skips it. "skip" leaves it out of distances and means.
    random_state : seed of the cut, and of the default map.

    Attributes
    ----------
    labels_ : each row's segment. Lazy for a Dask array, and not kept for a stream.
    cell_labels_ : each cell's segment, row by row. Empty cells have one too.
    som_ : the fitted map.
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
        """`cells`, each row's best cell on the given fitted map, saves searching it again."""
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
        som.missing = gap_rule(self) or som.missing
        self.__dict__.pop("labels_", None)
        if isinstance(rows, MemoryRows):
            cells = som.predict(X) if cells is None else cells
            self.cell_labels_ = self._cut(rows, weigh_labels(cells, rows.weights, som.grid_.n_cells))
            self.labels_ = self._segments_of(cells)
        else:
            self.cell_labels_ = self._cut(rows, som.hits(rows))
            if not isinstance(rows, StreamRows):
                self.labels_ = self.predict(X)
        return self

    def predict(self, X: Any) -> Ints:
        """The segment of each row's best cell."""
        check_fitted(self)
        return self._segments_of(self.som_.predict(X))

    def _segments_of(self, cells: Any) -> Ints:
        segments = np.append(self.cell_labels_, -1)  # the last is that of cell -1
        if isinstance(cells, np.ndarray):
            return segments[cells]
        return cells.map_blocks(segments.take, dtype=segments.dtype)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "cell_labels_")

    def _cut(self, rows: Rows, hits: Any) -> Ints:
        som, metric = self.som_, Metric(self.som_.metric)
        prototypes = metric.prototypes(som.prototypes_)
        if self.method == "kmeans":
            return regions.cut_by_kmeans(prototypes, hits, self.n_clusters, self.random_state)
        if self.method == "ward":
            return regions.cut_by_ward(som.grid_, prototypes, hits, self.n_clusters)
        from somlab.som.connectivity import cut_by_connectivity

        rows = metric.rows(rows)
        if not isinstance(rows, MemoryRows):
            rows = rows.sample(_ROWS_FOR_LINKS, check_seed(self.random_state))
        cells, options = rows.labels(prototypes, metric.search), {"random_state": self.random_state}
        points = fill_gaps(rows.X, prototypes[cells]) if rows.has_gaps else rows.X
        labels = cut_by_connectivity(points, cells, prototypes, self.n_clusters, sample_weight=rows.weights, **options)
        return regions.number_by_size(labels, hits)


def _are_cells(cells: Ints, rows: Rows, som: SOM) -> bool:
    return np.shape(cells) == (rows.n_rows,) and bool(-1 <= np.min(cells) <= np.max(cells) < som.grid_.n_cells)
