"""Weighted samples that stand in for a large table, and keep the rare rows that an even draw would miss."""

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.cluster.distances import Points, Space
from somlab.cluster.seeding import KMeansPlusPlus
from somlab.cluster.validation import distinct_rows, too_few_rows
from somlab.kernels.block import Block
from somlab.kernels.rows import MemoryRows, Rows, join_rows

_FAR_SHARE = 0.1  # of a sample, for the rows that are served worst


def sample_rows(rows: Rows, size: int, n_clusters: int, rng: np.random.Generator) -> MemoryRows:
    """About `size` rows of positive weight, at least `n_clusters` of them distinct, that weigh as much as all rows.

    The rows farthest from a rough partition are all kept, and the others are drawn evenly.
    """
    if isinstance(rows, MemoryRows):
        rows = _positive(rows)
    sample = _positive(rows.sample(size, rng))
    if rows.n_rows > size and sample.n_rows:
        few = sample.sample(2000 + 10 * n_clusters, rng).filled()
        rough = few.X[KMeansPlusPlus().pick_up_to(Points(few.X, "sqeuclidean"), few.weights, n_clusters, rng)]
        far, distances = farthest_rows(rows, rough, int(size * _FAR_SHARE) + 1)
        # Rows as far as the last one found may have been cut off in a tie, so they stay with the even draw.
        far = far.take(np.flatnonzero(distances > distances[-1]))
        near = sample.take(np.flatnonzero(sample.nearest(rough)[1] <= distances[-1]))
        rest = rows.sum(_total_weight)[0] - far.weights.sum()
        if rest > 0:
            sample = join_rows([MemoryRows(near.X, near.weights * (rest / near.weights.sum())), far])
    return with_distinct_rows(sample, rows, n_clusters)


def with_distinct_rows(sample: MemoryRows, rows: Rows, n_clusters: int) -> MemoryRows:
    """The sample, with more of the rows if it lacks `n_clusters` distinct ones. If they lack them too, an error."""
    sample = _positive(sample)
    while len(distinct := distinct_rows(sample.X, n_clusters)) < n_clusters:
        known = sample.filled().X[distinct] if len(distinct) else np.zeros((1, rows.n_features))
        far, distances = farthest_rows(rows, known, 1)
        if not (distances.any() if len(distinct) else far.n_rows):
            raise too_few_rows(len(distinct), n_clusters)
        sample = join_rows([far, sample])
    return sample


def sample_space(
    space: Space, weights: Floats, size: int, n_clusters: int, rng: np.random.Generator
) -> tuple[Ints, Floats]:
    """The positions and weights of such a sample under any distance. All weights must be positive."""
    if len(space) <= size:
        return np.arange(len(space)), weights
    rough = KMeansPlusPlus(trials=1).pick_in(space, weights, n_clusters, rng)
    distances = np.minimum.reduce([space.table(centers).min(axis=0) for centers in space.chunks(rough)])
    kept = np.union1d(rough, _largest(distances, int(size * _FAR_SHARE)))
    rest = np.delete(np.arange(len(space)), kept)
    drawn = rng.choice(rest, min(max(size - len(kept), 1), len(rest)), replace=False)
    scale = weights[rest].sum() / weights[drawn].sum() if len(rest) else 1.0
    return np.concatenate([kept, drawn]), np.concatenate([weights[kept], weights[drawn] * scale])


def farthest_rows(rows: Rows, centers: Floats, count: int, metric: str = "euclidean") -> tuple[MemoryRows, Floats]:
    """The `count` rows of positive weight that are farthest from their nearest centre, and their distances."""
    found = np.empty((0, rows.n_features + 2))
    for more in rows.map(_farthest_in_block, centers, count, metric):
        found = np.concatenate([found, more[more[:, -1] > found[-1, -1]] if len(found) == count else more])
        found = found[_largest(found[:, -1], count)]
    return MemoryRows(found[:, :-2], found[:, -2]), found[:, -1]


def _farthest_in_block(block: Block, centers: Floats, count: int, metric: str) -> Floats:
    distances = np.where(block.weights > 0, block.nearest(centers, metric)[1], -1)
    far = _largest(distances, count)
    far = far[distances[far] >= 0]
    return np.column_stack([block.X[far], block.weights[far], distances[far]])


def _largest(values: Floats, count: int) -> Ints:
    """Positions of the `count` largest values, largest first."""
    top = np.argpartition(-values, count)[:count] if count < len(values) else np.arange(len(values))
    return top[np.lexsort((top, -values[top]))]


def _positive(rows: MemoryRows) -> MemoryRows:
    return rows if rows.weights.all() else rows.take(np.flatnonzero(rows.weights))


def _total_weight(block: Block) -> tuple[float]:
    return (float(block.weights.sum()),)
