"""Making a partition from a method, a clusterer or labels, with its colours and names."""

import inspect
import time
from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl
from sklearn.base import clone

from somlab import cluster
from somlab.arrays import Floats, Ints
from somlab.cluster.strata import rows_from_each
from somlab.core.contrast import contrast_segments
from somlab.core.matching import best_jaccard, match_labels
from somlab.core.partition import Partition
from somlab.core.placement import Placement, as_column
from somlab.errors import InputError
from somlab.model import Segmentation, SegmentSummary
from somlab.model.clusterers import can_store
from somlab.progress import ProgressCallback
from somlab.segments.methods import method_named
from somlab.segments.names import suggest_names
from somlab.segments.references import check_size
from somlab.som import SOMClustering
from somlab.table.encodings import as_levels

MAX_SEGMENTS = 500
_NAMING_ROWS = 30_000
_SAME_SEGMENT = 0.7
"""Two partitions' segments that overlap by this much (Jaccard) share a name."""


def check_k(k: Any) -> int:
    if not isinstance(k, Integral) or not 1 <= int(k) <= MAX_SEGMENTS:
        raise InputError(f"k must be a whole number from 1 to {MAX_SEGMENTS}, not {k!r}.")
    return int(k)


def from_method(
    placement: Placement, key: str, method: str, k: int, seed: int, callback: ProgressCallback | None = None
) -> Partition:
    title, build = method_named(method)
    check_size(method, placement.matrix.shape, check_k(k))
    partition = _fit(placement, key, build(k, placement.som, seed), callback)
    return replace(partition, segmentation=replace(partition.segmentation, title=title, method=method))


def from_clusterer(placement: Placement, key: str, recipe: Any) -> Partition:
    """Fit a copy of `recipe`. A `SOMClustering` with no map of its own cuts the study's."""
    clusterer = clone(recipe, safe=False)
    if isinstance(clusterer, SOMClustering) and clusterer.som is None:
        clusterer.som = placement.som
    return replace(_fit(placement, key, clusterer), recipe=recipe)


def from_labels(placement: Placement, key: str, labels: Any) -> tuple[Partition, list[str] | None]:
    """A partition, and the names that the labels bring. Gaps and -1 are noise."""
    n_rows = len(placement.cells)
    if not isinstance(labels, pl.Series):
        array = np.asarray(labels, dtype=object if isinstance(labels, list) else None)
        if array.ndim != 1:
            raise InputError(f"Give a clusterer, a column's name, or one label for each of the {n_rows:,} rows.")
        if array.dtype == object:
            # pandas leaves a gap among text as NaN or NA.
            labels = pl.Series([None if str(label) in ("nan", "<NA>") else label for label in array], strict=False)
        else:
            labels = pl.Series(array)
    if len(labels) != n_rows:
        raise InputError(f"There are {len(labels):,} labels for {n_rows:,} rows.")
    if labels.dtype.is_numeric():
        gaps = labels.cast(pl.Float64).fill_nan(-1).fill_null(-1) == -1
        labels = labels.set(gaps, None)
    else:
        labels = labels.cast(pl.String)
    names = as_levels(labels.drop_nulls().unique().sort()).to_list()
    clusters = (labels.rank("dense").cast(pl.Int64) - 1).fill_null(-1).to_numpy()
    just_numbers = names == [str(number) for number in range(len(names))]
    return _bare(placement, key, clusters, len(names)), None if just_numbers else names


def dress(partition: Partition, beside: Partition | None, names: list[str] | None = None) -> Partition:
    """Give the segments names and a summary, and the colours of their best matches in `beside`."""
    n_segments, labels = partition.n_segments, partition.labels
    colors = list(range(n_segments))
    if beside is not None:
        colors = match_labels(beside.labels, labels, n_segments, beside.colors).tolist()
    if names is None:
        taken = {}
        if beside is not None:
            overlaps = best_jaccard(labels, beside.labels, n_segments)
            twins = [segment for segment in range(n_segments) if overlaps[segment] >= _SAME_SEGMENT]
            taken = {twin: beside.names[beside.colors.index(colors[twin])] for twin in twins}
        names = suggested_names(partition, taken)
    dressed = replace(partition.segmentation, names=tuple(names), colors=tuple(colors), summary=partition.summarize())
    return replace(partition, segmentation=dressed)


def suggested_names(partition: Partition, given: Mapping[int, str]) -> list[str]:
    rows, preparation = rows_from_each(partition.groups, _NAMING_ROWS, least=100), partition.placement.preparation
    frame = partition.placement.table.frame[preparation.features][rows]
    features = (as_column(preparation.encodings[name], frame) for name in preparation.features)
    differences = contrast_segments(features, partition.labels[rows], partition.n_segments, medians=False)
    return suggest_names(differences, given)


def _fit(placement: Placement, key: str, clusterer: Any, callback: ProgressCallback | None = None) -> Partition:
    matrix, start = placement.matrix, time.perf_counter()
    reports = hasattr(clusterer, "fit") and "callback" in inspect.signature(clusterer.fit).parameters
    if isinstance(clusterer, SOMClustering) and clusterer.som is placement.som:
        cell_clusters = clusterer.fit(matrix, cells=placement.cells).cell_labels_
        clusters, learned = cell_clusters[placement.cells], {"cell_clusters": cell_clusters}
    elif hasattr(clusterer, "predict"):
        clusterer.fit(matrix, **({"callback": callback} if reports else {}))
        clusters = np.asarray(clusterer.predict(matrix))
        learned = {"clusterer": _storable(clusterer, matrix, clusters)}
    else:
        labels = clusterer.fit_predict(matrix) if hasattr(clusterer, "fit_predict") else clusterer.fit(matrix).labels_
        clusters, learned = np.asarray(labels), {}
    if clusters.dtype.kind not in "iu" or clusters.shape != placement.cells.shape:
        raise InputError(f"{type(clusterer).__name__} did not give each row a whole number as its label.")
    asked = getattr(clusterer, "n_clusters", None) or getattr(clusterer, "n_components", None)
    n_clusters = max(int(clusters.max()) + 1, asked if isinstance(asked, int) else 0)
    partition = _bare(placement, key, np.maximum(clusters.astype(np.intp), -1), n_clusters, **learned)
    return replace(partition, seconds=time.perf_counter() - start)


def _storable(clusterer: Any, matrix: Floats, clusters: Ints) -> Any:
    """Another library's clusterer that labels by the nearest centre becomes our k-means, which can be saved."""
    if can_store(clusterer) or not hasattr(clusterer, "cluster_centers_") or hasattr(clusterer, "predict_proba"):
        return clusterer
    if np.shape(clusterer.cluster_centers_)[1:] != matrix.shape[1:]:
        return clusterer
    twin = cluster.KMeans.from_centers(np.asarray(clusterer.cluster_centers_, dtype=np.float64))
    return twin if np.array_equal(twin.predict(matrix), clusters) else clusterer


def _bare(placement: Placement, key: str, clusters: Ints, n_clusters: int, **learned: Any) -> Partition:
    if n_clusters > MAX_SEGMENTS:
        raise InputError(f"{key!r} has {n_clusters:,} segments, and the limit is {MAX_SEGMENTS}.")
    numbers = np.arange(n_clusters)
    names, summary = tuple(map(str, numbers)), SegmentSummary(np.zeros_like(numbers))
    segmentation = Segmentation(key, key, None, numbers, names, tuple(range(n_clusters)), summary, **learned)
    return Partition(segmentation, placement, clusters)
