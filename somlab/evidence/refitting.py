"""How to fit a partition again on resampled rows, for its stability."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from somlab.arrays import Floats, Ints
from somlab.core.matching import match_labels
from somlab.core.partition import Partition
from somlab.errors import InputError
from somlab.evidence.stability import Stability, segment_stability
from somlab.kernels.nearest import nearest
from somlab.progress import ProgressCallback
from somlab.segments.methods import METHODS
from somlab.som import SOMClustering

_SLOW_REFIT_ROWS = 2_500  # Ward and HDBSCAN take time with the square of the rows


class _Predictor(NamedTuple):
    predict: Callable[[Floats], Ints]


def recipe(partition: Partition, k: int, seed: int) -> Any:
    """An unfitted clusterer of the partition's kind for `k` clusters, or None if it is mere labels.

    A cut of the map trains a map of its own, since the map is part of what may come out otherwise.
    """
    learned, som = partition.segmentation, clone(partition.placement.som)
    if learned.method in METHODS:
        return METHODS[learned.method].build(k, som, seed)
    given = partition.recipe if partition.recipe is not None else learned.clusterer
    if given is None:
        return None
    clusterer = clone(given, safe=False)
    if isinstance(clusterer, SOMClustering) and clusterer.som is None:
        clusterer.som = som
    sizes = [name for name in ("n_clusters", "n_components") if getattr(clusterer, name, None) is not None]
    if sizes and k != len(learned.segment_of):
        setattr(clusterer, sizes[0], k)
    return clusterer


def fit_predictor(clusterer: Any, X: Floats) -> Any:
    """Fit a copy. One that cannot predict gives a new row the label of the nearest row that it saw."""
    fitted = clone(clusterer, safe=False)
    if hasattr(fitted, "predict"):
        fitted.fit(X)
        return fitted
    labels = np.asarray(fitted.fit_predict(X) if hasattr(fitted, "fit_predict") else fitted.fit(X).labels_)
    return _Predictor(lambda rows: labels[nearest(rows, X)[0]])


def fitter(partition: Partition, seed: int) -> Callable[[Floats, int], Any]:
    """From rows and a k to a predictor, by the partition's method."""
    one, other = (recipe(partition, k, seed) for k in (2, 3))
    if repr(one) == repr(other):
        raise InputError(f"{partition.key!r} has no number of segments to choose.")
    return lambda X, k: fit_predictor(recipe(partition, k, seed), X)


def stability(partition: Partition, seed: int, progress: ProgressCallback | None) -> Stability | None:
    refit, X = _refitter(partition, seed), partition.placement.matrix
    if refit is None or len(X) < len(partition.segmentation.segment_of):
        return None
    options = {"n_segments": partition.n_segments, "random_state": seed}
    if not partition.segmentation.can_predict:
        options["max_rows"] = _SLOW_REFIT_ROWS
    try:
        return segment_stability(X, partition.labels, refit, **options, callback=progress)
    except InputError:  # a scored table may have too few distinct rows to make the model's segments
        return None


def _refitter(partition: Partition, seed: int) -> Callable[[Floats], Any] | None:
    """From resampled rows to a predictor of segments. Clusters that the user merged are merged in it too."""
    segment_of = partition.segmentation.segment_of
    clusterer = recipe(partition, len(segment_of), seed)
    if clusterer is None:
        return None
    if np.array_equal(segment_of, np.arange(len(segment_of))):
        return lambda X: fit_predictor(clusterer, X)
    step = len(partition.clusters) // 5_000 + 1
    probe, known = partition.placement.matrix[::step], partition.clusters[::step]

    def refit(X: Floats) -> _Predictor:
        fitted = fit_predictor(clusterer, X)
        twins = match_labels(known, fitted.predict(probe), len(segment_of))
        merged = np.append([segment_of[twin] if twin < len(segment_of) else twin for twin in twins], -1)
        return _Predictor(lambda rows: merged[np.minimum(fitted.predict(rows), len(twins))])

    return refit
