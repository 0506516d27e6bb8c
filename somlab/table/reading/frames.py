"""Sources that bring their own types: Parquet, pandas and polars frames, and arrays. None needs pyarrow."""

import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from somlab.errors import InputError
from somlab.table import limits
from somlab.table.reading.cells import as_text
from somlab.table.reading.layout import unique_names
from somlab.table.reading.options import Raw
from somlab.table.table import Reading


def parquet_parts(source: Path | bytes) -> list[pl.LazyFrame]:
    """A Parquet file, or all those below a folder, with part-2 before part-10. Folders named key=value add a column."""
    if isinstance(source, bytes) or not source.is_dir():
        return [pl.scan_parquet(source, glob=False, hive_partitioning=False)]
    parts = [
        path
        for path in source.rglob("*")
        if path.suffix.lower() in (".parquet", ".pq")
        and path.is_file()
        and not any(name.startswith((".", "_")) for name in path.relative_to(source).parts)
    ]
    if not parts:
        raise InputError(f"{source} is a folder with no Parquet files. Give the name of a file.")
    parts.sort(key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path)))
    is_hive = "=" in str(parts[0].parent.relative_to(source))
    return [pl.scan_parquet(part, glob=False, hive_partitioning=is_hive) for part in parts]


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


def from_memory(source: Any) -> Raw:
    pandas = sys.modules.get("pandas")
    if isinstance(source, pl.Series) or (pandas and isinstance(source, pandas.Series)):
        source = source.to_frame()
    if isinstance(source, pl.LazyFrame):
        source = source.collect()
    if isinstance(source, pl.DataFrame):
        limits.check_columns(source.width)
        return Raw(source.clone(), has_types=True)
    if pandas and isinstance(source, pandas.DataFrame):
        limits.check_columns(source.shape[1])
        return Raw(_from_pandas(source), has_types=True)
    try:
        is_records = isinstance(source, list) and source and isinstance(source[0], Mapping)
        if is_records or isinstance(source, Mapping):
            return from_memory(pl.DataFrame(source, strict=False, infer_schema_length=None))
        array = source.toarray() if hasattr(source, "toarray") else np.asanyarray(source)
    except (ValueError, TypeError, pl.exceptions.PolarsError) as error:
        raise InputError(f"This {type(source).__name__} is no table: {str(error).splitlines()[0]}") from error
    return _from_array(array, type(source).__name__)


def _from_array(array: np.ndarray, what: str) -> Raw:
    if array.dtype.names:
        return from_memory({name: _from_numpy(array[name]) for name in array.dtype.names})
    if array.ndim == 0:
        raise InputError(f"A table comes from a path, a frame or an array, not from a value of the type {what}.")
    if array.ndim > 2:
        raise InputError(f"An array must have rows and columns, and this one has the shape {array.shape}.")
    array = array[:, None] if array.ndim == 1 else array
    limits.check_columns(array.shape[1])
    names = unique_names([""] * array.shape[1])
    if array.dtype.kind not in "fiub" or np.ma.isMaskedArray(array):
        columns = [_from_objects(array[:, i].tolist()).alias(name) for i, name in enumerate(names)]
        return Raw(pl.DataFrame(columns), Reading("array"), has_types=True)
    # Copying in blocks keeps the transposition in the cache.
    by_column = np.empty(array.shape[::-1], array.dtype.newbyteorder("="))
    for start in range(0, len(array), 4096):
        by_column[:, start : start + 4096] = array[start : start + 4096].T
    frame = pl.DataFrame(dict(zip(names, by_column, strict=True)))
    return Raw(frame, Reading("array"), kinds=dict.fromkeys(names, "number"), has_types=True)


def _from_pandas(frame: Any) -> pl.DataFrame:
    """An index that has a name, or is not numbers, becomes a column."""
    index = frame.index
    keys = [
        (name, index.get_level_values(level).to_series())
        for level, name in enumerate(index.names)
        if name or index.nlevels > 1 or index.dtype.kind not in "iu"
    ]
    columns = [(name or "row_id", key) for name, key in keys if name not in frame.columns] + list(frame.items())
    names = unique_names(
        " ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name, _ in columns
    )
    return pl.DataFrame(
        [_from_pandas_column(column).alias(name) for name, (_, column) in zip(names, columns, strict=True)]
    )


def _from_pandas_column(column: Any) -> pl.Series:
    if zone := getattr(column.dtype, "tz", None):
        utc = _from_numpy(column.dt.tz_convert(None).to_numpy()).dt.replace_time_zone("UTC")
        return utc.dt.convert_time_zone(getattr(zone, "key", "UTC"))
    if isinstance(column.dtype, np.dtype) and column.dtype.kind != "O":
        return _from_numpy(column.to_numpy(copy=True))
    if column.dtype.name == "category" and column.dtype.ordered:
        levels = as_text(_from_objects(column.dtype.categories.tolist()))
        return levels.cast(pl.Enum(levels)).gather(pl.Series(column.cat.codes.to_numpy()).replace(-1, None))
    values = _from_objects(column.astype(object).to_numpy(na_value=None).tolist())
    if column.dtype.name == "category":
        return values.cast(pl.String).cast(pl.Categorical)
    return values


def _from_numpy(values: np.ndarray) -> pl.Series:
    if values.dtype.kind in "mM":
        return pl.Series(values.astype(f"{values.dtype.kind}8[us]"))
    return pl.Series(values, nan_to_null=True) if values.dtype.kind in "fiub" else _from_objects(values.tolist())


def _from_objects(values: list[Any]) -> pl.Series:
    """One type if the values share one, and else text."""
    types = set(map(type, values)) - {type(None)}
    if complex in types:
        raise InputError("Complex numbers cannot be grouped. Give their real and imaginary parts a column each.")
    if len(types) <= 1 or types == {int, float}:
        try:
            column = pl.Series(values, dtype=pl.Float64 if float in types else None)
            if column.dtype != pl.Object:
                return column
        except (TypeError, OverflowError, pl.exceptions.PolarsError):
            pass
    return pl.Series([None if value is None else str(value) for value in values], dtype=pl.String)
