"""Quality of the default map against fastersom's default, on 21x21 rectangular maps of z-scored tables."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.datasets import load_digits, make_swiss_roll
from sklearn.preprocessing import scale

from benchmarks.harness import blobs, parser, print_table
from somlab import SOM, datasets, read_table
from somlab.som import Grid

GRID = Grid((21, 21), "rectangular")
FILES = ["benchmarks/pendigits.csv", "customers/cc_general.csv", "customers/bank.csv", "benchmarks/sipu/s1.csv"]


def numbers(frame: pl.DataFrame) -> np.ndarray:
    return frame.select(pl.selectors.numeric()).drop("label", strict=False).drop_nulls().to_numpy().astype(float)


def tables(data: Path | None) -> Iterator[tuple[str, np.ndarray]]:
    for path in [data / name for name in FILES] if data else []:
        yield path.stem, numbers(read_table(path).frame)
    yield "digits", load_digits().data
    yield "blobs", blobs(10_000, 16)
    yield "Gaussian noise", np.random.default_rng(0).normal(size=(8_000, 10))
    yield "Swiss roll", make_swiss_roll(8_000, noise=0.5, random_state=0)[0]
    for name in ("households", "wholesale"):
        yield name, numbers(read_table(datasets.load(name)).frame)


def quality_rows(data: Path | None) -> Iterator[list[object]]:
    import fastersom

    for name, table in tables(data):
        X = scale(table)
        weights = fastersom.SOM(*GRID.shape, random_state=0, device="cpu").fit(X).weights_
        theirs = SOM.from_prototypes(np.reshape(weights, (GRID.n_cells, -1)), GRID).errors(X)
        ours = SOM(GRID.shape, cell_shape=GRID.cell_shape).fit(X).errors(X)
        figures = ours.quantization, theirs.quantization, ours.topographic, theirs.topographic
        wins = ours.quantization < theirs.quantization and ours.topographic < theirs.topographic
        yield [name, f"{len(X):,} x {X.shape[1]}", *(f"{figure:.3f}" for figure in figures), "yes" if wins else "no"]


def main() -> None:
    header = ["table", "rows x features", "quantization error", "fastersom's", "topographic error", "fastersom's"]
    rows = quality_rows(parser(__doc__).parse_args().data)
    print_table("Default maps (target: lower on both errors)", [*header, "lower on both"], rows)


if __name__ == "__main__":
    main()
