"""What must be known of a workbook before it is parsed: how far its sheets reach, and when its days begin.

The parser holds every cell of the rectangle around the filled ones, so a stray cell in a far corner would take more
memory than there is. The extent that a file states may be out of date, so the cells themselves are counted.
"""

import io
import re
import zipfile
from functools import partial
from typing import IO
from xml.parsers import expat

from somlab.errors import InputError
from somlab.table import limits

_FILLED_CELL = re.compile(rb""" r=["']([A-Z]+)(\d+)["'][^<]*(?<!/)>\s*<[^/]""")
_BINARY_ROW, _BINARY_CELLS = 0, range(2, 12)  # the types of records in an .xlsb sheet


def check_sheets(archive: zipfile.ZipFile) -> None:
    checks = {
        r"xl/worksheets/[^/]+\.xml": _check_xml,
        r"xl/worksheets/[^/]+\.bin": _check_binary,
        "content.xml": _check_ods,
    }
    for member in archive.namelist():
        for pattern, check in checks.items():
            if re.fullmatch(pattern, member):
                with archive.open(member) as sheet:
                    check(sheet)


def excel_epoch(archive: zipfile.ZipFile) -> int | None:
    """1904 if the workbook counts its days from that year, as Excel for the Mac did."""
    if "xl/workbook.xml" not in archive.namelist():
        return None
    with archive.open("xl/workbook.xml") as book:
        return 1904 if re.search(rb"""date1904=["'](?:1|true)""", book.read(1 << 16)) else None


def old_excel_epoch(file: IO[bytes]) -> int | None:
    """The same for .xls, in which the record DATEMODE is followed by PRECISION."""
    return 1904 if b"\x22\x00\x02\x00\x01\x00\x0e\x00\x02\x00" in file.read(1 << 16) else None


def _check_xml(sheet: IO[bytes]) -> None:
    n_rows = n_columns = n_filled = 0
    tail = b""
    for block in iter(partial(sheet.read, 1 << 20), b""):
        if found := _FILLED_CELL.findall(tail + block):
            letters, rows = zip(*found, strict=True)
            n_rows, n_filled = max(n_rows, *map(int, set(rows))), n_filled + len(found)
            n_columns = max(n_columns, *map(_column_number, set(letters)))
            limits.check_sheet(n_rows, n_columns, n_filled)
        tail = block[-100:]


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def _check_binary(sheet: IO[bytes]) -> None:
    stream = io.BufferedReader(sheet)  # type: ignore[type-var]

    def read_number() -> int:
        """Seven bits a byte, the lowest first. -1 at the end."""
        byte = stream.read(1)
        return -1 if not byte else byte[0] if byte[0] < 128 else byte[0] - 128 + 128 * read_number()

    row = n_rows = n_columns = n_filled = 0
    while (record := read_number()) >= 0:
        position = int.from_bytes(stream.read(max(read_number(), 0))[:4], "little") + 1
        if record == _BINARY_ROW:
            row = position
        elif record in _BINARY_CELLS:
            n_rows, n_columns, n_filled = max(n_rows, row), max(n_columns, position), n_filled + 1
            limits.check_sheet(n_rows, n_columns, n_filled)


def _check_ods(content: IO[bytes]) -> None:
    row = column = n_columns = n_filled = 0

    def begin(element: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, n_columns, n_filled
        if element == "table:table":
            row = n_columns = n_filled = 0
        elif element == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif element in ("table:table-cell", "table:covered-table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes or "table:formula" in attributes:
                n_columns, n_filled = max(n_columns, column), n_filled + 1
                limits.check_sheet(row, n_columns, n_filled)

    parser = expat.ParserCreate()
    parser.StartElementHandler = begin
    try:
        parser.ParseFile(content)
    except expat.ExpatError as error:
        raise InputError("The workbook cannot be read: it is damaged. Save it again as .xlsx or CSV.") from error
