"""Telling which column of a purchase log is which. Names propose, values decide, and a tie is the user's to break."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import polars as pl

from somlab import phrases
from somlab.errors import InputError
from somlab.table.purchases.names import CURRENCIES, has_word, is_other_number, named_as
from somlab.table.purchases.status import line_states
from somlab.table.table import Table

# Tax, postage and discounts part an amount from quantity x price, but seldom by more than half.
_NEAR = (0.5, 2.0)
# Two readings whose totals are this close give the same customers, so nobody is asked.
_ALIKE = 0.01
# One order may hold the same item twice. Three that do nothing else are a pattern, if they are a tenth of all orders.
_TELLING_ORDERS, _TELLING_SHARE = 3, 0.1
_EXCEPTIONS = 0.05  # the share of orders that may break a pattern, since some were amended or merged
# Past this many lines the checks take longer than the sums, and so many customers pin a share down to about 1%.
_MANY_LINES, _SOME_CUSTOMERS = 200_000, 5_000
_ORDER_WORDS = ("invoice", "order", "basket", "receipt", "bill", "grand")


@dataclass
class Log:
    """A purchase log, and the column for each part that is settled so far. "" says that it has none."""

    table: Table
    columns: dict[str, str] = field(default_factory=dict)
    statuses: list[str] = field(default_factory=list)
    """The status that was named, or else all that were found."""

    @property
    def frame(self) -> pl.DataFrame:
        return self.table.frame

    def column(self, part: str) -> pl.Series | None:
        return self.frame[name] if (name := self.columns.get(part)) else None

    def free(self, *kinds: str) -> list[str]:
        return [name for name, kind in self.table.kinds.items() if kind in kinds and name not in self.columns.values()]

    def candidates(self, part: str) -> dict[str, int]:
        """The free columns whose names fit, and which are not empty, with the ranks of their names."""
        ranks = named_as(part, self.table)
        return {name: ranks[name] for name in ranks if name not in self.columns.values() and self.frame[name].count()}

    def key(self, *parts: str) -> pl.Series:
        """One number for each combination of these parts' values. Hashes group much faster than text."""
        known = [column for part in parts if (column := self.column(part)) is not None]
        return (pl.DataFrame(known).hash_rows() if known else pl.zeros(self.frame.height, eager=True)).alias("key")

    def some_customers(self) -> "Log":
        """All the lines of customers from all over a long log. They show its patterns as well, and much sooner."""
        if self.frame.height <= _MANY_LINES:
            return self
        customers = self.key("customer")
        some = customers.gather_every(self.frame.height // _SOME_CUSTOMERS)
        return Log(replace(self.table, frame=self.frame.filter(customers.is_in(some.implode()))), self.columns)

    def orders(self) -> pl.Series:
        """What the lines of one purchase share: the customer, and the invoice or else the time."""
        by_time, invoice = self.key("customer", "date"), self.column("invoice")
        return by_time if invoice is None else by_time.zip_with(invoice.is_null(), self.key("customer", "invoice"))

    def products(self) -> pl.Series | None:
        """Quantity x price, without its sign."""
        price, quantity = self.column("price"), self.column("quantity")
        return None if price is None or quantity is None else (price.cast(pl.Float64) * quantity).abs()


def _best_named(ranks: Mapping[str, int]) -> list[str]:
    return [name for name, rank in ranks.items() if rank == min(ranks.values())]


def _narrow_down(ranks: dict[str, int], passes: Callable[[str], Any]) -> dict[str, int]:
    """The candidates that pass a check. It tells them apart only if some do, so otherwise all stay."""
    return ranks if len(ranks) < 2 else {name: rank for name, rank in ranks.items() if passes(name)} or ranks


def _pick_or_ask(part: str, names: list[str], result: Callable[[str], Any]) -> str:
    """The first of `names`, if all lead to the same result."""
    results = [abs(result(name)) for name in names] if len(names) > 1 else [0]
    if min(results) < (1 - _ALIKE) * max(results):
        raise InputError(
            f"The {part} could be {' or '.join(map(repr, names))}, and they give different results. "
            f"Name one as the {part} (--{part})."
        )
    return next(iter(names), "")


def _varies_within(groups: pl.Series, values: pl.Series) -> float:
    """The share of the groups that hold more than one value."""
    pairs = pl.DataFrame({"group": groups, "value": values}).drop_nulls().unique()
    return pairs["group"].filter(pairs["group"].is_duplicated()).n_unique() / max(pairs["group"].n_unique(), 1)


def _customer(log: Log) -> str:
    frame = log.frame
    ranks = log.candidates("customer")
    if not ranks:
        labels = log.free("id", "text", "category")
        return labels[0] if len(labels) == 1 and labels[0] not in named_as("invoice", log.table) else ""
    ranks = _narrow_down(ranks, lambda name: frame[name].count() > frame.height / 2)
    if len(best := _best_named(ranks)) > 1:
        # Some shops give the customer a new id with each order.
        n_orders = {frame.height, *(frame[name].n_unique() for name in log.candidates("invoice"))}
        best = list(_narrow_down(dict.fromkeys(best, 0), lambda name: frame[name].n_unique() not in n_orders))
    return _pick_or_ask("customer", best, lambda name: frame[name].n_unique())


def _date(log: Log) -> str:
    frame, customers = log.frame, log.key("customer")
    ranks = log.candidates("date")
    most = max((frame[name].count() for name in ranks), default=0)
    ranks = _narrow_down(ranks, lambda name: frame[name].count() >= 0.9 * most)  # unpaid orders have no day of payment
    ranks = _narrow_down(
        ranks, lambda name: _varies_within(customers, frame[name])
    )  # the day they joined never changes
    if len(best := _best_named(ranks)) < 2:
        return next(iter(best), "")
    # A purchase comes before its payment and its delivery.
    moments = frame.select(pl.col(best).cast(pl.Datetime("us")))
    times_first = moments.select(pl.all() == pl.min_horizontal(pl.all())).sum().row(0, named=True)
    return max(best, key=times_first.__getitem__)


def _invoice(log: Log) -> str:
    def is_invoice(name: str) -> bool:
        """It is filled, and most of its values belong to one day."""
        dates = log.column("date")
        orders = Log(log.table, log.columns | {"invoice": name}).orders()
        is_filled = log.frame[name].count() > log.frame.height / 2
        return is_filled and (dates is None or _varies_within(orders, dates.dt.date()) < 0.5)

    ranks = {name: rank for name, rank in log.candidates("invoice").items() if is_invoice(name)}
    return _pick_or_ask("invoice", _best_named(ranks), lambda name: log.frame[name].n_unique())


def _quantity(log: Log) -> str:
    return _pick_or_ask("quantity", _best_named(log.candidates("quantity")), lambda name: log.frame[name].sum())


def _price(log: Log) -> str:
    ranks = log.candidates("price")
    return next(
        iter(_best_named({name: ranks[name] for name in ranks if name not in named_as("amount", log.table)})), ""
    )


def _amount(log: Log) -> str:
    frame, ranks = log.frame, log.candidates("amount")
    if not ranks:
        return _price_of_line(log) if log.columns["price"] else _unnamed_amount(log)
    orders = log.orders()
    n_orders = orders.n_unique()
    ranks = _narrow_down(ranks, lambda name: orders.filter(frame[name].is_not_null()).n_unique() > n_orders / 2)
    ranks = _narrow_down(ranks, lambda name: _varies_within(log.key("customer"), frame[name]))  # not a lifetime's total
    if (products := log.products()) is not None:
        misfits = {name: min(_misfits(orders, frame[name], products).values()) for name in ranks}
        if 0 not in ranks.values():  # a converted amount is in another currency than the price
            if min(misfits.values()) > _NEAR[1]:
                raise _amount_or_price(log, _best_named(ranks)[0])
            ranks = _narrow_down(ranks, lambda name: misfits[name] <= _NEAR[1])
        exact = [name for name in _best_named(ranks) if misfits[name] < 1 + _ALIKE]
        return next(iter(exact), "") or _pick_or_ask("amount", _best_named(ranks), lambda name: frame[name].sum())
    name, price = _pick_or_ask("amount", _best_named(ranks), lambda name: frame[name].sum()), log.column("price")
    # In much of Europe an "amount" counts items.
    is_count = price is not None and frame[name].dtype.is_integer() and (frame[name] < _NEAR[0] * price).sum()
    if is_count > frame.height / 2:
        raise InputError(
            f"{name!r} could be the money, or the quantity that goes with {log.columns['price']!r}. "
            "Name it as the amount (--amount) or as the quantity (--quantity)."
        )
    return name


def _amount_or_price(log: Log, name: str) -> InputError:
    return InputError(
        f"{name!r} does not add up to {log.columns['quantity']!r} × {log.columns['price']!r}, so either could be "
        "the money. Name the amount (--amount) or the price (--price)."
    )


def _misfits(orders: pl.Series, amounts: pl.Series, products: pl.Series) -> dict[str, float]:
    """By what factor an order's amount typically misses its quantities x prices, if it is per line and per order."""
    lines = pl.DataFrame({"order": orders, "amount": amounts.abs(), "product": products}).filter(pl.col("product") > 0)
    amount, product = pl.col("amount"), pl.col("product")
    ratios = lines.group_by("order").agg(
        line=amount.sum() / product.sum(), per_order=amount.mean() / product.sum(), n=pl.len()
    )
    ratios = ratios.filter(pl.col("line") > 0)
    telling = ratios.filter(pl.col("n") > 1) if (ratios["n"] > 1).any() else ratios
    factors = telling.select(pl.col("line", "per_order").log().abs().median().exp().fill_null(1))
    return dict(zip(("line", "order"), factors.row(0), strict=True))


def _price_of_line(log: Log) -> str:
    """The price, if it already has the quantity in it: divided by that, it falls into a short list of unit prices."""
    name, quantity = log.columns["price"], log.column("quantity")
    if quantity is None or has_word(name, "unit", "each"):
        return ""
    if (log.frame[name] / quantity).round(2).n_unique() >= log.frame[name].n_unique() / 2:
        return ""
    log.columns["price"] = ""
    return name


def _unnamed_amount(log: Log) -> str:
    """A number under a name that says nothing is the money if it is the only one, and looks like money."""
    numbers = [name for name in log.free("number") if log.frame[name].count() and not _is_flag(log.frame[name])]
    # Beside no other money, a cost is what the customer paid.
    names = [name for name in numbers if not is_other_number(name) or has_word(name, "cost", "due")]
    if len(names) == 1 and (log.frame[names[0]].dtype.is_float() or log.frame[names[0]].n_unique() > 20):
        return names[0]
    if names:
        raise InputError(
            f"It is not clear which column holds the money, if any: {phrases.listing(map(repr, names))}. "
            "Name it as the amount (--amount), or give '' there for recency and frequency alone."
        )
    return ""


def _beside_amount(part: str, log: Log, ranks: dict[str, int]) -> list[str]:
    """A converted amount goes with the converted currency and refund, and the plain one with the plain ones."""
    is_converted = has_word(log.columns["amount"], "converted", "settled")
    fitting = [name for name in ranks if has_word(name, "converted", "settled", "settlement") == is_converted]
    if part == "refund" and ranks and not fitting:
        raise InputError(
            f"{next(iter(ranks))!r} may be in another currency than {log.columns['amount']!r}. "
            "Name it as the refund (--refund) if it is not, or give '' there."
        )
    return fitting


def _refund(log: Log) -> str:
    # Zeros and ones alone mark the refunded orders, which makes them a status.
    ranks = {name: rank for name, rank in log.candidates("refund").items() if not _is_flag(log.frame[name])}
    return _pick_or_ask("refund", _beside_amount("refund", log, ranks), lambda name: log.frame[name].sum())


def _is_flag(column: pl.Series) -> bool:
    return set(column.drop_nulls().unique()) == {0, 1}


def _status(log: Log) -> str:
    """The first of the columns that undo any line. A shop may keep one for the payment and one for the order."""
    log.statuses = [name for name in log.candidates("status") if line_states(log.frame[name]).count()]
    return next(iter(log.statuses), "")


def _currency(log: Log) -> str:
    if has_word(log.columns["amount"], *CURRENCIES):  # as in amount_usd, which is converted already
        return ""
    levels = {name: log.frame[name].drop_nulls().unique().str.to_lowercase() for name in log.free("category")}
    by_values = {name: 0 for name, found in levels.items() if len(found) and found.is_in(CURRENCIES).all()}
    names = _beside_amount("currency", log, log.candidates("currency") | by_values)
    return max(names, key=lambda name: log.frame[name].n_unique(), default="")


def _discount(log: Log) -> str:
    """An amount has its discount off already. Only a price may not."""
    names = log.candidates("discount") if log.columns["price"] and not log.columns["amount"] else {}
    return next((name for name in names if not _is_flag(log.frame[name])), "")


GUESSES: dict[str, Callable[[Log], str]] = {
    "customer": _customer,
    "date": lambda log: _date(log.some_customers()),
    "invoice": lambda log: _invoice(log.some_customers()),
    "quantity": _quantity,
    "price": _price,
    "amount": lambda log: _amount(log.some_customers()),
    "refund": _refund,
    "status": _status,
    "currency": _currency,
    "discount": _discount,
}
"""Each part's guess, which may use those before it. It gives "" for none, and raises where two readings remain."""


def is_per_order(log: Log) -> bool:
    """Whether the amount is a whole order's, on one of its lines or on each, and not each line's own."""
    name = log.columns["amount"]
    if not name:
        return False
    amounts, orders, products = log.frame[name], log.orders(), log.products()
    by_order = pl.DataFrame({"order": orders, "amount": amounts}).group_by("order")
    amount = pl.col("amount")
    sizes = by_order.agg(lines=pl.len(), filled=amount.count(), varies=amount.min() < amount.max())
    several = sizes.filter(pl.col("lines") > 1, pl.col("filled") > 0)
    if several.is_empty() or several.select(pl.mean("varies")).item() > _EXCEPTIONS:
        return False
    if (several["filled"] > 1).sum() <= _EXCEPTIONS * len(several):
        return True
    if products is not None:
        misfits = _misfits(orders, amounts, products)
        return misfits["order"] < misfits["line"]
    if not log.columns["invoice"] or has_word(name, "line", "item"):
        return False
    is_pattern = len(several) >= max(_TELLING_ORDERS, _TELLING_SHARE * len(sizes))
    if has_word(name, *_ORDER_WORDS) or (is_pattern and has_word(name, "total")):
        return True
    if is_pattern and amounts.n_unique() > 1:
        raise InputError(
            f"{name!r} is the same on all the lines of an order, so it could be the order's total or each line's own. "
            "Say whether the amount is per order or per line (--amount-per)."
        )
    return False
