"""Summing a purchase log's lines up by customer."""

from collections.abc import Sequence

import polars as pl

from somlab import privacy
from somlab.notes import Note
from somlab.table.purchases.notes import log_note
from somlab.table.purchases.period import Period

SHARE_LEVELS = 12
"""At most this many columns of shares, or they would drown the other measures. The last pools the smallest."""
_WORKED_BY_HAND = 4
_REST = "share (the rest)"


def measure(lines: pl.DataFrame, period: Period) -> pl.DataFrame:
    """Every measure, for each customer."""
    is_purchase, counts = pl.col("is_purchase"), period.in_window
    days_ago = (pl.lit(period.today) - pl.col("day")).dt.total_days()
    marked = lines.select(
        "customer",
        "is_purchase",
        ago=pl.when(is_purchase).then(days_ago),
        recent_ago=pl.when(is_purchase & period.in_history).then(days_ago),
        counted_ago=pl.when(is_purchase & counts).then(days_ago),
        order=pl.when(is_purchase & counts).then("order"),
        bought=pl.col("bought") * counts,
        returned=pl.col("returned") * counts,
    )
    order, counted_ago = pl.col("order"), pl.col("counted_ago")
    sums = marked.group_by("customer", maintain_order=True).agg(
        pl.col("bought", "returned").sum(),
        has_bought=pl.col("is_purchase").any(),
        recency=pl.col("ago").min(),
        tenure=pl.col("recent_ago").max(),
        frequency=order.n_unique().cast(pl.Int64) - (order.count() < pl.len()),
        span=counted_ago.max() - counted_ago.min(),
    )
    bought, returned, frequency = pl.col("bought"), pl.col("returned"), pl.col("frequency")
    # Whoever last bought before the history is put on its first day, which is as far as such a log can see.
    recency = pl.col("recency").clip(upper_bound=period.longest_ago)
    return sums.with_columns(
        recency=recency,
        tenure=pl.col("tenure").fill_null(recency),
        money=(bought - returned).round(8) + 0.0,  # so that a purchase and its return come to exactly nothing
        order_value=pl.when(frequency > 0).then(bought / frequency).round(8),
        # What was bought before the window may come back within it.
        return_rate=pl.when(bought > 0).then(returned / bought).clip(upper_bound=1).round(8),
        days_between=pl.when(frequency > 1).then(pl.col("span") / (frequency - 1)).round(8),
    )


def shares_by(
    lines: pl.DataFrame, category: str, known: Sequence[str | None] | None
) -> tuple[pl.DataFrame, list[str | None], Note]:
    """Each customer's shares, and the levels that they are of. None stands for the rest."""
    bought, level = pl.col("bought"), pl.col("category")
    spent = lines.filter(bought > 0, "is_purchase").group_by("customer", "category").agg(bought.sum())
    totals = spent.group_by("category").agg(bought.sum().round(8), buyers=pl.len())
    n_customers = spent["customer"].n_unique()
    # So few customers are an example worked by hand, in which each category that was asked for must show.
    is_common = pl.col("buyers") >= (privacy.least_rows(n_customers) if n_customers > _WORKED_BY_HAND else 1)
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
    return shares, levels, log_note(wording, n_others, category=category)
