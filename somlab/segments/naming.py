"""Giving a partition its names and colours, and passing the user's names on to the segments that live on."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from somlab.arrays import Ints
from somlab.core.contrast import contrast_segments
from somlab.core.matching import best_jaccard, crosstab, match_labels, overlaps
from somlab.core.partition import Partition
from somlab.model import Segment
from somlab.sampling import rows_from_each
from somlab.segments.names import suggest_names

_NAMING_ROWS = 30_000
"""Enough to tell a segment's two strongest traits."""
_ROWS_OF_EACH = 100
"""At the least, so that a small segment of a large table is not named after a handful."""
_TWINS = 0.7
"""Segments of two methods that overlap by this much (Jaccard) share a name."""
_LIVES_ON = 0.6
"""A segment that overlaps a later one by less has dissolved, by Hennig's scale. Past a half there is only one heir."""


def name_and_color(partition: Partition, beside: Partition | None) -> Partition:
    """With suggested names where the user gave none, and the colours and names of its best matches in `beside`."""
    n_segments, labels, taken = partition.n_segments, partition.labels, {}
    colors = list(range(n_segments))
    if beside is not None:
        colors = match_labels(beside.labels, labels, n_segments, beside.colors).tolist()
        best = best_jaccard(labels, beside.labels, n_segments)
        names = dict(zip(beside.colors, beside.names, strict=True))
        taken = {one: names[color] for one, color in enumerate(colors) if best[one] >= _TWINS and color in names}
    segments = tuple(replace(one, color=color) for one, color in zip(partition.learned.segments, colors, strict=True))
    return with_suggestions(replace(partition, learned=replace(partition.learned, segments=segments)), taken)


def with_suggestions(partition: Partition, keep: Mapping[int, str]) -> Partition:
    """Suggest all names afresh, but for the user's, and for those in `keep` that do not repeat one of the user's."""
    segments = partition.learned.segments
    typed = {number: one.name for number, one in enumerate(segments) if one.named_by_user}
    given = {number: name for number, name in keep.items() if name not in typed.values()} | typed
    all_given = len(given) == len(segments)
    names = [given[one] for one in sorted(given)] if all_given else suggested_names(partition, given)
    segments = tuple(replace(one, name=name) for one, name in zip(segments, names, strict=True))
    return replace(partition, learned=replace(partition.learned, segments=segments))


def suggested_again(partitions: Mapping[str, Partition], lead: str) -> dict[str, Partition]:
    """With new suggestions. Segments that shared a name with one of the lead's still do."""
    renamed = dict(zip(partitions[lead].names, with_suggestions(partitions[lead], {}).names, strict=True))
    return {
        key: with_suggestions(one, {number: renamed[name] for number, name in enumerate(one.names) if name in renamed})
        for key, one in partitions.items()
    }


def suggested_names(partition: Partition, given: Mapping[int, str]) -> list[str]:
    placement = partition.placement
    rows = rows_from_each(partition.groups, _NAMING_ROWS, _ROWS_OF_EACH, placement.seed)
    features = placement.preparation.features
    frame = placement.table.frame[features][rows]
    columns = (placement.column_in(frame, name) for name in features)
    labels, weights = partition.labels[rows], placement.weights_of(rows)
    differences = contrast_segments(columns, labels, partition.n_segments, medians=False, weights=weights)
    return suggest_names(differences, given)


def pass_on_names(partition: Partition, earlier: tuple[Segment, ...], labels: Ints) -> Partition:
    """Pass on what the user typed about the `earlier` segments, which give these `labels` to the partition's rows."""
    table = crosstab(labels, partition.labels, (len(earlier), partition.n_segments), noise=True)
    learned = partition.learned
    for old, heir in np.argwhere(overlaps(table) >= _LIVES_ON).tolist():
        segment = earlier[old]
        learned = learned.changed(heir, note=segment.note or learned.segments[heir].note)
        if segment.named_by_user:
            for namesake in [number for number, name in enumerate(learned.names) if name == segment.name]:
                learned = learned.changed(namesake, named_by_user=False)
            learned = learned.changed(heir, name=segment.name, named_by_user=True)
    return with_suggestions(replace(partition, learned=learned), dict(enumerate(learned.names)))
