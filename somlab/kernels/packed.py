"""Rows packed for the Euclidean search, with the working arrays that the kernels need."""

import sys
import threading
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from somlab.arrays import Floats, Ints, Mask
from somlab.kernels.codes import LENGTH, code_prototypes, code_rows, product_error
from somlab.kernels.compile import aligned
from somlab.kernels.gaps import gap_patterns
from somlab.kernels.margins import GROUP
from somlab.kernels.simd import LANES
from somlab.kernels.tiles import ANSWERS, search

NO_MARGINS = np.empty((0, 0), np.float32)


class Shortlist(NamedTuple):
    """The prototypes that each tile must look at."""

    orders: Ints
    """uint32 (lists, places) of prototype numbers. One past the last pads a list to whole groups."""
    needed: Ints
    """The length of each list."""
    span: int
    """The tiles in a row that share a list."""
    wanted: Mask
    """For each prototype, whether it is on any list."""

    @property
    def mean_length(self) -> float:
        return int(self.needed.sum()) / len(self.needed)

    @property
    def lists(self) -> tuple[Ints, Ints, int]:
        return self.orders, self.needed, self.span


class PackedRows:
    """The rows of `X` at `positions`, as tiles of codes of `(row - center) * scale`.

    `center` and `scale` affect speed alone: the better they suit the rows, the fewer need float64.
    All float64 arrays must be `frozen`, and `positions` int32.
    """

    def __init__(self, X: Floats, positions: Ints, center: Floats, scale: float, has_gaps: bool = False) -> None:
        self._X, self.positions, self.center, self.scale = X, positions, center, scale
        self._patterns = gap_patterns(X[positions]) if has_gaps else np.zeros(X.shape[1], np.intp)
        n_tiles, n_lines = -(-len(positions) // LANES), X.shape[1] + int(self._patterns.max())
        self._n_pairs = -(-n_lines // 2)
        tiles = aligned(n_tiles, self._n_pairs, LANES, dtype=np.int32)
        sizes = aligned(n_tiles, 2, LANES, dtype=np.float32)
        lines = np.zeros((2 * self._n_pairs, LANES), np.float32)
        code_rows(X, positions, self._patterns, center, scale, lines, tiles, sizes)
        self.rows, self.lengths, self.has_gaps = (tiles, sizes, product_error(n_lines)), sizes[:, LENGTH], has_gaps

    def search(
        self,
        prototypes: Floats,
        penalties: Floats,
        ranks: int = 1,
        shortlist: Shortlist | None = None,
        margins: Floats = NO_MARGINS,
    ) -> Ints:
        """(ranks, rows) of labels. The `margins` that the shortlist came from are renewed."""
        penalties = penalties.reshape(len(prototypes), -1)
        space = self.prepare(prototypes, penalties, shortlist)
        lists, labels = (shortlist or space.everything).lists, np.empty((ranks, len(self.positions)), np.int32)
        exact = self._X, self.positions, prototypes, penalties
        search(*exact, self.rows, space.coded, lists, margins, space.scratch, labels)
        return labels

    def prepare(self, prototypes: Floats, penalties: Floats, shortlist: Shortlist | None = None) -> "Workspace":
        """This thread's workspace, with the prototypes coded to suit these rows. `penalties` is 2-D."""
        space = Workspace.of_this_thread(len(prototypes), self._n_pairs)
        wanted = (shortlist or space.everything).wanted
        code_prototypes(prototypes, penalties, wanted, self._patterns, self.center, self.scale, space.coding)
        return space


class Workspace:
    """Kept from search to search, since making it holds the GIL for as long as a small search takes."""

    _latest = threading.local()

    def __init__(self, n_prototypes: int, n_pairs: int) -> None:
        n_groups = -(-n_prototypes // GROUP)
        order = np.minimum(np.arange(n_groups * GROUP, dtype=np.uint32), n_prototypes)
        self.everything = Shortlist(order[None], np.array([n_prototypes]), sys.maxsize, np.ones(n_prototypes, bool))
        # One entry more, a prototype that never wins, pads the groups.
        codes = np.zeros((n_prototypes + 1, n_pairs), np.int32)
        steps, biases = np.zeros(n_prototypes + 1, np.float32), np.full(n_prototypes + 1, np.inf, np.float32)
        self.coded, self.coding = (codes, steps, biases), (codes.view(np.int16), steps, biases, np.empty(2 * n_pairs))
        shapes = (n_groups, GROUP, LANES), (n_groups, LANES), (n_groups,), (4, LANES)
        self.scratch = *(aligned(*shape, dtype=np.float32) for shape in shapes), np.empty((ANSWERS, 4), np.intp)

    @classmethod
    def of_this_thread(cls, n_prototypes: int, n_pairs: int) -> "Workspace":
        if not hasattr(cls._latest, "of_shape"):
            cls._latest.of_shape = lru_cache(3)(cls)  # for complete rows, their sketches, and rows with gaps
        return cls._latest.of_shape(n_prototypes, n_pairs)
