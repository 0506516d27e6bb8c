"""Typing a table's columns. What one column leaves in doubt is settled by the others, and then by `like`."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import polars as pl

from somlab.errors import InputError
from somlab.notes import Importance, Note
from somlab.table.names import require_columns
from somlab.table.reading import cells, dates, numbers, suffixes, values
from somlab.table.reading.cells import column_note
from somlab.table.reading.kinds import guess_kind, holds_durations, lists_choices, may_list_choices
from somlab.table.reading.options import Options, Raw
from somlab.table.reading.values import Typed
from somlab.table.table import DATE_ORDERS, Table
from somlab.threads import map_ordered

_ROWS_WORTH_THREADS = 50_000  # polars works on one column with one thread, so long columns are read side by side
_HELD = {"number": "numbers", "date": "dates", "ordered": "answers on its scale"}


def type_columns(raw: Raw, options: Options) -> Table:
    require_columns(options.kinds, raw.frame.columns, "a column with a kind")
    given = {**raw.kinds, **options.known_kinds, **options.kinds}
    kinds = {column.name: given.get(column.name) or guess_kind(column, options.decimal) for column in raw.frame}

    results = map_ordered(
        lambda column: _read_alone(column, kinds[column.name], raw, options),
        raw.frame,
        threaded=raw.frame.height > _ROWS_WORTH_THREADS,
    )
    number_cells = [result for result in results if isinstance(result, numbers.Numbers)]
    date_cells = [result for result in results if isinstance(result, dates.Dates)]

    file_mark = options.decimal or _commonest([raw.reading.decimal, *(n.mark for n in number_cells)])
    has_points = not options.decimal and (raw.reading.separator == "," or file_mark == ".")
    file_hint = _commonest(n.hint for n in number_cells)
    file_order = _commonest(d.fitting[0] for d in date_cells if len(d.fitting) == 1)
    typed, marks, orders = {}, [raw.reading.decimal], dict[str, str]()
    for column, result in zip(raw.frame, results, strict=True):
        name, doubt = column.name, None
        if isinstance(result, numbers.Numbers):
            mark, doubt = _settle_mark(name, result, file_mark, file_hint, raw.reading.separator, options)
            marks.append(mark)
            if years := _as_years(name, result, mark, options):
                (mark, doubt), result = years, result._replace(is_rewritten=True)
            if result.mark == "," and has_points and name not in given and may_list_choices(cells.as_text(column)):
                wording = "its commas were taken for decimal marks. If they separate choices, set its kind to category."
                doubt = column_note(name, "decimal mark", wording, Importance.GUESS)
            result = values.type_numbers(cells.as_text(column), result, mark or ".", not options.is_for_version_1)
        elif isinstance(result, dates.Dates):
            order, doubt = _settle_order(name, result, file_order, file_mark, options)
            orders |= {name: order} if order else {}
            result = values.type_dates(cells.as_text(column), result, order or "ymd", bool(doubt), raw.reading.epoch)
        if given.get(name) in _HELD:
            _require_some(column, result.values, kinds[name], least=1 if name in options.kinds else 5)
        if kinds[name] == "number" and name not in options.kinds:
            known = options.like.get("placeholders", {}).get(name, []) if name in given else None
            result = values.without_placeholders(result, known)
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
        units={name: result.unit for name, result in typed.items() if result.unit},
        placeholders={name: result.placeholders for name, result in typed.items() if result.placeholders},
        years=[name for name, result in typed.items() if kinds[name] == "number" and _holds_years(result.values)],
        declared_roles={name: role for name, role in raw.roles.items() if name in typed},
    )


def _read_alone(column: pl.Series, kind: str, raw: Raw, options: Options) -> Typed | numbers.Numbers | dates.Dates:
    """A column in its final form, or as far as it can be read without the others."""
    name = column.name
    is_guessed = name not in options.kinds and name not in options.known_kinds
    if kind not in ("number", "date"):
        words = values.type_words(column, kind, merge=not options.is_for_version_1)
        if kind == "category" and is_guessed and column.dtype == pl.String and lists_choices(column):
            wording = "its commas were taken to separate choices. If they are decimal marks, set its kind to number."
            return words._replace(notes=(column_note(name, "decimal mark", wording, Importance.GUESS),))
        may_have_order = kind == "ordered" or (kind == "category" and is_guessed)
        return values.type_answers(column, words, kind, options) if may_have_order else words
    if column.dtype.is_numeric() or column.dtype in (pl.Date, pl.Datetime, pl.Boolean):
        return values.type_native(column, kind, raw)
    text = column if column.dtype == pl.Duration and kind == "number" else cells.as_text(column)
    if kind == "date":
        return dates.read_dates(text, may_backdate=not options.is_for_version_1)
    unit = options.like.get("units", {}).get(name)
    if text.dtype == pl.Duration or holds_durations(text):
        return values.type_durations(text, unit)
    text = text if is_guessed else values.flags_as_digits(text)
    if options.is_for_version_1:
        return numbers.read_numbers(text, options.decimal)
    return suffixes.read_with_suffixes(text, options.decimal, not is_guessed, unit)


def _holds_years(column: pl.Series) -> bool:
    return column.dtype.is_integer() and numbers.are_years(column.head(cells.SAMPLE_ROWS))


def _commonest(choices: Iterable[str | None]) -> str | None:
    return next((choice for choice, _ in Counter(filter(None, choices)).most_common(1)), None)


def _require_some(column: pl.Series, read: pl.Series, kind: str, least: int) -> None:
    """Refuse a kind that would turn a whole column into gaps."""
    if read.count() == 0:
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
    """A column's decimal mark, and a note if nothing could tell it, or its own cells speak against it."""
    if (mark := options.decimal or read.mark) or read.doubt is None:
        return mark, None
    known = options.like.get("decimal")
    if file_mark and read.hint in (None, file_mark):
        mark = file_mark
    elif known and separator == options.like.get("separator") and file_hint in (None, known):
        mark = known
    elif separator == "," and ("," not in read.doubt or file_hint == "."):
        mark = "."
    if mark and read.hint in (None, mark):
        return mark, None
    # Semicolons are the separator of those who write decimal commas.
    is_european = separator == ";" and ("," in read.doubt or not known)
    mark = mark or read.hint or file_hint or ("," if is_european else "." if separator == "," else known or ".")
    return mark, _doubt_note(name, read.doubt, mark)


def _as_years(name: str, read: numbers.Numbers, mark: str | None, options: Options) -> tuple[str, Note | None] | None:
    """The mark for a column of years such as 1.970, if that is not the one it would get. It holds for no other."""
    is_known = name in options.like.get("years", ())
    if options.decimal or read.doubt is None or (name in options.known_kinds and not is_known):
        return None
    if (own := read.years_mark(is_known)) is None or own == mark:
        return None
    return own, None if is_known else _doubt_note(name, read.doubt, own)


def _doubt_note(name: str, cell: str, mark: str) -> Note:
    value = float(numbers.take_apart(pl.Series([cell])).plain[mark][0])
    wording = (
        "the file leaves in doubt whether {cells[0]} has decimals or thousands. "
        "It was read as {cells[1]}. If that is wrong, set the decimal mark to {other!r}."
    )
    quoted, other = (cells.excerpt(cell), f"{value:.10g}"), numbers.OTHER_MARK[mark]
    return column_note(name, "decimal mark", wording, Importance.GUESS, cells=quoted, other=other)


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
