"""What fuzzy c-means and soft k-means share: every row belongs to every cluster by some degree."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.cluster.alternating import Alternating
from somlab.cluster.base import Solution
from somlab.cluster.validation import check_source
from somlab.kernels.block import Block
from somlab.kernels.memberships import weighted_sums
from somlab.kernels.pairwise import SQUARED, distance_table, pack
from somlab.kernels.rows import MemoryRows, Rows, add_tuples
from somlab.kernels.simd import DOUBLE_LANES

_TABLE_SIZE = 60_000  # entries of a table of distances that stays in the cache
_MERGED = 0.05  # two clusters are one if their memberships differ by less than this share

_packed_blocks: WeakKeyDictionary[Block, tuple[Floats, Floats]] = WeakKeyDictionary()


class MergedCentersWarning(UserWarning):
    """Two or more centres of a fuzzy or soft partition have run together."""


class Grades(NamedTuple):
    """How rows belong to clusters, as (clusters, rows)."""

    memberships: Floats
    pulls: Floats
    """Each row's weight in each centre."""
    costs: Floats
    """Each row's part in the objective."""


Grader = Callable[[Floats], Grades]
"""Takes (clusters, rows) squared distances. It may be sent to another process."""


class Graded(Alternating):
    """A partition with memberships. A row's label is the cluster to which it belongs most."""

    _usual_starts = 3

    def predict_proba(self, X: Any) -> Any:
        """(rows, clusters) memberships, which add up to 1 in each row."""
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
        return float(rows.sum(_block_cost, solution.centers, self._grader(solution))[0])

    def _pull(self, rows: Rows, solution: Solution, with_squares: bool = False) -> tuple[Floats, Floats, float]:
        """The moved centres, the total pull on each, and on request the pulls times the old squared distances."""
        sums, masses, squares = rows.sum(_block_pull, solution.centers, self._grader(solution), with_squares)
        pulled = masses[:, None] > 1e-290
        return np.divide(sums, masses[:, None], out=solution.centers.copy(), where=pulled), masses, squares

    def _count_merged(self, sample: MemoryRows, solution: Solution) -> int:
        """How many clusters have nearly the memberships of another."""
        memberships = self._memberships(sample, solution) * np.sqrt(sample.weights)[:, None]
        products = np.einsum("ij,ik->jk", memberships, memberships)
        both = np.add.outer(products.diagonal(), products.diagonal())
        return int(((both - 2 * products < _MERGED**2 * both).sum(axis=1) > 1).sum())


def grade_block(block: Block, centers: Floats, grader: Grader) -> Iterator[tuple[Floats, Floats, Floats, Grades]]:
    """The tiles, weights, squared distances and grades of each part of a block. Padding rows weigh nothing."""
    if block not in _packed_blocks:
        _packed_blocks[block] = pack(block.X), np.concatenate([block.weights, np.zeros(-len(block.X) % DOUBLE_LANES)])
    tiles, weights = _packed_blocks[block]
    step = max(_TABLE_SIZE // (len(centers) * DOUBLE_LANES), 16)
    for first in range(0, len(tiles), step):
        part = tiles[first : first + step]
        squares = distance_table(centers, part, SQUARED)
        yield part, weights[first * DOUBLE_LANES : (first + step) * DOUBLE_LANES], squares, grader(squares)


def _block_pull(block: Block, centers: Floats, grader: Grader, with_squares: bool) -> tuple[Any, ...]:
    total: tuple[Any, ...] = 0.0, 0.0, 0.0
    for tiles, weights, squares, grades in grade_block(block, centers, grader):
        pulls = np.multiply(grades.pulls, weights, out=grades.pulls)
        spread = np.einsum("ij,ij->", pulls, squares) if with_squares else 0.0
        total = add_tuples(total, (weighted_sums(pulls, tiles), pulls.sum(axis=1), spread))
    return total


def _block_cost(block: Block, centers: Floats, grader: Grader) -> tuple[float]:
    return (sum((grades.costs * weights).sum() for _, weights, _, grades in grade_block(block, centers, grader)),)


def _block_memberships(block: Block, centers: Floats, grader: Grader) -> Floats:
    parts = [grades.memberships for *_, grades in grade_block(block, centers, grader)]
    return np.ascontiguousarray(np.hstack(parts)[:, : len(block.X)].T)


def _block_labels(block: Block, centers: Floats, penalties: Floats | None) -> Ints:
    return block.search(centers, penalties=penalties)[0].astype(np.intp)
