"""Who moved between two tables, by their ids: from which segment to which, who left and who joined."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from somlab.arrays import Ints
from somlab.core.partition import Partition
from somlab.table.reading.cells import as_text

ABSENT = -2
"""The label of a row in the table that lacks it: where joiners come from, and where leavers go."""


class Move(NamedTuple):
    """The ids that went from one segment to another, or stayed in one. Noise is -1, and `ABSENT` is -2."""

    source: int
    target: int
    rows: int


@dataclass(frozen=True, eq=False)
class Matching:
    """Two tables' rows, paired by id. A row without an id is in no pair, and neither left nor joined."""

    before: Partition
    after: Partition
    partners: tuple[Ints, Ints]
    """For each side, each row's number in the other table, or -1."""
    named: tuple[Ints, Ints]
    """For each side, the rows that have an id."""

    def labels(self, side: int) -> tuple[Ints, Ints]:
        """The source and the target of each row that has an id, before (0) or after (1)."""
        own, other = (self.before, self.after) if side == 0 else (self.after, self.before)
        rows = self.named[side]
        here, there = own.labels[rows], np.append(other.labels, ABSENT)[self.partners[side][rows]]
        return (here, there) if side == 0 else (there, here)

    @cached_property
    def table(self) -> Ints:
        """(sources, targets), which labels can index: `ABSENT` and noise have the last two places."""
        size = self.before.n_segments + 2
        (sources, targets), (origins, arrivals) = self.labels(0), self.labels(1)
        table = np.bincount(sources % size * size + targets % size, minlength=size**2).reshape(size, size)
        table[ABSENT] = np.bincount(arrivals[origins == ABSENT] % size, minlength=size)
        return table


def match_ids(before: Partition, after: Partition) -> Matching | str:
    """The matching, or a sentence on why there is none. It quotes no id."""
    name, frames = before.placement.preparation.id, [side.placement.table.frame for side in (before, after)]
    if name is None or any(name not in frame.columns for frame in frames):
        return "Without an id column in both tables, it cannot be told who moved."
    old, new = (as_text(frame[name]).to_frame("id").with_row_index("row").drop_nulls() for frame in frames)
    for ids, when in ((old, "earlier"), (new, "later")):
        if ids["id"].n_unique() < len(ids):
            return f"{name} repeats in the {when} table, so it cannot be told who moved."
    pairs = old.join(new, on="id")
    earlier, later = pairs["row"].to_numpy(), pairs["row_right"].to_numpy()
    forwards, backwards = np.full(len(frames[0]), -1), np.full(len(frames[1]), -1)
    forwards[earlier], backwards[later] = later, earlier
    return Matching(before, after, (forwards, backwards), (old["row"].to_numpy(), new["row"].to_numpy()))
