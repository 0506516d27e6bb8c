"""Rows, prototypes and centres on the plane of the two leading principal components."""

from dataclasses import dataclass

import numpy as np

from somlab.arrays import Floats
from somlab.core.partition import Partition
from somlab.core.placement import Placement
from somlab.threads import block_slices, map_ordered

_FIT_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Projection:
    mean: Floats
    axes: Floats
    """(columns, 2). With one column, the second axis is all zeros."""
    explained: Floats
    """Each axis's share of the variance."""

    def __call__(self, points: Floats) -> Floats:
        return (points - self.mean) @ self.axes


def projection(placement: Placement) -> Projection:
    """The axes of the prepared rows. Past 20,000 rows, of a random sample of them."""
    return placement.remember("projection", lambda: _fit(placement.matrix))


def centers(partition: Partition) -> Floats:
    """(segments, columns): the method's own centres, such as medoids, or else the means. NaN where there is none."""
    learned, matrix = partition.segmentation, partition.placement.matrix
    own = getattr(learned.clusterer, "cluster_centers_", ())
    if learned.claims is None and np.shape(own) == (partition.n_segments, matrix.shape[1]):
        return np.asarray(own)

    def sums(rows: slice) -> Floats:
        return (partition.labels[rows] == np.arange(partition.n_segments)[:, None]) @ matrix[rows]

    def means() -> Floats:
        sizes = np.where(partition.sizes > 0, partition.sizes, np.nan)
        return np.sum(map_ordered(sums, block_slices(len(matrix))), axis=0) / sizes[:, None]

    return partition.known.remember("means", means)


def _fit(matrix: Floats) -> Projection:
    rows = matrix[np.random.default_rng(0).choice(len(matrix), min(len(matrix), _FIT_ROWS), replace=False)]
    mean = rows.mean(axis=0)
    rows -= mean
    variances, directions = np.linalg.eigh(rows.T @ rows)
    axes, explained, n_axes = np.zeros((len(mean), 2)), np.zeros(2), min(len(mean), 2)
    axes[:, :n_axes] = directions[:, ::-1][:, :2]
    explained[:n_axes] = variances[::-1][:2].clip(0) / (variances.sum() or 1.0)
    return Projection(mean, axes * np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]]), explained)
