"""What may leave in a report, a summary or a model: the rule of five.

A value leaves as it is only if at least five rows hold it. Any other number that leaves is made from at least five
rows, or is rounded until it is no row's own. All that is shared passes through here.
"""

import math
from collections.abc import Callable, Iterable

import numpy as np

from somlab.arrays import Floats, Ints, Mask
from somlab.notes import Note
from somlab.sampling import even_rows, squared_distances

MIN_ROWS = 5
"""The usual threshold of statistical offices for a figure that may be published."""
_STANDARD_SHARE = 0.25  # a value that so many rows hold, such as a list price, is one that anybody would guess
_GLANCED_ROWS = 2_000  # enough to find such a value
_PROTOTYPE_STEPS = 32  # over a column's range: too fine to see in a plane, and too coarse to solve for a row


def thin(counts: Ints | Floats, min_rows: int = MIN_ROWS) -> Mask:
    """Which cells, segments or levels have rows, but too few to show anything of them."""
    return (counts > 0) & (counts < min_rows)


def least_rows(n_rows: int) -> int:
    """How many rows must stand behind a level or a prototype: five, or a quarter of a smaller table, but never one.

    With five, nothing would be left of an example of a dozen rows.
    """
    return max(2, min(MIN_ROWS, n_rows // 4))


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

    Of four values or more, the lowest and the highest never count, so that it stays as robust as a median. `middle` is
    the place of a weighted median.
    """
    n_values = len(ordered)
    low, high = ((n_values - 1) // 2, n_values // 2) if middle is None else (middle, middle)
    if _holders(ordered, ordered[low]) < MIN_ROWS:
        trimmed = int(n_values > 3)
        low, high = max(low - MIN_ROWS // 2, trimmed), min(high + MIN_ROWS // 2, n_values - 1 - trimmed)
    return float(ordered[low : high + 1].mean())


def thresholds(cuts: Floats, ordered: Floats) -> Floats:
    """Those of a rule's `cuts` that are not the value of under five of the ascending `ordered`, or else are round."""
    is_round = np.array([float(f"{cut:.2g}") == cut for cut in cuts.tolist()], dtype=bool)
    return cuts[is_round | ~thin(_holders(ordered, cuts), least_rows(len(ordered)))]


def coarse(ordered: Floats, n_rows: int) -> Floats:
    """A column's known values, ascending, to learn a scale from.

    If under five differ from the rest, the mean and the spread would give them away, so they keep just one figure.
    """
    least, middle = least_rows(n_rows), ordered[len(ordered) // 2]
    usual = middle if _holders(ordered, middle) >= least else 0.0
    odd = ordered != usual
    if odd.sum() >= least and len(ordered) > 2:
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


def standard_values(values: Floats) -> Floats:
    """The values that a quarter of those other than zero have, such as a list price."""
    some = values[even_rows(len(values), _GLANCED_ROWS, 0)]
    some = some[amounts(some)]
    if len(some) < _GLANCED_ROWS // 10:  # a sparse column
        some = values[amounts(values)]
    held, counts = np.unique(some, return_counts=True)
    return held[counts >= max(_STANDARD_SHARE * len(some), MIN_ROWS)]


def amounts(values: Floats, standards: Iterable[float] = ()) -> Mask:
    """Which values can hide another in a sum.

    Zeros cannot: the sum of one bonus and a thousand zeros is that bonus. Nor can the `standards`, which anybody knows.
    """
    is_amount = (values > 0) | (values < 0)
    for standard in standards:
        is_amount &= values != standard
    return is_amount


def rare_rows(values: Floats, among: Mask) -> Ints:
    """Those of the rows `among` whose value under five rows hold."""
    rows = np.flatnonzero(among)
    return rows[_holders(np.sort(values), values[rows]) < MIN_ROWS] if len(rows) else rows


def exposed_sums(values: Floats, parts: Ints, groups: Floats) -> Mask:
    """Whether each group's sum or mean would give a row's value away. `groups` marks each one's `parts` with 1s.

    A group needs five `amounts`, unless it has only such as five rows of the table hold.
    """
    standards = standard_values(values)
    for rows in slice(_GLANCED_ROWS), slice(None):  # the first rows are mostly enough to clear every group
        is_amount = amounts(values[rows], standards)
        counts = np.bincount(parts[rows], is_amount, groups.shape[1])
        if (groups @ counts >= MIN_ROWS).all():
            return np.zeros(len(groups), dtype=bool)
    rare = rare_rows(values, thin(counts)[parts] & is_amount)
    return thin(groups @ counts) & groups[:, parts[rare]].any(axis=1)


def summable(values: Floats, groups: Ints, n_groups: int) -> Floats:
    """`values`, with gaps throughout each group whose sum would give one away.

    If those groups hide too few between them, the total less the other sums would tell, so these are made `_inexact`.
    """
    exposed = exposed_sums(values, groups, np.eye(n_groups))
    if not exposed.any():
        return values
    shared, is_amount = np.where(exposed[groups], np.nan, values), amounts(values, standard_values(values))
    if np.count_nonzero(is_amount & exposed[groups]) < MIN_ROWS:
        for group in np.flatnonzero(~exposed):
            if len(rows := np.flatnonzero(is_amount & (groups == group))):
                shared[rows] += _inexact(values[rows].mean(), values[rows]) - values[rows].mean()
    return shared


def lone_differences(first: Ints, second: Ints) -> Mask:
    """The rows that are all that some groups of one labelling have more than some groups of the other.

    Such a row is the only link between two sets of groups, where a group is linked to each that shares a row with it.
    """
    n_first, n_second = int(first.max()) + 1, int(second.max()) + 1
    pairs = first.astype(np.intp) * n_second + second
    shared = np.bincount(pairs, minlength=n_first * n_second).reshape(n_first, n_second)
    is_only_link = np.zeros(shared.shape, dtype=bool)
    for one, other in np.argwhere(shared == 1):
        links, reached = shared > 0, np.arange(n_first) == one
        links[one, other] = False
        while not links[reached, other].any():
            further = reached | links[:, links[reached].any(axis=0)].any(axis=1)
            if np.array_equal(further, reached):
                is_only_link[one, other] = True
                break
            reached = further
    return is_only_link.ravel()[pairs]


def rough_sums(sums: Floats, values: Floats) -> Floats:
    """Sums of some of the `values`, rounded so that each is unsure by about one row."""
    step = _about_one_row(np.nanstd(values))
    return np.round(sums / step) * step


def weights(weights: Floats | None, groups: Ints) -> Floats | None:
    """Row weights whose sums by group are no row's own: the rows of all thin groups share theirs evenly."""
    if weights is None:
        return None
    exposed = thin(np.bincount(groups + 1))[groups + 1]
    return np.where(exposed, weights[exposed].mean() if exposed.sum() >= MIN_ROWS else weights.mean(), weights)


def last_step(
    prototypes: Floats, sums: Floats, known: Floats, hits: Ints, spread: Callable[[Floats], Floats]
) -> Floats:
    """One more step of the batch rule, in which the rows of a thin cell count as its rounded prototype.

    A batch map's prototypes are equations in the cells' `sums`, and with the `hits` anyone could solve them for a lone
    row. `known` is the weight behind each sum, and `spread` is the last neighbourhood.
    """
    low, step = prototypes.min(axis=0), np.ptp(prototypes, axis=0) / _PROTOTYPE_STEPS
    rounded = low + step * np.round((prototypes - low) / np.where(step > 0, step, 1))
    sums = np.where(thin(hits, least_rows(int(hits.sum())))[:, None], rounded * known, sums)
    weights = spread(known)
    return np.divide(spread(sums), weights, out=prototypes.copy(), where=weights > 1e-150 * known.max())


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
    enough = least_rows(round(counts.sum(axis=0).max())) - 1e-6
    exposed, blurred = rows_behind(sigma) < enough, prototypes
    while exposed.any() and sigma < len(counts):
        sigma *= 1.2
        settled = exposed & ((rows_behind(sigma) >= enough) | (sigma >= len(counts)))
        means = spread(counts * prototypes, sigma) / np.maximum(spread(counts, sigma), 1e-300)
        blurred, exposed = np.where(settled, means, blurred), exposed & ~settled
    return blurred


def centers(centers: Floats, matrix: Floats, clusters: Ints, kind: str = "mean") -> Floats:
    """A partition's centres, of which none is a row. `kind` says what each is: a "mean", a "median" or a "medoid".

    A medoid becomes the mean of the five rows nearest to it, and a median that of the five middle values. A cluster of
    under five rows gets a signpost in place of its centre.
    """
    sizes, moved = np.bincount(clusters[clusters >= 0], minlength=len(centers)), centers.copy()
    least = least_rows(len(matrix))
    for cluster in np.flatnonzero((sizes >= least) & (kind != "mean")):
        own = matrix[clusters == cluster]
        is_median = kind == "median"
        moved[cluster] = [median(np.sort(x)) for x in own.T] if is_median else _nearest_mean(own, centers[cluster])
    is_thin = thin(sizes, least)
    if thin(sizes[is_thin].sum(), least):  # the table's mean less the other centres would tell
        for cluster in np.flatnonzero(sizes >= least):
            moved[cluster] = _inexact(moved[cluster], matrix[clusters == cluster])
    public = np.vstack([moved[~is_thin], matrix.mean(axis=0)])
    for cluster in np.flatnonzero(is_thin):
        rivals = [squared_distances(matrix, center) for center in np.delete(moved, cluster, axis=0)]
        moved[cluster] = _signpost(centers[cluster], public, matrix, np.min(rivals, axis=0, initial=np.inf))
    return moved


def without_lone_amounts(centers: Floats, rows: Floats, clusters: Ints, numbers: Mask) -> Floats:
    """Centres from which no amount can be worked out, where all of a cluster but a few rows have one standard value.

    Such a centre gets that value. `rows` has NaN for gaps, and `numbers` marks its columns that are amounts.
    """
    members = [np.flatnonzero(clusters == cluster) for cluster in range(len(centers))]
    standards = np.full(centers.shape, np.nan)
    for cluster, own in enumerate(members):
        first = np.sort(rows[own[: 4 * MIN_ROWS]], axis=0)  # if under five differ, the middle one of these does not
        for column in np.flatnonzero(numbers & (len(own) >= MIN_ROWS) & (first[1:] == first[:-1]).any(axis=0)):
            known = first[~np.isnan(first[:, column]), column]
            usual = known[len(known) // 2]
            if np.count_nonzero(known != usual) < min(MIN_ROWS, len(known) / 2):
                is_odd = np.zeros(len(rows), dtype=bool)
                is_odd[own] = np.abs(rows[own, column] - usual) > 0
                if is_odd.sum() < MIN_ROWS and len(rare_rows(rows[:, column], is_odd)):
                    standards[cluster, column] = usual
    moved = centers.copy()
    for column in np.flatnonzero(~np.isnan(standards).all(axis=0)):  # or the table's mean less the others would tell
        for cluster, own in enumerate(members):
            if len(known := rows[own, column][~np.isnan(rows[own, column])]):
                moved[cluster, column] = _inexact(centers[cluster, column], known)
    return np.where(np.isnan(standards), moved, standards)


def _signpost(center: Floats, public: Floats, matrix: Floats, reach: Floats) -> Floats:
    """A point that wins the same rows as `center`, and says only roughly where they are.

    It is the nearest `public` point, moved along as few features as will do, by steps rounded to powers of two.
    `reach` is each row's squared distance to the other centres.
    """
    start = public[squared_distances(public, center).argmin()]
    way, members = center - start, squared_distances(matrix, center) < reach
    with np.errstate(divide="ignore"):
        steps = np.sign(way) * 2.0 ** np.round(np.log2(np.abs(way)))
    ranks = np.argsort(np.argsort(-np.abs(way), kind="stable"))
    points = (
        start + stretch * steps * (ranks < 2**doublings)
        for doublings in range((len(way) - 1).bit_length() + 1)
        for stretch in (1, 0.7, 1.4)
    )
    return min(points, key=lambda point: np.count_nonzero((squared_distances(matrix, point) < reach) != members))


def _inexact(mean: Floats, rows: Floats) -> Floats:
    """The mean of `rows`, moved by far less than its standard error, so that their sum is unsure by about one row."""
    spread = rows.std(axis=0)
    step = _about_one_row(spread) / len(rows)
    return np.where(spread > 0, np.round(mean / step) * step, mean)


def _about_one_row(spread: Floats | np.floating) -> Floats:
    """A step for rounding sums: the next power of two from the rows' standard deviation."""
    return 2.0 ** np.ceil(np.log2(np.where(spread > 0, spread, 1)))


def _nearest_mean(rows: Floats, point: Floats) -> Floats:
    return rows[np.argsort(squared_distances(rows, point), kind="stable")[:MIN_ROWS]].mean(axis=0)


def _holders(ordered: Floats, values: Floats | float) -> Ints:
    return np.searchsorted(ordered, values, "right") - np.searchsorted(ordered, values, "left")
