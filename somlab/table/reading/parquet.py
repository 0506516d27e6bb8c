"""Parquet files, and folders of them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from somlab.errors import InputError
from somlab.table import limits
from somlab.table.reading.options import Raw
from somlab.table.table import Reading

# These keep deleted and earlier rows among their files, and a log of which files still count.
_LAKES = {"Delta Lake": "_delta_log", "Hudi": ".hoodie", "Iceberg": "metadata/*.metadata.json"}
_HIVE_GAP = "__HIVE_DEFAULT_PARTITION__"


def parquet_parts(source: Path | bytes) -> list[pl.LazyFrame]:
    """A Parquet file, or all those below a folder, with part-2 before part-10.

    Each folder named key=value between the two adds a column.
    """
    if isinstance(source, bytes) or not source.is_dir():
        return [pl.scan_parquet(source, glob=False, hive_partitioning=False)]
    paths = [
        path
        for path in source.rglob("*")
        if path.suffix.lower() in (".parquet", ".pq")
        and path.is_file()
        and not any(name.startswith((".", "_")) for name in path.relative_to(source).parts)
    ]
    if not paths:
        raise InputError(f"{source} is a folder with no Parquet files. Give the name of a file.")
    _refuse_lakes({folder for path in paths for folder in path.parents})
    paths.sort(key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path)))
    keys = [_hive_keys(path.parent.relative_to(source)) for path in paths]
    worded = {key for own in keys for key, value in own.items() if not re.fullmatch(r"0|-?[1-9]\d{0,17}", value or "0")}
    parts = []
    for path, own in zip(paths, keys, strict=True):
        part = pl.scan_parquet(path, glob=False, hive_partitioning=False)
        added = {key: pl.lit(value).cast(pl.String if key in worded else pl.Int64) for key, value in own.items()}
        parts.append(part.with_columns(**{key: added[key] for key in added if key not in part.collect_schema()}))
    return parts


def _refuse_lakes(folders: set[Path]) -> None:
    for folder in folders:
        for lake, log in _LAKES.items():
            if any(folder.glob(log)):
                raise InputError(
                    f"{folder} is a table of {lake}, whose files also hold deleted and earlier rows. "
                    "Export its present rows as plain Parquet or CSV."
                )


def _hive_keys(folder: Path) -> dict[str, str | None]:
    pairs = (map(unquote, name.split("=", 1)) for name in folder.parts if "=" in name)
    return {key: None if value == _HIVE_GAP else value for key, value in pairs}


@contextmanager
def parquet_errors() -> Iterator[None]:
    """Turn what polars raises on damaged Parquet into one line for the user."""
    try:
        yield
    except pl.exceptions.PolarsError as error:
        raise InputError(f"The Parquet data cannot be read: {str(error).splitlines()[0]}") from error


def read_parquet(source: Path | bytes) -> Raw:
    with parquet_errors():
        scan = pl.concat(parquet_parts(source), how="diagonal_relaxed")
        limits.check_columns(len(scan.collect_schema()))
        return Raw(scan.collect(), Reading("Parquet"), has_types=True)
