"""The part of a partition that a model keeps: how rows get their segments, and what the segments are called."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from somlab.arrays import Floats, Ints, Mask
from somlab.model.clusterers import LoadedKMeans


@dataclass(frozen=True, eq=False)
class SegmentSummary:
    """Rows by segment. It holds sums, so that segments can be merged and blocks of rows added."""

    sizes: Ints
    """The number of rows."""
    weights: Floats
    """Their weight, which is their number unless the rows are weighted."""
    totals: dict[str, Floats] = field(default_factory=dict)
    """Per column, (segments, 1 + width): the weight of the rows with a value, then their sum, or each level's."""

    def means(self, column: str) -> Floats:
        """(segments, width): the mean, or each level's share. NaN where a segment had no value."""
        counts, sums = self.totals[column][:, :1], self.totals[column][:, 1:]
        return sums / np.where(counts > 0, counts, np.nan)

    def regrouped(self, new_numbers: Ints, n_segments: int) -> "SegmentSummary":
        """Segment i goes into `new_numbers[i]`, or is dropped for -1."""
        into = (new_numbers == np.arange(n_segments)[:, None]).astype(np.int64)
        totals = {name: into @ totals for name, totals in self.totals.items()}
        return SegmentSummary(into @ self.sizes, into @ self.weights, totals)

    def __add__(self, other: "SegmentSummary") -> "SegmentSummary":
        totals: dict[str, Floats] = {name: totals + other.totals[name] for name, totals in self.totals.items()}
        return SegmentSummary(self.sizes + other.sizes, self.weights + other.weights, totals)


@dataclass(frozen=True)
class Segment:
    """What people see of a segment."""

    name: str
    color: int
    """A slot in the palette."""
    named_by_user: bool = False
    """Such a name follows its segment into later studies. A suggested one is made afresh."""
    note: str = ""

    @property
    def is_typed(self) -> bool:
        """Whether the user has written anything about it."""
        return self.named_by_user or bool(self.note)


@dataclass(frozen=True, eq=False)
class LearnedPartition:
    """A method finds clusters. Segments are those clusters after the user's merges, splits and picked cells."""

    key: str
    title: str
    method: str | None
    """The name of a built-in method, or None for the user's own clusterer or labels."""
    segment_of: Ints
    """Each cluster's segment."""
    segments: tuple[Segment, ...]
    summary: SegmentSummary
    """Of the training rows, over the describe-only columns."""
    predictor: Any = None
    """Its `predict` gives the clusters of prepared rows: a fitted estimator, or one as it was loaded."""
    cell_clusters: Ints | None = None
    """For a cut of the map: each cell's cluster."""
    overrides: Ints | None = None
    """(clusters + 1, cells): the segment that the user gave to a cluster's rows in a cell, or -1. Noise comes last."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(segment.name for segment in self.segments)

    @property
    def colors(self) -> tuple[int, ...]:
        return tuple(segment.color for segment in self.segments)

    @property
    def can_predict(self) -> bool:
        return self.predictor is not None or self.cell_clusters is not None

    @property
    def is_fuzzy(self) -> bool:
        return hasattr(self.predictor, "predict_proba")

    @property
    def clusterer(self) -> Any:
        """The fitted estimator."""
        return self.predictor.estimator if isinstance(self.predictor, LoadedKMeans) else self.predictor

    @property
    def cell_labels(self) -> Ints | None:
        """For a cut of the map: each cell's segment."""
        if self.cell_clusters is None:
            return None
        return self.labels(self.cell_clusters, np.arange(len(self.cell_clusters)))

    def clusters(self, rows: Floats, cells: Ints) -> Ints:
        """The cluster of each prepared row. One without a cell has none."""
        found = self.predictor.predict(rows) if self.cell_clusters is None else self.cell_clusters[cells]
        return np.where(cells < 0, -1, found)

    def labels(self, clusters: Ints, cells: Ints) -> Ints:
        """The segment of rows with these clusters and cells."""
        labels = _renumber(clusters, self.segment_of)
        if self.overrides is None:
            return labels
        given = self.overrides[clusters, cells]
        return np.where((given >= 0) & (cells >= 0), given, labels)

    def memberships(self, rows: Floats, cells: Ints) -> Floats:
        """(rows, segments), for a fuzzy method. NaN for a row without a cell."""
        memberships, everyone = np.zeros((len(cells), len(self.segments))), np.arange(len(cells))
        for cluster, shares in enumerate(self.predictor.predict_proba(rows).T):
            memberships[everyone, self.labels(np.full(len(cells), cluster), cells)] += shares
        memberships[cells < 0] = np.nan
        return memberships

    def changed(self, segment: int, **changes: Any) -> "LearnedPartition":
        """With other fields in one `Segment`."""
        new = replace(self.segments[segment], **changes)
        return replace(self, segments=(*self.segments[:segment], new, *self.segments[segment + 1 :]))

    def merged(self, segments: Sequence[int]) -> "LearnedPartition":
        """The lowest of `segments` takes in the others, and later segments move up."""
        first, *others = sorted(segments)
        return self._without(others, into=first)

    def with_segment(self, new: Segment, cells: Mask, within: int | None = None) -> "LearnedPartition":
        """A new, last segment takes the rows in `cells`: all of them, or those of the segment `within`.

        Segments that no row can reach any more are dropped.
        """
        n_old, of_cluster = len(self.segments), np.append(self.segment_of, -1)[:, None]
        overrides = np.full((len(of_cluster), len(cells)), -1) if self.overrides is None else self.overrides
        taken = cells if within is None else cells & (np.where(overrides >= 0, overrides, of_cluster) == within)
        overrides = np.where(taken, n_old, overrides)
        summary = self.summary.regrouped(np.arange(n_old), n_old + 1)
        grown = replace(self, segments=(*self.segments, new), overrides=overrides, summary=summary)
        reached = np.where(overrides >= 0, overrides, of_cluster) if grown.cell_labels is None else grown.cell_labels
        return grown._without(np.setdiff1d(np.arange(n_old), reached).tolist(), into=-1)

    def _without(self, gone: Sequence[int], into: int) -> "LearnedPartition":
        kept = [segment for segment in range(len(self.segments)) if segment not in gone]
        new_numbers = np.full(len(self.segments), into)
        new_numbers[kept] = np.arange(len(kept))
        return replace(
            self,
            segment_of=_renumber(self.segment_of, new_numbers),
            overrides=None if self.overrides is None else _renumber(self.overrides, new_numbers),
            segments=tuple(self.segments[segment] for segment in kept),
            summary=self.summary.regrouped(new_numbers, len(kept)),
        )


def _renumber(labels: Ints, new_numbers: Ints) -> Ints:
    """`new_numbers[labels]`, where -1 stays -1."""
    return np.append(new_numbers, -1).astype(np.intp)[labels]
