"""From a purchase log to one row a customer: recency, frequency, money and tenure."""

import datetime
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any, NamedTuple

import polars as pl

from somlab import phrases
from somlab.errors import InputError
from somlab.notes import Importance, Note
from somlab.table.customers import is_rfm
from somlab.table.names import require_columns
from somlab.table.purchases import PARTS, looks_like_log, read_log
from somlab.table.purchases.columns import Log, is_per_order
from somlab.table.purchases.discounts import DISCOUNTS, discount_reading
from somlab.table.purchases.lines import log_lines, require_one_currency
from somlab.table.purchases.measures import measure, shares_by
from somlab.table.purchases.notes import leave_out, log_note, on_columns, on_discount, on_odd_lines, on_period
from somlab.table.purchases.period import Period, period_of
from somlab.table.reading import read_table
from somlab.table.table import Table

MEASURES = {"order_value": "Average order value", "return_rate": "Return rate", "days_between": "Days between orders"}
"""The further measures that `rfm` gives on request, by the names of their columns."""
LOG_OPTIONS = (*PARTS, "amount_per", "discount_as", "as_of", "window", "history")
"""The options of `rfm` that leave its columns as they are, and so may be given in scoring."""

_MANY_OLDER = 0.1  # a few beyond the longest tenure come with any larger sample
_UNITS = {"recency": "days", "tenure": "days", "days_between": "days", "return_rate": "%", "share": "%"}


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
    discount: str | None = None,
    amount_per: str | None = None,
    discount_as: str | None = None,
    category: str | None = None,
    as_of: datetime.date | str | None = None,
    window: int | None = None,
    history: int | None = None,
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
        orders are left out. A refunded one is a purchase whose money was paid back. By default all such columns count.
    currency : str, optional
        A log whose money is in several currencies is refused.
    discount : str, optional
        Taken off quantity x price, but never off an amount.
    amount_per : {"line", "order"}, optional
        Whether the amount is each line's own, or the total of its order. By default the values tell.
    discount_as : {"share", "percent", "money"}, optional
        Whether a quarter off a line of 40 is written as 0.25, 25 or 10. By default its name and its values tell.
    category : str, optional
        Adds the share of each customer's purchases, by money, that fell in each level of this column.
    as_of : date or str, optional
        Recency and tenure are days up to this one, and later lines are left out. The default is the day after the log
        ends. Two calls with different days show the same customers at two times.
    window : int, optional
        Count only this many days, up to `as_of`, for frequency, money, shares and `measures`. Recency and tenure still
        look at the whole history. Set it, say to 365, to compare periods. By default all days count.
    history : int, optional
        Look back only this many days, or the `window` if that is longer, as if the log began then. Customers who last
        bought earlier are kept, with the longest recency. By default it is the whole log, and in scoring as many days
        as the model's log had, so that tenure does not grow with the calendar.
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
    like = like or {}
    names = (customer, date, invoice, amount, quantity, price, refund, status, currency, discount)
    given: dict[str, Any] = dict(zip(PARTS, names, strict=True))
    given |= {"amount_per": amount_per, "discount_as": discount_as, "category": category}
    given |= {"window": window, "history": history}
    given["measures"] = ([measures] if isinstance(measures, str) else list(measures)) or None
    given = {name: like.get(name) if value is None else value for name, value in given.items()}
    _check(given)
    table = read_table(source, like=like.get("conventions"))
    log = read_log(table, {part: given[part] for part in PARTS})
    known_levels = like.get("shares") if like.get("category") == given["category"] else None
    summed = _sum_up(log, given, as_of, known_levels)

    settled, period = given | log.columns, summed.period
    settled["discount_as"] = summed.discount_as or given["discount_as"]
    settled["status"] = given["status"]  # there may be several, and others may matter in a later log
    call = settled | {"as_of": as_of and str(period.today)}
    used = {*log.columns.values(), given["category"]}
    conventions = log.table.conventions()
    conventions["kinds"] = {name: kind for name, kind in conventions["kinds"].items() if name in used}
    kept = {"window": min(period.window, period.n_days), "history": min(period.history, period.n_days)}
    origin = {
        "rfm": {name: value for name, value in call.items() if value is not None},
        "log": table.overrides,
        "log_name": table.name,
        "purchases": settled | kept | {"shares": summed.levels, "conventions": conventions},
    }
    on_reading = [note for note in log.table.remarks if note.column is None or note.column in used]
    return replace(_as_table(summed.customers, log), remarks=on_reading + summed.notes, overrides=origin)


class _Summed(NamedTuple):
    customers: pl.DataFrame
    period: Period
    discount_as: str | None
    levels: list[str | None] | None
    notes: list[Note]


