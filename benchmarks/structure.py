"""False alarms and power of the test for natural groups, on generated and public tables."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.clouds import KINDS, NOISE, prepared, public_shapes, random_groups
from benchmarks.harness import parser, print_table
from somlab.evidence.structure import assess_structure
from somlab.table import read_table

EXPECTED = {
    "hepta": "distinct",
    "tetra": "distinct",
    "s1": "distinct",
    "engytime": "overlapping",
    "golfball": "never distinct",
}


def false_alarms(rng: np.random.Generator, trials: int) -> Iterator[tuple[object, ...]]:
    total: Counter[str] = Counter()
    for name, make in NOISE.items():
        sizes = zip(np.geomspace(100, 8000, trials).astype(int), rng.choice([1, 2, 3, 5, 10, 30], trials), strict=True)
        verdicts = Counter(assess_structure(*prepared(make(rng, n, d))).verdict for n, d in sizes)
        total += verdicts
        yield name, trials, verdicts["overlapping"], verdicts["distinct"]
    rate = (total["overlapping"] + total["distinct"]) / total.total()
    yield f"**all: {rate:.1%}** (target: at most 5%)", total.total(), total["overlapping"], total["distinct"]


def power(rng: np.random.Generator, trials: int) -> Iterator[tuple[object, ...]]:
    for separation in (3, 4, 5, 7):
        cells = []
        for n in (200, 2000):
            tables = (random_groups(rng, n, separation, KINDS[trial % len(KINDS)])[0] for trial in range(trials))
            verdicts = Counter(assess_structure(*prepared(X)).verdict for X in tables)
            found = verdicts["overlapping"] + verdicts["distinct"]
            cells.append(f"{found / trials:.0%} ({verdicts['distinct'] / trials:.0%})")
        yield separation, *cells


def public(folder: Path, rng: np.random.Generator) -> Iterator[tuple[object, ...]]:
    def verdicts(tables: list[tuple[np.ndarray, np.ndarray]]) -> str:
        found = Counter(assess_structure(*table, random_state=seed).verdict for seed, table in enumerate(tables))
        return ", ".join(f"{verdict} {times}" for verdict, times in found.most_common())

    for name, _, frame in public_shapes(folder):
        yield name, verdicts([prepared(frame)] * 3), EXPECTED.get(name, "")
    cards = read_table(folder / "customers/cc_general.csv").frame.drop("CUST_ID")
    shuffled = (cards.select(column.shuffle(int(rng.integers(2**31))) for column in cards) for _ in range(10))
    yield "cc_general, each column shuffled", verdicts([prepared(frame) for frame in shuffled]), "none"


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--seed", type=int, default=1234)
    options.add_argument("--trials", type=int, default=20, help="tables for each figure")
    arguments = options.parse_args()
    rng, trials = np.random.default_rng(arguments.seed), arguments.trials
    title = "False alarms: 100 to 8,000 rows, 1 to 30 features"
    print_table(title, ["no groups", "tables", "overlapping", "distinct"], false_alarms(rng, trials))
    title = "Power: groups found (and called distinct), with 2 to 8 groups in 2 to 20 features"
    print_table(title, ["standard deviations apart", "200 rows", "2,000 rows"], power(rng, trials))
    if arguments.data:
        print_table("Public sets", ["table", "verdicts over seeds", "target"], public(arguments.data, rng))


if __name__ == "__main__":
    main()
