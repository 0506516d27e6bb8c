"""Finding the table among a file's rows: its header, and the titles, units, totals and footnotes around it."""

import re
import statistics
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import polars as pl

from somlab import phrases
from somlab.errors import InputError
from somlab.table.reading import cells, numbers
from somlab.table.reading.options import Options

HEAD_ROWS = 100
_VALUE = re.compile(r"[-+−(]?\W?[-(]?[.,]?\d[\d\s.,'’]*(?:[eE][-+]?\d+)?\)?\s?[^\w\s]?\)?")
_DATE = re.compile(r"(?:\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d\d?[- ][^\W\d]{3,9}[- ]\d{2,4})(?:[ T]\d.*)?")
_GAP = re.compile(r"(?i)|[-–—?.]+|#?n/?a|nan|null|none")
_UNIT = re.compile(r"|[-–—=]+|[(\[].*[)\]]")
_YEAR = re.compile(r"(?:19|20)\d\d")
_TOTAL = re.compile(
    r"(?i)(?:grand |sub)?(?:totals?|sum|average|mean|summe|gesamt(?:summe|ergebnis)?|totaal|totale|итого?|всего"
    r"|общий итог)(?:\s*[:(].*| \w+:?)?"
)
_FOOTNOTE = re.compile(
    r"(?i)[#*`©\x1a]|(?:source|notes?|generated|exported|printed|page|end of)\b|\(?\d+ (?:rows?|records?)"
)

Row = Sequence[str]


class Layout(NamedTuple):
    header: int | None  # the position of the row of names
    start: int  # that of the first row of data
    notes: list[str]


def is_value(cell: str) -> bool:
    """Whether a cell looks like a number or a date."""
    return bool(_VALUE.fullmatch(cell) or _DATE.fullmatch(cell))


def name_key(name: str) -> str:
    """What `Customer Id` and `customer_id` share."""
    return re.sub(r"[\s_.-]", "", unicodedata.normalize("NFKC", name).casefold())


