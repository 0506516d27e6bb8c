"""How many segments to make, and why."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from somlab.arrays import Floats
from somlab.cluster.indices import davies_bouldin_score, sse
from somlab.cluster.kmeans import KMeans
from somlab.cluster.validation import check_integer, check_rows, check_seed, distinct_rows
from somlab.evidence.bootstrap import REFIT_ROWS, Predictor, report
from somlab.evidence.candidates import Candidate, judge_partitions
from somlab.evidence.curves import FitAt, KEvidence, fit_range, gap_statistic, quick_kmeans, stability_at
from somlab.evidence.picking import MOST, pick_k
from somlab.evidence.stability import GRADES
from somlab.evidence.structure import SAMPLE_ROWS, Structure, assess_structure, measured_columns
from somlab.progress import ProgressCallback
from somlab.sampling import draw_sample, even_rows

MAX_K = 20
CURVE_ROWS = 50_000
_QUICK_REFITS = 10


@dataclass(frozen=True, eq=False)
class Suggestion:
    """A number of segments, the reason in plain words, and the structure that was found on the way."""

    k: int
    reason: str
    structure: Structure
    most: int
    """The largest k that was tried."""


class _Trial(NamedTuple):
    suggestion: Suggestion
    candidates: list[Candidate]
    models: dict[int, Predictor]
    seed: int


def suggest_k(X: ArrayLike, random_state: Any = 0, *, continuous: ArrayLike | None = None) -> Suggestion:
    """The number of natural groups where there are such, and otherwise the tidiest cut into 3 to 8 segments.

    `continuous` marks the columns that are not a category's indicators.
    """
    return _try_each_k(check_rows(X), None, MAX_K, continuous, random_state).suggestion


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

    `fit(rows, k)` returns anything with `predict`. By default it is k-means, and the suggestion is `suggest_k`'s.
    """
    X, max_k = check_rows(X), check_integer("max_k", max_k, least=2)
    step = partial(report, callback, "Comparing numbers of segments")
    step(0, max_k + 1)
    suggestion, candidates, models, seed = _try_each_k(X, fit, max_k, continuous, random_state)
    rows = even_rows(len(X), CURVE_ROWS, np.random.default_rng(seed))
    judged = X[rows]
    labels = np.array([model.predict(judged) for model in models.values()], dtype=np.int16)
    errors = np.array([sse(judged, partition) for partition in labels])
    stability = []
    for k, partition in zip(models, labels, strict=True):
        stability.append(stability_at(judged, partition, k, fit or quick_kmeans, n_refits, seed))
        step(k, len(models) + 1)
    gap, gap_error = gap_statistic(judged, errors, fit, min(len(X), SAMPLE_ROWS), seed)
    step(len(models) + 1, len(models) + 1)
    return KEvidence(
        k=suggestion.k,
        reason=suggestion.reason,
        structure=suggestion.structure,
        ks=np.array(list(models)),
        unexplained=errors / (errors[0] or 1.0),
        silhouette=np.array([candidate.silhouette for candidate in candidates]),
        davies_bouldin=np.array([_davies_bouldin(judged, partition) for partition in labels]),
        gap=gap,
        gap_error=gap_error,
        stability=np.array([np.nanmean(scores) if len(scores) else np.nan for scores in stability]),
        weakest=np.array([np.nanmin(scores) if len(scores) else np.nan for scores in stability]),
        rows=rows,
        labels=labels,
        n_rows=len(X),
    )


def _try_each_k(X: Floats, fit: FitAt | None, max_k: int, continuous: ArrayLike | None, random_state: Any) -> _Trial:
    structure = assess_structure(X, continuous, random_state)
    rng = check_seed(random_state)
    sample = draw_sample(X, SAMPLE_ROWS, rng)
    seed = random_state if isinstance(random_state, int) else int(rng.integers(2**31))
    rows = X[sample.rows]
    if fit is None:
        models = fit_range(rows, sample.weights, None, max_k, seed)
        # The likely answers get the full search, so that they are judged as `KMeans` will make them.
        for k in range(2, min(MOST, len(models)) + 1):
            models[k] = KMeans(k, random_state=seed).fit(rows, sample_weight=sample.weights)
    else:  # another method may take no weights
        models = fit_range(X[even_rows(len(X), REFIT_ROWS, rng)], None, fit, max_k, seed)
    candidates = judge_partitions(rows, sample.weights, {k: m.predict(rows) for k, m in models.items()}, seed)

    def is_stable(k: int) -> bool:
        some = X[even_rows(len(X), SAMPLE_ROWS, np.random.default_rng(seed))]
        scores = stability_at(some, models[k].predict(some), k, fit or quick_kmeans, _QUICK_REFITS, seed)
        return bool(len(scores) and np.nanmin(scores) >= GRADES["stable"])

    n_distinct = len(distinct_rows(rows, MOST + 1))
    if n_distinct == 1:
        k, reason = 1, "All rows are alike, so there is nothing to part."
    elif n_distinct == 2 or n_distinct <= min(MOST, max_k, len(X) // 3):
        k, reason = n_distinct, f"There are only {n_distinct} distinct rows, so each gets a segment."
    else:
        spread = rows.var(axis=0)
        measured = float(spread[measured_columns(rows, continuous)].sum() / spread.sum())
        k, reason = pick_k(candidates, structure, measured, is_stable)
    if len(rows) < len(X):
        reason += f" Judged on a sample of {len(rows):,} of the {len(X):,} rows."
    return _Trial(Suggestion(k, reason, structure, max(models)), candidates, models, seed)


def _davies_bouldin(X: Floats, labels: np.ndarray) -> float:
    return davies_bouldin_score(X, labels) if 1 < len(np.unique(labels[labels >= 0])) < len(X) else np.nan
