"""CSV and other delimited text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice, repeat, zip_longest
from pathlib import Path
from typing import NamedTuple

import polars as pl

from somlab import phrases
from somlab.errors import InputError
from somlab.notes import Importance, Note
from somlab.table import limits
from somlab.table.reading import cells, layout, numbers
from somlab.table.reading.kinds import may_be_code
from somlab.table.reading.options import Options, Raw
from somlab.table.reading.text import Text
from somlab.table.reading.trimming import trim
from somlab.table.table import Reading

_SEPARATORS = "\t;|, "  # of two that fit equally well, the earlier is less likely to be part of a cell
_SAMPLE_ROWS = 400
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?(?:[eE][-+]?\d+)?", re.ASCII)
_LONE_VALUE = re.compile(r"-?\d{1,3}(?:[ .]?\d{3})*(?:,\d+)?|\d+[-/.]\d+[-/.]\d+ \d+:[\d:.+APMZ ]+")


class _Record(NamedTuple):
    line: int  # where it begins, counted from 0
    fields: list[str]


def read_delimited(text: Text, options: Options) -> Raw:
    lines = text.first_lines(layout.HEAD_ROWS + (options.header_row or 0))
    declared = lines[0].strip('"\r\n')[4:5] if lines and lines[0].lstrip('"').lower().startswith("sep=") else None
    if declared:
        lines[0] = "\n"
    separator = options.separator or declared or _find_separator(lines)
    records = list(_records(lines, separator))
    rows = [[field.strip() for field in record.fields] for record in records]
    if options.separator is None and _are_rows_in_cells(lines, rows):
        inner = "".join(f"{''.join(record.fields)}\n" for record in _records(text.first_lines(None), separator))
        raw = read_delimited(Text(inner.encode(), "utf-8"), options)
        return replace(raw, reading=replace(raw.reading, encoding=text.encoding))
    limits.check_columns(max(map(len, rows), default=0))
    found = layout.find_layout(rows, options)
    if found.start == len(records):
        raise InputError("The file has a header, but no rows.")

    widths = Counter(len(row) for row in rows[found.start :] if any(row))
    usual = max(widths, key=lambda width: (widths[width], -width), default=1)
    width = usual if found.header is None else len(rows[found.header])
    names = layout.column_names(rows, found, width)
    if usual == width + 1 and _has_row_names(lines, records[found.start :], usual):
        names = ["row_id", *names]
    first_line = records[found.start].line
    frame, notes = _parse(text, separator, first_line, names, options)
    mark = "." if any(dtype.is_float() for dtype in frame.dtypes) else None
    frame, left_out = trim(frame, names)
    header_row = 0 if found.header is None else found.header + 1
    reading = Reading("delimited text", text.encoding, separator, mark, header_row)
    return Raw(frame, reading, found.notes + notes + left_out)


def _records(lines: Sequence[str] | Iterator[str], separator: str) -> Iterator[_Record]:
    """Split lines as a spreadsheet would. Slow, but it forgives loose quotes and knows where each row begins."""
    source = (line.strip(" \t\r\n").replace("\t", " ") + "\n" for line in lines) if separator == " " else lines
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    line = 0
    try:
        for fields in reader:
            yield _Record(line, fields)
            line = reader.line_num
    except csv.Error:
        raise InputError(
            f"Line {line + 1:,} opens a quotation mark that is never closed, or is no row of a table."
        ) from None


def _find_separator(lines: list[str]) -> str:
    """The separator that splits most lines alike. One column is read with one that its lines lack."""
    filled = [line.strip() for line in lines if line.strip()]
    if len(filled) > 1 and _is_one_column(filled):
        return ";"
    fits = {separator: _fit(lines, separator) for separator in _SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best] > 0.3 else ","


def _is_one_column(lines: list[str]) -> bool:
    """Whether these are values such as 12,5 or 2024-01-31 08:00 under a single name."""
    is_name = not layout.is_value(lines[0]) and not any(separator in lines[0] for separator in "\t;|,")
    return is_name and all(map(_LONE_VALUE.fullmatch, lines[1:]))


def _fit(lines: list[str], separator: str) -> float:
    """1 if the separator splits all lines into as many fields, and less the more they differ."""
    try:
        rows = [record.fields for record in _records(lines, separator) if "".join(record.fields).strip()]
    except InputError:
        return 0
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    width, n_alike = widths.most_common(1)[0]
    if separator == " " and not _spaces_part_cells([row for row in rows if len(row) == width], n_alike == len(rows)):
        return 0
    return (n_alike + widths.total()) / (2 * len(rows))


def _spaces_part_cells(rows: list[list[str]], is_even: bool) -> bool:
    """Spaces part words too. Between cells they leave a column of values, and no other separator in the fields."""
    body = rows[len(rows) // 2 :]
    if any(re.search(r"[;|]|,(?!\d)|(?<!\d),", field) and " " not in field for field in body[-1]):
        return False
    n_valued = len(layout.valued_columns(body))
    return n_valued > 0 if is_even else 2 * n_valued >= len(body[0])


def _are_rows_in_cells(lines: list[str], rows: list[list[str]]) -> bool:
    """A spreadsheet that opened a file with the wrong separator saves each row as one quoted cell."""
    if len(rows) < 2 or not lines[0].startswith('"') or any(len(row) > 1 for row in rows):
        return False
    return any(_fit([row[0] for row in rows if row], separator) == 1 for separator in ",;")


def _has_row_names(lines: list[str], records: list[_Record], width: int) -> bool:
    """R writes a quoted name before each row, and none for that column."""
    filled = [record for record in records if record.fields]
    is_named = all(
        lines[record.line].startswith('"') and len(record.fields) == width for record in filled[:-1] or filled
    )
    return (
        is_named and len({record.fields[0] for record in filled}) == len(filled) and any(r.fields[-1] for r in filled)
    )


def _parse(
    text: Text, separator: str, first_line: int, names: list[str], options: Options
) -> tuple[pl.DataFrame, list[Note]]:
    """The rows from `first_line` on, and a note on those that are short."""
    lines = text.first_lines(first_line + _SAMPLE_ROWS)
    head, dtypes = "".join(lines), _first_dtypes(["\n"] * first_line + lines[first_line:], separator, names, options)
    is_loose = f'{separator} "' in head or (separator == " " and re.search(r"(?m)  |\t|^ | \r?$", head))
    if not is_loose:
        # polars ends lines at \n alone.
        source = re.sub("\r\n?", "\n", text.whole()).encode() if re.search("\r(?!\n)", head) else text.utf8()
        with suppress(pl.exceptions.PolarsError):
            frame = _read_typed(source, separator, first_line, dtypes)
            if not _may_have_slipped(source, frame, separator, first_line):
                return frame, []
    mended, notes = _mend(text, separator, first_line, len(names))
    return _read_typed(mended, "\t" if separator == " " else separator, 0, dtypes), notes


def _read_typed(source: Path | bytes, separator: str, skip: int, dtypes: list[pl.DataType]) -> pl.DataFrame:
    """Parse with these types, or all as text if a cell further down does not fit."""
    read = partial(
        pl.read_csv,
        source,
        has_header=False,
        separator=separator,
        skip_lines=skip,
        missing_columns="insert",
        raise_if_empty=False,
        glob=False,
    )
    try:
        return read(schema={str(position): dtype for position, dtype in enumerate(dtypes)})
    except pl.exceptions.ComputeError:
        return read(schema=dict.fromkeys(map(str, range(len(dtypes))), pl.String))


def _first_dtypes(lines: list[str], separator: str, names: list[str], options: Options) -> list[pl.DataType]:
    """Numeric for the columns that begin with nothing but plain numbers, which saves holding them as text."""
    rows = [record.fields for record in _records(lines, separator)]
    columns = chain(zip_longest(*rows, fillvalue=""), repeat(()))
    kinds = {layout.name_key(name): kind for name, kind in {**options.known_kinds, **options.kinds}.items()}
    return [
        _plain_dtype([cell for cell in column if cell], options)
        if kinds.get(layout.name_key(name), "id" if may_be_code(name) else "number") == "number"
        else pl.String()
        for name, column in zip(layout.unique_names(names), columns, strict=False)
    ]


def _plain_dtype(filled: list[str], options: Options) -> pl.DataType:
    if not filled or not all(map(_PLAIN_NUMBER.fullmatch, filled)):
        return pl.String()
    if all(cell.lstrip("-").isdecimal() for cell in filled):
        # Codes have one length, and those further down may begin with a zero.
        is_code = len(set(map(len, filled))) == 1 and len(filled[0]) > 2
        return pl.String() if is_code else pl.Int64()
    is_clear = any("." in cell and not re.match(numbers.DOUBTFUL, cell) for cell in filled)
    return pl.Float64() if is_clear and options.decimal != "," else pl.String()


def _may_have_slipped(source: Path | bytes, frame: pl.DataFrame, separator: str, skip: int) -> bool:
    """polars fills a short row with gaps, and says nothing. A row that truly ends in a gap ends in a separator."""
    if separator == " ":  # nor does it take two spaces for one
        return len(set(frame.null_count().row(0))) > 1
    n_gaps = frame[:, -1].null_count()
    if n_gaps == 0 or frame.width == 1:
        return False
    line = pl.first().str.strip_chars_end("\r")
    lines = pl.scan_lines(source, glob=False).slice(skip)
    return lines.select((line.str.ends_with(separator) | (line == "")).sum()).collect().item() != n_gaps


def _mend(text: Text, separator: str, first_line: int, width: int) -> tuple[bytes, list[Note]]:
    """Write the rows again as strict CSV, or name the line that cannot be a row."""
    lines = list(io.StringIO(text.whole(), newline=None))
    lines[:first_line] = ["\n"] * first_line
    mended = io.StringIO()
    writer = csv.writer(mended, delimiter="\t" if separator == " " else separator, lineterminator="\n")
    short, padded, ends_in_gap = [], None, False
    for line, fields in islice(_records(lines, separator), first_line, None):
        n_filled = sum(map(bool, fields))
        if len(fields) > width and n_filled:
            if any(field.strip() for field in fields[width:]):
                raise _too_long(line, fields, width, lines)
            padded = padded or _too_long(line, fields, width, lines)
        elif len(fields) == width and n_filled > 1:
            ends_in_gap = ends_in_gap or not fields[-1]
        elif len(fields) < width and n_filled > 1:
            short.append(line + 1)
        if n_breaks := sum(field.count("\n") for field in fields):
            _require_closed_quotes(lines[line : line + n_breaks + 1], line, separator)
        writer.writerow(fields[:width] if n_filled else [])
    # Where the last column may be empty, a spare separator at the end may as well be a row that slipped.
    if padded and ends_in_gap:
        raise padded
    wording = "{count:row} had fewer than {width} fields, and the last count as gaps: {lines}."
    details = {"width": width, "lines": [f"line {line:,}" for line in short]}
    note = Note("short rows", wording, count=len(short), importance=Importance.GUESS, details=details)
    return mended.getvalue().encode(), [note] if short else []


def _too_long(line: int, fields: list[str], width: int, lines: list[str]) -> InputError:
    return InputError(
        f"Line {line + 1:,} has {len(fields):,} fields, and the table has {phrases.count(width, 'column')}: "
        f"{cells.excerpt(lines[line].strip())}. Put quotation marks round any cell that holds the separator."
    )


def _require_closed_quotes(lines: list[str], line: int, separator: str) -> None:
    """A cell may span lines, but a stray quotation mark must not swallow the rows below it."""
    try:
        list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        raise InputError(f"Line {line + 1:,} opens a quotation mark that is never closed.") from None
