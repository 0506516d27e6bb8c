"""Excel and OpenDocument workbooks."""

import logging
from datetime import datetime
from pathlib import Path

import fastexcel
import polars as pl

from somlab import phrases
from somlab.errors import InputError
from somlab.notes import Importance, Note
from somlab.table import limits
from somlab.table.reading import layout, numbers
from somlab.table.reading.options import Options, Raw
from somlab.table.reading.trimming import trim_table
from somlab.table.table import Reading

logging.getLogger("fastexcel").addHandler(logging.NullHandler())  # or each empty column prints a warning

_TABLE_ROWS = 20  # a sheet with fewer may be a cover or a summary
_LONGEST_SECONDS = 366 * 86_400  # a later date is a date, and no length of time


def read_workbook(source: Path | bytes, options: Options) -> Raw:
    try:
        book = fastexcel.read_excel(source.read_bytes() if isinstance(source, Path) else source)
        name, rows = _choose_sheet(book, options)
        found = layout.find_layout(rows, options)
        names = layout.column_names(rows, found, len(rows[0]))
        frame = _load_cells(book, name, found.start)
    except fastexcel.FastExcelError as error:
        cause = "it has a password" if "password" in str(error).lower() else "it is damaged, or is no workbook"
        raise InputError(f"The workbook cannot be read: {cause}. Save it again as .xlsx or CSV.") from error
    frame, left_out = trim_table(frame, names)
    notes = found.notes + left_out
    if options.sheet is None and (others := [repr(other) for other in book.sheet_names if other != name]):
        wording = "Read the sheet {sheet!r}, and left out {others}. If that is wrong, set the sheet."
        notes.insert(0, Note("sheet", wording, importance=Importance.GUESS, details={"sheet": name, "others": others}))
    header_row = 0 if found.header is None else found.header + 1
    return Raw(frame, Reading(header_row=header_row, sheet=name, sheets=tuple(book.sheet_names)), notes)


def _choose_sheet(book: fastexcel.ExcelReader, options: Options) -> tuple[str, list[list[str]]]:
    """The sheet that was asked for, or has the known columns, or is the first with a table; and its first rows."""
    names = book.sheet_names
    if options.sheet is not None:
        by_position = {str(position): name for position, name in enumerate(names, 1)}
        asked = (by_position | {name.casefold(): name for name in names}).get(str(options.sheet).casefold())
        if asked is None:
            raise InputError(
                f"The workbook has no sheet {options.sheet!r}. It has {phrases.listing(map(repr, names), 12)}."
            )
        names = [asked]
    known = {layout.name_key(name) for name in options.known_kinds}
    seen = []
    for name in sorted(names, key=lambda name: name != options.like.get("sheet")):
        n_rows = layout.HEAD_ROWS + (options.header_row or 0)
        sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string", n_rows=n_rows)
        limits.check_columns(sheet.width)
        rows = [[(cell or "").strip() for cell in row] for row in sheet.to_polars().iter_rows()]
        filled = [sum(map(bool, row)) for row in rows]
        n_known = max((len(known.intersection(map(layout.name_key, row))) for row in rows), default=0) if known else 0
        is_visible = sheet.visible == "visible"
        is_table = n_known == len(known) if known else sum(n > 1 for n in filled) >= _TABLE_ROWS
        if is_visible and is_table:
            return name, rows
        seen.append(((any(filled), n_known, is_visible, sum(n for n in filled if n > 1), sum(filled)), name, rows))
    _, name, rows = max(seen, key=lambda sheet: sheet[0])
    return name, rows


def _load_cells(book: fastexcel.ExcelReader, name: str, start: int) -> pl.DataFrame:
    """The rows from `start` on. A column is typed if all its cells are alike, and else text."""

    def load(dtypes: fastexcel.DType | None = None) -> pl.DataFrame:
        return book.load_sheet(
            name, header_row=None, skip_rows=start, schema_sample_rows=None, dtypes=dtypes
        ).to_polars()

    frame = load()
    mixed = [c.name for c in frame if c.dtype == pl.String and c.str.contains(r"^-?\d+\.\d+$").any()]
    if mixed:
        # Among text, true numbers come rounded, and 1.234 could pass for thousands. Only they convert to booleans.
        values, is_number = load("float"), load("boolean")
        for column in mixed:
            exact = values[column].cast(pl.String).str.strip_suffix(".0")
            exact = (exact + "0").zip_with(exact.str.contains(numbers.DOUBTFUL), exact)
            is_exact = is_number[column].is_not_null() & ~frame[column].is_in(["true", "false"])
            frame = frame.with_columns(exact.zip_with(is_exact.fill_null(False), frame[column]))
    return frame.with_columns([_clock_times(column) for column in frame if column.dtype in (pl.Datetime, pl.Duration)])


def _clock_times(column: pl.Series) -> pl.Series:
    """Times of day and lengths of time as 25:30:00, as in the sheet's CSV. Some come as dates of its first days."""
    if column.dtype == pl.Datetime:
        first_day = datetime(1904, 1, 1) if (column.dt.year() == 1904).all() else datetime(1899, 12, 31)
        seconds = (column - first_day).dt.total_seconds()
        if not (seconds.is_between(1, 86_399).any() and seconds.is_between(0, _LONGEST_SECONDS).all()):
            return column
    else:
        seconds = column.dt.total_seconds()
    size = seconds.abs()
    parts = [part.cast(pl.String).str.zfill(2) for part in (size // 3600, size // 60 % 60, size % 60)]
    sign = pl.when(seconds < 0).then(pl.lit("-")).otherwise(pl.lit(""))
    return pl.select((sign + pl.concat_str(parts, separator=":")).alias(column.name)).to_series()
