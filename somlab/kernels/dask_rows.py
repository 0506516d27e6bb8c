"""Rows in a Dask array. Tasks run where the chunks are, and only their arguments and results travel."""

from functools import reduce
from itertools import pairwise, repeat
from typing import Any

import dask
import dask.array as da
import numpy as np

from somlab.arrays import Floats, Ints
from somlab.errors import InputError
from somlab.kernels.block import Block
from somlab.kernels.rows import MemoryRows, Rows, Step, Task, add_tuples, join_rows, load_rows

_FAN_IN = 8  # sums added by one task: few tasks, and none holds many results


class DaskRows(Rows):
    """Each chunk of rows is a block. Tasks keep no state, so Dask can repeat those of a lost worker."""

    def __init__(self, X: Any, weights: Any = None, steps: tuple[Step, ...] = ()) -> None:
        if X.ndim != 2:
            raise InputError(f"Expected a Dask array of rows x features, not one of {X.ndim} dimensions.")
        if np.isnan(X.shape).any():
            X = X.copy().compute_chunk_sizes()
        if 0 in X.shape:
            raise InputError(f"The Dask array is empty: it has {X.shape[0]} rows and {X.shape[1]} features.")
        self._X = X.rechunk((tuple(size for size in X.chunks[0] if size), -1))
        if weights is not None:
            if np.shape(weights) != X.shape[:1]:
                raise InputError(f"Expected a weight for each of {X.shape[0]:,} rows, not shape {np.shape(weights)}.")
            lazy = da.asarray(weights).rechunk(self._X.chunks[:1])
            weights = lazy if isinstance(weights, da.Array) else lazy.persist()  # or each pass would send them again
        self._weights, self._steps = weights, steps
        weight_chunks = repeat(None) if weights is None else weights.to_delayed()
        self._chunks = list(zip(self._X.to_delayed().ravel(), weight_chunks, strict=False))

    @property
    def shape(self) -> tuple[int, int]:
        return self._X.shape

    def map(self, task: Task, *args: Any) -> list[Any]:
        return list(dask.compute(*self._submit(task, args)))

    def then(self, step: Step) -> "DaskRows":
        return DaskRows(self._X, self._weights, (*self._steps, step))

    def take(self, positions: Ints) -> MemoryRows:
        wanted = [
            dask.delayed(_take)(*chunk, self._steps, positions[(positions >= start) & (positions < end)] - start)
            for chunk, (start, end) in zip(self._chunks, pairwise(np.cumsum([0, *self._X.chunks[0]])), strict=True)
        ]
        return join_rows(list(dask.compute(*wanted)))

    def sum(self, task: Task, *args: Any) -> tuple[Any, ...]:
        """Added in a fixed tree on the workers, so the result does not depend on which of them ran what."""
        sums = self._submit(task, args)
        while len(sums) > 1:
            sums = [dask.delayed(reduce)(add_tuples, sums[i : i + _FAN_IN]) for i in range(0, len(sums), _FAN_IN)]
        return sums[0].compute()

    def per_row(self, task: Task, *args: Any) -> Any:
        """A lazy Dask array, chunked as the rows are."""
        example = task(Block(np.zeros((1, self.n_features))), *args)
        parts = zip(self._submit(task, args), self._X.chunks[0], strict=True)
        return da.concatenate(
            [da.from_delayed(part, (size, *example.shape[1:]), example.dtype) for part, size in parts]
        )

    def _submit(self, task: Task, args: tuple[Any, ...]) -> list[Any]:
        shared = dask.delayed(_Call(task, args), traverse=False)
        return [dask.delayed(_run)(shared, *chunk, self._steps) for chunk in self._chunks]


class _Call:
    """A task with its arguments, opaque to Dask, so that the graph holds them once."""

    def __init__(self, task: Task, args: tuple[Any, ...]) -> None:
        self.task, self.args = task, args


def _load(X: Floats, weights: Floats | None, steps: tuple[Step, ...]) -> MemoryRows:
    return reduce(MemoryRows.then, steps, load_rows(X, weights))


def _run(call: _Call, X: Floats, weights: Floats | None, steps: tuple[Step, ...]) -> Any:
    rows = _load(X, weights, steps)
    return call.task(Block(rows.X, rows.weights, rows.has_gaps), *call.args)


def _take(X: Floats, weights: Floats | None, steps: tuple[Step, ...], positions: Ints) -> MemoryRows:
    return _load(X, weights, steps).take(positions)
