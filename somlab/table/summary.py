"""Each column at a glance: what it holds, and what the preparation does with it."""

from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from somlab import phrases
from somlab.table.checks import check_table
from somlab.table.encodings import CategoryEncoding, NumberEncoding
from somlab.table.levels import level_counts
from somlab.table.preparation import NoFeatures, Preparation
from somlab.table.purchases import looks_like_log
from somlab.table.table import Table

_BARS = 24


@dataclass(frozen=True)
class ColumnSummary:
    name: str
    role: str
    kind: str
    reason: str
    treatment: str
    """How a feature or a describe-only column is encoded, in a few words."""
    influence: float | None
    """A feature's share of the variance that is trained on."""
    gaps: int
    values: str
    """The range and median, or the commonest levels, in original units."""
    bars: list[tuple[str, int]]
    """A histogram, as (label, rows). Numbers are binned evenly on their prepared scale."""

    @property
    def verdict(self) -> str:
        """What is done with the column and why, without what its kind and role already say."""
        why = "" if self.reason == f"a {self.kind}" else self.reason
        return "; ".join(filter(None, [self.treatment if self.role == "feature" else "", why]))


def summarize_columns(table: Table, preparation: Preparation) -> list[ColumnSummary]:
    """One summary for each column of `table` that the preparation knows."""
    influence = preparation.influence
    summaries = []
    for column in table.frame:
        name = column.name
        if name not in preparation.roles:
            continue
        encoding, kind = preparation.encodings.get(name), preparation.kinds[name]
        if column.null_count() == len(column):
            values, bars = "empty", list[tuple[str, int]]()
        elif isinstance(encoding, CategoryEncoding):
            values, bars = _levels(column, encoding)
        elif kind == "ordered":
            values, bars = _answers(column, getattr(encoding, "answers", None) or table.orders.get(name, []))
        elif kind in ("number", "date"):
            values, bars = _numbers(column, encoding or NumberEncoding.fit(column, kind, "auto"))
        elif (n_distinct := column.drop_nulls().n_unique()) <= _BARS and kind == "category":
            values, bars = _levels(column, CategoryEncoding.fit(column, trained=False))
        else:
            values, bars = phrases.count(n_distinct, "distinct value"), []
        role, reason, treatment = (
            preparation.roles[name],
            preparation.reasons[name],
            encoding.summary() if encoding else "",
        )
        gaps = column.null_count()
        summaries.append(ColumnSummary(name, role, kind, reason, treatment, influence.get(name), gaps, values, bars))
    return summaries


def inspect_table(table: Table, **options: Any) -> dict[str, Any]:
    """All that is known of a table before training, as JSON values.

    Parameters
    ----------
    table : Table
        From `read_table`.
    **options
        Those of `Preparation.fit`.

    Returns
    -------
    dict
        What `somlab inspect --json` prints. A table that cannot be trained on is still described, and "problem"
        says why.

    Examples
    --------
    >>> somlab.inspect_table(somlab.read_table(somlab.datasets.path("iris")))["rows"]
    150
    """
    preparation, problem = draft_preparation(table, **options)
    weights = dict.fromkeys(preparation.features, 1.0) | options.get("weights", {})
    columns = [
        asdict(c) | {"weight": weights.get(c.name), "verdict": c.verdict} for c in summarize_columns(table, preparation)
    ]
    remarks = [*table.remarks, *preparation.decisions, *preparation.remarks_on(table.frame)]
    return {
        "name": table.name,
        "rows": len(table),
        "reading": asdict(table.reading),
        "reading_in_words": table.reading.describe(),
        "columns": columns,
        "notes": [str(note) for note in remarks],
        "remarks": [
            {"topic": n.topic, "column": n.column, "importance": n.importance.name.lower(), "text": str(n)}
            for n in remarks
        ],
        "findings": [asdict(finding) for finding in check_table(table, preparation)],
        "purchase_log": looks_like_log(table),
        "problem": problem,
    }


def draft_preparation(table: Table, **options: Any) -> tuple[Preparation, str | None]:
    """A preparation to show, and why it cannot be trained on if it has no feature."""
    try:
        return Preparation.fit(table, **options), None
    except NoFeatures as error:
        return error.preparation, str(error)


def _levels(column: pl.Series, encoding: CategoryEncoding) -> tuple[str, list[tuple[str, int]]]:
    sizes = np.bincount(encoding.codes(column.to_frame()) + 1, minlength=encoding.width + 1)[1:]
    bars = list(zip(encoding.levels, sizes.tolist(), strict=True))
    shares = (f"{level} {phrases.percent(size / max(sizes.sum(), 1))}" for level, size in bars)
    return phrases.listing(shares, 3), bars


def _answers(column: pl.Series, order: list[str]) -> tuple[str, list[tuple[str, int]]]:
    counts = level_counts(column)
    return " < ".join(order if len(order) <= 4 else [*order[:2], "…", order[-1]]), [
        (a, counts.get(a, 0)) for a in order
    ]


def _numbers(column: pl.Series, encoding: NumberEncoding) -> tuple[str, list[tuple[str, int]]]:
    ordered = np.sort(encoding.values(column.drop_nulls().to_frame()))
    show = encoding.format
    distinct = ordered[np.r_[True, ordered[1:] != ordered[:-1]]]
    if len(distinct) <= _BARS:
        starts, labels = distinct, [show(value) for value in distinct]
    else:
        first, last = encoding.scale(ordered[[0, -1]])
        edges = encoding.unscale(np.linspace(first, last, _BARS + 1))
        edges[[0, -1]] = ordered[[0, -1]]
        if (distinct == np.floor(distinct)).all():  # whole steps, or some bars would span more values than others
            step = np.ceil((edges[-1] - edges[0] + 1) / _BARS)
            even = not encoding.scaling.knee and not encoding.n_absurd
            edges = np.r_[np.arange(edges[0], edges[-1], step), edges[-1]] if even else np.unique(np.round(edges))
        starts, labels = edges[:-1], [f"{show(low)} to {show(high)}" for low, high in pairwise(edges)]
    sizes = np.diff(np.searchsorted(ordered, starts), append=len(ordered))
    values = show(ordered[0])
    if len(distinct) == 2:
        values = " and ".join(
            f"{label} in {phrases.percent(n / len(ordered))}" for label, n in zip(labels, sizes, strict=True)
        )
    elif len(distinct) > 2:
        values += f" to {show(ordered[-1])}" + (
            f", median {show(float(np.median(ordered)))}" if encoding.kind == "number" else ""
        )
    return values, list(zip(labels, sizes.tolist(), strict=True))
