"""Made-up customer tables of any size, and a watch on memory."""

import threading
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
