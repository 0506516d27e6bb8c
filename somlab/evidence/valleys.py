"""Whether the density of rows falls and rises again on the line between two centres."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.special import xlogy

from somlab.arrays import Floats, Ints, Mask
from somlab.core.matching import crosstab
from somlab.evidence.sweep import pairwise_squares

# Positions on the line: 0 is the first centre, and 1 the second.
BINS_BETWEEN = 16
EDGES = np.linspace(-0.75, 1.75, 41)
N_BINS = len(EDGES) - 1
MIN_PEAK_ROWS = 5  # fewer are strays
NEAREST = 4  # centres to look towards from each, which is enough to surround one in a plane

# Windows are pairs of edge numbers. A peak's is centred on its centre, and a floor's lies between the two.
_CENTERS = np.searchsorted(EDGES, [0.0, 1.0])
_REACHES = np.array([1, 2, 4])
_PEAKS = _CENTERS[:, None, None] + np.stack([-_REACHES, _REACHES], axis=1)
_FLOORS = _CENTERS[0] + np.array([(s, s + w) for w in (1, 2, 4, 6, 8, 12) for s in range(2, BINS_BETWEEN - 1 - w)])
# These two are (sides, reaches, floors).
_APART = np.stack([_PEAKS[0, :, 1:] <= _FLOORS[:, 0], _PEAKS[1, :, :1] >= _FLOORS[:, 1]])
_PEAK_SHARE = np.diff(_PEAKS) / (np.diff(_PEAKS) + np.diff(_FLOORS).T)


@dataclass(frozen=True, eq=False)
class Valley:
    """The clearest dip between two centres."""

    counts: Floats
    """Rows in each bin of `EDGES`, by weight."""
    n_rows: int
    """How many rows were counted."""
    score: float
    """By how many standard errors the floor lies below the lower of the two peaks."""
    level: float
    """The floor's density as a share of the lower peak's: 0 is an empty gap, and 1 no dip."""
    floor: tuple[float, float]
    """Where on the line the floor starts and ends."""

    @property
    def edges(self) -> Floats:
        """Of the bins: 0 is the first centre, and 1 the second."""
        return EDGES

    @property
    def is_bare(self) -> bool:
        """Whether no row lies in the middle half of the way."""
        return not self.counts[_CENTERS[0] + BINS_BETWEEN // 4 : _CENTERS[1] - BINS_BETWEEN // 4].any()


class Survey:
    """Centres, and rows that had no part in placing them."""

    def __init__(self, X: Floats, weights: Floats, centers: Floats) -> None:
        self.weights = weights
        self.to_rows = pairwise_squares(centers, X)
        self.between = pairwise_squares(centers, centers)
        self.labels = self.to_rows.argmin(axis=0)

    def neighbors(self) -> Ints:
        """The pairs of centres to look between, nearest first: (pairs, 2). They connect all the centres.

        A pair's rows touch, or it is among a centre's nearest and has no third centre between.
        """
        k = len(self.between)
        first, second = np.triu_indices(k, 1)
        lengths = self.between[first, second]
        in_sight = (self.between[first] + self.between[second]).min(axis=1) >= 0.9 * lengths
        reach = np.sort(self.between, axis=1)[:, min(NEAREST, k - 1)]
        near = lengths <= np.maximum(reach[first], reach[second])
        tree = minimum_spanning_tree(self.between / self.between.max() + 1).toarray() > 0
        pairs = np.flatnonzero(((in_sight & near) | (tree | tree.T | self._touching())[first, second]) & (lengths > 0))
        return np.column_stack([first, second])[pairs[np.argsort(lengths[pairs])]]

    def _touching(self) -> Mask:
        """Which pairs share a border with rows on it. In a ring, the centre of something else may block their sight."""
        k, rows = len(self.between), np.arange(len(self.labels))
        others = self.to_rows.copy()
        others[self.labels, rows] = np.inf
        runners_up = others.argmin(axis=0)
        margins = others[runners_up, rows] - self.to_rows[self.labels, rows]
        close = margins < 0.2 * self.between[self.labels, runners_up]
        shared = crosstab(self.labels[close], runners_up[close], (k, k))
        sizes = np.bincount(self.labels, minlength=k)
        return shared + shared.T >= np.maximum(4, 0.05 * np.add.outer(sizes, sizes))

    def tally(self, first: int, second: int) -> Floats:
        """Along the line, bin by bin: the rows, their weights and their squared weights, as (3, bins).

        Only rows in a straight corridor that keeps clear of the other centres count. The two pieces' own rows would
        show a waist even in one cloud, since other pieces squeeze them where they meet. A convex corridor of even
        width through a log-concave cloud always shows a single peak.
        """
        length = self.between[first, second]
        positions = (self.to_rows[first] - self.to_rows[second]) / (2 * length) + 0.5
        # A row is in the corridor if, slid along the line to 1/4 and to 3/4, no other centre is nearer than the pair.
        along = self.between[first] - self.between[second] + length
        room = np.minimum(-along / 4, length / 2 - 3 * along / 4)
        room[[first, second]] = np.inf
        leads = np.outer(along, positions)
        leads += self.to_rows
        leads += room[:, None]
        inside = (leads.min(axis=0) >= self.to_rows[first]) & (positions >= EDGES[0]) & (positions < EDGES[-1])
        bins, weights = np.searchsorted(EDGES, positions[inside], "right") - 1, self.weights[inside]
        return np.array([np.bincount(bins, weights**power, N_BINS) for power in (0, 1, 2)], dtype=float)


def find_valley(tally: Floats) -> Valley:
    """Scan for a window that is emptier than those round both centres, which no single peak allows."""
    totals = np.zeros((3, N_BINS + 1))
    tally.cumsum(axis=1, out=totals[:, 1:])
    peak_rows, peak, peak_squares = totals[:, _PEAKS[..., 1:]] - totals[:, _PEAKS[..., :1]]
    _, floor, floor_squares = totals[:, _FLOORS[:, 1]] - totals[:, _FLOORS[:, 0]]
    # Half a row more in each floor, or small counts would look surer and deeper than they are.
    half_row = peak_squares / np.maximum(peak, 1e-9) / 2
    floor = floor + half_row
    both = np.maximum(peak + floor, 1e-9)
    # The likelihood ratio against equal densities. Uneven weights count as fewer rows.
    deviance = xlogy(peak, peak / (both * _PEAK_SHARE)) + xlogy(floor, floor / (both * (1 - _PEAK_SHARE)))
    deviance *= 2 * both / np.maximum(peak_squares + floor_squares, 1e-9)
    evidence = np.where(_APART & (peak > both * _PEAK_SHARE) & (peak_rows >= MIN_PEAK_ROWS), deviance, 0.0)
    weaker = evidence.max(axis=1).min(axis=0)
    best = int(weaker.argmax())
    (start, end), n_rows = _FLOORS[best], int(totals[0, -1])
    if weaker[best] <= 0:
        return Valley(tally[1], n_rows, 0.0, 1.0, (0.5, 0.5))
    levels = (floor + half_row)[..., best] / (end - start) * 2 * _REACHES / np.maximum(peak[..., 0], 1e-9)
    level = levels[[0, 1], evidence[..., best].argmax(axis=1)].max()
    return Valley(tally[1], n_rows, float(np.sqrt(weaker[best])), float(level), (EDGES[start], EDGES[end]))
