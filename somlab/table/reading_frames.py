"""Frames and arrays as polars frames, without pyarrow."""

import sys
from typing import Any

import numpy as np
import polars as pl

from somlab.errors import InputError


def from_memory(source: Any) -> pl.DataFrame:
    if isinstance(source, pl.LazyFrame):
        return source.collect()
    if isinstance(source, pl.DataFrame):
        return source
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(source, pandas.DataFrame):
        return pl.DataFrame([_from_pandas(column).alias(str(name)) for name, column in source.items()])
    array = np.asarray(source)
    if array.ndim != 2:
        raise InputError(f"An array must have rows and columns, and this one has the shape {array.shape}.")
    return pl.DataFrame(array, schema=[f"c{i + 1}" for i in range(array.shape[1])], orient="row")


def _from_pandas(column: Any) -> pl.Series:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind != "O":
        return pl.Series(column.to_numpy())
    return pl.Series(column.to_numpy(dtype=object, na_value=None).tolist(), strict=False)
