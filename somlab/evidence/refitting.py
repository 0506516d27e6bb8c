"""How to fit a partition again: on resampled rows for its stability, and with other numbers of segments."""

import zlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from somlab.arrays import Floats, Ints
from somlab.classes.mixture import Mixture
from somlab.cluster.kmeans import KMeans
from somlab.core.matching import match_labels
from somlab.core.partition import Partition
from somlab.core.placement import Placement
from somlab.errors import InputError
from somlab.evidence.bootstrap import Refit
from somlab.evidence.borders import MOST_CLASSES
from somlab.evidence.choice import measure_curves
from somlab.evidence.curves import KEvidence
from somlab.evidence.findings import MAX_K
from somlab.evidence.learning import suggestion
from somlab.evidence.narrowing import for_refits
from somlab.evidence.stability import Stability, segment_stability
from somlab.kernels.nearest import nearest
from somlab.progress import ProgressCallback
from somlab.sampling import even_rows
from somlab.segments.methods import METHODS, new_clusterer
from somlab.som import SOM, SOMClustering

_SLOW_REFIT_ROWS = 2_500  # Ward and HDBSCAN take time with the square of the rows
_CLASS_REFIT_ROWS = 3_000  # all that a search for classes looks at
_CLASS_CURVE_REFITS = 3  # for each of ten numbers of classes, so that the curve comes in a few seconds
_SLOW_REFITS = 10  # for a method that takes a tenth of a second or more. They settle a score to about 0.03


class _Predictor(NamedTuple):
    predict: Callable[[Floats], Ints]


def unfitted(partition: Partition, k: int) -> Any:
    """A clusterer of the partition's kind for `k` clusters, or None if it is mere labels.

    A cut of the map trains a map of its own, since the map is part of what may come out otherwise.
    """
    placement, fitted = partition.placement, partition.learned.predictor
    if isinstance(fitted, Mixture):
        clusterer = clone(partition.estimator or new_clusterer("classes", k, placement))
        # It starts from the partition too, or a refit would test the luck of the search, and not the rows.
        return clusterer.set_params(n_clusters=k, start=fitted if k == fitted.n_clusters else None)
    if partition.method in METHODS:
        return new_clusterer(partition.method, k, placement)
    given = partition.estimator if partition.estimator is not None else partition.clusterer
    if given is None:
        return None
    clusterer = clone(given, safe=False)
    if isinstance(clusterer, SOMClustering) and clusterer.som is None:
        clusterer.som = clone(placement.som)
    sizes = [name for name in ("n_clusters", "n_components") if getattr(clusterer, name, None) is not None]
    if sizes and k != len(partition.learned.segment_of):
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


def curves(placement: Placement, partition: Partition | None, progress: ProgressCallback | None) -> KEvidence:
    """The evidence on each k, for the partition's method or else for k-means."""
    fit, rows, most, n_refits = None, placement.gapped[placement.placed_rows], MAX_K, _SLOW_REFITS
    if partition is not None:
        one, other = (unfitted(partition, k) for k in (2, 3))
        if repr(one) == repr(other):
            raise InputError(f"{partition.key!r} has no number of segments to choose.")
        fit, rows = partial(_fit_at, partition, {}), _rows_for_refits(placement, one)
        if _is_of_classes(partition):
            most, n_refits = MOST_CLASSES, _CLASS_CURVE_REFITS
    placed, suggested = placement.placed_rows, suggestion(placement)
    complete = placement.matrix[placed]
    found = measure_curves(rows, complete, fit, suggested, most, n_refits, placement.seed, progress)
    return replace(found, rows=np.flatnonzero(placement.placed)[found.rows])


def _fit_at(partition: Partition, maps: dict[int, SOM], X: Floats, k: int) -> Any:
    """Every k gets the same resamples, so `maps` keeps the one that was trained on each."""
    clusterer = unfitted(partition, k)
    if _is_of_classes(partition):
        X = X[even_rows(len(X), _CLASS_REFIT_ROWS, partition.placement.seed)]
    if not isinstance(clusterer, SOMClustering):
        return fit_predictor(clusterer, X)
    checksum = zlib.crc32(np.ascontiguousarray(X).data)
    clusterer.set_params(som=maps.get(checksum, clusterer.som)).fit(X)
    maps[checksum] = clusterer.som_
    return clusterer


def stability(partition: Partition, progress: ProgressCallback | None) -> Stability | None:
    placement, segment_of = partition.placement, partition.learned.segment_of
    is_merged = len(set(segment_of.tolist())) < len(segment_of)
    clusterer = unfitted(partition, len(segment_of) if is_merged else max(len(segment_of), partition.n_segments))
    placed = placement.placed_rows
    X, weights = _rows_for_refits(placement, clusterer), placement.row_weights
    if clusterer is None or len(X) < len(segment_of):
        return None
    options: dict[str, Any] = {"weights": None if weights is None else weights[placed], "random_state": placement.seed}
    if not partition.learned.can_predict:
        options["max_rows"] = _SLOW_REFIT_ROWS
    elif _is_of_classes(partition):
        options |= {"max_rows": _CLASS_REFIT_ROWS, "n_refits": _SLOW_REFITS}
    elif isinstance(clusterer, SOMClustering):
        options["n_refits"] = _SLOW_REFITS
    refit: Refit = partial(fit_predictor, clusterer)
    if is_merged:
        refit = _merging(refit, X, partition.clusters[placed], segment_of)
    try:
        labels = partition.labels[placed]
        return segment_stability(X, labels, refit, n_segments=partition.n_segments, **options, callback=progress)
    except InputError:  # a scored table may have too few distinct rows to make the model's segments
        return None


def _is_of_classes(partition: Partition) -> bool:
    return isinstance(partition.learned.predictor, Mixture)


def _rows_for_refits(placement: Placement, clusterer: Any) -> Floats:
    """The placed rows, as `clusterer` takes them or on their leading components."""
    X = placement.rows_for(clusterer)[placement.placed_rows]
    if not _ignores_rotation(clusterer):
        return X
    return placement.remember(("rows for refits", clusterer.missing), lambda: for_refits(X, placement.seed))


def _ignores_rotation(clusterer: Any) -> bool:
    """Whether it finds the same segments along other axes. Given starting points would not fit those."""
    if isinstance(clusterer, SOMClustering):
        som = clusterer.som
        return som is not None and som.metric == "euclidean" and isinstance(som.init, str)
    return isinstance(clusterer, KMeans) and isinstance(clusterer.init, str)


def _merging(refit: Refit, X: Floats, clusters: Ints, segment_of: Ints) -> Refit:
    """A refit in which the clusters that the user merged are merged too."""
    step = len(clusters) // 5_000 + 1

    def merged_refit(drawn: Floats) -> _Predictor:
        fitted = refit(drawn)
        twins = match_labels(clusters[::step], fitted.predict(X[::step]), len(segment_of))
        merged = np.append([segment_of[twin] if twin < len(segment_of) else twin for twin in twins], -1)
        return _Predictor(lambda rows: merged[np.minimum(fitted.predict(rows), len(twins))])

    return merged_refit
