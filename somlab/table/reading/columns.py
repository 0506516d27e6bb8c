"""Typing a table's columns. What one column leaves in doubt is settled by the others, and then by `like`."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from somlab.errors import InputError
from somlab.notes import Importance, Note
from somlab.table.names import require_columns
from somlab.table.reading import cells, dates, levels, numbers, ordered
from somlab.table.reading.cells import column_note
from somlab.table.reading.kinds import guess_kind, may_be_code
from somlab.table.reading.options import Options, Raw
from somlab.table.table import DATE_ORDERS, Table
from somlab.threads import map_ordered

_ROWS_WORTH_THREADS = 50_000  # polars works on one column with one thread, so long columns are read side by side
_HELD = {"number": "numbers", "date": "dates", "ordered": "answers on its scale"}
_MANY_STRAYS = 0.05  # past this share of a column, the cells that were dropped may have meant something


class _Typed(NamedTuple):
    values: pl.Series
    as_typed: pl.Series | None = None
    notes: tuple[Note | None, ...] = ()
    order: list[str] | None = None


def type_columns(raw: Raw, options: Options) -> Table:
    require_columns(options.kinds, raw.frame.columns, "a column with a kind")
    given = {**raw.kinds, **options.known_kinds, **options.kinds}
    kinds = {column.name: given.get(column.name) or guess_kind(column) for column in raw.frame}

    def read(column: pl.Series) -> _Typed | numbers.Numbers | dates.Dates:
        """A column in its final form, or as far as it can be read without the others."""
        kind = kinds[column.name]
        if kind not in ("number", "date"):
            words = _type_words(column, kind)
            is_open = kind == "category" and column.name not in given
            return _type_answers(column, words, kind, options) if kind == "ordered" or is_open else words
        if column.dtype.is_numeric() or column.dtype in (pl.Date, pl.Datetime, pl.Duration, pl.Boolean):
            return _adopt(column, kind, raw.has_types)
        text = cells.as_text(column)
        return dates.read_dates(text) if kind == "date" else numbers.read_numbers(text, options.decimal)

    results = map_ordered(read, raw.frame, threaded=raw.frame.height > _ROWS_WORTH_THREADS)
    number_cells = [result for result in results if isinstance(result, numbers.Numbers)]
    date_cells = [result for result in results if isinstance(result, dates.Dates)]

    file_mark = options.decimal or _commonest([raw.reading.decimal, *(n.mark for n in number_cells)])
    file_hint = _commonest(n.hint for n in number_cells)
    file_order = _commonest(d.fitting[0] for d in date_cells if len(d.fitting) == 1)
    typed, marks, orders = {}, [raw.reading.decimal], dict[str, str]()
    for column, result in zip(raw.frame, results, strict=True):
        name, doubt = column.name, None
        if isinstance(result, numbers.Numbers):
            mark, doubt = _settle_mark(name, result, file_mark, file_hint, raw.reading.separator, options)
            marks.append(mark)
            result = _type_numbers(cells.as_text(column), result, mark or ".")
        elif isinstance(result, dates.Dates):
            order, doubt = _settle_order(name, result, file_order, file_mark, options)
            orders |= {name: order} if order else {}
            result = _type_dates(cells.as_text(column), result, order or "ymd", is_doubtful=bool(doubt))
        if given.get(name) in _HELD:
            _require_some(column, result.values, kinds[name], least=1 if name in options.kinds else 5)
        if raw.has_types and column.dtype != pl.Object:
            result = result._replace(as_typed=None if result.values is column else column)
        typed[name] = result._replace(notes=(doubt, *result.notes))

    scales = {name: result.order for name, result in typed.items() if result.order is not None}
    return Table(
        pl.DataFrame([result.values.alias(name) for name, result in typed.items()]),
        kinds | dict.fromkeys(scales, "ordered"),
        raw.notes + [note for result in typed.values() for note in result.notes if note],
        replace(raw.reading, decimal=options.decimal or _commonest(marks), date_order=_commonest(orders.values())),
        as_typed={name: result.as_typed.alias(name) for name, result in typed.items() if result.as_typed is not None},
        date_orders=orders,
        orders=scales,
    )


def _commonest(choices: Iterable[str | None]) -> str | None:
    return next((choice for choice, _ in Counter(filter(None, choices)).most_common(1)), None)


def _require_some(column: pl.Series, values: pl.Series, kind: str, least: int) -> None:
    """Refuse a kind that would turn a whole column into gaps."""
    if values.count() == 0:
        text = cells.as_text(column)
        filled = text.filter(~cells.is_gap(text))
        if len(filled) >= least:
            raise InputError(
                f"{column.name} should hold {_HELD[kind]}, but has none: it begins {cells.excerpt(filled[0])}."
            )


def _settle_mark(
    name: str,
    read: numbers.Numbers,
    file_mark: str | None,
    file_hint: str | None,
    separator: str | None,
    options: Options,
) -> tuple[str | None, Note | None]:
    """A column's decimal mark, and a note if nothing could tell it."""
    if (mark := options.decimal or read.mark) or read.doubt is None:
        return mark, None
    if file_mark:
        return file_mark, None
    known = options.like.get("decimal")
    if known and separator == options.like.get("separator") and file_hint in (None, known):
        return known, None
    if separator == "," and ("," not in read.doubt or file_hint == "."):
        return ".", None
    # Semicolons are the separator of those who write decimal commas.
    is_european = separator == ";" and ("," in read.doubt or not known)
    mark = file_hint or ("," if is_european else "." if separator == "," else known or ".")
    value = float(numbers.take_apart(pl.Series([read.doubt])).plain[mark][0])
    wording = (
        "the file leaves in doubt whether {cells[0]} has decimals or thousands. "
        "It was read as {cells[1]}. If that is wrong, set the decimal mark to {other!r}."
    )
    quoted, other = (cells.excerpt(read.doubt), f"{value:.10g}"), numbers.OTHER_MARK[mark]
    return mark, column_note(name, "decimal mark", wording, Importance.GUESS, cells=quoted, other=other)


