"""Timing and printing that every benchmark shares."""

import argparse
import math
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np


def parser(description: str | None) -> argparse.ArgumentParser:
    """The options of every benchmark."""
    options = argparse.ArgumentParser(description=description)
    options.add_argument("--data", type=Path, metavar="DIR", help="folder of public data sets")
    options.add_argument("--repeats", type=int, default=3, help="timed runs of each contender")
    return options


def race(contenders: Mapping[str, Callable[[], object]], repeats: int = 3) -> dict[str, float]:
    """Each contender's best time in seconds. They take turns, so that noise hits all alike, after one warm-up."""
    best = dict.fromkeys(contenders, math.inf)
    for turn in range(repeats + 1):
        for name, run in contenders.items():
            time.sleep(0.4)  # BLAS and OpenMP threads spin for a while, which would slow the next contender
            start = time.perf_counter()
            run()
            if turn:
                best[name] = min(best[name], time.perf_counter() - start)
    return best


def blobs(n_rows: int, n_features: int, n_groups: int = 10, seed: int = 0) -> np.ndarray:
    """Overlapping Gaussian groups, as float64."""
    rng = np.random.default_rng(seed)
    centers = rng.normal(scale=2.0, size=(n_groups, n_features))
    return centers[rng.integers(n_groups, size=n_rows)] + rng.normal(size=(n_rows, n_features))


def geometric_mean(ratios: Iterable[float]) -> float:
    return float(np.exp(np.mean(np.log(list(ratios)))))


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, a row as soon as it is known."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        cells = (f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)
