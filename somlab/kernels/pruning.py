"""Skipping prototypes that cannot win, for rows that lie in groups. The labels stay exactly the same.

Rows are sorted into buckets round pivots, nearest the pivot first. Take the prototype that wins the pivot itself:
another can beat it only beyond the plane between the two, so only for rows at least that far from the pivot.
"""

from itertools import pairwise

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.kernels.block import Block, BlockTally
from somlab.kernels.compile import frozen, kernel
from somlab.kernels.packed import PackedRows
from somlab.threads import map_ordered

_ROWS_A_PIVOT = 1_500
_MOST_PIVOTS = 48
_SAMPLE_A_PIVOT = 40
_RINGS = 256
_MOST_SPREAD = 0.6  # of the variance, left round the pivots; at a half, a typical plane is as near as a typical row


def sort_into_buckets(X: Floats, blocks: list[Block]) -> "Buckets | None":
    """None if the rows lie so far from any pivots that no prototype would be skipped."""
    pivots, sample = choose_pivots(X)
    if sample.nearest(pivots)[1].mean() > _MOST_SPREAD * sample.X.var(axis=0).sum():
        return None
    return Buckets(X, blocks, pivots, sample)


class Buckets:
    """All rows of `X`, which `blocks` divide in order, packed bucket by bucket."""

    def __init__(self, X: Floats, blocks: list[Block], pivots: Floats, sample: Block) -> None:
        far = 1.25 * np.percentile(sample.nearest(pivots)[1], 98, method="higher") or 1.0

        def keys_of(block: Block) -> Ints:
            """Pivot, then distance from it, in sixteen bits, which makes the sort linear."""
            labels, squared = block.for_one_pass().nearest(pivots)
            return (labels * _RINGS + np.minimum(squared, far) / far * (_RINGS - 1)).astype(np.uint16)

        keys = np.concatenate(map_ordered(keys_of, blocks))
        order = np.argsort(keys, kind="stable").astype(np.int32)
        self._places = np.empty(len(order), np.intp)
        self._places[order] = np.arange(len(order), dtype=np.int32)
        labels = keys // _RINGS
        # Cutting where blocks end keeps all threads busy when most rows share one pivot.
        ends = np.union1d(np.cumsum(np.bincount(labels)), np.cumsum([0, *(len(block.X) for block in blocks)])[::2])
        parts = [order[start:end] for start, end in pairwise(ends)]
        self._buckets = map_ordered(lambda part: _Bucket(X, part, pivots[labels[part[0]]], sample.scale), parts)

    def search(self, prototypes: Floats, penalties: Floats) -> Ints:
        """Each row's label, in the order of `X`."""
        found = map_ordered(lambda bucket: bucket.search(prototypes, penalties), self._buckets)
        return np.concatenate(found).take(self._places)


class _Bucket:
    def __init__(self, X: Floats, positions: Ints, pivot: Floats, scale: float) -> None:
        self._packed = PackedRows(X, positions, frozen(pivot), scale)
        margin = 1 + (X.shape[1] + 4) * 2.0**-22  # for the rounding of float32 lengths
        self._radii = np.sqrt(self._packed.lengths.max(axis=1).astype(np.float64) * margin + 1e-30)

    def search(self, prototypes: Floats, penalties: Floats) -> Ints:
        reaches = np.empty(len(prototypes))
        _measure_reaches(prototypes, penalties, self._packed.center, self._packed.scale, reaches)
        order = reaches.argsort()
        needed = reaches[order].searchsorted(self._radii, side="right")
        return self._packed.search(prototypes, penalties, shortlist=(order, needed))[0]


def choose_pivots(X: Floats) -> tuple[Floats, Block]:
    """A few of Lloyd's passes on a small sample, and that sample."""
    n_pivots = min(len(X) // _ROWS_A_PIVOT + 8, _MOST_PIVOTS)
    sample = Block(X[np.random.default_rng(0).integers(len(X), size=n_pivots * _SAMPLE_A_PIVOT)])
    pivots, tally = sample.X[:n_pivots], BlockTally(sample)
    for _ in range(3):
        sums, weights, _ = tally(sample.search(pivots)[0], len(pivots))
        pivots = sums[weights > 0] / weights[weights > 0, None]
    return pivots, sample


@kernel(fastmath=True)
def _measure_reaches(prototypes: Floats, penalties: Floats, pivot: Floats, scale: float, reaches: Floats) -> None:
    """For each prototype, a scaled distance from the pivot within which it wins no row."""
    n_prototypes, n_features = prototypes.shape
    best, lowest = 0, np.inf
    for j in range(n_prototypes):
        total = penalties[j]
        for feature in range(n_features):
            total += (prototypes[j, feature] - pivot[feature]) ** 2
        reaches[j] = total
        if total < lowest:
            best, lowest = j, total
    for j in range(n_prototypes):
        apart = 0.0
        for feature in range(n_features):
            apart += (prototypes[j, feature] - prototypes[best, feature]) ** 2
        lead = reaches[j] - lowest - 1e-11 * (reaches[j] + lowest)
        reaches[j] = lead / (2 * np.sqrt(apart)) * scale if lead > 0 else 0.0
