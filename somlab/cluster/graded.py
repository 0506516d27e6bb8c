"""What fuzzy c-means and soft k-means share: every row belongs to every cluster by some degree."""

from abc import abstractmethod
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.cluster.alternating import Alternating
from somlab.cluster.base import Solution
from somlab.cluster.validation import check_source
from somlab.kernels.block import Block
from somlab.kernels.memberships import GradedRows, Grader
from somlab.kernels.rows import MemoryRows, Rows

SAMPLE_ROWS = 4000
"""Enough rows to choose a fuzziness on, and to tell whether centres have merged."""
_MERGED = 0.05  # two clusters are one if their memberships differ by less than this share

_packed_blocks: WeakKeyDictionary[Block, GradedRows] = WeakKeyDictionary()


class MergedCentersWarning(UserWarning):
    """Two or more centres of a fuzzy or soft partition have run together."""


class Graded(Alternating):
    """A partition with memberships. A row's label is the cluster to which it belongs most."""

    _usual_starts = 3

    def predict_proba(self, X: Any) -> Any:
        """The memberships, which add up to 1 in each row.

        Parameters
        ----------
        X : array, frame, Dask array or StreamRows of shape (rows, features)

        Returns
        -------
        array of shape (rows, clusters)
            For a Dask array it is lazy.
        """
        rows = check_source(X, self, reset=False)
        return self._memberships(rows, self._solution())

    @abstractmethod
    def _grader(self, solution: Solution) -> Grader: ...

    def _penalties(self, solution: Solution) -> Floats | None:
        """What to add to squared distances, so that the nearest centre is that of the largest membership."""
        return None

    def _memberships(self, rows: Rows, solution: Solution) -> Any:
        return rows.per_row(_block_memberships, solution.centers, self._grader(solution))

    def _labels(self, rows: Rows, solution: Solution) -> Ints:
        return rows.per_row(_block_labels, solution.centers, self._penalties(solution))

    def _sizes(self, rows: Rows, solution: Solution) -> Floats:
        return rows.tally()(solution.centers, self._penalties(solution))[1]

    def _cost(self, rows: Rows, solution: Solution) -> float:
        return float(rows.sum(_block_sums, solution.centers, self._grader(solution))[-1])

    def _pull(self, rows: Rows, solution: Solution) -> tuple[Floats, Floats, float]:
        """The moved centres, the total pull on each, and the pulls times the old squared distances."""
        sums, masses, squares, _ = rows.sum(_block_sums, solution.centers, self._grader(solution))
        pulled = masses[:, None] > 1e-290
        return np.divide(sums, masses[:, None], out=solution.centers.copy(), where=pulled), masses, squares

    def _count_merged(self, sample: MemoryRows, solution: Solution) -> int:
        """How many clusters have nearly the memberships of another."""
        memberships = self._memberships(sample, solution) * np.sqrt(sample.weights)[:, None]
        products = np.einsum("ij,ik->jk", memberships, memberships)
        both = np.add.outer(products.diagonal(), products.diagonal())
        return int(((both - 2 * products < _MERGED**2 * both).sum(axis=1) > 1).sum())


def graded_rows(block: Block) -> GradedRows:
    """The block's rows, packed once for as long as the block lives."""
    if block not in _packed_blocks:
        _packed_blocks[block] = GradedRows(block.X, block.weights)
    return _packed_blocks[block]


def _block_sums(block: Block, centers: Floats, grader: Grader) -> tuple[Any, ...]:
    return graded_rows(block).sums(centers, grader)


def _block_memberships(block: Block, centers: Floats, grader: Grader) -> Floats:
    return graded_rows(block).memberships(centers, grader)


def _block_labels(block: Block, centers: Floats, penalties: Floats | None) -> Ints:
    return block.search(centers, penalties=penalties)[0].astype(np.intp)
