"""Writing tables as CSV, Excel or Parquet: every row in order, and text never as a formula."""

import io
import math
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date, datetime
from itertools import chain
from pathlib import Path
from typing import IO, Any

import polars as pl

from somlab.errors import InputError
from somlab.files import PathName, refuse_overwriting, write_together
from somlab.table.reading.cells import as_text

FORMATS = ("csv", "xlsx", "parquet")
EXCEL_ROWS, EXCEL_COLUMNS, EXCEL_CHARACTERS = 1_048_575, 16_384, 32_767

_CSV_ROWS = 100_000  # written at a time, so that the copies stay in the processor's cache
_FORMULA = r"^\s*[=+\-@]"
_SIGNED_NUMBER = r"^\s*[+-](?:\p{Sc}? ?[\d.,]+(?:[eE][+-]?\d+)? ?[%\p{Sc}]?)?\s*$"


Sheets = Mapping[str, pl.DataFrame] | None


def write_table(
    frame: pl.DataFrame, path: PathName, inputs: Iterable[PathName | None] = (), sheets: Sheets = None
) -> None:
    """Write a table as CSV, Excel or Parquet, with every row in order, and no text that a spreadsheet would run.

    Parameters
    ----------
    frame : polars.DataFrame
    path : str or path
        Its ending, .csv, .xlsx or .parquet, chooses the format. An earlier file stays whole if writing fails.
        Choose .xlsx for people, since a spreadsheet drops the zeros of 00123 when it opens a CSV.
    inputs : iterable of paths, default ()
        Files that must not be replaced.
    sheets : dict of str to polars.DataFrame, optional
        Further sheets by title, after the table's own. Only .xlsx has them.

    Examples
    --------
    >>> table = read_table("march.csv")  # doctest: +SKIP
    >>> write_table(table.original, "march.xlsx", inputs=[table.path])  # doctest: +SKIP
    """
    write_blocks([frame], path, inputs, sheets)


def write_blocks(
    blocks: Iterable[pl.DataFrame], path: PathName, inputs: Iterable[PathName | None] = (), sheets: Sheets = None
) -> None:
    """`write_table` for a table that comes in blocks with the same columns. Only one is in memory at a time."""
    inputs = list(inputs)
    format = format_of(path)
    if format == "parquet" and any(s and Path(s).resolve() in Path(path).resolve().parents for s in inputs):
        raise InputError(f"{path} lies in a folder that is an input. Choose another place for the output.")
    refuse_overwriting(path, inputs)

    def write(draft: Path) -> None:
        with draft.open("wb") as file:
            _write(blocks, file, format, draft.parent, sheets)

    write_together({Path(path): write})


def table_bytes(frame: pl.DataFrame, format: str, sheets: Sheets = None) -> bytes:
    """The file that `write_table` would write, for a download."""
    file = io.BytesIO()
    _write([frame], file, format_of(f"table.{format}"), None, sheets)
    return file.getvalue()


def format_of(path: PathName) -> str:
    """The format that a file's name asks for. Call it before long work, so that a bad name is refused early."""
    format = Path(path).suffix.lower().removeprefix(".")
    if format not in FORMATS:
        raise InputError(f"The name {Path(path).name} must end in .csv, .xlsx or .parquet.")
    return format


def _write(blocks: Iterable[pl.DataFrame], file: IO[bytes], format: str, scratch: Path | None, sheets: Sheets) -> None:
    rest = iter(blocks)
    first = next(rest, None)
    if first is None:
        raise InputError("There are no rows to write.")
    if format == "csv":
        return _write_csv(chain([first], rest), file)
    # Drafts lie beside the output, so that users' rows reach no other disk.
    with tempfile.TemporaryDirectory(prefix=".", dir=scratch) as folder:
        if format == "parquet":
            return _write_parquet(first, rest, file, Path(folder))
        _check_excel(first, first.height)
        _write_excel(chain([first], rest), file, Path(folder), sheets or {})


def _flat(column: pl.Series) -> pl.Series:
    """Numbers, booleans and dates as they are, with NaN as a gap, and all else as text."""
    if column.dtype.is_float():
        return column.fill_nan(None) if math.isnan(column.sum()) else column
    return (
        column if column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Date, pl.Datetime) else as_text(column)
    )


def _guard(text: pl.Series) -> pl.Series:
    """Put an apostrophe before text that a spreadsheet would run. `read_table` takes it off again."""
    risky = text.str.contains(_FORMULA)
    if not risky.any():
        return text
    return ("'" + text).zip_with(risky & ~text.str.contains(_SIGNED_NUMBER), text).alias(text.name)


