"""A learned partition: how rows get their segments, and what the segments are called."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from somlab.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class SegmentSummary:
    """The training rows by segment. It holds sums, so that segments can be merged and blocks of rows added."""

    sizes: Ints
    totals: dict[str, Floats] = field(default_factory=dict)
    """Per describe-only column, (segments, 1 + width): rows with a value, then their sum, or the rows of each level."""

    def means(self, column: str) -> Floats:
        """(segments, width): the mean, or each level's share. NaN where a segment had no value."""
        counts, sums = self.totals[column][:, :1], self.totals[column][:, 1:]
        return sums / np.where(counts > 0, counts, np.nan)

    def regrouped(self, new_numbers: Ints, n_segments: int) -> "SegmentSummary":
        """Segment i goes into `new_numbers[i]`, or is dropped for -1."""
        into = (new_numbers == np.arange(n_segments)[:, None]).astype(np.int64)
        return SegmentSummary(into @ self.sizes, {name: into @ totals for name, totals in self.totals.items()})

    def __add__(self, other: "SegmentSummary") -> "SegmentSummary":
        totals = {name: np.add(totals, other.totals[name]) for name, totals in self.totals.items()}
        return SegmentSummary(self.sizes + other.sizes, dict(totals))


@dataclass(frozen=True, eq=False)
class Segmentation:
    """A method finds clusters. Segments are those clusters after the user's merges and sets of cells."""

    key: str
    title: str
    method: str | None
    """The name of a built-in method, or None for the user's own clusterer or labels."""
    segment_of: Ints
    """Each cluster's segment."""
    names: tuple[str, ...]
    colors: tuple[int, ...]
    """Each segment's slot in the palette."""
    summary: SegmentSummary
    clusterer: Any = None
    """A fitted estimator whose `predict` gives the clusters of prepared rows."""
    cell_clusters: Ints | None = None
    """For a cut of the map: each cell's cluster."""
    claims: Ints | None = None
    """For each cell, the hand-made segment that takes all its rows, or -1."""

    @property
    def can_predict(self) -> bool:
        return self.clusterer is not None or self.cell_clusters is not None

    @property
    def cell_labels(self) -> Ints | None:
        """For a cut of the map: each cell's segment."""
        if self.cell_clusters is None:
            return None
        return self.segments(self.cell_clusters, np.arange(len(self.cell_clusters)))

    def clusters(self, matrix: Floats, cells: Ints) -> Ints:
        if self.cell_clusters is not None:
            return self.cell_clusters[cells]
        return np.asarray(self.clusterer.predict(matrix))

    def segments(self, clusters: Ints, cells: Ints) -> Ints:
        labels = _renumber(clusters, self.segment_of)
        return labels if self.claims is None else np.where(self.claims[cells] >= 0, self.claims[cells], labels)

    def memberships(self, matrix: Floats, cells: Ints) -> Floats | None:
        """(rows, segments), or None if the method is not fuzzy."""
        if not hasattr(self.clusterer, "predict_proba"):
            return None
        each = np.eye(len(self.names))
        shares = self.clusterer.predict_proba(matrix)
        memberships = shares @ each[self.segment_of[: shares.shape[1]]]
        if self.claims is not None:
            claimed = self.claims[cells] >= 0
            memberships[claimed] = each[self.claims[cells][claimed]]
        return memberships

    def renamed(self, segment: int, name: str) -> "Segmentation":
        return replace(self, names=(*self.names[:segment], name, *self.names[segment + 1 :]))

    def merged(self, segments: Sequence[int]) -> "Segmentation":
        """The lowest of `segments` takes in the others, and later segments move up."""
        first, *others = sorted(segments)
        return self._without(others, into=first)

    def claiming(self, cells: Ints, n_cells: int, name: str, color: int) -> "Segmentation":
        """A new, last segment takes the rows of `cells`. Segments that no row can reach any more are dropped."""
        n_old = len(self.names)
        claims = np.full(n_cells, -1) if self.claims is None else self.claims.copy()
        claims[cells] = n_old
        summary = self.summary.regrouped(np.arange(n_old), n_old + 1)
        grown = replace(self, names=(*self.names, name), colors=(*self.colors, color), claims=claims, summary=summary)
        reached = np.concatenate([self.segment_of, claims]) if grown.cell_labels is None else grown.cell_labels
        return grown._without(np.setdiff1d(np.arange(n_old), reached).tolist(), into=-1)

    def _without(self, gone: Sequence[int], into: int) -> "Segmentation":
        kept = [segment for segment in range(len(self.names)) if segment not in gone]
        new_numbers = np.full(len(self.names), into)
        new_numbers[kept] = np.arange(len(kept))
        return replace(
            self,
            segment_of=_renumber(self.segment_of, new_numbers),
            claims=None if self.claims is None else _renumber(self.claims, new_numbers),
            names=tuple(self.names[segment] for segment in kept),
            colors=tuple(self.colors[segment] for segment in kept),
            summary=self.summary.regrouped(new_numbers, len(kept)),
        )


def _renumber(labels: Ints, new_numbers: Ints) -> Ints:
    """`new_numbers[labels]`, where -1 stays -1."""
    return np.append(new_numbers, -1).astype(np.intp)[labels]
