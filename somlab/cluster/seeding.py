"""Where a partition starts. Each seeding picks rows that differ in value, in memory linear in rows."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from somlab.arrays import Floats, Ints, Mask
from somlab.cluster.distances import Points, Space
from somlab.cluster.validation import (
    check_choice,
    check_integer,
    check_number,
    check_rows,
    check_seed,
    too_few_rows,
    weights_or_ones,
)
from somlab.errors import InputError
from somlab.sampling import even_rows
from somlab.threads import map_ordered

EXACT_ROWS = 5000
"""Up to this many rows the farthest pair and the outlier filter are exact. Above it they use a sample of this size."""


class Seeding(ABC):
    """A rule for picking starting rows. Pass one as an estimator's `init`, or call `pick`.

    See Also
    --------
    KMeansPlusPlus, RandomRows, FarthestFirst
    """

    def pick(self, X: Any, n_clusters: int, random_state: Any = 0, sample_weight: Any = None) -> Ints:
        """The positions of the starting rows, in the order picked.

        Parameters
        ----------
        X : array or frame of shape (rows, features)
        n_clusters : int
        random_state : int, Generator or None, default 0
        sample_weight : array of shape (rows,), optional
        """
        X = check_rows(X)
        weights = weights_or_ones(sample_weight, len(X))
        kept = np.flatnonzero(weights)
        space, n_clusters = Points(X[kept], "sqeuclidean"), check_integer("n_clusters", n_clusters)
        return kept[self.pick_in(space, weights[kept], n_clusters, check_seed(random_state))]

    def pick_in(self, space: Space, weights: Floats, n_clusters: int, rng: np.random.Generator) -> Ints:
        """As `pick`, under any distance. All weights must be positive.

        Parameters
        ----------
        space : Space
            The rows, and the distance between them.
        weights : array of shape (rows,)
        n_clusters : int
        rng : numpy.random.Generator
        """
        picks = self.pick_up_to(space, weights, n_clusters, rng)
        if len(picks) < n_clusters:
            raise too_few_rows(len(picks), n_clusters)
        return picks

    def pick_up_to(self, space: Space, weights: Floats, n_clusters: int, rng: np.random.Generator) -> Ints:
        """Fewer than `n_clusters` only if no other row differs from those picked.

        Parameters
        ----------
        space, weights, n_clusters, rng
            As for `pick_in`.
        """
        first, weights = self._begin(space, weights, rng)
        picks, distances = [first], _distances_from(space, first)
        while len(picks) < n_clusters and distances.any():
            pick, new_distances = self._choose(space, weights, distances, n_clusters, rng)
            picks.append(pick)
            distances = np.minimum(distances, new_distances)
            distances[pick] = 0
        return np.array(picks)

    def is_random(self, n_rows: int) -> bool:
        """Whether another start would differ."""
        return True

    def _begin(self, space: Space, weights: Floats, rng: np.random.Generator) -> tuple[int, Floats]:
        """The first row, and the weights for later choices."""
        return int(_draw(weights, 1, rng)[0]), weights

    @abstractmethod
    def _choose(
        self, space: Space, weights: Floats, distances: Floats, n_clusters: int, rng: np.random.Generator
    ) -> tuple[int, Floats]:
        """The next row and its distances, given each row's distance to its nearest pick."""


@dataclass(frozen=True)
class RandomRows(Seeding):
    """Rows drawn by their weight. It often puts two centres in one group, so use it to show why the others exist.

    Examples
    --------
    >>> len(RandomRows().pick([[0], [1], [9]], 2))
    2
    """

    def _choose(
        self, space: Space, weights: Floats, distances: Floats, n_clusters: int, rng: np.random.Generator
    ) -> tuple[int, Floats]:
        pick = int(_draw(weights * (distances > 0), 1, rng)[0])
        return pick, _distances_from(space, pick)


@dataclass(frozen=True)
class KMeansPlusPlus(Seeding):
    """Rows drawn by their share of the current cost.

    Parameters
    ----------
    trials : int, optional
        Each pick is the best of this many draws: 2 + ln k by default, and 1 in the original method.

    Examples
    --------
    >>> 2 in KMeansPlusPlus().pick([[0], [1], [900]], 2)
    True
    """

    trials: int | None = None

    def __post_init__(self) -> None:
        if self.trials is not None:
            check_integer("trials", self.trials)

    def _choose(
        self, space: Space, weights: Floats, distances: Floats, n_clusters: int, rng: np.random.Generator
    ) -> tuple[int, Floats]:
        draws = _draw(weights * distances, self.trials or 2 + int(math.log(n_clusters)), rng)
        table = np.minimum(space.table(draws), distances)
        best = np.einsum("ij,j->i", table, weights).argmin()
        return int(draws[best]), table[best]


