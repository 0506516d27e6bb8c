"""The partitions of the training rows, as one model may hold them side by side."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from somlab import privacy
from somlab.core.columns import NumberColumn
from somlab.core.partition import Partition
from somlab.model import LearnedPartition


def learned_together(partitions: Mapping[str, Partition], lead: str | None) -> dict[str, LearnedPartition]:
    """Where one partition's sums less another's would be a single row, they are rounded. The lead's stay exact."""
    ordered = sorted(partitions.values(), key=lambda one: one.key != lead)
    learned = {one.key: _beside(one, ordered[:place]) for place, one in enumerate(ordered)}
    return {key: learned[one.key] for key, one in partitions.items()}


def _beside(partition: Partition, others: list[Partition]) -> LearnedPartition:
    placement, summary = partition.placement, partition.learned.summary
    columns = [placement.column(name) for name in summary.totals if name in placement.column_names]
    numbers = [column for column in columns if isinstance(column, NumberColumn)]
    if not numbers or not others:
        return partition.learned
    is_lone = np.any([privacy.lone_differences(partition.groups, other.groups) for other in others], axis=0)
    totals = dict(summary.totals)
    for column in numbers:
        if len(privacy.rare_rows(column.values, is_lone & ~np.isnan(column.values))):
            weights, sums = totals[column.name].T
            row_weight = placement.total_weight / len(is_lone)
            totals[column.name] = np.column_stack([weights, privacy.rough_sums(sums, column.values * row_weight)])
    return replace(partition.learned, summary=replace(summary, totals=totals))
