"""Where the blocks of a large table are worked on: in this process, or on a Dask cluster."""

import weakref
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from somlab.arrays import Floats
from somlab.errors import InputError
from somlab.kernels.rows import StreamRows
from somlab.progress import ProgressCallback
from somlab.table.blocks import ParquetBlocks, Span

_CONNECT_SECONDS = 10  # so that a mistyped address is soon told


class Workers:
    """`scheduler` is a Dask address or client. With None, the work is done here."""

    def __init__(self, blocks: ParquetBlocks, scheduler: Any = None) -> None:
        self.blocks = blocks
        self._client = scheduler
        if isinstance(scheduler, str):
            self._client = _connect(scheduler)
            weakref.finalize(self, self._client.close)

    def each(self, work: Callable[[Span], Any], progress: ProgressCallback | None = None) -> Iterator[Any]:
        """The result of `work` on each block, in order. Only a few results are ever held at once."""
        if self._client is None:
            return self.blocks.each(work, progress)
        waiting, running = deque(self.blocks.spans), deque[Any]()
        width = 1 + sum(self._client.nthreads().values())

        def next_result(span: Span) -> Any:
            while waiting and len(running) < width:
                running.append(self._client.submit(work, waiting.popleft(), pure=False))
            return running.popleft().result()

        return self.blocks.each(next_result, progress)

    def rows(
        self, prepare: Callable[[Span], tuple[Floats, Floats | None]], width: int, weighted: bool
    ) -> dict[str, Any]:
        """The prepared rows and their weights, as the arguments of an estimator's `fit`."""
        if self._client is None:
            return {"X": StreamRows(lambda: self.blocks.each(prepare), (self.blocks.n_rows, width))}
        import dask
        import dask.array as da

        load = dask.delayed(prepare)
        parts = [(load(dask.delayed(span, traverse=False)), span.n_rows) for span in self.blocks.spans]
        rows = da.concatenate([da.from_delayed(part[0], (n_rows, width), float) for part, n_rows in parts])
        weights = da.concatenate([da.from_delayed(part[1], (n_rows,), float) for part, n_rows in parts])
        return {"X": rows, "sample_weight": weights if weighted else None}

    def in_use(self) -> AbstractContextManager[Any]:
        """While this lasts, Dask arrays are computed on the cluster."""
        return nullcontext() if self._client is None else self._client.as_current()


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A scheduler needs Dask. Install somlab with its dask extra.") from None
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address} ({error}).") from error
