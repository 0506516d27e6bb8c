"""The one way in: a file, an upload, a frame or an array becomes a Table."""

import io
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from somlab.errors import InputError
from somlab.notes import Note
from somlab.table.names import require_columns
from somlab.table.reading.columns import type_columns
from somlab.table.reading.files import read_file
from somlab.table.reading.frames import from_memory
from somlab.table.reading.layout import name_key, unique_names
from somlab.table.reading.options import Options, Raw
from somlab.table.table import Table

_BY_COLUMN = ("kinds", "as_typed", "date_orders", "orders", "units", "placeholders", "declared_roles")


def read_table(
    source: Any,
    *,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    sheet: str | int | None = None,
    date_order: str | None = None,
    kinds: Mapping[str, str | Sequence[Any]] | None = None,
    like: Mapping[str, Any] | None = None,
    name: str | None = None,
) -> Table:
    """Read a table, and tell each column's kind.

    Every option is worked out from the file if it is left at None. What was decided is in the table's `reading` and
    its `notes`, so look at those first, and set only what came out wrong.

    Parameters
    ----------
    source : path, bytes, open file, pandas or polars frame, array, or Table
        Files are delimited text, Excel or ODS workbooks, Parquet (a folder too), ARFF, .lrn, Orange's .tab or
        SOM_PAK data.
    encoding : str, optional
        Any that Python knows, such as "cp1250".
    separator : str, optional
        Any character, or "comma", "semicolon", "tab", "pipe" or "space".
    decimal : {".", ","}, optional
        The decimal mark. It tells whether 12.345 is twelve and a bit, or twelve thousand.
    header_row : int, optional
        The row with the names, counted from 1. With 0 there is none, and the columns are c1, c2 and so on.
    sheet : str or int, optional
        A workbook's sheet, by name or counted from 1.
    date_order : {"dmy", "mdy", "ymd"}, optional
        The order in dates such as 01/02/2024.
    kinds : dict, optional
        By column: "number", "category", "ordered", "date", "id" or "text". For ordered answers on a scale that
        somlab does not know, list them from low to high: `{"tier": ["bronze", "silver", "gold"]}`.
    like : dict, optional
        Another table's `conventions()`. Its columns keep their names and kinds, and its other decisions settle what
        this file leaves in doubt.
    name : str, optional
        What to call the table. The default is the file's name.

    Returns
    -------
    Table

    Raises
    ------
    InputError
        If the source holds no table, or is past a limit. The message names the cause.

    Examples
    --------
    >>> table = read_table(b"Customer;Spend\\n00123;1.234,50\\n00124;7,25\\n")
    >>> table.kinds
    {'Customer': 'id', 'Spend': 'number'}
    >>> table.frame["Spend"].to_list()
    [1234.5, 7.25]
    """
    orders = {name: list(map(str, kind)) for name, kind in (kinds or {}).items() if isinstance(kind, list | tuple)}
    named = {name: "ordered" if name in orders else str(kind) for name, kind in (kinds or {}).items()}
    options = Options(encoding, separator, decimal, header_row, sheet, date_order, named, like or {}, orders)
    if isinstance(source, Table):
        return _retype(source, options)
    if isinstance(source, io.TextIOBase):
        source, options.encoding = source.read().encode(), "utf-8"
    elif isinstance(source, bytearray | memoryview) or hasattr(source, "read"):
        source = bytes(source.read() if hasattr(source, "readinto") else source)

    path = Path(source).expanduser().absolute() if isinstance(source, str | PathLike) else None
    try:
        raw = read_file(path or source, options) if path or isinstance(source, bytes) else from_memory(source)
    except FileNotFoundError:
        raise InputError(f"There is no file {source}.") from None
    except OSError as error:
        raise InputError(f"{name or path or 'The file'} cannot be read: {error.strerror or error}.") from error
    if raw.frame.is_empty():
        raise InputError(f"{name or (path.name if path else 'The table')} has no rows.")
    raw.frame.columns = unique_names(raw.frame.columns)
    renamed = _known_names(raw.frame.columns, options)
    raw.frame, raw.notes = raw.frame.rename(renamed), raw.notes + _renaming_note(renamed)
    table = type_columns(raw, options)
    return replace(table, name=name or (path.name if path else "table"), path=path, overrides=options.overrides())


def _known_names(columns: list[str], options: Options) -> dict[str, str]:
    """For columns that `like` spells in another way, that spelling."""
    missing = {name_key(known): known for known in options.known_kinds if known not in columns}
    keys = {column: name_key(column) for column in columns if missing and column not in options.known_kinds}
    counts = Counter(keys.values())
    return {column: missing[key] for column, key in keys.items() if key in missing and counts[key] == 1}


def _renaming_note(renamed: dict[str, str]) -> list[Note]:
    pairs = [f"{old} for {new}" for old, new in renamed.items()]
    wording = "Columns were matched in spite of their spelling: {pairs}."
    return [Note("names", wording, details={"pairs": pairs})] if pairs else []


def _rename(table: Table, renamed: dict[str, str]) -> Table:
    by_column = {
        field: {renamed.get(n, n): value for n, value in getattr(table, field).items()} for field in _BY_COLUMN
    }
    by_column["as_typed"] = {name: column.alias(name) for name, column in by_column["as_typed"].items()}
    changes: dict[str, Any] = {"frame": table.frame.rename(renamed), "remarks": table.remarks + _renaming_note(renamed)}
    return replace(table, **changes | by_column)


def _retype(table: Table, options: Options) -> Table:
    """The table as the options would have read it. Only the columns that change are read again, as they were typed."""
    if renamed := _known_names(table.frame.columns, options):
        table = _rename(table, renamed)
    require_columns(options.kinds, table.frame.columns, "a column with a kind")
    wanted = {**options.known_kinds, **options.kinds}
    changed = {name: wanted[name] for name in table.kinds if name in wanted and _differs(table, name, options)}
    if not changed:
        return table
    raw = Raw(pl.DataFrame([table.original[name] for name in changed]), table.reading, has_types=True)
    own = table.conventions() | {"placeholders": {}}
    like = {**own, **{key: value for key, value in options.like.items() if value}, "kinds": changed}
    kinds = {name: kind for name, kind in options.kinds.items() if name in changed}
    given = {name: options.orders.get(name, kind) for name, kind in kinds.items()}
    decided = {key: getattr(options, key) or table.overrides.get(key) for key in ("decimal", "date_order")}
    part = type_columns(raw, replace(options, kinds=kinds, like=like, **decided))
    by_column: dict[str, Any] = {
        field: {n: value for n, value in getattr(table, field).items() if n not in changed} | getattr(part, field)
        for field in _BY_COLUMN
    }
    return replace(
        table,
        **by_column | {"kinds": table.kinds | changed},
        frame=table.frame.with_columns(part.frame.get_columns()),
        remarks=[note for note in table.remarks if note.column not in changed] + part.remarks,
        overrides=table.overrides | ({"kinds": {**table.overrides.get("kinds", {}), **given}} if given else {}),
    )


def _differs(table: Table, name: str, options: Options) -> bool:
    """Whether a column is wanted with another kind, order, unit of time or placeholders than it has."""
    kind = options.kinds.get(name) or options.known_kinds[name]
    if kind != table.kinds[name]:
        return True
    if kind == "ordered":
        return list(options.order_of(name) or table.orders[name]) != table.orders[name]
    if name in options.kinds:
        return name in table.placeholders
    unit, placeholders = (options.like.get(key, {}).get(name) for key in ("units", "placeholders"))
    return placeholders != table.placeholders.get(name) or (
        name in table.units and unit not in (None, table.units[name])
    )
