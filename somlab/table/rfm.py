"""From a purchase log to one row a customer: recency, frequency, money and tenure."""

import datetime
from typing import Any

import polars as pl

from somlab import phrases
from somlab.errors import InputError
from somlab.table.levels import as_levels
from somlab.table.names import require_columns
from somlab.table.purchases import guess_log_columns, repeats_invoice_total, require_log_columns
from somlab.table.reading import read_table
from somlab.table.table import Table

SHARE_LEVELS = 12
"""At most this many columns of shares. The smallest categories are pooled in the last."""


def rfm(
    source: Any,
    *,
    customer: str | None = None,
    date: str | None = None,
    invoice: str | None = None,
    amount: str | None = None,
    quantity: str | None = None,
    price: str | None = None,
    category: str | None = None,
    as_of: datetime.date | str | None = None,
) -> Table:
    """Turn a purchase log (anything that `read_table` takes) into a table with one row a customer.

    recency, tenure: days from the last and from the first purchase to `as_of`, by default the day after the log ends.
    frequency: invoices with a purchase on them; without an invoice column, distinct dates and times.
    money: the sum of `amount`, or of `quantity` x `price`. Returns are taken off it, and count for nothing else.
    With `category`, each customer also gets the share of their purchases, by money, that fell in each category.

    Columns that are not named are guessed; pass "" for one that the log does not have. The result's `notes` say
    which were used, and account for every line that was left out.
    """
    log = read_table(source)
    given = {
        "customer": customer,
        "date": date,
        "invoice": invoice,
        "amount": amount,
        "quantity": quantity,
        "price": price,
    }
    columns = guess_log_columns(log, given)
    require_log_columns(log, columns)
    require_columns([category] if category else [], log.frame.columns, "the category")
    lines = _lines(log, columns, category)
    if is_total := repeats_invoice_total(log, columns):
        n_lines = (
            pl.when(pl.col("invoice").is_null()).then(1).otherwise(pl.col("money").count().over("customer", "invoice"))
        )
        lines = lines.with_columns(pl.col("money") / n_lines)

    last_day: Any = lines["day"].max()
    if last_day is None:
        raise InputError(f"{columns['date']!r} holds no dates.")
    today = _as_date(as_of) if as_of else last_day + datetime.timedelta(days=1)
    nameless, late = pl.col("customer").is_null(), (pl.col("day") > today).fill_null(False)
    n_nameless, n_late = lines.select(nameless.sum(), (late & ~nameless).sum().alias("late")).row(0)
    nameless_money = lines["money"].filter(lines["customer"].is_null()).sum()
    if n_nameless or n_late:
        lines = lines.filter(~nameless & ~late)
    if lines.is_empty():
        raise InputError(f"No line has a customer and a date up to {today}.")

    customers = _measure(lines, today)
    notes = [
        f"{phrases.count(len(lines), 'line')} became {phrases.count(len(customers), 'customer')}.",
        _explain(columns, today),
    ]
    if is_total:
        notes.append(f"{columns['amount']} is the same on all lines of an invoice, so it counts once for each.")
    if n_nameless:
        worth = phrases.number(float(nameless_money))
        notes.append(f"Left out: {phrases.count(n_nameless, 'line')} without a customer, worth {worth}.")
    if n_late:
        notes.append(f"Left out: {phrases.count(n_late, 'line')} after {today}.")
    notes += _oddities(lines, customers)
    if category:
        shares, note = _shares(lines, category)
        customers = customers.join(shares, on="customer", how="left", maintain_order="left")
        notes.append(note)

    id = columns["customer"] or ""
    id = f"{id} id" if id in customers.columns[1:] else id
    kinds = {id: "id"} | dict.fromkeys(customers.columns[1:], "number")
    chosen = {part: name or "" for part, name in columns.items()} | {
        "category": category,
        "as_of": as_of and str(today),
    }
    origin = {"rfm": {part: name for part, name in chosen.items() if name is not None}, "log": log.overrides}
    frame = customers.rename({"customer": id})
    return Table(frame, kinds, notes, name=f"Customers of {log.name}", path=log.path, overrides=origin)


