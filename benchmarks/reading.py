"""Reading a million rows with `read_table`, which also types each column, against `pandas.read_csv`."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from benchmarks.harness import blobs, parser, print_table, race
from somlab import read_table

N_ROWS = 1_000_000

# Pages of the mapped input file are the system's cache, so they are not counted.
PEAK = """
import sys, threading, time, psutil, {module}
from {module} import {function} as read
def used():
    memory = psutil.Process().memory_info()
    return memory.rss - getattr(memory, "shared", 0)
before = peak = used()
thread = threading.Thread(target=read, args=sys.argv[1:])
thread.start()
while thread.is_alive():
    peak = max(peak, used())
    time.sleep(0.002)
print(peak - before)
"""


def customers() -> pl.DataFrame:
    rng = np.random.default_rng(0)
    return pl.DataFrame(
        {
            "customer_id": "C" + pl.Series(rng.permutation(N_ROWS)).cast(pl.String).str.zfill(7),
            "joined": np.datetime64("2020-01-01") + rng.integers(1500, size=N_ROWS),
            "tier": pl.Series(["Gold", "Silver", "Bronze"]).gather(rng.integers(3, size=N_ROWS)),
            "region": pl.Series(["North", "South", "East", "West"]).gather(rng.integers(4, size=N_ROWS)),
            **{f"visits_{i}": rng.poisson(8, N_ROWS) for i in range(4)},
            **{f"spend_{i}": rng.lognormal(4, size=N_ROWS).round(2) for i in range(4)},
        }
    )


def files(folder: Path) -> Iterator[tuple[str, Path, dict]]:
    """Each file, with what pandas must be told in order to read the same values."""
    path, table = folder / "table.csv", customers()
    table.write_csv(path)
    yield "customers, 12 columns", path, {"parse_dates": ["joined"]}
    table.write_csv(path, separator=";", decimal_comma=True, date_format="%d.%m.%Y")
    european = {"sep": ";", "decimal": ",", "parse_dates": ["joined"], "date_format": "%d.%m.%Y"}
    yield "the same, with 1,5 and 31.01.2024", path, european
    pl.DataFrame(blobs(N_ROWS, 20)).write_csv(path, float_precision=4)
    yield "20 columns of decimals", path, {}
    pl.DataFrame(np.random.default_rng(0).integers(1000, size=(N_ROWS, 20))).write_csv(path)
    yield "20 columns of whole numbers", path, {}


def peak_megabytes(module: str, function: str, path: Path) -> int:
    script = PEAK.format(module=module, function=function)
    return round(int(subprocess.check_output([sys.executable, "-c", script, path])) / 1e6)


def rows(folder: Path, repeats: int) -> Iterator[list[object]]:
    for title, path, told in files(folder):
        times = race({"somlab": partial(read_table, path), "pandas": partial(pd.read_csv, path, **told)}, repeats)
        peak = peak_megabytes("somlab.table", "read_table", path)
        yield [title, round(path.stat().st_size / 1e6), *times.values(), times["pandas"] / times["somlab"], "> 1", peak]


def main() -> None:
    repeats = parser(__doc__).parse_args().repeats
    header = ["file", "MB", "somlab (s)", "pandas (s)", "speed-up", "target", "somlab's peak (MB)"]
    with tempfile.TemporaryDirectory() as folder:
        print_table(f"Reading {N_ROWS:,} rows of CSV (pandas {pd.__version__})", header, rows(Path(folder), repeats))


if __name__ == "__main__":
    main()
