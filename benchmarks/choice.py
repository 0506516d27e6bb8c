"""How often the suggested k is the true one, what it is on customer tables, and how long it takes."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.clouds import KINDS, prepared, public_shapes, random_groups
from benchmarks.harness import blobs, parser, print_table, race
from somlab import datasets
from somlab.cluster.indices import silhouette_score
from somlab.evidence.choice import Suggestion, suggest_k
from somlab.evidence.sweep import sweep

CUSTOMERS = ("customers/bank.csv", "customers/cc_general.csv", "wild/*.csv", "wild/german.data")


def suggest(source: object, seed: int = 0, **options: object) -> Suggestion:
    X, continuous = prepared(source, **options)
    return suggest_k(X, seed, continuous=continuous)


def by_silhouette(table: np.ndarray) -> int:
    """The usual rule, for comparison."""
    X = prepared(table)[0]
    cuts = sweep(X, np.ones(len(X)), 20, 0)
    return max(range(2, 21), key=lambda k: silhouette_score(X, cuts[k].labels_))


def generated(rng: np.random.Generator, trials: int) -> Iterator[tuple[object, ...]]:
    for kind in KINDS:
        cells = []
        for separation in (4, 6, 10):
            sizes = np.geomspace(300, 3000, trials).astype(int)
            tables = [random_groups(rng, n, separation, kind, most=12) for n in sizes]
            ours = np.mean([suggest(X).k == k for X, k in tables])
            cells.append(f"{ours:.0%} ({np.mean([by_silhouette(X) == k for X, k in tables]):.0%})")
        yield kind, *cells


def labeled(folder: Path | None) -> Iterator[tuple[object, ...]]:
    for name, k in (("wine", 3), ("penguins", 3), ("iris", 3)):
        options = datasets.SAMPLES[name].options
        roles = {role: options[role] for role in ("features", "describe", "id", "ignore") if role in options}
        yield name, k, ", ".join(str(suggest(datasets.load(name), seed, **roles).k) for seed in range(3))
    for name, k, frame in public_shapes(folder) if folder else ():
        yield name, k, ", ".join(str(suggest(frame, seed).k) for seed in range(3))


def customers(folder: Path) -> Iterator[tuple[object, ...]]:
    for path in (path for pattern in CUSTOMERS for path in sorted(folder.glob(pattern))):
        suggestion = suggest(path)
        yield path.name, suggestion.k, suggestion.structure.verdict, suggestion.reason


def timings(repeats: int) -> Iterator[tuple[object, ...]]:
    for n, d, target in ((2500, 20, "0.4"), (2500, 200, ""), (1_000_000, 20, "")):
        X = blobs(n, d)
        yield f"{n:,} x {d}", race({"suggest": lambda X=X: suggest_k(X)}, repeats)["suggest"], target


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--seed", type=int, default=1624)
    options.add_argument("--trials", type=int, default=16, help="tables for each figure")
    arguments = options.parse_args()
    title = "True k on 2 to 12 generated groups (in brackets: by the best silhouette alone)"
    rows = generated(np.random.default_rng(arguments.seed), arguments.trials)
    print_table(title, ["groups", "4 standard deviations apart", "6", "10"], rows)
    title = "Labelled sets (target: the true k on hepta, tetra, twodiamonds, s1 and wine)"
    print_table(title, ["table", "labels", "suggested, on three seeds"], labeled(arguments.data))
    if arguments.data:
        print_table(
            "Customer tables (target: 3 to 8)", ["table", "k", "structure", "reason"], customers(arguments.data)
        )
    print_table("Time of suggest_k", ["rows x features", "seconds", "target"], timings(arguments.repeats))


if __name__ == "__main__":
    main()
