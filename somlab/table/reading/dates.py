"""Dates and times as people write them, in one order a column."""

import re
from datetime import datetime
from typing import NamedTuple

import polars as pl

_MONTHS = (
    "jan jän ene gen янв",
    "feb fév fev фев",
    "mar mär mrz мар",
    "apr avr abr апр",
    "may mai mag май мая",
    "jun juin giu июн",
    "jul juil lug июл",
    "aug aoû ago авг",
    "sep set сен",
    "oct okt ott out окт",
    "nov ноя",
    "dec dez déc dic дек",
)
_MONTH_NUMBERS = {stem: number for number, stems in enumerate(_MONTHS, 1) for stem in stems.split()}
_MONTH_STEM = "|".join(_MONTH_NUMBERS)
_PART = rf"\d{{1,4}}|(?:{_MONTH_STEM})\p{{L}}{{0,7}}"
_BETWEEN = r"(?:st|nd|rd|th)?(?:[-/ ]|[.,] ?)"
_WRITTEN_DAY = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"(?<a>{_PART})(?<between>{_BETWEEN})(?<b>{_PART})(?:{_BETWEEN}(?<c>{_PART}))?[.,]?$"
)
_WRITTEN_TIME = (
    r"^(?:t?(?<hour>[01]?\d|2[0-3]):(?<minute>[0-5]\d)(?::(?<second>[0-5]\d(?:\.\d+)?))? ?(?<half>[ap]m)?"
    r" ?(?:z|utc|gmt)?(?:(?<zone_sign>[+-])(?<zone_hours>\d\d):?(?<zone_minutes>\d\d)?)?)$"
)
_ORDERS = ("dmy", "mdy", "ymd")
_FIRST_YEAR = 1940  # of the hundred that two digits can mean, unless the column is of the past
_BIRTH = re.compile(r"(?i)birth|born|dob\b|geb|naci|naiss|рожд")
_ISO_FORMATS = {
    "%Y-%m-%d": pl.Date(),
    "%Y-%m-%d %H:%M:%S": pl.Datetime("us"),
    "%Y-%m-%dT%H:%M:%S%.f": pl.Datetime("us"),
}
_FIRST_SERIAL = 10_000  # a day in 1927: anything less is more likely a year or a count
_DAY = 86_400_000_000  # microseconds


class Dates(NamedTuple):
    """A column of text as dates, null where a cell is none."""

    by_order: dict[str, pl.Series]  # alike in all orders where the year comes first or the month is named
    fitting: tuple[str, ...]  # the orders that the values allow, the likeliest first; none if the order is no matter
    example: str | None = None  # a cell that depends on the order
    has_zones: bool = False
    backdated: str | None = None  # a cell whose two-digit year went to the last century, for lying in the future


def read_dates(text: pl.Series, may_backdate: bool = True) -> Dates:
    for pattern, dtype in _ISO_FORMATS.items():
        head = text.drop_nulls().head(100)
        if head.str.contains(r"^\d{4}-").all() and not head.str.strptime(dtype, pattern, strict=False).has_nulls():
            values = text.str.strptime(dtype, pattern, strict=False)
            if values.null_count() == text.null_count() and (values.dt.year() >= 1000).all():
                return Dates(dict.fromkeys(_ORDERS, values), ())

    # Days and times of day each repeat far more than the two together, so each distinct one is read once.
    cell, cut = pl.col("cell"), pl.col("cell").str.find(r"[T ]\d\d?:")
    rows = text.to_frame("cell").select(
        text=cell.str.slice(0, cut.fill_null(100)), clock=pl.when(cut >= 0).then(cell.str.slice(cut))
    )
    days, times = _read_days(rows["text"].unique(maintain_order=True)), _read_times(rows["clock"].unique())
    days, backdated = _backdate(days, bool(_BIRTH.search(text.name))) if may_backdate else (days, None)
    rows = rows.join(days, on="text", how="left", maintain_order="left")
    rows = rows.join(times, on="clock", how="left", maintain_order="left", nulls_equal=True)
    by_order = {order: rows[order] + rows["time"] for order in _ORDERS}
    has_zones = bool(times["has_zone"].any())
    open_cells = days.filter("is_open", pl.coalesce(_ORDERS).is_not_null())
    if open_cells.is_empty():
        return Dates(by_order, (), None, has_zones, backdated)
    fitting = _fitting_orders(open_cells)
    differing = open_cells.filter(pl.col(fitting[0]) != pl.col(fitting[-1]))
    example = (differing if len(differing) else open_cells)["text"][0].strip()
    return Dates(by_order, fitting if len(differing) else fitting[:1], example, has_zones, backdated)


def _backdate(days: pl.DataFrame, is_birth: bool) -> tuple[pl.DataFrame, str | None]:
    """In a column that reaches back before 1970, as births do, the year 31 is 1931 and not 2031."""
    is_short = ~days["text"].str.contains(r"\d{4}")
    likeliest = max((days[order] for order in _ORDERS), key=pl.Series.count)
    if not is_birth and not (is_short & (likeliest.dt.year() < 1970)).any():
        return days, None
    future = {order: is_short & (days[order] > datetime.now()) for order in _ORDERS}
    moved = [
        days[order].dt.offset_by("-100y").zip_with(future[order].fill_null(False), days[order]) for order in _ORDERS
    ]
    return days.with_columns(moved), next(iter(days["text"].filter(future[likeliest.name])), None)


