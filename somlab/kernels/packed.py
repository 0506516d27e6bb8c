"""Rows packed for the Euclidean search, with the working arrays that the kernels need."""

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.kernels.compile import aligned
from somlab.kernels.simd import LANES
from somlab.kernels.tiles import GROUP, pack_prototypes, pack_rows, search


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
        n_prototypes, n_features = prototypes.shape
        order, needed = shortlist or (np.arange(n_prototypes), np.full(len(self.lengths), n_prototypes))
        groups = np.full((-(-n_prototypes // GROUP), GROUP), n_prototypes, np.uint32)
        groups.ravel()[:n_prototypes] = order
        packed = np.zeros((n_prototypes + 1, n_features), np.float32), np.empty(n_prototypes + 1, np.float32)
        pack_prototypes(prototypes, penalties, self.center, self.scale, *packed)
        space = aligned(groups.size + len(groups) + 3, LANES, dtype=np.float32)
        scratch = space[: groups.size].reshape(-1, GROUP, LANES), space[groups.size : -3], space[-3:]
        labels = np.empty((ranks, len(self._rows[1])), np.int32)
        search(*self._rows, prototypes, penalties, *packed, groups, (needed + (GROUP - 1)) // GROUP, scratch, labels)
        return labels
