"""One partition for each k worth considering, on a sample of the rows."""

from dataclasses import dataclass

import numpy as np

from somlab.arrays import Floats, Ints, Mask
from somlab.cluster.indices import silhouette_samples
from somlab.sampling import Sample, draw_sample

SILHOUETTE_ROWS = 1500  # its time grows with their square, and it is taken for every k

_LEAST_HALF = 0.03  # of the rows, in the smaller of two segments
_LEAST_KEPT = 0.93  # of the rows, in segments that are more than strays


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

    @property
    def is_usable(self) -> bool:
        """Neither a few outliers against the rest, nor a k so large that it crumbles the rows into strays."""
        is_a_cut = self.n_segments > 2 or (self.n_segments == 2 and self.shares.min() >= _LEAST_HALF)
        is_whole = self.k <= self.n_segments + 1 or self.shares.sum() >= _LEAST_KEPT
        return bool(is_a_cut and is_whole and np.isfinite(self.silhouette))


def sizable_segments(labels: Ints) -> Mask:
    """Which segments hold more than a few stray rows."""
    return np.bincount(labels[labels >= 0], minlength=1) >= np.clip(len(labels) // 30, 2, 10)


def judge_partitions(X: Floats, weights: Floats, partitions: dict[int, Ints], seed: int) -> list[Candidate]:
    """Each partition's silhouette, all on the same rows. An outlier against the rest would otherwise score best."""
    scored = draw_sample(X, SILHOUETTE_ROWS, np.random.default_rng(seed))
    scored = Sample(scored.rows, scored.weights * weights[scored.rows])
    candidates = []
    for k, labels in partitions.items():
        sizable = sizable_segments(labels)
        counted = (labels >= 0) & sizable[labels]
        shares = np.bincount(labels[counted], weights[counted], len(sizable))[sizable] / weights.sum()
        rows, row_weights = scored.rows[counted[scored.rows]], scored.weights[counted[scored.rows]]
        silhouette = np.nan
        if len(np.unique(labels[rows])) > 1:
            # Strays count as zero, as lone rows do, so that cutting rows off is no way to a better score.
            silhouette = float(silhouette_samples(X[rows], labels[rows]) @ row_weights / scored.weights.sum())
        candidates.append(Candidate(k, shares, silhouette))
    return candidates