def _fitting_orders(cells: pl.DataFrame) -> tuple[str, ...]:
    read = {order: cells[order].count() for order in _ORDERS}
    orders = [order for order, n in read.items() if n == max(read.values())]
    if "ymd" in orders and len(orders) > 1:
        # Days taken for years spread over decades. A short year seldom comes first, so it takes that sign.
        span = {order: cells.select(pl.col(order).max() - pl.col(order).min()).item() for order in orders}
        is_year_first = len(cells) >= 5 and all(3 * span["ymd"] < span[order] for order in orders[:-1])
        orders = ["ymd", *orders[:-1]] if is_year_first else orders[:-1]
    if orders == ["dmy", "mdy"]:
        monthly = [order for order in orders if len(cells) > 3 and (cells[order].dt.day() == 1).all()]
        is_american = cells["text"].str.contains("/", literal=True).all()
        orders.sort(key=lambda order: (order not in monthly, (order == "mdy") != is_american))
    return tuple(orders)


def _parts(text: pl.Series, pattern: str) -> pl.LazyFrame:
    tidy = pl.first().str.normalize("NFKC").str.strip_chars().str.to_lowercase()
    return text.to_frame().lazy().select(pl.first(), tidy.str.extract_groups(pattern).struct.unnest())


def _read_days(text: pl.Series) -> pl.DataFrame:
    """Each cell's date in the three orders, and whether the order matters to it."""
    a, b, c = (pl.col(part) for part in "abc")
    named_a, named_b = (part.str.contains(r"^\D") for part in (a, b))
    long_a = ~named_a & (a.str.len_bytes() == 4)
    first = pl.lit("1")
    settled = (
        # 2024-03 is a month, but 2024.03 is a number.
        pl.when(c.is_null() & long_a & (named_b | (pl.col("between").is_in(["-", "/"]) & (b.str.len_bytes() == 2))))
        .then(_date(a, b, first))
        .when(c.is_null() & (b.str.len_bytes() == 4) & (named_a | (pl.col("between") == "/")))
        .then(_date(b, a, first))
        .when(long_a)
        .then(_date(a, b, c))
        .when(named_a)
        .then(_date(c, a, b))
        .when(named_b)
        .then(_date(c, b, a))
    )
    is_open = c.is_not_null() & ~(long_a | named_a | named_b) & (pl.col("between") != " ")
    open_orders = {"dmy": _date(c, b, a), "mdy": _date(c, a, b), "ymd": _date(a, b, c)}
    by_order = {
        order: pl.when(is_open).then(day).otherwise("settled").cast(pl.Datetime("us"))
        for order, day in open_orders.items()
    }
    return (
        _parts(text, _WRITTEN_DAY).with_columns(settled=settled).select("text", is_open=is_open, **by_order).collect()
    )


def _date(year: pl.Expr, month: pl.Expr, day: pl.Expr) -> pl.Expr:
    number = year.cast(pl.Int32, strict=False)
    full_year = (
        pl.when(year.str.len_bytes() == 2)
        .then((number - _FIRST_YEAR) % 100 + _FIRST_YEAR)
        .when(number >= 1000)
        .then(number)
    )
    named = month.str.extract(f"^({_MONTH_STEM})").replace_strict(_MONTH_NUMBERS, default=None).cast(pl.String)
    return pl.concat_str(full_year, pl.coalesce(named, month), day, separator="-").str.to_date("%Y-%m-%d", strict=False)


def _read_times(clock: pl.Series) -> pl.DataFrame:
    """Each time of day, in UTC if it names an offset. No time at all is midnight."""
    hour, minute, second, zone_hours, zone_minutes = (
        pl.col(part).cast(pl.Float64, strict=False).fill_null(0)
        for part in ("hour", "minute", "second", "zone_hours", "zone_minutes")
    )
    hour = pl.when(pl.col("half").is_null()).then(hour).otherwise(hour % 12 + 12 * (pl.col("half") == "pm"))
    offset = (60 * zone_hours + zone_minutes) * pl.when(pl.col("zone_sign") == "-").then(-1).otherwise(1)
    time = ((60 * (60 * hour + minute - offset) + second) * 1e6).round().cast(pl.Int64).cast(pl.Duration("us"))
    is_read = pl.col("hour").is_not_null() | pl.col("clock").is_null()
    has_zone = pl.col("zone_sign").is_not_null()
    return _parts(clock, _WRITTEN_TIME).select("clock", time=pl.when(is_read).then(time), has_zone=has_zone).collect()


def from_numbers(values: pl.Series, last_serial: int = 99_999, epoch: int | None = None) -> pl.Series:
    """Dates that were saved as numbers: 20240131, a spreadsheet's count of days, or seconds since 1970."""
    value = pl.first().cast(pl.Float64)
    seconds = ((value - (24_107 if epoch == 1904 else 25_569)) * 86_400).round()  # the day of 1 January 1970
    compact = value.cast(pl.Int64, strict=False).cast(pl.String).str.to_datetime("%Y%m%d", time_unit="us", strict=False)
    dates = (
        pl.when(value.is_between(19_000_101, 21_001_231))
        .then(compact)
        .when(value.is_between(_FIRST_SERIAL, last_serial))
        .then((seconds * 1e6).cast(pl.Int64, strict=False).cast(pl.Datetime("us")))
        .when(value.is_between(6e8, 4e9))
        .then((value * 1e6).cast(pl.Int64, strict=False).cast(pl.Datetime("us")))
    )
    return values.to_frame().select(dates.alias(values.name)).to_series()


def narrow(values: pl.Series) -> pl.Series:
    """Date if no value has a time of day, else Datetime in microseconds, in UTC if it had a zone."""
    if values.dtype == pl.Date:
        return values
    if getattr(values.dtype, "time_zone", None):
        values = values.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    values = values.cast(pl.Datetime("us"))
    return values.cast(pl.Date) if (values.to_physical() % _DAY == 0).all() else values
