"""Finding the table among a file's rows: its header, and the titles and units around that."""

import re
import statistics
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from somlab.errors import InputError
from somlab.notes import Importance, Note
from somlab.table.reading import cells
from somlab.table.reading.durations import ANY_UNIT
from somlab.table.reading.numbers import MEASURES
from somlab.table.reading.options import Options

HEAD_ROWS = 100  # the header is looked for among these first rows, so that a large file is not read twice
_VALUE = re.compile(r"[-+−(]?\W?[-(]?[.,]?\d[\d\s.,'’]*(?:[eE][-+]?\d+)?\)?\s?[^\w\s]?\)?")
_MEASURED = re.compile(rf"-?\d[\d.,]*\s?(?:{MEASURES}|{ANY_UNIT})|\d+:\d\d(?::\d\d)?")
_DATE = re.compile(r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d\d?[- ][^\W\d]{3,9}[- ]\d{2,4})(?:[ T]\d.*)?")
_UNIT = re.compile(r"|[-–—=]+|[(\[].*[)\]]")
_RULE = re.compile(r"[-=+:| ]*")
_SURVEY_HEADING = re.compile(r'(?:Open-Ended )?Response|\{"ImportId".*')
_MOST_SUBHEADERS = 3  # a survey's questions, their import ids, and a ruled line
_YEAR = re.compile(r"(?:19|20)\d\d")

Row = Sequence[str]


class Layout(NamedTuple):
    header: int | None  # the position of the row of names
    start: int  # that of the first row of data
    notes: list[Note]


def is_value(cell: str) -> bool:
    """Whether a cell looks like a number, a measure or a date."""
    return bool(_VALUE.fullmatch(cell) or _MEASURED.fullmatch(cell) or _DATE.fullmatch(cell))


def name_key(name: str) -> str:
    """What `Customer Id` and `customer_id` share."""
    return re.sub(r"[\s_.-]", "", unicodedata.normalize("NFKC", name).casefold())


def unique_names(header: Iterable[str]) -> list[str]:
    """A blank name becomes c1, c2, ... by position, and a repeated one gets _2, _3, ..."""
    # polars would take * and ^...$ for patterns, and select other columns by them.
    wanted = [re.sub(r"^(\*|\^.*\$)$", r"\1_", name) or f"c{position}" for position, name in enumerate(header, 1)]
    taken, names = set(wanted), dict[str, None]()
    for name in wanted:
        candidate, copy = name, 1
        while candidate in names or (copy > 1 and candidate in taken):
            copy += 1
            candidate = f"{name}_{copy}"
        names[candidate] = None
    return list(names)


def column_names(rows: Sequence[Row], layout: Layout, width: int) -> list[str]:
    """The header's cells, tidied: blank where the file names no column."""
    if layout.header is None:
        return [""] * width
    names = [*rows[layout.header], *[""] * width][:width]
    above = rows[layout.header - 1] if layout.header else []
    if _filled(above) > 1:  # a name in a merged cell lies in the upper of two rows
        names[: len(above)] = [name or upper for name, upper in zip(names, above, strict=False)]
    names[0] = names[0].removeprefix("# ")
    return [re.sub(r"^'(?=[=+\-@])", "", " ".join(unicodedata.normalize("NFC", name).split())) for name in names]


