"""A block of rows, and what can be computed on it alone. It is the same in memory, from disk and on a Dask worker."""

import math

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.errors import InputError
from somlab.kernels.compile import aligned, frozen
from somlab.kernels.manhattan import search_manhattan
from somlab.kernels.packed import PackedRows
from somlab.kernels.simd import DOUBLE_LANES
from somlab.kernels.sums import WEIGHT, measure, move_rows


class Block:
    """Rows as read-only C-ordered float64 `X`, with `weights`."""

    def __init__(self, X: Floats, weights: Floats | None = None) -> None:
        self.X = frozen(X)
        self.weights = frozen(np.ones(len(X)) if weights is None else weights)
        # A few rows give an origin and a unit that suit most rows, whatever the outliers.
        few = np.sort(self.X[:: len(X) // 16 + 1], axis=0) if len(X) else np.zeros((1, X.shape[1]))
        self.center = frozen(few[len(few) // 2])
        reach = (few[-1 - len(few) // 8] - few[len(few) // 8]).max() or (few[-1] - few[0]).max()
        self.scale = math.ldexp(1.0, -max(math.frexp(reach)[1], -1000))
        self._packed: PackedRows | None = None

    def search(
        self, prototypes: Floats, metric: str = "euclidean", ranks: int = 1, penalties: Floats | None = None
    ) -> Ints:
        """(ranks, rows): the nearest prototypes in order, ties to the lowest. `penalties` add to squared distances."""
        prototypes, penalties = check_prototypes(prototypes, penalties, self.X.shape[1], ranks)
        if metric == "euclidean":
            if self._packed is None:
                self._packed = PackedRows(self.X, np.arange(len(self.X), dtype=np.int32), self.center, self.scale)
            return self._packed.search(prototypes, penalties, ranks)
        if metric != "manhattan":
            raise InputError(f"metric must be 'euclidean' or 'manhattan', not {metric!r}.")
        labels = np.empty((ranks, len(self.X)), np.int32)
        tile, distances = np.zeros((self.X.shape[1], DOUBLE_LANES)), aligned(len(prototypes) + 1, DOUBLE_LANES)
        search_manhattan(self.X, prototypes, tile, distances, labels)
        return labels

    def nearest(self, prototypes: Floats, metric: str = "euclidean", ranks: int = 1) -> tuple[Ints, Floats]:
        """Labels and distances, squared if Euclidean. Each is (rows,), or (rows, ranks) for several ranks."""
        labels = self.search(prototypes, metric, ranks)
        distances = np.empty(labels.shape)
        measure(self.X, frozen(prototypes), labels, metric == "manhattan", distances)
        return (labels[0].astype(np.intp), distances[0]) if ranks == 1 else (labels.T.astype(np.intp), distances.T)


class BlockTally:
    """The sums of a block's rows by int32 label. From call to call, only the rows that moved are touched."""

    def __init__(self, block: Block) -> None:
        self._block = block
        self._labels: Ints | None = None
        self._sums: Floats = np.empty((0, 0))
        self._totals: Floats = np.empty((0, 5))

    def __call__(self, labels: Ints, n_labels: int) -> tuple[Floats, Floats]:
        if self._labels is None or len(self._sums) != n_labels or not self._move(self._labels, labels):
            self._sums, self._totals = np.zeros((n_labels, self._block.X.shape[1])), np.zeros((n_labels, 5))
            self._move(np.full_like(labels, -1), labels)
        self._labels = labels
        weights = self._totals[:, WEIGHT].copy()
        return self._sums + weights[:, None] * self._block.center, weights

    def _move(self, old: Ints, new: Ints) -> bool:
        block = self._block
        return move_rows(block.X, block.weights, block.center, old, new, np.empty_like(new), self._sums, self._totals)


def check_prototypes(
    prototypes: Floats, penalties: Floats | None, n_features: int, ranks: int = 1
) -> tuple[Floats, Floats]:
    """Both as the kernels take them. Kernels check no index, so the shapes are checked here."""
    prototypes = frozen(prototypes)
    if prototypes.shape[1:] != (n_features,):
        raise InputError(f"The rows have {n_features} features, but the prototypes have {prototypes.shape[-1]}.")
    if not 1 <= ranks <= len(prototypes):
        raise InputError(f"Cannot find the {ranks} nearest of {len(prototypes)} prototypes.")
    return prototypes, frozen(np.zeros(len(prototypes)) if penalties is None else penalties).reshape(len(prototypes))
