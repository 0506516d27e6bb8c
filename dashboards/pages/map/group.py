"""What is selected on the Map page."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from somlab import phrases
from somlab.arrays import Mask

from ...choices import Choice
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

    def shown_rows(self, visitor: Visitor) -> Mask:
        """`rows`, found once for the outline, the profile and the table."""
        return visitor.parts.keep("selected", lambda: self.rows(visitor.study), self)

    def outline(self, visitor: Visitor) -> list[int]:
        """The cells to mark. Rows that were not picked by cell can lie anywhere, so mark where they gather."""
        study = visitor.study
        if self.found is not None:
            return [cell] if (cell := study.find(self.found).cell) >= 0 else []
        if self.cells or not self:
            return list(self.cells)
        if not self.segment or self.filter:
            return study.cells_of_rows(self.shown_rows(visitor)).tolist()
        partition, segment = study.partition(self.segment[0]), self.segment[1]
        if partition.cell_labels is not None:
            return np.flatnonzero(partition.cell_labels == segment).tolist()
        holes = np.flatnonzero((study.hits == 0) & (partition.leading_segments == segment))  # or each would be ringed
        return np.union1d(study.cells_of_rows(self.shown_rows(visitor)), holes).tolist()

    def words(self, study: Study) -> str:
        parts = [phrases.count(len(self.cells), "cell")] if self.cells else []
        if self.segment:
            partition = study.partition(self.segment[0])
            parts.append(f"{partition.names[self.segment[1]]} ({partition.title})")
        if self.filter:
            column: Any = study.columns[self.filter[0]]
            if isinstance(wanted := self.filter[1], list):
                parts.append(f"{column.label}: {phrases.listing(wanted, 3)}")
            else:
                ends = [column.format(end) if isinstance(end, float) else end for end in wanted]
                words = [f"{word} {end}" for word, end in zip(("from", "up to"), ends, strict=True) if end is not None]
                parts.append(" ".join([column.label, *words]))
        return ", ".join(parts)


class Selection(NamedTuple):
    group: Group = Group()
    kept: Group = Group()
    """A group to set `group` against, in place of all other rows."""
    column: str = ""
    """The column to filter by."""
    ends: tuple[str, str] = ("", "")
    """The ends of its range, as they were typed."""


SELECTION = Choice("map: selection", Selection(), pinned=True)
