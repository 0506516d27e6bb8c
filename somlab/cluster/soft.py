"""Soft k-means: a mixture of round Gaussian clusters of one width, each with its own weight."""

import math
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from somlab.arrays import Floats
from somlab.cluster.alternating import START_ROWS
from somlab.cluster.base import Run, Solution, order_by_size
from somlab.cluster.graded import SAMPLE_ROWS, Graded, MergedCentersWarning
from somlab.cluster.kmeans import KMeans
from somlab.cluster.sampling import sample_rows
from somlab.cluster.seeding import check_seeding
from somlab.cluster.validation import SMALLEST, check_number, weights_or_ones
from somlab.kernels.memberships import Grader
from somlab.kernels.rows import Rows
from somlab.phrases import number
from somlab.progress import Reporter

_LEAST_WEIGHT = 1e-300  # keeps the logarithm finite


class SoftKMeans(Graded):
    """Memberships in proportion to `weights_` times exp(-d² / 2 scale²), and centres that are means by them.

    `predict_proba` gives the memberships.

    Parameters
    ----------
    n_clusters : int, default 8
    scale : float or "auto", default "auto"
        The clusters' standard deviation in each feature. "auto" estimates it anew on every pass. Where that
        widens the clusters into one blur, and no start was given, it holds the scale of k-means instead.
    tol : float, default 1e-6
        The squared shift of the centres at which to stop, as a share of the features' mean variance.
    init, n_init, subsample, max_iter, effort, random_state, trace
        As in `KMeans`.

    Attributes
    ----------
    cluster_centers_ : array of shape (clusters, features)
    labels_ : array of shape (rows,)
    weights_ : array of shape (clusters,)
        Each cluster's share of the rows.
    scale_ : float
        The last scale.
    objective_ : float
        Minus the log-likelihood.

    Examples
    --------
    >>> SoftKMeans(2).fit([[0], [1], [2], [20]]).weights_.round(2).tolist()
    [0.75, 0.25]
    """

    title = "soft k-means"
    _saved_results = ("weights", "scale")

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        scale: float | str | None = "auto",
        init: Any = "k-means++",
        n_init: int | str = "auto",
        subsample: float | None = None,
        max_iter: int = 300,
        tol: float = 1e-6,
        effort: float = 1.0,
        random_state: Any = 0,
        trace: bool = False,
    ) -> None:
        super().__init__(n_clusters, init, n_init, subsample, max_iter, effort, random_state, trace)
        self.scale = scale
        self.tol = tol

    def _restore(self, **results: Any) -> None:
        self.scale = self.scale_ = check_number("scale", results.get("scale", 1.0), strict=True)
        self.weights_ = weights_or_ones(results.get("weights", 1 / self.n_clusters), self.n_clusters)

    def _given_scale(self) -> float | None:
        return None if self.scale in (None, "auto") else check_number("scale", self.scale, least=SMALLEST)

    def _train(self, rows: Rows, rng: np.random.Generator, report: Reporter) -> Run:
        given = self._held_scale = self._given_scale()
        run = super()._train(rows, rng, report)
        if not (given or report.stopped) and check_seeding(self.init) and self._is_one_blur(rows, run.solution):
            sample = sample_rows(rows, 10 * START_ROWS, self.n_clusters, rng)
            hard = KMeans(self.n_clusters, effort=self.effort, random_state=rng).fit(sample)
            self._held_scale = _estimate_scale(rows, hard.inertia_)
            run = self._descend(rows, self._start(rows, hard.cluster_centers_), self._new_trace(), report)
            run = order_by_size(run, partial(self._sizes, rows))
        if not report.stopped and (n_merged := self._count_merged(rows.sample(SAMPLE_ROWS, rng), run.solution)):
            advice = "Use a smaller one, or scale='auto'." if given else "The data may hold fewer clusters."
            message = f"At scale={number(run.solution.details['scale'])}, {n_merged} of the {self.n_clusters} centres"
            warnings.warn(f"{message} have merged. {advice}", MergedCentersWarning, stacklevel=3)
        return run

    def _is_one_blur(self, rows: Rows, solution: Solution) -> bool:
        """Whether the mixture is no likelier than one Gaussian, by the Bayesian information criterion."""
        moments, n_features = rows.moments, rows.n_features
        if self.n_clusters == 1 or not moments.variance.any():
            return False
        single = n_features / 2 * math.log(2 * math.pi * math.e * moments.variance.mean())
        gain = rows.n_rows * (single - self._cost(rows, solution) / moments.weight)
        return gain < (self.n_clusters - 1) * (n_features + 1) / 2 * math.log(rows.n_rows)

    def _start(self, rows: Rows, centers: Floats) -> Solution:
        scale = self._held_scale or _estimate_scale(rows, rows.cost(centers))
        return Solution(centers, {"weights": np.full(len(centers), 1 / len(centers)), "scale": scale})

    def _solution(self) -> Solution:
        return Solution(self.cluster_centers_, {"weights": self.weights_, "scale": self.scale_})

    def _penalties(self, solution: Solution) -> Floats:
        logs = _log_weights(solution)
        return 2 * solution.details["scale"] ** 2 * (logs.max() - logs)

    def _grader(self, solution: Solution) -> Grader:
        return Grader(rate=1 / (2 * solution.details["scale"] ** 2), offsets=_offsets(solution))

    def _make_pass(self, rows: Rows) -> Callable[[Solution], Solution]:
        given = self._held_scale

        def move(solution: Solution) -> Solution:
            centers, masses, squares = self._pull(rows, solution)
            # The spread around the moved centres follows from that around the old ones, without another pass.
            squares -= (masses * ((centers - solution.centers) ** 2).sum(axis=1)).sum()
            scale = given or _estimate_scale(rows, squares)
            return Solution(centers, {"weights": masses / masses.sum(), "scale": scale})

        return move

    def _shift(self, before: Solution, after: Solution) -> float:
        old, new = before.details, after.details
        reweighting = ((new["weights"] - old["weights"]) ** 2).sum() * new["scale"] ** 2
        return super()._shift(before, after) + float(reweighting) + (new["scale"] - old["scale"]) ** 2

    def _terms(self, distances: Floats, shares: Floats, solution: Solution) -> Floats:
        """The free energy. Both half steps lower it, and after assigning it is minus the log-likelihood."""
        energies = distances / (2 * solution.details["scale"] ** 2) + _offsets(solution)
        return shares * (energies + np.log(np.maximum(shares, _LEAST_WEIGHT)))

    def _summarize(self, rows: Rows, solution: Solution) -> None:
        super()._summarize(rows, solution)
        self.weights_, self.scale_ = solution.details["weights"], solution.details["scale"]
        self.objective_ = self._cost(rows, solution)


def _estimate_scale(rows: Rows, squares: float) -> float:
    """The floor serves where every row lies on a centre."""
    moments = rows.moments
    variance = max(squares / (moments.weight * rows.n_features), 1e-24 * float(moments.variance.mean()))
    return math.sqrt(variance) if moments.variance.any() else 1.0


def _log_weights(solution: Solution) -> Floats:
    return np.log(np.maximum(solution.details["weights"], _LEAST_WEIGHT))


def _offsets(solution: Solution) -> Floats:
    """Minus the logarithm of each cluster's weighted density at its own centre."""
    n_features, scale = solution.centers.shape[1], solution.details["scale"]
    return n_features * math.log(math.sqrt(2 * math.pi) * scale) - _log_weights(solution)
