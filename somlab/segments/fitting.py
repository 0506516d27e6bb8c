"""Making a partition from a method, a clusterer or labels."""

import inspect
import time
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from sklearn.base import clone

from somlab import cluster, privacy
from somlab.arrays import Floats, Ints
from somlab.classes.estimator import LatentClasses, PreparedClasses
from somlab.core.partition import Partition
from somlab.core.placement import Placement
from somlab.errors import InputError
from somlab.kernels.block import weigh_labels
from somlab.model import LearnedPartition, Segment, SegmentSummary
from somlab.model.clusterers import can_store
from somlab.progress import ProgressCallback
from somlab.sampling import rows_by_content
from somlab.segments.limits import MOST_SEGMENTS, check_k, check_size
from somlab.segments.methods import method_named, new_clusterer
from somlab.som import SOMClustering
from somlab.table.reading.cells import as_text

_MOST_REORDERED = 4_000_000  # values. More take long to copy, and seldom have two near-equal cuts


def from_method(
    placement: Placement, key: str, method: str, k: int, callback: ProgressCallback | None = None, known: Any = None
) -> Partition:
    """`known` is the method's fit to a sample, which the fit to all rows then starts from."""
    title = method_named(method).title
    check_size(method, placement.gapped.shape, check_k(k))
    clusterer = new_clusterer(method, k, placement)
    if isinstance(clusterer, SOMClustering):
        clusterer.som = placement.som
    elif isinstance(clusterer, PreparedClasses):
        clusterer.start = known
    elif known is not None:
        settled = clone(clusterer).set_params(init=known.cluster_centers_).fit(placement.gapped)
        sizes = weigh_labels(settled.labels_, None, k)
        clusterer.init = settled.cluster_centers_[np.argsort(-sizes, kind="stable")]
    partition = _fit(placement, key, clusterer, callback)
    return replace(partition, learned=replace(partition.learned, title=title, method=method))


def from_clusterer(placement: Placement, key: str, estimator: Any) -> Partition:
    """Fit a copy of `estimator`. A `SOMClustering` with no map of its own cuts the study's."""
    if isinstance(estimator, LatentClasses):  # it would take the prepared rows for a table, and prepare them again
        estimator = PreparedClasses(features=placement.preparation.places, **estimator.get_params())
    clusterer = clone(estimator, safe=False)
    if isinstance(clusterer, SOMClustering) and clusterer.som is None:
        clusterer.som = placement.som
    return replace(_fit(placement, key, clusterer), estimator=estimator)


def from_labels(placement: Placement, key: str, labels: Any, named: bool = False) -> Partition:
    """Gaps and -1 are noise. The labels name the segments, unless they are 0, 1, 2... and not known to be `named`."""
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
    names = as_text(labels.drop_nulls().unique().sort()).to_list()
    clusters = (labels.rank("dense").cast(pl.Int64) - 1).fill_null(-1).to_numpy()
    partition = _unnamed(placement, key, clusters, len(names))
    if not named and names == [str(number) for number in range(len(names))]:
        return partition
    segments = tuple(Segment(name, color, named_by_user=True) for color, name in enumerate(names))
    return replace(partition, learned=replace(partition.learned, segments=segments))


def _fit(placement: Placement, key: str, clusterer: Any, callback: ProgressCallback | None = None) -> Partition:
    start = time.perf_counter()
    if isinstance(clusterer, SOMClustering) and clusterer.som is placement.som:
        clusterer.fit(placement.gapped, sample_weight=placement.row_weights, cells=placement.cells)
        clusters, learned = clusterer.cell_labels_[placement.cells], {"cell_clusters": clusterer.cell_labels_}
    else:
        clusters = _fit_placed_rows(placement, clusterer, callback)
        learned = {}
        if hasattr(clusterer, "predict"):
            learned["predictor"], clusters = _shareable(placement, _storable(placement, clusterer, clusters), clusters)
    asked = getattr(clusterer, "n_clusters", None) or getattr(clusterer, "n_components", None)
    n_clusters = max(int(clusters.max()) + 1, asked if isinstance(asked, int) else 0)
    partition = _unnamed(placement, key, np.where(placement.placed, clusters, -1), n_clusters, **learned)
    return replace(partition, seconds=time.perf_counter() - start)


