"""Telling a file's format from its first bytes, whatever its name says."""

import gzip
import re
import zipfile
import zlib
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, cast

from somlab.errors import InputError
from somlab.table import limits
from somlab.table.reading import inspection
from somlab.table.reading.declared import read_declared
from somlab.table.reading.delimited import read_delimited
from somlab.table.reading.options import Options, Raw
from somlab.table.reading.parquet import read_parquet
from somlab.table.reading.text import Source, Text, open_bytes

_FORMATS = "somlab reads CSV and other delimited text, Excel, ODS, Parquet, ARFF and SOM_PAK data."
_FOREIGN = {
    r'\s*(?:\[\s*[\[{]|\{\s*")': f"The file is JSON. {_FORMATS}",
    r"(?i)\s*(?:<(?:!doctype|\?xml|html|table|head|meta|style)\b|mime-version:)": (
        "The file is a web page or XML, whatever its name says. Open it in a spreadsheet, and save it again as .xlsx."
    ),
    "%PDF-": f"The file is a PDF. {_FORMATS}",
}
_PARQUET, _OLD_EXCEL, _ZIP, _GZIP = b"PAR1\x15", b"\xd0\xcf\x11\xe0", b"PK\x03\x04", b"\x1f\x8b"


def read_file(source: Source, options: Options) -> Raw:
    if isinstance(source, Path) and source.is_dir():
        return read_parquet(source)
    if isinstance(source, Path) and not source.is_file():
        source = source.read_bytes()  # a pipe can be read only once
    with open_bytes(source) as file:
        magic = file.read(8)
    if not magic:
        raise InputError("The file is empty.")
    if not magic.startswith((_PARQUET, _OLD_EXCEL, _ZIP, _GZIP)):
        return _read_text(source, options)
    if callable(source):
        if magic.startswith((_ZIP, _GZIP)):
            raise InputError("The archive holds another archive or a workbook. Unpack it first.")
        with source() as file:
            limits.check_unpacked(file.seek(limits.MAX_UNPACKED_BYTES + 1))  # first, so that a refusal takes no memory
            file.seek(0)
            source = file.read()
    if magic.startswith(_PARQUET):
        return read_parquet(source)
    if magic.startswith(_OLD_EXCEL):
        with open_bytes(source) as file:
            return _read_workbook(source, "Excel", inspection.old_excel_epoch(file), options)
    try:
        return _read_zip(source, options) if magic.startswith(_ZIP) else read_file(partial(_gunzip, source), options)
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError("The file is damaged, cut short or has a password. Save it again.") from error


def _read_text(source: Source, options: Options) -> Raw:
    # A short look comes first, since JSON and web pages are often one line that is past the limit.
    with open_bytes(source) as file:
        start = file.read(1000).decode("ascii", "ignore").replace("\x00", "")
    for pattern, refusal in _FOREIGN.items():
        if re.match(pattern, start):
            raise InputError(refusal)
    text = Text(source, options)
    is_open = options.separator is None and options.header_row is None
    raw = (read_declared(text) if is_open else None) or read_delimited(text, options)
    return replace(raw, reading=replace(raw.reading, encoding=text.encoding), notes=text.notes + raw.notes)


def _read_workbook(source: Path | bytes, format: str, epoch: int | None, options: Options) -> Raw:
    from somlab.table.reading.workbook import read_workbook

    raw = read_workbook(source, options)
    return replace(raw, reading=replace(raw.reading, format=format, epoch=epoch))


def _gunzip(source: Path | bytes) -> IO[bytes]:
    return cast(IO[bytes], gzip.open(source if isinstance(source, Path) else open_bytes(source)))


def _read_zip(source: Path | bytes, options: Options) -> Raw:
    with open_bytes(source) as file, zipfile.ZipFile(file) as archive:
        limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
        names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")]
        is_excel = any(name.startswith("xl/") for name in names)
        if is_excel or "content.xml" in names:
            inspection.check_sheets(archive)
            return _read_workbook(source, "Excel" if is_excel else "ODS", inspection.excel_epoch(archive), options)
        if len(names) != 1:
            raise InputError(f"The file is an archive of {len(names):,} files, not a table. {_FORMATS}")
        return read_file(partial(archive.open, names[0]), options)
