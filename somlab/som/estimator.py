"""The self-organising map, as a scikit-learn estimator."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin

from somlab.arrays import Floats, Ints
from somlab.cluster.base import GapTagMixin
from somlab.cluster.trace import Trace
from somlab.cluster.validation import check_choice, check_fitted, check_integer, check_seed, check_source, check_start
from somlab.errors import InputError
from somlab.kernels.block import Block
from somlab.kernels.rows import MemoryRows, Rows
from somlab.progress import ProgressCallback, Reporter
from somlab.som import quality, schedule, start
from somlab.som.fitted import FittedMap
from somlab.som.grid import Grid
from somlab.som.metrics import Metric
from somlab.som.minisom import make_minisom, read_minisom
from somlab.som.online import train_online
from somlab.som.training import Plan, State, train_batch
from somlab.threads import serial_blas


class SOM(FittedMap, GapTagMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A Kohonen map: a sheet of cells whose prototypes follow the rows, so that like rows fall in nearby cells.

    Scale the features first, or use `somlab.analyze`. Start with the defaults: change `shape` for more or less
    detail, and the end of `sigma` for a smoother or a closer map.

    Parameters
    ----------
    shape : (int, int), optional
        Rows and columns of cells. By default about 5 sqrt(rows) cells, at most 1,600, with sides that follow
        the two leading standard deviations. `somlab.som.sweep_sizes` compares several.
    cell_shape : {"hexagonal", "rectangular"}, default "hexagonal"
        All six neighbours of a hexagon are equally far, so hexagons favour no direction.
    toroidal : bool, default False
        Join opposite sides. No cell is then on an edge, but groups wrap round and are harder to read.
    training : {"batch", "online"}, default "batch"
        Batch training is much faster. Online, one row pulls at a time, as in most textbooks.
    epochs : int, optional
        Passes over all rows. 10 give a usable map, and 0 the start alone. By default batch training takes 40,
        of which a large table runs 36 on a sample, and online training takes 500 steps a cell.
    init : {"pca", "random"} or array, default "pca"
        A flat sheet along the two leading directions, sampled rows (which can leave the map twisted), or
        prototypes as (cells, features) or (rows, columns, features). A map from a random start is turned
        at the end to lie as the sheet would, as far as the grid's symmetries allow.
    sigma : float or (float, float), optional
        The neighbourhood's width in cells: a start, or (start, end). By default from a sixth of the longer side
        to 0.74. An end of 1 to 1.5 gives smoother planes, and below 0.5 the map crumples into k-means.
    learning_rate : float or (float, float), optional
        Likewise, up to 1. Online it goes from 0.3 to 0.03 by default. In batch training it damps each update,
        and by default there is none, which is Kohonen's rule.
    decay : {"exponential", "linear", "asymptotic", "constant"}, default "exponential"
        How sigma and the rate fall. "asymptotic" is start / (1 + 2t/T).
    decay_per : {"row", "epoch"}, default "row"
        What t counts in online training.
    neighborhood : {"gaussian", "bubble"}, default "gaussian"
        A bubble pulls all cells within sigma equally, and gives rougher maps.
    metric : {"euclidean", "manhattan", "cosine"}, default "euclidean"
        It chooses the winner, and the update stays a weighted mean. Cosine compares proportions.
    shuffle : bool, default True
        Whether online training takes the rows in a new order each epoch. A sorted file needs it.
    winner : {"nearest", "smoothed"}, default "nearest"
        Kohonen's rule, or Heskes', which takes the cell whose whole neighbourhood is nearest. For training alone.
    missing : {"error", "skip"}, default "error"
        "skip" leaves NaN out of distances and means, so that gaps make no groups. A row with nothing known
        gets the cell -1.
    trace : bool, default False
        Keep the start and every epoch in `trace_`.
    random_state : int, Generator or None, default 0
        Seeds the samples and the order of rows. A seed gives the same map on any number of threads.

    Attributes
    ----------
    prototypes_ : array of shape (cells, features)
        Row by row.
    grid_ : Grid
    sigma_ : float
        The last width of the neighbourhood.
    n_iter_ : int
        Epochs completed.
    n_sampled_epochs_ : int
        How many of them ran on a sample of a large table. 0 if `epochs` is given.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(500, 4))
    >>> som = SOM((6, 8)).fit(X)
    >>> som.predict(X).shape, som.u_matrix().shape
    ((500,), (6, 8))
    """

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
        """A fitted map, without training.

        Parameters
        ----------
        prototypes : array of shape (cells, features)
        grid : Grid
        **params
            Other parameters of `SOM`, such as `metric`.
        """
        som = cls(**{**params, "shape": grid.shape, "cell_shape": grid.cell_shape, "toroidal": grid.toroidal})
        som.n_iter_ = som.n_sampled_epochs_ = 0
        return som._set_map(prototypes, grid)

    @classmethod
    def from_minisom(cls, minisom: Any) -> Self:
        """A fitted map with the weights, geometry and winners of a `MiniSom`.

        It warns of a neighbourhood that somlab lacks, and refuses such a distance.

        Parameters
        ----------
        minisom : minisom.MiniSom
            Its cell (x, y) becomes row y and column x here. A hexagonal map of even height is mirrored.

        Returns
        -------
        SOM
        """
        prototypes, grid, params = read_minisom(minisom)
        return cls.from_prototypes(prototypes, grid, **params)

    def to_minisom(self) -> Any:
        """A `MiniSom` with this map's prototypes, geometry and winners."""
        check_fitted(self)
        return make_minisom(self.prototypes_, self.grid_, self.get_params())

    @serial_blas()
    def fit(self, X: Any, y: None = None, sample_weight: Any = None, callback: ProgressCallback | None = None) -> Self:
        """Train the map.

        Parameters
        ----------
        X : array or frame of shape (rows, features)
            For batch training, also a Dask array or a `StreamRows`.
        y : ignored
        sample_weight : array of shape (rows,), optional
            In batch training a weight of 2 counts as two rows. The default shape counts rows, not weights.
        callback : callable, optional
            Gets a `Progress` after each epoch. Returning True ends training, and keeps the map as it stands.
        """
        rows = self._metric.rows(check_source(X, self, sample_weight))
        rng, report = check_seed(self.random_state), Reporter("Training the map", callback)
        grid, prototypes, sheet = self._start(rows, rng)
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
            if report(self.n_iter_, plan.epochs, som=self):
                return self
        if sheet is not None and self.init == "random" and plan.epochs:
            order = start.turn_like_sheet(grid, self.prototypes_, sheet)
            self.prototypes_ = self.prototypes_[order]
            if self.trace:
                self.trace_ = self.trace_.reordered(order)
        return self

    def fit_predict(self, X: Any, y: None = None, **fit_params: Any) -> Ints:
        """Train the map as `fit` does, and give each row's best cell.

        Parameters
        ----------
        X : array or frame of shape (rows, features)
        y : ignored
        **fit_params
            `sample_weight` and `callback`, as for `fit`.

        Returns
        -------
        array of shape (rows,)
        """
        return self.fit(X, **fit_params).predict(X)

    def transform(self, X: Any) -> Floats:
        """The x and y of each row's best cell. NaN for a row with nothing known.

        Parameters
        ----------
        X : array, frame, Dask array or StreamRows of shape (rows, features)

        Returns
        -------
        array of shape (rows, 2)
            On the scale of `grid_.positions`, where cells that share an edge are 1 apart.
        """
        return self._rows(X).per_row(_positions, self.prototypes_, self._metric, self.grid_.positions)

    def score(self, X: Any, y: None = None, sample_weight: Any = None) -> float:
        """Minus the Kaski-Lagus error, so that higher is better, as `GridSearchCV` needs.

        It adds to each row's distance from its best cell the way along the map to its second best, which is long
        on a scrambled map. Scores under different metrics do not compare.

        Parameters
        ----------
        X : array, frame, Dask array or StreamRows of shape (rows, features)
            Best held out from training, or the largest map will win.
        y : ignored
        sample_weight : array of shape (rows,), optional
        """
        return -self.kaski_lagus_error(X, sample_weight)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "prototypes_")

    @property
    def _n_features_out(self) -> int:
        return self.grid_.positions.shape[1]

    def _start(self, rows: Rows, rng: np.random.Generator) -> tuple[Grid, Floats, start.Sheet | None]:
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
            return grid, check_start(flat, grid.n_cells, rows.n_features), None
        check_choice("init", init, ("pca", "random"))
        sample = start.starting_sample(rows, rng)
        sheet = start.leading_sheet(sample, rows)
        if shape is None:
            shape = start.shape_for(start.default_cells(rows.n_rows), sheet, self.cell_shape, self.toroidal)
        grid = Grid(shape, self.cell_shape, self.toroidal)
        prototypes = (
            start.sheet_prototypes(grid, sheet) if init == "pca" else start.sampled_prototypes(grid, sample, rng)
        )
        return grid, prototypes, sheet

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
        sigma = schedule.make_schedule("sigma", self.sigma, widths, decay)
        rate = schedule.make_schedule("learning_rate", self.learning_rate, (1, 1) if batch else (0.3, 0.03), decay, 1)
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
