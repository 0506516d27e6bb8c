"""What is selected on the Map page."""

from __future__ import annotations

import weakref
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from somlab import phrases
from somlab.arrays import Mask

from ...states import State
from ...visitor import Visitor

if TYPE_CHECKING:
    from somlab.study import Study


@dataclass(frozen=True)
class Group:
    """The rows of some cells or of a segment, narrowed by a filter. Or else one row that was looked up."""

    cells: tuple[int, ...] = ()
    segment: tuple[str, int] | None = None
    filter: tuple[str, Any] | None = None
    """A column, and its (lowest, highest) or its list of levels."""
    found: str | None = None

    def __bool__(self) -> bool:
        return self != Group()

    def rows(self, study: Study) -> Mask:
        return study.select(self.cells or None, self.segment, dict([self.filter]) if self.filter else None)

    def outline(self, study: Study) -> list[int]:
        """The cells to mark. Rows that were not picked by cell can lie anywhere, so mark where they gather."""
        if self.found is not None:
            return [study.find(self.found).cell]
        if self.cells or not self:
            return list(self.cells)
        if self.segment and not self.filter and (labels := study.partition(self.segment[0]).cell_labels) is not None:
            return np.flatnonzero(labels == self.segment[1]).tolist()
        counts = np.bincount(study.cells[self.rows(study)], minlength=len(study.hits))
        shares = counts / np.maximum(study.hits, 1)
        order = np.argsort(-shares, kind="stable")
        needed = np.cumsum(counts[order]) - counts[order] < counts.sum() * 2 / 3
        return sorted(order[needed | (shares[order] >= 0.5)].tolist())

    def words(self, study: Study) -> str:
        parts = [phrases.count(len(self.cells), "cell")] if self.cells else []
        if self.segment:
            partition = study.partition(self.segment[0])
            parts.append(f"{partition.names[self.segment[1]]} ({partition.title})")
        if self.filter:
            name, wanted = self.filter
            if isinstance(wanted, list):
                parts.append(f"{name}: {phrases.listing(wanted, 3)}")
            else:
                ends = [f"{word} {end}" for word, end in zip(("from", "up to"), wanted, strict=True) if end is not None]
                parts.append(" ".join([name, *ends]))
        return ", ".join(parts)


@dataclass(frozen=True)
class Selection:
    """It belongs to one state of the visitor, so no selection outlives its study."""

    state: weakref.ref[State]
    group: Group = Group()
    kept: Group = Group()
    """A group to set `group` against, in place of all other rows."""

    @classmethod
    def of(cls, visitor: Visitor) -> Selection:
        last = visitor.choices.get("map-selection")
        return last if last and last.state() is visitor.state else cls(weakref.ref(visitor.state))

    def remember(self, visitor: Visitor) -> None:
        visitor.choices["map-selection"] = self
