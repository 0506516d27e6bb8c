"""k-medoids against the `kmedoids` package's FasterPAM: time with the distance matrix, and gaps on p-median graphs."""

import time
from collections.abc import Iterator
from pathlib import Path

import kmedoids
import numpy as np
import polars as pl
from scipy.sparse.csgraph import shortest_path
from sklearn.metrics import pairwise_distances

from benchmarks.harness import blobs, parser, print_table, race
from somlab.cluster import KMedoids


def against_fasterpam(name: str, X: np.ndarray, repeats: int) -> list:
    losses = {}

    def ours() -> None:
        losses["somlab"] = KMedoids(10).fit(X).inertia_

    def theirs() -> None:
        losses["peer"] = kmedoids.fasterpam(pairwise_distances(X), 10, random_state=0).loss

    times = race({"somlab": ours, "peer": theirs}, repeats)
    return [name, *times.values(), times["peer"] / times["somlab"], 3, f"{losses['somlab'] / losses['peer'] - 1:+.3%}"]


def speed(data: Path | None, repeats: int) -> Iterator[list]:
    yield against_fasterpam("10 groups", blobs(10_000, 16), repeats)
    yield against_fasterpam("no groups", np.random.default_rng(0).normal(size=(10_000, 16)), repeats)
    if data:
        digits = pl.read_csv(data / "benchmarks" / "pendigits.csv").drop("label").to_numpy(order="c")
        yield against_fasterpam("pendigits", digits[:10_000].astype(float), repeats)


def read_graph(path: Path) -> np.ndarray:
    """Shortest paths. Of a repeated edge, the last cost counts."""
    (n_nodes, _, _), *edges = np.loadtxt(path, dtype=int)
    costs = np.zeros((n_nodes, n_nodes))
    for i, j, cost in edges:
        costs[i - 1, j - 1] = costs[j - 1, i - 1] = cost
    return np.ascontiguousarray(shortest_path(costs, method="D"))


def pmed(folder: Path) -> Iterator[list]:
    cases = [
        (read_graph(folder / f"{case['instance']}.txt"), case["p"], case["optimum"])
        for case in pl.read_csv(folder / "optima.csv").rows(named=True)
    ]

    def fasterpam(D: np.ndarray, k: int, seed: int) -> float:
        return kmedoids.fasterpam(D, k, random_state=seed).loss

    solvers = {
        "somlab": lambda D, k, seed: KMedoids(k, metric="precomputed", random_state=seed).fit(D).inertia_,
        "FasterPAM": fasterpam,
        "FasterPAM, best of 10": lambda D, k, seed: min(fasterpam(D, k, 10 * seed + i) for i in range(10)),
    }
    for name, solve in solvers.items():
        start = time.perf_counter()
        gaps = [solve(D, k, seed) / optimum - 1 for D, k, optimum in cases for seed in range(3)]
        each = 1000 * (time.perf_counter() - start) / len(gaps)
        yield [name, f"{np.mean(gaps):.3%}", f"{max(gaps):.2%}", each, "0.03%" if name == "somlab" else ""]


def main() -> None:
    options = parser(__doc__).parse_args()
    header = ["10,000 x 16, k=10", "somlab s", "FasterPAM s", "ratio", "target", "loss against theirs"]
    print_table("k-medoids", header, speed(options.data, options.repeats))
    if options.data:
        header = ["method", "mean gap", "worst gap", "ms a fit", "target"]
        print_table("Gap to the optimum on p-median graphs", header, pmed(options.data / "benchmarks" / "pmed"))


if __name__ == "__main__":
    main()
