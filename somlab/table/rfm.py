"""From a purchase log to one row a customer: recency, frequency, money and tenure."""

import datetime
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, NamedTuple

import polars as pl

from somlab import phrases, privacy
from somlab.errors import InputError
from somlab.notes import Importance, Note
from somlab.table.names import require_columns
from somlab.table.purchases import PARTS, looks_like_log, read_log
from somlab.table.purchases.columns import is_per_order
from somlab.table.purchases.lines import log_lines, require_one_currency
from somlab.table.reading import read_table
from somlab.table.table import Table

MEASURES = {"order_value": "Average order value", "return_rate": "Return rate", "days_between": "Days between orders"}
"""The further measures that `rfm` gives on request, by the names of their columns."""
LOG_OPTIONS = (*PARTS, "amount_per", "as_of", "window")
"""The options of `rfm` that leave its columns as they are, and so may be given in scoring."""
SHARE_LEVELS = 12
"""At most this many columns of shares. The smallest categories are pooled in the last."""

_REST = "share (the rest)"
_UNITS = {"recency": "days", "tenure": "days", "days_between": "days", "return_rate": "%", "share": "%"}
_TOPIC = "purchases"
_NEARLY_ALL = 0.9  # a log that covers this much of its window is short by weekends and holidays at most


class _Period(NamedTuple):
    """The days that count. Frequency and money count `window` days up to `end`, or all of them."""

    start: datetime.date
    end: datetime.date
    today: datetime.date
    window: int | None

    @property
    def n_days(self) -> int:
        return (self.end - self.start).days + 1

    @property
    def holds(self) -> pl.Expr:
        if self.window is None or self.window >= self.n_days:
            return pl.lit(True)
        return (pl.col("day") > self.end - datetime.timedelta(days=self.window)).fill_null(False)