def find_layout(rows: Sequence[Row], options: Options) -> Layout:
    """Where the header and the data begin among the first rows, whose cells are stripped."""
    body = [row for row in rows if any(row)]
    if not body:
        raise InputError("The file is empty.")
    valued = valued_columns(body[len(body) // 4 + 1 :] or body)
    header: int | None
    if options.header_row is None:
        first = _first_row(rows, valued, options)
        header = first if _is_header(rows[first], rows[first + 1 :], valued, options) else None
    elif options.header_row == 0:
        first, header = rows.index(body[0]), None
    elif options.header_row > len(rows) or not any(rows[options.header_row - 1]):
        raise InputError(f"Row {options.header_row:,} is empty, so it cannot be the header.")
    else:
        first = header = options.header_row - 1

    notes = []
    if above := [show_row(row) for row in rows[:first] if any(row)]:
        notes.append(Note("left out", "Left out above the table: {cells:3}.", count=len(above), cells=tuple(above)))
    if header is None:
        if options.header_row != 0 and options.like.get("has_header", True):
            wording = "The file has no header, so its columns are named c1, c2 and so on."
            notes.append(Note("header", wording, importance=Importance.GUESS))
        return Layout(None, first, notes)
    start, below = header + 1, list[Row]()
    for position in [i for i in range(header + 1, len(rows) - 1) if any(rows[i])][:_MOST_SUBHEADERS]:
        if not _is_subheader(rows[position], rows[header], valued):
            break
        start, below = position + 1, [*below, rows[position]]
    if below:
        could_be_names = len(below) == 1 and len(set(below[0]) - {""}) == _filled(rows[header]) > 1
        importance = Importance.GUESS if could_be_names else Importance.DETAIL
        wording = "Left out {count:further row} of the header: {cells}."
        notes.append(Note("header", wording, None, len(below), importance, tuple(map(show_row, below))))
    return Layout(header, start, notes)


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def show_row(row: Iterable[object]) -> str:
    return cells.excerpt(", ".join(str(cell).strip() for cell in row if cell not in (None, "")))


def valued_columns(body: Sequence[Row]) -> dict[int, list[str]]:
    """The columns that hold numbers or dates, each with some of them."""
    columns: dict[int, list[str]] = {}
    for row in body[:20]:
        for position, cell in enumerate(row):
            if not cells.is_gap_word(cell):
                columns.setdefault(position, []).append(cell)
    values = {position: list(filter(is_value, column)) for position, column in columns.items()}
    return {position: found for position, found in values.items() if 2 * len(found) > len(columns[position])}


def _first_row(rows: Sequence[Row], valued: dict[int, list[str]], options: Options) -> int:
    """The header: the fullest row of names above the data. If there is none, the first row of data."""
    if known := {name_key(name) for name in options.known_kinds}:
        matches = [len(known.intersection(map(name_key, row))) for row in rows]
        if max(matches) > len(known) / 2:
            return matches.index(max(matches))

    body = {position: row for position, row in enumerate(rows) if any(row)}
    usual = statistics.median_high([_filled(row) for row in body.values()][len(body) // 2 :])
    best, best_size, data = None, usual / 2, []
    for position, row in body.items():
        if _is_remark(row, usual):
            continue
        is_apart = position + 1 not in body
        if valued and not _names_values(row, valued):
            data += [position] * any(is_value(cell) for i, cell in enumerate(row) if i in valued)
            # A line such as "Rows,40" looks like data, but stands apart from the names below it.
            is_detail = best is None and any(not any(other) for other in rows[position : position + 8])
            if _filled(row) >= usual and not is_detail:
                break
            continue
        size = len(set(row) - {""}) + _filled(row) / (1 + len(row)) - is_apart / 2
        if _filled(row) > usual / 2 and (best is None or size > best_size):
            if data and position - 1 in body and _filled(body[data[-1]]) >= usual:
                break
            best, best_size = position, size
        if not valued and _filled(row) >= usual and not is_apart:
            break
    return best if best is not None else data[0] if data else min(body)


def _is_remark(row: Row, usual: int) -> bool:
    """Whether a row above the table is a title, a comment or a detail such as "Exported:". `usual` rows are fuller."""
    lead = next(filter(None, row))
    is_comment = lead.startswith("```") or (lead.startswith("#") and _filled(row) < usual)
    is_detail = lead.endswith(":") and _filled(row) <= 2
    return is_comment or is_detail or (_filled(row) == 1 < usual and not is_value(lead))


def _names_values(row: Row, valued: dict[int, list[str]]) -> bool:
    """Whether a row has names, rather than more values, in the columns of numbers and dates."""
    above = {i: cell for i, cell in enumerate(row) if i in valued and not cells.is_gap_word(cell)}
    values = [cell for i, cell in above.items() if _continues(cell, valued[i])]
    if len(values) < len(above) / 2:
        return True
    # Names such as 0, 1, 2 or 400, 410, 420 count up evenly, as the fractions below them do not.
    if len(values) > 1 and all(cell.isdecimal() for cell in values):
        steps = {int(b) - int(a) for a, b in pairwise(values)}
        has_fractions = any(all(not cell.isdecimal() for cell in valued[i]) for i in above)
        return len(steps) == 1 and min(steps) > 0 and has_fractions and (len(values) > 2 or values == ["0", "1"])
    return False


def _continues(cell: str, column: list[str]) -> bool:
    """Whether a cell could be one of a column's values. A year or a date above amounts is their name."""
    if _YEAR.fullmatch(cell):
        return 4 * sum(len(other) == 4 and other.isdecimal() for other in column) > len(column)
    return is_value(cell) and bool(_DATE.fullmatch(cell)) <= any(map(_DATE.fullmatch, column))


def _is_header(row: Row, below: Sequence[Row], valued: dict[int, list[str]], options: Options) -> bool:
    if {name_key(name) for name in options.known_kinds}.intersection(map(name_key, row)):
        return True
    if valued:
        return _names_values(row, valued)
    if not options.like.get("has_header", True):
        return False
    # Among words alone, a first row whose cells come again below is data.
    others = [other for other in below if other != row or len(row) == 1]
    repeated = sum(any(other[i : i + 1] == [cell] for other in others) for i, cell in enumerate(row) if cell)
    return 2 * repeated < _filled(row)


def _is_subheader(row: Row, header: Row, valued: dict[int, list[str]]) -> bool:
    """Whether a row below the names holds more about the columns: a ruled line, units, or a survey's questions."""
    if any(map(is_value, row)):
        return False
    if all(map(_RULE.fullmatch, row)) and any(len(cell) > 2 for cell in row):
        return True
    n_echoes = sum(name_key(cell) == name_key(name) for cell, name in zip(row, header, strict=False) if cell)
    words = {cell for i, cell in enumerate(row) if i in valued and not cells.is_gap_word(cell)}
    # One row of data may say "unknown" or "soon" for a number, but hardly something else for each of three.
    is_worded = n_echoes > (0 if words else 1) or len(words) > 2
    asks = 2 * sum(" " in cell and cell.endswith("?") for cell in row) >= len(row) > 1
    return is_worded or asks or any(map(_SURVEY_HEADING.fullmatch, row)) or _is_units(row, valued)


def _is_units(row: Row, valued: dict[int, list[str]]) -> bool:
    units = [cell for i, cell in enumerate(row) if i in valued and cell]
    others = [cell for i, cell in enumerate(row) if i not in valued]
    if not units or any(is_value(cell) or (cells.is_gap_word(cell) and not _UNIT.fullmatch(cell)) for cell in units):
        return False
    return all(map(_UNIT.fullmatch, others)) and (len(row) > 1 or bool(_UNIT.fullmatch(units[0])))
