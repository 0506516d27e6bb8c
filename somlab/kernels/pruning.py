"""Skipping prototypes that cannot win. The labels stay exactly the same.

Rows are sorted into buckets round pivots, nearest the pivot first, so that rows packed together are alike and share
a shortlist of prototypes. It comes from margins, and for wide rows from their sketches too.
"""

import threading
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.kernels.block import Block, BlockTally, check_prototypes
from somlab.kernels.compile import frozen
from somlab.kernels.gaps import count_gaps, fill_gaps
from somlab.kernels.margins import DRIFT, GROUP, ROUNDED_LENGTH, list_expired, measure_planes, tiles_a_strip
from somlab.kernels.packed import NO_MARGINS, PackedRows, Shortlist
from somlab.kernels.simd import LANES
from somlab.kernels.sketches import MOST_RANKS, SketchedRows, Sketcher
from somlab.threads import block_slices, map_ordered

_WIDE = 40  # features, from which a search of sketches is cheap enough beside the full one
_ROWS_A_PIVOT = 1_500  # in smaller buckets, coding the prototypes takes as long as searching them
_WORK_A_PIVOT = 4e7  # rows x features x prototypes; with less, calling the kernels takes as long as they run
_FEWEST_PIVOTS = 12  # more than most tables have groups
_FEWEST_WIDE_PIVOTS = 20  # two groups in one bucket double its work, which on wide rows outweighs the coding
_MOST_PIVOTS = 48  # every row is searched against them all
_SAMPLE_A_PIVOT = 40  # rows; enough for a rough mean
_RINGS = 256  # with twice the most pivots, they fit in sixteen bits, which makes the sort linear
_LARGEST_BUCKET = 16_384  # rows; it keeps all threads busy when most rows share a pivot, and the shortlists small
_MOST_SPREAD = 0.62  # of the variance, left round the pivots; Gaussian noise of 16 features leaves 0.7
_LEAST_GAIN = 1.6  # on noise it is 1, or a little more where a row was drawn twice
_MOST_EXPIRED = 0.85  # of the margins; noting them adds about a sixth to a search
_SKETCH_OVERHEAD = 12  # what bounding a score costs, counted in features
_WORK_WORTH_ONE_PASS = 4e9  # rows x features x prototypes, from which a single search repays the sorting


def nearest_once(block: Block, prototypes: Floats, metric: str, ranks: int) -> tuple[Ints, Floats]:
    """As `Block.nearest`, for a block that is searched only this once, so that its tiles are not kept."""
    is_heavy = block.X.size * len(prototypes) > _WORK_WORTH_ONE_PASS and block.X.shape[1] >= 2 * _WIDE
    can_sketch = metric == "euclidean" and ranks <= MOST_RANKS and not block.has_gaps
    if is_heavy and can_sketch and (buckets := sort_into_buckets(block.X, False, len(prototypes))):
        checked = check_prototypes(prototypes, None, block.X.shape[1], ranks)
        return block.measure(prototypes, buckets.search(*checked, ranks))
    return Block(block.X, block.weights, block.has_gaps).nearest(prototypes, metric, ranks)


