"""Online training: one row at a time pulls its winner, and the cells round it, towards itself."""

from collections.abc import Iterator

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.kernels.compile import aligned, frozen
from somlab.kernels.online import pull_rows, pull_scratch
from somlab.kernels.rows import MemoryRows
from somlab.kernels.simd import DOUBLE_LANES
from somlab.som.metrics import METRICS
from somlab.som.training import Plan, State

_WORK_BETWEEN_REPORTS = 1e9  # rows x cells x features


def train_online(
    rows: MemoryRows, prototypes: Floats, plan: Plan, decay_per: str, rng: np.random.Generator | None
) -> Iterator[State]:
    """Yields after each epoch, and within long ones. Without `rng`, rows come in their own order."""
    cells = _Cells(prototypes, plan)
    kept = np.flatnonzero(rows.weights)
    repeats = rows.weights / rows.weights[kept].mean()
    size = int(_WORK_BETWEEN_REPORTS / prototypes.size) + 1
    for epoch in range(plan.epochs):
        order = kept if rng is None else rng.permutation(kept)
        for first in range(0, len(order), size):
            part = order[first : first + size]
            if decay_per == "row":
                steps, n_steps = epoch * len(order) + first + np.arange(len(part)), plan.epochs * len(order)
            else:
                steps, n_steps = np.full(len(part), epoch), plan.epochs
            sigmas, rates = plan.sigma.at(steps, n_steps), plan.learning_rate.at(steps, n_steps)
            # A row of twice the mean weight pulls its winner as far as two such rows would.
            cells.pull(rows.X, part, sigmas, 1 - (1 - rates) ** repeats[part])
            yield State(cells.prototypes(), epoch + (first + size >= len(order)), float(sigmas[-1]), float(rates[-1]))


class _Cells:
    """The prototypes and the grid, laid out for the kernel."""

    def __init__(self, prototypes: Floats, plan: Plan) -> None:
        self._plan = plan
        padded = np.pad(prototypes, ((0, -len(prototypes) % DOUBLE_LANES), (0, 0)))
        self._tiles = aligned(len(padded) // DOUBLE_LANES, padded.shape[1], DOUBLE_LANES)
        self._tiles[:] = padded.reshape(-1, DOUBLE_LANES, padded.shape[1]).swapaxes(1, 2)
        self._distances = aligned(len(padded))
        self._arrays = self._tiles, self._distances, pull_scratch(plan.grid.shape, len(padded))
        # Cells lie whole rows and half columns apart, so the kernel looks their pulls up by those steps.
        squared_steps = round(plan.grid.row_height**2, 2), 0.25
        steps = (
            np.sqrt(squares / unit).round() for squares, unit in zip(plan.grid.axis_squares, squared_steps, strict=True)
        )
        geometry = *(frozen(whole, np.int32) for whole in steps), squared_steps
        self._settings = *geometry, plan.neighborhood == "bubble", METRICS.index(plan.metric.name)

    def prototypes(self) -> Floats:
        return self._tiles.swapaxes(1, 2).copy().reshape(len(self._distances), -1)[: self._plan.grid.n_cells]

    def pull(self, X: Floats, order: Ints, sigmas: Floats, rates: Floats) -> None:
        if not self._plan.smoothed:
            pull_rows(X, order, sigmas, rates, *self._settings, -1, *self._arrays)
            return
        grid = self._plan.grid
        pull_rows(X, order, sigmas[:0], rates[:0], *self._settings, -1, *self._arrays)
        columns = np.ones((grid.n_cells, 2))
        for step, sigma in enumerate(sigmas):
            columns[:, 0] = self._distances[: grid.n_cells]
            sums, weights = grid.spread(columns, sigma, self._plan.neighborhood).T
            winner, now = int((sums / weights).argmin()), slice(step, step + 1)
            pull_rows(X, order[step:], sigmas[now], rates[now], *self._settings, winner, *self._arrays)
