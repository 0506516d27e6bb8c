"""A block of rows, and what can be computed on it alone. It is the same in memory, from disk and on a Dask worker."""

import math

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.errors import InputError
from somlab.kernels.compile import frozen
from somlab.kernels.manhattan import search_manhattan
from somlab.kernels.simd import DOUBLE_LANES, LANES
from somlab.kernels.sums import WEIGHT, measure, move_rows
from somlab.kernels.tiles import GROUP, pack_prototypes, pack_rows, search


class Block:
    """Rows as read-only C-ordered float64 `X`, with `weights`."""

    def __init__(self, X: Floats, weights: Floats | None = None) -> None:
        self.X = frozen(X)
        self.weights = frozen(np.ones(len(X)) if weights is None else weights)
        # A few rows give an origin and a unit that suit most rows, whatever the outliers.
        few = np.sort(self.X[:: len(X) // 16 + 1], axis=0) if len(X) else np.zeros((1, X.shape[1]))
        self.center = few[len(few) // 2]
        reach = (few[-1 - len(few) // 8] - few[len(few) // 8]).max() or (few[-1] - few[0]).max()
        self.scale = math.ldexp(1.0, -max(math.frexp(reach)[1], -1000))
        self._packed: tuple[Floats, Floats] | None = None

    @property
    def packed(self) -> tuple[Floats, Floats]:
        """The float32 tiles and squared lengths of the rows, made on first use."""
        if self._packed is None:
            n_tiles = -(-len(self.X) // LANES)
            tiles, lengths = _aligned(n_tiles, self.X.shape[1], LANES), _aligned(n_tiles * LANES)
            pack_rows(self.X, self.center, self.scale, tiles, lengths)
            self._packed = tiles, lengths
        return self._packed

    def search(
        self, prototypes: Floats, metric: str = "euclidean", ranks: int = 1, penalties: Floats | None = None
    ) -> Ints:
        """(ranks, rows): the nearest prototypes in order, ties to the lowest. `penalties` add to squared distances."""
        prototypes = frozen(prototypes)
        n_prototypes, n_features = prototypes.shape
        if n_features != self.X.shape[1]:
            raise InputError(f"The rows have {self.X.shape[1]} features, but the prototypes have {n_features}.")
        if not 1 <= ranks <= n_prototypes:
            raise InputError(f"Cannot find the {ranks} nearest of {n_prototypes} prototypes.")
        labels = np.empty((ranks, len(self.X)), np.int32)
        if metric == "manhattan":
            tile, distances = np.zeros((n_features, DOUBLE_LANES)), np.empty((n_prototypes + 1, DOUBLE_LANES))
            search_manhattan(self.X, prototypes, tile, distances, labels)
            return labels
        if metric != "euclidean":
            raise InputError(f"metric must be 'euclidean' or 'manhattan', not {metric!r}.")
        penalties = frozen(np.zeros(n_prototypes) if penalties is None else penalties)
        n_groups = -(-n_prototypes // GROUP)
        negated, biases = np.zeros((n_groups, n_features, GROUP), np.float32), np.empty(n_groups * GROUP, np.float32)
        pack_prototypes(prototypes, penalties, self.center, self.scale, negated, biases)
        search(self.X, *self.packed, prototypes, penalties, negated, biases, _aligned(len(biases) + 3, LANES), labels)
        return labels

    def nearest(self, prototypes: Floats, metric: str = "euclidean", ranks: int = 1) -> tuple[Ints, Floats]:
        """Labels and distances, squared if Euclidean. Each is (rows,), or (rows, ranks) for several ranks."""
        labels = self.search(prototypes, metric, ranks)
        distances = np.empty(labels.shape)
        measure(self.X, frozen(prototypes), labels, metric == "manhattan", distances)
        return (labels[0].astype(np.intp), distances[0]) if ranks == 1 else (labels.T.astype(np.intp), distances.T)


class BlockTally:
    """The sums of a block's rows by nearest prototype. From call to call, only the rows that moved are touched."""

    def __init__(self, block: Block) -> None:
        self._block = block
        self._labels: Ints | None = None
        self._sums: Floats = np.empty((0, 0))
        self._totals: Floats = np.empty((0, 5))

    def __call__(self, prototypes: Floats, metric: str, penalties: Floats | None) -> tuple[Floats, Floats]:
        labels = self._block.search(prototypes, metric, penalties=penalties)[0]
        if self._labels is None or len(self._sums) != len(prototypes) or not self._move(self._labels, labels):
            self._sums, self._totals = np.zeros(prototypes.shape), np.zeros((len(prototypes), 5))
            self._move(np.full_like(labels, -1), labels)
        self._labels = labels
        weights = self._totals[:, WEIGHT].copy()
        return self._sums + weights[:, None] * self._block.center, weights

    def _move(self, old: Ints, new: Ints) -> bool:
        block = self._block
        return move_rows(block.X, block.weights, block.center, block.packed[1], old, new, self._sums, self._totals)


def _aligned(*shape: int) -> Floats:
    """Empty float32 that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape)
    spare = np.empty(size + 16, np.float32)
    start = -spare.__array_interface__["data"][0] % 64 // 4
    return spare[start : start + size].reshape(shape)
