"""Hot spots: areas of the map where the outcome is high. They are found on some rows, and measured on others."""

import numpy as np

from somlab import privacy
from somlab.arrays import Floats, Ints, Mask
from somlab.core.columns import group_sums, ratio
from somlab.model.outcome import Spot
from somlab.outcomes import measures
from somlab.outcomes.holdout import Holdout
from somlab.som import Grid

MOST_SPOTS = 3  # as many as a campaign can address
_SIGMA = 1.0  # in cells: evens out the few rows of a cell, and keeps a corner's peak
_LEAST_SHARE = 0.02  # of the rows; a smaller spot is not worth a campaign
_LEAST_RISE = 0.3  # in standard deviations of the outcome; 20% against 10% is a little more than that


def cell_rates(grid: Grid, cells: Ints, values: Floats, weights: Floats) -> Floats:
    """The mean of `values` in and near each cell. Far from all rows it is the mean of all."""
    totals, sums = group_sums(values, cells, grid.n_cells, weights)
    overall = float(np.average(values, weights=weights))
    return np.nan_to_num(grid.smooth(ratio(sums, totals), _SIGMA, totals), nan=overall)


def find_spots(grid: Grid, cells: Ints, scores: Floats, holdout: Holdout, has_shares: bool) -> list[Spot]:
    """The hills in the `scores` of the learning rows, if the held-out rows bear them out."""
    own, weights = cells[holdout.learning], holdout.weights[holdout.learning]
    rates, overall = cell_rates(grid, own, scores, weights), np.average(scores, weights=weights)
    shares = np.bincount(own + 1, weights, grid.n_cells + 1)[1:] / weights.sum()
    lowest_peak = overall + _LEAST_RISE * holdout.outcome[holdout.learning].std()

    def hill(peak: int) -> Mask | None:
        """Down to half its height, or further if that is too few rows. None on the slope of a higher peak."""
        half = (rates[peak] + overall) / 2
        for height in np.linspace(half, min(half, lowest_peak), 6):
            pieces = grid.pieces(rates >= height)
            area = pieces == pieces[peak]
            if shares[area].sum() >= _LEAST_SHARE:
                return area if rates[area].max() == rates[peak] else None
        return None

    neighbors = np.where(grid.neighbors >= 0, rates[grid.neighbors], -np.inf)
    peaks = np.flatnonzero((rates > lowest_peak) & (rates >= neighbors.max(axis=1, initial=-np.inf)))
    spots, taken = [], np.zeros(grid.n_cells, dtype=bool)
    for peak in peaks[np.argsort(-rates[peaks])]:
        if (area := hill(peak)) is not None and not (area & taken).any():
            taken |= area
            spots.append(_measured(np.flatnonzero(area), cells, holdout, has_shares))
    return [spot for spot in spots if spot][:MOST_SPOTS]


def _measured(area: Ints, cells: Ints, holdout: Holdout, has_shares: bool) -> Spot | None:
    outcome, weights = holdout.outcome[holdout.held_out], holdout.weights[holdout.held_out]
    inside = np.isin(cells[holdout.held_out], area)
    if (
        min(inside.sum(), (~inside).sum()) < 2 * privacy.MIN_ROWS
        or np.count_nonzero(outcome[inside]) < privacy.MIN_ROWS
    ):
        return None
    rate = measures.rate_of(outcome[inside], weights[inside], holdout.yes_no)
    overall = float(np.average(outcome, weights=weights))
    if rate.low <= overall:
        return None
    lift, share = rate.rate / overall, float(weights[inside].sum() / weights.sum())
    return Spot(area.tolist(), rate, *((lift, lift * share) if has_shares else (None, None)))
