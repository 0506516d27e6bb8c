"""k-medoids: real rows as centres, under any distance."""

from dataclasses import asdict
from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin

from somlab.arrays import Floats, Ints
from somlab.cluster.base import CenterClusterer, Run, Solution, order_by_size, run_starts
from somlab.cluster.distances import METRICS, Points, Space, make_points, make_space
from somlab.cluster.gower import GowerCoding
from somlab.cluster.sampling import sample_space
from somlab.cluster.seeding import RandomRows, Seeding, check_seeding
from somlab.cluster.swaps import Observer, SwapTable, shortlist
from somlab.cluster.trace import Trace
from somlab.cluster.validation import (
    check_choice,
    check_features,
    check_fitted,
    check_rows,
    check_seed,
    check_start,
    weights_or_ones,
)
from somlab.errors import InputError
from somlab.kernels.sources import is_out_of_core
from somlab.progress import ProgressCallback, Reporter

START_ROWS = 600
"""On a table of more than twice this many rows, each start works on a sample of this size (or 10 rows a cluster)."""
MOST_ROWS = 30_000
"""Medoids are chosen on a sample of this size at most, and then all rows are assigned."""

_BUDGET = 6e7  # table entries that one search may visit


class KMedoids(ClassNamePrefixFeaturesOutMixin, TransformerMixin, CenterClusterer):
    """The rows (`medoid_indices_`) to which all rows have the least sum of unsquared distances (`inertia_`).

    Choose it when each centre must be a real row, or the distance is not Euclidean. The rows must be in memory.

    Parameters
    ----------
    n_clusters : int, default 8
    metric : str, default "euclidean"
        Or "manhattan", "chebyshev", "minkowski", "cosine", "gower" (for frames of numbers and text)
        or "precomputed".
    p : float, default 2.0
        The power of the Minkowski distance, at least 1.
    init : str, Seeding or array, default "k-means++"
        As in `KMeans`. An array holds row positions, or centres whose nearest rows are taken.
    max_iter : int, default 300
        The most swaps a medoid.
    n_init, subsample, effort, random_state, trace
        As in `KMeans`.

    Attributes
    ----------
    medoid_indices_ : array of shape (clusters,)
    cluster_centers_ : array of shape (clusters, features)
    labels_ : array of shape (rows,)
    inertia_ : float
    sample_size_ : int
        The number of rows on which the medoids were chosen: all, up to 30,000.

    Examples
    --------
    >>> KMedoids(2).fit([[0], [1], [2], [50]]).medoid_indices_.tolist()
    [1, 3]
    """

    title = "k-medoids"
    _saved_parameters = ("metric", "p")
    _saved_results = ("medoid_indices", "coding")

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        metric: str = "euclidean",
        p: float = 2.0,
        init: Any = "k-means++",
        n_init: int | str = "auto",
        subsample: float | None = None,
        max_iter: int = 300,
        effort: float = 1.0,
        random_state: Any = 0,
        trace: bool = False,
    ) -> None:
        super().__init__(n_clusters, init, n_init, subsample, max_iter, effort, random_state, trace)
        self.metric = metric
        self.p = p

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, callback: ProgressCallback | None = None) -> Self:
        """Find the medoids. If `callback` returns True, the best so far are kept.

        Parameters
        ----------
        X : array or frame of shape (rows, features)
            With metric="precomputed", the square matrix of distances.
        y : ignored
        sample_weight : array of shape (rows,), optional
            A weight of 2 counts as two rows.
        callback : callable, optional
            Gets a `Progress` after each start and round of swaps.
        """
        self._begin_fit()
        if check_choice("metric", self.metric, (*METRICS, "gower", "precomputed")) == "gower":
            self.coding_ = asdict(GowerCoding.fit(X))
        X = self._check(X, reset=True)
        space = make_space(X, self.metric) if self.metric == "precomputed" else self._points(X)
        weights = weights_or_ones(sample_weight, len(X))
        fit = _Fit(self, X, space, weights, check_seed(self.random_state), Reporter(self.title, callback))
        seeding = check_seeding(self.init)
        run = fit.from_medoids(self._given_medoids(space)) if seeding is None else fit.from_seeding(seeding)
        self.cluster_centers_, self.medoid_indices_ = run.solution.centers, run.solution.details["medoids"]
        self.labels_, distances = space.nearest(self.medoid_indices_)
        self.inertia_, self.n_iter_, self.sample_size_ = float((distances * weights).sum()), run.n_iter, len(fit.pool)
        if run.trace is not None:
            self.trace_ = run.trace
        return self

    def transform(self, X: Any) -> Floats:
        """Each row's distance to each medoid. Precomputed X holds the distances to all training rows.

        Parameters
        ----------
        X : array or frame of shape (rows, features)

        Returns
        -------
        array of shape (rows, clusters)
        """
        X = self._check(X, reset=False)
        if self.metric == "precomputed":
            return X[:, self.medoid_indices_]
        return np.ascontiguousarray(self._points(X).distances_from(self._points(self.cluster_centers_).X).T)

    def predict(self, X: Any) -> Ints:
        """Each row's nearest medoid.

        Parameters
        ----------
        X : array or frame of shape (rows, features)
            With metric="precomputed", each row's distances to the training rows.

        Returns
        -------
        array of shape (rows,)
        """
        return self._nearest(X)[0]

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the sum of distances to the nearest medoids, so that higher is better.

        Parameters
        ----------
        X : array or frame of shape (rows, features)
            With metric="precomputed", each row's distances to the training rows.
        y : ignored
        sample_weight : array of shape (rows,), optional

        Returns
        -------
        float
        """
        distances = self._nearest(X)[1]
        return -float((distances * weights_or_ones(sample_weight, len(distances))).sum())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)

    def _restore(self, **results: Any) -> None:
        if needed := {"precomputed": {"medoid_indices"}, "gower": {"coding"}}.get(self.metric, set()) - set(results):
            raise InputError(f"With metric={self.metric!r}, pass {needed.pop()} too, as fitted_state() gives it.")
        if "medoid_indices" in results:
            self.medoid_indices_ = np.array(results["medoid_indices"], dtype=np.intp)
        if "coding" in results:
            self.coding_ = results["coding"]

    def _check(self, X: Any, reset: bool) -> Floats:
        if is_out_of_core(X):
            raise InputError("KMedoids needs its rows in memory. Fit it on a sample, and predict block by block.")
        if self.metric != "gower":
            return check_rows(X, self, reset=reset)
        if not reset:
            check_fitted(self)
        codes = GowerCoding(**self.coding_).codes(X)
        check_features(X, codes.shape[1], self, reset=reset)
        return codes

    def _points(self, X: Floats) -> Points:
        if self.metric == "gower":
            return Points(X / self.coding_["spans"], "gower")
        return make_points(X, self.metric, self.p)

    def _nearest(self, X: Any) -> tuple[Ints, Floats]:
        X = self._check(X, reset=False)
        if self.metric == "precomputed":
            table = X[:, self.medoid_indices_]
            return table.argmin(axis=1), table.min(axis=1)
        return self._points(X).nearest_to(self._points(self.cluster_centers_).X)

    def _given_medoids(self, space: Space) -> Ints:
        if np.ndim(self.init) == 2 and isinstance(space, Points):
            coded = GowerCoding(**self.coding_).codes(self.init) if self.metric == "gower" else self.init
            centers = self._points(check_start(coded, self.n_clusters, self.n_features_in_)).X
            medoids = np.array([space.distances_from(center[None]).argmin() for center in centers])
        else:
            medoids = np.asarray(self.init)
            if medoids.shape != (self.n_clusters,) or not np.isin(medoids, np.arange(len(space))).all():
                raise InputError(f"init must hold {self.n_clusters} row positions, from 0 to {len(space) - 1:,}.")
        return medoids.astype(np.intp)


class _Fit:
    """One fit. Medoids are positions in the whole table; `pool` is the rows on which they are chosen."""

    def __init__(
        self, estimator: KMedoids, X: Floats, space: Space, weights: Floats, rng: np.random.Generator, report: Reporter
    ) -> None:
        self._estimator, self._X, self._space, self._weights = estimator, X, space, weights
        self._rng, self._report, self._k = rng, report, estimator.n_clusters
        self._usual = max(START_ROWS, 10 * self._k)
        self.pool: Ints = np.flatnonzero(weights)
        self._size = estimator._start_size(len(self.pool), self._usual)
        self.pool, self._pool_weights = self._sample(self.pool, weights[self.pool], max(MOST_ROWS, self._size), rng)

    def from_medoids(self, medoids: Ints) -> Run:
        RandomRows().pick_in(self._space.take(self.pool), self._pool_weights, self._k, self._rng)  # or it refuses
        return self._optimize(self.pool, self._pool_weights, medoids, 0, self._rng, self._report, traced=True)

    def from_seeding(self, seeding: Seeding) -> Run:
        effort, whole = self._estimator.effort, self._size >= len(self.pool)

        def start(rng: np.random.Generator) -> Run:
            rows, weights = self._sample(self.pool, self._pool_weights, self._size, rng)
            seeds = rows[seeding.pick_in(self._space.take(rows), weights, self._k, rng)]
            run = self._optimize(rows, weights, seeds, effort if whole else effort / 4, rng, None, traced=whole)
            distances = self._space.nearest(run.solution.details["medoids"], self._space.take(self.pool))[1]
            return run._replace(cost=float((distances * self._pool_weights).sum()))

        n_starts = self._estimator._count_starts(seeding, len(self.pool), self._size, 2 if effort else 1)
        run = run_starts(start, n_starts, self._rng, self._report, heavy=self._size > 300)[0]
        if not whole:
            medoids = run.solution.details["medoids"]
            run = self._optimize(self.pool, self._pool_weights, medoids, effort, self._rng, self._report, traced=True)
        return order_by_size(run, self._sizes)

    def _optimize(
        self,
        rows: Ints,
        weights: Floats,
        medoids: Ints,
        effort: float,
        rng: np.random.Generator,
        report: Reporter | None,
        traced: bool,
    ) -> Run:
        """Swap until no row would be a better medoid; among many rows, until two shortlists in a row have none."""
        missing = np.setdiff1d(medoids, rows)  # given medoids may have no weight, or lie outside the sample
        rows, weights = np.concatenate([rows, missing]), np.concatenate([weights, np.zeros(len(missing))])
        trace = Trace() if traced and self._estimator.trace else None
        observe = None if trace is None else self._observer(trace, rows, medoids)
        order = rows.argsort()
        space = self._space.take(rows)
        places: Ints = order[rows.searchsorted(medoids, sorter=order)]
        few, max_swaps = len(rows) <= 2 * self._usual + len(missing), self._estimator.max_iter * self._k
        n_swaps, loss, idle = 0, np.inf, 0
        while idle < 2:
            table = SwapTable(
                space, weights, np.flatnonzero(weights) if few else shortlist(space, weights, places, rng), places
            )
            n_swaps += table.descend(max_swaps - n_swaps, observe)
            table.search(effort * _BUDGET / (1 if few else 2), effort * (10 + 4 * self._k), rng, observe)
            idle = idle + 1 if table.loss >= loss * (1 - 1e-12) else 0
            loss, places = table.loss, table.medoids
            if few or (report is not None and report(n_swaps, max_swaps)):
                break
        return Run(Solution(self._X[rows[places]], {"medoids": rows[places]}), n_swaps + 1, trace)

    def _observer(self, trace: Trace, rows: Ints, first: Ints) -> Observer:
        """Record the start, and return what records each later step. A swap is judged by the loss it leads to."""

        def record(kind: str, medoids: Ints) -> None:
            labels, distances = self._space.nearest(medoids)
            centers, loss = self._X[medoids], float((distances * self._weights).sum())
            trace.record(kind, centers, *((trace[-1].labels, loss) if kind == "move" else ()), medoids=medoids)
            trace.record("assign", centers, labels, loss, medoids=medoids)

        record("start", first)
        return lambda kind, places: record(kind, rows[places])

    def _sample(self, rows: Ints, weights: Floats, size: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
        space = self._space if len(rows) == len(self._space) else self._space.take(rows)
        kept, weights = sample_space(space, weights, size, self._k, rng)
        return rows[kept], weights

    def _sizes(self, solution: Solution) -> Floats:
        return np.bincount(self._space.nearest(solution.details["medoids"])[0], self._weights, self._k).astype(float)
