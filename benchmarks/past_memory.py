"""`somlab segment` and `somlab score` on Parquet files larger than a cap on memory. It needs 15 GB of disk."""

import tempfile
from pathlib import Path

import polars as pl

from benchmarks.harness import parser, print_table
from benchmarks.tables import customers, run_command

FILE_ROWS, CAP = 1_000_000, 2e9


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--millions", type=int, default=30, help="of rows")
    millions = options.parse_args().millions
    with tempfile.TemporaryDirectory() as name:
        parts, out = Path(name) / "parts", Path(name) / "out"
        parts.mkdir()
        for part in range(millions):
            customers(FILE_ROWS, 20, first_id=part * FILE_ROWS).write_parquet(parts / f"{part}.parquet")
        commands = {
            "segment": ["segment", parts, "--out", out, "--k", 7, "--format", "parquet"],
            "score": ["score", out / "model.somlab", parts, "--out", out / "again.parquet"],
        }
        measured = {title: run_command(*arguments, cap=CAP) for title, arguments in commands.items()}
        first, again = (
            pl.scan_parquet(out / file).select("customer_id", "cell", "segment_kmeans").collect()
            for file in ("segments.parquet", "again.parquet")
        )
        assert first.equals(again)
        assert first["customer_id"].equals(pl.int_range(millions * FILE_ROWS, eager=True))
    rows = [[title, seconds, peak / 1e9] for title, (seconds, peak) in measured.items()]
    print_table(f"{millions} million rows x 20, under a cap of 2 GB", ["command", "seconds", "peak memory (GB)"], rows)


if __name__ == "__main__":
    main()
