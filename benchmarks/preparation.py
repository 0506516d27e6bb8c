"""Preparing a table against scikit-learn's transformers, and RFM against pandas."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks import harness
from somlab.table import Preparation, read_table, rfm


def prepare(n_rows: int, n_numbers: int, n_categories: int, repeats: int) -> dict[str, float]:
    """Half the numbers are skewed. Only somlab takes their logarithm, so the peer has less to do."""
    rng = np.random.default_rng(0)
    numbers = {f"n{i}": (rng.lognormal if i % 2 else rng.normal)(size=n_rows) for i in range(n_numbers)}
    categories = {f"c{i}": rng.choice(["north", "south", "east", "west"], n_rows) for i in range(n_categories)}
    table, frame = read_table(pl.DataFrame(numbers | categories)), pd.DataFrame(numbers | categories)
    peer = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), list(numbers)),
        (OneHotEncoder(sparse_output=False), list(categories)),
    )
    runs = {"somlab": lambda: Preparation.fit(table).transform(table.frame), "peer": lambda: peer.fit_transform(frame)}
    return harness.race(runs, repeats)


def summarize_log(n_lines: int, repeats: int) -> dict[str, float]:
    rng = np.random.default_rng(0)
    order = pl.Series(np.sort(rng.integers(0, n_lines // 5, n_lines)))
    log = pl.select(
        customer_id="K" + (order * 7919 % 50_000).cast(pl.String),
        order_id=order,
        date=(19_000 + order * 3_500 // n_lines).cast(pl.Date),
        amount=pl.Series(rng.normal(20, 9, n_lines).round(2)),
    )

    def by_pandas(path: Path) -> pd.DataFrame:
        lines = pd.read_csv(path, parse_dates=["date"])
        bought = lines[lines.amount >= 0].groupby("customer_id")
        customers = bought.agg(last=("date", "max"), first=("date", "min"), frequency=("order_id", "nunique"))
        return customers.assign(money=lines.groupby("customer_id").amount.sum())

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "log.csv"
        log.write_csv(path)
        return harness.race({"somlab": lambda: rfm(path), "peer": lambda: by_pandas(path)}, repeats)


def main() -> None:
    repeats = harness.parser(__doc__).parse_args().repeats
    cases = {
        "prepare 1M x 20 numbers": lambda: prepare(1_000_000, 20, 0, repeats),
        "prepare 1M x (14 numbers, 6 categories)": lambda: prepare(1_000_000, 14, 6, repeats),
        "prepare 100k x 200 numbers": lambda: prepare(100_000, 200, 0, repeats),
        "RFM from a CSV of 1M lines": lambda: summarize_log(1_000_000, repeats),
    }
    times = ((name, run()) for name, run in cases.items())
    rows = ((name, best["somlab"], best["peer"], best["peer"] / best["somlab"], 2) for name, best in times)
    harness.print_table("Preparation, in seconds", ["work", "somlab", "peer", "times faster", "target"], rows)


if __name__ == "__main__":
    main()
