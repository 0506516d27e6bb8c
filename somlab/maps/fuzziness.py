"""A fuzzy partition's memberships, cell by cell."""

from typing import NamedTuple

import numpy as np

from somlab.arrays import Floats
from somlab.core.columns import ratio
from somlab.core.partition import Partition
from somlab.errors import InputError


class Fuzziness(NamedTuple):
    """Means over each cell's rows, NaN for an empty cell."""

    memberships: Floats
    """(cells, segments)."""
    uncertainty: Floats
    """A row's second largest membership over its largest: 0 where one segment has it all, 1 where two tie."""
    torn: float
    """The share of all rows whose uncertainty is above a half."""


def fuzziness(partition: Partition) -> Fuzziness:
    memberships, placement = partition.memberships, partition.placement
    if memberships is None:
        raise InputError(f"{partition.key!r} has no memberships. Use a fuzzy method: 'fcm', 'soft' or 'mixture'.")

    def cell_means(values: Floats) -> Floats:
        return ratio(np.bincount(placement.cells, values, len(placement.hits)), placement.hits)

    def measure() -> Fuzziness:
        top = np.sort(memberships, axis=1)[:, -2:]
        doubt = top[:, 0] / top[:, 1] if partition.n_segments > 1 else np.zeros(len(top))
        planes = np.column_stack([cell_means(column) for column in memberships.T])
        return Fuzziness(planes, cell_means(doubt), float((doubt > 0.5).mean()))

    return partition.known.remember("fuzziness", measure)
