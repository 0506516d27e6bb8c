"""Skipping prototypes that cannot win, for rows that lie in groups. The labels stay exactly the same.

Rows are sorted into buckets round pivots, nearest the pivot first, so that the rows of a tile are alike and share
a shortlist of prototypes. Take the prototype that wins the pivot itself: another can beat it only beyond the plane
between the two, so only for rows at least that far from the pivot.

Wide rows all lie far from their pivot. So this is done on their sketches, which then narrow the list down row by row.
"""

from itertools import pairwise

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.kernels.block import Block, BlockTally, check_prototypes
from somlab.kernels.compile import frozen, kernel
from somlab.kernels.gaps import count_gaps
from somlab.kernels.packed import PackedRows, Shortlist, in_groups
from somlab.kernels.sketches import MOST_RANKS, SketchedRows, Sketcher
from somlab.kernels.tiles import GROUP
from somlab.threads import block_slices, map_ordered

WIDE = 36
"""Features from which a search of sketches is cheap enough beside the full one."""

_ROWS_A_PIVOT = 1_500  # in smaller buckets, coding the prototypes takes as long as searching them
_FEWEST_PIVOTS = 8
_FEWEST_WIDE_PIVOTS = 20  # two groups in one bucket double its work, which on wide rows outweighs the coding
_MOST_PIVOTS = 48
_SAMPLE_A_PIVOT = 40
_RINGS = 256
_MOST_SPREAD = 0.6  # of the variance, left round the pivots; at a half, a typical plane is as near as a typical row
_LARGEST_BUCKET = 16_384  # rows; it keeps all threads busy when most rows share a pivot, and the shortlists small
_SKETCH_OVERHEAD = 12  # what bounding a score costs, counted in features
_WORK_WORTH_ONE_PASS = 4e9  # rows x features x prototypes, from which a single search repays the sorting


def sort_into_buckets(X: Floats, has_gaps: bool = False) -> "Buckets | None":
    """None if no prototype would be skipped: most rows have gaps, or narrow ones lie far from any pivots."""
    n_pivots = min(
        len(X) // _ROWS_A_PIVOT + (_FEWEST_WIDE_PIVOTS if X.shape[1] >= WIDE else _FEWEST_PIVOTS), _MOST_PIVOTS
    )
    # This sample changes no result, so it needs no seed of the user's.
    drawn = X[np.random.default_rng(0).integers(len(X), size=n_pivots * _SAMPLE_A_PIVOT)]
    complete = drawn[count_gaps(drawn) == 0] if has_gaps else drawn
    if 2 * len(complete) < len(drawn):
        return None
    sketcher = Sketcher(complete) if X.shape[1] >= WIDE else None
    sample = Block(sketcher(complete) if sketcher else complete)
    pivots, tally = sample.X[:n_pivots], BlockTally(sample)
    for _ in range(3):
        sums, weights, _ = tally(sample.search(pivots)[0], len(pivots))
        pivots = sums[weights > 0] / weights[weights > 0, None]
    if not sketcher and sample.nearest(pivots)[1].mean() > _MOST_SPREAD * sample.X.var(axis=0).sum():
        return None
    return Buckets(X, has_gaps, pivots, sample, sketcher)


def nearest_once(block: Block, prototypes: Floats, metric: str, ranks: int) -> tuple[Ints, Floats]:
    """As `Block.nearest`, for a block that is searched only this once, so that its tiles are not kept."""
    is_heavy = block.X.size * len(prototypes) > _WORK_WORTH_ONE_PASS and block.X.shape[1] >= 2 * WIDE
    if (
        is_heavy
        and metric == "euclidean"
        and ranks <= MOST_RANKS
        and (buckets := sort_into_buckets(block.X, block.has_gaps))
    ):
        labels = buckets.search(*check_prototypes(prototypes, None, block.X.shape[1], ranks), ranks)
        return block.measure(prototypes, block.without_blanks(labels))
    return Block(block.X, block.weights, block.has_gaps).nearest(prototypes, metric, ranks)


