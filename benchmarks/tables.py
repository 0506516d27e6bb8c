"""Made-up customer tables of any size, and a watch on memory."""

import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import numpy as np
import polars as pl
import psutil

KINDS = ("numeric", "mixed", "duplicates")


def customers(n_rows: int, n_features: int, kind: str = "numeric", first_id: int = 0) -> pl.DataFrame:
    """Seven overlapping groups of unequal size, on six correlated factors. A third of the features are skewed.

    "mixed" makes a quarter of them categories, and leaves gaps. "duplicates" repeats one row in a hundred.
    """
    shape, rng = np.random.default_rng(n_features), np.random.default_rng(first_id + n_rows)
    centers, loadings = shape.normal(0, 1.6, (7, 6)), shape.normal(size=(n_features, 6)) / np.sqrt(6)
    n_distinct = max(n_rows // 100, 40) if kind == "duplicates" else n_rows
    factors = centers[rng.choice(7, n_distinct, p=np.arange(1, 8) / 28)] + rng.normal(size=(n_distinct, 6))
    columns = {}
    for place, loading in enumerate(loadings):
        values = factors @ loading + rng.normal(0, 0.6, n_distinct)
        column = pl.Series((100 * np.exp(values / 2) if place % 3 == 0 else 50 + 10 * values).round(2))
        if kind == "mixed" and place % 4 == 1:
            column = pl.Series(["north", "east", "south", "west"]).gather(np.digitize(values, [-1, 0, 1]))
        elif kind == "mixed" and place % 4 == 2:
            column = column.scatter(np.flatnonzero(rng.random(n_distinct) < 0.02), None)
        columns[f"x{place}"] = column
    frame = pl.DataFrame(columns)
    frame = frame[rng.integers(n_distinct, size=n_rows)] if kind == "duplicates" else frame
    return frame.select(pl.int_range(first_id, first_id + n_rows).alias("customer_id"), pl.all())


@dataclass
class Memory:
    """Resident bytes."""

    start: int
    peak: int


@contextmanager
def watch_memory(process: psutil.Process | None = None, cap: float = np.inf) -> Iterator[Memory]:
    """Sample a process's memory every few milliseconds, and end the process if it passes `cap`."""
    watched, done = process or psutil.Process(), threading.Event()
    memory = Memory(*[watched.memory_info().rss] * 2)

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            while not done.wait(0.004):
                memory.peak = max(memory.peak, watched.memory_info().rss)
                if memory.peak > cap:
                    watched.kill()

    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield memory
    finally:
        done.set()
        thread.join()


def run_command(*arguments: object, cap: float = float("inf")) -> tuple[float, int]:
    """The seconds and peak bytes of a somlab command, which is ended if it passes the cap."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "somlab", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        with watch_memory(psutil.Process(process.pid), cap) as memory:
            said = process.communicate()[1]
        if process.returncode:
            raise RuntimeError(f"somlab {arguments[0]} failed at {memory.peak / 1e9:.2f} GB: {said}")
    return time.perf_counter() - start, memory.peak
