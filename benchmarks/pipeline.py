"""From a CSV of a million rows to segments, against the fastest script that peers allow."""

import multiprocessing
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import somlab
from benchmarks.harness import parser, print_table, race
from benchmarks.tables import customers, watch_memory

N_ROWS, N_FEATURES, K, SIDE, EPOCHS = 1_000_000, 20, 7, 30, 10


def equal_work(path: Path) -> somlab.Study:
    """Every epoch is a pass over all rows, as in the peers' script."""
    return somlab.analyze(path, K, shape=(SIDE, SIDE), cell_shape="rectangular", som=somlab.SOM(epochs=EPOCHS))


def defaults(path: Path) -> somlab.Study:
    return somlab.analyze(path, K)


def peers(path: Path) -> None:
    import fastersom
    import pandas as pd
    from sklearn.cluster import KMeans
    from sklearn.preprocessing import scale

    X = scale(pd.read_csv(path).drop(columns="customer_id").to_numpy())
    fastersom.SOM(SIDE, SIDE, EPOCHS, random_state=0, device="cpu").fit(X)
    KMeans(K, n_init=10, random_state=0).fit(X)


def peak_bytes(work: Callable[[Path], object], path: Path) -> int:
    """Over those of the idle process, which has loaded its libraries and kernels on a small table."""
    work(path.with_stem("small"))
    with watch_memory() as memory:
        work(path)
    return memory.peak - memory.start


def main() -> None:
    repeats = parser(__doc__).parse_args().repeats
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "customers.csv"
        customers(N_ROWS, N_FEATURES).write_csv(path)
        customers(3_000, N_FEATURES).write_csv(path.with_stem("small"))
        works = {peers: "pandas, fastersom, scikit-learn", equal_work: "analyze, same map and epochs"}
        works[defaults] = "analyze with defaults (40x40)"
        times = race({title: partial(work, path) for work, title in works.items()}, repeats)
        rows = []
        for work, title in works.items():
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                matrices = fresh.submit(peak_bytes, work, path).result() / (8 * N_ROWS * N_FEATURES)
            rows.append([title, times[title], times[works[peers]] / times[title], matrices])
    title = f"CSV of {N_ROWS:,} x {N_FEATURES} to {K} segments. Targets: 3x, and at most 4 matrices of memory"
    print_table(title, ["script", "seconds", "gain", "peak memory, in float64 matrices"], rows)


if __name__ == "__main__":
    main()
