"""What all partitions share: parameters, restarts, progress, the order of clusters, and saving."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin

from somlab.arrays import Floats, Ints
from somlab.cluster.seeding import Seeding
from somlab.cluster.trace import Trace
from somlab.cluster.validation import check_fitted, check_integer, check_number, check_rows
from somlab.errors import InputError
from somlab.progress import ProgressCallback, Reporter
from somlab.threads import map_ordered, thread_count


@dataclass(frozen=True)
class Solution:
    """Centres, and what else a method learns. Arrays among the `details` have an entry a cluster."""

    centers: Floats
    details: dict[str, Any] = field(default_factory=dict)

    def reordered(self, order: Ints) -> "Solution":
        details = {name: value[order] if np.ndim(value) else value for name, value in self.details.items()}
        return Solution(self.centers[order], details)


class Run(NamedTuple):
    """The end of one start."""

    solution: Solution
    n_iter: int = 0
    trace: Trace | None = None
    cost: float = np.inf


class GapTagMixin:
    """Tells scikit-learn that NaN is allowed, where `missing` skips it."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.allow_nan = getattr(self, "missing", None) == "skip"
        return tags


class CenterClusterer(ClusterMixin, BaseEstimator, ABC):
    """A method that sums up each cluster by a centre."""

    title: ClassVar[str]
    _saved_parameters: ClassVar[tuple[str, ...]] = ()
    _saved_results: ClassVar[tuple[str, ...]] = ()

    def __init__(
        self,
        n_clusters: int,
        init: Any,
        n_init: int | str,
        subsample: float | None,
        max_iter: int,
        effort: float,
        random_state: Any,
        trace: bool,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.subsample = subsample
        self.max_iter = max_iter
        self.effort = effort
        self.random_state = random_state
        self.trace = trace

    @abstractmethod
    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, callback: ProgressCallback | None = None) -> Self:
        """Find the partition. If `callback` returns True, the best one so far is kept."""

    @classmethod
    def from_centers(cls, centers: Any, feature_names: list[str] | None = None, **fitted: Any) -> Self:
        """An estimator that predicts from these centres, without training. It undoes `fitted_state`.

        Parameters
        ----------
        centers : array of shape (clusters, features)
        feature_names : list of str, optional
        **fitted
            Parameters and other results that prediction needs, as `fitted_state` gives them.
        """
        centers = check_rows(centers).copy()
        results = {name: fitted.pop(name) for name in cls._saved_results if name in fitted}
        estimator = cls(len(centers), **fitted)
        estimator.cluster_centers_, estimator.n_features_in_ = centers, centers.shape[1]
        if feature_names is not None:
            estimator.feature_names_in_ = np.array(feature_names, dtype=object)
        estimator._restore(**results)
        return estimator

    def fitted_state(self) -> dict[str, Any]:
        """JSON values and arrays, such that `from_centers(**state)` predicts as this estimator does."""
        check_fitted(self)
        state = {"centers": self.cluster_centers_}
        state |= {name: getattr(self, name) for name in self._saved_parameters}
        state |= {name: getattr(self, f"{name}_") for name in self._saved_results if hasattr(self, f"{name}_")}
        if hasattr(self, "feature_names_in_"):
            state["feature_names"] = self.feature_names_in_.tolist()
        return state

    def _restore(self, **results: Any) -> None:
        """Take on what was learned besides the centres."""

    def _begin_fit(self) -> None:
        """Check the shared parameters, and forget the last fit."""
        check_integer("n_clusters", self.n_clusters)
        check_integer("max_iter", self.max_iter)
        check_number("effort", self.effort)
        if self.n_init != "auto":
            check_integer("n_init", self.n_init)
        for name in [name for name in vars(self) if name.endswith("_") and not name.startswith("_")]:
            delattr(self, name)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "cluster_centers_")

    def _start_size(self, n_rows: int, usual: int) -> int:
        """How many rows each start works on."""
        if self.subsample is None:
            return n_rows if n_rows <= 2 * usual else usual
        if not isinstance(self.subsample, float):
            return min(check_integer("subsample", self.subsample, least=self.n_clusters), n_rows)
        if not 0 < self.subsample <= 1:
            raise InputError(f"subsample must be a share up to 1.0 or a whole number of rows, not {self.subsample!r}.")
        return min(max(round(self.subsample * n_rows), self.n_clusters), n_rows)

    def _count_starts(self, seeding: Seeding, n_rows: int, size: int, usual: int) -> int:
        if size == n_rows and not seeding.is_random(n_rows):
            return 1
        return usual if self.n_init == "auto" else int(self.n_init)


def run_starts(
    start: Callable[[np.random.Generator], Run], n_starts: int, rng: np.random.Generator, report: Reporter, heavy: bool
) -> list[Run]:
    """The runs of different cost, best first. Each has its own random numbers, so threads change nothing."""
    rngs = [np.random.default_rng(seed) for seed in rng.integers(2**63, size=n_starts)]
    width = thread_count() if heavy else 1  # light starts would only queue for the GIL
    runs: list[Run] = []
    for first in range(0, n_starts, width):
        for run in map_ordered(start, rngs[first : first + width]):
            if not any(math.isclose(run.cost, other.cost, rel_tol=1e-10) for other in runs):
                runs.append(run)
        if report(min(first + width, n_starts), n_starts, " starts"):
            break
    return sorted(runs, key=lambda run: run.cost)


def order_by_size(run: Run, sizes: Callable[[Solution], Floats]) -> Run:
    """Number the clusters from the heaviest to the lightest, and equal ones by their centres."""
    for _ in range(5):  # a row as near to two centres goes to the lower number, so sizes can change with the order
        order = np.lexsort((*run.solution.centers.T[:8][::-1], -sizes(run.solution)))
        if (order == np.arange(len(order))).all():
            break
        trace = None if run.trace is None else run.trace.reordered(order)
        run = run._replace(solution=run.solution.reordered(order), trace=trace)
    return run