def _lines(log: Table, columns: dict[str, Any], category: str | None) -> pl.DataFrame:
    """The log under fixed names, with returns as negative money."""
    quantity = pl.col(columns["quantity"]).cast(pl.Float64) if columns["quantity"] else pl.lit(1.0)
    stated = pl.col(columns["amount"] or columns["price"]).cast(pl.Float64)
    size = (stated if columns["amount"] else stated * quantity).abs()
    returned = ((stated < 0) | (quantity < 0)).fill_null(False)
    return log.frame.select(
        customer=_as_typed(log, columns["customer"]),
        moment=pl.col(columns["date"]),
        day=pl.col(columns["date"]).dt.date(),
        invoice=_as_typed(log, columns["invoice"]) if columns["invoice"] else pl.lit(None, pl.String),
        money=pl.when(returned).then(-size).otherwise(size),
        returned=returned,
        category=as_levels(log.frame[category]) if category else None,
    )


def _as_typed(log: Table, name: str) -> pl.Series:
    """Ids that differ in case are different ids, though as levels they were merged."""
    if log.kinds[name] != "category" or name not in log.as_typed:
        return as_levels(log.frame[name])
    return log.as_typed[name].cast(pl.String).str.strip_chars().set(log.frame[name].is_null(), None)


def _measure(lines: pl.DataFrame, today: datetime.date) -> pl.DataFrame:
    bought = ~pl.col("returned")
    days_ago = (pl.lit(today) - pl.col("day")).dt.total_days()
    # A purchase is told by its invoice, or else by its time. Hashes count much faster than text.
    purchase = pl.when(pl.col("invoice").is_null()).then(pl.col("moment").hash()).otherwise(pl.col("invoice").hash())
    marked = lines.select(
        "customer", "money", ago=pl.when(bought).then(days_ago), purchase=pl.when(bought).then(purchase)
    )
    return marked.group_by("customer", maintain_order=True).agg(
        recency=pl.col("ago").min(),
        frequency=pl.col("purchase").n_unique().cast(pl.Int64) - (pl.col("purchase").count() < pl.len()),
        money=pl.col("money").sum().round(8) + 0.0,  # so that a purchase and its return come to exactly nothing
        tenure=pl.col("ago").max(),
    )


def _shares(lines: pl.DataFrame, category: str) -> tuple[pl.DataFrame, str]:
    spent = lines.filter(pl.col("money") > 0).group_by("customer", "category").agg(pl.col("money").sum())
    totals = spent.group_by("category").agg(pl.col("money").sum().round(8))
    levels = totals.drop_nulls("category").sort("money", "category", descending=[True, False])["category"].to_list()
    pooling = len(levels) > SHARE_LEVELS or len(levels) < len(totals)
    kept = levels[: SHARE_LEVELS - 1] if pooling else levels
    parts = {f"share {level}": pl.col("category") == level for level in kept}
    if pooling:
        parts["share (the rest)"] = ~pl.col("category").is_in(kept).fill_null(False)
    money = pl.col("money")
    shares = spent.group_by("customer").agg(
        ((money * part).sum() / money.sum()).round(8).alias(name) for name, part in parts.items()
    )
    note = f"Shares are of each customer's purchases before returns, by {category}."
    if pooling:
        smaller = phrases.count(len(levels) - len(kept), "smaller category", "smaller categories")
        note += f" The rest is {smaller}, and any lines with none."
    return shares, note


def _explain(columns: dict[str, str | None], today: datetime.date) -> str:
    money = columns["amount"] or " × ".join(filter(None, (columns["quantity"], columns["price"])))
    return (
        f"Customers are told by {columns['customer']}, and purchases by {columns['invoice'] or columns['date']}. "
        f"Money is {money}. Recency and tenure are days from {columns['date']} to {today}."
    )


def _oddities(lines: pl.DataFrame, customers: pl.DataFrame) -> list[str]:
    returns = lines["money"].filter(lines["returned"])
    worth = phrases.number(-float(returns.sum()) + 0.0)
    cases = [
        (len(returns), "line", f"Returns: {{}} worth {worth}, taken off money and not counted as purchases."),
        (int((customers["frequency"] == 0).sum()), "customer", "Kept without recency or tenure: {} with returns only."),
        (lines["day"].null_count(), "line", "Counted, but not for recency or tenure: {} without a date."),
        (lines["money"].null_count(), "line", "Counted, but not for money: {} without an amount."),
    ]
    return [text.format(phrases.count(n, noun)) for n, noun, text in cases if n]


def _as_date(day: datetime.date | str) -> datetime.date:
    try:
        return datetime.datetime.fromisoformat(str(day)).date()
    except ValueError:
        raise InputError(f"{day!r} is not a date. Write it as year-month-day, such as 2024-12-31.") from None
