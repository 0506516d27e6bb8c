"""The source of row blocks. A training loop asks it for small sums, and never knows where the rows are."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, reduce
from typing import Any

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.errors import InputError
from somlab.kernels.block import Block, BlockTally, check_prototypes
from somlab.kernels.compile import frozen
from somlab.kernels.gaps import count_gaps, fill_gaps, holds_gaps
from somlab.kernels.medians import SortedColumns
from somlab.kernels.moments import Moments, block_moments, merge_moments
from somlab.kernels.pruning import Buckets, sort_into_buckets
from somlab.threads import block_slices, map_ordered

Task = Callable[..., Any]
"""`task(block, *args)`. It may be sent to another process, so define it at the top of a module."""
Step = Callable[[Floats], Floats]
"""Checks or changes an array of rows, each by itself, and keeps its shape."""

_WORK_WORTH_PRUNING = 2e8  # about two milliseconds' search; below it, going through the buckets takes as long
_PROTOTYPES_WORTH_PRUNING = 48  # with fewer, putting the labels back in order costs what is saved
_SEARCHES_WORTH_SORTING = 200  # sorting a row takes as long as searching this many prototypes for it
_WORK_WORTH_THREADS = 6e6  # below it, handing blocks over takes longer than the pass


class Rows(ABC):
    """Weighted rows that can be read again and again, always as the same blocks in the same order."""

    @property
    @abstractmethod
    def shape(self) -> tuple[int, int]: ...

    @abstractmethod
    def map(self, task: Task, *args: Any) -> Iterable[Any]:
        """The task's result on each block, in order."""

    @abstractmethod
    def then(self, step: Step) -> "Rows":
        """The same rows, passed through `step` as they are read."""

    @abstractmethod
    def take(self, positions: Ints) -> "MemoryRows":
        """The rows at the sorted `positions`."""

    @property
    def n_rows(self) -> int:
        return self.shape[0]

    @property
    def n_features(self) -> int:
        return self.shape[1]

    @cached_property
    def has_gaps(self) -> bool:
        """Whether a row that has weight has a NaN."""
        return bool((self.moments.known < self.moments.weight * (1 - 1e-12)).any())

    @cached_property
    def moments(self) -> Moments:
        moments = reduce(merge_moments, self.map(block_moments))
        if not moments.weight:
            raise InputError("The weight of every row is zero, or nothing is known of it. At least one must count.")
        return moments

    def sum(self, task: Task, *args: Any) -> tuple[Any, ...]:
        """Add up the tuples of arrays that the task returns, in block order."""
        return reduce(add_tuples, self.map(task, *args))

    def per_row(self, task: Task, *args: Any) -> Any:
        """Join the arrays that the task returns, which have an entry for each row."""
        return np.concatenate(list(self.map(task, *args)))

    def sample(self, size: int, rng: np.random.Generator) -> "MemoryRows":
        """At most `size` rows drawn evenly, in their order and with their weights."""
        if self.n_rows <= size:
            return self.take(np.arange(self.n_rows))
        return self.take(np.sort(rng.choice(self.n_rows, size, replace=False, shuffle=False)))

    def labels(self, prototypes: Floats, metric: str = "euclidean") -> Any:
        """Each row's nearest prototype."""
        return self.per_row(_labels, prototypes, metric)

    def sizes(self, prototypes: Floats, metric: str = "euclidean") -> Floats:
        """The weight of the rows nearest to each prototype."""
        return self.sum(_sizes, prototypes, metric)[0]

    def cost(self, prototypes: Floats, metric: str = "euclidean") -> float:
        """The weighted sum of distances to the nearest prototype, squared if Euclidean."""
        return self.sum(_cost, prototypes, metric)[0]

    def tally(self, metric: str = "euclidean") -> Callable[..., tuple[Any, ...]]:
        """A function `(prototypes, penalties=None) -> (sums, weights, known)` of the rows nearest to each prototype.

        `known` is the weight behind each of the `sums`; without gaps it is `weights` as a column.
        It serves one run on one thread. If no row has moved since the last call, the sums are the same to the bit.
        """
        return lambda prototypes, penalties=None: self.sum(_tally, prototypes, metric, penalties)


