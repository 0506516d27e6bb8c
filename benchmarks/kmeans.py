"""k-means against scikit-learn and bkmeans: passes, whole fits, and the quality of their minima."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.cluster import KMeans as SklearnKMeans

from benchmarks.engine import read_options, scaled_table
from benchmarks.harness import blobs, geometric_mean, print_table, race
from somlab.cluster import KMeans
from somlab.kernels.nearest import nearest

SEEDS = range(3)
SIZES = [(1_000_000, 16, 8), (200_000, 16, 64), (50_000, 64, 256)]  # rows, features, k
WIDTHS = [(500_000, 12, 10), (200_000, 24, 25), (150_000, 32, 75), (60_000, 48, 200)]


def contenders(k: int, seed: int = 0) -> dict:
    return {"somlab": KMeans(k, random_state=seed), "sklearn": SklearnKMeans(k, n_init=10, random_state=seed)}


def race_fits(models: dict, X: np.ndarray, repeats: int) -> dict[str, float]:
    return race({name: partial(model.fit, X) for name, model in models.items()}, repeats)


def no_groups(n_rows: int, n_features: int) -> np.ndarray:
    return np.random.default_rng(0).normal(size=(n_rows, n_features))


def passes(make: Callable[[int, int], np.ndarray], sizes: list, target: float, repeats: int) -> Iterator[list]:
    ratios = []
    for n_rows, n_features, k in sizes:
        X = make(n_rows, n_features)
        options = {"init": X[:k], "n_init": 1, "max_iter": 20, "tol": 0}
        ours, theirs = KMeans(k, **options), SklearnKMeans(k, **options)
        times = race_fits({"somlab": ours, "sklearn": theirs}, X, repeats)
        assert ours.n_iter_ == theirs.n_iter_
        ratios.append(times["sklearn"] / times["somlab"])
        same = f"{(ours.labels_ == theirs.labels_).mean():.2%}"
        yield [f"{n_rows:,} x {n_features}, k={k}", *times.values(), ratios[-1], 2, ours.n_iter_, same]
    yield ["geometric mean", "", "", geometric_mean(ratios), target, "", ""]


def whole_fits(repeats: int) -> Iterator[list]:
    for n_rows, k in [(3000, 5), (3000, 20), (50_000, 15), (1_000_000, 8), (1_000_000, 10)]:
        X, models, large = blobs(n_rows, 16), contenders(k), n_rows == 1_000_000
        times = race_fits(models, X, 1 if large else repeats)
        excess = f"{models['somlab'].inertia_ / models['sklearn'].inertia_ - 1:+.1e}"
        yield [
            f"{n_rows:,} x 16, k={k}",
            *times.values(),
            times["sklearn"] / times["somlab"],
            2 if large else 1,
            excess,
        ]


def best_known(folder: Path) -> Iterator[list]:
    from bkmeans import BKMeans

    cases = [
        (pl.read_csv(folder / f"{name}.csv").drop("label", strict=False).to_numpy(order="c").astype(float), k, best)
        for name, k, best in pl.read_csv(folder / "best_known.csv").rows()
    ]
    makers = {
        "somlab": lambda k, seed: contenders(k, seed)["somlab"],
        "scikit-learn, 10 starts": lambda k, seed: contenders(k, seed)["sklearn"],
        "bkmeans": lambda k, seed: BKMeans(n_clusters=k, random_state=seed),
    }
    gaps = {}

    def solve(name: str) -> None:
        gaps[name] = [makers[name](k, seed).fit(X).inertia_ / best - 1 for X, k, best in cases for seed in SEEDS]

    for name, seconds in race({name: partial(solve, name) for name in makers}, 1).items():
        target = "0.1%, in scikit-learn's time" if name == "somlab" else ""
        yield [name, f"{np.mean(gaps[name]):.3%}", f"{max(gaps[name]):.2%}", 1000 * seconds / len(gaps[name]), target]


def missed_clusters(centers: np.ndarray, truth: np.ndarray) -> int:
    """The centroid index: how many centres of one set are the nearest to none of the other."""
    return max(len(truth) - len(set(nearest(a, b)[0])) for a, b in [(centers, truth), (truth, centers)])


def true_clusters(folder: Path) -> Iterator[list]:
    for path in sorted(folder.glob("*.csv")):
        frame = pl.read_csv(path)
        X, truth = frame.drop("label").to_numpy(), frame.group_by("label").mean().drop("label").to_numpy()
        found = dict.fromkeys(contenders(1), 0)
        for seed in range(10):
            for name, model in contenders(len(truth), seed).items():
                found[name] += not missed_clusters(model.fit(X).cluster_centers_, truth)
        yield [path.stem, len(truth), *found.values(), 10]


def main() -> None:
    options = read_options("benchmarks.kmeans", __doc__, ("passes", "widths", "fits", "minima"))
    times = ["rows", "somlab s", "scikit-learn s", "ratio", "target"]
    header = [*times, "passes", "same labels"]
    if "passes" in options.cases:
        for title, make in ("ten groups", blobs), ("no groups", no_groups):
            print_table(f"20 Lloyd passes, {title}", header, passes(make, SIZES, 3, options.repeats))
    if "widths" in options.cases:
        rows = passes(partial(scaled_table, "groups"), WIDTHS, 4, options.repeats)
        print_table("20 Lloyd passes by width, z-scored rows in ten groups", header, rows)
    if "fits" in options.cases:
        print_table("The default fit against 10 starts", [*times, "SSE / theirs - 1"], whole_fits(options.repeats))
    if "minima" in options.cases and options.data:
        folder = options.data / "benchmarks"
        header = ["method", "mean gap", "worst gap", "ms a fit", "target"]
        print_table("Gap to the best-known SSE", header, best_known(folder / "sse"))
        header = ["set", "k", "somlab", "scikit-learn, 10 starts", "target"]
        print_table("Seeds of 10 that find every true cluster", header, true_clusters(folder / "sipu"))


if __name__ == "__main__":
    main()
