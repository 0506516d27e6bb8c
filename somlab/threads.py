"""Threads that never change a result: fixed blocks, results in order, and a pool that survives fork."""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext
from contextvars import copy_context
from functools import cache, cached_property
from itertools import pairwise
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_ROWS_WORTH_A_THREAD = 2048  # on fewer, handing a block over takes as long as working on it


@cache
def thread_count() -> int:
    """`SOMLAB_THREADS`, or else the cores that this process may use."""
    return max(int(os.environ.get("SOMLAB_THREADS") or _core_count()), 1)


class unlocked_property(cached_property[Result]):
    """A `cached_property` that threads can work out for different objects at once. Python 3.11 has them take turns."""

    def __init__(self, function: Callable[[Any], Result]) -> None:
        super().__init__(function)
        self.lock = nullcontext()


class _SerialBlas:
    """The limit is the process's, so the first thread to come sets it, and the last to leave lifts it."""

    def __init__(self) -> None:
        self.lock, self.users, self.limit = threading.Lock(), 0, ExitStack()


_serial = _SerialBlas()


@contextmanager
def serial_blas() -> Iterator[None]:
    """Keep the BLAS to one thread. Its other threads would go on spinning, and slow ours."""
    serial = _serial
    with serial.lock:
        if not serial.users:
            serial.limit.enter_context(_blas().limit(limits=1, user_api="blas"))
        serial.users += 1
    try:
        yield
    finally:
        with serial.lock:
            serial.users -= 1
            if not serial.users:
                serial.limit.close()


def block_slices(n_rows: int) -> list[slice]:
    """Equal blocks that depend on `n_rows` alone: 1 up to 2,048 rows, 4 at 10,000 and 32 at a million."""
    n_blocks = 2 ** math.ceil(math.log2(max(n_rows / _ROWS_WORTH_A_THREAD, 1)) / 2)
    return [slice(*ends) for ends in pairwise(n_rows * i // n_blocks for i in range(n_blocks + 1))]


def map_ordered(function: Callable[[Item], Result], items: Iterable[Item], threaded: bool = True) -> list[Result]:
    """`[function(item) for item in items]`, on several threads. Calls may nest.

    The caller takes the first item. After an error no further item is begun, and none is left running.
    """
    if not threaded:
        return list(map(function, items))
    waiting = deque(enumerate(items))
    results: list[Any] = [None] * len(waiting)

    def work(claimed: deque[tuple[int, Item]]) -> None:
        while True:
            try:
                position, item = (claimed or waiting).popleft()
            except IndexError:
                return
            try:
                results[position] = function(item)
            except BaseException:
                waiting.clear()
                raise

    # The caller works too, and waits only for threads that have begun, so a busy pool cannot block it.
    first, n_others = deque([waiting.popleft()] if waiting else []), min(thread_count() - 1, len(waiting))
    others = [_pool().submit(copy_context().run, work, deque()) for _ in range(n_others)]

    def wait_for_others() -> list[BaseException | None]:
        return [other.exception() for other in others if not other.cancel()]

    try:
        work(first)
        errors = wait_for_others()
    except BaseException:  # Ctrl+C may come during the wait too
        wait_for_others()
        raise
    for error in filter(None, errors):
        raise error
    return results


def _core_count() -> int:
    from joblib import cpu_count  # it heeds a container's limit, but imports numpy, which `somlab --help` can spare

    return cpu_count()


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max(thread_count(), _core_count()), thread_name_prefix="somlab")


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController()


def _start_afresh() -> None:
    """A forked child has none of its parent's other threads."""
    global _serial
    _serial = _SerialBlas()
    _pool.cache_clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_start_afresh)