class Buckets:
    """All rows of `X`, packed bucket by bucket. `pivots` and `sample` are sketches, if there is a `sketcher`."""

    def __init__(self, X: Floats, has_gaps: bool, pivots: Floats, sample: Block, sketcher: Sketcher | None) -> None:
        self._sketcher = sketcher
        far = 1.25 * np.percentile(sample.nearest(pivots)[1], 98, method="higher") or 1.0
        seen = sketcher(X) if sketcher else X

        def keys_of(rows: slice) -> Ints:
            """Pivot, then distance from it, in sixteen bits, which makes the sort linear. Rows with gaps come last."""
            labels, squared = Block(seen[rows], None, has_gaps).nearest(pivots)
            if has_gaps:
                labels[count_gaps(X[rows]) > 0] = len(pivots)
            return (labels * _RINGS + np.minimum(squared, far) / far * (_RINGS - 1)).astype(np.uint16)

        def bucket_of(positions: Ints) -> _Bucket:
            label = keys[positions[0]] // _RINGS
            center = pivots[label] if label < len(pivots) else sample.center
            center = frozen(sketcher.restore(center) if sketcher else center)
            packed = PackedRows(X, positions, center, sample.scale, has_gaps=label == len(pivots))
            if label == len(pivots):
                return _Bucket(packed)
            if sketcher:
                return _WideBucket(packed, SketchedRows(seen, positions, pivots[label], sample.scale, X.shape[1]))
            return _NarrowBucket(packed)

        keys = np.concatenate(map_ordered(keys_of, block_slices(len(X))))
        order = np.argsort(keys, kind="stable").astype(np.int32)
        self._places = np.empty(len(order), np.intp)
        self._places[order] = np.arange(len(order), dtype=np.int32)
        groups = [order[start:end] for start, end in pairwise(np.union1d(np.cumsum(np.bincount(keys // _RINGS)), 0))]
        parts = [part for group in groups for part in np.array_split(group, len(group) // _LARGEST_BUCKET + 1)]
        self._buckets = map_ordered(bucket_of, parts)

    def search(self, prototypes: Floats, penalties: Floats, ranks: int = 1) -> Ints:
        """(ranks, rows) of labels, in the order of `X`. A row with nothing known gets any label."""
        seen = self._sketcher(prototypes) if self._sketcher else prototypes
        by_prototype = frozen(penalties.sum(axis=1)) if penalties.ndim == 2 else penalties

        def search_bucket(bucket: _Bucket) -> Ints:
            return bucket.packed.search(prototypes, penalties, ranks, bucket.shortlist(seen, by_prototype, ranks))

        return np.hstack(map_ordered(search_bucket, self._buckets)).take(self._places, axis=1)


class _Bucket:
    """Rows with gaps, for which nothing is skipped."""

    def __init__(self, packed: PackedRows) -> None:
        self.packed = packed

    def shortlist(self, prototypes: Floats, penalties: Floats, ranks: int) -> Shortlist | None:
        return None


class _NarrowBucket(_Bucket):
    def __init__(self, packed: PackedRows) -> None:
        super().__init__(packed)
        self._ball = _Ball(packed)

    def shortlist(self, prototypes: Floats, penalties: Floats, ranks: int) -> Shortlist | None:
        return self._ball.within_reach(prototypes, penalties, ranks)


class _WideBucket(_Bucket):
    def __init__(self, packed: PackedRows, sketched: SketchedRows) -> None:
        super().__init__(packed)
        self._sketched, self._ball = sketched, _Ball(sketched.packed, sketched.slack, of_sketches=True)
        self._failures = self._pause = 0

    def shortlist(self, prototypes: Floats, penalties: Floats, ranks: int) -> Shortlist | None:
        """`prototypes` are sketches. After a list that cost more than it saved comes a pause, doubling each time."""
        if self._pause > 0:
            self._pause -= 1
            return None
        near = self._ball.within_reach(prototypes, penalties, ranks)
        shortlist = self._sketched.narrow_down(near, prototypes, penalties, ranks)
        n_near, n_features = int(near.needed.sum()), len(self.packed.center)
        saved = (len(prototypes) * len(near.needed) - int(shortlist.needed.sum())) * n_features
        self._failures = 0 if saved > n_near * (prototypes.shape[1] + _SKETCH_OVERHEAD) else self._failures + 1
        self._pause = 2**self._failures // 2
        return shortlist


class _Ball:
    """How far each tile's rows lie from the pivot that they are packed round."""

    def __init__(self, packed: PackedRows, slack: float = 0.0, of_sketches: bool = False) -> None:
        margin = 1 + (len(packed.center) + 4) * 2.0**-22  # for the rounding of float32 lengths
        self._radii = np.sqrt(packed.lengths.max(axis=1).astype(np.float64) * margin + 1e-30)
        self._place = packed.center, packed.scale, slack, of_sketches

    def within_reach(self, prototypes: Floats, penalties: Floats, ranks: int) -> Shortlist:
        reaches = np.zeros(len(prototypes))
        if ranks == 1:  # the second best can lie beyond any of the planes
            _measure_reaches(prototypes, penalties, *self._place, reaches)
        order = reaches.argsort()
        needed = reaches[order].searchsorted(self._radii, side="right")
        return Shortlist(in_groups(order), needed, order[: needed.max() + GROUP])


@kernel(fastmath=True)
def _measure_reaches(
    prototypes: Floats, penalties: Floats, pivot: Floats, scale: float, slack: float, of_sketches: bool, reaches: Floats
) -> None:
    """For each prototype, a scaled distance from the pivot within which it wins no row.

    A sketch's upper bound is the distance to its mirror image, whose residual is negative. That is the one to beat.
    """
    n_prototypes, n_features = prototypes.shape
    best, lowest, mirror = 0, np.inf, 4.0 * of_sketches
    for j in range(n_prototypes):
        total = penalties[j]
        for feature in range(n_features):
            total += (prototypes[j, feature] - pivot[feature]) ** 2
        reaches[j] = total
        total += mirror * prototypes[j, -1] * pivot[-1]
        if total < lowest:
            best, lowest = j, total
    for j in range(n_prototypes):
        apart = mirror * prototypes[j, -1] * prototypes[best, -1]
        for feature in range(n_features):
            apart += (prototypes[j, feature] - prototypes[best, feature]) ** 2
        lead = reaches[j] - lowest - 1e-11 * (reaches[j] + lowest) - slack
        reaches[j] = lead / (2 * np.sqrt(apart)) * scale if lead > 0 else 0.0