def rfm(
    source: Any,
    *,
    customer: str | None = None,
    date: str | None = None,
    invoice: str | None = None,
    amount: str | None = None,
    quantity: str | None = None,
    price: str | None = None,
    refund: str | None = None,
    status: str | None = None,
    currency: str | None = None,
    amount_per: str | None = None,
    category: str | None = None,
    as_of: datetime.date | str | None = None,
    window: int | None = None,
    measures: Iterable[str] = (),
    like: Mapping[str, Any] | None = None,
) -> Table:
    """Turn a purchase log into a table with one row a customer: recency, frequency, money and tenure.

    Columns that are not named are guessed from their names, and each guess is checked against the values. Give "" for
    one that the log does not have. The result's `notes` say which were used, and account for every line.

    Parameters
    ----------
    source : path, bytes, frame or Table
        The log, with a line per purchase or per item. It may be anything that `read_table` takes.
    customer, date : str, optional
        The columns that say who bought, and when. A log needs both.
    invoice : str, optional
        What the lines of one purchase share. Without it, a customer's lines of the same date and time are one purchase.
    amount : str, optional
        The money, negative for a return. A log with no amount and no price gives no `money`.
    quantity, price : str, optional
        Where there is no amount, the money is their product. A negative quantity is a return.
    refund : str, optional
        Money paid back on the line or order. It is taken off `money`.
    status : str, optional
        Words such as "Cancelled" or "Refunded", or a column named so that holds a yes or a date. Cancelled and failed
        orders are left out. A refunded one is a purchase whose money was paid back.
    currency : str, optional
        A log whose money is in several currencies is refused.
    amount_per : {"line", "order"}, optional
        Whether the amount is each line's own, or the total of its order. By default the values tell.
    category : str, optional
        Adds the share of each customer's purchases, by money, that fell in each level of this column.
    as_of : date or str, optional
        Recency and tenure are days up to this one, and later lines are left out. The default is the day after the log
        ends. Two calls with different days show the same customers at two times.
    window : int, optional
        Count only this many days, up to `as_of`, for frequency, money, shares and `measures`. Recency and tenure still
        look at the whole log. Set it, say to 365, to compare periods. By default all days count.
    measures : list of {"order_value", "return_rate", "days_between"}, optional
        Further columns: the money of an average purchase before returns, the share of that money that was paid back,
        and the average days from one purchase to the next.
    like : dict, optional
        An earlier result's `overrides["purchases"]`, so that this log is summed up in the same way, over as many days.
        A model keeps these settings, and `somlab.score` applies them by itself.

    Returns
    -------
    Table
        Customers in the order of their first line. Pass it to `analyze`, or take its `frame`.

    Raises
    ------
    InputError
        If the log can be read in two ways. The message names both, and the option that settles it.

    Examples
    --------
    >>> log = b"customer,date,amount\\nAnn,2024-03-01,30\\nAnn,2024-03-11,10\\nBob,2024-03-20,5\\n"
    >>> rfm(log, measures=["order_value"]).frame.row(0, named=True)
    {'customer': 'Ann', 'recency': 10, 'frequency': 2, 'money': 40.0, 'tenure': 20, 'order_value': 20.0}
    """
    arguments, like = locals(), like or {}
    given = {name: arguments[name] for name in (*PARTS, "amount_per", "category", "window")}
    given["measures"] = ([measures] if isinstance(measures, str) else list(measures)) or None
    given = {name: like.get(name) if value is None else value for name, value in given.items()}
    _check(given)

    table = read_table(source, like=like.get("conventions"))
    log = read_log(table, {part: given[part] for part in PARTS})
    columns, category, wanted = log.columns, given["category"], given["measures"] or []
    require_columns([category] if category else [], table.frame.columns, "the category")
    has_money = bool(columns["amount"] or columns["price"])
    if not has_money and (lacking := [name for name in wanted if name != "days_between"]):
        raise InputError(f"The log has no money, so it cannot give {phrases.listing(lacking)}. Name the amount.")
    per_order = given["amount_per"] == "order" if given["amount_per"] else is_per_order(log)

    lines = log_lines(log, category, per_order)
    period = _period(lines, columns["date"], as_of, given["window"])
    lines, left_out = _leave_out(lines, period, columns["status"], has_money)
    require_one_currency(log, lines)
    customers = _measure(lines, period).select(
        "customer", "recency", "frequency", *["money"] * has_money, "tenure", *dict.fromkeys(wanted)
    )
    notes = [
        _note("{count:line} became {customers:customer}.", len(lines), customers=len(customers)),
        _on_columns(columns, period, per_order, is_guessed=None in map(given.get, ("customer", "date", "amount"))),
        *_on_window(period, int((customers["frequency"] == 0).sum())),
        *left_out,
        *_oddities(lines, period, has_money),
    ]
    levels = None
    if category:
        spent = lines.filter(period.holds).with_columns(pl.col("bought") if has_money else pl.lit(1.0).alias("bought"))
        shares, levels, note = _shares(
            spent, category, like.get("shares") if like.get("category") == category else None
        )
        customers = customers.join(shares, on="customer", how="left", maintain_order="left")
        notes.append(note)

    id = columns["customer"]
    id = f"{id} id" if id in customers.columns[1:] else id
    settled = given | columns
    call = settled | {"as_of": as_of and str(period.today)}
    used = {*columns.values(), category}
    conventions = log.table.conventions()
    conventions["kinds"] = {name: kind for name, kind in conventions["kinds"].items() if name in used}
    money_unit = log.table.units.get(columns["amount"] or columns["price"])
    units = _UNITS | {"money": money_unit, "order_value": money_unit}
    origin = {
        "rfm": {name: value for name, value in call.items() if value is not None},
        "log": table.overrides,
        "log_name": table.name,
        "purchases": settled | {"window": period.window or period.n_days, "shares": levels, "conventions": conventions},
    }
    return Table(
        customers.rename({"customer": id}),
        {id: "id"} | dict.fromkeys(customers.columns[1:], "number"),
        [*(note for note in log.table.remarks if note.column is None or note.column in used), *notes],
        name=f"Customers of {table.name}",
        path=table.path,
        overrides=origin,
        units={name: unit for name in customers.columns[1:] if (unit := units.get(name.split()[0]))},
    )


def is_rfm(columns: Iterable[str]) -> bool:
    """Whether these are the columns that `rfm` makes."""
    return {"recency", "frequency", "tenure"} <= set(columns)


def customers_like(
    table: Table, settings: Mapping[str, Any] | None, conventions: Mapping[str, Any], **options: Any
) -> Table:
    """The table for a model to score: the customers of a purchase log that it is given, or else the table itself.

    `settings` are those of the log that the model was made from, or None if it was given a ready table.
    `conventions` are the model's, and `options` any of `LOG_OPTIONS`.
    """
    options = {name: value for name, value in options.items() if value is not None}
    takes_logs = settings or (is_rfm(conventions.get("kinds", ())) and (options or looks_like_log(table)))
    if "recency" in table.kinds or not takes_logs:
        if options:
            why = f"{table.name} holds customers" if takes_logs else "the model was not made from one"
            raise InputError(f"The option {next(iter(options))} is for a purchase log, but {why}.")
        return read_table(table, like=conventions) if settings else table
    like = settings or {"measures": [name for name in MEASURES if name in conventions["kinds"]]}
    customers = rfm(table, like=like, **options)
    if settings or "window" in options:
        return customers
    wording = (
        "The model does not know how many days its customers' frequency and money counted, so all of this log's did. "
        "If it was another number, set the window to that."
    )
    return replace(customers, remarks=[*customers.remarks, Note(_TOPIC, wording, importance=Importance.GUESS)])