def sort_into_buckets(X: Floats, has_gaps: bool, n_prototypes: int) -> "Buckets | None":
    """None if the rows are so like shapeless noise that few prototypes would be skipped."""
    is_wide = X.shape[1] >= _WIDE
    affordable = min(len(X) // _ROWS_A_PIVOT, int(X.size * n_prototypes / _WORK_A_PIVOT))
    n_pivots = min(affordable + (_FEWEST_WIDE_PIVOTS if X.shape[1] >= 2 * _WIDE else _FEWEST_PIVOTS), _MOST_PIVOTS)
    # This sample changes no result, so it needs no seed of the user's.
    drawn = X[np.random.default_rng(0).integers(len(X), size=n_pivots * _SAMPLE_A_PIVOT)]
    drawn = fill_gaps(drawn, Block(drawn).center) if has_gaps else drawn
    sketcher = Sketcher(drawn[len(drawn) // 8 :], has_gaps) if is_wide else None
    if sketcher and sketcher.gain(drawn[: len(drawn) // 8]) < _LEAST_GAIN:
        return None
    sample = Block(sketcher(drawn) if sketcher else drawn)
    pivots, tally = sample.X[:n_pivots], BlockTally(sample)
    for _ in range(3):
        sums, weights, _ = tally(sample.search(pivots)[0], len(pivots))
        pivots = sums[weights > 0] / weights[weights > 0, None]
    if not is_wide and sample.nearest(pivots)[1].mean() > _MOST_SPREAD * sample.X.var(axis=0).sum():
        return None
    return Buckets(X, has_gaps, pivots, sample, sketcher)


class Buckets:
    """All rows of `X`, packed bucket by bucket. `pivots` and `sample` are sketches, if there is a `sketcher`.

    Rows with gaps have buckets of their own, and no sketches.
    """

    def __init__(self, X: Floats, has_gaps: bool, pivots: Floats, sample: Block, sketcher: Sketcher | None) -> None:
        self._sketcher, self._scale, seen = sketcher, sample.scale, sketcher(X) if sketcher else X
        self._latest = threading.local()  # each thread's last search, whose margins its next one starts from
        far = 1.25 * np.percentile(sample.nearest(pivots)[1], 98, method="higher") or 1.0

        def keys_of(rows: slice) -> Ints:
            labels, squared = Block(seen[rows], None, has_gaps).nearest(pivots)
            if has_gaps:
                labels = labels % len(pivots) + len(pivots) * (count_gaps(X[rows]) > 0)
            return (labels * _RINGS + np.minimum(squared, far) / far * (_RINGS - 1)).astype(np.uint16)

        def pack(positions: Ints) -> tuple[PackedRows, SketchedRows | None]:
            with_gaps, label = divmod(int(keys[positions[0]]) // _RINGS, len(pivots))
            center = frozen(sketcher.restore(pivots[label]) if sketcher else pivots[label])
            packed = PackedRows(X, positions, center, self._scale, bool(with_gaps))
            if not sketcher or with_gaps:
                return packed, None
            return packed, SketchedRows(seen, positions, pivots[label], self._scale, X.shape[1])

        keys = np.concatenate(map_ordered(keys_of, block_slices(len(X))))
        order = np.argsort(keys, kind="stable").astype(np.int32)
        groups = [order[start:end] for start, end in pairwise(np.union1d(np.cumsum(np.bincount(keys // _RINGS)), 0))]
        parts = [part for group in groups for part in np.array_split(group, len(group) // _LARGEST_BUCKET + 1)]
        self._buckets = map_ordered(pack, sorted(parts, key=len, reverse=True))
        self._places = np.empty(len(X), np.intp)
        self._places[np.concatenate([packed.positions for packed, _ in self._buckets])] = np.arange(len(X))

    def search(self, prototypes: Floats, penalties: Floats, ranks: int = 1) -> Ints:
        """(ranks, rows) of labels, in the order of `X`. A row with nothing known gets any label."""
        kind = penalties.shape, ranks
        if getattr(self._latest, "kind", None) != kind:
            searches = [_BucketSearch(packed, sketched, len(prototypes), ranks) for packed, sketched in self._buckets]
            self._latest.kind, self._latest.state = kind, (searches, _Drifts())
        searches, drifts = self._latest.state
        self._latest.kind = None  # margins that an interrupted search left half done must not be used
        whole_penalties = frozen(penalties.reshape(len(prototypes), -1).sum(axis=1))
        sketches = self._sketcher(prototypes) if self._sketcher else prototypes
        now = _Prototypes(prototypes, penalties, sketches, whole_penalties, drifts(prototypes, penalties, self._scale))
        found = map_ordered(lambda one: one.search(now), searches)
        self._latest.kind = kind
        return np.hstack(found).take(self._places, axis=1)


class _Prototypes(NamedTuple):
    """The prototypes of one search, and what all buckets need to know of them."""

    values: Floats
    penalties: Floats
    sketches: Floats
    """The values themselves, for narrow rows."""
    whole_penalties: Floats
    """Those of a row with no gaps."""
    drifts: Floats


class _Drifts:
    """How far each prototype has moved since the last call, at the most."""

    def __init__(self) -> None:
        self._last: list[Floats] = []

    def __call__(self, prototypes: Floats, penalties: Floats, scale: float) -> Floats:
        # A penalty is the square of a coordinate in which all rows are 0.
        now, squares = [prototypes, np.sqrt(penalties).reshape(len(prototypes), -1)], np.zeros(len(prototypes))
        self._last = self._last or [part.copy() for part in now]
        for last, new in zip(self._last, now, strict=True):
            last -= new
            squares += np.vecdot(last, last)
            last[:] = new
        return np.minimum(np.sqrt(squares) * (1.0001 * scale), 1e30).astype(np.float32)


class _Backoff:
    """Whether to try a shortcut that has a cost. After each failure in a row, the pause is twice as long."""

    def __init__(self) -> None:
        self._failures = self._pause = 0

    def is_due(self) -> bool:
        self._pause -= 1
        return self._pause < 0

    def record(self, has_paid: bool) -> None:
        self._failures = 0 if has_paid else self._failures + 1
        self._pause = 2**self._failures // 2


class _BucketSearch:
    """What one thread's searches know of one bucket."""

    def __init__(self, packed: PackedRows, sketched: SketchedRows | None, n_prototypes: int, ranks: int) -> None:
        self._packed, self._sketched, self._ranks = packed, sketched, ranks
        self._noting, self._sketching, self._has_noted = _Backoff(), _Backoff(), False
        self._span, lengths = tiles_a_strip(n_prototypes), (sketched.packed if sketched else packed).lengths.max(axis=1)
        longest = np.maximum.reduceat(lengths, np.arange(0, len(lengths), self._span))
        self._radii = np.sqrt(longest * ROUNDED_LENGTH + 1e-30)
        self._margins = np.zeros((len(longest), (n_prototypes + 1) // LANES * LANES + LANES), np.float32)

    def search(self, now: _Prototypes) -> Ints:
        shortlist = self._list_expired(now) if self._ranks == 1 else None  # margins say nothing of the second best
        margins = self._margins if self._has_noted else NO_MARGINS
        if self._sketched and self._sketching.is_due():
            before = shortlist.mean_length if shortlist else len(now.values)
            shortlist = self._sketched.narrow_down(now.sketches, now.whole_penalties, self._ranks, shortlist, margins)
            saved = (before - shortlist.mean_length) * now.values.shape[1]
            self._sketching.record(saved > before * (now.sketches.shape[1] + _SKETCH_OVERHEAD))
            margins = NO_MARGINS
        return self._packed.search(now.values, now.penalties, self._ranks, shortlist, margins)

    def _list_expired(self, now: _Prototypes) -> Shortlist:
        n_strips, n_prototypes = len(self._radii), len(now.values)
        facts, to_best = np.zeros((3, self._margins.shape[1]), np.float32), 0.0
        facts[DRIFT, :n_prototypes] = now.drifts
        if not self._packed.has_gaps:  # each row with gaps would have its own planes
            seen, slack = (self._sketched.packed, self._sketched.slack) if self._sketched else (self._packed, 0.0)
            place = seen.center, seen.scale, float(slack), bool(self._sketched)
            to_best = measure_planes(now.sketches, now.whole_penalties, *place, facts)
        orders, needed = np.empty((n_strips, n_prototypes + GROUP), np.uint32), np.empty(n_strips, np.intp)
        wanted, had_noted = np.zeros(n_prototypes, bool), self._has_noted
        self._has_noted = self._noting.is_due()
        n_expired = list_expired(self._margins, facts, self._radii, to_best, self._has_noted, (orders, needed, wanted))
        if had_noted and self._has_noted:
            self._noting.record(n_expired < _MOST_EXPIRED * n_strips * n_prototypes)
        return Shortlist(orders, needed, self._span, wanted)
