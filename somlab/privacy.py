"""What may leave in a report, a summary or a model: the rule of five.

A value leaves as it is only if at least five rows hold it. Any other number that leaves is made from at least five
rows, or is rounded until it is no row's own. All that is shared passes through here.
"""

import math
from collections.abc import Callable, Iterable

import numpy as np

from somlab.arrays import Floats, Ints, Mask
from somlab.notes import Note
from somlab.sampling import squared_distances

MIN_ROWS = 5
"""The usual threshold of statistical offices for a figure that may be published."""
TOY_ROWS = 4 * MIN_ROWS
"""A smaller table is an example worked by hand: with its levels pooled or its map blurred, nothing would be left."""


def thin(counts: Ints | Floats, min_rows: int = MIN_ROWS) -> Mask:
    """Which cells, segments or levels have rows, but too few to show anything of them."""
    return (counts > 0) & (counts < min_rows)


def least_level_rows(n_rows: int) -> int:
    """How many rows a level needs to be kept by name, in a table of `n_rows`."""
    return MIN_ROWS if n_rows >= TOY_ROWS else 1


def notes(remarks: Iterable[Note]) -> list[Note]:
    """The notes that quote no cell, and one that counts the others."""
    remarks = list(remarks)
    shared = [note for note in remarks if not note.quotes_cells]
    if held_back := len(remarks) - len(shared):
        wording = "{count:note that quotes cells is|notes that quote cells are} held back: see `somlab inspect`."
        shared.append(Note("held back", wording, count=held_back))
    return shared


