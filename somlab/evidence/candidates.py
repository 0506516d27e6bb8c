"""One partition for each k worth considering, on a sample of the rows."""

from dataclasses import dataclass

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.cluster.indices import silhouette_samples
from somlab.sampling import Sample, draw_sample

SILHOUETTE_ROWS = 1500


@dataclass(frozen=True, eq=False)
class Candidate:
    """A partition, judged without the segments that hold only a few stray rows."""

    k: int
    shares: Floats
    """The share of the rows in each segment that is more than strays."""
    silhouette: float
    """NaN if there are not two such segments."""

    @property
    def n_segments(self) -> int:
        return len(self.shares)


def judge_partitions(X: Floats, weights: Floats, partitions: dict[int, Ints], seed: int) -> list[Candidate]:
    """Each partition's silhouette, all on the same rows. An outlier against the rest would otherwise score best."""
    scored = draw_sample(X, SILHOUETTE_ROWS, np.random.default_rng(seed))
    scored = Sample(scored.rows, scored.weights * weights[scored.rows])
    least = int(np.clip(len(X) // 30, 2, 10))
    candidates = []
    for k, labels in partitions.items():
        sizable = np.bincount(labels[labels >= 0], minlength=1) >= least
        counted = (labels >= 0) & sizable[labels]
        shares = np.bincount(labels[counted], weights[counted], len(sizable))[sizable] / weights.sum()
        rows, row_weights = scored.rows[counted[scored.rows]], scored.weights[counted[scored.rows]]
        silhouette = np.nan
        if len(np.unique(labels[rows])) > 1:
            # Strays count as zero, as lone rows do, so that cutting rows off is no way to a better score.
            silhouette = float(silhouette_samples(X[rows], labels[rows]) @ row_weights / scored.weights.sum())
        candidates.append(Candidate(k, shares, silhouette))
    return candidates
