"""Whether the rows form natural groups, or one cloud that any method would slice."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from somlab.arrays import Floats, Mask
from somlab.cluster.validation import check_rows, check_seed
from somlab.errors import InputError
from somlab.evidence.borders import Classes
from somlab.evidence.groups import MAX_LEVEL, Grouping, find_groupings
from somlab.evidence.ties import untie, without_copies
from somlab.evidence.valleys import Valley
from somlab.phrases import count, percent
from somlab.sampling import draw_sample

Verdict = Literal["distinct", "overlapping", "none", "untested"]

SAMPLE_ROWS = 6000  # enough to see a valley between groups 3.5 standard deviations apart
_FEWEST_ROWS = 20  # two peaks of five rows, in each half
FEW_ROWS = 150  # below this, groups 4 standard deviations apart are mostly missed
DEEP_LEVEL = 0.25  # of the peaks' density: hardly a row is then in doubt
_DEEP_SEPARATION = 5.5  # two bell curves this many standard deviations apart, rounded by counting, dip to about that


@dataclass(frozen=True, eq=False)
class Structure:
    """A verdict on whether groups exist, with its evidence."""

    verdict: Verdict
    """ "none" means that no groups were found, not that segments are useless. "untested" means that none could be."""
    sentence: str
    shares: tuple[float, ...] = (1.0,)
    """The share of the rows in each group that valleys part from the others, largest first."""
    valleys: tuple[Valley, ...] = ()
    """The valleys between neighbouring groups, deepest first. With no groups, the lines across the main cuts."""
    n_rows: int = 0
    """How many rows were tested."""
    note: str = ""
    """What was tested, if not every row and column."""
    n_peaks: int = 1
    """The number of groups if those that overlap within a distinct group count one by one."""

    @property
    def n_groups(self) -> int:
        return len(self.shares)

    def __repr__(self) -> str:
        return f"<Structure {self.verdict!r}: {self.sentence}>"


def assess_structure(X: ArrayLike, continuous: ArrayLike | None = None, random_state: Any = 0) -> Structure:
    """Look for valleys in the density of the rows.

    Parameters
    ----------
    X : array of shape (n_rows, n_features)
        Complete rows, on comparable scales. For a table with categories or gaps, use `analyze` and `study.structure`.
    continuous : array of bool, optional
        The columns to look in. By default these are all that take more than two values: a category's indicators always
        have a gap between 0 and 1, which says nothing.
    random_state : int, Generator or None, default 0

    Examples
    --------
    >>> from somlab.datasets import make_blobs
    >>> assess_structure(make_blobs(n_rows=400, n_groups=4)[0]).n_groups
    4
    """
    X, rng = check_rows(X), check_seed(random_state)
    sample = draw_sample(X, SAMPLE_ROWS, rng)
    rows, notes = X[sample.rows], []
    if len(rows) < len(X):
        notes.append(f"Tested on a sample of {len(rows):,} of the {len(X):,} rows, which favours far-out ones.")
    columns = measured_columns(rows, continuous)
    if not columns.any():
        return untested("no feature is a number with a range of values")
    if np.ptp(rows[:, ~columns], axis=0).any():
        notes.append("Categories and yes/no features are left out, since they always have gaps.")
    kept = without_copies(rows := rows[:, columns])
    if len(kept) < _FEWEST_ROWS:
        return untested(f"with {count(len(kept), 'distinct row')}, they cannot be told from chance")
    if len(kept) < 0.95 * len(rows):
        notes.append("Repeated rows count once.")
    weights = sample.weights[kept]
    rows = untie(rows[kept] - np.median(rows, axis=0), weights, rng)
    return _judge(list(find_groupings(rows, weights, rng)), len(rows), " ".join(notes))


def untested(why: str) -> Structure:
    return Structure("untested", f"Natural groups could not be tested for: {why}.")


def structure_of_classes(classes: Classes, n_rows: int) -> Structure:
    """The verdict on latent classes that were looked for in a table of `n_rows`."""
    tested, valleys = len(classes.rows), tuple(border.valley for border in reversed(classes.borders))
    note = f"Numbers and categories were tested together{f', on {tested:,} of the rows' if tested < n_rows else ''}."
    if classes.k == 1:
        if any(valley.level <= MAX_LEVEL for valley in valleys):
            valleys, note = (), f"{note} Gaps and ridges that only follow the levels of a column or two do not count."
        return _one_cloud(valleys, tested, note)
    shares = tuple(sorted(classes.memberships.mean(axis=1).tolist(), reverse=True))
    if np.median([border.separation for border in classes.borders]) >= _DEEP_SEPARATION:
        sentence = f"These are natural groups: {classes.k} stand apart, with few rows between them."
        return Structure("distinct", sentence, shares, valleys, tested, note, classes.k)
    sentence = (
        f"There are {classes.k} natural groups, but they overlap: they stand further apart than slices of one cloud "
        "would, yet a row near a border could belong to either side."
    )
    return Structure("overlapping", sentence, shares, valleys, tested, note, classes.k)


def _one_cloud(valleys: tuple[Valley, ...], n_rows: int, note: str) -> Structure:
    sentence = (
        "No natural groups were found. The segments are convenient slices of one cloud: "
        "they can be useful, but their borders are arbitrary."
    )
    if n_rows < FEW_ROWS:
        sentence += f" With only {n_rows} rows, only a wide gap would show."
    return Structure("none", sentence, (1.0,), valleys, n_rows, note)


def measured_columns(X: Floats, continuous: ArrayLike | None) -> Mask:
    """The columns that are marked continuous and take more than two values."""
    columns = ((np.fmin.reduce(X) < X) & (np.fmax.reduce(X) > X)).any(axis=0)
    if continuous is None:
        return columns
    marked = np.asarray(continuous)
    if marked.shape != columns.shape or marked.dtype != bool:
        raise InputError(f"continuous must be True or False for each of the {count(len(columns), 'column')}.")
    return columns & marked


def _judge(groupings: list[Grouping], n_rows: int, note: str) -> Structure:
    parted = [grouping for grouping in groupings if grouping.borders]
    if not parted:
        return _one_cloud(tuple(grouping.tested[0] for grouping in groupings[:2] if grouping.tested), n_rows, note)

    # Each group counts by the depth of its valleys, so a faint split does not outvote a clear one.
    found = max(parted, key=lambda grouping: np.maximum(1 - grouping.levels / MAX_LEVEL, 0.1).sum())
    alike = (grouping for grouping in parted if len(grouping.shares) == len(found.shares))
    best = max(alike, key=lambda grouping: grouping.score)
    if best.level > DEEP_LEVEL:
        # Overlapping groups may lie in lumps that are themselves far apart.
        deep = [g for g in parted if g.levels.max() <= DEEP_LEVEL / 2 and g.score >= 5 and g.shares.max() <= 0.9]
        best = max(deep, key=lambda grouping: (len(grouping.shares), grouping.score), default=best)
    shares = tuple(sorted(map(float, best.shares), reverse=True))
    valleys = tuple(sorted((valley for *_, valley in best.borders), key=lambda valley: valley.level))
    thinning = f"about {percent(best.level)} of their peak density"
    if best.level <= DEEP_LEVEL:
        gaps = "the gaps are all but empty" if best.level < 0.05 else f"the rows thin out to {thinning}"
        sentence = f"These are natural groups: at least {len(shares)} stand apart, and between them {gaps}."
        return Structure("distinct", sentence, shares, valleys, n_rows, note, len(found.shares))
    sentence = (
        f"There are at least {len(shares)} natural groups, but they overlap: between them the rows thin out only to "
        f"{thinning}. A row near a border could belong to either side."
    )
    return Structure("overlapping", sentence, shares, valleys, n_rows, note, len(shares))