def _fit_placed_rows(placement: Placement, clusterer: Any, callback: ProgressCallback | None) -> Ints:
    """Fit `clusterer`, with the weights and the callback if it takes them, and give each row's cluster."""
    placed = placement.placed_rows
    rows = placement.rows_for(clusterer)[placed]
    fit = clusterer.fit if hasattr(clusterer, "fit") else clusterer.fit_predict
    offered: dict[str, Any] = {"callback": callback, "sample_weight": placement.weights_of(placed)}
    taken = {
        name: one for name, one in offered.items() if one is not None and name in inspect.signature(fit).parameters
    }
    if hasattr(clusterer, "predict"):
        if isinstance(clusterer, cluster.KMeans) and not clusterer.trace and rows.size <= _MOST_REORDERED:
            _fit_in_order_of_content(clusterer, rows, placement.seed, **taken)
        else:
            fit(rows, **taken)
        found = np.asarray(clusterer.predict(rows))
    else:
        labels = clusterer.fit_predict(rows, **taken) if hasattr(clusterer, "fit_predict") else None
        found = np.asarray(fit(rows, **taken).labels_ if labels is None else labels)
    if found.dtype.kind not in "iu" or found.shape != (len(rows),):
        raise InputError(f"{type(clusterer).__name__} did not give each row a whole number as its label.")
    clusters = np.full(len(placement.cells), -1)
    clusters[placed] = np.maximum(found.astype(np.intp), -1)
    return clusters


def _fit_in_order_of_content(kmeans: Any, rows: Floats, seed: int, **options: Any) -> None:
    """Its starts would otherwise depend on the rows' order, and with them the choice between two near-equal cuts."""
    order = rows_by_content(rows, len(rows), seed)
    if "sample_weight" in options:
        options["sample_weight"] = options["sample_weight"][order]
    kmeans.fit(rows[order], **options)
    kmeans.labels_[order] = kmeans.labels_.copy()


def _storable(placement: Placement, clusterer: Any, clusters: Ints) -> Any:
    """Another library's clusterer that labels by the nearest centre becomes our k-means, which can be saved."""
    if isinstance(clusterer, PreparedClasses):
        return clusterer.mixture_
    if can_store(clusterer) or not hasattr(clusterer, "cluster_centers_") or hasattr(clusterer, "predict_proba"):
        return clusterer
    if np.shape(clusterer.cluster_centers_)[1:] != placement.gapped.shape[1:]:
        return clusterer
    twin = cluster.KMeans.from_centers(np.asarray(clusterer.cluster_centers_, dtype=np.float64))
    return twin if np.array_equal(_predict(placement, twin), clusters) else clusterer


def _shareable(placement: Placement, clusterer: Any, clusters: Ints) -> tuple[Any, Ints]:
    """The clusterer with no centre that is a row, since a model keeps its centres, and the clusters that it gives."""
    kind = {"KMedoids": "medoid", "KMedians": "median"}.get(type(clusterer).__name__, "mean")
    name = next((name for name in ("cluster_centers_", "means_") if hasattr(clusterer, name)), None)
    if not name or not can_store(clusterer):
        return clusterer, clusters
    centers = privacy.without_lone_amounts(
        getattr(clusterer, name), placement.gapped, clusters, placement.preparation.continuous
    )
    if kind != "mean" or privacy.thin(np.bincount(clusters + 1)[1:]).any():
        centers = privacy.centers(centers, placement.matrix, clusters, kind)
    if np.array_equal(centers, getattr(clusterer, name)):
        return clusterer, clusters
    setattr(clusterer, name, centers)
    return clusterer, _predict(placement, clusterer)


def _predict(placement: Placement, clusterer: Any) -> Ints:
    return np.where(placement.placed, clusterer.predict(placement.rows_for(clusterer)), -1)


def _unnamed(placement: Placement, key: str, clusters: Ints, n_clusters: int, **learned: Any) -> Partition:
    if not isinstance(key, str) or not key:
        raise InputError(f"A partition's key must be text, not {key!r}.")
    if n_clusters > MOST_SEGMENTS:
        raise InputError(f"{key!r} has {n_clusters:,} segments, and the limit is {MOST_SEGMENTS}.")
    numbers = np.arange(n_clusters)
    segments = tuple(Segment(str(number), number) for number in range(n_clusters))
    summary = SegmentSummary(np.zeros_like(numbers), np.zeros(n_clusters))
    return Partition(LearnedPartition(key, key, None, numbers, segments, summary, **learned), placement, clusters)
