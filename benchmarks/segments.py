"""How true the default segments are: on labelled, made-up and one-cloud tables, and how stable on customer tables."""

import importlib.util
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import somlab
from benchmarks import mixed
from benchmarks.harness import parser, print_table

GROUPED = ("distinct", "overlapping")
CUSTOMERS = (
    "customers/bank.csv",
    "customers/bfi.csv",
    "customers/cc_general.csv",
    "customers/mcdonalds.csv",
    "wild/*.csv",
)
SCORES = ["lead", "map's cut", "k-means", "plain script", "true k", "groups reported"]
Labelled = tuple[str, pl.DataFrame, np.ndarray]


def plain_script(frame: pl.DataFrame, k: int) -> np.ndarray:
    """Logs where skewed, z-scores, one-hot levels, and scikit-learn's k-means with ten starts."""
    columns = []
    for column in frame:
        if column.dtype.is_numeric():
            values = column.fill_null(column.median()).cast(float)
            values = values.log1p() if (values.skew() or 0) > 1 and values.min() >= 0 else values
            columns.append(((values - values.mean()) / (values.std() or 1)).to_numpy())
        else:
            columns.append(column.cast(str).to_dummies().to_numpy())
    return KMeans(k, n_init=10, random_state=0).fit_predict(np.column_stack(columns))


def scores(frame: pl.DataFrame, truth: np.ndarray) -> list[float]:
    k, free = len(set(truth)), somlab.analyze(frame)
    study = free if free.k == k else free.with_k(k)
    found = [study.labels(), study.labels("som"), study.labels("kmeans"), plain_script(frame, k)]
    grouped = free.structure in ("distinct", "overlapping")
    return [*(adjusted_rand_score(truth, labels) for labels in found), free.k == k, grouped]


def by_name(tables: Iterable[Labelled]) -> Iterator[tuple[object, ...]]:
    results: dict[str, list[list[float]]] = {}
    for name, frame, truth in tables:
        results.setdefault(name, []).append(scores(frame, truth))
    means = {name: np.mean(rows, axis=0) for name, rows in results.items()}
    for name, row in (means | {"**mean**": np.mean(list(means.values()), axis=0)}).items():
        yield name, *(f"{value:.3f}" for value in row[:4]), *(f"{value:.0%}" for value in row[4:])


def labelled(folder: Path) -> Iterator[Labelled]:
    for path in sorted(folder.glob("labelled/*.csv")):
        frame = somlab.read_table(path).frame
        yield path.stem, frame.drop("label"), frame["label"].to_numpy()


def planted(path: Path, seeds: range) -> Iterator[Labelled]:
    spec = importlib.util.spec_from_file_location("planted", path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    for kind in module.KINDS:
        for frame, truth in (module.customers(kind, seed) for seed in seeds):
            yield kind, somlab.read_table(frame).frame, truth


def false_alarms(seeds: range) -> Iterator[tuple[object, ...]]:
    totals, sizes = np.zeros(2, dtype=int), np.geomspace(300, 5000, len(seeds)).astype(int)
    for kind in mixed.CLOUDS:
        tables = ([mixed.cloud(kind, *pair, gaps) for pair in zip(seeds, sizes, strict=True)] for gaps in (False, True))
        alarms = [sum(somlab.analyze(one, 2, shape=(3, 3)).structure in GROUPED for one in some) for some in tables]
        totals += alarms
        yield kind, len(seeds), *alarms
    yield "**all**", len(seeds) * len(mixed.CLOUDS), *totals


def customers(folder: Path | None) -> Iterator[tuple[object, ...]]:
    samples = somlab.datasets.SAMPLES
    tables = [(somlab.datasets.path(name), samples[name].options) for name in samples if name != "baskets"]
    tables += [(path, {}) for pattern in CUSTOMERS for path in sorted(folder.glob(pattern))] if folder else []
    for path, options in tables:
        frame, options = somlab.read_table(path).frame, {name: one for name, one in options.items() if name != "k"}
        order = np.random.default_rng(0).permutation(len(frame))
        study, shuffled = somlab.analyze(frame, **options), somlab.analyze(frame[order], **options)
        agreement = adjusted_rand_score(study.labels()[order], shuffled.labels())
        weakest = np.nanmin(study.stability().scores)
        yield path.name, study.structure, study.lead, study.k, f"{weakest:.2f}", f"{agreement:.2f}"


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--planted", type=Path, help="a module with KINDS and customers(kind, seed)")
    options.add_argument("--seeds", type=int, nargs=2, default=[100, 104], help="the design was settled on 0 to 13")
    options.add_argument("--parts", nargs="+", default=["labelled", "planted", "harder", "clouds", "customers"])
    arguments = options.parse_args()
    seeds, parts = range(*arguments.seeds), arguments.parts
    if arguments.data and "labelled" in parts:
        print_table("Real tables, ARI at the true k (aim 0.60)", ["table", *SCORES], by_name(labelled(arguments.data)))
    if arguments.planted and "planted" in parts:
        title = "Planted groups (aims: lead 0.78, map's cut 0.65, true k and groups reported 75%)"
        print_table(title, ["kind", *SCORES], by_name(planted(arguments.planted, seeds)))
    if "harder" in parts:
        tables = ((trait, *mixed.grouped(trait, seed)) for trait in mixed.TRAITS for seed in seeds)
        print_table("Groups that suit no model", ["trait", *SCORES], by_name(tables))
    if "clouds" in parts:
        rows = false_alarms(range(seeds.start, seeds.start + 2 * len(seeds)))
        print_table("False alarms (aim: at most 3%)", ["one cloud", "tables each", "complete", "with gaps"], rows)
    if "customers" in parts:
        header = ["table", "structure", "lead", "k", "weakest segment (aim 0.75)", "ARI after shuffling (aim 0.95)"]
        print_table("Customer tables", header, customers(arguments.data))


if __name__ == "__main__":
    main()