def _sum_up(log: Log, given: dict[str, Any], as_of: Any, levels: list[str | None] | None) -> _Summed:
    columns, category, wanted = log.columns, given["category"], dict.fromkeys(given["measures"] or ())
    require_columns([category] if category else [], log.frame.columns, "the category")
    has_money = bool(columns["amount"] or columns["price"])
    if not has_money and (lacking := [name for name in wanted if name != "days_between"]):
        raise InputError(f"The log has no money, so it cannot give {phrases.listing(lacking)}. Name the amount.")
    per_order = given["amount_per"] == "order" if given["amount_per"] else is_per_order(log.some_customers())
    discount_as = discount_reading(log, given["discount_as"])

    lines = log_lines(log, category, per_order, discount_as)
    period = period_of(lines, columns["date"], as_of, given["window"], given["history"])
    lines, left_out = leave_out(lines, period, " or ".join(log.statuses), has_money)
    require_one_currency(log, lines)
    sums = measure(lines, period)
    customers = sums.select("customer", "recency", "frequency", *["money"] * has_money, "tenure", *wanted)
    notes = [
        log_note("{count:line} became {customers:customer}.", len(lines), customers=len(customers)),
        on_columns(columns, period, per_order, is_guessed=None in map(given.get, ("customer", "date", "amount"))),
        *on_discount(columns["discount"], discount_as),
        *on_period(period, int((customers["frequency"] == 0).sum())),
        *left_out,
        *on_odd_lines(lines, sums, period, has_money),
    ]
    if category:
        spent = lines.filter(period.in_window).with_columns(bought=pl.col("bought") if has_money else pl.lit(1.0))
        shares, levels, note = shares_by(spent, category, levels)
        customers = customers.join(shares, on="customer", how="left", maintain_order="left")
        notes.append(note)
    return _Summed(customers, period, discount_as, levels, notes)


def _as_table(customers: pl.DataFrame, log: Log) -> Table:
    id, measured = log.columns["customer"], customers.columns[1:]
    id = f"{id} id" if id in measured else id
    money_unit = log.table.units.get(log.columns["amount"] or log.columns["price"])
    units = _UNITS | {"money": money_unit, "order_value": money_unit}
    return Table(
        customers.rename({"customer": id}),
        {id: "id"} | dict.fromkeys(measured, "number"),
        name=f"Customers of {log.table.name}",
        path=log.table.path,
        units={name: unit for name in measured if (unit := units.get(name.split()[0]))},
    )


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
        return _checked_for_age(read_table(table, like=conventions) if settings else table, settings or conventions)
    days = {name: conventions[name] for name in ("history", "window") if name in conventions}
    like = settings or {"measures": [name for name in MEASURES if name in conventions["kinds"]], **days}
    customers = rfm(table, like=like, **options)
    if settings or days or "window" in options or "history" in options:
        return customers
    wording = (
        "The model was made from a ready table, and does not know how many days that counted, so all of this log's "
        "did. If it was another number, set the history to that, and the window if it had one."
    )
    return replace(customers, remarks=[*customers.remarks, log_note(wording, importance=Importance.GUESS)])


def _checked_for_age(customers: Table, trained: Mapping[str, Any]) -> Table:
    """A ready table cannot be cut back to the model's days, so one that counts more of them gets an alarm."""
    if "history" not in trained or customers.kinds.get("tenure") != "number":
        return customers
    if (customers.frame["tenure"] > trained["history"]).sum() <= _MANY_OLDER * len(customers):
        return customers
    wording = (
        "This table looks further back than the model's {history:day}, so its measures have grown with the calendar. "
        "Score the purchase log itself, or make the table with that history (--history)."
    )
    alarm = log_note(wording, importance=Importance.ALARM, history=trained["history"])
    return replace(customers, remarks=[*customers.remarks, alarm])


def _check(given: dict[str, Any]) -> None:
    for name in ("window", "history"):
        if (days := given[name]) is not None and not (isinstance(days, Integral) and int(days) > 0):
            raise InputError(f"The {name} is a whole number of days, such as 365. It cannot be {days!r}.")
    if given["discount_as"] not in (None, *DISCOUNTS):
        raise InputError(f"The discount is a share, percent or money, not {given['discount_as']!r}.")
    if given["amount_per"] not in (None, "line", "order"):
        raise InputError(f"The amount is per line or per order, not per {given['amount_per']!r}.")
    if unknown := [name for name in given["measures"] or () if name not in MEASURES]:
        raise InputError(f"There is no measure {unknown[0]!r}. The measures are {phrases.listing(MEASURES)}.")
