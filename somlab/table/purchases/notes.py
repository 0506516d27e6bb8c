"""Accounting for a purchase log: how it was read, and what became of each line."""

from dataclasses import replace
from typing import Any

import polars as pl

from somlab import phrases, privacy
from somlab.errors import InputError
from somlab.notes import Importance, Note
from somlab.table.purchases.discounts import DISCOUNTS
from somlab.table.purchases.period import Period

_TOPIC = "purchases"
_NEARLY_ALL = 0.9  # a log that covers this much of its days is short by weekends and holidays at most


def log_note(
    wording: str, count: int | None = None, importance: Importance = Importance.DETAIL, **details: Any
) -> Note:
    return Note(_TOPIC, wording, count=count, importance=importance, details=details)


def _with_worth(note: Note, money: pl.Series) -> Note:
    """The note, and what its lines add up to. The sum of a few lines is as good as a cell, so it is held as one."""
    worth = phrases.number(float(money.sum()))
    if len(money) < privacy.MIN_ROWS:
        return replace(note, wording=note.wording + " That is {cells[0]} in all.", cells=(worth,))
    return replace(note, wording=f"{note.wording} That is {worth} in all.")


def leave_out(lines: pl.DataFrame, period: Period, status: str, has_money: bool) -> tuple[pl.DataFrame, list[Note]]:
    reasons = [
        (pl.col("day") > period.today, "after {today}.", Importance.DETAIL),
        (pl.col("cancelled"), "that {status} gives as cancelled or failed.", Importance.GUESS),
        (pl.col("customer").is_null(), "without a customer.", Importance.GUESS),
    ]
    notes = []
    for is_out, why, importance in reasons:
        if len(out := lines.filter(is_out)):
            lines = lines.remove(is_out)
            note = log_note(
                "Left out: {count:line} " + why, len(out), importance, today=str(period.today), status=status
            )
            is_doubted = has_money and importance == Importance.GUESS
            notes.append(_with_worth(note, out["bought"] - out["returned"]) if is_doubted else note)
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


def on_discount(name: str, discount_as: str | None) -> list[Note]:
    wording = (
        "{name} was taken off the price, as {reading}. "
        "If the price has it off already, give '' as the discount (--discount)."
    )
    return [log_note(wording, None, Importance.GUESS, name=name, reading=DISCOUNTS[discount_as])] if discount_as else []


def on_period(period: Period, n_idle: int) -> list[Note]:
    details: dict[str, Any] = {"window": period.window, "history": period.history, "end": str(period.end)}
    notes = []
    if period.n_days < _NEARLY_ALL * period.history:
        too_low = "frequency, money and tenure come" if period.n_days < period.window else "tenure comes"
        wording = (
            "The log covers {count:day} up to {end}, but is meant to cover {history:day}, so {too_low} out too low. "
            "Give a log that reaches further back."
        )
        notes.append(log_note(wording, period.n_days, Importance.ALARM, too_low=too_low, **details))
    if period.window < period.n_days:
        wording = "Frequency and money count the {window:day} up to {end}, in which {count:customer} bought nothing."
        notes.append(log_note(wording, n_idle, **details))
    if period.history < period.n_days:
        notes.append(log_note("Recency and tenure look back {history:day}, and no further.", **details))
    return notes


def on_odd_lines(lines: pl.DataFrame, sums: pl.DataFrame, period: Period, has_money: bool) -> list[Note]:
    """`sums` has a row for each customer."""
    counted = lines.filter(period.in_window)
    returns, refunds = counted.remove("is_purchase"), counted.filter("is_purchase", pl.col("returned") > 0)
    paid_back = {
        "Returns: {count:line}, taken off money and not counted as purchases.": returns,
        "Refunds: on {count:line}, taken off money but still counted as purchases.": refunds,
    }
    undated = (
        "In no window, so not counted" if period.window < period.n_days else "Counted, but not for recency or tenure"
    )
    counts = {
        "Kept without recency or tenure: {count:customer} with returns only.": len(sums.remove("has_bought")),
        undated + ": {count:line} without a date.": lines["day"].null_count(),
        "Counted, but not for money: {count:line} without an amount.": counted["bought"].null_count() * has_money,
    }
    notes = [_with_worth(log_note(wording, len(part)), part["returned"]) for wording, part in paid_back.items()]
    return [note for note in (*notes, *map(log_note, counts, counts.values())) if note.count]
