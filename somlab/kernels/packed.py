"""Rows packed for the Euclidean search, with the working arrays that the kernels need."""

import threading

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.kernels.compile import aligned
from somlab.kernels.simd import LANES
from somlab.kernels.tiles import ANSWERS, GROUP, pack_rows, search

_EVERY_PROTOTYPE: Ints = np.empty(0, np.intp)


class PackedRows:
    """The rows of `X` at `positions`, as float32 tiles of `(row - center) * scale`.

    `center` and `scale` affect speed alone: the better they suit the rows, the fewer need float64.
    All float64 arrays must be `frozen`, and `positions` int32.
    """

    def __init__(self, X: Floats, positions: Ints, center: Floats, scale: float) -> None:
        self.center, self.scale = center, scale
        n_tiles = -(-len(positions) // LANES)
        tiles = aligned(n_tiles, X.shape[1], LANES, dtype=np.float32)
        self.lengths = aligned(n_tiles, LANES, dtype=np.float32)
        pack_rows(X, positions, center, scale, tiles, self.lengths)
        self._rows = X, positions, tiles, self.lengths

    def search(
        self, prototypes: Floats, penalties: Floats, ranks: int = 1, shortlist: tuple[Ints, Ints] | None = None
    ) -> Ints:
        """(ranks, rows) of labels. `shortlist` is an order of the prototypes, and how many of them each tile needs."""
        space = _Workspace.of_this_thread(prototypes.shape)
        groups, needed = space.groups, _EVERY_PROTOTYPE
        if shortlist:
            groups, needed = groups.copy(), shortlist[1]
            groups.ravel()[: len(prototypes)] = shortlist[0]
        labels = np.empty((ranks, len(self._rows[1])), np.int32)
        search(*self._rows, self.center, self.scale, prototypes, penalties, groups, needed, space.scratch, labels)
        return labels


class _Workspace:
    """Kept from search to search, since making it holds the GIL for as long as a small search takes."""

    _latest = threading.local()

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.shape = n_prototypes, n_features = shape
        n_groups = -(-n_prototypes // GROUP)
        self.groups = np.minimum(np.arange(n_groups * GROUP, dtype=np.uint32), n_prototypes).reshape(-1, GROUP)
        packed = np.zeros((n_prototypes + 1, n_features), np.float32), np.empty(n_prototypes + 1, np.float32)
        shapes = (n_groups, GROUP, LANES), (n_groups, LANES), (4, LANES)
        self.scratch = (
            *packed,
            *(aligned(*shape, dtype=np.float32) for shape in shapes),
            np.empty((ANSWERS, 3), np.intp),
        )

    @classmethod
    def of_this_thread(cls, shape: tuple[int, ...]) -> "_Workspace":
        space = getattr(cls._latest, "space", None)
        if space is None or space.shape != shape:
            space = cls._latest.space = cls(shape)
        return space