def _settle_order(
    name: str, read: dates.Dates, file_order: str | None, file_mark: str | None, options: Options
) -> tuple[str | None, Note | None]:
    """A column's date order, and a note if nothing could tell it."""
    if not read.fitting:
        return None, None
    if options.date_order or len(read.fitting) == 1:
        return options.date_order or read.fitting[0], None
    for order in (file_order, options.like.get("date_orders", {}).get(name), options.like.get("date_order")):
        if order in read.fitting:
            return order, None
    order = "dmy" if file_mark == "," and read.fitting[0] == "mdy" else read.fitting[0]
    other = next(other for other in read.fitting if other != order)
    wording = (
        "the file leaves in doubt the order of dates such as {cells}. "
        "They were read as {order}. If that is wrong, set the date order to {other}."
    )
    quoted, words = [cells.excerpt(read.example or "")], DATE_ORDERS[order]
    return order, column_note(name, "date order", wording, Importance.GUESS, cells=quoted, order=words, other=other)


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


def _type_numbers(text: pl.Series, read: numbers.Numbers, mark: str) -> _Typed:
    plain = read.plain[mark]
    values = read.values(mark)
    strays = _strays(text, values, "number")
    units = read.units
    percent = column_note(text.name, "units", "percentages were read as a spreadsheet holds them: 12% is 0.12.")
    mixed = column_note(
        text.name, "units", "it mixes {units}, and nothing was converted.", Importance.GUESS, units=units
    )
    as_typed = text if units else plain.zip_with(values.is_not_null(), text) if strays else None
    return _Typed(values, as_typed, (strays, percent if "%" in units else None, mixed if len(units) > 1 else None))


def _type_dates(text: pl.Series, read: dates.Dates, order: str, is_doubtful: bool) -> _Typed:
    values, counted = read.by_order[order], None
    if values.null_count() > text.null_count():
        plain = text.str.strip_chars().str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
        counted = dates.from_numbers(plain)
        values = values.cast(pl.Datetime("us")).fill_null(counted)
    strays = _strays(text, values, "date")
    zones = (
        column_note(text.name, "time zones", "times with an offset were converted to UTC.") if read.has_zones else None
    )
    is_changed = strays or zones or is_doubtful
    return _Typed(dates.narrow(values), text if is_changed else None, (strays, zones, _counted_note(text, counted)))


def _counted_note(source: pl.Series, values: pl.Series | None) -> Note | None:
    if values is None or values.count() == 0:
        return None
    row = values.is_not_null().arg_true()[0]
    quoted = [cells.as_text(source[row : row + 1])[0], f"{values[row]:%Y-%m-%d}"]
    return column_note(
        source.name, "dates", "numbers were read as dates: {cells[0]} is {cells[1]}.", Importance.GUESS, cells=quoted
    )


def _adopt(column: pl.Series, kind: str, has_types: bool) -> _Typed:
    """Numbers or dates from a column that is not text."""
    is_date = column.dtype in (pl.Date, pl.Datetime)
    if kind == "date" and is_date:
        return _Typed(dates.narrow(column))
    if kind == "date":
        values = dates.from_numbers(column)
        notes = (_counted_note(column, values), _strays(cells.as_text(column), values, "date"))
        return _Typed(dates.narrow(values), column, notes)
    if is_date:
        raise InputError(f"{column.name} should hold numbers, but holds dates.")
    if column.dtype == pl.Duration:
        note = column_note(column.name, "units", "lengths of time were read in days.")
        return _Typed(column.dt.total_microseconds() / 86_400e6, column, (note,))
    if column.dtype in (pl.Boolean, pl.Decimal, pl.Float16):
        return _Typed(column.cast(pl.Int64 if column.dtype == pl.Boolean else pl.Float64).fill_nan(None), column)
    values = numbers.finite(column)
    strays = None if values is column else _strays(cells.as_text(column), values, "number")
    return _Typed(values if has_types else numbers.narrow(values), column if strays else None, (strays,))


def _type_words(column: pl.Series, kind: str) -> _Typed:
    text, note = cells.as_text(column), None
    values = text if kind == "text" else levels.plain_codes(text, kind == "id")
    if kind in ("category", "ordered"):
        values, note = levels.merge_levels(values)
    else:
        values = levels.trim(values)
    if column.dtype == pl.String and (values is column or values.equals(column)):
        return _Typed(column, None, (note,))
    return _Typed(values, column if column.dtype == pl.Boolean else text, (note,))


def _type_answers(column: pl.Series, words: _Typed, kind: str, options: Options) -> _Typed:
    """A column of levels as ordered answers, if it has an order."""
    order = options.order_of(column.name) if kind == "ordered" else None
    if order is None and isinstance(column.dtype, pl.Enum):
        order = ordered.listed_order(column.dtype.categories)
    elif order is None and kind == "ordered":
        order = ordered.require_order(words.values)
    elif order is None and not may_be_code(column.name):
        order = ordered.guess_order(words.values)
    if order is None:
        return words
    values, notes = ordered.put_in_order(words.values, order, may_grow=column.name not in options.orders)
    as_typed = words.as_typed if values is words.values else cells.as_text(column)
    return _Typed(values, as_typed, (*words.notes, *notes), list(order))