@dataclass(frozen=True)
class FarthestFirst(Seeding):
    """The two rows farthest apart, then always the row farthest from its nearest pick.

    Above 5,000 rows, the pair and the neighbours come from a sample of that size.

    Parameters
    ----------
    q : int, default 5
        A row's isolation is its mean distance to this many nearest neighbours.
    delta : float, default 0.0
        The share of the most isolated rows that is set aside, since outliers would be picked first. Try 0.05.

    Examples
    --------
    >>> FarthestFirst(q=1, delta=0.2).pick([[0], [1], [8], [9], [90]], 2).tolist()
    [0, 3]
    """

    q: int = 5
    delta: float = 0.0

    def __post_init__(self) -> None:
        check_integer("q", self.q)
        if check_number("delta", self.delta) >= 1:
            raise InputError(f"delta is the share of rows set aside, so it must be below 1, not {self.delta!r}.")

    def set_aside(self, X: Any, random_state: Any = 0) -> Mask:
        """The rows that the filter takes for outliers.

        Parameters
        ----------
        X : array or frame of shape (rows, features)
        random_state : int, Generator or None, default 0
            Seeds the sample of neighbours, above 5,000 rows.

        Returns
        -------
        array of bool, of shape (rows,)
        """
        return self._outliers(Points(check_rows(X), "euclidean"), check_seed(random_state))

    def is_random(self, n_rows: int) -> bool:
        return n_rows > EXACT_ROWS

    def _outliers(self, space: Space, rng: np.random.Generator) -> Mask:
        outliers = np.zeros(len(space), bool)
        n_outliers = min(int(self.delta * len(space) + 1e-9), len(space) - 1)
        if not n_outliers:
            return outliers
        sample = even_rows(len(space), EXACT_ROWS, rng)
        others, q = space.take(sample), min(self.q, len(sample) - 1)
        squared = isinstance(space, Points) and space.metric == "sqeuclidean"

        def isolation(rows: Ints) -> Floats:
            nearest = np.sort(np.partition(space.table(rows, others), q, axis=1)[:, : q + 1], axis=1)
            nearest = np.sqrt(nearest) if squared else nearest
            # A row of the sample is its own nearest neighbour, and any other has one neighbour too many.
            return nearest.sum(axis=1) - np.where(in_sample[rows], 0, nearest[:, -1])

        in_sample = np.isin(np.arange(len(space)), sample)
        scores = np.concatenate(map_ordered(isolation, others.chunks(np.arange(len(space)))))
        outliers[np.argsort(-scores, kind="stable")[:n_outliers]] = True
        return outliers

    def _begin(self, space: Space, weights: Floats, rng: np.random.Generator) -> tuple[int, Floats]:
        eligible = ~self._outliers(space, rng)
        sample = np.flatnonzero(eligible)[even_rows(int(eligible.sum()), EXACT_ROWS, rng)]
        part = space.take(sample)
        reach = np.concatenate(map_ordered(lambda rows: part.table(rows).max(axis=1), part.chunks()))
        return int(sample[reach.argmax()]), eligible.astype(float)

    def _choose(
        self, space: Space, weights: Floats, distances: Floats, n_clusters: int, rng: np.random.Generator
    ) -> tuple[int, Floats]:
        eligible = distances * weights
        pick = int((eligible if eligible.any() else distances).argmax())
        return pick, _distances_from(space, pick)


SEEDINGS: dict[str, Seeding] = {"k-means++": KMeansPlusPlus(), "random": RandomRows(), "farthest": FarthestFirst()}


def check_seeding(init: Any) -> Seeding | None:
    """The seeding that `init` names, or None if it gives the centres themselves."""
    if isinstance(init, str) or init is None or callable(init):
        return SEEDINGS[check_choice("init", init, SEEDINGS)]
    return init if isinstance(init, Seeding) else None


def seed_rows(X: Any, n_clusters: int, init: str | Seeding = "k-means++", random_state: Any = 0) -> Ints:
    """The positions of the rows that a seeding picks, in the order picked.

    Parameters
    ----------
    X : array or frame of shape (rows, features)
    n_clusters : int
    init : {"k-means++", "random", "farthest"} or Seeding, default "k-means++"
    random_state : int, Generator or None, default 0

    Returns
    -------
    array of shape (n_clusters,)

    Examples
    --------
    >>> seed_rows([[0], [1], [9]], 2, "farthest").tolist()
    [0, 2]
    """
    seeding = init if isinstance(init, Seeding) else SEEDINGS[check_choice("init", init, SEEDINGS)]
    return seeding.pick(X, n_clusters, random_state)


def _distances_from(space: Space, row: int) -> Floats:
    distances = space.table(np.array([row]))[0]
    distances[row] = 0
    return distances


def _draw(odds: Floats, size: int, rng: np.random.Generator) -> Ints:
    cumulative = odds.cumsum()
    return cumulative.searchsorted((1 - rng.random(size)) * cumulative[-1])
