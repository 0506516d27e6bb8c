"""Fuzzy c-means, with a default fuzziness at which its centres stay apart."""

import math
import warnings
from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np

from somlab.arrays import Floats
from somlab.cluster.base import Run, Solution
from somlab.cluster.graded import SAMPLE_ROWS, Graded, MergedCentersWarning, graded_rows
from somlab.cluster.sampling import with_distinct_rows
from somlab.cluster.validation import check_number
from somlab.kernels.block import Block
from somlab.kernels.memberships import Grader
from somlab.kernels.nearest import nearest
from somlab.kernels.rows import MemoryRows, Rows
from somlab.progress import Reporter

_LEAST_M = 1.0001  # at 1 the exponent of the memberships is endless
_MOST_REFITS = 8  # by then m - 1 is a seventeenth of what it was, and the partition all but crisp


class FuzzyCMeans(Graded):
    """The centres and memberships u that minimise the sum of u^m times squared distance (`objective_`).

    `predict_proba` gives the memberships, which show the rows that lie between clusters.

    Parameters
    ----------
    n_clusters : int, default 8
    m : float or "auto", default "auto"
        The fuzziness, above 1. "auto" takes 2, or less where the centres would merge at that, as they do
        from about 20 features on.
    tol : float, default 1e-6
        The squared shift of the centres at which to stop, as a share of the features' mean variance.
    init, n_init, subsample, max_iter, effort, random_state, trace
        As in `KMeans`.

    Attributes
    ----------
    cluster_centers_ : array of shape (clusters, features)
    labels_ : array of shape (rows,)
    objective_ : float
    m_ : float
        The fuzziness used.
    partition_coefficient_ : float
        1 is crisp, and 1/k is no partition at all.
    partition_entropy_ : float
        0 is crisp, and ln k is no partition at all.
    xie_beni_ : float
        Compactness over separation. Lower is better.

    Examples
    --------
    >>> FuzzyCMeans(2).fit([[0], [1], [9], [10]]).predict_proba([[5]]).round(1).tolist()
    [[0.5, 0.5]]
    """

    title = "fuzzy c-means"
    _saved_results = ("m",)

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        m: float | str = "auto",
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
        self.m = m
        self.tol = tol

    def _restore(self, **results: Any) -> None:
        self.m = self.m_ = check_number("m", results.get("m", 2.0), least=1, strict=True)

    def _train(self, rows: Rows, rng: np.random.Generator, report: Reporter) -> Run:
        given = None if self.m == "auto" else check_number("m", self.m, least=1, strict=True)
        sample = with_distinct_rows(rows.sample(SAMPLE_ROWS, rng), rows, self.n_clusters)
        self.m_ = given or safe_m(sample)
        run, n_refits = super()._train(rows, rng, report), 0
        while not report.stopped and (n_merged := self._count_merged(sample, run.solution)):
            if given is not None or n_refits == _MOST_REFITS:
                message = f"At m={self.m_:g}, {n_merged} of the {self.n_clusters} centres have merged. "
                warnings.warn(message + self._advice(sample, rng), MergedCentersWarning, stacklevel=3)
                break
            self.m_, n_refits = _crisper(self.m_), n_refits + 1
            run = super()._train(rows, rng, report)
        return run

    def _advice(self, sample: MemoryRows, rng: np.random.Generator) -> str:
        """Name an m that was seen to keep the centres apart on the sample."""
        trial = copy(self)
        trial.trace, trial.n_init, trial.subsample = False, 1, None
        trial.m_ = min(safe_m(sample), _crisper(self.m_))
        for _ in range(_MOST_REFITS):
            if not trial._count_merged(sample, Graded._train(trial, sample, rng, Reporter("")).solution):
                return f"m={trial.m_:g} keeps them apart; m='auto' chooses such a value."
            trial.m_ = _crisper(trial.m_)
        return "Use fewer clusters, or another start."

    def _grader(self, solution: Solution) -> Grader:
        return Grader(m=self.m_)

    def _make_pass(self, rows: Rows) -> Callable[[Solution], Solution]:
        return lambda solution: Solution(self._pull(rows, solution)[0])

    def _terms(self, distances: Floats, shares: Floats, solution: Solution) -> Floats:
        return shares**self.m_ * distances

    def _summarize(self, rows: Rows, solution: Solution) -> None:
        super()._summarize(rows, solution)
        centers = solution.centers
        weight, squares, entropy = rows.sum(_block_indices, centers, self._grader(solution))
        self.objective_ = self._cost(rows, solution)
        self.partition_coefficient_, self.partition_entropy_ = float(squares / weight), float(entropy / weight)
        closest = nearest(centers, centers, ranks=2)[1][:, 1].min() if len(centers) > 1 else 0.0
        self.xie_beni_ = float(self.objective_ / (weight * closest)) if closest else math.inf


def safe_m(rows: MemoryRows) -> float:
    """Halfway from 1 to the m above which the grand mean attracts all centres, and at most 2.

    That bound is 1 / (1 - 2L), where L is the top eigenvalue of the mean outer product of the rows' directions.
    """
    offsets = rows.X - rows.moments.mean
    lengths = np.linalg.norm(offsets, axis=1)
    scales = np.divide(np.sqrt(rows.weights / rows.weights.sum()), lengths, out=0 * lengths, where=lengths > 0)
    directions = offsets * scales[:, None]
    # Either product has the eigenvalue, and the smaller is quicker.
    top = np.linalg.eigvalsh(directions.T @ directions if rows.n_rows > rows.n_features else directions @ directions.T)
    if top[-1] >= 1 / 3 or top[-1] <= 0:
        return 2.0
    return _rounded((1 + 1 / (1 - 2 * top[-1])) / 2)


def _crisper(m: float) -> float:
    return _rounded(1 + 0.7 * (m - 1))


def _rounded(m: float) -> float:
    """With two figures of m - 1, so that a user can type it."""
    return max(round(1 + float(f"{m - 1:.2g}"), 5), _LEAST_M)


def _block_indices(block: Block, centers: Floats, grader: Grader) -> tuple[float, float, float]:
    """The weight, and weighted sums of u² and of -u ln u."""
    memberships = graded_rows(block).memberships(centers, grader)
    weighted = memberships * block.weights[:, None]
    squares = np.einsum("ij,ij->", weighted, memberships)
    logs = np.log(np.maximum(memberships, 1e-300, out=memberships), out=memberships)
    return block.weights.sum(), squares, -np.einsum("ij,ij->", weighted, logs)
