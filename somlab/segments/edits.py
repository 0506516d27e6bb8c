"""The user's changes to a partition: names, merges and hand-picked cells."""

from dataclasses import replace

from somlab.arrays import Ints
from somlab.core.memory import Memory
from somlab.core.partition import Partition
from somlab.errors import InputError
from somlab.segments.fitting import suggested_names

MAX_NAME_LENGTH = 120


def rename(partition: Partition, segment: int, name: str | None) -> Partition:
    """With no `name`, the segment gets a suggested one."""
    others = {number: other for number, other in enumerate(partition.names) if number != segment}
    if name is None:
        tidy = suggested_names(partition, others)[segment]
    elif not 0 < len(tidy := " ".join(str(name).split())) <= MAX_NAME_LENGTH:
        raise InputError(f"A segment's name must have 1 to {MAX_NAME_LENGTH} characters.")
    if tidy in others.values():
        raise InputError(f"Another segment is already called {tidy!r}. Choose another name, or merge the two.")
    return replace(partition, segmentation=partition.segmentation.renamed(segment, tidy))


def merge(partition: Partition, segments: list[int], name: str | None) -> Partition:
    if len(segments) < 2:
        raise InputError("Give at least two segments to merge.")
    merged = replace(partition, segmentation=partition.segmentation.merged(segments), known=Memory())
    return rename(merged, min(segments), name)


def claim(partition: Partition, cells: Ints, name: str | None, color: int, on_training_rows: bool) -> Partition:
    """Training means are worked out again where the training rows are at hand. Elsewhere the new segment has none."""
    if not len(cells):
        raise InputError("Select at least one cell.")
    segmentation = partition.segmentation.claiming(cells, len(partition.placement.hits), "", color)
    grown = replace(partition, segmentation=segmentation, known=Memory())
    if on_training_rows:
        grown = replace(grown, segmentation=replace(segmentation, summary=grown.summarize()))
    return rename(grown, grown.n_segments - 1, name)
