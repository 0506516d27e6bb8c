"""Leaving out the rows that are not data: empty ones, repeats of the header, totals and footnotes."""

import re
from collections.abc import Sequence

import polars as pl

from somlab.notes import Note
from somlab.table.reading import numbers
from somlab.table.reading.layout import is_value, show_row, unique_names, valued_columns

_TOTAL = (
    r"(?i)^\s*(?:(?:grand |sub-?)?(?:totals?|sum|average|mean|summe|gesamt(?:summe|ergebnis)?|totaal|totale"
    r"|итого?|всего|общий итог)(?:\s*[:(].*| \w+:?)?|.+ total)\s*$"
)
_FOOTNOTE = re.compile(
    r"(?i)[#*©]+\s|```|\x1a|(?:source|notes?):|(?:generated|exported|printed|end of)\W|page \d|\(?\d+ (?:row|record)"
)
_CLOSING_ROWS = 10
_TOTALS = "a row of totals"


def trim(frame: pl.DataFrame, header: Sequence[str]) -> tuple[pl.DataFrame, list[Note]]:
    """The rows of data under their names, and notes on all that was left out."""
    is_blank = _rows_where(frame, [""] * frame.width)
    is_repeat = _rows_where(frame, header) & ~is_blank & (frame.width > 1)
    is_data = ~(is_blank | is_repeat)
    positions = is_data.arg_true()
    if len(positions) < frame.height:
        frame = frame.filter(is_data)

    notes: list[Note] = []
    while frame.height > 1 and len(notes) < _CLOSING_ROWS:
        what = _closing_row(frame, is_apart=is_blank[positions[frame.height - 1] - 1])
        if what is None:
            break
        row = (show_row(frame.row(-1)),)
        notes.append(
            Note("left out", "Left out {what} below the table: {cells}.", count=1, cells=row, details={"what": what})
        )
        frame = frame.head(-1)
    end = positions[frame.height - 1] if frame.height else 0
    counts = {"empty row": is_blank.head(end).sum(), "repeated header row": is_repeat.sum()}
    if any(note.details["what"] == _TOTALS for note in notes) and (is_subtotal := _is_labelled_total(frame)).sum() > 1:
        frame, counts["subtotal"] = frame.filter(~is_subtotal), is_subtotal.sum()
    notes += [Note("left out", f"Left out {{count:{what}}}.", count=int(n)) for what, n in counts.items() if n]
    return _name_columns(frame, header, notes)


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


def _closing_row(frame: pl.DataFrame, is_apart: bool) -> str | None:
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
    if not words:
        lacks_label = any(i == 0 or i not in valued for i in gaps)
        return _TOTALS if lacks_label and frame.height > 3 and all(_adding_up(frame, amounts)) else None
    if not any(re.match(_TOTAL, cell) for cell in words.values()):
        return None
    # A customer may be called Total, but then its row is filled like the others.
    is_bare = len(words) == 1 and any(i not in valued and all(row[i] for row in above) for i in gaps)
    is_mean = any(cell.lower().startswith(("average", "mean")) for cell in words.values())
    return _TOTALS if displaces_value or is_bare or any(_adding_up(frame, amounts, is_mean)) else None


def _is_labelled_total(frame: pl.DataFrame) -> pl.Series:
    labels = [column.str.contains(_TOTAL).fill_null(False) for column in frame[:, :3] if column.dtype == pl.String]
    return pl.select(pl.any_horizontal(pl.repeat(False, frame.height), *labels)).to_series()


def _adding_up(frame: pl.DataFrame, positions: list[int], is_mean: bool = False) -> list[bool]:
    """For some of these columns, whether the last cell is the sum (or mean) of the others, but for rounding."""
    is_summed = ~_is_labelled_total(frame.head(-1))
    results = []
    for column in map(frame.to_series, positions[:8]):
        readings = numbers.read_numbers(column).plain.values() if column.dtype == pl.String else [column]
        fits = False
        for values in (reading.cast(pl.Float64, strict=False) for reading in readings):
            stated, parts = values[-1], values.head(-1).filter(is_summed)
            if stated and parts.count():
                total = float(parts.sum())
                fits = fits or abs(stated * (parts.count() if is_mean else 1) - total) <= 1e-3 * abs(total)
        results.append(fits)
    return results
