"""The one way in: a file, an upload, a frame or an array becomes a Table."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from somlab.errors import InputError
from somlab.forks import require_polars
from somlab.table.reading.columns import type_columns
from somlab.table.reading.files import read_file
from somlab.table.reading.frames import from_memory
from somlab.table.reading.layout import unique_names
from somlab.table.reading.options import Options
from somlab.table.reading.retyping import known_names, renaming_note, retype
from somlab.table.table import Table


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
    require_polars()
    orders = {name: list(map(str, kind)) for name, kind in (kinds or {}).items() if isinstance(kind, list | tuple)}
    named = {name: "ordered" if name in orders else str(kind) for name, kind in (kinds or {}).items()}
    options = Options(encoding, separator, decimal, header_row, sheet, date_order, named, like or {}, orders)
    if isinstance(source, Table):
        return retype(source, options)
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
    renamed = known_names(raw.frame.columns, options)
    raw.frame, raw.notes = raw.frame.rename(renamed), raw.notes + renaming_note(renamed)
    table = type_columns(raw, options)
    return replace(table, name=name or (path.name if path else "table"), path=path, overrides=options.overrides())
