"""Leaving out the rows that are not data: empty ones, repeats of the header, totals and footnotes."""

import re
from collections.abc import Sequence

import polars as pl

from somlab.notes import Importance, Note
from somlab.table.reading import totals
from somlab.table.reading.layout import is_value, show_row, unique_names, valued_columns

_FOOTNOTE = re.compile(
    r"(?i)[-+=]{3}"
    r"|[#*©]+\s|```|\x1a|(?:source|notes?):|(?:generated|exported|printed|end of)\W|page \d|\(?\d+ (?:row|record)"
)
_CLOSING_ROWS = 10  # more odd rows than this at the end are data, and no footnotes
_TERMS_PAST_CHANCE = 10  # a row as full as the others may be the sum of fewer amounts by chance
_TOTALS = "a row of totals"


def trim_table(frame: pl.DataFrame, header: Sequence[str]) -> tuple[pl.DataFrame, list[Note]]:
    """The rows of data under their names, and notes on all that was left out."""
    is_blank = _rows_where(frame, [""] * frame.width)
    is_repeat = _rows_where(frame, header) & ~is_blank & (frame.width > 1)
    is_data = ~(is_blank | is_repeat)
    positions = is_data.arg_true()
    if len(positions) < frame.height:
        frame = frame.filter(is_data)

    notes: list[Note] = []
    if frame.height > 3 and totals.begins_with_total(frame):
        wording = "Left out a row of totals above the table: {cells}."
        notes.append(Note("left out", wording, count=1, cells=(show_row(frame.row(0)),)))
        frame, positions = frame[1:], positions[1:]
    is_total = totals.find_totals(frame)
    while frame.height > 1 and len(notes) < _CLOSING_ROWS:
        last = frame.height - 1
        what = _TOTALS if is_total[last] else _closing_row(frame, is_total, is_apart=is_blank[positions[last] - 1])
        if what is None:
            break
        wording, quoted = "Left out {what} below the table: {cells}.", (show_row(frame.row(-1)),)
        importance = Importance.GUESS if what == _TOTALS and not is_total[last] else Importance.DETAIL
        notes.append(Note("left out", wording, None, 1, importance, quoted, {"what": what}))
        frame, is_total = frame.head(-1), is_total.head(-1)
    end = positions[frame.height - 1] if frame.height else 0
    counts = {"empty row": is_blank.head(end).sum(), "repeated header row": is_repeat.sum(), "subtotal": is_total.sum()}
    notes += [Note("left out", f"Left out {{count:{what}}}.", count=int(n)) for what, n in counts.items() if n]
    return _name_columns(frame.filter(~is_total) if is_total.any() else frame, header, notes)


def _name_columns(frame: pl.DataFrame, header: Sequence[str], notes: list[Note]) -> tuple[pl.DataFrame, list[Note]]:
    used = [i for i, name in enumerate(header) if name or not _is_cell(frame.to_series(i), "").all()]
    frame, header = frame[:, used], [header[i] for i in used]
    # pandas and R write their labels of rows under no name.
    has_labels = any(header) and not header[0] and not frame.to_series().is_duplicated().any()
    frame.columns = unique_names(["row_id", *header[1:]] if has_labels else header)
    if renamed := [new for old, new in zip(header, frame.columns, strict=True) if old != new and any(header)]:
        wording = "Columns without a usable name of their own became {names}."
        notes = [*notes, Note("names", wording, details={"names": renamed})]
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


def _closing_row(frame: pl.DataFrame, is_total: pl.Series, is_apart: bool) -> str | None:
    """What the last row is, if it is not data. It `is_apart` if an empty row lies above it."""
    *above, last = [["" if cell is None else str(cell).strip() for cell in row] for row in frame.tail(21).rows()]
    valued = valued_columns(above)
    words = {i: cell for i, cell in enumerate(last) if cell and not is_value(cell)}
    amounts = [i for i, cell in enumerate(last) if cell and i not in words]
    gaps = [i for i, cell in enumerate(last) if not cell]
    displaces_value = any(i in valued for i in words)

    if len(words) == 1 and not amounts:
        (cell,) = words.values()
        is_note = is_apart or (displaces_value and 0 in words and " " in cell) or _FOOTNOTE.match(cell)
        return "a note" if (is_note and gaps) or cell == "```" else None
    # Whatever its label and language, a row that is the sum of the others in all its amounts is their total.
    least_terms = 3 if any(i == 0 or i not in valued for i in gaps) else _TERMS_PAST_CHANCE
    if len(words) <= 1 and totals.last_row_adds_up(frame.filter(~is_total), amounts, least_terms):
        return _TOTALS
    labels = [i for i, cell in words.items() if re.match(totals.LABEL, cell)]
    if not labels or any((frame[:, i].filter(~is_total).head(-1) == frame[-1, i]).sum() > 1 for i in labels):
        return None  # a label that rows of data have too is a level, such as the rating Average
    # A customer may be called Total, but then its row is filled like the others.
    is_bare = len(words) == 1 and any(i not in valued and all(row[i] for row in above) for i in gaps)
    return _TOTALS if displaces_value or is_bare else None
