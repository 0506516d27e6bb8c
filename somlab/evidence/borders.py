"""Whether latent classes are groups: do they stand further apart than the slices of one cloud would?"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.classes.em import MOST_FACTORS, Fit, improve
from somlab.classes.mixture import Mixture
from somlab.classes.search import Search, search_rows
from somlab.classes.variables import BREADTH, Answers, find_variables
from somlab.cluster.validation import distinct_rows
from somlab.core.matching import best_jaccard
from somlab.evidence.cloud import one_cloud
from somlab.evidence.stability import GRADES
from somlab.evidence.valleys import EDGES, Valley, find_valley
from somlab.threads import serial_blas

MOST_CLASSES = 10
"""Each more takes another search, and people seldom work with as many."""
TESTABLE_ROWS = 50
"""In fewer rows, not even two clear classes could be told from chance."""

# Separations are in standard deviations between two classes' means. The two halves of a bell curve are 2.65 apart, and
# those of an even spread 3.46.
DEEP = 4.6
"""From here on, the rows between two classes are under half as dense as those in them."""
_LEAST_MARGIN = 0.055  # over the cloud, at every border. Classes that only mend a misfit of the model stay below it
_CLEAR_MARGIN = 0.1  # at one broad border at least, which no made-up cloud reaches
_TOTAL_MARGIN = 0.15  # over all borders
_CURVED_MARGIN = 0.2  # what the curved relations in a real cloud can give one border
_TOTAL_SIDE_MARGIN = 0.25  # a little more than that, where much else is going on in the table
_MARGIN_ERROR = 0.55  # the margin's standard error times the root of the smaller class's rows, measured on clouds
_MAIN_GAIN = 0.75  # of the best gain in likelihood with any number of classes. The rest is then mostly misfit
_MAIN_VARIANCE = 0.4  # or this share of the variables' variance, where strong habits inflate that gain
_LEAST_CLASS = 10  # rows; a handful of odd ones always lie far from the rest
_SMOOTH_BINS = 5  # an amount with fewer values is nearly a yes/no column
_CLOUD_ROWS = 6000  # at least twice the real rows, so that the margin's error is mostly theirs
_RESAMPLED_ROWS = 4000  # in all refits together: those of a small table are quick, and vary more
_FEWEST_REFITS, _BEYOND_DOUBT = 3, 0.9  # if each of these finds every class so well, more would not undo it
_RIVAL_STARTS = 3  # one for each view of the search
_HALF_PASSES = 3  # for a fit to half the rows, which starts from the fit to all


class Border(NamedTuple):
    """Two neighbouring classes, seen along their log odds."""

    separation: float
    in_cloud: float
    """The separation that the same classes have in one cloud."""
    n_rows: int
    """In the smaller class."""
    breadth: float
    """The effective number of features that tell the two apart. An amount counts double: it has no gap by nature."""
    valley: Valley
    has_factors: bool

    @property
    def margin(self) -> float:
        """The log of the separation over the cloud's. A cloud with a deep gap of its own can show nothing."""
        return float(np.log(self.separation / self.in_cloud)) if 0 < self.in_cloud <= DEEP and self.separation else 0.0

    @property
    def is_deep(self) -> bool:
        # With a habit set aside, one yes/no column seems to be backed by many. The cloud is then just as deep.
        is_own = not self.has_factors or self.separation >= self.in_cloud * np.exp(_CLEAR_MARGIN)
        return bool(is_own and self.separation >= DEEP and self.breadth >= BREADTH and self.n_rows >= _LEAST_CLASS)

    def beats_cloud(self, by: float, standard_errors: float) -> bool:
        return self.margin >= max(by, standard_errors * _MARGIN_ERROR / np.sqrt(max(self.n_rows, 1)))


