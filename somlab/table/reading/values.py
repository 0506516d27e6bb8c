"""One column of cells as values of its kind, with notes on all that this changes."""

from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from somlab.errors import InputError
from somlab.notes import Importance, Note
from somlab.table.reading import cells, dates, durations, levels, numbers, ordered
from somlab.table.reading.cells import column_note
from somlab.table.reading.kinds import may_be_code
from somlab.table.reading.options import Options, Raw
from somlab.table.reading.placeholders import find_placeholders

_MANY_STRAYS = 0.05  # past this share of a column, the cells that were dropped may have meant something


class Typed(NamedTuple):
    values: pl.Series
    as_typed: pl.Series | None = None
    notes: tuple[Note | None, ...] = ()
    order: list[str] | None = None
    unit: str | None = None
    placeholders: list[float] | None = None


def _strays(text: pl.Series, values: pl.Series, kind: str) -> Note | None:
    """A note on the cells that hold something, but not a value."""
    if values.null_count() == text.null_count():
        return None
    rows = (values.is_null() & text.is_not_null()).arg_true()
    rows = rows.filter(~cells.is_gap(text[rows]))
    if rows.is_empty():
        return None
    what = "is not a {kind}, and counts as a gap" if len(rows) == 1 else "are not {kind}s, and count as gaps"
    importance = Importance.GUESS if len(rows) > _MANY_STRAYS * len(text) else Importance.DETAIL
    wording, quoted = "{count:cell} " + what + ": {cells}.", cells.quote_rows(text, rows)
    return column_note(text.name, "stray cells", wording, importance, len(rows), quoted, kind=kind)


def type_numbers(text: pl.Series, read: numbers.Numbers, mark: str, mend_percents: bool = True) -> Typed:
    plain = read.plain[mark]
    values = read.values(mark)
    units, notes = read.units, [_strays(text, values, "number")]
    as_typed = text if units or read.is_rewritten else plain.zip_with(values.is_not_null(), text) if notes[0] else None
    if len(units) > 1:
        wording = "it mixes {units}, and nothing was converted."
        notes.append(column_note(text.name, "units", wording, Importance.ALARM, units=units))
    elif units == ["%"]:
        notes.append(column_note(text.name, "units", "percentages were read as a spreadsheet holds them: 12% is 0.12."))
        # A spreadsheet that lost a cell's format shows 0.15, and a person who left out the sign writes 15.
        is_bare = ((values.abs() > 1) & ~text.str.contains("[%％]")).fill_null(False)
        if mend_percents and is_bare.any():
            values = (values / 100).zip_with(is_bare, values.cast(pl.Float64))
            wording, quoted = (
                "{count:number} without the sign counted as per cent too: {cells}.",
                cells.quote_rows(text, is_bare.arg_true()),
            )
            notes.append(column_note(text.name, "units", wording, Importance.GUESS, int(is_bare.sum()), quoted))
    return Typed(values.alias(text.name), as_typed, tuple(notes), unit=units[0] if len(units) == 1 else None)


def flags_as_digits(text: pl.Series) -> pl.Series:
    """A column of 0 and 1 may have been saved again as true and false."""
    some = cells.sample(text)
    if 2 * some.str.contains(r"(?i)^(?:true|false)$").sum() <= len(some):
        return text
    return text.str.replace(r"(?i)^true$", "1").str.replace(r"(?i)^false$", "0")


def type_durations(text: pl.Series, unit: str | None) -> Typed:
    values, unit = durations.read_durations(text, unit)
    if text.dtype == pl.String:  # a bare number is in the column's unit
        values = values.fill_null(text.str.extract(r"^\s*([0-9]+(?:\.[0-9]+)?)\s*$").cast(pl.Float64))
    note = column_note(text.name, "units", "times were read in {unit}.", unit=unit)
    strays = _strays(text, values, "number") if text.dtype == pl.String else None
    return Typed(numbers.narrow(values), text, (strays, note), unit=unit)


