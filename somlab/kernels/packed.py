"""Rows packed for the Euclidean search, with the working arrays that the kernels need."""

import threading
from functools import lru_cache

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.kernels.compile import aligned
from somlab.kernels.gaps import gap_patterns
from somlab.kernels.simd import LANES
from somlab.kernels.tiles import ANSWERS, GROUP, pack_rows, search

_EVERY_PROTOTYPE: Ints = np.empty(0, np.intp)


class PackedRows:
    """The rows of `X` at `positions`, as float32 tiles of `(row - center) * scale`.

    `center` and `scale` affect speed alone: the better they suit the rows, the fewer need float64.
    All float64 arrays must be `frozen`, and `positions` int32.
    """

    def __init__(self, X: Floats, positions: Ints, center: Floats, scale: float, has_gaps: bool = False) -> None:
        self.positions, self.center, self.scale = positions, center, scale
        patterns = gap_patterns(X) if has_gaps else np.zeros(X.shape[1], np.intp)
        self._n_lines = X.shape[1] + int(patterns.max())
        n_tiles = -(-len(positions) // LANES)
        tiles = aligned(n_tiles, self._n_lines, LANES, dtype=np.float32)
        self.lengths = aligned(n_tiles, LANES, dtype=np.float32)
        pack_rows(X, positions, patterns, center, scale, tiles, self.lengths)
        self._rows = X, positions, patterns, tiles, self.lengths

    def search(
        self, prototypes: Floats, penalties: Floats, ranks: int = 1, shortlist: tuple[Ints, Ints] | None = None
    ) -> Ints:
        """(ranks, rows) of labels. `shortlist` is an order of the prototypes, and how many of them each tile needs."""
        space = _Workspace.of_this_thread((len(prototypes), self._n_lines))
        penalties = penalties.reshape(len(prototypes), -1)
        groups, needed = space.groups, _EVERY_PROTOTYPE
        if shortlist:
            groups, needed = groups.copy(), shortlist[1]
            groups.ravel()[: len(prototypes)] = shortlist[0]
        labels = np.empty((ranks, len(self.positions)), np.int32)
        search(*self._rows, self.center, self.scale, prototypes, penalties, groups, needed, space.scratch, labels)
        return labels


class _Workspace:
    """Kept from search to search, since making it holds the GIL for as long as a small search takes."""

    _latest = threading.local()

    def __init__(self, shape: tuple[int, ...]) -> None:
        n_prototypes, n_lines = shape
        n_groups = -(-n_prototypes // GROUP)
        self.groups = np.minimum(np.arange(n_groups * GROUP, dtype=np.uint32), n_prototypes).reshape(-1, GROUP)
        packed = np.zeros((n_prototypes + 1, n_lines), np.float32), np.empty(n_prototypes + 1, np.float32)
        shapes = (n_groups, GROUP, LANES), (n_groups, LANES), (4, LANES)
        self.scratch = (
            *packed,
            *(aligned(*shape, dtype=np.float32) for shape in shapes),
            np.empty((ANSWERS, 3), np.intp),
        )

    @classmethod
    def of_this_thread(cls, shape: tuple[int, ...]) -> "_Workspace":
        if not hasattr(cls._latest, "of_shape"):
            cls._latest.of_shape = lru_cache(2)(cls)  # for complete rows, and for those with gaps
        return cls._latest.of_shape(shape)