class MemoryRows(Rows):
    """Rows in one array. Blocks keep their tiles, and tallies their labels, from pass to pass.

    `has_gaps=False` saves looking for NaN. A row with nothing known has no weight.
    """

    def __init__(self, X: Floats, weights: Floats | None = None, has_gaps: bool | None = None) -> None:
        self.X = frozen(X)
        self.weights = frozen(np.ones(len(X)) if weights is None else weights)
        if self.X.ndim != 2 or self.weights.shape != self.X.shape[:1]:
            raise InputError(
                f"Expected rows x features and a weight a row, not {self.X.shape} and {self.weights.shape}."
            )
        self.has_gaps = has_gaps is not False and holds_gaps(self.X)
        if self.has_gaps:
            self.weights = frozen(self.weights * (count_gaps(self.X) < self.n_features))
        self._slices = block_slices(len(self.X))
        self._buckets: Buckets | None = None
        self._prototypes_searched = 0

    @cached_property
    def blocks(self) -> list[Block]:
        return [Block(self.X[rows], self.weights[rows], self.has_gaps) for rows in self._slices]

    @cached_property
    def sorted_columns(self) -> SortedColumns:
        return SortedColumns(self.X, self.weights)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.X), self.X.shape[1]

    def map(self, task: Task, *args: Any) -> list[Any]:
        n_prototypes = max((len(arg) for arg in args if isinstance(arg, np.ndarray) and arg.ndim == 2), default=0)
        threaded = self._work(n_prototypes) > _WORK_WORTH_THREADS
        return map_ordered(lambda block: task(block, *args), self.blocks, threaded)

    def then(self, step: Step) -> "MemoryRows":
        return MemoryRows(step(self.X), self.weights, self.has_gaps)

    def take(self, positions: Ints) -> "MemoryRows":
        return MemoryRows(self.X.take(positions, axis=0), self.weights.take(positions), self.has_gaps)

    def filled(self, prototypes: Floats | None = None) -> "MemoryRows":
        """The rows with each gap filled from the row's nearest prototype, or else with the feature's mean."""
        if not self.has_gaps:
            return self
        values = self.moments.mean if prototypes is None else prototypes[self.labels(prototypes)]
        return MemoryRows(fill_gaps(self.X, values), self.weights, False)

    def sample(self, size: int, rng: np.random.Generator) -> "MemoryRows":
        return self if self.n_rows <= size else super().sample(size, rng)

    def nearest(self, prototypes: Floats, metric: str = "euclidean", ranks: int = 1) -> tuple[Ints, Floats]:
        """Labels and distances, squared if Euclidean. Each is (rows,), or (rows, ranks) for several ranks."""
        parts = self._after_search(
            lambda i, found: self.blocks[i].measure(prototypes, found, metric), prototypes, metric, ranks
        )
        labels, distances = zip(*parts, strict=True)
        return np.concatenate(labels), np.concatenate(distances)

    def sizes(self, prototypes: Floats, metric: str = "euclidean") -> Floats:
        parts = self._after_search(lambda i, found: self.blocks[i].weigh(found[0], len(prototypes)), prototypes, metric)
        return reduce(np.add, parts)

    def tally(self, metric: str = "euclidean") -> Callable[..., tuple[Any, ...]]:
        tallies = [BlockTally(block) for block in self.blocks]

        def run(prototypes: Floats, penalties: Floats | None = None) -> tuple[Any, ...]:
            if metric == "euclidean":
                self._sort_if_it_pays(len(prototypes))
            parts = self._after_search(
                lambda i, found: tallies[i](found[0], len(prototypes)), prototypes, metric, 1, penalties
            )
            sums, weights, known = zip(*parts, strict=True)
            return reduce(operator.iadd, sums), reduce(np.add, weights), reduce(np.add, known)

        return run

    def _after_search(
        self,
        finish: Callable[[int, Ints], Any],
        prototypes: Floats,
        metric: str,
        ranks: int = 1,
        penalties: Floats | None = None,
    ) -> list[Any]:
        """`finish(number, labels)` for each block, with (ranks, rows) labels from the buckets or the block itself."""
        prototypes, penalties = check_prototypes(prototypes, penalties, self.n_features, ranks)
        is_pruned = metric == "euclidean" and ranks == 1 and len(prototypes) >= _PROTOTYPES_WORTH_PRUNING
        labels = self._buckets.search(prototypes, penalties) if self._buckets and is_pruned else None

        def search(number: int) -> Any:
            block = self.blocks[number]
            if labels is None:
                return finish(number, block.search(prototypes, metric, ranks, penalties))
            return finish(number, block.without_blanks(labels[:, self._slices[number]].copy()))

        # The search of codes is several times quicker than any other pass.
        threaded = self._work(len(prototypes)) > _WORK_WORTH_THREADS * (5 if metric == "euclidean" else 1)
        return map_ordered(search, range(len(self.blocks)), threaded)

    def _work(self, n_prototypes: int) -> int:
        return self.n_rows * (self.n_features + 8) * (n_prototypes + 8)

    def _sort_if_it_pays(self, n_prototypes: int) -> None:
        """Sort the rows into buckets, once the searches are large and many enough to repay that."""
        if n_prototypes >= _PROTOTYPES_WORTH_PRUNING and self._work(n_prototypes) >= _WORK_WORTH_PRUNING:
            before, self._prototypes_searched = self._prototypes_searched, self._prototypes_searched + n_prototypes
            if before < _SEARCHES_WORTH_SORTING <= self._prototypes_searched:
                self._buckets = sort_into_buckets(self.X, self.has_gaps, n_prototypes)