def without_placeholders(typed: Typed, known: list[float] | None) -> Typed:
    """Make gaps of the `known` placeholders, or if that is None, of those that the values show."""
    values = typed.values
    is_money = typed.unit is not None and not numbers.is_measure(typed.unit)
    found = find_placeholders(values, is_money) if known is None else known
    if not found or not (is_placeholder := values.cast(pl.Float64).is_in(found).fill_null(False)).any():
        return typed._replace(placeholders=found)
    wording = (
        "a placeholder ({found}) was read as a gap in {count:row}. "
        "If it is a true value, set the column's kind to number."
    )
    importance = Importance.GUESS if known is None else Importance.DETAIL
    shown = [f"{value:.15g}" for value in found]
    note = column_note(values.name, "placeholders", wording, importance, int(is_placeholder.sum()), found=shown)
    as_typed = values if typed.as_typed is None else typed.as_typed
    return Typed(values.set(is_placeholder, None), as_typed, (*typed.notes, note), None, typed.unit, found)


def type_dates(text: pl.Series, read: dates.Dates, order: str, is_doubtful: bool, epoch: int | None) -> Typed:
    values, counted = read.by_order[order], None
    if values.null_count() > text.null_count():
        plain = text.str.strip_chars().str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        counted = dates.from_numbers(plain, epoch=epoch)
        values = values.cast(pl.Datetime("us")).fill_null(counted)
    strays = _strays(text, values, "date")
    zones = (
        column_note(text.name, "time zones", "times with an offset were converted to UTC.") if read.has_zones else None
    )
    wording = "years of two digits were read as past, so {cells} is in the last century."
    century = read.backdated and column_note(
        text.name, "dates", wording, Importance.GUESS, cells=[cells.excerpt(read.backdated)]
    )
    as_typed = text if strays or zones or is_doubtful or century else None
    return Typed(dates.narrow(values), as_typed, (strays, zones, century or None, _counted_note(text, counted)))


def _counted_note(source: pl.Series, values: pl.Series | None) -> Note | None:
    if values is None or values.count() == 0:
        return None
    row = values.is_not_null().arg_true()[0]
    quoted = [cells.as_text(source[row : row + 1])[0], f"{values[row]:%Y-%m-%d}"]
    return column_note(
        source.name, "dates", "numbers were read as dates: {cells[0]} is {cells[1]}.", Importance.GUESS, cells=quoted
    )


def type_native(column: pl.Series, kind: str, raw: Raw) -> Typed:
    """Numbers or dates from a column that is not text."""
    is_date = column.dtype in (pl.Date, pl.Datetime)
    if kind == "date" and is_date:
        return Typed(dates.narrow(column))
    if kind == "date":
        values = dates.from_numbers(column, epoch=raw.reading.epoch)
        notes = (_counted_note(column, values), _strays(cells.as_text(column), values, "date"))
        return Typed(dates.narrow(values), column, notes)
    if is_date:
        raise InputError(f"{column.name} should hold numbers, but holds dates.")
    if column.dtype in (pl.Boolean, pl.Decimal, pl.Float16):
        return Typed(column.cast(pl.Int64 if column.dtype == pl.Boolean else pl.Float64).fill_nan(None), column)
    values = numbers.finite(column)
    strays = None if values is column else _strays(cells.as_text(column), values, "number")
    return Typed(values if raw.has_types else numbers.narrow(values), column if strays else None, (strays,))


def type_words(column: pl.Series, kind: str, merge: bool = True) -> Typed:
    text, note = cells.as_text(column), None
    values = text if kind == "text" else levels.plain_codes(text, kind == "id")
    if merge and kind in ("category", "ordered"):
        values, note = levels.merge_levels(values)
    else:
        values = levels.trim_spaces(values)
    if column.dtype == pl.String and (values is column or values.equals(column)):
        return Typed(column, None, (note,))
    return Typed(values, column if column.dtype == pl.Boolean else text, (note,))


def type_answers(column: pl.Series, words: Typed, kind: str, options: Options) -> Typed:
    """A column of levels as ordered answers, if it has an order."""
    order: Sequence[str] | None
    if kind == "ordered":
        listed = column.dtype.categories if isinstance(column.dtype, pl.Enum) else None
        order = options.order_of(column.name) or ordered.require_order(words.values, listed)
    else:
        order = None if may_be_code(column.name) else ordered.guess_order(words.values)
    if order is None:
        return words
    values, notes = ordered.put_in_order(words.values, order, may_grow=column.name not in options.orders)
    as_typed = words.as_typed if values is words.values else cells.as_text(column)
    return Typed(values, as_typed, (*words.notes, *notes), list(order))
