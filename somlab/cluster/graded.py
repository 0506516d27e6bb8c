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
from somlab.kernels.compile import aligned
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
    """Some rows of a block, and how they belong to the clusters. Padding rows weigh nothing."""

    tiles: Floats
    squares: Floats
    weights: Floats
    memberships: Floats
    pulls: Floats
    costs: Floats


Grader = Callable[[Floats, Floats, Floats, Floats, Floats], None]
"""From `squares` and `weights`, fills `memberships`, `pulls` and `costs`. It may be sent to another process."""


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


def grade_block(block: Block, centers: Floats, grader: Grader) -> Iterator[Grades]:
    """The grades of a block, in parts that stay in the cache."""
    if block not in _packed_blocks:
        _packed_blocks[block] = pack(block.X), np.concatenate([block.weights, np.zeros(-len(block.X) % DOUBLE_LANES)])
    tiles, weights = _packed_blocks[block]
    step = max(_TABLE_SIZE // (len(centers) * DOUBLE_LANES), 16)
    for first in range(0, len(tiles), step):
        squares = distance_table(centers, tiles[first : first + step], SQUARED)
        some_weights = weights[first * DOUBLE_LANES : (first + step) * DOUBLE_LANES]
        memberships, pulls = aligned(2, *squares.shape)
        part = Grades(
            tiles[first : first + step], squares, some_weights, memberships, pulls, np.empty(len(some_weights))
        )
        grader(*part[1:])
        yield part


def _block_pull(block: Block, centers: Floats, grader: Grader, with_squares: bool) -> tuple[Any, ...]:
    total: tuple[Any, ...] = 0.0, 0.0, 0.0
    for part in grade_block(block, centers, grader):
        spread = np.einsum("ij,ij->", part.pulls, part.squares) if with_squares else 0.0
        total = add_tuples(total, (weighted_sums(part.pulls, part.tiles), part.pulls.sum(axis=1), spread))
    return total


def _block_cost(block: Block, centers: Floats, grader: Grader) -> tuple[float]:
    return (sum(part.costs.sum() for part in grade_block(block, centers, grader)),)


def _block_memberships(block: Block, centers: Floats, grader: Grader) -> Floats:
    parts = [part.memberships for part in grade_block(block, centers, grader)]
    return np.ascontiguousarray(np.hstack(parts)[:, : len(block.X)].T)


def _block_labels(block: Block, centers: Floats, penalties: Floats | None) -> Ints:
    return block.search(centers, penalties=penalties)[0].astype(np.intp)
