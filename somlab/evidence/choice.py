"""How many segments to make, and why."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from somlab.arrays import Floats, Ints
from somlab.cluster.indices import davies_bouldin_score, sse
from somlab.cluster.kmeans import KMeans
from somlab.cluster.validation import check_integer, check_rows, check_seed
from somlab.evidence.bootstrap import REFIT_ROWS, Predictor
from somlab.evidence.candidates import judge_partitions
from somlab.evidence.curves import FitAt, KEvidence, fit_range, gap_statistic, quick_kmeans, stability_at
from somlab.evidence.findings import MAX_K, Findings, find_groups
from somlab.evidence.narrowing import for_refits
from somlab.evidence.slices import MOST_SLICES, Slices, most_stable, stable_ks
from somlab.evidence.structure import SAMPLE_ROWS, Structure
from somlab.evidence.sweep import count_distinct
from somlab.kernels.rows import MemoryRows
from somlab.progress import ProgressCallback, Reporter
from somlab.sampling import draw_sample, even_rows, rows_by_content
from somlab.threads import map_ordered, thread_count

CURVE_ROWS = 50_000  # the curves are then smooth to the eye
_SLICE_ROWS = 4000  # what is stable in this many rows is more so in the whole table
_TOO_FEW_TO_RESAMPLE = 50  # a resample then loses whole segments
_FEWEST_IN_A_SEGMENT = 6  # or the silhouette would pick pairs of rows


@dataclass(frozen=True, eq=False)
class Suggestion:
    """A number of segments, the reason in plain words, and the structure that was found on the way."""

    k: int
    reason: str
    structure: Structure
    most: int
    """The largest k that can be tried."""
    slices: Slices | None = field(default=None, repr=False)
    """The cuts that were tried, where k was chosen by stability."""

    @property
    def stable(self) -> tuple[int, ...]:
        """Where the rows dictate no number: the numbers of k-means segments that all come back on resampled rows."""
        return stable_ks(self.slices.weakest, self.most) if self.slices else ()


def suggest_k(X: ArrayLike, random_state: Any = 0, *, continuous: ArrayLike | None = None) -> Suggestion:
    """The number of natural groups where there are such, and otherwise the most segments that are stable.

    Parameters
    ----------
    X : array of shape (n_rows, n_features)
        Complete rows, on comparable scales. For a table with categories or gaps, use `analyze` and `study.suggestion`.
    random_state : int, Generator or None, default 0
    continuous : array of bool, optional
        The columns that are not a category's indicators. By default, those with more than two values.

    Examples
    --------
    >>> from somlab.datasets import make_blobs
    >>> suggest_k(make_blobs(n_rows=400, n_groups=4)[0]).k
    4
    """
    X, seed = check_rows(X), _as_integer(random_state)
    return suggest(X, find_groups(X, None, continuous, len(X), seed), seed)


def suggest(X: Floats, findings: Findings, seed: int) -> Suggestion:
    """From prepared rows, with NaN for gaps, and the groups that were found in them."""
    rows = X[rows_by_content(X, _rows_for(X, _SLICE_ROWS), seed)]
    n_distinct, slices = count_distinct(rows, MAX_K), None
    if n_distinct == 1:
        k, reason = 1, "All rows are alike, so there is nothing to part."
    elif n_distinct == 2 or n_distinct <= min(MOST_SLICES, len(X) // 3):
        k, reason = n_distinct, f"There are only {n_distinct} distinct rows, so each gets a segment."
    elif findings.k:
        k, reason = findings.k, findings.reason
    elif len(X) < _TOO_FEW_TO_RESAMPLE:
        k, reason = _by_silhouette(rows, seed)
    else:
        slices = Slices(rows, seed)
        k, reason = most_stable(slices.weakest, n_distinct, findings.structure)
    return Suggestion(k, reason, findings.structure, max(n_distinct, k), slices)


def compare_k(
    X: ArrayLike,
    fit: FitAt | None = None,
    *,
    max_k: int = MAX_K,
    continuous: ArrayLike | None = None,
    n_refits: int = 10,
    random_state: Any = 0,
    callback: ProgressCallback | None = None,
) -> KEvidence:
    """The elbow, silhouette, Davies-Bouldin index, gap statistic and stability for k = 1 to `max_k`.

    Parameters
    ----------
    X, continuous, random_state
        As for `suggest_k`.
    fit : callable, optional
        ``fit(rows, k)`` returns anything with `predict`. By default it is k-means.
    max_k : int, default 20
    n_refits : int, default 10
        For the stability at each k. They take most of the time.
    callback : callable, optional
        Called with the progress. If it returns True, `Stopped` is raised.
    """
    X, seed = check_rows(X), _as_integer(random_state)
    suggested = suggest_k(X, seed, continuous=continuous)
    return measure_curves(X, X, fit, suggested, check_integer("max_k", max_k, least=2), n_refits, seed, callback)


def measure_curves(
    X: Floats,
    complete: Floats,
    fit: FitAt | None,
    suggested: Suggestion,
    max_k: int,
    n_refits: int,
    seed: int,
    callback: ProgressCallback | None,
) -> KEvidence:
    """`compare_k`, where `X` has the rows as `fit` takes them, and `complete` has them without gaps."""
    report = Reporter("Comparing numbers of segments", callback)
    report.step(0, max_k + 1)
    sample, slices = draw_sample(complete, SAMPLE_ROWS, seed), suggested.slices if fit is None else None
    if fit is None:
        models = fit_range(X[sample.rows], sample.weights, None, max_k, seed)
        # The likely answers get the full search, so that they are judged as `KMeans` will make them.
        for k in range(2, min(MOST_SLICES, len(models)) + 1):
            kmeans = KMeans(k, missing="skip", random_state=seed)
            models[k] = slices.fit(k) if slices else kmeans.fit(X[sample.rows], sample_weight=sample.weights)
    else:  # another method may take no weights
        models = fit_range(X[even_rows(len(X), REFIT_ROWS, seed)], None, fit, max_k, seed)
    partitions = dict(zip(models, _predict(models.values(), X[sample.rows]), strict=True))
    candidates = judge_partitions(complete[sample.rows], sample.weights, partitions, seed)
    rows = even_rows(len(X), CURVE_ROWS, seed)
    own, judged = X[rows], complete[rows]
    labels = np.array(_predict(models.values(), own), dtype=np.int16)
    errors = np.array([sse(judged, partition) for partition in labels])
    resampled = for_refits(own, seed) if fit is None else own
    some = even_rows(len(own), _rows_for(resampled, REFIT_ROWS), seed)
    resampled = resampled[some]

    def scores(k: int) -> Floats:
        if slices and 2 <= k <= MOST_SLICES:  # the figures that chose k, so that the two cannot disagree
            return slices.scores(k)
        return stability_at(resampled, labels[k - 1, some], k, fit or partial(quick_kmeans, seed), n_refits, seed)

    stability: list[Floats] = []
    width = 1 if fit else thread_count()  # another method may not bear threads
    for first in range(0, len(models), width):
        for found in map_ordered(scores, list(models)[first : first + width]):
            stability.append(found)
            report.step(len(stability), len(models) + 1)
    gap, gap_error = gap_statistic(judged, errors, min(len(X), _rows_for(X, SAMPLE_ROWS)), seed)
    report.step(len(models) + 1, len(models) + 1)
    weakest = np.array([np.nanmin(scores) if len(scores) else np.nan for scores in stability])
    k, reason, weakest_at = suggested.k, suggested.reason, lambda k: float(np.nan_to_num(weakest[k - 1]))
    if suggested.slices and not slices:  # those were k-means' slices, and this method's may differ
        k, reason = most_stable(weakest_at, len(models), suggested.structure)
    return KEvidence(
        k=min(k, len(models)),
        reason=reason,
        structure=suggested.structure,
        ks=np.array(list(models)),
        unexplained=errors / (errors[0] or 1.0),
        silhouette=np.array([candidate.silhouette for candidate in candidates]),
        davies_bouldin=np.array([_davies_bouldin(judged, partition) for partition in labels]),
        gap=gap,
        gap_error=gap_error,
        stability=np.array([np.nanmean(scores) if len(scores) else np.nan for scores in stability]),
        weakest=weakest,
        rows=rows,
        labels=labels,
        n_rows=len(X),
        stable=stable_ks(weakest_at, len(models)) if suggested.slices else (),
    )


def _predict(models: Iterable[Predictor], X: Floats) -> list[Ints]:
    """Each model's labels. For k-means, the rows are packed for the search only once."""
    rows = MemoryRows(X)
    return [rows.labels(one.cluster_centers_) if isinstance(one, KMeans) else one.predict(X) for one in models]


def _rows_for(X: Floats, usual: int) -> int:
    """The size of a sample that is fitted many times: smaller past 100 columns, where each row tells more."""
    return int(np.clip(usual * 100 // X.shape[1], usual // 4, usual))


def _by_silhouette(X: Floats, seed: int) -> tuple[int, str]:
    weights = np.ones(len(X))
    models = fit_range(X, weights, None, int(np.clip(len(X) // _FEWEST_IN_A_SEGMENT, 2, MOST_SLICES)), seed)
    partitions: dict[int, Ints] = {k: model.predict(X) for k, model in models.items()}
    candidates = judge_partitions(np.nan_to_num(X), weights, partitions, seed)
    k = max(candidates[1:], key=lambda one: np.nan_to_num(one.silhouette, nan=-1)).k
    return k, f"These are too few rows to resample. Their silhouette is best with {k} segments."


def _as_integer(random_state: Any) -> int:
    return int(random_state) if isinstance(random_state, Integral) else int(check_seed(random_state).integers(2**31))


def _davies_bouldin(X: Floats, labels: np.ndarray) -> float:
    return davies_bouldin_score(X, labels) if 1 < len(np.unique(labels[labels >= 0])) < len(X) else np.nan
