"""Accounting for a purchase log: how it was read, and what became of each line."""

from typing import Any

import polars as pl

from somlab import phrases, privacy
from somlab.errors import InputError
from somlab.notes import Importance, Note
from somlab.table.purchases.period import Period

_TOPIC = "purchases"
_NEARLY_ALL = 0.9  # a log that covers this much of its window is short by weekends and holidays at most


def log_note(
    wording: str, count: int | None = None, importance: Importance = Importance.DETAIL, **details: Any
) -> Note:
    worth = phrases.number(details.pop("worth", None))
    if "{worth}" in wording and (count or 0) < privacy.MIN_ROWS:  # the sum of so few lines is as good as a cell
        wording = wording.replace("{worth}", "{cells[0]}")
        return Note(_TOPIC, wording, count=count, importance=importance, cells=(worth,), details=details)
    return Note(_TOPIC, wording.replace("{worth}", worth), count=count, importance=importance, details=details)


def leave_out(lines: pl.DataFrame, period: Period, status: str, has_money: bool) -> tuple[pl.DataFrame, list[Note]]:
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
            notes.append(log_note("Left out: {count:line} " + why, len(out), importance, **details))
    if lines.is_empty():
        raise InputError(f"No line has a customer and a date up to {period.today}. {' '.join(map(str, notes))}")
    return lines, notes


def on_columns(columns: dict[str, str], period: Period, per_order: bool, is_guessed: bool) -> Note:
    product = " × ".join(filter(None, (columns["quantity"], columns["price"]))) if columns["price"] else ""
    on_money = "Money is {money}" + ", once for each order" * per_order + ", less {refund}" * bool(columns["refund"])
    wording = (
        "Customers are told by {customer}, and purchases by {purchase}. "
        + (on_money if columns["amount"] or product else "No column holds money")
        + ". Recency and tenure are days from {date} to {today}."
    )
    details = {"purchase": columns["invoice"] or columns["date"], "money": columns["amount"] or product, **columns}
    return log_note(
        wording, None, Importance.GUESS if is_guessed else Importance.DETAIL, today=str(period.today), **details
    )


def on_window(period: Period, n_idle: int) -> list[Note]:
    details: dict[str, Any] = {"window": period.window, "end": str(period.end)}
    if period.window and period.n_days < _NEARLY_ALL * period.window:
        wording = (
            "The log covers {count:day} up to {end}, but frequency and money are meant to count {window:day}, so they "
            "and tenure come out too low. Give a log that reaches further back."
        )
        return [log_note(wording, period.n_days, Importance.ALARM, **details)]
    if period.is_cut:
        wording = "Frequency and money count the {window:day} up to {end}, in which {count:customer} bought nothing."
        return [log_note(wording, n_idle, **details)]
    return []


def on_odd_lines(lines: pl.DataFrame, sums: pl.DataFrame, period: Period, has_money: bool) -> list[Note]:
    """`sums` has a row for each customer."""
    counted = lines.filter(period.holds)
    returns, refunds = counted.remove("is_purchase"), counted.filter("is_purchase", pl.col("returned") > 0)
    paid_back = {
        "Returns: {count:line} worth {worth}, taken off money and not counted as purchases.": returns,
        "Refunds: {worth} on {count:line}, taken off money. They still count as purchases.": refunds,
    }
    undated = "In no window, so not counted" if period.is_cut else "Counted, but not for recency or tenure"
    counts = {
        "Kept without recency or tenure: {count:customer} with returns only.": len(sums.remove("has_bought")),
        undated + ": {count:line} without a date.": lines["day"].null_count(),
        "Counted, but not for money: {count:line} without an amount.": counted["bought"].null_count() * has_money,
    }
    notes = [log_note(wording, len(part), worth=part["returned"].sum()) for wording, part in paid_back.items()]
    return [note for note in (*notes, *map(log_note, counts, counts.values())) if note.count]
