"""A practice map from a seed. Drafts are thrown away until the picture shows one clear answer to each question."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations

import numpy as np
from scipy.spatial.distance import pdist

from somlab.arrays import Floats, Ints
from somlab.errors import InputError
from somlab.kernels.nearest import nearest
from somlab.lessons import maps
from somlab.lessons.questions import Choose, Question, Task
from somlab.phrases import listing
from somlab.plots import Borders, Labels, Outline, Panel, u_matrix_panel, values_panel
from somlab.plots.layers import Canvas, Lettering
from somlab.som import SOM, Grid

GRID = Grid((18, 18))
GOODS = ["Bakery", "Dairy", "Drinks", "Fish", "Frozen", "Fruit", "Meat", "Snacks"]
LEVELS = {20: "low", 50: "middling", 80: "high"}
ROWS_PER_GROUP, SPREAD = 150, 4.0
UNRELATED = 0.6
"""The most that two planes may correlate, either way, unless they are the pair that goes together."""
_MOST_DRAFTS = 50  # most first drafts are clear
# Before the features are shuffled: 0 parts the first two groups, and 1 and 2 go together.
_SEPARATOR, _TWINS, _N_FEATURES = 0, (1, 2), 5


class _LargeLabels(Labels):
    """Few enough to be large, for the back row."""

    def write(self, canvas: Canvas) -> Iterator[Lettering]:
        return (lettering._replace(size=17) for lettering in super().write(canvas))


@dataclass(frozen=True, eq=False)
class Puzzle:
    """Groups 0 and 1 are the regions A and B. The customer to be placed is from the last group."""

    features: list[str]
    profiles: Floats
    """(groups, features): the hidden means."""
    som: SOM
    separator: int
    pairs: list[tuple[int, int]]
    """The pairs of features on offer."""
    twins: tuple[int, int]
    customer: Floats

    @cached_property
    def groups(self) -> Ints:
        """Each cell's group."""
        return nearest(self.som.prototypes_, self.profiles)[0]

    @cached_property
    def middles(self) -> list[int]:
        """The cell in the middle of each group's region."""
        places = [GRID.positions[self.groups == group].mean(axis=0) for group in range(len(self.profiles))]
        return [maps.cell_at(GRID, [place]) for place in places]

    @cached_property
    def correlations(self) -> Floats:
        return np.asarray(np.corrcoef(self.som.prototypes_.T))

    @property
    def truth(self) -> str:
        return (
            f"The lines part the {len(self.profiles)} groups. Only {self.features[self.separator]} separates A from B. "
            f"{self._pair(self.twins)} go together. The customer belongs at ★."
        )

    def panels(self, revealed: bool = False, clicked: int | None = None) -> list[Panel]:
        marks = dict(zip(self.middles, "AB", strict=False)) | ({self.middles[-1]: "★"} if revealed else {})
        planes = [values_panel(name, self.som.prototypes_[:, i]) for i, name in enumerate(self.features)]
        layers = [
            *[Borders(self.groups)] * revealed,
            Outline([] if clicked is None else [clicked]),
            _LargeLabels([marks.get(cell, "") for cell in range(GRID.n_cells)]),
        ]
        return [panel.adding(*layers) for panel in [u_matrix_panel(self.som.u_matrix()), *planes]]

    def questions(self, clicked: int | None = None) -> list[Question]:
        k, (a, b) = len(self.profiles), self.som.prototypes_[self.middles[:2]]
        spending = listing(f"${value:.0f} on {name}" for name, value in zip(self.features, self.customer, strict=True))
        home = listing(
            f"{LEVELS[level]} in {name}" for name, level in zip(self.features, self.profiles[-1], strict=True)
        )
        return [
            Choose(
                "How many groups of customers are there?",
                [str(n) for n in range(2, 9)],
                str(k),
                f"The U-matrix has {k} pale valleys, with darker ridges between them.",
            ),
            Choose(
                "Which feature separates region A from region B?",
                self.features,
                self.features[self.separator],
                f"It is ${a[self.separator]:.0f} at A and ${b[self.separator]:.0f} at B. "
                "On every other plane, the two have the same colour.",
            ),
            Choose(
                "Which two features go together?",
                [self._pair(pair) for pair in self.pairs],
                self._pair(self.twins),
                f"Their planes are high and low in the same places. "
                f"They correlate at {self.correlations[self.twins]:.2f}.",
            ),
            Task(
                f"A customer spends {spending}. Where on the map do they land?",
                None if clicked is None else self.groups[clicked] == k - 1,
                "Click the place on any picture." if clicked is None else f"Only one region is {home}.",
                "anywhere in the region marked ★",
            ),
        ]

    def is_clear(self) -> bool:
        """Whether each group has one roomy valley at any fair height, and no wrong place or pair looks right."""
        heights = self.som.u_matrix().ravel()
        sizes = np.bincount(self.groups, minlength=len(self.profiles))
        if sizes.min() < GRID.n_cells / 12 or GRID.pieces(self.groups).max() >= len(sizes):
            return False
        for share in (0.15, 0.22, 0.3):  # the heights at which an eye might draw a valley's rim
            low = heights < heights.min() + share * np.ptp(heights)
            valleys = GRID.pieces(low)
            if not (
                low[self.middles].all()
                and len(set(valleys[low])) == len(set(valleys[self.middles])) == len(self.profiles)
            ):
                return False
        looks_right = np.abs(self.som.prototypes_ - self.customer).max(axis=1) < 4 * SPREAD
        if (self.groups[looks_right] != len(sizes) - 1).any():
            return False
        rivals = [abs(self.correlations[pair]) for pair in self.pairs if pair != self.twins]
        return max(rivals) < UNRELATED

    def _pair(self, pair: tuple[int, int]) -> str:
        return " and ".join(self.features[feature] for feature in pair)


