"""Finding groups of rows that valleys in density part from each other."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.cluster.kmeans import KMeans
from somlab.evidence.sweep import pairwise_squares, sweep
from somlab.evidence.valleys import Survey, Valley, find_valley

# Scores are in standard errors. On even noise, the best of the windows on one line reaches 2.4 one time in ten.
CHANCE_SCORE = 2.4
MIN_DIP_SCORE = 2.7  # a little over chance: such a dip counts only together with others
MIN_SCORE = 3.5  # what one dip needs alone, for under 1% of false alarms
MAX_LEVEL = 0.7  # a shallower dip is a shoulder, however certain
MAX_PIECES = 22  # a little over the most segments that are suggested
ROWS_PER_PIECE = 5  # fewer show no peak
BOTH_WAYS_ROWS = 2000  # above this, half the rows are enough

Parting = tuple[int, int, Valley]


@dataclass(frozen=True, eq=False)
class Grouping:
    """The k-means pieces of one k, joined into groups wherever no valley lies between neighbours."""

    shares: Floats
    """Each group's share of the rows."""
    borders: list[Parting]
    """Neighbouring groups, and the valley between them."""
    tested: list[Valley]
    """Every line that was looked along, whether it dips or not."""

    @property
    def levels(self) -> Floats:
        """For each group, the level of the shallowest valley round it."""
        levels = np.zeros(len(self.shares))
        for first, second, valley in self.borders:
            levels[[first, second]] = np.maximum(levels[[first, second]], valley.level)
        return levels

    @property
    def level(self) -> float:
        """That of the typical group."""
        return float(np.median(self.levels))

    @property
    def score(self) -> float:
        """That of the least certain valley."""
        return min(valley.score for *_, valley in self.borders)


def find_groupings(X: Floats, weights: Floats, rng: np.random.Generator) -> Iterator[Grouping]:
    """A grouping for each number of pieces. Half the rows place the centres, and the other half are counted."""
    order = rng.permutation(len(X))
    first, second = ((X[rows], weights[rows]) for rows in (order[::2], order[1::2]))
    most, seed = min(MAX_PIECES, max(2, len(X) // (2 * ROWS_PER_PIECE))), int(rng.integers(2**31))
    # A small table has no rows to spare, so its halves also swap roles.
    swapped = sweep(*second, most, seed) if len(X) < BOTH_WAYS_ROWS else {}
    for k, model in sweep(*first, most, seed).items():
        if len(centers := _crowded(model)) < 2:
            continue
        survey = Survey(*second, centers)
        if k in swapped and len(others := _crowded(swapped[k])):
            yield _join(survey, _pooled(survey, Survey(*first, others), pairwise_squares(centers, others)))
        else:
            yield _join(survey, survey.tally)


def _crowded(model: KMeans) -> Floats:
    """The centres that serve more than a few stray rows."""
    return model.cluster_centers_[np.bincount(model.labels_, minlength=model.n_clusters) >= 3]


def _pooled(survey: Survey, swapped: Survey, apart: Floats) -> Callable[[int, int], Floats]:
    """Count the rows of both halves, wherever the halves found much the same two centres by themselves."""
    twins, offsets = apart.argmin(axis=1), apart.min(axis=1)

    def tally(first: int, second: int) -> Floats:
        counts = survey.tally(first, second)
        if max(offsets[first], offsets[second]) < 0.4**2 * survey.between[first, second]:
            counts += swapped.tally(twins[first], twins[second])
        return counts

    return tally


def _join(survey: Survey, tally: Callable[[int, int], Floats]) -> Grouping:
    groups = np.arange(len(survey.between))
    valleys, tested, unsure = [], [], []
    for first, second in survey.neighbors():
        if groups[first] != groups[second]:
            tested.append(valley := find_valley(tally(first, second)))
            if valley.score >= MIN_DIP_SCORE and valley.level <= MAX_LEVEL:
                valleys.append((first, second, valley))
            elif valley.is_bare:
                unsure.append((first, second))
            else:
                groups[groups == groups[second]] = groups[first]
    # Too few rows to show a valley are no bridge across one that another line has shown.
    for first, second in unsure:
        if not any({groups[a], groups[b]} == {groups[first], groups[second]} for a, b, _ in valleys):
            groups[groups == groups[second]] = groups[first]
    borders = _drop_weak_borders(groups, valleys)
    groups = np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(groups[survey.labels], survey.weights, groups.max() + 1)
    borders = [(int(groups[a]), int(groups[b]), valley) for a, b, valley in borders]
    return Grouping(sizes / sizes.sum(), borders, tested)


def _drop_weak_borders(groups: Ints, valleys: list[Parting]) -> list[Parting]:
    """Join groups, in place, until all that parts any two of them adds up to enough. Returns the valleys left."""
    # More pieces give chance more places to dip, so they need more.
    needed = MIN_SCORE**2 - CHANCE_SCORE**2 + 3.5 * np.log(len(groups) / 2)
    while borders := [(a, b, valley) for a, b, valley in valleys if groups[a] != groups[b]]:
        evidence: defaultdict[tuple[int, ...], float] = defaultdict(float)
        for a, b, valley in borders:
            evidence[tuple(sorted(groups[[a, b]]))] += valley.score**2 - CHANCE_SCORE**2
        weakest = min(evidence, key=evidence.__getitem__)
        if evidence[weakest] >= needed:
            break
        groups[groups == weakest[1]] = weakest[0]
    return borders
