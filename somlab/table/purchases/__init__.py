"""Purchase logs: telling one from a table of customers, and which of its columns is which."""

from collections.abc import Mapping
from dataclasses import replace

from somlab.errors import InputError
from somlab.table.names import require_columns
from somlab.table.purchases.columns import GUESSES, Log
from somlab.table.purchases.names import named_as
from somlab.table.reading import read_table
from somlab.table.table import Table

PARTS = ("customer", "date", "invoice", "amount", "quantity", "price", "refund", "status", "currency", "discount")

_KINDS = {"date": "date"} | dict.fromkeys(("amount", "quantity", "price", "refund", "discount"), "number")
_NEEDED = {"customer": "names the customer", "date": "holds the date of the purchase"}


def read_log(table: Table, given: Mapping[str, str | None]) -> Log:
    """Settle the column for each of `PARTS`, or raise. In `given`, None asks for a guess, and "" says there is none."""
    log = _with_given(table, given)
    for part, guess in GUESSES.items():
        if part not in log.columns:
            log.columns[part] = guess(log)
        if part in _NEEDED and not log.columns[part]:
            raise InputError(f"It is not clear which column {_NEEDED[part]}. Name it as the {part} (--{part}).")
    # Reading may have taken a common 99 or 999 for a gap, but it is a usual price, and a -1 is a return.
    numbers = {name: log.table.placeholders.get(name) for part, name in log.columns.items() if part in _KINDS}
    true = {name: "number" for name, gaps in numbers.items() if gaps and all(-999 < gap < 999_999 for gap in gaps)}
    return replace(log, table=read_table(log.table, kinds=true))


def guess_log_columns(table: Table, given: Mapping[str, str | None] | None = None) -> dict[str, str | None]:
    """The column for each of `PARTS`, to fill a form with: None where there is none, or two readings remain."""
    log = _with_given(table, given or {})
    for part, guess in GUESSES.items():
        try:
            log.columns[part] = log.columns[part] if part in log.columns else guess(log)
        except InputError:
            log.columns[part] = ""
    return {part: log.columns[part] or None for part in PARTS}


def looks_like_log(table: Table) -> bool:
    """Whether the table has a date and something bought, and its customers come back."""
    if not named_as("date", table):
        return False
    labels = [name for name, kind in table.kinds.items() if kind != "date"]
    is_bought = len(labels) <= 2 or any(named_as(part, table) for part in ("invoice", "amount", "price", "quantity"))
    try:
        customer = GUESSES["customer"](Log(table)) if is_bought else ""
    except InputError:
        customer = next(iter(named_as("customer", table)))
    # A table of customers may hold a few of them twice.
    return bool(customer) and table.frame[customer].drop_nulls().n_unique() < 0.9 * table.frame[customer].count()


def _with_given(table: Table, given: Mapping[str, str | None]) -> Log:
    columns = {part: name for part, name in given.items() if name is not None}
    for part, name in columns.items():
        require_columns([name] if name else [], table.frame.columns, f"the {part}")
        if name and (other := next(other for other in columns if columns[other] == name)) != part:
            raise InputError(f"{name!r} cannot be both the {other} and the {part}.")
    if columns.get("price"):
        columns.setdefault("amount", "")
    kinds = {name: _KINDS[part] for part, name in columns.items() if name and part in _KINDS}
    kinds = {name: kind for name, kind in kinds.items() if table.kinds[name] != kind}
    return Log(read_table(table, kinds=kinds), columns, [columns["status"]] if columns.get("status") else [])
