"""Fitting again on resampled rows: behind the stability of a partition, and of each k."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.cluster.validation import check_integer, check_seed
from somlab.errors import InputError
from somlab.progress import ProgressCallback, Reporter
from somlab.sampling import even_rows

REFIT_ROWS = 10_000  # what is stable in this many rows is more so in the whole table
N_REFITS = 20  # they settle a score to about 0.02


class Predictor(Protocol):
    def predict(self, X: Floats, /) -> Any: ...


Refit = Callable[[Floats], Predictor]
"""Fits a method afresh to the rows that it is given."""


class Bootstrap(NamedTuple):
    """How each refit labels the same rows."""

    rows: Ints
    """The rows that were labelled: all, or an even sample as large as each resample."""
    labels: Ints
    """(refits, rows)."""


def bootstrap(
    X: Floats,
    refit: Refit,
    n_refits: int = N_REFITS,
    *,
    max_rows: int = REFIT_ROWS,
    weights: Floats | None = None,
    random_state: Any = 0,
    callback: ProgressCallback | None = None,
) -> Bootstrap:
    """Refit on rows drawn with replacement, by their `weights`. The same seed gives every method the same resamples.

    A resample that the method refuses, such as one with fewer distinct rows than segments, labels all rows as noise.
    """
    rng, n_refits = check_seed(random_state), check_integer("n_refits", n_refits)
    rows = even_rows(len(X), max_rows, rng)
    labeled, size = X[rows], len(rows)
    labels = np.full((n_refits, size), -1, dtype=np.int32)
    report = Reporter("Refitting on resampled rows", callback)
    chances = None if weights is None else weights / weights.sum()
    for done in range(n_refits):
        drawn = X[np.sort(rng.choice(len(X), size, p=chances))]
        try:
            labels[done] = refit(drawn).predict(labeled)
        except InputError:
            if not (labels >= 0).any():
                refit(labeled)  # a refusal that resampling did not cause is the caller's to see
        report.step(done + 1, n_refits)
    return Bootstrap(rows, labels)
