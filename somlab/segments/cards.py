"""A card for each segment: all that a manager needs to know of it."""

import math
import re
from dataclasses import dataclass

import numpy as np

from somlab import phrases
from somlab.arrays import Ints
from somlab.core.columns import NumberColumn, ratio
from somlab.core.contrast import Difference
from somlab.core.partition import Partition
from somlab.core.placement import Placement
from somlab.evidence.stability import Stability
from somlab.sampling import squared_distances
from somlab.segments.fitting import suggested_names
from somlab.segments.rules import Rule, find_rule
from somlab.threads import map_ordered

MIN_SHARED_ROWS = 5
"""What is handed to others has no statistics of a cell or segment with fewer rows."""
LEAST_V_TEST = 3.0
"""A smaller difference may be chance."""
_MOST_TRAITS = 5
_MOST_LIFTS = 4
_LEAST_EFFECT = 0.2
_RULE_COLUMNS = 24
_MONEY = re.compile(r"spend|revenue|sales|monetary|money|turnover|amount|purchases|total.?charges|profit", re.I)
_NOT_A_SUM = re.compile(r"%|share|rate|avg|average|mean|per\b|num|count|freq|trx|score", re.I)


@dataclass(frozen=True, eq=False)
class Card:
    segment: int
    name: str
    suggested_name: str
    color: int
    size: int
    share: float
    """Of all rows."""
    total: str | None
    total_share: float | None
    """The segment's share of the column `total`."""
    traits: list[Difference]
    """The features that set it apart from everyone, by falling v-test."""
    lifts: list[Difference]
    """The describe-only columns that set any segment apart, each with its `lift` in this one."""
    rule: Rule | None
    typical_row: int | None
    """The real row nearest to the segment's mean."""
    typical_id: str | None
    stability: float | None
    stability_verdict: str | None

    @property
    def typical_name(self) -> str | None:
        """The typical row's id, or else its number from 1."""
        return None if self.typical_row is None else self.typical_id or f"Row {self.typical_row + 1}"

    def __repr__(self) -> str:
        return f"<Card {self.segment}, {self.name}: {phrases.count(self.size, 'row')}>"


def guess_total(placement: Placement) -> str | None:
    """The column that looks most like money spent."""
    named = [
        column
        for name, column in placement.columns.items()
        if isinstance(column, NumberColumn) and column.kind == "number" and _MONEY.search(name)
    ]
    sums = {column.name: np.nansum(column.values) for column in named if not _NOT_A_SUM.search(column.name)}
    return max(sums, key=sums.__getitem__, default=None)


def cards(partition: Partition, total: str | None, stability: Stability | None, min_rows: int) -> list[Card]:
    placement, sizes = partition.placement, partition.sizes
    shares = None
    if total is not None:
        sums = placement.number_column(total).sums(partition.groups, partition.n_segments + 1)[1]
        shares = ratio(sums, float(sums.sum()))
    suggested = partition.known.remember("names", lambda: suggested_names(partition, {}))
    id_column = placement.table.frame.get_column(placement.preparation.id or "", default=None)
    outcomes = {
        one.column
        for differences in partition.differences
        for one in differences
        if not one.trained and abs(one.v_test) >= LEAST_V_TEST
    }

    def card(segment: int) -> Card:
        is_shown = sizes[segment] >= max(min_rows, 1)
        differences = partition.differences[segment] if is_shown else []
        rule, row = None, None
        if is_shown:
            rule, row = partition.known.remember(("examples", segment), lambda: _examples(partition, segment))
        judged = stability is not None and np.isfinite(stability.scores[segment])
        return Card(
            segment=segment,
            name=partition.names[segment],
            suggested_name=suggested[segment],
            color=partition.colors[segment],
            size=int(sizes[segment]),
            share=float(sizes[segment] / len(placement.cells)),
            total=total,
            total_share=None if shares is None or not is_shown else float(shares[segment]),
            traits=_telling(
                [one for one in differences if one.trained and abs(one.effect) >= _LEAST_EFFECT], _MOST_TRAITS
            ),
            lifts=_telling([one for one in differences if one.column in outcomes], _MOST_LIFTS),
            rule=rule,
            typical_row=row,
            typical_id=None if row is None or id_column is None or id_column[row] is None else str(id_column[row]),
            stability=float(stability.scores[segment]) if stability and judged else None,
            stability_verdict=stability.verdicts[segment] if stability and judged else None,
        )

    return map_ordered(card, range(partition.n_segments))


def _examples(partition: Partition, segment: int) -> tuple[Rule, int]:
    members = partition.labels == segment
    columns = partition.placement.columns
    # A rule of three conditions is not found among the weakest of hundreds of features.
    strongest = list(dict.fromkeys(one.column for one in partition.differences[segment] if one.trained))[:_RULE_COLUMNS]
    rule = find_rule([column for name, column in columns.items() if name in strongest], members)
    return rule, _typical(partition.placement, np.flatnonzero(members))


def _typical(placement: Placement, rows: Ints) -> int:
    own = placement.matrix[rows]
    return int(rows[squared_distances(own, own.mean(axis=0)).argmin()])


def _telling(differences: list[Difference], most: int) -> list[Difference]:
    """One line for each column. Of a category, a level that the segment has more of says most.

    Of an outcome such as churn, the rarer level is the one that people ask about.
    """
    lines: dict[str, Difference] = {}
    for one in differences:
        shown = lines.setdefault(one.column, one)
        is_either_or = not one.trained and math.isclose(shown.reference_mean + one.reference_mean, 1)
        if one.reference_mean < shown.reference_mean if is_either_or else shown.effect < 0 < one.effect:
            lines[one.column] = one
    # Levels such as "no internet" in five columns are the same rows, and one line says it.
    alike = {(one.mean, one.reference_mean): one for one in reversed(lines.values())}
    return [one for one in lines.values() if alike[one.mean, one.reference_mean] is one][:most]
