"""A forked process has none of its parent's threads. If the parent had used polars, polars waits for them for ever."""

import os
import threading
import time
from functools import cache

import polars as pl

from somlab.errors import InputError

_PATIENCE = 2.0
"""Seconds. The trial takes a few thousandths."""
_IDLE = 0.005
"""A process that used less processor time than this while we waited is stuck, and not merely busy."""


def require_polars() -> None:
    """Raise if polars would hang in this process."""
    if not _polars_answers(os.getpid()):
        raise InputError(
            "polars cannot work in a process that was forked after its parent had used it. "
            'Start the workers with multiprocessing.get_context("spawn").'
        )


@cache
def _polars_answers(process: int) -> bool:
    def trial() -> None:
        pl.LazyFrame({"a": range(1_000)}).group_by("a").len().collect().sort("a", "len")

    thread = threading.Thread(target=trial, daemon=True)
    thread.start()
    while thread.is_alive():
        used = time.process_time()
        thread.join(_PATIENCE)
        if thread.is_alive() and time.process_time() - used < _IDLE:
            return False
    return True
