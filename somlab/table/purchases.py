"""Telling which column of a purchase log is which."""

import re
from collections.abc import Mapping
from typing import Any

from somlab.errors import InputError
from somlab.table.names import name_words, require_columns
from somlab.table.table import Table

PARTS = ("customer", "date", "invoice", "amount", "quantity", "price")

_KEY = r"( ?(id|no|nr|num|number|code|key|ref))?"
_NOT_MONEY = r"(?!.*(discount|tax|vat|shipping|freight|fee|cost|profit|margin|unit|count|qty|quantity|items))"
_LABELS = ("id", "text", "category", "number")
# For each part: the kinds it can have, and patterns for its name, best first. A column serves the first part it fits.
_NAMES: dict[str, tuple[Any, ...]] = {
    "customer": (
        _LABELS,
        rf"(customer|client|cust|household|buyer|shopper|member|kunden?|клиент)( unique)?{_KEY}",
        rf"(user|account|patient|donor|guest|(loyalty )?card){_KEY}|u ?id|c ?id",
        r"(customer |client |buyer )?e ?mail( address)?|(customer|client|buyer) name",
    ),
    "date": (("date",), r".*(invoice|order|purchase|transaction|sale).*", r"(?!.*(birth|dob|sign|join|regist|ship)).*"),
    "invoice": (
        _LABELS,
        rf"(invoice|order|receipt|basket|bill|ticket){_KEY}",
        rf"(transaction|trans|txn|purchase){_KEY}",
    ),
    "quantity": (("number",), r"(order |item )?(quantity|qty|units|menge|количество)( ordered| sold)?"),
    "amount": (
        ("number",),
        rf"{_NOT_MONEY}.*\b(line|net) (total|amount|sales|value)\b.*",
        rf"{_NOT_MONEY}.*(amount|total|revenue|sales|spen[dt]|betrag|umsatz|сумма).*",
        r"(order |purchase |transaction )?(value|sum|paid|money)",
    ),
    "price": (("number",), r".*unit ?price.*|price (each|per unit)", r"(?!.*total).*(price|preis|цена).*"),
}


def guess_log_columns(table: Table, given: Mapping[str, str | None] | None = None) -> dict[str, str | None]:
    """The column for each of `PARTS`, or None. In `given`, None asks for a guess, and "" says that there is none."""
    found = {part: name for part, name in (given or {}).items() if name is not None}
    for part, name in found.items():
        require_columns([name] if name else [], table.frame.columns, f"the {part}")
    if found.get("price") and "amount" not in found:
        found["amount"] = ""
    settled = set(found)
    for part, (kinds, *patterns) in _NAMES.items():
        free = [name for name, kind in table.kinds.items() if kind in kinds and name not in found.values()]
        fits = (name for pattern in patterns for name in free if re.fullmatch(pattern, " ".join(name_words(name))))
        found.setdefault(part, next(fits, ""))
    # What no name gave away is still certain if one column alone could be it.
    for part, kinds in (("customer", ("id", "text", "category")), ("amount", ("number",))):
        free = [name for name, kind in table.kinds.items() if kind in kinds and name not in found.values()]
        if len(free) == 1 and not (part in settled or found[part] or (part == "amount" and found["price"])):
            found[part] = free[0]
    return {part: found[part] or None for part in PARTS}


def require_log_columns(table: Table, columns: Mapping[str, str | None]) -> None:
    """Raise unless the columns say who bought, when, and for how much."""
    for part, meaning in (("customer", "names the customer"), ("date", "holds the date of the purchase")):
        if not columns[part]:
            raise InputError(f"It is not clear which column {meaning}. Name it as the {part}.")
    if not (columns["amount"] or columns["price"]):
        raise InputError(
            "It is not clear which column holds the money. Name the amount, or the quantity and the price."
        )
    for part, kind in (("date", "date"), ("amount", "number"), ("quantity", "number"), ("price", "number")):
        if (name := columns[part]) and table.kinds[name] != kind:
            raise InputError(f"The {part} must be a column of {kind}s, but {name!r} was read as {table.kinds[name]}.")


def repeats_invoice_total(table: Table, columns: Mapping[str, str | None]) -> bool:
    """Whether the amount is the whole invoice's, by its name, and stands again on each of the invoice's lines."""
    amount, invoice = columns["amount"], columns["invoice"]
    if not (amount and invoice and {"invoice", "order", "basket", "receipt", "bill", "grand"} & {*name_words(amount)}):
        return False
    lines = table.frame[:, [columns["customer"] or "", invoice, amount]].drop_nulls()
    return len(lines) > lines.n_unique() == lines.drop(amount).n_unique()


def looks_like_log(table: Table) -> bool:
    """Whether the table has a customer, a date and money, and its customers come back."""
    columns = guess_log_columns(table)
    if not (columns["customer"] and columns["date"] and (columns["amount"] or columns["price"])):
        return False
    customers = table.frame[columns["customer"]].drop_nulls()
    return customers.n_unique() < 0.9 * len(customers)
