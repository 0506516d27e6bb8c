"""Columns that all but give the outcome away, such as the date on which a customer left."""

import numpy as np

from somlab.arrays import Ints
from somlab.core.columns import CategoryColumn, Column
from somlab.core.placement import Placement
from somlab.outcomes import measures
from somlab.outcomes.holdout import Holdout

GIVEAWAY_SKILL = 0.95
"""An AUC or R² that whole tables of honest columns seldom reach, and one column alone hardly ever."""
_BINS = 20  # lose under 0.01 of a perfect column's skill
_SAMPLE_ROWS = 4000  # tell a skill to within about 0.01


def find_giveaways(placement: Placement, name: str, holdout: Holdout) -> dict[str, float]:
    """The columns beside the outcome `name` that reach `GIVEAWAY_SKILL` alone, each with its skill."""
    held_out, learning = (holdout.sample(rows, _SAMPLE_ROWS) for rows in (holdout.held_out, holdout.learning))
    rows = np.concatenate([held_out, learning])
    frame, outcome, weights = placement.table.frame[rows], holdout.outcome[rows], holdout.weights[rows]
    if not holdout.yes_no:
        outcome = measures.ranks(outcome, weights)  # or the few largest values would hide even a copy
    sides = np.arange(len(held_out)), np.arange(len(held_out), len(rows))
    skills = {
        other: measures.skill_of_groups(
            _bins(placement.column_in(frame, other)), outcome, weights, *sides, holdout.yes_no
        )
        for other in placement.column_names
        if other != name
    }
    return {other: skill for other, skill in skills.items() if skill >= GIVEAWAY_SKILL}


def _bins(column: Column) -> Ints:
    """Gaps are a bin of their own, since being filled in is often what gives the outcome away."""
    if isinstance(column, CategoryColumn):
        return column.codes
    known = ~np.isnan(column.values)
    bins = np.full(len(known), -1)
    if known.any():
        places = measures.ranks(column.values[known], np.ones(known.sum()))
        bins[known] = places * min(_BINS, max(len(places) // 10, 2))
    return bins
