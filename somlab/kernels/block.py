"""A block of rows, and what can be computed on it alone. It is the same in memory, from disk and on a Dask worker."""

import math
from typing import Any

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.errors import InputError
from somlab.kernels.compile import aligned, frozen
from somlab.kernels.gaps import count_gaps, fill_gaps, holds_gaps
from somlab.kernels.manhattan import search_manhattan
from somlab.kernels.packed import PackedRows
from somlab.kernels.simd import DOUBLE_LANES
from somlab.kernels.sums import WEIGHT, measure, move_rows
from somlab.threads import unlocked_property


class Block:
    """Rows as read-only C-ordered float64 `X`, with `weights`. `has_gaps=False` saves looking for NaN.

    A row with nothing known has the label -1 and no weight.
    """

    def __init__(self, X: Floats, weights: Floats | None = None, has_gaps: bool | None = None) -> None:
        self.X = frozen(X)
        self.weights = frozen(np.ones(len(X)) if weights is None else weights)
        self.has_gaps = has_gaps is not False and holds_gaps(self.X)
        # A few rows give an origin and a unit that suit most rows, whatever the outliers.
        few = self.X[:: len(X) // 16 + 1] if len(X) else np.zeros((1, X.shape[1]))
        if self.has_gaps:
            self._n_gaps = count_gaps(self.X)
            self.weights = frozen(self.weights * (self._n_gaps < X.shape[1]))
            known = np.fmax.reduce(few)
            known[np.isnan(known)] = np.fmax.reduce(self.X[:, np.isnan(known)])
            few = fill_gaps(few, np.nan_to_num(known))
        few = np.sort(few, axis=0)
        self.center = frozen(few[len(few) // 2])
        reach = (few[-1 - len(few) // 8] - few[len(few) // 8]).max() or (few[-1] - few[0]).max()
        self.scale = math.ldexp(1.0, -max(math.frexp(reach)[1], -1000))

    @unlocked_property
    def _packed(self) -> list[PackedRows]:
        """Complete rows are packed by themselves, since their search is the quicker."""
        if not self.has_gaps:
            return [PackedRows(self.X, np.arange(len(self.X), dtype=np.int32), self.center, self.scale)]
        kinds = {False: self._n_gaps == 0, True: (self._n_gaps > 0) & (self._n_gaps < self.X.shape[1])}
        return [
            PackedRows(self.X, np.flatnonzero(rows).astype(np.int32), self.center, self.scale, has_gaps)
            for has_gaps, rows in kinds.items()
            if rows.any()
        ]

    def search(
        self, prototypes: Floats, metric: str = "euclidean", ranks: int = 1, penalties: Floats | None = None
    ) -> Ints:
        """(ranks, rows): the nearest prototypes in order, ties to the lowest.

        `penalties` add to squared distances: one a prototype, or (prototypes, features) to count for known features.
        """
        prototypes, penalties = check_prototypes(prototypes, penalties, self.X.shape[1], ranks)
        if metric == "euclidean":
            if not self.has_gaps:
                return self._packed[0].search(prototypes, penalties, ranks)
            labels = np.full((ranks, len(self.X)), -1, np.int32)
            for part in self._packed:
                labels[:, part.positions] = part.search(prototypes, penalties, ranks)
            return labels
        if metric != "manhattan":
            raise InputError(f"metric must be 'euclidean' or 'manhattan', not {metric!r}.")
        labels = np.empty((ranks, len(self.X)), np.int32)
        tile, distances = np.zeros((self.X.shape[1], DOUBLE_LANES)), aligned(len(prototypes) + 1, DOUBLE_LANES)
        search_manhattan(self.X, prototypes, tile, distances, labels)
        return self.without_blanks(labels)

    def without_blanks(self, labels: Ints) -> Ints:
        """(ranks, rows) `labels`, with -1 written in for the rows with nothing known."""
        if self.has_gaps:
            labels[:, self._n_gaps == self.X.shape[1]] = -1
        return labels

    def nearest(self, prototypes: Floats, metric: str = "euclidean", ranks: int = 1) -> tuple[Ints, Floats]:
        """Labels and distances, squared if Euclidean. Each is (rows,), or (rows, ranks) for several ranks."""
        return self.measure(prototypes, self.search(prototypes, metric, ranks), metric)

    def measure(self, prototypes: Floats, labels: Ints, metric: str = "euclidean") -> tuple[Ints, Floats]:
        """What `nearest` gives, from the result of `search`."""
        distances = np.empty(labels.shape)
        measure(self.X, frozen(prototypes), labels, metric == "manhattan", distances)
        return (
            (labels[0].astype(np.intp), distances[0]) if len(labels) == 1 else (labels.T.astype(np.intp), distances.T)
        )

    def weigh(self, labels: Ints, n_labels: int) -> Floats:
        """The weight of the rows that have each label."""
        return weigh_labels(labels, self.weights, n_labels)


def weigh_labels(labels: Ints, weights: Floats | None, n_labels: int) -> Any:
    """The weight or the number of the rows that have each label, leaving out -1."""
    return np.bincount(labels + 1, weights, n_labels + 1)[1:]


class BlockTally:
    """The sums of a block's rows by int32 label. From call to call, only the rows that moved are touched."""

    def __init__(self, block: Block) -> None:
        self._block = block
        self._labels: Ints | None = None
        self._clear(0)

    def __call__(self, labels: Ints, n_labels: int) -> tuple[Floats, Floats, Floats]:
        """The sums, the weight of each label's rows, and the weight behind each sum: one column if there is no gap."""
        if self._labels is None or len(self._sums) != n_labels or not self._move(self._labels, labels):
            self._clear(n_labels)
            self._move(np.full_like(labels, -1), labels)
        self._labels = labels
        weights = self._totals[:, WEIGHT].copy()
        known = self._known.copy() if self._block.has_gaps else weights[:, None]
        sums = known * self._block.center
        sums += self._sums
        return sums, weights, known

    def _clear(self, n_labels: int) -> None:
        self._sums, self._totals = np.zeros((n_labels, self._block.X.shape[1])), np.zeros((n_labels, 5))
        self._known = np.zeros((n_labels, self._block.X.shape[1] if self._block.has_gaps else 0))

    def _move(self, old: Ints, new: Ints) -> bool:
        block, state = self._block, (self._sums, self._known, self._totals)
        return move_rows(block.X, block.weights, block.center, old, new, np.empty_like(new), *state)


def check_prototypes(
    prototypes: Floats, penalties: Floats | None, n_features: int, ranks: int = 1
) -> tuple[Floats, Floats]:
    """Both as the kernels take them. Kernels check no index, so the shapes are checked here."""
    prototypes = frozen(prototypes)
    if prototypes.shape[1:] != (n_features,):
        raise InputError(f"The rows have {n_features} features, but the prototypes have {prototypes.shape[-1]}.")
    if not 1 <= ranks <= len(prototypes):
        raise InputError(f"Cannot find the {ranks} nearest of {len(prototypes)} prototypes.")
    penalties = frozen(np.zeros(len(prototypes)) if penalties is None else penalties)
    return prototypes, penalties.reshape(prototypes.shape if penalties.ndim == 2 else len(prototypes))