def _write_csv(blocks: Iterator[pl.DataFrame], file: IO[bytes]) -> None:
    for position, block in enumerate(blocks):
        if position == 0:
            header = _guard(pl.Series(block.columns, dtype=pl.String))
            texts = chain(
                [header],
                (
                    as_text(column)
                    for column in block
                    if not column.dtype.is_numeric() and not column.dtype.is_temporal()
                ),
            )
            # Without the mark, Excel takes UTF-8 for the local code page.
            has_accents = any((text.str.len_bytes() > text.str.len_chars()).any() for text in texts)
            header.to_frame().transpose().write_csv(file, include_header=False, include_bom=has_accents)
        for part in block.iter_slices(_CSV_ROWS):
            pl.DataFrame([_for_csv(_flat(column)) for column in part]).write_csv(file, include_header=False)


def _for_csv(column: pl.Series) -> pl.Series:
    if column.dtype != pl.Datetime:
        return _guard(column) if column.dtype == pl.String else column
    return column.dt.to_string("%Y-%m-%d %H:%M:%S%.f" + ("%:z" if getattr(column.dtype, "time_zone", None) else ""))


def _write_parquet(first: pl.DataFrame, rest: Iterator[pl.DataFrame], file: IO[bytes], folder: Path) -> None:
    second = next(rest, None)
    if second is None:
        return first.write_parquet(file)
    parts = []
    for position, block in enumerate(chain([first, second], rest)):
        block.write_ipc(folder / str(position), compression="lz4")
        parts.append(pl.scan_ipc(folder / str(position), glob=False))
    pl.concat(parts, how="vertical_relaxed", parallel=False).sink_parquet(file)


def _write_excel(
    blocks: Iterator[pl.DataFrame], file: IO[bytes], folder: Path, sheets: Mapping[str, pl.DataFrame]
) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}) as book:
        _write_sheet(book, "Rows" if sheets else None, blocks)
        for title, frame in sheets.items():
            _write_sheet(book, title, iter([frame]))


def _write_sheet(book: Any, title: str | None, blocks: Iterator[pl.DataFrame]) -> None:
    sheet, first = book.add_worksheet(title), next(blocks)
    bold = book.add_format({"bold": True})
    days, times = (book.add_format({"num_format": style}) for style in ("yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss"))

    def write_text(row: int, column: int, text: str, style: Any = None) -> None:
        if text.startswith("<r>") and text.endswith("</r>"):  # xlsxwriter would take it for its own markup
            sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
        else:
            sheet.write_string(row, column, text, style)

    def write_date(row: int, column: int, value: date) -> None:
        sheet.write_datetime(row, column, value, times if isinstance(value, datetime) else days)

    writers: dict[Any, Callable[..., Any]] = {
        pl.String: write_text,
        pl.Boolean: sheet.write_boolean,
        pl.Date: write_date,
        pl.Datetime: write_date,
    }
    for column, (name, dtype) in enumerate(first.schema.items()):
        write_text(0, column, name, bold)
        sheet.set_column(column, column, min(max(len(name) + 4, 20 if dtype == pl.Datetime else 12), 40))
    row = 0
    for block in chain([first], blocks):
        block = pl.DataFrame([_for_excel(_flat(column)) for column in block])
        _check_excel(block, row + block.height)
        write = [writers.get(dtype.base_type(), sheet.write_number) for dtype in block.dtypes]
        for values in block.iter_rows():
            row += 1
            for column, value in enumerate(values):
                if value is not None:
                    write[column](row, column, value)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, row, first.width - 1)


def _for_excel(column: pl.Series) -> pl.Series:
    """As text, what Excel cannot hold: more than 15 digits, infinity, time zones, and dates before 1900."""
    if column.dtype in (pl.Date, pl.Datetime):
        fits = not getattr(column.dtype, "time_zone", None) and (column.dt.year() >= 1900).all()
    elif column.dtype.is_numeric():
        fits = (column.cast(pl.Float64).abs() < (float("inf") if column.dtype.is_float() else 1e15)).all()
    else:
        return column
    return column if fits else column.cast(pl.String)


def _check_excel(block: pl.DataFrame, n_rows: int) -> None:
    is_long = any((column.str.len_chars() > EXCEL_CHARACTERS).any() for column in block if column.dtype == pl.String)
    if n_rows > EXCEL_ROWS or block.width > EXCEL_COLUMNS or is_long:
        raise InputError(
            f"An Excel sheet holds {EXCEL_ROWS:,} rows, {EXCEL_COLUMNS:,} columns and {EXCEL_CHARACTERS:,} characters "
            "a cell, and this table has more. Write it as .csv or .parquet."
        )
