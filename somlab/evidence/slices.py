"""How many slices to make of one cloud: the most that come back when the rows are resampled."""

from collections.abc import Callable

import numpy as np

from somlab.arrays import Floats
from somlab.cluster.kmeans import KMeans
from somlab.core.memory import Memory
from somlab.evidence.candidates import sizable_segments
from somlab.evidence.curves import stability_at
from somlab.evidence.narrowing import for_refits
from somlab.evidence.structure import Structure

MOST_SLICES = 8
"""People can work with up to this many segments, where the rows do not dictate a number."""

_USUAL_SLICES = 6  # more are offered, but seldom acted on
_STABLE_ENOUGH = 0.8  # a little over the grade of "stable", since the best of several noisy scores flatters
_FIRST_REFITS, _MORE_REFITS, _HOPELESS = 4, 8, 0.6  # a k that starts this badly is given up


class Slices:
    """k-means on some rows, for any k. `fit(k)` and `scores(k)` are worked out once, when they are asked for."""

    def __init__(self, X: Floats, seed: int) -> None:
        self._whole_rows, self._rows, self._seed, self._memory = X, for_refits(X, seed), seed, Memory()

    def fit(self, k: int) -> KMeans:
        return self._memory.remember(("fit", k), lambda: self._kmeans(self._whole_rows, k))

    def scores(self, k: int) -> Floats:
        return self._memory.remember(("scores", k), lambda: self._scores(k))

    def weakest(self, k: int) -> float:
        return float(self.scores(k).min())

    def _kmeans(self, rows: Floats, k: int) -> KMeans:
        return KMeans(k, missing="skip", random_state=self._seed).fit(rows)

    def _scores(self, k: int) -> Floats:
        """Each segment's stability. A few strays count as no segment."""
        labels = self.fit(k).labels_
        counted = sizable_segments(labels)
        if counted.sum() < 2:
            return np.zeros(1)
        first = stability_at(self._rows, labels, k, self._kmeans, _FIRST_REFITS, self._seed)[counted]
        if first.min() < _HOPELESS:
            return first
        more = stability_at(self._rows, labels, k, self._kmeans, _MORE_REFITS, self._seed + 1)[counted]
        return np.average([first, more], axis=0, weights=[_FIRST_REFITS, _MORE_REFITS])


def most_stable(weakest_at: Callable[[int], float], most: int, structure: Structure) -> tuple[int, str]:
    """Any number of slices of a cloud is as true as another, so take the most that come back on resampled rows."""
    tried = range(min(_USUAL_SLICES, most), 1, -1)
    if k := next((k for k in tried if weakest_at(k) >= _STABLE_ENOUGH), None):
        ending = f"With {k} segments, every one comes back when the rows are resampled."
    else:
        k = max(tried[:-1], key=weakest_at, default=2)
        ending = f"No cut comes back reliably on resampled rows, and {k} segments come closest."
    if structure.n_groups > 1:
        return k, f"The {structure.n_groups} natural groups leave much unsaid, so they dictate no number. {ending}"
    return k, f"The rows dictate no number. {ending}"


def stable_ks(weakest_at: Callable[[int], float], most: int) -> tuple[int, ...]:
    return tuple(k for k in range(2, min(MOST_SLICES, most) + 1) if weakest_at(k) >= _STABLE_ENOUGH)
