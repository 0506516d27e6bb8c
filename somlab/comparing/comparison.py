"""Where two partitions of the same rows agree, where they do not, and why."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import blake2b
from typing import Any, TypeVar

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

from somlab.arrays import Floats, Ints, Mask
from somlab.comparing.agreement import Agreement, measure_agreement
from somlab.comparing.disputes import PULL_ROWS, Flow, Pull, find_pulls
from somlab.comparing.measures import distinct_titles
from somlab.comparing.words import describe, describe_pulls
from somlab.core import selection
from somlab.core.matching import crosstab, match_labels
from somlab.core.partition import Partition
from somlab.errors import InputError
from somlab.phrases import NOISE
from somlab.sampling import rows_from_each
from somlab.table.names import free_name

_REMEMBERED = 4
"""Each comparison holds a mask of the rows, and people go back and forth between just a few."""

_ROWS_FROM_EACH_FLOW = 3  # so that the smallest dispute still shows in a scatter
Kept = TypeVar("Kept")


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Segments are paired one to one by best overlap, and a row that lies in no such pair is disputed.

    Noise, -1, is paired with noise alone. ARI and AMI count it as one more group. With row weights, the
    pairing, the measures and every share are weighted, and counts of rows stay counts.
    """

    first: Partition
    second: Partition
    _pulls: dict[bytes, list[Pull]] = field(default_factory=dict)
    _samples: dict[int, Ints] = field(default_factory=dict)

    @property
    def agreement(self) -> float:
        """The share of rows that are not disputed."""
        return self._measures.share

    @property
    def ari(self) -> float:
        """The adjusted Rand index: 1 for the same partition, and about 0 for unrelated ones."""
        return self._measures.ari

    @property
    def ami(self) -> float:
        """The adjusted mutual information, on the same scale as `ari`."""
        return self._measures.ami

    @property
    def crosstab(self) -> Ints:
        """Rows by segment of the first partition and of the second. One that has noise gets a last place for it."""
        return self.counts()[np.ix_(*self.segments)]

    @cached_property
    def segments(self) -> tuple[list[int], list[int]]:
        """The labels along each side of `crosstab`."""
        down, across = ([*range(len(table) - 1), *[-1] * table[-1].any().item()] for table in (self._all, self._all.T))
        return down, across

    @property
    def titles(self) -> list[str]:
        """The partitions' titles, told apart where they share a method."""
        return distinct_titles([self.first, self.second])

    @property
    def names(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Each partition's names by label, -1 included."""
        return (*self.first.names, NOISE), (*self.second.names, NOISE)

    @cached_property
    def colors(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """Each partition's palette slots by label, -1 included. Paired segments share one, and no others do."""
        first, second = self.first.colors, self.second.colors
        if not np.array_equal(np.equal.outer(first, second), self._measures.paired[:-1, :-1]):
            second = tuple(match_labels(self.first.labels, self.second.labels, len(second), first).tolist())
        return (*first, -1), (*second, -1)

    @cached_property
    def disputed(self) -> Mask:
        """Whether each row is disputed."""
        return ~self._measures.paired[self.first.labels, self.second.labels]

    @cached_property
    def cell_disputes(self) -> Ints:
        """Each cell's number of disputed rows."""
        placement = self.first.placement
        return np.bincount(placement.cells[self.disputed & placement.placed], minlength=len(placement.hits))

    @property
    def cell_disagreement(self) -> Floats:
        """The share of each cell's rows that are disputed. NaN for an empty cell."""
        return self.first.placement.cell_means(self.disputed.astype(np.float32))

    @cached_property
    def sentences(self) -> list[str]:
        """What the comparison shows, in words. They hold no row's values."""
        largest = next((flow for flow in self.disputes() if min(flow.first, flow.second) >= 0), None)
        dispute = largest and (largest, self.pulls(largest.first, largest.second))
        return describe((self.first, self.second), self._measures, self.disputed, dispute)

    @cached_property
    def labeled_rows(self) -> pl.DataFrame:
        """Every row in order: its id, its segment's name in both partitions, and its other columns."""
        placement = self.first.placement
        own, id = placement.table.original, placement.preparation.id
        columns = {name: own[name] for name in own.columns if name == id}
        for partition, title, names in zip((self.first, self.second), self.titles, self.names, strict=True):
            columns[free_name(title, [*own.columns, *columns])] = pl.Series(names).gather(partition.labels)
        return pl.DataFrame(columns | own.to_dict())

    def counts(self, rows: Mask | None = None) -> Ints:
        """The cross-table of all rows, or of some, that labels can index: noise always has its last place."""
        if rows is None:
            return self._all
        return crosstab(self.first.labels[rows], self.second.labels[rows], self._shape, noise=True)

    def flows(self, rows: Mask | None = None) -> list[Flow]:
        """Every pair of segments that shares rows, the largest first."""
        counts = self.counts(rows)
        down, across = ([*range(size), -1] for size in self._shape)
        found = [
            Flow(down[i], across[j], int(counts[i, j]), not self._measures.paired[i, j]) for i, j in np.argwhere(counts)
        ]
        return sorted(found, key=lambda flow: -flow.rows)

    def disputes(self, rows: Mask | None = None) -> list[Flow]:
        """The flows between segments that are not paired, the largest first."""
        return [flow for flow in self.flows(rows) if flow.disputed]

    def select(
        self, first: int | str | None = None, second: int | str | None = None, cells: Iterable[int] | None = None
    ) -> Mask:
        """The rows in a segment of the first partition, in one of the second, and in `cells`: all that is given."""
        placement = self.first.placement
        chosen = np.ones(len(placement.cells), dtype=bool) if cells is None else selection.in_cells(placement, cells)
        for partition, segment in ((self.first, first), (self.second, second)):
            if segment is not None:
                chosen &= partition.labels == _label(partition, segment)
        return chosen

    def pair(self, first: int | str, second: int | str) -> tuple[int, int]:
        """The labels of two segments, from their numbers or names."""
        return _label(self.first, first), _label(self.second, second)

    def sample(self, size: int) -> Ints:
        """At most `size` row numbers, drawn at random, but with a few from every flow."""
        if size not in self._samples:
            flows = (self.first.labels + 1) * (self.second.n_segments + 1) + self.second.labels + 1
            self._samples[size] = rows_from_each(flows, size, _ROWS_FROM_EACH_FLOW, self.first.placement.seed)
        return self._samples[size]

    def pulls(self, first: int | str, second: int | str, among: ArrayLike | None = None) -> list[Pull]:
        """The features that draw the rows in both these segments to the one or the other, the strongest first.

        A segment is stood for by its undisputed rows, or by all its rows if it has no partner. Noise has no centre,
        so there the features say what sets the rows apart from the other segment. Groups past 20,000 rows are sampled.
        """
        pair = self.pair(first, second)
        rows = self.select(*pair)
        if among is not None:
            rows &= selection.row_mask(among, len(rows))
        if not (rows & self.disputed).any():
            raise InputError(f"No rows are disputed between segment {first!r} and segment {second!r}.")
        key = blake2b(np.packbits(rows).tobytes()).digest()
        if (found := self._pulls.get(key)) is None:
            cores = self._core_rows(self.first, pair[0], rows), self._core_rows(self.second, pair[1], rows)
            found = _remember(self._pulls, key, find_pulls(self.first.placement, rows, *cores))
        return list(found)

    def pull_words(self, first: int | str, second: int | str, among: ArrayLike | None = None) -> str:
        """`pulls` in a sentence."""
        pair = self.pair(first, second)
        here, there = (f"“{self.names[side][pair[side]]}”" for side in (0, 1))
        words = describe_pulls(self.pulls(*pair, among), here, there, self.first.placement)
        is_sampled = max(self._all[pair[0]].sum(), self._all[:, pair[1]].sum()) > PULL_ROWS
        return f"{words} Groups of over {PULL_ROWS:,} rows are sampled." if is_sampled else words

    def to_frame(self) -> pl.DataFrame:
        """The flows as a table, with the segments' names."""
        down, across = self.names
        rows = [(i, down[i], j, across[j], size, disputed) for i, j, size, disputed in self.flows()]
        schema = {"first": int, "first_name": str, "second": int, "second_name": str, "rows": int, "disputed": bool}
        return pl.DataFrame(rows, schema=schema, orient="row")

    def to_dict(self) -> dict[str, Any]:
        """Values that JSON can hold. There are no ids, and no row's values."""
        down, across = ([names[i] for i in labels] for names, labels in zip(self.names, self.segments, strict=True))
        return {
            "first": self.first.key,
            "second": self.second.key,
            "agreement": self.agreement,
            "ari": self.ari,
            "ami": self.ami,
            "disputed_rows": int(self.disputed.sum()),
            "first_segments": down,
            "second_segments": across,
            "crosstab": self.crosstab.tolist(),
            "pairs": [[flow.first, flow.second] for flow in self.flows() if not flow.disputed],
            "sentences": list(self.sentences),
        }

    def __repr__(self) -> str:
        measures = f"agreement {self.agreement:.1%}, ARI {self.ari:.3f}, AMI {self.ami:.3f}"
        return f"<Comparison of {self.first.key} and {self.second.key}: {measures}>"

    @property
    def _shape(self) -> tuple[int, int]:
        return self.first.n_segments, self.second.n_segments

    @cached_property
    def _all(self) -> Ints:
        return crosstab(self.first.labels, self.second.labels, self._shape, noise=True)

    @cached_property
    def _measures(self) -> Agreement:
        if (weights := self.first.placement.row_weights) is None:
            return measure_agreement(self._all)
        # Whole weights are repeated rows. Any others have no natural unit, and are scaled to the number of rows.
        weights = weights / (weights.mean() if (weights % 1).any() else 1)
        table = crosstab(self.first.labels, self.second.labels, self._shape, noise=True, weights=weights)
        return measure_agreement(table)

    def _core_rows(self, partition: Partition, segment: int, rows: Mask) -> Mask:
        if segment < 0:
            return rows
        members = partition.labels == segment
        settled = members & ~self.disputed
        return settled if settled.any() else members


def compare_partitions(first: Partition, second: Partition) -> Comparison:
    """Compare two partitions of the same rows. The last few are remembered, with all that they have worked out."""
    recent: dict[Any, Comparison] = first.placement.remember("comparisons", dict)
    known = recent.pop((first, second), None)
    return _remember(recent, (first, second), known or Comparison(first, second))


def _remember(recent: dict[Any, Kept], key: Any, value: Kept) -> Kept:
    recent[key] = value
    for stale in list(recent)[:-_REMEMBERED]:
        recent.pop(stale, None)
    return value


def _label(partition: Partition, segment: int | str) -> int:
    return -1 if segment == -1 else partition.number(segment)
