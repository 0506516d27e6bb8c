"""The sizes past which a table is refused, before any costly work."""

from somlab.errors import InputError

MAX_COLUMNS = 5_000
MAX_LEVELS = 1_000  # a column with more is text, and is neither trained on nor described
MAX_UNPACKED_BYTES = 2 * 10**9  # of a workbook, a .gz or a .zip
MAX_SHEET_CELLS = 60_000_000  # from a sheet's first to its last filled cell: the parser holds the empty ones too


def check_columns(n_columns: int) -> None:
    if n_columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {n_columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Give each thing to be grouped a row, and keep the columns that you need."
        )


def check_unpacked(n_bytes: int) -> None:
    if n_bytes > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES / 1e9:g} GB. "
            "Save the table as plain CSV or as Parquet."
        )


def check_sheet(n_rows: int, n_columns: int) -> None:
    if n_rows * n_columns > MAX_SHEET_CELLS:
        raise InputError(
            f"A sheet spans {n_rows:,} rows and {n_columns:,} columns, and the limit is {MAX_SHEET_CELLS:,} cells. "
            "Delete stray cells far from the table, or save it as CSV."
        )
