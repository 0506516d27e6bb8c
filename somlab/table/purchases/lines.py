"""The lines of a purchase log under fixed names, each with the money that it brought in or paid back."""

import polars as pl

from somlab import phrases
from somlab.errors import InputError
from somlab.table.purchases.columns import Log
from somlab.table.purchases.discounts import money_off
from somlab.table.purchases.status import CANCELLED, REFUNDED, RETURN, line_states
from somlab.table.reading.cells import as_text
from somlab.table.table import Table


def log_lines(log: Log, category: str | None, per_order: bool, discount_as: str | None) -> pl.DataFrame:
    """A frame of customer, day, order, category, currency, cancelled, is_purchase, bought and returned.

    `bought` and `returned` are money, neither negative, and null where the log gives none. An amount `per_order` is
    spread over the order's lines, by quantity x price or else evenly.
    """

    def number(part: str, default: float | None = None) -> pl.Series | pl.Expr:
        column = log.column(part)
        return pl.lit(default, pl.Float64) if column is None else column.cast(pl.Float64)

    orders, currency = log.orders(), log.column("currency")
    states = [_states(log.frame[name], orders, per_order) for name in log.statuses]
    lines = log.frame.select(
        customer=_as_typed(log.table, log.columns["customer"]),
        day=log.frame[log.columns["date"]].dt.date(),
        order=orders,
        category=as_text(log.frame[category]) if category else None,
        currency=None if currency is None else as_text(currency),
        fate=pl.min_horizontal(*states, pl.lit(None, pl.String)),  # cancelled comes first
        stated=number("amount" if log.columns["amount"] else "price"),
        quantity=number("quantity", 1),
        price=number("price", 1),
        refund=number("refund", 0),
    )
    stated, quantity, refund, fate = (pl.col(name) for name in ("stated", "quantity", "refund", "fate"))
    if per_order:
        size = (quantity * pl.col("price")).abs().fill_null(0) + 1e-12
        part = size / size.sum().over("order")
        once = [pl.when(money.count() > 0).then(money.unique().sum()).over("order") for money in (stated, refund)]
        lines = lines.with_columns(stated=once[0] * part, refund=once[1] * part)

    money = (stated if log.columns["amount"] else stated * quantity).abs()
    if discount_as:
        money = money - money_off(log, discount_as)
    is_return = ((stated < 0) | (quantity < 0) | (fate == RETURN)).fill_null(False)
    is_refunded = (fate == REFUNDED).fill_null(False) & (refund.fill_null(0) == 0)
    return lines.select(
        "customer",
        "day",
        "order",
        "category",
        "currency",
        cancelled=(fate == CANCELLED).fill_null(False),
        is_purchase=~is_return,
        bought=pl.when(is_return).then(0 * money).otherwise(money),
        returned=pl.when(is_return | is_refunded).then(money).otherwise(refund.abs().fill_null(0)),
    )


def _states(status: pl.Series, orders: pl.Series, per_order: bool) -> pl.Series:
    """Shops write what holds for a whole order on just one of its lines, and then the others share it."""
    states = line_states(status)
    if not status.has_nulls():
        return states
    if not (per_order or status.count() == orders.filter(status.is_not_null()).n_unique() == orders.n_unique()):
        return states
    of_order = pl.DataFrame({"state": states, "order": orders}).select(pl.col("state").max().over("order"))
    return states.zip_with(status.is_not_null(), of_order["state"])


def require_one_currency(log: Log, lines: pl.DataFrame) -> None:
    """Raise if the lines' money is in several currencies, by the currency column or by the signs in its cells."""
    name = log.columns["amount"] or log.columns["price"]
    currencies = lines["currency"].filter(lines["bought"].is_not_null()).drop_nulls().unique().sort().to_list()
    for note in log.table.remarks:
        if note.column == name and note.topic == "units" and not log.columns["currency"]:
            currencies = note.details.get("units", currencies)
    if len(currencies) > 1:
        raise InputError(
            f"{name!r} mixes {phrases.listing(currencies)}, which cannot be added up. Name a converted column as the "
            "amount (--amount). If it is all in one currency already, give '' as the currency (--currency)."
        )


def _as_typed(log: Table, name: str) -> pl.Series:
    """Ids that differ in case are different ids, though as levels they were merged."""
    if log.kinds[name] != "category" or name not in log.as_typed:
        return as_text(log.frame[name])
    return log.as_typed[name].cast(pl.String).str.strip_chars().set(log.frame[name].is_null(), None)