def _check(given: dict[str, Any]) -> None:
    window = given["window"]
    if window is not None and not (isinstance(window, Integral) and int(window) > 0):
        raise InputError(f"The window is a whole number of days, such as 365. It cannot be {window!r}.")
    if given["amount_per"] not in (None, "line", "order"):
        raise InputError(f"The amount is per line or per order, not per {given['amount_per']!r}.")
    if unknown := [name for name in given["measures"] or () if name not in MEASURES]:
        raise InputError(f"There is no measure {unknown[0]!r}. The measures are {phrases.listing(MEASURES)}.")


def _period(lines: pl.DataFrame, date: str, as_of: datetime.date | str | None, window: int | None) -> _Period:
    start, last = lines.select(start=pl.col("day").min(), last=pl.col("day").max()).row(0)
    if last is None:
        raise InputError(f"{date!r} holds no dates.")
    window = window and int(window)
    if not as_of:
        return _Period(start, last, last + datetime.timedelta(days=1), window)
    try:
        today = datetime.datetime.fromisoformat(str(as_of)).date()
    except ValueError:
        raise InputError(f"{as_of!r} is not a date. Write it as year-month-day, such as 2024-12-31.") from None
    return _Period(start, today, today, window)


def _note(wording: str, count: int | None = None, importance: Importance = Importance.DETAIL, **details: Any) -> Note:
    worth = phrases.number(details.pop("worth", None))
    if "{worth}" in wording and (count or 0) < privacy.MIN_ROWS:  # the sum of so few lines is as good as a cell
        wording = wording.replace("{worth}", "{cells[0]}")
        return Note(_TOPIC, wording, count=count, importance=importance, cells=(worth,), details=details)
    return Note(_TOPIC, wording.replace("{worth}", worth), count=count, importance=importance, details=details)


def _leave_out(lines: pl.DataFrame, period: _Period, status: str, has_money: bool) -> tuple[pl.DataFrame, list[Note]]:
    worth = ", worth {worth}." if has_money else "."
    reasons = [
        (pl.col("day") > period.today, "after {today}.", Importance.DETAIL),
        (pl.col("cancelled"), "that {status} gives as cancelled or failed" + worth, Importance.GUESS),
        (pl.col("customer").is_null(), "without a customer" + worth, Importance.GUESS),
    ]
    notes = []
    for is_out, why, importance in reasons:
        if len(out := lines.filter(is_out)):
            lines = lines.remove(is_out)
            money = out.select((pl.col("bought") - pl.col("returned")).sum()).item()
            details = {"today": str(period.today), "status": status, "worth": money}
            notes.append(_note("Left out: {count:line} " + why, len(out), importance, **details))
    if lines.is_empty():
        raise InputError(f"No line has a customer and a date up to {period.today}. {' '.join(map(str, notes))}")
    return lines, notes


def _measure(lines: pl.DataFrame, period: _Period) -> pl.DataFrame:
    """Every measure, for each customer."""
    is_purchase, counts = pl.col("is_purchase"), period.holds
    days_ago = (pl.lit(period.today) - pl.col("day")).dt.total_days()
    marked = lines.select(
        "customer",
        ago=pl.when(is_purchase).then(days_ago),
        counted_ago=pl.when(is_purchase & counts).then(days_ago),
        order=pl.when(is_purchase & counts).then("order"),
        bought=pl.col("bought") * counts,
        returned=pl.col("returned") * counts,
    )
    order, counted_ago = pl.col("order"), pl.col("counted_ago")
    sums = marked.group_by("customer", maintain_order=True).agg(
        pl.col("bought", "returned").sum(),
        recency=pl.col("ago").min(),
        tenure=pl.col("ago").max(),
        frequency=order.n_unique().cast(pl.Int64) - (order.count() < pl.len()),
        span=counted_ago.max() - counted_ago.min(),
    )
    bought, returned, frequency = pl.col("bought"), pl.col("returned"), pl.col("frequency")
    return sums.with_columns(
        money=(bought - returned).round(8) + 0.0,  # so that a purchase and its return come to exactly nothing
        order_value=pl.when(frequency > 0).then(bought / frequency).round(8),
        # What was bought before the window may come back within it.
        return_rate=pl.when(bought > 0).then(returned / bought).clip(upper_bound=1).round(8),
        days_between=pl.when(frequency > 1).then(pl.col("span") / (frequency - 1)).round(8),
    )


