"""The user's changes to a partition: names, notes, merges, splits and hand-picked cells."""

from dataclasses import replace

import numpy as np

from somlab.arrays import Ints
from somlab.core.memory import Memory
from somlab.core.partition import Partition
from somlab.errors import InputError
from somlab.model import LearnedPartition, Segment
from somlab.model.wording import MAX_NAME_LENGTH, one_line
from somlab.segments import naming
from somlab.segments.limits import check_k
from somlab.som import regions

MAX_NOTE_LENGTH = 2_000
"""About a third of a printed page."""


def rename(partition: Partition, segment: int, name: str | None) -> Partition:
    """With no `name`, the segment gets a suggested one."""
    others = {number: other for number, other in enumerate(partition.names) if number != segment}
    tidy = naming.suggested_names(partition, others)[segment] if name is None else one_line(name, "A segment's name")
    if not tidy:
        raise InputError(f"A segment's name must have 1 to {MAX_NAME_LENGTH} characters.")
    if tidy in others.values():
        raise InputError(f"Another segment is already called {tidy!r}. Choose another name, or merge the two.")
    return replace(partition, learned=partition.learned.changed(segment, name=tidy, named_by_user=name is not None))


def annotate(partition: Partition, segment: int, text: str | None) -> Partition:
    if len(note := str(text or "").strip()) > MAX_NOTE_LENGTH:
        raise InputError(f"A segment's note can have at most {MAX_NOTE_LENGTH:,} characters.")
    return replace(partition, learned=partition.learned.changed(segment, note=note))


def merge(partition: Partition, segments: list[int], name: str | None) -> Partition:
    """The notes are joined. Without a `name`, a typed one stays if its segment makes up most of the whole."""
    if len(segments) < 2:
        raise InputError("Give at least two segments to merge.")
    first, parts = min(segments), partition.learned.segments
    note = "\n".join(dict.fromkeys(parts[one].note for one in segments if parts[one].note))
    merged = rename(_regrouped(partition, partition.learned.merged(segments).changed(first, note=note)), first, name)
    if name is not None:
        return merged
    typed = (Segment(one.name, one.color, one.named_by_user and number in segments) for number, one in enumerate(parts))
    return naming.pass_on_names(merged, tuple(typed), partition.labels)


def split(partition: Partition, segment: int, name: str | None, color: int) -> Partition:
    """Cut a segment's cells in two by k-means. The larger part keeps its number, and what the user typed."""
    placement, weights = partition.placement, partition.cell_weights[:, segment]
    check_k(partition.n_segments + 1)
    if np.count_nonzero(weights) < 2:
        raise InputError(f"{partition.names[segment]!r} does not span two cells, so it cannot be split on this map.")
    smaller = regions.cut_by_kmeans(placement.map.prototypes_, weights, 2, placement.seed) == 1
    grown = _regrouped(partition, partition.learned.with_segment(Segment("", color), smaller, within=segment))
    grown = naming.with_suggestions(grown, {one: old for one, old in enumerate(partition.names) if one != segment})
    return grown if name is None else rename(grown, grown.n_segments - 1, name)


def pick_cells(partition: Partition, cells: Ints, name: str | None, color: int) -> Partition:
    if not len(cells):
        raise InputError("Select at least one cell.")
    picked = np.isin(np.arange(len(partition.placement.hits)), cells)
    grown = _regrouped(partition, partition.learned.with_segment(Segment("", color), picked))
    return rename(grown, check_k(grown.n_segments) - 1, name)


def with_sums(partition: Partition, on_training_rows: bool) -> Partition:
    """With the sums that a model keeps of its training rows. A partition of other rows has none of those."""
    placement = partition.placement
    described = placement.preparation.described
    if on_training_rows:
        summary = partition.sums([name for name in described if name in placement.column_names], shared=True)
    else:
        summary = partition.learned.summary
        widths = {name: 1 + placement.preparation.encodings[name].width for name in described}
        blanks = {name: np.zeros((partition.n_segments, width)) for name, width in widths.items()}
        summary = replace(summary, totals=blanks | summary.totals)
    return replace(partition, learned=replace(partition.learned, summary=summary))


def _regrouped(partition: Partition, learned: LearnedPartition) -> Partition:
    return replace(partition, learned=learned, memory=Memory())
