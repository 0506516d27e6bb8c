"""Rates with intervals, and how well scores rank an outcome. Rows count by their weights."""

import numpy as np

from somlab import privacy
from somlab.arrays import Floats, Ints
from somlab.core.columns import effective_rows
from somlab.model.outcome import HeldOutSkill, Rate

_Z = 1.96  # for a 95% interval
_BEYOND_CHANCE = 2.33  # standard errors that chance passes once in a hundred times


def rate_of(outcome: Floats, weights: Floats, yes_no: bool) -> Rate:
    """Wilson's interval for a yes or no, and the normal one for a number."""
    rate, n_rows = float(np.average(outcome, weights=weights)), effective_rows(weights)
    variance = float(np.average((outcome - rate) ** 2, weights=weights))
    if yes_no:
        pull = _Z**2 / n_rows
        middle, reach = (rate + pull / 2) / (1 + pull), _Z * ((variance + pull / 4) / n_rows) ** 0.5 / (1 + pull)
        return Rate(rate, 0.0 if rate == 0 else middle - reach, 1.0 if rate == 1 else middle + reach)
    reach = _Z * (variance / max(n_rows - 1, 1)) ** 0.5
    return Rate(rate, rate - reach, rate + reach)


def skill(scores: Floats, outcome: Floats, weights: Floats, yes_no: bool) -> float:
    """The AUC for a yes or no, where chance gets 0.5. For a number the R², where chance gets 0 at best."""
    if yes_no:
        events, others = weights * outcome, weights * (1 - outcome)
        return float(events @ ranks(scores, others) / events.sum()) if events.any() and others.any() else 0.5
    spread = weights @ (outcome - np.average(outcome, weights=weights)) ** 2
    return float(1 - weights @ (outcome - scores) ** 2 / spread) if spread else 0.0


def skill_of_groups(
    groups: Ints, outcome: Floats, weights: Floats, held_out: Ints, learning: Ints, yes_no: bool
) -> float:
    """The skill on the rows `held_out` of each group's rate among the rows `learning`. Groups start at -1."""
    own, n_groups = groups[learning] + 1, int(groups.max()) + 2
    overall, one_row = np.average(outcome[learning], weights=weights[learning]), weights[learning].mean()
    # With one more row at the overall rate, a group that has no others gets that.
    sums = np.bincount(own, (weights * outcome)[learning], n_groups) + one_row * overall
    rates = sums / (np.bincount(own, weights[learning], n_groups) + one_row)
    return skill(rates[groups[held_out] + 1], outcome[held_out], weights[held_out], yes_no)


def evidence_of(scores: Floats, outcome: Floats, weights: Floats, yes_no: bool) -> HeldOutSkill:
    """From the scores and outcomes of held-out rows."""
    rate = float(np.average(outcome, weights=weights))
    by_score, by_outcome = ranks(scores, weights) - 0.5, ranks(outcome, weights) - 0.5
    spreads = np.sqrt((weights @ by_score**2) * (weights @ by_outcome**2))
    beats_chance = weights @ (by_score * by_outcome) * np.sqrt(effective_rows(weights)) > _BEYOND_CHANCE * spreads
    measure, gains = "AUC" if yes_no else "R²", _gains(scores, outcome, weights)
    beats_chance = bool(beats_chance and np.ptp(scores) > 0)
    return HeldOutSkill(len(scores), measure, skill(scores, outcome, weights, yes_no), beats_chance, rate, gains)


def ranks(values: Floats, weights: Floats) -> Floats:
    """For each row, the share of the weight that has a lower value. Equal values count half."""
    places = np.unique(values, return_inverse=True)[1]
    tied = np.bincount(places, weights)
    return ((tied.cumsum() - tied / 2) / tied.sum())[places]


def _gains(scores: Floats, outcome: Floats, weights: Floats) -> list[float]:
    """See `HeldOutSkill.gains`. The line is straight across ties, and across five rows at least, so it shows no row."""
    places = np.unique(-scores, return_inverse=True)[1]
    rows_so_far = np.bincount(places).cumsum()
    blocks = np.unique(np.searchsorted(rows_so_far, np.arange(0, len(scores), 2 * privacy.MIN_ROWS)[1:-1]))
    ends = [*blocks[np.diff(rows_so_far[blocks], prepend=0) >= privacy.MIN_ROWS], -1]
    shares, sums = (
        np.bincount(places, values).cumsum()[ends] / weights.sum() for values in (weights, weights * outcome)
    )
    return np.interp(np.linspace(0, 1, 101), [0, *shares], [0, *sums]).tolist()
