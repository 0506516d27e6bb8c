"""Every method on shapes whose groups are known, given the true k: the ARI against the truth."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_rand_score

import somlab
from benchmarks import harness
from somlab import datasets
from somlab.study import METHODS

TARGET = 0.95
FCPS = ("Chainlink", "Atom", "Lsun", "Hepta", "Tetra", "TwoDiamonds", "WingNut")
HARDER_FCPS = ("Target", "EngyTime")
CUT_SEEDS = range(1000, 1010)

Draw = Callable[[int], tuple[np.ndarray, np.ndarray]]


def shuffled(rows: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    rows = np.random.default_rng(seed).permutation(rows)
    return rows[:, :-1], rows[:, -1].astype(int)


def generated(name: str, seed: int) -> tuple[np.ndarray, np.ndarray]:
    return datasets.SHAPES[name](random_state=seed)


def sets(data: Path | None, fcps: tuple[str, ...], shapes: tuple[str, ...]) -> Iterator[tuple[str, Draw]]:
    for name in fcps if data else ():
        path = next(data.rglob(f"{name.lower()}.csv"))
        yield name, partial(shuffled, np.loadtxt(path, delimiter=",", skiprows=1))
    for name in shapes:
        yield name.capitalize(), partial(generated, name)


def scores(draw: Draw, seed: int, methods: list[str]) -> list[float]:
    """Through `analyze`. Rows that belong to no true group are not scored."""
    X, truth = draw(seed)
    known = truth >= 0
    study = somlab.analyze(X, k=len(set(truth[known])), methods=methods, random_state=seed)
    return [adjusted_rand_score(truth[known], study.labels(method)[known]) for method in methods]


def cut_row(name: str, draw: Draw) -> list[str]:
    direct = []
    for seed in CUT_SEEDS:
        X, truth = draw(seed)
        cut = somlab.SOMClustering(len(set(truth)), method="connectivity", random_state=seed)
        direct.append(adjusted_rand_score(truth, cut.fit_predict(X)))
    worst = min(direct), min(scores(draw, seed, ["som_connectivity"])[0] for seed in CUT_SEEDS)
    return [name, *(f"{score:.3f}" for score in worst), f"{TARGET}", "met" if min(worst) >= TARGET else "MISSED"]


def main() -> None:
    options = harness.parser(__doc__).parse_args()
    if options.data is None:
        print("Without --data, the FCPS sets are left out.")
    promised = list(sets(options.data, FCPS, ("rings", "ribbons")))
    harness.print_table(
        f"The connectivity cut: least ARI over {len(CUT_SEEDS)} seeds",
        ["set", "on the array", "through analyze", "target", ""],
        (cut_row(name, draw) for name, draw in promised),
    )
    others = sets(options.data, HARDER_FCPS, ("bridges", "background noise", "unequal sizes", "overlapping densities"))
    seeds, methods = CUT_SEEDS[: options.repeats], list(METHODS)
    harness.print_table(
        f"All methods through analyze: mean ARI over {len(seeds)} seeds",
        ["set", *methods],
        (
            [name, *(f"{mean:z.2f}" for mean in np.mean([scores(draw, seed, methods) for seed in seeds], axis=0))]
            for name, draw in [*promised, *others]
        ),
    )


if __name__ == "__main__":
    main()