@lru_cache(64)
def make_puzzle(seed: int) -> Puzzle:
    """The practice map with this number."""
    rng = np.random.default_rng(seed)
    for _ in range(_MOST_DRAFTS):
        if (puzzle := _draft(int(rng.integers(4, 7)), rng)).is_clear():
            return puzzle
    raise InputError(f"Map {seed} has no clear picture. Choose another number.")


def _draft(n_groups: int, rng: np.random.Generator) -> Puzzle:
    order = rng.permutation(_N_FEATURES)
    place = np.argsort(order).tolist()
    profiles = _profiles(n_groups, rng)[:, order]
    X = np.repeat(profiles, ROWS_PER_GROUP, axis=0) + rng.normal(0, SPREAD, (n_groups * ROWS_PER_GROUP, _N_FEATURES))
    twins = (min(place[i] for i in _TWINS), max(place[i] for i in _TWINS))
    others = [pair for pair in combinations(range(_N_FEATURES), 2) if pair != twins]
    pairs = sorted([twins, *(others[i] for i in rng.choice(len(others), 3, replace=False))])
    features = sorted(rng.choice(GOODS, _N_FEATURES, replace=False).tolist())
    customer = (profiles[-1] + rng.uniform(-SPREAD, SPREAD, _N_FEATURES)).round()
    return Puzzle(features, profiles, SOM(GRID.shape).fit(X), place[_SEPARATOR], pairs, twins, customer)


def _profiles(n_groups: int, rng: np.random.Generator) -> Floats:
    """Group means that are all well apart, in features that all run from low to high and are otherwise unrelated."""
    low, high = min(LEVELS), max(LEVELS)
    while True:
        profiles = rng.choice(list(LEVELS), (n_groups, _N_FEATURES)).astype(float)
        profiles[1] = profiles[0]
        profiles[:2, _SEPARATOR] = rng.permutation([low, high])
        profiles[:, _TWINS[1]] = profiles[:, _TWINS[0]]
        if (np.ptp(profiles, axis=0) == high - low).all() and pdist(profiles).min() >= high - low:
            likeness = np.corrcoef(np.delete(profiles, _TWINS[1], axis=1).T)
            if np.abs(np.triu(likeness, 1)).max() < UNRELATED:
                return profiles
