"""A card for each segment: all that a manager needs to know of it."""

import math
import re
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from somlab import phrases, privacy
from somlab.arrays import Floats, Mask
from somlab.core.columns import NumberColumn, ratio
from somlab.core.contrast import VISIBLE_EFFECT, Difference
from somlab.core.partition import Partition
from somlab.core.placement import Placement
from somlab.kernels.groups import group_sums
from somlab.sampling import squared_distances
from somlab.segments.naming import suggested_names
from somlab.segments.rules import Rule, find_rule
from somlab.segments.wording import trait_words
from somlab.threads import map_ordered

_LEAST_V_TEST = 3.0
"""A smaller difference may be chance."""
_MOST_TRAITS, _MOST_LIFTS = 5, 4
"""The lines that a card has room for."""
_RULE_COLUMNS = 24
"""A rule of three conditions is not found among the weakest of hundreds of features."""
_MONEY = re.compile(r"spend|revenue|sales|monetary|money|turnover|amount|purchases|total.?charges|profit", re.I)
_NOT_A_SUM = re.compile(r"%|share|rate|avg|average|mean|per\b|num|count|freq|trx|score", re.I)


class Refits(Protocol):
    """How well each segment came back on resampled rows."""

    @property
    def scores(self) -> Floats: ...
    @property
    def verdicts(self) -> tuple[str, ...]: ...


@dataclass(frozen=True, eq=False)
class Card:
    """One segment: how large and how valuable it is, what sets it apart, and how far to trust it.

    With row weights, `size` still counts rows, and every share, median and mean is weighted.
    """

    segment: int
    name: str
    suggested_name: str
    note: str
    """What the user wrote about the segment."""
    color: int
    size: int
    noun: str
    """What the rows are, such as "customers"."""
    share: float
    """Of all rows."""
    known: float
    """The share of the segment's features that are not gaps."""
    total: str | None
    total_label: str | None
    total_share: float | None
    """The segment's share of the column `total`."""
    traits: list[Difference]
    """The features that set it apart from everyone, by falling v-test."""
    lifts: list[Difference]
    """The describe-only columns that set any segment apart, each with its `lift` in this one."""
    rule: Rule | None
    typical_row: int | None
    """The real row nearest to the segment's mean, of those with the fewest gaps. None on a card for sharing."""
    typical_id: str | None
    stability: float | None
    stability_verdict: str | None

    @property
    def has_figures(self) -> bool:
        """False for a segment with no rows, or with too few to share anything but its size."""
        return self.rule is not None

    @property
    def typical_name(self) -> str | None:
        """The typical row's id, or else its number from 1."""
        return None if self.typical_row is None else self.typical_id or f"Row {self.typical_row + 1}"

    @property
    def portrait(self) -> str:
        """Who the segment is, in a line: the user's note, or else its two strongest traits against everyone's."""
        line = self.note or "; ".join(map(trait_words, self.traits[:2]))
        return line[:1].upper() + line[1:]

    def __repr__(self) -> str:
        return f"<Card {self.segment}, {self.name}: {phrases.rows(self.size, self.noun)}>"


def guess_total(placement: Placement) -> str | None:
    """The column that looks most like money spent."""
    named = [
        column
        for name, column in placement.columns.items()
        if isinstance(column, NumberColumn) and column.kind == "number" and _MONEY.search(name)
    ]
    sums = {column.name: np.nansum(column.values) for column in named if not _NOT_A_SUM.search(column.name)}
    return max(sums, key=sums.__getitem__, default=None)


def cards(partition: Partition, total: str | None, stability: Refits | None, min_rows: int) -> list[Card]:
    """A card for each segment. With `min_rows` above 1 they may be shared, by the rules of `somlab.privacy`."""
    placement, sizes, groups = partition.placement, partition.sizes, partition.groups
    weights, n_groups = placement.row_weights, partition.n_segments + 1
    total_column = None if total is None else placement.number_column(total)
    if total_column is not None:
        counts, sums = total_column.sums(groups, n_groups)[0], total_column.sums(groups, n_groups, weights=weights)[1]
        total_shares = ratio(sums, np.where(privacy.thin(counts, min_rows), 0, sums.sum()))
    group_weights, known_sums = group_sums(placement.known, groups, n_groups, weights)
    suggested = partition.memory.remember("names", lambda: suggested_names(partition, {}))
    ids, contrasts = placement.ids, partition.contrasts(min_rows)
    telling = {one.column for own in contrasts for one in own if not one.trained and abs(one.v_test) >= _LEAST_V_TEST}

    def card(segment: int) -> Card:
        is_shown = sizes[segment] >= max(min_rows, 1)
        differences = [one for one in contrasts[segment] if one.text != phrases.NO_VALUE] if is_shown else []
        # A trait must show in its own figures, or its bar would point nowhere.
        traits = [one for one in differences if one.trained and one.effect * np.sign(one.shift) >= VISIBLE_EFFECT]
        rule, row = _rule(partition, segment, differences) if is_shown else None, None
        if is_shown and min_rows <= 1:
            row = partition.memory.remember(("typical", segment), lambda: _typical(placement, groups == segment))
        has_total = total_column is not None and is_shown and math.isfinite(total_shares[segment])
        is_judged = stability is not None and np.isfinite(stability.scores[segment])
        return Card(
            segment=segment,
            name=partition.names[segment],
            suggested_name=suggested[segment],
            note=partition.segment_notes[segment],
            color=partition.colors[segment],
            size=int(sizes[segment]),
            noun=placement.noun,
            share=float(partition.shares[segment]),
            known=float(known_sums[segment] / group_weights[segment]) if group_weights[segment] else 1.0,
            total=total,
            total_label=total_column.label if total_column else None,
            total_share=float(total_shares[segment]) if has_total else None,
            traits=_one_line_each(traits, _MOST_TRAITS),
            lifts=_one_line_each([one for one in differences if one.column in telling], _MOST_LIFTS),
            rule=rule,
            typical_row=row,
            typical_id=None if row is None or ids is None or ids[row] is None else str(ids[row]),
            stability=float(stability.scores[segment]) if stability and is_judged else None,
            stability_verdict=stability.verdicts[segment] if stability and is_judged else None,
        )

    return map_ordered(card, range(partition.n_segments))


def _rule(partition: Partition, segment: int, differences: list[Difference]) -> Rule:
    placement = partition.placement
    strongest = list(dict.fromkeys(one.column for one in differences if one.trained))[:_RULE_COLUMNS]
    columns = [column for name, column in placement.columns.items() if name in strongest]
    # A card for sharing may have fewer columns to choose from, and then it has a rule of its own.
    return partition.memory.remember(
        ("rule", segment, frozenset(strongest)),
        lambda: find_rule(columns, partition.labels == segment, placement.row_weights, placement.seed),
    )


def _typical(placement: Placement, members: Mask) -> int:
    rows = np.flatnonzero(members)
    own, known, weights = placement.complete(rows), placement.known[rows], placement.weights_of(rows)
    mean = np.average(own, axis=0, weights=weights if weights is not None and weights.any() else None)
    return int(rows[np.where(known == known.max(), squared_distances(own, mean), np.inf).argmin()])


def _one_line_each(differences: list[Difference], most: int) -> list[Difference]:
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
