"""How good each partition is, by the same measures for all. Noise is left out of them."""

import math
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, NamedTuple, TypeVar

import numpy as np
import polars as pl

from somlab.arrays import Floats, Ints
from somlab.cluster import indices
from somlab.core.partition import Partition
from somlab.errors import InputError
from somlab.evidence.stability import Stability
from somlab.sampling import rows_from_each

SILHOUETTE_ROWS = 10_000
"""Silhouettes take time in the square of the rows, and a sample of this size gives their mean to about 0.01."""
INDEX_ROWS = 100_000
"""SSE and Davies-Bouldin need a copy of the rows with their gaps filled. A sample of this size is within 1%."""
_ROWS_FROM_EACH = 50  # so that a small segment is measured too
_SCHEMA: dict[str, Any] = {
    **{"key": str, "title": str, "segments": int, "noise": int, "smallest_segment": int},
    **dict.fromkeys(["sse", "silhouette", "davies_bouldin", "stability", "least_stability", "seconds"], float),
    **{"pieces": pl.List(pl.Int64), "silhouette_rows": int},
}

Result = TypeVar("Result")
StabilityOf = Callable[[Partition], Stability | None]


class Compactness(NamedTuple):
    sse: float
    """The sum of squared distances from the prepared rows to their segments' means."""
    davies_bouldin: float


class Silhouettes(NamedTuple):
    by_segment: list[Floats]
    """The silhouettes of each segment's rows, highest first."""
    mean: float
    n_rows: int
    """How many rows were measured. Past 10,000 they are a sample that holds rows of every segment."""


def measure_methods(partitions: Sequence[Partition], stability: StabilityOf | None = None) -> pl.DataFrame:
    """A row for each partition. A measure that has no meaning, such as one segment's silhouette, is null.

    `stability` gives a partition's refits. The table has the segments' mean overlap in them, and the least.
    """
    rows = []
    for partition, title in zip(partitions, distinct_titles(partitions), strict=True):
        filled, widths = partition.sizes > 0, silhouettes(partition)
        scores = _stability_scores(partition, stability)
        rows.append(
            {
                "key": partition.key,
                "title": title,
                "segments": int(filled.sum()),
                "noise": len(partition.labels) - int(partition.sizes.sum()),
                "smallest_segment": int(partition.sizes[filled].min()) if filled.any() else None,
                "sse": compactness(partition).sse,
                "silhouette": widths and widths.mean,
                "davies_bouldin": compactness(partition).davies_bouldin,
                "stability": float(scores.mean()) if len(scores) else None,
                "least_stability": float(scores.min()) if len(scores) else None,
                "seconds": partition.seconds,
                "pieces": pieces(partition).tolist(),
                "silhouette_rows": widths and widths.n_rows,
            }
        )
    return pl.DataFrame(rows, schema=_SCHEMA).fill_nan(None)


def distinct_titles(partitions: Sequence[Partition]) -> list[str]:
    """The titles. Those that are alike get their k after them, or if need be their key."""
    titles = [one.title for one in partitions]
    for suffixes in ([f"k = {one.n_segments}" for one in partitions], [one.key for one in partitions]):
        titles = [
            f"{one.title} ({suffix})" if titles.count(title) > 1 else title
            for one, title, suffix in zip(partitions, titles, suffixes, strict=True)
        ]
    return titles


def _remembered(measure: Callable[[Partition], Result]) -> Callable[[Partition], Result]:
    @wraps(measure)
    def recall(partition: Partition) -> Result:
        return partition.memory.remember(measure, lambda: measure(partition))

    return recall


@_remembered
def compactness(partition: Partition) -> Compactness:
    if not partition.sizes.any():
        return Compactness(math.nan, math.nan)
    matrix, labels, weights = _sample(partition, INDEX_ROWS)
    davies_bouldin = indices.davies_bouldin_score(matrix, labels) if _has_rivals(partition) else math.nan
    return Compactness(indices.sse(matrix, labels, weights), davies_bouldin)


@_remembered
def silhouettes(partition: Partition) -> Silhouettes | None:
    """None unless there are two segments or more, and more rows than segments."""
    if not _has_rivals(partition):
        return None
    matrix, labels, weights = _sample(partition, SILHOUETTE_ROWS)
    values = indices.silhouette_samples(matrix, labels)
    by_segment = [-np.sort(-values[labels == segment]) for segment in range(partition.n_segments)]
    return Silhouettes(by_segment, float(np.average(values, weights=weights)), len(labels))


def pieces(partition: Partition) -> Ints:
    """For each segment, in how many connected areas of the map it leads. Areas without rows do not count."""
    leading, placement = partition.leading_segments, partition.placement
    counted = (placement.hits > 0) & (leading >= 0)
    _, one_cell_each = np.unique(placement.map.grid_.pieces(leading)[counted], return_index=True)
    return np.bincount(leading[counted][one_cell_each], minlength=partition.n_segments)


def _stability_scores(partition: Partition, stability: StabilityOf | None) -> Floats:
    try:
        refits = stability(partition) if stability and partition.sizes.any() else None
    except InputError:  # a scored table can have too few rows to fit again
        refits = None
    return np.array([]) if refits is None else refits.scores[np.isfinite(refits.scores)]


def _has_rivals(partition: Partition) -> bool:
    return bool(1 < np.count_nonzero(partition.sizes) < partition.sizes.sum())


def _sample(partition: Partition, size: int) -> tuple[Floats, Ints, Floats]:
    """Up to `size` prepared rows that are not noise, their labels, and the weight that each stands for."""
    placement, members = partition.placement, np.flatnonzero(partition.labels >= 0)
    rows = members[rows_from_each(partition.labels[members], size, _ROWS_FROM_EACH, placement.seed)]
    labels, weights = partition.labels[rows], 1 if placement.row_weights is None else placement.row_weights[rows]
    return placement.complete(rows), labels, weights * partition.sizes[labels] / np.bincount(labels)[labels]
