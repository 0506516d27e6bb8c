"""A fuzzy partition's memberships, cell by cell."""

from typing import NamedTuple

import numpy as np

from somlab.arrays import Floats
from somlab.core.partition import Partition
from somlab.errors import InputError


class Fuzziness(NamedTuple):
    """Weighted means over each cell's rows, NaN for an empty cell."""

    memberships: Floats
    """(cells, segments)."""
    uncertainty: Floats
    """A row's second largest membership over its largest: 0 where one segment has it all, 1 where two tie."""
    torn: float
    """The share of all rows whose uncertainty is above a half."""


def fuzziness(partition: Partition) -> Fuzziness:
    memberships, placement = partition.memberships, partition.placement
    if memberships is None:
        raise InputError(f"{partition.key!r} has no memberships. Use 'classes', 'fcm', 'soft' or 'mixture'.")

    def measure() -> Fuzziness:
        top = np.sort(memberships, axis=1)[:, -2:]
        doubt = top[:, 0] / top[:, 1] if partition.n_segments > 1 else np.zeros(len(top))
        doubt[~placement.placed] = np.nan
        planes = np.column_stack([placement.cell_means(column) for column in memberships.T])
        return Fuzziness(planes, placement.cell_means(doubt), placement.share_of(doubt > 0.5))

    return partition.memory.remember("fuzziness", measure)
