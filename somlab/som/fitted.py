"""A trained map, and all that can be asked of it. Nothing here needs scikit-learn, so scoring starts quickly."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from somlab.arrays import Floats, Ints
from somlab.cluster.validation import check_choice, check_fitted, check_rows, check_source, weights_or_ones
from somlab.errors import InputError
from somlab.kernels.rows import Rows
from somlab.som import quality
from somlab.som.grid import Grid
from somlab.som.metrics import METRICS, Metric


class FittedMap:
    """Prototypes on a grid, which place rows and cannot train. A fitted `SOM` is one too.

    Parameters
    ----------
    prototypes : array of shape (cells, features)
        Row by row. They are copied.
    grid : Grid
    metric : {"euclidean", "manhattan", "cosine"}, default "euclidean"
    missing : {"error", "skip"}, default "error"
        Whether NaN in rows is refused, or left out of distances.

    Examples
    --------
    >>> FittedMap([[0.0], [5.0]], Grid((1, 2))).predict([[4.0], [1.0]]).tolist()
    [1, 0]
    """

    grid_: Grid
    prototypes_: Floats

    def __init__(self, prototypes: ArrayLike, grid: Grid, metric: str = "euclidean", missing: str = "error") -> None:
        self.metric, self.missing = metric, missing
        self._set_map(prototypes, grid)

    def _set_map(self, prototypes: ArrayLike, grid: Grid) -> Self:
        matrix = check_rows(prototypes)
        if len(matrix) != grid.n_cells:
            raise InputError(f"A map of shape {grid.shape} has {grid.n_cells:,} prototypes, not {len(matrix):,}.")
        self.grid_, self.prototypes_, self.n_features_in_ = grid, matrix.copy(), matrix.shape[1]
        return self

    def predict(self, X: Any) -> Ints:
        """Each row's best cell.

        Parameters
        ----------
        X : array, frame, Dask array or StreamRows of shape (rows, features)

        Returns
        -------
        array of shape (rows,)
            Cells are numbered row by row, and -1 means that nothing is known. For a Dask array it is lazy.
        """
        return self._rows(X).labels(self._metric.prototypes(self.prototypes_), self._metric.search)

    def locate(self, X: Any) -> quality.Location:
        """Each row's best cell, second best cell and distance to the best, in one pass.

        Parameters
        ----------
        X : array, frame, Dask array or StreamRows of shape (rows, features)

        Returns
        -------
        Location
            The arrays `cells`, `second` and `distances`. A row with gaps is measured on the features that it has.
        """
        parts = self._rows(X).map(quality.locate, self.prototypes_, self._metric)
        return quality.Location(*map(np.concatenate, zip(*parts, strict=True)))

    def hits(self, X: Any, sample_weight: Any = None) -> Any:
        """The number of rows in each cell, or their weight.

        Parameters
        ----------
        X : array, frame, Dask array or StreamRows of shape (rows, features)
        sample_weight : array of shape (rows,), optional

        Returns
        -------
        array of shape (cells,)
            Row by row, like `prototypes_`. Empty cells often line the ridges between groups.
        """
        rows = self._rows(X, sample_weight)
        hits = rows.sum(quality.sum_hits, self.prototypes_, self._metric)[0]
        return hits.astype(np.intp) if sample_weight is None and (hits % 1 == 0).all() else hits

    def u_matrix(self, full: bool = False) -> Floats:
        """Each cell's mean distance to its neighbours. Valleys are groups, and ridges the gaps between them.

        Parameters
        ----------
        full : bool, default False
            Give each pair of neighbours a place of its own too, which sharpens the ridges.

        Returns
        -------
        array of shape (rows, columns), or (2 rows - 1, 2 columns - 1) if `full`
        """
        check_fitted(self)
        return quality.u_matrix(self.grid_, self.prototypes_, self.metric, full)

    def errors(self, X: Any, sample_weight: Any = None) -> quality.Errors:
        """The three errors from one pass. For each, lower is better.

        Parameters
        ----------
        X : rows as for `predict`, or the result of `locate`
        sample_weight : array of shape (rows,), optional

        Returns
        -------
        Errors
            With the floats `quantization`, `topographic` and `kaski_lagus`.
        """
        if isinstance(X, quality.Location):
            counted = quality.count_pairs(X, weights_or_ones(sample_weight, len(X.cells)), self.grid_.n_cells)
        else:
            counted = self._rows(X, sample_weight).sum(quality.sum_pairs, self.prototypes_, self._metric)
        return quality.Errors(self.grid_, self.prototypes_, self.metric, *counted)

    def quantization_error(self, X: Any, sample_weight: Any = None) -> float:
        """The mean distance from a row to its best cell. A scrambled map has the lowest, so never tune on it alone.

        Parameters
        ----------
        X : array, frame, Dask array or StreamRows of shape (rows, features)
        sample_weight : array of shape (rows,), optional

        Returns
        -------
        float
        """
        hits, distance = self._rows(X, sample_weight).sum(quality.sum_hits, self.prototypes_, self._metric)
        return float(distance / hits.sum())

    def topographic_error(self, X: Any, sample_weight: Any = None) -> float:
        """The share of rows whose two best cells are not neighbours. Hexagons have 6 neighbours, and rectangles 8.

        Parameters
        ----------
        X : array, frame, Dask array or StreamRows of shape (rows, features)
        sample_weight : array of shape (rows,), optional

        Returns
        -------
        float
        """
        return self.errors(X, sample_weight).topographic

    def kaski_lagus_error(self, X: Any, sample_weight: Any = None) -> float:
        """The mean distance from a row to its best cell, and on along the map to its second best.

        Parameters
        ----------
        X : array, frame, Dask array or StreamRows of shape (rows, features)
        sample_weight : array of shape (rows,), optional

        Returns
        -------
        float
        """
        return self.errors(X, sample_weight).kaski_lagus

    @property
    def _metric(self) -> Metric:
        return Metric(check_choice("metric", self.metric, METRICS))

    def _rows(self, X: Any, sample_weight: Any = None) -> Rows:
        return self._metric.rows(check_source(X, self, sample_weight, reset=False))
