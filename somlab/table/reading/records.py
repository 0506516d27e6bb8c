"""Splitting lines into fields as a spreadsheet would. It is slow, but forgives loose quotes and can name a line."""

import csv
import io
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from somlab import phrases
from somlab.errors import InputError
from somlab.notes import Importance, Note
from somlab.table.reading import cells, layout


class Record(NamedTuple):
    line: int  # where it begins, counted from 0
    fields: list[str]
    lines: list[str]


def split_records(lines: Iterable[str], separator: str) -> Iterator[Record]:
    taken: list[str] = []

    def feed() -> Iterator[str]:
        for line in lines:
            line = line.strip(" \t\r\n").replace("\t", " ") + "\n" if separator == " " else line
            taken.append(line)
            yield _without_backslashes(line, separator) if '\\"' in line else line

    start = 0
    try:
        for fields in csv.reader(feed(), delimiter=separator, skipinitialspace=True):
            yield Record(start, fields, taken.copy())
            start += len(taken)
            taken.clear()
    except csv.Error:
        raise InputError(
            f"Line {start + 1:,} opens a quotation mark that is never closed, "
            f"or has a cell past the limit of {csv.field_size_limit():,} characters."
        ) from None


def _split_strictly(lines: list[str], separator: str, **dialect: Any) -> list[str] | None:
    try:
        return next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True, **dialect))
    except csv.Error:
        return None


def _without_backslashes(line: str, separator: str) -> str:
    """Some programs write a quotation mark in a cell as \\", where CSV doubles it. But a path may end in \\ too."""
    doubled = line.replace('\\"', '""')
    is_escaped = _split_strictly([line], separator) is None and _split_strictly([doubled], separator) is not None
    return doubled if is_escaped else line


def mend(
    lines: Iterable[str], separator: str, first_line: int, width: int, valued: Collection[int]
) -> tuple[bytes, list[Note]]:
    """The rows from `first_line` on as strict CSV with commas, or an error that names the line that is no row.

    `valued` are the columns that hold numbers or dates.
    """
    mended = io.StringIO()
    writer = csv.writer(mended, lineterminator="\n")
    short: list[int] = []
    parted: list[int] = []
    padded, ends_in_gap = None, False
    source = ("\n" if number < first_line else line.rstrip("\r\n") + "\n" for number, line in enumerate(lines))
    for whole in islice(split_records(source, separator), first_line, None):
        spans_lines = any("\n" in field for field in whole.fields)
        records = _as_rows(whole, separator, width, valued) if spans_lines else [whole]
        parted += [whole.line] * (len(records) > 1)
        for record in records:
            fields, n_filled = record.fields, sum(map(bool, record.fields))
            if len(fields) > width and n_filled:
                if any(field.strip() for field in fields[width:]):
                    raise _too_long(record, width)
                padded = padded or _too_long(record, width)
            elif len(fields) == width and n_filled > 1:
                ends_in_gap = ends_in_gap or not fields[-1]
            elif len(fields) < width and n_filled > 1:
                short.append(record.line)
            writer.writerow(fields[:width] if n_filled else [])
    # Where the last column may be empty, a spare separator at the end may as well be a row that slipped.
    if padded and ends_in_gap:
        raise padded
    cases = {
        "short rows": (short, "{count:row} had fewer than {width} fields, and the last count as gaps: {lines}."),
        "quotes": (parted, "A quotation mark was read as text, as it would have joined rows into one cell: {lines}."),
    }
    notes = [
        Note(topic, wording, None, len(found), Importance.GUESS, (), {"width": width, "lines": _named(found)})
        for topic, (found, wording) in cases.items()
        if found
    ]
    return mended.getvalue().encode(), notes


def _named(lines: list[int]) -> str:
    return phrases.listing(f"line {line + 1:,}" for line in lines)


def _as_rows(record: Record, separator: str, width: int, valued: Collection[int]) -> list[Record]:
    """A cell may span lines, but a stray quotation mark must not swallow lines that are rows by themselves."""
    if _split_strictly(record.lines, separator) is None:
        raise InputError(f"Line {record.line + 1:,} opens a quotation mark that is never closed.")
    rows = [_split_strictly([line], separator) or line.rstrip("\n").split(separator) for line in record.lines]
    filled = [row for row, line in zip(rows, record.lines, strict=True) if line.strip()]

    def has_values(row: list[str]) -> bool:
        found = [row[i].strip() for i in valued if row[i].strip()]
        return bool(found) and all(map(layout.is_value, found))

    if all(len(row) == width > 1 for row in filled) and ('"' in filled[0] or all(map(has_values, filled))):
        return [Record(record.line + i, row, [record.lines[i]]) for i, row in enumerate(rows)]
    return [record]


def _too_long(record: Record, width: int) -> InputError:
    return InputError(
        f"Line {record.line + 1:,} has {len(record.fields):,} fields, and the table has "
        f"{phrases.count(width, 'column')}: {cells.excerpt(record.lines[0].strip())}. "
        "Put quotation marks round any cell that holds the separator."
    )
