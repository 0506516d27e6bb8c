"""The search past a local minimum of k-means: move one centre to a badly served row, descend, keep it if better."""

import numpy as np

from somlab.arrays import Floats
from somlab.kernels.compile import aligned, frozen
from somlab.kernels.hartigan import CENTER_WORK, LABEL, OWN, SWEEP_WORK, descend, swap_center
from somlab.kernels.pairwise import pack
from somlab.kernels.rows import MemoryRows
from somlab.kernels.simd import DOUBLE_LANES

_LEAST_WORK = 4e6  # a cluster, in features compared
_SWEEPS = 100  # larger tables get the work of this many passes over all centres
_TRIAL_OVERHEAD = 20_000  # the Python round a trial, in features compared


def search_centers(rows: MemoryRows, centers: Floats, effort: float, rng: np.random.Generator) -> Floats:
    """Centres of lower SSE, if they can be found. All rows must have positive weight.

    The budget is counted in work, not time, so that a seed always gives the same result.
    """
    n_clusters = len(centers)
    if n_clusters == 1:
        return centers
    search = _Search(rows, centers)
    sweep = rows.n_rows * n_clusters * (rows.n_features + CENTER_WORK)
    budget = effort * max(_LEAST_WORK * min(n_clusters, 15), _SWEEPS * sweep)
    patience = effort * (10 + n_clusters**2)
    failures = 0
    while search.sse > 0 and failures < patience and search.work < budget:
        failures = 0 if search.try_swap(rng) else failures + 1
    return search.centers + search.origin


class _Search:
    """The arrays of the kernels. All that a trial changes is in one buffer, so that undoing it is one copy."""

    def __init__(self, rows: MemoryRows, centers: Floats) -> None:
        n_clusters, n_rows = len(centers), rows.n_rows
        sums, masses, _ = rows.tally()(centers)
        means = np.divide(sums, masses[:, None], out=centers.copy(), where=masses[:, None] > 0)
        self.origin = means[masses.argmax()]
        X = rows.X - self.origin
        tiles = pack(X)
        padded = len(tiles) * DOUBLE_LANES
        self._weights = np.concatenate([rows.weights, np.ones(padded - n_rows)])
        self._buffer = aligned(5 * padded + centers.size + n_clusters)
        self._buffer[:] = 0
        self._state = self._buffer[: 5 * padded].reshape(5, padded)
        self.centers = self._buffer[5 * padded : -n_clusters].reshape(centers.shape)
        self._state[LABEL, :n_rows] = rows.labels(centers)
        self.centers[:] = means - self.origin
        self._buffer[-n_clusters:] = masses
        self._changed = np.empty(n_clusters, np.intp)
        self._arrays = frozen(X), tiles, self._weights, self._state, self.centers, self._buffer[-n_clusters:]
        self._scratch = np.empty(n_clusters, np.intp), aligned(2, DOUBLE_LANES)
        self._losses = np.empty(n_clusters)
        self._n_rows = n_rows
        self.work = 0
        self._accept()

    def try_swap(self, rng: np.random.Generator) -> bool:
        """Whether one more trial lowered the SSE."""
        draws = rng.random(len(self.centers) + 3)
        place = int(self._need.searchsorted(draws[-1] * self._need[-1]))
        # The centre that is missed least is the best to move, but the same few must not be picked every time.
        odds = draws[:-3] + (draws[-2] < 0.5)
        if draws[-3] < 0.85:  # the row's own centre would mostly slide back to where it was
            odds[int(self._state[LABEL, place])] = np.inf
        swap_center(*self._arrays, self._changed, self._losses, odds, place)
        self.work += _TRIAL_OVERHEAD + self._n_rows * (len(self.origin) + 2 * SWEEP_WORK)
        before = self.sse
        if self._descend(before) < before * (1 - 1e-9):
            self._accept()
        else:
            self._buffer[:] = self._saved
        return self.sse < before * (1 - 1e-4)

    def _descend(self, to_beat: float) -> float:
        sse, work = descend(*self._arrays, self._changed, *self._scratch, to_beat)
        self.work += work * self._n_rows
        return sse

    def _accept(self) -> None:
        self._changed[:] = 1  # a trial measures only the centres that moved, so its rivals may be stale
        self.sse = self._descend(np.inf)
        self._saved = self._buffer.copy()
        self._need = (self._state[OWN] * self._weights)[: self._n_rows].cumsum()