class Classes(NamedTuple):
    """The most classes that pay for themselves and whose every border is real. One class means no groups."""

    memberships: Floats
    """(classes, rows), for these `rows` of the matrix."""
    borders: list[Border]
    """Those between the classes, weakest first. With one class, that of the best cut in two."""
    rows: Ints
    mixtures: dict[int, Mixture]
    """By number of classes: the fits that are worth handing over. More than `k` may hold groups too faint to prove."""
    come_back: bool = False
    """Whether they are found again on resampled rows. Deep gaps show groups even where their count is unsure."""
    are_main: bool = False
    """Whether they are what the table is mainly about, and not one fact among many, such as having no contract."""

    @property
    def k(self) -> int:
        return len(self.memberships)


class Fits(NamedTuple):
    """The best fit to some `rows` with one class, with two, and so on."""

    rows: Ints
    answers: Answers
    best: list[Fit]


@serial_blas()
def fit_classes(X: Floats, features: Sequence[slice], rng: np.random.Generator) -> Fits | None:
    """From shuffled rows with NaN for gaps. None if they are too few, or have under three features that vary."""
    rows = _independent_rows(X[: search_rows(X.shape[1])])
    variables = find_variables(X[rows], features) if len(rows) >= TESTABLE_ROWS else []
    if len({variable.feature for variable in variables}) < 3:
        return None
    answers = Answers.of(variables, X[rows])
    return Fits(rows, answers, Search(answers, MOST_CLASSES, MOST_FACTORS, rng).up_to(MOST_CLASSES))


@serial_blas()
def judge_classes(fitted: Fits, least: int, rng: np.random.Generator) -> Classes:
    """The most classes that are groups. Fewer than `least` are not looked for."""
    rows, answers, fits = fitted
    cloud, borders = one_cloud(answers, _CLOUD_ROWS, rng), []
    gains = np.array([fit.penalized_likelihood for fit in fits]) - fits[0].penalized_likelihood
    found, most = None, int(gains.argmax()) + 1
    mixtures = {fit.mixture.n_clusters: fit.mixture for fit in fits[1 : most + 1]}
    for k in range(most, 1, -1):
        if k < least and not found:
            break
        fit, borders = fits[k - 1], _borders(answers, cloud, fits[k - 1])
        explained = 1 - np.average(fit.mixture.spreads**2 / answers.variances, weights=answers.pairs.diagonal())
        are_main = bool(gains[k - 1] >= _MAIN_GAIN * gains.max() or explained >= _MAIN_VARIANCE)
        needed = _TOTAL_MARGIN if are_main else _TOTAL_SIDE_MARGIN
        if len(fit.mixture.loadings) == MOST_FACTORS:  # then classes may be standing in for further factors
            needed = max(needed, _CURVED_MARGIN * len(borders))
        stand_apart = _stand_apart(borders, needed)
        if found and not stand_apart:
            del mixtures[k]
        elif stand_apart and not found:
            come_back = _come_back(answers, fit, rng)
            if come_back or all(border.is_deep for border in borders):
                found = Classes(fit.memberships, borders, rows, mixtures, come_back, are_main)
    return found or Classes(fits[0].memberships, borders, rows, {})


def _independent_rows(X: Floats) -> Ints:
    """A copy is no new evidence, unless every column has so few values that rows match by chance."""
    first = distinct_rows(np.nan_to_num(X, nan=np.pi), len(X))
    by_chance = len(first) < len(X) and all(len(np.unique(column)) < len(first) / 4 for column in X.T)
    return np.arange(len(X)) if by_chance else first


def _stand_apart(borders: list[Border], total_margin: float) -> bool:
    """Every border is real, and one is beyond doubt: not a mere rule that ties two or three answers together."""
    if not all(border.is_deep or border.beats_cloud(_LEAST_MARGIN, standard_errors=1.5) for border in borders):
        return False
    is_clear = any(
        border.breadth >= BREADTH and border.beats_cloud(_CLEAR_MARGIN, standard_errors=3) for border in borders
    )
    return any(border.is_deep for border in borders) or (is_clear and sum(b.margin for b in borders) >= total_margin)


