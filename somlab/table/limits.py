"""The sizes past which a table is refused, before any costly work."""

from somlab.errors import InputError

MAX_COLUMNS = 5_000  # past this, the rows and columns have most likely been swapped
MAX_LEVELS = 1_000  # a column with more is text, and is neither trained on nor described
MAX_UNPACKED_BYTES = 2 * 10**9  # of a workbook, a .gz or a .zip
MAX_LINE_BYTES = 2 * 10**6  # 400 for each of the most columns
MAX_SHEET_CELLS = 60_000_000  # from a sheet's first to its last filled cell: the parser holds the empty ones too
SMALL_SHEET_CELLS = 5_000_000  # up to here, that takes a few hundred MB at most
MAX_SPAN_PER_CELL = 100  # a larger sheet must have one filled cell in this many


def check_columns(n_columns: int) -> None:
    if n_columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {n_columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Give each thing to be grouped a row, and keep the columns that you need."
        )


def check_line(n_bytes: int) -> None:
    if n_bytes > MAX_LINE_BYTES:
        raise InputError(
            f"The file has a line past the limit of {MAX_LINE_BYTES / 1e6:g} MB. "
            f"A table has a line for each row, and at most {MAX_COLUMNS:,} columns."
        )


def check_unpacked(n_bytes: int) -> None:
    if n_bytes > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES / 1e9:g} GB. "
            "Save the table as plain CSV or as Parquet."
        )


def check_sheet(n_rows: int, n_columns: int, n_filled: int) -> None:
    """For the part of a sheet that has been seen so far."""
    most = min(MAX_SHEET_CELLS, max(SMALL_SHEET_CELLS, MAX_SPAN_PER_CELL * n_filled))
    if n_rows * n_columns > most:
        raise InputError(
            f"A sheet spans {n_rows:,} rows and {n_columns:,} columns, and the limit is {most:,} cells"
            f"{' where so few are filled' * (most < MAX_SHEET_CELLS)}. "
            "Delete stray cells far from the table, or save it as CSV."
        )
    if n_filled > SMALL_SHEET_CELLS:
        check_columns(n_columns)
