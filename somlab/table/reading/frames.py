"""Sources that bring their own types: pandas and polars frames, and arrays. None needs pyarrow."""

import sys
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from somlab.errors import InputError
from somlab.table import limits
from somlab.table.reading.cells import as_text
from somlab.table.reading.layout import unique_names
from somlab.table.reading.options import Raw
from somlab.table.table import Reading

_MOST_GRADES = 101  # percentiles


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
        frame = _from_pandas(source)
        # Only an ordered categorical becomes an Enum here. In polars, an Enum lists countries as often as grades.
        scales = [c.name for c in frame if isinstance(c.dtype, pl.Enum) and 1 < len(c.dtype.categories) <= _MOST_GRADES]
        return Raw(frame, kinds=dict.fromkeys(scales, "ordered"), has_types=True)
    if is_sparse := hasattr(source, "toarray"):
        limits.check_columns(source.shape[-1])
    try:
        is_records = isinstance(source, list) and source and isinstance(source[0], Mapping)
        if is_records or isinstance(source, Mapping):
            return from_memory(pl.DataFrame(source, strict=False, infer_schema_length=None))
        array = source.toarray() if is_sparse else np.asanyarray(source)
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