def _come_back(answers: Answers, fit: Fit, rng: np.random.Generator) -> bool:
    """Whether every class is still there in the best fit to resampled rows. Real tables often have rival classes."""
    labels, k, overlaps = fit.memberships.argmax(axis=0), len(fit.memberships), []
    n_refits = int(np.clip(_RESAMPLED_ROWS // len(answers), _FEWEST_REFITS, 8))
    for _ in range(n_refits):
        drawn = rng.integers(len(answers), size=len(answers))
        again = (
            Search(answers.take(drawn), k, MOST_FACTORS, rng).at(k, _RIVAL_STARTS, fit.memberships[:, drawn]).mixture
        )
        overlaps.append(best_jaccard(labels, again.log_odds(answers.values, answers.by_known).argmax(axis=0), k))
        if n_refits - len(overlaps) + np.sum(overlaps, axis=0).min() < n_refits * GRADES["stable"]:
            return False
        if len(overlaps) == _FEWEST_REFITS and np.min(overlaps) >= _BEYOND_DOUBT:
            break
    return True


def _borders(answers: Answers, cloud: Answers, fit: Fit) -> list[Border]:
    """The weakest borders that connect all the classes. Each half of the rows is scored by a fit to the other."""
    real: list[Floats] = []
    mimicked: list[Floats] = []
    for half in (0, 1):
        start = fit._replace(memberships=fit.memberships[:, half::2])
        mixture = improve(answers.halves[half], start, MOST_FACTORS, _HALF_PASSES).mixture
        for scored, other in (real, answers.halves[1 - half]), (mimicked, cloud.halves[1 - half]):
            scored.append(mixture.log_odds(other.values, other.by_known))
    odds, cloud_odds = np.hstack(real), np.hstack(mimicked)
    labels, cloud_labels = odds.argmax(axis=0), cloud_odds.argmax(axis=0)
    sides = {pair: _sides(odds, labels, *pair) for pair in combinations(range(len(odds)), 2)}
    known_shares = fit.memberships @ answers.known.T / (fit.memberships.sum(axis=1, keepdims=True) + 1e-9)
    joined, borders = np.arange(len(odds)), []
    for first, second in sorted(sides, key=lambda pair: _separation(*sides[pair])):
        if joined[first] != joined[second]:
            joined[joined == joined[second]] = joined[first]
            own_sides, cloud_sides = sides[first, second], _sides(cloud_odds, cloud_labels, first, second)
            breadth = _breadth(answers, fit.mixture, first, second, known_shares[[first, second]].min(axis=0))
            size, valley = min(map(len, own_sides)), _valley(*own_sides)
            separations = _separation(*own_sides), _separation(*cloud_sides)
            borders.append(Border(*separations, size, breadth, valley, has_factors=len(fit.mixture.loadings) > 0))
    return borders


def _sides(odds: Floats, labels: Ints, first: int, second: int) -> tuple[Floats, Floats]:
    line = odds[second] - odds[first]
    return line[labels == first], line[labels == second]


def _separation(first: Floats, second: Floats) -> float:
    if min(len(first), len(second)) < 3:
        return 0.0
    return float((second.mean() - first.mean()) / np.sqrt((first.var() + second.var()) / 2 + 1e-9))


def _breadth(answers: Answers, mixture: Mixture, first: int, second: int, known_shares: Floats) -> float:
    parts = (mixture.slopes[first] - mixture.slopes[second]) * (mixture.means[first] - mixture.means[second])
    parts *= known_shares
    by_feature = np.bincount([variable.feature for variable in answers.variables], parts)
    no_spike = np.array([variable.spike is None for variable in answers.variables])
    total, smooth = parts.sum(), parts[no_spike & (np.count_nonzero(answers.counts, axis=1) >= _SMOOTH_BINS)].sum()
    # Rounded, so that four columns that tell nearly as much as each other count as four.
    return float(np.round(total * (total + smooth) / max((by_feature**2).sum(), 1e-30)))


def _valley(first: Floats, second: Floats) -> Valley:
    start, end = (np.median(side) if len(side) else 0.0 for side in (first, second))
    counts = np.histogram((np.concatenate([first, second]) - start) / (end - start or 1.0), EDGES)[0]
    return find_valley(np.tile(counts.astype(float), (3, 1)))
