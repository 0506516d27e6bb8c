"""Telling a file's format from its first bytes, whatever its name says."""

import gzip
import re
import zipfile
import zlib
from pathlib import Path

from somlab.errors import InputError
from somlab.table import limits
from somlab.table.reading.delimited import read_delimited
from somlab.table.reading.frames import read_parquet
from somlab.table.reading.options import Options, Raw
from somlab.table.reading.sompak import read_sompak, sompak_dimension
from somlab.table.reading.text import Text, open_bytes

_FORMATS = "somlab reads CSV and other delimited text, Excel, ODS, Parquet and SOM_PAK data."
_FOREIGN = {
    "JSON": r'\s*(?:\[\s*[\[{]|\{\s*")',
    "a web page or XML": r"(?i)\s*<(?:!doctype|\?xml|html|table|head|meta)\b",
    "a PDF": "%PDF-",
    "not text, or needs its encoding set": r"(?s).{0,200}?[\x00-\x08].{0,3}[\x00-\x08].{0,3}[\x00-\x08]",
}


def read_file(source: Path | bytes, options: Options, may_be_packed: bool = True) -> Raw:
    if isinstance(source, Path) and source.is_dir():
        return read_parquet(source)
    if isinstance(source, Path) and not source.is_file():
        source = source.read_bytes()  # a pipe can be read only once
    with open_bytes(source) as file:
        magic = file.read(8)
    if not magic:
        raise InputError("The file is empty.")
    if magic.startswith(b"PAR1\x15"):
        return read_parquet(source)
    if magic.startswith(b"\xd0\xcf\x11\xe0"):
        return _read_workbook(source, "Excel", options)
    if magic.startswith((b"PK\x03\x04", b"\x1f\x8b")):
        if not may_be_packed:
            raise InputError("The archive holds another archive or a workbook. Unpack it first.")
        try:
            return _read_zip(source, options) if magic.startswith(b"PK") else _read_gzip(source, options)
        except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, RuntimeError) as error:
            raise InputError("The file is damaged, cut short or has a password. Save it again.") from error

    text = Text(source, options.encoding)
    head = "".join(text.first_lines(3))[:1000]
    for what, pattern in _FOREIGN.items():
        if re.match(pattern, head):
            raise InputError(f"The file is {what}. {_FORMATS}")
    is_open = options.separator is None and options.header_row is None
    if is_open and (dimension := sompak_dimension(text)):
        return read_sompak(text, dimension)
    return read_delimited(text, options)


def _read_workbook(source: Path | bytes, format: str, options: Options) -> Raw:
    from somlab.table.reading.workbook import read_workbook

    return read_workbook(source, format, options)


def _read_zip(source: Path | bytes, options: Options) -> Raw:
    from somlab.table.reading.workbook import check_extent

    with open_bytes(source) as file, zipfile.ZipFile(file) as archive:
        limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
        names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")]
        if any(name.startswith("xl/") for name in names):
            check_extent(archive)
            return _read_workbook(source, "Excel", options)
        if "content.xml" in names:
            return _read_workbook(source, "ODS", options)
        if len(names) != 1:
            raise InputError(f"The file is an archive of {len(names):,} files, not a table. {_FORMATS}")
        return read_file(archive.read(names[0]), options, may_be_packed=False)


def _read_gzip(source: Path | bytes, options: Options) -> Raw:
    with open_bytes(source) as file, gzip.open(file) as unpacked:
        # The size is found first, so that a refusal takes no memory.
        limits.check_unpacked(unpacked.seek(limits.MAX_UNPACKED_BYTES + 1))
        unpacked.seek(0)
        return read_file(unpacked.read(), options, may_be_packed=False)