def unique_names(header: Iterable[str]) -> list[str]:
    """A blank name becomes c1, c2, ... by position, and a repeated one gets _2, _3, ..."""
    wanted = [name or f"c{position}" for position, name in enumerate(header, 1)]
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
    valued = _valued_columns(body[len(body) // 4 + 1 :] or body)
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
    if above := [_show(row) for row in rows[:first] if any(row)]:
        notes.append(f"Left out above the table: {phrases.listing(above, 3)}.")
    if header is None:
        told = options.header_row == 0 or not options.like.get("has_header", True)
        return Layout(
            None, first, notes + ["The file has no header, so its columns are named c1, c2 and so on."] * (not told)
        )
    if header + 2 < len(rows) and _is_units(rows[header + 1], valued):
        return Layout(
            header, header + 2, [*notes, f"Left out a row of units below the header: {_show(rows[header + 1])}."]
        )
    return Layout(header, header + 1, notes)


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _show(row: Iterable[object]) -> str:
    return cells.excerpt(", ".join(str(cell).strip() for cell in row if cell not in (None, "")))


def _valued_columns(body: Sequence[Row]) -> dict[int, list[str]]:
    """The columns that hold numbers or dates, each with some of them."""
    columns: dict[int, list[str]] = {}
    for row in body[:20]:
        for position, cell in enumerate(row):
            if not _GAP.fullmatch(cell):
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
    above = {i: cell for i, cell in enumerate(row) if i in valued and not _GAP.fullmatch(cell)}
    values = [cell for i, cell in above.items() if _continues(cell, valued[i])]
    if len(values) <= len(above) / 2:
        return bool(above)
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


def _is_units(row: Row, valued: dict[int, list[str]]) -> bool:
    units = [cell for i, cell in enumerate(row) if i in valued and cell]
    others = [cell for i, cell in enumerate(row) if i not in valued]
    if not units or any(is_value(cell) or (_GAP.fullmatch(cell) and not _UNIT.fullmatch(cell)) for cell in units):
        return False
    return all(map(_UNIT.fullmatch, others)) and (len(row) > 1 or bool(_UNIT.fullmatch(units[0])))


def trim(frame: pl.DataFrame, header: Sequence[str]) -> tuple[pl.DataFrame, list[str]]:
    """Name the columns, and leave out what is not data: empty rows, repeats of the header, totals and footnotes."""
    notes = []
    is_blank = _rows_where(frame, [""] * frame.width)
    n_kept = n_rows = 0 if is_blank.all() else (~is_blank).arg_true()[-1] + 1
    for _ in range(10):
        what = _closing_row(frame.head(n_kept), is_blank) if n_kept > 1 else None
        if not what:
            break
        notes.append(f"Left out {what} below the table: {_show(frame.row(n_kept - 1))}.")
        filled_above = (~is_blank.head(n_kept - 1)).arg_true()
        n_kept = filled_above[-1] + 1 if len(filled_above) else 0
    frame, is_blank = frame.head(min(n_kept, n_rows)), is_blank.head(n_kept)
    is_repeat = _rows_where(frame, header) & ~is_blank if frame.width > 1 else is_blank & False
    for rows, what in ((is_blank, "empty row"), (is_repeat, "repeated header row")):
        if rows.any():
            notes.append(f"Left out {phrases.count(int(rows.sum()), what)}.")
    if (is_blank | is_repeat).any():
        frame = frame.filter(~(is_blank | is_repeat))

    is_used = [bool(name) or not _is_cell(column, "").all() for name, column in zip(header, frame, strict=True)]
    frame = frame[:, [position for position, used in enumerate(is_used) if used]]
    header = [name for name, used in zip(header, is_used, strict=True) if used]
    frame.columns = unique_names(header)
    if renamed := [new for old, new in zip(header, frame.columns, strict=True) if old != new and any(header)]:
        notes.append(f"Columns with no name, or with that of another, became {phrases.listing(renamed)}.")
    return frame, notes


def _is_cell(column: pl.Series, text: str) -> pl.Series:
    if column.dtype == pl.String:
        return column.str.strip_chars().fill_null("") == text
    return column.is_null() & (text == "")


def _rows_where(frame: pl.DataFrame, row: Sequence[str]) -> pl.Series:
    """The rows that have just these cells. Typed columns come first: they rule out most rows for nothing."""
    found = pl.repeat(True, frame.height, eager=True)
    for column, text in sorted(zip(frame, row, strict=True), key=lambda pair: pair[0].dtype == pl.String):
        found &= _is_cell(column, text)
        if not found.any():
            break
    return found


def _closing_row(frame: pl.DataFrame, is_blank: pl.Series) -> str | None:
    """What the last row is, if it is not data."""
    last = {name: str(cell).strip() for name, cell in frame.row(-1, named=True).items() if cell is not None}
    last = {name: cell for name, cell in last.items() if cell}
    words = {name: cell for name, cell in last.items() if not is_value(cell)}
    is_total = any(map(_TOTAL.fullmatch, words.values()))
    if (words and not is_total and len(last) > 1) or (not words and len(last) == frame.width):
        return None
    above = frame.head(-1).filter(~is_blank.head(frame.height - 1)) if is_blank.any() else frame.head(-1)
    valued = _valued_columns(
        [["" if cell is None else str(cell).strip() for cell in row] for row in above.tail(20).rows()]
    )
    in_values = any(frame.get_column_index(name) in valued for name in words)
    if len(last) == 1 and words:
        (cell,) = words.values()
        is_set_apart = frame.width > 1 and (is_blank[frame.height - 2] or (in_values and " " in cell))
        return (
            "a note"
            if is_set_apart
            or (_FOOTNOTE.match(cell) and not cell[1:].isdecimal() and (frame.width > 1 or cell == "```"))
            else None
        )
    amounts = [name for name in last if name not in words]
    adds_up = [_adds_up(above[name], frame[name].tail(1)) for name in amounts[:20]]
    if not words:
        lacks_labels = any(i not in valued or i == 0 for i, name in enumerate(frame.columns) if name not in last)
        return "a row of totals" if lacks_labels and above.height > 2 and all(adds_up) else None
    # A customer may be called Total, but then its row is filled like the others.
    is_bare = len(words) == 1 and (in_values or frame.width - len(valued) > 1)
    return "a row of totals" if any(adds_up) or (is_bare and len(last) < frame.width) or in_values else None


def _adds_up(column: pl.Series, last: pl.Series) -> bool:
    """Whether the last cell is the sum or the mean of the column, as far as it was rounded."""
    both = pl.concat([column, last])
    readings = numbers.read_numbers(both).plain.values() if both.dtype == pl.String else [both]
    for reading in readings:
        values = reading.cast(pl.Float64, strict=False)
        total, n, stated = float(values.head(-1).sum()), values.head(-1).count(), values[-1]
        if (
            stated
            and n
            and (abs(stated - total) <= 1e-3 * abs(total) or (n > 2 and abs(stated * n - total) <= 1e-3 * abs(total)))
        ):
            return True
    return False
