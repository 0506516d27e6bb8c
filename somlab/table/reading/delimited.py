"""CSV and other delimited text."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import accumulate, chain, repeat, zip_longest
from pathlib import Path

import polars as pl

from somlab.errors import InputError
from somlab.notes import Note
from somlab.table import limits
from somlab.table.reading import layout, numbers
from somlab.table.reading.kinds import may_be_code
from somlab.table.reading.options import Options, Raw
from somlab.table.reading.quotes import quote_bare_cells
from somlab.table.reading.records import Record, mend, split_records
from somlab.table.reading.text import Text
from somlab.table.reading.trimming import trim_table
from somlab.table.table import Reading

_SEPARATORS = "\t;|, "  # of two that fit equally well, the earlier is less likely to be part of a cell
_SAMPLE_ROWS = 400  # to guess dtypes from. A wrong guess costs only a second parse
_SEPARATOR_EVIDENCE = 1_000_000  # characters: of very long lines, a few are enough
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?(?:[eE][-+]?\d+)?", re.ASCII)
_LONE_VALUE = re.compile(r"-?\d{1,3}(?:[ .]?\d{3})*(?:,\d+)?|\d+[-/.]\d+[-/.]\d+ \d+:[\d:.+APMZ ]+")


def read_delimited(text: Text, options: Options) -> Raw:
    lines = text.first_lines(layout.HEAD_ROWS + (options.header_row or 0))
    declared = lines[0].strip('"\r\n')[4:5] if lines and lines[0].lstrip('"').lower().startswith("sep=") else None
    if declared:
        lines[0] = "\n"
    separator = options.separator or declared or _find_separator(lines)
    records = []
    for record in split_records(lines, separator):
        limits.check_columns(len(record.fields))
        records.append(record)
    rows = [[field.strip() for field in record.fields] for record in records]
    if options.separator is None and _are_rows_in_cells(lines, rows):
        inner = "".join(f"{''.join(record.fields)}\n" for record in split_records(text.lines(), separator))
        return read_delimited(Text(inner.encode(), replace(options, encoding="utf-8")), options)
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
    valued = [i for i in layout.valued_columns(rows[found.start :]) if i < len(names)]
    frame, notes = _parse(text, separator, first_line, names, valued, options)
    mark = "." if any(dtype.is_float() for dtype in frame.dtypes) else None
    frame, left_out = trim_table(frame, names)
    header_row = 0 if found.header is None else found.header + 1
    reading = Reading("delimited text", separator=separator, decimal=mark, header_row=header_row)
    return Raw(frame, reading, found.notes + notes + left_out)


def _find_separator(lines: list[str]) -> str:
    """The separator that splits most lines alike. One column is read with one that its lines lack."""
    lines = [
        line
        for line, end in zip(lines, accumulate(map(len, lines)), strict=True)
        if end - len(line) < _SEPARATOR_EVIDENCE
    ]
    filled = [line.strip() for line in lines if line.strip()]
    if len(filled) > 1 and _is_one_column(filled):
        return ";"
    fits = {separator: _fit(lines, separator) for separator in _SEPARATORS}
    best = max(fits, key=fits.__getitem__)
    # A separator that splits under a third of the lines is part of their text.
    return best if fits[best] > 0.3 else ","


def _is_one_column(lines: list[str]) -> bool:
    """Whether these are values such as 12,5 or 2024-01-31 08:00 under a single name."""
    is_name = not layout.is_value(lines[0]) and not any(separator in lines[0] for separator in "\t;|,")
    return is_name and all(map(_LONE_VALUE.fullmatch, lines[1:]))


def _fit(lines: list[str], separator: str) -> float:
    """1 if the separator splits all lines into as many fields, and less the more they differ."""
    try:
        rows = [record.fields for record in split_records(lines, separator) if "".join(record.fields).strip()]
    except InputError:
        return 0
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0
    width, n_alike = widths.most_common(1)[0]
    is_even = n_alike == len(rows) or (width > 5 and n_alike >= 0.9 * len(rows))  # but for a title or a note
    if separator == " " and not _spaces_part_cells([row for row in rows if len(row) == width], is_even):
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
    return any(_fit([row[0] for row in rows if row], separator) == 1 for separator in _SEPARATORS)


def _has_row_names(lines: list[str], records: list[Record], width: int) -> bool:
    """R writes a quoted name before each row, and none for that column."""
    filled = [record for record in records if record.fields]
    is_named = all(
        lines[record.line].startswith('"') and len(record.fields) == width for record in filled[:-1] or filled
    )
    return (
        is_named and len({record.fields[0] for record in filled}) == len(filled) and any(r.fields[-1] for r in filled)
    )


def _parse(
    text: Text, separator: str, first_line: int, names: list[str], valued: Collection[int], options: Options
) -> tuple[pl.DataFrame, list[Note]]:
    """The rows from `first_line` on, and a note on those that are short."""
    lines = text.first_lines(first_line + _SAMPLE_ROWS)
    head, dtypes = "".join(lines), _first_dtypes(["\n"] * first_line + lines[first_line:], separator, names, options)
    is_aligned = separator == " " and re.search(r"(?m)  |\t|^ | \r?$", head)
    has_loose_quotes = f'{separator} "' in head or '\\"' in head
    if separator.isascii() and not (is_aligned or has_loose_quotes):
        for source, skip in _quick_sources(text, head, separator, first_line):
            with suppress(pl.exceptions.PolarsError):
                frame, body = (
                    _read_typed(source, separator, skip, dtypes),
                    pl.scan_lines(source, glob=False).slice(skip),
                )
                if _may_have_slipped(body, frame, separator):
                    continue
                if not (text.n_quotes and _may_hide_rows(body, frame, separator)):
                    return frame, []
    mended, notes = mend(text.lines(), separator, first_line, len(names), valued)
    return _read_typed(mended, ",", 0, dtypes), notes


def _quick_sources(text: Text, head: str, separator: str, first_line: int) -> Iterator[tuple[Path | bytes, int]]:
    """What polars may be able to parse, and the lines to skip: the file, and then the file with strict quotes."""
    source = text.utf8()
    if re.search("\r(?!\n)", head):  # polars ends lines at \n alone
        source = re.sub(b"\r\n?", b"\n", _as_bytes(source))
    if text.n_quotes % 2 == 0:  # after one that is never closed, polars takes ten times the file's size to fail
        yield source, first_line
    if text.n_quotes and (strict := quote_bare_cells(_as_bytes(source), separator, first_line)):
        yield strict, 0


def _as_bytes(source: Path | bytes) -> bytes:
    return source if isinstance(source, bytes) else source.read_bytes()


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
    rows = [record.fields for record in split_records(lines, separator)]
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


def _may_have_slipped(lines: pl.LazyFrame, frame: pl.DataFrame, separator: str) -> bool:
    """polars fills a short row with gaps, and says nothing. A row that truly ends in a gap ends in a separator."""
    if separator == " ":  # nor does it take two spaces for one
        return len(set(frame.null_count().row(0))) > 1
    n_gaps = frame[:, -1].null_count()
    if n_gaps == 0 or frame.width == 1:
        return False
    line = pl.first().str.strip_chars_end("\r")
    return lines.select((line.str.ends_with(separator) | (line == "")).sum()).collect().item() != n_gaps


def _may_hide_rows(lines: pl.LazyFrame, frame: pl.DataFrame, separator: str) -> bool:
    """Whether lines went missing, or into a cell with enough separators to be rows."""
    n_inner = lines.select(pl.len()).collect().item() - frame.height
    if n_inner == 0:
        return False
    long = [text.filter(text.str.contains("\n", literal=True)) for text in frame if text.dtype == pl.String]
    if sum(text.str.count_matches("\n", literal=True).sum() for text in long) != n_inner:
        return True
    return any((text.str.count_matches(separator, literal=True) >= frame.width - 1).any() for text in long)
