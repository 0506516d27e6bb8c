"""Threads that never change a result: fixed blocks, results in order, and a pool that survives fork."""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar, copy_context
from functools import cache
from itertools import pairwise
from typing import Any, TypeVar

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_ROWS_WORTH_A_THREAD = 2048  # on fewer, handing a block over takes as long as working on it
_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)


def thread_count() -> int:
    """The limit in force, else `SOMLAB_THREADS`, else the cores that this process may use."""
    return _limit.get() or _default_count()


@contextmanager
def limit_threads(count: int) -> Iterator[None]:
    """Use at most `count` threads for work started inside the block."""
    token = _limit.set(max(count, 1))
    try:
        yield
    finally:
        _limit.reset(token)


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
    """`[function(item) for item in items]`, on several threads. Calls may nest."""
    if not threaded:
        return list(map(function, items))
    waiting = deque(enumerate(items))
    results: list[Any] = [None] * len(waiting)

    def work() -> None:
        while True:
            try:
                position, item = waiting.popleft()
            except IndexError:
                return
            try:
                results[position] = function(item)
            except BaseException:
                waiting.clear()
                raise

    # The caller works too, and waits only for threads that have begun, so a busy pool cannot block it.
    others = [_pool().submit(copy_context().run, work) for _ in range(min(thread_count(), len(waiting)) - 1)]
    work()
    for other in others:
        if not other.cancel():
            other.result()
    return results


@cache
def _default_count() -> int:
    return max(int(os.environ.get("SOMLAB_THREADS") or cpu_count()), 1)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(max(_default_count(), cpu_count()), thread_name_prefix="somlab")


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
