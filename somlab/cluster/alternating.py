"""Methods that alternate between assigning rows and moving centres, on any source of row blocks."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.cluster.base import CenterClusterer, Run, Solution, order_by_size, run_starts
from somlab.cluster.distances import Points, distances_to_centers
from somlab.cluster.sampling import sample_rows, with_distinct_rows
from somlab.cluster.search import search_centers
from somlab.cluster.seeding import Seeding, check_seeding
from somlab.cluster.trace import Trace
from somlab.cluster.validation import check_number, check_seed, check_source, check_start
from somlab.errors import InputError
from somlab.kernels.block import weigh_labels
from somlab.kernels.rows import MemoryRows, Rows, StreamRows
from somlab.progress import ProgressCallback, Reporter

START_ROWS = 5000
"""On a table of more than twice this many rows, each start works on a sample of this size (or 100 rows a cluster)."""
_POOL_FACTOR = 10  # starts are refined and compared on a sample this many times larger
_FINALISTS = 3  # each costs a descent on all rows
_TOO_CLOSE = 0.005  # of the cost: about the sampling error of a mean over 50,000 rows
_WORK_WORTH_THREADS = 200_000  # rows x features x clusters of a start; lighter ones only queue for the GIL


class Alternating(CenterClusterer):
    """The loop of k-means and its relatives. A method gives one pass (`_make_pass`) and its objective."""

    _seeding_metric: ClassVar[str] = "sqeuclidean"
    _usual_starts: ClassVar[int]
    _has_fixed_point: ClassVar[bool] = False
    """Whether the centres come to a full stop after a finite number of passes."""
    tol: float

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, callback: ProgressCallback | None = None) -> Self:
        """Find the partition.

        Parameters
        ----------
        X : array, frame, Dask array or StreamRows of shape (rows, features)
            A stream leaves no `labels_`: use `predict`.
        y : ignored
        sample_weight : array of shape (rows,), optional
            A weight of 2 counts as two rows.
        callback : callable, optional
            Gets a `Progress` after each start and pass. Returning True keeps the best partition so far.
        """
        self._begin_fit()
        check_number("tol", self.tol)
        rows = check_source(X, self, sample_weight)
        if self.trace and not isinstance(rows, MemoryRows):
            raise InputError("trace=True keeps every row's label at every step, so it needs the rows in memory.")
        run = self._train(rows, check_seed(self.random_state), Reporter(self.title, callback))
        self.cluster_centers_, self.n_iter_ = run.solution.centers, run.n_iter
        if run.trace is not None:
            self.trace_ = run.trace
        self._summarize(rows, run.solution)
        return self

    def predict(self, X: Any) -> Any:
        """Each row's cluster. For a Dask array, the result is a lazy one.

        Parameters
        ----------
        X : array, frame, Dask array or StreamRows of shape (rows, features)

        Returns
        -------
        array of shape (rows,)
            A row with nothing known gets -1, where gaps are skipped.
        """
        rows = check_source(X, self, reset=False)
        return self._labels(rows, self._solution())

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the objective on these rows, so that higher is better.

        Parameters
        ----------
        X : array, frame, Dask array or StreamRows of shape (rows, features)
        y : ignored
        sample_weight : array of shape (rows,), optional

        Returns
        -------
        float
        """
        rows = check_source(X, self, sample_weight, reset=False)
        return -self._cost(rows, self._solution())

    def refined(self, X: Any, sample_weight: Any = None, passes: int = 1) -> Self:
        """A copy whose centres have made some more `passes`, over other rows, such as all of which it saw a sample.

        Unlike `fit`, it reads the rows only that often. So the copy predicts, but has no `labels_` or objective.

        Parameters
        ----------
        X : array, frame, Dask array or StreamRows of shape (rows, features)
        sample_weight : array of shape (rows,), optional
        passes : int, default 1

        Returns
        -------
        estimator
            Its clusters keep their numbers.
        """
        rows, solution = check_source(X, self, sample_weight, reset=False), self._solution()
        move = self._make_pass(rows)
        for _ in range(passes):
            solution = move(solution)
        state: dict[str, Any] = self.fitted_state() | solution.details | {"centers": solution.centers}
        return self.from_centers(**state).set_params(random_state=self.random_state)

    def _train(self, rows: Rows, rng: np.random.Generator, report: Reporter) -> Run:
        seeding = check_seeding(self.init)
        if seeding is None:
            centers = check_start(self.init, self.n_clusters, rows.n_features)
            with_distinct_rows(rows.sample(20 * self.n_clusters, rng), rows, self.n_clusters)  # or it refuses
            return self._descend(rows, self._start(rows, centers), self._new_trace(), report)
        run = self._restart(rows, seeding, rng, report)
        return order_by_size(run, lambda solution: self._sizes(rows, solution))

    def _restart(self, rows: Rows, seeding: Seeding, rng: np.random.Generator, report: Reporter) -> Run:
        """The best of several starts. On a large table they work on samples, and the best goes on to all rows."""
        usual = max(START_ROWS, 100 * self.n_clusters)
        size = self._start_size(rows.n_rows, usual)
        pool = sample_rows(rows, max(size, _POOL_FACTOR * usual), self.n_clusters, rng)
        whole = pool is rows and size == rows.n_rows

        def start(rng: np.random.Generator) -> Run:
            sample = pool if whole else sample_rows(pool, size, self.n_clusters, rng)
            seeds = sample.filled().X
            picks = seeding.pick_in(Points(seeds, self._seeding_metric), sample.weights, self.n_clusters, rng)
            trace = self._new_trace() if whole else None
            run = self._descend(sample, self._start(sample, seeds[picks]), trace)
            run = self._improve(sample, run._replace(cost=self._cost(sample, run.solution)), whole, rng)
            if sample is pool:
                return run
            run = self._descend(pool, run.solution)
            return run._replace(cost=self._cost(pool, run.solution))

        n_starts = self._count_starts(seeding, rows.n_rows, size, self._default_starts(rows.n_rows / size))
        runs = run_starts(
            start, n_starts, rng, report, heavy=size * rows.n_features * self.n_clusters > _WORK_WORTH_THREADS
        )
        if whole:
            return runs[0]
        if isinstance(rows, MemoryRows) and pool is not rows and not report.stopped:
            runs = self._rank_on_all_rows(rows, runs)
        return self._descend(rows, runs[0].solution, self._new_trace(), report, finish=bool(self.effort))

    def _rank_on_all_rows(self, rows: Rows, runs: list[Run]) -> list[Run]:
        """Rank on all rows the few best runs that are too close for a sample to tell apart."""
        close = [run for run in runs[:_FINALISTS] if run.cost - runs[0].cost < _TOO_CLOSE * abs(runs[0].cost)]
        if len(close) < 2:
            return runs
        return sorted(
            (self._descend(rows, run.solution) for run in close),
            key=lambda run: self._cost(rows, run.solution),
        )

    def _improve(self, rows: MemoryRows, run: Run, finish: bool, rng: np.random.Generator) -> Run:
        """Go on from the best k-means centres that the search finds, if that lowers this method's own objective."""
        if not self.effort:
            return run
        centers = search_centers(rows.filled(run.solution.centers), run.solution.centers, self.effort, rng)
        trace = None if run.trace is None else Trace(run.trace)
        jump = self._descend(rows, self._start(rows, centers), trace, None, "jump", finish)
        cost = self._cost(rows, jump.solution)
        if not cost < run.cost - 1e-12 * abs(run.cost):
            return run
        return Run(jump.solution, min(run.n_iter + jump.n_iter, self.max_iter), trace, cost)

    def _descend(
        self,
        rows: Rows,
        solution: Solution,
        trace: Trace | None = None,
        report: Reporter | None = None,
        opening: str = "start",
        finish: bool = False,
    ) -> Run:
        """The textbook iteration, until the centres' squared shifts add up to at most `tol` x the mean variance.

        A search is wasted on a minimum that is not reached. So `finish` goes a hundred times closer, and on
        to the fixed point while that is nearing quickly.
        """
        finish = finish and self._has_fixed_point
        limit = self.tol * rows.moments.variance.mean() / (100 if finish else 1) if self.tol else 0.0
        move, shift = self._make_pass(rows), np.inf
        if trace is not None:
            trace.record(opening, solution.centers, **solution.details)
        for n_iter in range(1, self.max_iter + 1):
            before, solution = solution, move(solution)
            last_shift, shift = shift, self._shift(before, solution)
            settled = shift <= limit and not (finish and 0 < shift < last_shift / 2)
            if trace is not None and (shift or len(trace) == 1):
                self._record(trace, rows, before, solution)
            if (report is not None and report(n_iter, self.max_iter)) or settled:
                break
        if shift:
            solution = self._fill_empty_clusters(rows, solution)
        if trace is not None:
            self._record(trace, rows, solution)
        return Run(solution, n_iter, trace)

    def _record(self, trace: Trace, rows: Rows, assigned: Solution, moved: Solution | None = None) -> None:
        assert isinstance(rows, MemoryRows)
        labels, memberships = self._labels(rows, assigned), self._memberships(rows, assigned)
        for kind, solution in (("assign", assigned), ("move", moved)):
            if solution is not None:
                distances = distances_to_centers(rows, solution.centers, self._seeding_metric)
                if memberships is None and kind == "move":
                    labels = _with_rescued_rows(labels, distances, rows.weights)
                shares = np.eye(self.n_clusters)[labels] if memberships is None else memberships
                objective = float((self._terms(distances, shares, solution).sum(axis=1) * rows.weights).sum())
                trace.record(kind, solution.centers, labels, objective, memberships, **solution.details)

    def _new_trace(self) -> Trace | None:
        return Trace() if self.trace else None

    def _default_starts(self, rows_per_sampled: float) -> int:
        return self._usual_starts

    def _start(self, rows: Rows, centers: Floats) -> Solution:
        return Solution(centers)

    def _solution(self) -> Solution:
        return Solution(self.cluster_centers_)

    def _shift(self, before: Solution, after: Solution) -> float:
        return float(((after.centers - before.centers) ** 2).sum())

    def _fill_empty_clusters(self, rows: Rows, solution: Solution) -> Solution:
        """Where the last pass may have left a cluster empty, give it a row."""
        return solution

    def _memberships(self, rows: Rows, solution: Solution) -> Any:
        return None

    def _summarize(self, rows: Rows, solution: Solution) -> None:
        """Set the fitted attributes besides the centres."""
        if not isinstance(rows, StreamRows):
            self.labels_ = self._labels(rows, solution)

    @abstractmethod
    def _make_pass(self, rows: Rows) -> Callable[[Solution], Solution]:
        """A function that does one pass: it assigns the rows, and returns the moved centres."""

    @abstractmethod
    def _labels(self, rows: Rows, solution: Solution) -> Ints: ...

    @abstractmethod
    def _sizes(self, rows: Rows, solution: Solution) -> Floats:
        """The weight of the rows that have each label."""

    @abstractmethod
    def _cost(self, rows: Rows, solution: Solution) -> float:
        """The objective, with the rows assigned as well as they can be."""

    @abstractmethod
    def _terms(self, distances: Floats, shares: Floats, solution: Solution) -> Floats:
        """What each row and cluster add to the objective, for any assignment. All three are (rows, clusters)."""


def _with_rescued_rows(labels: Ints, distances: Floats, weights: Floats) -> Ints:
    """The labels after a move. Where that put an empty cluster's centre on a row, the row has gone over to it."""
    labels = labels.copy()
    for empty in np.flatnonzero(weigh_labels(labels, weights, distances.shape[1]) == 0):
        has_company = weigh_labels(labels, weights, distances.shape[1])[labels] > weights
        labels[np.flatnonzero((distances[:, empty] == 0) & has_company & (weights > 0))[:1]] = empty
    return labels