def median(ordered: Floats, middle: int | None = None) -> float:
    """The median of ascending values if five rows hold it, and else the mean of the five or six round it.

    The lowest and the highest value never count, so that it stays as robust as a median. `middle` is the place of a
    weighted median.
    """
    n_values = len(ordered)
    low, high = ((n_values - 1) // 2, n_values // 2) if middle is None else (middle, middle)
    if n_values > 2 and _holders(ordered, ordered[low]) < MIN_ROWS:
        low, high = max(low - MIN_ROWS // 2, 1), min(high + MIN_ROWS // 2, n_values - 2)
    return float(ordered[low : high + 1].mean())


def thresholds(cuts: Floats, ordered: Floats) -> Floats:
    """Those of a rule's `cuts` that are not the value of under five of the ascending `ordered`, or else are round."""
    is_round = np.array([float(f"{cut:.2g}") == cut for cut in cuts.tolist()], dtype=bool)
    return cuts[is_round | ~thin(_holders(ordered, cuts), least_level_rows(len(ordered)))]


def coarse(ordered: Floats, n_rows: int) -> Floats:
    """A column's known values, ascending, to learn a scale from.

    If under five differ from the rest, the mean and the spread would give them away, so they keep just one figure.
    """
    usual = ordered[len(ordered) // 2] if len(ordered) >= 2 * MIN_ROWS else 0.0
    odd = ordered != usual
    if odd.sum() >= MIN_ROWS or n_rows < TOY_ROWS:
        return ordered
    kept = ordered.copy()
    kept[odd] = [usual + float(f"{value - usual:.1g}") for value in ordered[odd]]
    return kept


def ends(ordered: Floats) -> tuple[float, float]:
    """The lowest and the highest of ascending values. Unless five rows hold it, each is rounded outwards."""
    low, high = float(ordered[0]), float(ordered[-1])
    exponent = math.floor(math.log10(high - low or abs(high) or 1.0)) - 2  # a step of at most 1% of the range

    def outwards(value: float, direction: Callable[[float], int]) -> float:
        steps = direction(round(value / 10.0**exponent, 9))
        return value if _holders(ordered, value) >= MIN_ROWS else float(f"{steps}e{exponent}")

    return outwards(low, math.floor), outwards(high, math.ceil)


def exposed_sums(values: Floats, parts: Ints, groups: Floats) -> Mask:
    """Whether each group's sum or mean would give a row's value away. `groups` marks each one's `parts` with 1s.

    Zeros hide nothing: the sum of one bonus and a thousand zeros is that bonus. So a group needs five other values,
    unless it has only such as five rows of the table hold, like the 1s of a flag.
    """
    counted = np.abs(values) > 0
    counts = np.bincount(parts[counted], minlength=groups.shape[1])
    if not thin(counts).any():
        return np.zeros(len(groups), dtype=bool)
    rows = np.flatnonzero(thin(counts)[parts] & counted)
    rare = rows[_holders(np.sort(values[counted]), values[rows]) < MIN_ROWS]
    return thin(groups @ counts) & groups[:, parts[rare]].any(axis=1)


def summable(values: Floats, groups: Ints, n_groups: int) -> Floats:
    """`values`, with gaps throughout each group whose sum would give one away."""
    exposed = exposed_sums(values, groups, np.eye(n_groups))
    return np.where(exposed[groups], np.nan, values) if exposed.any() else values


def weights(weights: Floats | None, groups: Ints) -> Floats | None:
    """Row weights whose sums by group are no row's own: the rows of all thin groups share theirs evenly."""
    if weights is None:
        return None
    exposed = thin(np.bincount(groups + 1))[groups + 1]
    return np.where(exposed, weights[exposed].mean() if exposed.sum() >= MIN_ROWS else weights.mean(), weights)


def prototypes(prototypes: Floats, counts: Floats, spread: Callable[[Floats, float], Floats], sigma: float) -> Floats:
    """A map's prototypes, with those that a lone row has pulled onto itself drawn back among their neighbours.

    counts: (cells, 1 or columns), the rows with a known value.
    spread, sigma: the grid's Gaussian sum, and the last width of the neighbourhood in training.
    """

    def rows_behind(width: float) -> Floats:
        # Kish's effective number of rows. The squares of a Gaussian's weights are a Gaussian narrower by root 2.
        squares = spread(counts, width / math.sqrt(2))
        return np.divide(spread(counts, width) ** 2, squares, out=np.full(counts.shape, np.inf), where=squares > 0)

    # Where five rows share one cell, rounding can leave their effective number a hair below five.
    enough = MIN_ROWS - 1e-6
    exposed = (rows_behind(sigma) < enough) & (counts.sum(axis=0).max() >= TOY_ROWS)
    blurred = prototypes
    while exposed.any() and sigma < len(counts):
        sigma *= 1.2
        settled = exposed & ((rows_behind(sigma) >= enough) | (sigma >= len(counts)))
        means = spread(counts * prototypes, sigma) / np.maximum(spread(counts, sigma), 1e-300)
        blurred, exposed = np.where(settled, means, blurred), exposed & ~settled
    return blurred


def centers(centers: Floats, matrix: Floats, clusters: Ints, kind: str = "mean") -> Floats:
    """A partition's centres, of which none is a row. `kind` says what each is: a "mean", a "median" or a "medoid".

    A medoid becomes the mean of the five rows nearest to it, and a median that of the five middle values. A cluster of
    under five rows is drawn towards the table's five nearest rows, as far as it can be without gaining or losing any.
    """
    sizes, moved = np.bincount(clusters[clusters >= 0], minlength=len(centers)), centers.copy()
    for cluster in np.flatnonzero((sizes >= MIN_ROWS) & (kind != "mean")):
        own = matrix[clusters == cluster]
        is_median = kind == "median"
        moved[cluster] = [median(np.sort(x)) for x in own.T] if is_median else _nearest_mean(own, centers[cluster])
    for cluster in np.flatnonzero(thin(sizes) & (len(matrix) >= TOY_ROWS)):
        rivals = [squared_distances(matrix, center) for center in np.delete(moved, cluster, axis=0)]
        reach, step = np.min(rivals, axis=0), _nearest_mean(matrix, centers[cluster]) - centers[cluster]
        members = squared_distances(matrix, centers[cluster]) < reach
        for halvings in range(10):
            moved[cluster] = centers[cluster] + step / 2**halvings
            if np.array_equal(squared_distances(matrix, moved[cluster]) < reach, members):
                break
    return moved


def _nearest_mean(rows: Floats, point: Floats) -> Floats:
    return rows[np.argpartition(squared_distances(rows, point), MIN_ROWS - 1)[:MIN_ROWS]].mean(axis=0)


def _holders(ordered: Floats, values: Floats | float) -> Ints:
    return np.searchsorted(ordered, values, "right") - np.searchsorted(ordered, values, "left")
