"""The evidence on each number of segments."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl

from somlab.arrays import Floats, Ints
from somlab.cluster.indices import sse
from somlab.cluster.kmeans import KMeans
from somlab.core.matching import crosstab
from somlab.errors import InputError
from somlab.evidence.bootstrap import REFIT_ROWS, Predictor
from somlab.evidence.stability import segment_stability
from somlab.evidence.structure import Structure
from somlab.evidence.sweep import count_distinct, sweep
from somlab.pca import principal_components

FitAt = Callable[[Floats, int], Predictor]
"""Fits a method to the given rows with the given number of segments."""

N_REFERENCES = 5  # each costs a sweep over all k, and on so many rows their SSEs hardly differ


@dataclass(frozen=True, eq=False)
class KEvidence:
    """The suggested `k` with its `reason`, and curves with a value for each of `ks`: NaN where it has no meaning."""

    k: int
    reason: str
    structure: Structure
    ks: Ints
    unexplained: Floats
    """The SSE as a share of that at k = 1: the elbow curve."""
    silhouette: Floats
    davies_bouldin: Floats
    gap: Floats
    gap_error: Floats
    stability: Floats
    """The segments' mean overlap with their best match in bootstrap refits."""
    weakest: Floats
    """The same for the least stable segment."""
    rows: Ints
    """The rows that the curves were measured on: all, or an even sample."""
    labels: Ints
    """(ks, rows): the segment of each of those rows."""
    n_rows: int
    stable: tuple[int, ...] = ()
    """Where there are no natural groups: the numbers of segments that all come back on resampled rows."""

    def flow(self, k: int) -> Ints:
        """How many of the measured rows go from each segment at k to each segment at k + 1."""
        if not 1 <= k < len(self.ks):
            raise InputError(f"There are flows from k = 1 to {len(self.ks) - 1}, not from {k}.")
        return crosstab(self.labels[k - 1], self.labels[k], (k, k + 1))

    @property
    def votes(self) -> dict[str, int]:
        """The k that each curve would pick by itself, where it can pick one."""
        with np.errstate(divide="ignore", invalid="ignore"):
            bends = np.pad(np.diff(np.log(self.unexplained), 2), 1, constant_values=np.nan)
        # The least k within a standard error of the top. A gap that is still rising at the last k has no top.
        top = int(np.nan_to_num(self.gap, nan=-np.inf).argmax())
        enough = (self.gap >= self.gap[top] - self.gap_error[top]) & (top < len(self.ks) - 1)
        merits = {
            "unexplained": bends[: len(self.ks)],
            "silhouette": self.silhouette,
            "davies_bouldin": -self.davies_bouldin,
            "gap": np.where(enough, -self.ks, np.nan),
            "stability": self.stability.round(2) + self.ks * 1e-6,
        }
        usable = {name: np.where(np.isfinite(merit), merit, -np.inf) for name, merit in merits.items()}
        return {name: int(self.ks[merit.argmax()]) for name, merit in usable.items() if np.isfinite(merit).any()}

    def to_frame(self) -> pl.DataFrame:
        """One line for each k."""
        names = ("unexplained", "silhouette", "davies_bouldin", "gap", "gap_error", "stability", "weakest")
        return pl.DataFrame({"k": self.ks} | {name: getattr(self, name) for name in names}, nan_to_null=True)

    def __repr__(self) -> str:
        return f"<KEvidence for k={self.k}: {self.reason}>"


def fit_range(X: Floats, weights: Floats | None, fit: FitAt | None, max_k: int, seed: int) -> dict[int, Predictor]:
    """A model for each k from 1 to `max_k`, or to the number of distinct rows. Without `fit`, of k-means."""
    if fit is None:
        return dict(sweep(X, np.ones(len(X)) if weights is None else weights, max_k, seed))
    whole: dict[int, Predictor] = {1: quick_kmeans(seed, X, 1)}
    return whole | {k: fit(X, k) for k in range(2, count_distinct(X, max_k) + 1)}


def quick_kmeans(seed: int, X: Floats, k: int) -> Predictor:
    return KMeans(k, effort=0.3, missing="skip", random_state=seed).fit(X)


def stability_at(X: Floats, labels: Ints, k: int, fit: FitAt, n_refits: int, seed: int) -> Floats:
    """Each segment's stability. One segment has none."""
    if k == 1 or count_distinct(X, k) < k:
        return np.empty(0)
    found = segment_stability(X, labels, lambda rows: fit(rows, k), n_refits, max_rows=REFIT_ROWS, random_state=seed)
    return found.scores


def gap_statistic(X: Floats, errors: Floats, size: int, seed: int) -> tuple[Floats, Floats]:
    """How much lower the log SSE is than k-means' on even noise, and its standard error (Tibshirani and others).

    The noise fills the box that the rows span along their principal axes. `errors` is the SSE for k = 1, 2, ...
    """
    if not errors[0]:
        return np.full(len(errors), np.nan), np.full(len(errors), np.nan)
    spans = np.ptp(principal_components(X[:: len(X) // size], min(*X.shape, size)).project(X), axis=0)
    rng = np.random.default_rng(seed)
    references = []
    for _ in range(N_REFERENCES):
        noise = rng.random((size, len(spans))) * spans
        models = fit_range(noise, None, None, len(errors), seed)
        references.append([sse(noise, model.predict(noise)) / size for model in models.values()])
    logs = _log(np.array(references))
    return logs.mean(axis=0) - _log(errors / len(X)), logs.std(axis=0) * np.sqrt(1 + 1 / N_REFERENCES)


def _log(errors: Floats) -> Floats:
    """NaN where every row sits on its centre."""
    return np.log(np.where(errors > 1e-20 * errors.max(), errors, np.nan))
