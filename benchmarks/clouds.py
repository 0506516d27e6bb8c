"""Generated tables with and without groups, and public ones, as matrices with nothing learned of the say."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import polars as pl
from scipy.spatial.distance import pdist
from scipy.special import ndtr

from somlab.table import read_table
from somlab.table.preparation import Preparation

Rng = np.random.Generator


def prepared(source: object, **options: object) -> tuple[np.ndarray, np.ndarray]:
    """The matrix, and which of its columns are continuous."""
    table = read_table(source)
    preparation = Preparation.fit(table, **options)
    return preparation.transform(table.frame), preparation.continuous


def public_shapes(folder: Path) -> Iterator[tuple[str, int, pl.DataFrame]]:
    """Name, number of labels, and features of each FCPS and sipu set."""
    for path in sorted([*folder.glob("benchmarks/fcps/*.csv"), *folder.glob("benchmarks/sipu/*.csv")]):
        frame = read_table(path).frame
        yield path.stem, frame["label"].n_unique(), frame.drop("label")


def stretched(rng: Rng, n: int, d: int) -> np.ndarray:
    turn = np.linalg.qr(rng.normal(size=(d, d)))[0]
    return rng.normal(size=(n, d)) * np.geomspace(1, rng.uniform(3, 20), d) @ turn


def with_categories(rng: Rng, n: int, d: int) -> pl.DataFrame:
    levels = {f"kind{j}": rng.choice(list("abcd")[: 2 + j], n) for j in range(3)}
    return pl.DataFrame(rng.normal(size=(n, d))).with_columns(**levels)


def sphere(rng: Rng, n: int, d: int) -> np.ndarray:
    X = rng.normal(size=(n, max(d, 3)))
    return X / np.linalg.norm(X, axis=1, keepdims=True)


NOISE: dict[str, Callable[[Rng, int, int], object]] = {
    "round Gaussian": lambda rng, n, d: rng.normal(size=(n, d)),
    "stretched Gaussian": stretched,
    "uniform box": lambda rng, n, d: rng.random((n, d)),
    "skewed columns": lambda rng, n, d: rng.lognormal(0, rng.uniform(0.3, 1.5, d), (n, d)),
    "skewed and correlated": lambda rng, n, d: np.exp(rng.normal(size=(n, 1)) + 0.6 * rng.normal(size=(n, d))),
    "heavy tails": lambda rng, n, d: rng.standard_t(3, (n, d)),
    "spikes at zero": lambda rng, n, d: rng.lognormal(4, 0.7, (n, d)) * (rng.random((n, d)) > rng.uniform(0.1, 0.7, d)),
    "counts": lambda rng, n, d: rng.poisson(rng.uniform(1, 15, d), (n, d)),
    "five-point scales": lambda rng, n, d: np.ceil(5 * ndtr(0.6 * rng.normal(size=(n, 1)) + rng.normal(size=(n, d)))),
    "Gaussian with categories": with_categories,
    "each row five times": lambda rng, n, d: np.tile(rng.normal(size=(n // 5, max(d, 2))), (5, 1)),
    "surface of a sphere": sphere,
}


def groups(rng: Rng, n: int, d: int, k: int, separation: float, kind: str = "round") -> np.ndarray:
    """k groups of spread 1, each with its nearest neighbour about `separation` away."""
    centers = np.zeros((1, d))
    while len(centers) < k:
        step = rng.normal(size=d)
        new = centers[rng.integers(len(centers))] + step * separation / np.linalg.norm(step)
        if pdist(np.vstack([centers, new])).min() > 0.999 * separation:
            centers = np.vstack([centers, new])
    shares = np.geomspace(1, 8 if kind == "unequal" else 1, k)
    labels = rng.choice(k, n, p=shares / shares.sum())
    noise = rng.normal(size=(n, d))
    if kind == "stretched":
        turns = np.linalg.qr(rng.normal(size=(k, d, d)))[0]
        noise = np.einsum("nd,nde->ne", noise * np.geomspace(0.5, 1.3, d), turns[labels])
    if kind == "skewed":
        noise = (rng.gamma(4, size=(n, d)) - 4) / 2
    return centers[labels] + noise


KINDS = ("round", "unequal", "stretched", "skewed")


def random_groups(rng: Rng, n: int, separation: float, kind: str, most: int = 8) -> tuple[np.ndarray, int]:
    """A table of 2 to `most` groups in 2 to 20 features, and its number of groups."""
    k = int(rng.integers(2, most + 1))
    return groups(rng, n, int(rng.choice([2, 3, 5, 10, 20])), k, separation, kind), k
