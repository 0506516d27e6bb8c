"""The self-organising map, as a scikit-learn estimator."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin

from somlab.arrays import Floats, Ints
from somlab.cluster.trace import Trace
from somlab.cluster.validation import (
    check_choice,
    check_fitted,
    check_integer,
    check_rows,
    check_seed,
    check_source,
    check_start,
    check_weights,
)
from somlab.errors import InputError
from somlab.kernels.block import Block
from somlab.kernels.online import METRICS
from somlab.kernels.rows import MemoryRows, Rows
from somlab.progress import Progress, ProgressCallback
from somlab.som import quality, schedule, start
from somlab.som.grid import Grid
from somlab.som.metrics import Metric
from somlab.som.online import train_online
from somlab.som.training import Plan, State, train_batch


class SOM(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A Kohonen map: a sheet of cells whose prototypes follow the rows, so that like rows fall in nearby cells.

    Scale the features first, or use `somlab.analyze`. Rows may be an array, a frame, and for batch training
    a Dask array or a `StreamRows`. docs/som.md has advice on each parameter; None means chosen from the data.

    Parameters
    ----------
    shape : (rows, columns) of cells.
    cell_shape : "hexagonal" or "rectangular".
    toroidal : whether opposite sides are joined.
    training : "batch" or "online".
    epochs : passes over the rows.
    init : "pca", "random" (sampled rows), or prototypes as (cells, features) or (rows, columns, features).
    sigma : width of the neighbourhood in cells, as a start or (start, end).
    learning_rate : likewise, up to 1. In batch training it damps each update; None there is Kohonen's rule.
    decay : "exponential", "linear", "asymptotic" (start / (1 + 2t/T)) or "constant", for sigma and the rate.
    decay_per : "row" or "epoch", what t counts in online training.
    neighborhood : "gaussian", or "bubble" for all cells within sigma.
    metric : "euclidean", "manhattan" or "cosine".
    shuffle : whether online training takes the rows in a new order each epoch.
    winner : "nearest" (Kohonen) or "smoothed" (Heskes), for training alone.
    missing : "error" refuses NaN, and "skip" leaves it out of distances and means.
    trace : whether to keep the start and every epoch in `trace_`.
    random_state : seed of the sampled start and of the order of rows.

    Attributes
    ----------
    prototypes_ : (cells, features), row by row.
    grid_ : the `Grid`.
    sigma_ : the last width of the neighbourhood.
    n_iter_ : epochs completed.
    n_sampled_epochs_ : how many of them ran on a sample of a large table. 0 if `epochs` is given.
    """

    grid_: Grid
    prototypes_: Floats

    def __init__(
        self,
        shape: tuple[int, int] | None = None,
        *,
        cell_shape: str = "hexagonal",
        toroidal: bool = False,
        training: str = "batch",
        epochs: int | None = None,
        init: Any = "pca",
        sigma: float | tuple[float, float] | None = None,
        learning_rate: float | tuple[float, float] | None = None,
        decay: str = "exponential",
        decay_per: str = "row",
        neighborhood: str = "gaussian",
        metric: str = "euclidean",
        shuffle: bool = True,
        winner: str = "nearest",
        missing: str = "error",
        trace: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.shape = shape
        self.cell_shape = cell_shape
        self.toroidal = toroidal
        self.training = training
        self.epochs = epochs
        self.init = init
        self.sigma = sigma
        self.learning_rate = learning_rate
        self.decay = decay
        self.decay_per = decay_per
        self.neighborhood = neighborhood
        self.metric = metric
        self.shuffle = shuffle
        self.winner = winner
        self.missing = missing
        self.trace = trace
        self.random_state = random_state

    @classmethod
    def from_prototypes(cls, prototypes: ArrayLike, grid: Grid, **params: Any) -> Self:
        """A fitted map with the given (cells, features) prototypes."""
        som = cls(**{**params, "shape": grid.shape, "cell_shape": grid.cell_shape, "toroidal": grid.toroidal})
        matrix = check_rows(prototypes)
        if len(matrix) != grid.n_cells:
            raise InputError(f"A map of shape {grid.shape} has {grid.n_cells:,} prototypes, not {len(matrix):,}.")
        som.grid_, som.prototypes_, som.n_features_in_ = grid, matrix.copy(), matrix.shape[1]
        som.n_iter_ = som.n_sampled_epochs_ = 0
        return som

    @staticmethod
    def from_minisom(minisom: Any) -> "SOM":
        """A fitted map with the weights and geometry of a `MiniSom`."""
        from somlab.som.interchange import from_minisom

        return from_minisom(minisom)

    def to_minisom(self) -> Any:
        """A `MiniSom` with this map's prototypes and geometry."""
        from somlab.som.interchange import to_minisom

        return to_minisom(self)

    def fit(self, X: Any, y: None = None, sample_weight: Any = None, callback: ProgressCallback | None = None) -> Self:
        """Train the map. If `callback` returns True, training ends there and the map is kept as it stands."""
        rows = self._metric.rows(check_source(X, self, sample_weight))
        rng = check_seed(self.random_state)
        grid, prototypes = self._start(rows, rng)
        plan = self._plan(grid, rows)
        self.grid_, self.prototypes_, self.sigma_ = grid, prototypes, plan.sigma.start
        self.n_iter_ = self.n_sampled_epochs_ = 0
        self.__dict__.pop("trace_", None)
        if self.trace:
            self.trace_ = Trace()
            self._record("start", rows, State(prototypes, 0, plan.sigma.start, plan.learning_rate.start))
        for state in self._train(rows, plan, rng):
            if self.trace and state.epochs_done > self.n_iter_:
                self._record("epoch", rows, state)
            self.prototypes_, self.n_iter_, self.sigma_ = state.prototypes, state.epochs_done, state.sigma
            if callback and callback(Progress("Training the map", self.n_iter_, plan.epochs, self)):
                break
        return self

    def predict(self, X: Any) -> Ints:
        """Each row's best cell. For a Dask array, a lazy one."""
        return self._rows(X).labels(self._metric.prototypes(self.prototypes_), self._metric.search)

    def fit_predict(self, X: Any, y: None = None, **fit_params: Any) -> Ints:
        return self.fit(X, **fit_params).predict(X)

    def transform(self, X: Any) -> Floats:
        """(rows, 2): x and y of each row's best cell."""
        return self._rows(X).per_row(_positions, self.prototypes_, self._metric, self.grid_.positions)

    def locate(self, X: Any) -> quality.Location:
        """Each row's best cell, second best cell and distance to the best, in one pass."""
        parts = self._rows(X).map(quality.locate, self.prototypes_, self._metric)
        return quality.Location(*map(np.concatenate, zip(*parts, strict=True)))

    def hits(self, X: Any, sample_weight: Any = None) -> Any:
        """The number of rows in each cell, or their weight. Like `prototypes_`, it runs row by row."""
        rows = self._rows(X, sample_weight)
        hits = rows.sum(quality.sum_hits, self.prototypes_, self._metric)[0]
        return hits.astype(np.intp) if sample_weight is None and (hits % 1 == 0).all() else hits

    def u_matrix(self, full: bool = False) -> Floats:
        """(rows, columns) of mean distances to the neighbours. The `full` one is (2 rows - 1, 2 columns - 1)."""
        check_fitted(self)
        return quality.u_matrix(self.grid_, self.prototypes_, self.metric, full)

    def quantization_error(self, X: Any, sample_weight: Any = None) -> float:
        """The mean distance from a row to its best cell."""
        hits, distance = self._rows(X, sample_weight).sum(quality.sum_hits, self.prototypes_, self._metric)
        return float(distance / hits.sum())

    def topographic_error(self, X: Any, sample_weight: Any = None) -> float:
        """The share of rows whose two best cells are not neighbours."""
        return self.errors(X, sample_weight).topographic

    def kaski_lagus_error(self, X: Any, sample_weight: Any = None) -> float:
        """The mean distance from a row to its best cell, and on along the map to its second best."""
        return self.errors(X, sample_weight).kaski_lagus

    def errors(self, X: Any, sample_weight: Any = None) -> quality.Errors:
        """`.quantization`, `.topographic` and `.kaski_lagus` from one pass, or from the result of `locate`."""
        if isinstance(X, quality.Location):
            weights = check_weights(sample_weight, len(X.cells))
            counted = quality.count_pairs(X, np.ones(len(X.cells)) if weights is None else weights, self.grid_.n_cells)
        else:
            counted = self._rows(X, sample_weight).sum(quality.sum_pairs, self.prototypes_, self._metric)
        return quality.Errors(self.grid_, self.prototypes_, self.metric, *counted)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "prototypes_")

    @property
    def _n_features_out(self) -> int:
        return self.grid_.positions.shape[1]

    @property
    def _metric(self) -> Metric:
        return Metric(check_choice("metric", self.metric, METRICS))

    def _rows(self, X: Any, sample_weight: Any = None) -> Rows:
        return self._metric.rows(check_source(X, self, sample_weight, reset=False))

    def _start(self, rows: Rows, rng: np.random.Generator) -> tuple[Grid, Floats]:
        shape, init = self.shape, self.init
        if not isinstance(init, str):
            init = np.asarray(init)
            shape = init.shape[:2] if shape is None and init.ndim == 3 else shape
            if shape is None:
                raise InputError("With prototypes as init, give the map's shape too.")
            grid = Grid(shape, self.cell_shape, self.toroidal)
            if init.ndim == 3 and init.shape[:2] != grid.shape:
                raise InputError(f"init has shape {init.shape}, but the map has {grid.shape} cells.")
            flat = init.reshape(grid.n_cells, -1) if init.ndim == 3 else init
            return grid, check_start(flat, grid.n_cells, rows.n_features)
        check_choice("init", init, ("pca", "random"))
        sample = rows.sample(start.SAMPLE_ROWS, rng)
        if sample.has_gaps:
            sample = sample.filled(rows.moments.mean[None])
        sheet = start.leading_sheet(sample, rows)
        if shape is None:
            shape = start.default_shape(rows.n_rows, sheet, self.cell_shape, self.toroidal)
        grid = Grid(shape, self.cell_shape, self.toroidal)
        if init == "pca":
            return grid, start.sheet_prototypes(grid, sheet)
        return grid, start.sampled_prototypes(grid, sample, rng)

    def _plan(self, grid: Grid, rows: Rows) -> Plan:
        batch = check_choice("training", self.training, ("batch", "online")) == "batch"
        if not batch and not isinstance(rows, MemoryRows):
            raise InputError("Online training needs the rows in memory. Use training='batch'.")
        check_choice("decay_per", self.decay_per, ("row", "epoch"))
        decay = check_choice("decay", self.decay, schedule.DECAYS)
        neighborhood = check_choice("neighborhood", self.neighborhood, ("gaussian", "bubble"))
        smoothed = check_choice("winner", self.winner, ("nearest", "smoothed")) == "smoothed"
        if smoothed and batch and self.metric == "manhattan":
            raise InputError("Batch training has no smoothed winner for the Manhattan distance. Use winner='nearest'.")
        ordered = not (isinstance(self.init, str) and self.init == "random")
        widths = schedule.default_sigma(grid, ordered, neighborhood, smoothed)
        sigma = schedule.make_course("sigma", self.sigma, widths, decay)
        rate = schedule.make_course("learning_rate", self.learning_rate, (1, 1) if batch else (0.3, 0.03), decay, 1)
        if batch and self.learning_rate is None:
            rate = rate._replace(decay="constant")
        epochs = schedule.default_epochs(grid, rows.n_rows, self.training) if self.epochs is None else self.epochs
        return Plan(grid, check_integer("epochs", epochs, least=0), sigma, rate, neighborhood, self._metric, smoothed)

    def _train(self, rows: Rows, plan: Plan, rng: np.random.Generator) -> Iterator[State]:
        if self.training == "online":
            assert isinstance(rows, MemoryRows)
            yield from train_online(rows, self.prototypes_, plan, self.decay_per, rng if self.shuffle else None)
            return
        if self.epochs is None and (sample := schedule.ordering_sample(rows, plan.grid, rng)):
            for state in train_batch(sample, self.prototypes_, plan, range(plan.epochs - schedule.FULL_EPOCHS)):
                self.n_sampled_epochs_ += 1
                yield state
            del sample  # and its tiles, before those of all rows are made
        yield from train_batch(rows, self.prototypes_, plan, range(self.n_iter_, plan.epochs))

    def _record(self, kind: str, rows: Rows, state: State) -> None:
        hits, distance = rows.sum(quality.sum_hits, state.prototypes, self._metric)
        error = distance / hits.sum()
        self.trace_.record(kind, state.prototypes, None, error, sigma=state.sigma, learning_rate=state.learning_rate)


def _positions(block: Block, prototypes: Floats, metric: Metric, positions: Floats) -> Floats:
    cells = block.search(metric.prototypes(prototypes), metric.search)[0]
    return np.vstack([positions, [np.nan, np.nan]])[cells]
