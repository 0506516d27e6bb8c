"""Whether each segment comes back when the method is fitted to resampled rows (Hennig 2007)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from somlab.arrays import Floats
from somlab.core.matching import best_jaccard
from somlab.errors import InputError
from somlab.evidence.bootstrap import N_REFITS, REFIT_ROWS, Refit, bootstrap
from somlab.phrases import count
from somlab.progress import ProgressCallback

GRADES = {"very stable": 0.85, "stable": 0.75, "doubtful": 0.6, "not to be trusted": 0.0}
"""The least mean overlap for each verdict."""
ROWS_PER_SEGMENT = 100  # in a resample. With fewer, a segment would score low for its size alone
MAX_ROWS = 100_000  # twenty refits on more would take longer than the analysis


@dataclass(frozen=True, eq=False)
class Stability:
    """Each segment's overlap (shared rows over rows in either) with its best match in each refit."""

    overlaps: Floats
    """(refits, segments). NaN for a segment with no rows."""
    note: str
    """How it was measured."""

    @property
    def scores(self) -> Floats:
        """Each segment's mean overlap, from 0 to 1."""
        return self.overlaps.mean(axis=0)

    @property
    def verdicts(self) -> tuple[str, ...]:
        return tuple(grade(score) for score in self.scores)

    @property
    def sentence(self) -> str:
        scores = self.scores[np.isfinite(self.scores)]
        if not len(scores):
            return "There is no segment to judge."
        shaky = int((scores < GRADES["stable"]).sum())
        if not shaky:
            return "All segments come back when the rows are resampled."
        verb = "changes" if shaky == 1 else "change"
        return f"{shaky} of {count(len(scores), 'segment')} {verb} markedly when the rows are resampled."

    def __repr__(self) -> str:
        return f"<Stability {self.scores.round(2).tolist()}: {self.sentence}>"


def grade(score: float) -> str:
    return next((verdict for verdict, least in GRADES.items() if score >= least), "too few rows to tell")


def segment_stability(
    X: ArrayLike,
    labels: ArrayLike,
    refit: Refit,
    n_refits: int = N_REFITS,
    *,
    n_segments: int = 0,
    max_rows: int = MAX_ROWS,
    weights: Floats | None = None,
    random_state: Any = 0,
    callback: ProgressCallback | None = None,
) -> Stability:
    """Refit on bootstrap resamples, and see how well each segment of `labels` is found again.

    Parameters
    ----------
    X : array of shape (n_rows, n_features)
    labels : array of int
        Each row's segment, or -1 for noise.
    refit : callable
        ``refit(rows)`` fits the method afresh, and returns anything with `predict`.
    n_refits : int, default 20
    n_segments : int, optional
        Give it if the last segments may have no rows.
    max_rows : int, default 100,000
        A large table is resampled to 10,000 rows, or up to this many where its smallest segment needs them.
    weights : array, optional
        The rows' chances of being drawn.
    random_state : int, Generator or None, default 0
    callback : callable, optional
        Called after each refit. If it returns True, `Stopped` is raised.

    Examples
    --------
    >>> import somlab
    >>> X, groups = somlab.datasets.make_blobs(n_rows=400, n_groups=4)
    >>> segment_stability(X, groups, lambda rows: somlab.KMeans(4).fit(rows)).sentence
    'All segments come back when the rows are resampled.'
    """
    X, labels = np.ascontiguousarray(X, dtype=float), np.asarray(labels)
    if labels.shape != (len(X),) or labels.dtype.kind not in "iu":
        raise InputError(f"labels must hold one whole number for each of the {count(len(X), 'row')}.")
    sizes = np.bincount(labels[labels >= 0], minlength=n_segments)
    needed = ROWS_PER_SEGMENT * len(X) // sizes[sizes > 0].min(initial=len(X))
    size = min(max(int(needed), REFIT_ROWS), max_rows)
    rows, refits = bootstrap(
        X, refit, n_refits, max_rows=size, weights=weights, random_state=random_state, callback=callback
    )
    overlaps = np.array([best_jaccard(labels[rows], again, len(sizes)) for again in refits])
    drawn = "the rows" if len(rows) == len(X) else f"{len(rows):,} of the {len(X):,} rows"
    return Stability(overlaps, f"Mean overlap over {count(n_refits, 'refit')} on {drawn}, drawn with replacement.")