def _shares(
    lines: pl.DataFrame, category: str, known: Sequence[str | None] | None
) -> tuple[pl.DataFrame, list[str | None], Note]:
    """Each customer's shares, and the levels that they are of. None stands for the rest."""
    bought, level = pl.col("bought"), pl.col("category")
    spent = lines.filter(bought > 0, "is_purchase").group_by("customer", "category").agg(bought.sum())
    totals = spent.group_by("category").agg(bought.sum().round(8), buyers=pl.len())
    is_common = pl.col("buyers") >= privacy.least_level_rows(spent["customer"].n_unique())
    found = totals.drop_nulls("category").sort("bought", "category", descending=[True, False])
    common = found.filter(is_common)["category"].to_list()
    is_pooling = len(common) > SHARE_LEVELS or len(common) < len(totals)
    levels = list(known or ([*common[: SHARE_LEVELS - 1], None] if is_pooling else common))
    kept = [name for name in levels if name is not None]
    parts = {f"share {name}": level == name for name in kept}
    if None in levels:
        parts[_REST] = ~level.is_in(kept).fill_null(False)
    shares = spent.group_by("customer").agg(
        ((bought * part).sum() / bought.sum()).round(8).alias(name) for name, part in parts.items()
    )
    n_others = len(set(found["category"]) - set(kept))
    wording = "Shares are of each customer's purchases before returns, by {category}."
    if None in levels:
        wording += " The rest is {count:smaller category|smaller categories}, and any lines with none."
    elif n_others:
        wording += " No share stands for {count:new category|new categories}."
    return shares, levels, _note(wording, n_others, category=category)


def _on_columns(columns: dict[str, str], period: _Period, per_order: bool, is_guessed: bool) -> Note:
    product = " × ".join(filter(None, (columns["quantity"], columns["price"]))) if columns["price"] else ""
    on_money = "Money is {money}" + ", once for each order" * per_order + ", less {refund}" * bool(columns["refund"])
    wording = (
        "Customers are told by {customer}, and purchases by {purchase}. "
        + (on_money if columns["amount"] or product else "No column holds money")
        + ". Recency and tenure are days from {date} to {today}."
    )
    details = {"purchase": columns["invoice"] or columns["date"], "money": columns["amount"] or product, **columns}
    return _note(
        wording, None, Importance.GUESS if is_guessed else Importance.DETAIL, today=str(period.today), **details
    )


def _on_window(period: _Period, n_idle: int) -> list[Note]:
    details: dict[str, Any] = {"window": period.window, "end": str(period.end)}
    if period.window and period.n_days < _NEARLY_ALL * period.window:
        wording = (
            "The log covers {count:day} up to {end}, but frequency and money are meant to count {window:day}, so they "
            "and tenure come out too low. Give a log that reaches further back."
        )
        return [_note(wording, period.n_days, Importance.ALARM, **details)]
    if period.window and period.n_days > period.window:
        wording = "Frequency and money count the {window:day} up to {end}, in which {count:customer} bought nothing."
        return [_note(wording, n_idle, **details)]
    return []


def _oddities(lines: pl.DataFrame, period: _Period, has_money: bool) -> list[Note]:
    counted = lines.filter(period.holds)
    returns, refunds = counted.remove("is_purchase"), counted.filter("is_purchase", pl.col("returned") > 0)
    n_buyers = lines["customer"].filter(lines["is_purchase"]).n_unique()
    undated = "Counted, but not for recency or tenure" if len(counted) == len(lines) else "In no window, so not counted"
    cases = [
        (len(returns), returns, "Returns: {count:line} worth {worth}, taken off money and not counted as purchases."),
        (len(refunds), refunds, "Refunds: {worth} on {count:line}, taken off money. They still count as purchases."),
        (
            lines["customer"].n_unique() - n_buyers,
            None,
            "Kept without recency or tenure: {count:customer} with returns only.",
        ),
        (lines["day"].null_count(), None, undated + ": {count:line} without a date."),
        (
            counted["bought"].null_count() * has_money,
            None,
            "Counted, but not for money: {count:line} without an amount.",
        ),
    ]
    return [
        _note(wording, count, worth=None if part is None else part["returned"].sum())
        for count, part, wording in cases
        if count
    ]
