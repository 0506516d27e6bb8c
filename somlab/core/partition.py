"""A table's rows, split into segments."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from somlab import phrases
from somlab.arrays import Floats, Ints
from somlab.core.columns import CategoryColumn, variance_explained
from somlab.core.contrast import Difference, contrast_segments
from somlab.core.matching import crosstab
from somlab.core.memory import Memory
from somlab.core.placement import Placement
from somlab.errors import InputError
from somlab.model import Segmentation, SegmentSummary


@dataclass(frozen=True, eq=False, repr=False)
class Partition:
    """A learned partition, applied to the rows of a table."""

    segmentation: Segmentation
    placement: Placement
    clusters: Ints
    """Each row's cluster, as the method found it, before merges and sets of cells."""
    recipe: Any = None
    """The user's own clusterer, for fitting again."""
    seconds: float = math.nan
    """The time that fitting took."""
    known: Memory = field(default_factory=Memory)
    """Slow results about these segments. A renamed partition shares them."""

    @property
    def key(self) -> str:
        return self.segmentation.key

    @property
    def title(self) -> str:
        return self.segmentation.title

    @property
    def names(self) -> tuple[str, ...]:
        return self.segmentation.names

    @property
    def colors(self) -> tuple[int, ...]:
        """Each segment's slot in the palette. Segments that match across partitions share one."""
        return self.segmentation.colors

    @property
    def n_segments(self) -> int:
        return len(self.names)

    @property
    def cell_labels(self) -> Ints | None:
        """For a cut of the map: each cell's segment."""
        return self.segmentation.cell_labels

    @cached_property
    def labels(self) -> Ints:
        """Each row's segment, or -1 for noise."""
        return self.segmentation.segments(self.clusters, self.placement.cells)

    @cached_property
    def cell_counts(self) -> Ints:
        """(cells, segments): rows in each. What a cell's hits have beyond these is noise."""
        return crosstab(self.placement.cells, self.labels, (len(self.placement.hits), self.n_segments))

    @property
    def sizes(self) -> Ints:
        return self.cell_counts.sum(axis=0)

    @cached_property
    def memberships(self) -> Floats | None:
        """(rows, segments) for a fuzzy method, else None."""
        return self.segmentation.memberships(self.placement.matrix, self.placement.cells)

    @cached_property
    def differences(self) -> list[list[Difference]]:
        """Per segment: every column against everyone, by falling v-test."""
        return contrast_segments(self.placement.columns.values(), self.labels, self.n_segments)

    @cached_property
    def separation(self) -> dict[str, float]:
        """Per column: the share of its variance that lies between the segments."""
        columns, groups = self.placement.columns, self.groups
        return {name: variance_explained(column, groups, self.n_segments + 1) for name, column in columns.items()}

    @property
    def groups(self) -> Ints:
        """`labels`, with noise as one more group at the end."""
        return np.where(self.labels < 0, self.n_segments, self.labels)

    def number(self, segment: int | str) -> int:
        """A segment's number, from its number or its name."""
        if isinstance(segment, Integral) and 0 <= int(segment) < self.n_segments:
            return int(segment)
        if segment in self.names:
            return self.names.index(str(segment))
        raise InputError(f"{self.key!r} has no segment {segment!r}. Its segments are 0 to {self.n_segments - 1}.")

    def telling_differences(self, segments: list[int]) -> list[list[Difference]]:
        """A line for each column, by falling separation, with a difference for each of `segments`.

        A category is shown by the level that is most over-represented in one of them.
        """
        found = [{(one.column, one.level): one for one in self.differences[segment]} for segment in segments]
        lines: dict[str, list[Difference]] = {}
        for line in sorted(([own[key] for own in found] for key in (found[0] if found else ())), key=_strength):
            lines[line[0].column] = line
        return sorted(lines.values(), key=lambda line: (not line[0].trained, -self.separation[line[0].column]))

    def summarize(self, features: bool = False) -> SegmentSummary:
        """Sums by segment of the describe-only columns, which a model keeps, and on request of the features too."""
        groups, n_groups = self.groups, self.n_segments + 1
        totals = {}
        for name in self.placement.column_names:
            if not features and self.placement.preparation.roles[name] == "feature":
                continue
            column = self.placement.column(name)
            if isinstance(column, CategoryColumn):
                counts = column.counts(groups, n_groups)
                totals[name] = np.column_stack([counts.sum(axis=1), counts]).astype(float)[:-1]
            else:
                totals[name] = np.column_stack(column.sums(groups, n_groups))[:-1]
        return SegmentSummary(self.sizes, totals)

    def __repr__(self) -> str:
        return f"<Partition {self.key}: {phrases.count(self.n_segments, 'segment')}>"


def _strength(line: list[Difference]) -> float:
    return max(one.effect for one in line)
