"""Rows, prototypes and centres on the plane of the two leading principal components."""

import numpy as np

from somlab.arrays import Floats
from somlab.core.columns import ratio
from somlab.core.partition import Partition
from somlab.core.placement import Placement
from somlab.pca import Components, principal_components
from somlab.threads import block_slices, map_ordered

_FIT_ROWS = 20_000  # more would not move the axes visibly


def projection(placement: Placement) -> Components:
    """The two leading axes of the prepared rows. Past 20,000 rows, of a random sample of them."""

    def fit() -> Components:
        rows, weights = placement.sample(_FIT_ROWS)
        return principal_components(rows, 2, weights)

    return placement.remember("projection", fit)


def centers(partition: Partition) -> Floats:
    """(segments, columns): the method's own centres, such as medoids, or else the means. NaN where there is none."""
    placement, own = partition.placement, getattr(partition.clusterer, "cluster_centers_", ())
    if partition.learned.overrides is None and np.shape(own) == (partition.n_segments, placement.gapped.shape[1]):
        return np.asarray(own)

    def sums(rows: slice) -> Floats:
        members = partition.labels[rows] == np.arange(partition.n_segments)[:, None]
        weights = 1.0 if placement.row_weights is None else placement.row_weights[rows]
        return (members * weights) @ placement.complete(rows)

    def means() -> Floats:
        return ratio(np.sum(map_ordered(sums, block_slices(len(placement.cells))), axis=0), partition.weights[:, None])

    return partition.memory.remember("means", means)
