"""A table's rows, split into segments."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from somlab import phrases, privacy
from somlab.arrays import Floats, Ints
from somlab.core.columns import CategoryColumn, variance_explained
from somlab.core.contrast import Difference, contrast_segments
from somlab.core.matching import crosstab
from somlab.core.memory import Memory
from somlab.core.placement import Placement
from somlab.errors import InputError
from somlab.kernels.groups import group_sums
from somlab.kernels.nearest import nearest
from somlab.model import LearnedPartition, SegmentSummary


@dataclass(frozen=True, eq=False, repr=False)
class Partition:
    """A learned partition, applied to the rows of a table."""

    learned: LearnedPartition
    placement: Placement
    clusters: Ints
    """Each row's cluster, as the method found it, before the user's edits."""
    estimator: Any = None
    """The user's own clusterer, for fitting again."""
    seconds: float = math.nan
    """The time that fitting took."""
    memory: Memory = field(default_factory=Memory)
    """Slow results about these segments. A renamed partition shares them."""

    @classmethod
    def of(cls, learned: LearnedPartition, placement: Placement) -> "Partition":
        return cls(learned, placement, learned.clusters(placement.rows_for(learned.predictor), placement.cells))

    @property
    def key(self) -> str:
        return self.learned.key

    @property
    def title(self) -> str:
        return self.learned.title

    @property
    def method(self) -> str | None:
        """The name of a built-in method, or None for the user's own clusterer or labels."""
        return self.learned.method

    @property
    def clusterer(self) -> Any:
        """The fitted estimator, unless this is a cut of the map or cannot label new rows."""
        return self.learned.clusterer

    @property
    def is_fuzzy(self) -> bool:
        return self.learned.is_fuzzy

    @property
    def names(self) -> tuple[str, ...]:
        return self.learned.names

    @property
    def segment_notes(self) -> tuple[str, ...]:
        """What the user wrote about each segment."""
        return tuple(segment.note for segment in self.learned.segments)

    @property
    def colors(self) -> tuple[int, ...]:
        """Each segment's slot in the palette. Segments that match across partitions share one."""
        return self.learned.colors

    @property
    def n_segments(self) -> int:
        return len(self.learned.segments)

    @property
    def cell_labels(self) -> Ints | None:
        """For a cut of the map: each cell's segment."""
        return self.learned.cell_labels

    @cached_property
    def labels(self) -> Ints:
        """Each row's segment, or -1 for noise and for a row with nothing known."""
        return self.learned.labels(self.clusters, self.placement.cells)

    @cached_property
    def cell_counts(self) -> Ints:
        """(cells, segments): rows in each. What a cell's hits have beyond these is noise."""
        return crosstab(self.placement.cells, self.labels, (len(self.placement.hits), self.n_segments))

    @cached_property
    def cell_weights(self) -> Floats:
        """`cell_counts`, with each row counted by its weight."""
        if (weights := self.placement.row_weights) is None:
            return self.cell_counts.astype(float)
        return crosstab(self.placement.cells, self.labels, (len(self.placement.hits), self.n_segments), weights=weights)

    @property
    def sizes(self) -> Ints:
        """Each segment's number of rows."""
        return self.cell_counts.sum(axis=0)

    @property
    def weights(self) -> Floats:
        """Each segment's weight, which is its size unless the rows are weighted."""
        return self.cell_weights.sum(axis=0)

    @property
    def shares(self) -> Floats:
        """Each segment's share of the weight of all rows."""
        return self.weights / self.placement.total_weight

    @cached_property
    def leading_segments(self) -> Ints:
        """For every cell, the label that most of its rows have. An empty cell follows the most similar filled one."""
        if self.cell_labels is not None:
            return self.cell_labels
        hits, prototypes = self.placement.weighted_hits, self.placement.map.prototypes_
        leading = np.column_stack([hits - self.cell_weights.sum(axis=1), self.cell_weights]).argmax(axis=1) - 1
        return np.where(hits > 0, leading, leading[hits > 0][nearest(prototypes, prototypes[hits > 0])[0]])

    @cached_property
    def memberships(self) -> Floats | None:
        """(rows, segments) for a fuzzy method, else None."""
        learned, placement = self.learned, self.placement
        return learned.memberships(placement.rows_for(learned.predictor), placement.cells) if self.is_fuzzy else None

    def contrasts(self, min_rows: int = 1) -> list[list[Difference]]:
        """Per segment: every column against everyone, by falling v-test.

        With `min_rows` above 1 they may be shared: no figure is of fewer rows, or a row's own.
        """

        def measure() -> list[list[Difference]]:
            placement, columns = self.placement, self.placement.columns.values()
            options: dict[str, Any] = {"weights": placement.row_weights, "seed": placement.seed, "min_rows": min_rows}
            return contrast_segments(columns, self.labels, self.n_segments, **options)

        return self.memory.remember(("contrasts", max(min_rows, 1)), measure)

    @property
    def separation(self) -> dict[str, float]:
        """Per column: the share of its variance that lies between the segments."""

        def measure() -> dict[str, float]:
            groups, n_groups, weights = self.groups, self.n_segments + 1, self.placement.row_weights
            columns = self.placement.columns.items()
            return {name: variance_explained(column, groups, n_groups, weights) for name, column in columns}

        return self.memory.remember("separation", measure)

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

    def telling_differences(self, segments: list[int], min_rows: int = 1) -> list[list[Difference]]:
        """A line for each column, by falling separation, with a difference for each of `segments`.

        A category is shown by the level that is most over-represented in one of them.
        """
        differences, separation = self.contrasts(min_rows), self.separation
        found = [{(one.column, one.level): one for one in differences[segment]} for segment in segments]
        every_line = [[own[key] for own in found] for key in found[0]] if found else []
        strongest = {line[0].column: line for line in sorted(every_line, key=_strength)}
        return sorted(strongest.values(), key=lambda line: (not line[0].trained, -separation[line[0].column]))

    def sums(self, names: Iterable[str], shared: bool = False) -> SegmentSummary:
        """Sums of these columns by segment. If they are to be `shared`, they give no row's value away."""
        groups, n_groups, totals = self.groups, self.n_segments + 1, {}
        row_weights = self.placement.row_weights
        hides_weights = shared and row_weights is not None

        def hidden(kinds: Ints | int) -> Floats | None:
            """Weights that show no row's own in sums that are taken apart by segment and by these `kinds` of row."""
            return privacy.weights(row_weights, groups + n_groups * kinds)

        for name in names:
            column = self.placement.column(name)
            if isinstance(column, CategoryColumn):
                weights = hidden(column.codes.astype(np.intp) + 1) if hides_weights else row_weights
                counts = column.counts(groups, n_groups, weights)
                if shared:
                    counts[privacy.thin(np.bincount(groups[column.codes >= 0], minlength=n_groups))] = 0
                totals[name] = np.column_stack([counts.sum(axis=1), counts]).astype(float)[:-1]
            else:
                values = privacy.summable(column.values, groups, n_groups) if shared else column.values
                # The kinds are zeros, amounts and gaps.
                weights = hidden((values != 0).astype(np.intp) + np.isnan(values)) if hides_weights else row_weights
                totals[name] = np.column_stack(group_sums(values, groups, n_groups, weights))[:-1]
        weights = hidden(0) if hides_weights else row_weights
        return SegmentSummary(self.sizes, np.bincount(groups, weights, n_groups)[:-1].astype(float), totals)

    def __repr__(self) -> str:
        return f"<Partition {self.key}: {phrases.count(self.n_segments, 'segment')}>"


def _strength(line: list[Difference]) -> float:
    return max(one.effect for one in line)
