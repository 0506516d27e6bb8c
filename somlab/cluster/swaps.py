"""The search for medoids: PAM's best swap until none helps, then trials that shake a few medoids loose."""

from collections.abc import Callable

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.cluster.distances import Space
from somlab.kernels.compile import frozen
from somlab.kernels.medoids import account_rows, best_swap, swap
from somlab.threads import block_slices, map_ordered

Observer = Callable[[str, Ints], object]
"""Told the kind of step and the medoids after each swap or jump."""

_SHORTLIST = 160  # candidates that are tried on all rows, and 8 more a medoid
_JUDGES = 600  # rows that draw up the shortlist, and 40 more a medoid
_LARGEST_TABLE = 2**23  # entries, which take 64 MB
_CALL_OVERHEAD = 20_000  # of a swap, in table entries


class SwapTable:
    """Medoids among `candidates`, with the distances from all rows to these."""

    def __init__(self, space: Space, weights: Floats, candidates: Ints, medoids: Ints) -> None:
        self._candidates = np.union1d(candidates, medoids)
        self._places = np.searchsorted(self._candidates, medoids)
        table = space.columns(self._candidates)
        self._ranks, self._distances_from = np.empty((len(space), 2), np.intp), np.empty((len(space), 2))
        self._changes, self._lowest = np.zeros((len(medoids) + 1, table.shape[1])), np.empty(len(self._candidates))
        self._arrays = frozen(table), frozen(weights), self._places, self._ranks, self._distances_from, self._changes
        self._need = weights[self._candidates]
        self.loss = account_rows(*self._arrays)
        self.work = 0

    @property
    def medoids(self) -> Ints:
        return self._candidates[self._places]

    def descend(self, max_swaps: int, observe: Observer | None = None, barred: int = -1) -> int:
        """Make the best swap until none lowers the loss. Returns how many were made."""
        for n_swaps in range(max_swaps):
            change, place, new = best_swap(self._changes, self._lowest, barred)
            before, old = self.loss, self._places[place]
            if not change < -1e-12 * before:
                return n_swaps
            self._swap(place, new)
            if self.loss >= before:  # the promised gain was rounding
                self._swap(place, old)
                return n_swaps
            if observe is not None:
                observe("move", self.medoids)
        return max_swaps

    def search(self, budget: float, patience: float, rng: np.random.Generator, observe: Observer | None = None) -> None:
        """Force a few rows in as medoids, descend, and keep the result unless it is worse."""
        n_medoids, failures = len(self._places), 0
        state = self._places, self._ranks, self._distances_from, self._changes
        saved, best = [array.copy() for array in state], self.loss
        while self.work < budget and failures < patience and best > 0 and n_medoids > 1:
            for _ in range(1 + failures % 3):
                odds = (self._need * self._distances_from[self._candidates, 0]).cumsum()
                if not odds[-1]:
                    break
                new = int(odds.searchsorted((1 - rng.random()) * odds[-1]))
                place = int((self._changes[:-1, new] * rng.random(n_medoids)).argmin())
                self._swap(place, new)
                # The newcomer stays for a while, or the best swap would only undo this one.
                self.descend(failures % 2 * n_medoids, barred=place)
            self.descend(10 * n_medoids)
            failures = 0 if self.loss < best * (1 - 1e-12) else failures + 1
            # Other medoids of equal loss are kept too, to cross plateaus.
            if self.loss <= best and set(self._places.tolist()) != set(saved[0].tolist()):
                if observe is not None:
                    observe("jump", self.medoids)
                saved, best = [array.copy() for array in state], self.loss
            else:
                for array, copy in zip(state, saved, strict=True):
                    array[:] = copy
                self.loss = best

    def _swap(self, place: int, new: int) -> None:
        self.loss, n_revisited = swap(*self._arrays, place, new)
        self.work += (4 * n_revisited + len(self._places)) * len(self._candidates) + _CALL_OVERHEAD


def shortlist(space: Space, weights: Floats, medoids: Ints, rng: np.random.Generator) -> Ints:
    """The rows that a sample of judges finds the most promising in each medoid's place."""
    labels, distances = space.nearest(medoids)
    # Small clusters and badly served rows get more than their share of judges, and count for less.
    masses = np.maximum(np.bincount(labels, weights), 1e-300)
    odds = weights / masses[labels] / len(medoids) + weights * distances / ((weights * distances).sum() or 1)
    n_judges = _JUDGES + 40 * len(medoids)
    chances = np.minimum(odds * (n_judges / odds.sum()), 1)
    judges = np.flatnonzero(rng.random(len(space)) < chances)
    panel, votes = space.take(judges), frozen(weights[judges] / chances[judges])

    def changes(rows: slice) -> Floats:
        parts = []
        for some in panel.chunks(np.arange(rows.start, rows.stop), at_least=4 * len(medoids) + 64):
            table = frozen(space.columns(np.concatenate([medoids, some]), panel))
            found = np.zeros((len(medoids) + 1, table.shape[1]))
            ranks, distances = np.empty((len(judges), 2), np.intp), np.empty((len(judges), 2))
            account_rows(table, votes, np.arange(len(medoids)), ranks, distances, found)
            found = found[:, len(medoids) : len(medoids) + len(some)]
            parts.append(np.stack([found[labels[some], np.arange(len(some))], found[:-1].min(axis=0)]) + found[-1])
        return np.hstack(parts)

    in_own_place, in_any_place = np.hstack(map_ordered(changes, block_slices(len(space))))
    size = min(_SHORTLIST + 8 * len(medoids), max(_LARGEST_TABLE // len(space), 2 * len(medoids)))
    order = np.lexsort((in_own_place, labels))
    rank_in_cluster = np.arange(len(space)) - np.searchsorted(labels[order], labels[order])
    local = order[np.argsort(rank_in_cluster, kind="stable")[: size * 3 // 4]]
    return np.union1d(local, np.argsort(in_any_place, kind="stable")[: size // 4])