class StreamRows(Rows):
    """Rows that are read anew on every pass, with one array in memory at a time.

    Each call of `read()` must yield the same arrays of rows, or pairs of rows and weights.
    Giving `shape` saves the pass that counts them.
    """

    def __init__(self, read: Callable[[], Iterable[Any]], shape: tuple[int, int] | None = None) -> None:
        self._read = read
        self._shape = shape

    @property
    def shape(self) -> tuple[int, int]:
        if self._shape is None:
            for _ in self._parts():
                pass
        assert self._shape is not None
        return self._shape

    def map(self, task: Task, *args: Any) -> Iterator[Any]:
        for part in self._parts():
            yield from part.map(task, *args)

    def then(self, step: Step) -> "StreamRows":
        return StreamRows(lambda: ((step(part.X), part.weights) for part in self._parts()), self._shape)

    def take(self, positions: Ints) -> MemoryRows:
        taken, start = [], 0
        for part in self._parts():
            first, last = np.searchsorted(positions, [start, start + part.n_rows])
            taken.append(part.take(positions[first:last] - start))
            start += part.n_rows
        return join_rows(taken)

    def _parts(self) -> Iterator[MemoryRows]:
        n_rows = n_features = 0
        for item in self._read():
            part = load_rows(*item) if isinstance(item, tuple) else load_rows(item)
            if n_rows and part.n_features != n_features:
                raise InputError(f"The stream began with {n_features} features, and went on with {part.n_features}.")
            if part.n_rows:
                n_rows, n_features = n_rows + part.n_rows, part.n_features
                yield part
        if self._shape not in (None, (n_rows, n_features)):
            raise InputError(f"The stream gave {n_rows:,} rows, not {self.n_rows:,}. Every pass must give the same.")
        if not n_rows:
            raise InputError("The stream has no rows.")
        self._shape = n_rows, n_features


def load_rows(X: Floats, weights: Floats | None = None) -> MemoryRows:
    """A part of a stream or of a Dask array, whose weights could not be checked beforehand."""
    part = MemoryRows(X, weights)
    if weights is not None and not ((part.weights >= 0) & (part.weights < np.inf)).all():
        raise InputError("The weights of rows must be finite and not negative.")
    return part


def join_rows(parts: list[MemoryRows]) -> MemoryRows:
    return MemoryRows(np.concatenate([part.X for part in parts]), np.concatenate([part.weights for part in parts]))


def add_tuples(a: tuple[Any, ...], b: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(left + right for left, right in zip(a, b, strict=True))


def _labels(block: Block, prototypes: Floats, metric: str) -> Ints:
    return block.search(prototypes, metric)[0].astype(np.intp)


def _sizes(block: Block, prototypes: Floats, metric: str) -> tuple[Floats]:
    return (block.weigh(block.search(prototypes, metric)[0], len(prototypes)),)


def _cost(block: Block, prototypes: Floats, metric: str) -> tuple[float]:
    return (float((block.nearest(prototypes, metric)[1] * block.weights).sum()),)


def _tally(block: Block, prototypes: Floats, metric: str, penalties: Floats | None) -> tuple[Floats, ...]:
    return BlockTally(block)(block.search(prototypes, metric, 1, penalties)[0], len(prototypes))
