"""The one way in: a file, an upload, a frame or an array becomes a Table."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from somlab.table.reading_frames import from_memory
from somlab.table.table import Reading, Table


def read_table(
    source: Any,
    *,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    sheet: str | int | None = None,
    date_order: str | None = None,
    kinds: Mapping[str, str] | None = None,
    like: Mapping[str, Any] | None = None,
    name: str | None = None,
) -> Table:
    """Read a path, the bytes of an upload, a pandas or polars frame, or an array."""
    if isinstance(source, Table) and not kinds:
        return source
    path = Path(source) if isinstance(source, str | PathLike) else None
    reading = Reading()
    if path or isinstance(source, bytes):
        reading = Reading("delimited text", "utf-8", separator or ",", ".", 1)
        frame = pl.read_csv(path or source, separator=separator or ",", infer_schema_length=None, try_parse_dates=True)
    else:
        frame = source.original if isinstance(source, Table) else from_memory(source)
    forced = {**(like or {}).get("kinds", {}), **(kinds or {})}
    found = {column.name: forced.get(column.name) or _guess_kind(column) for column in frame}
    frame = frame.with_columns(pl.col(c).cast(pl.String) for c, kind in found.items() if kind not in ("number", "date"))
    return Table(frame.fill_nan(None), found, [], reading, name or (path.name if path else "table"), path)


def _guess_kind(column: pl.Series) -> str:
    if column.name.lower().endswith("id") and column.is_unique().all():
        return "id"
    if column.dtype.is_numeric():
        return "number"
    if column.dtype.is_temporal():
        return "date"
    return "category" if column.n_unique() <= 100 else "text"
