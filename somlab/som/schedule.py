"""How long a map trains, and how its neighbourhood and learning rate shrink meanwhile."""

import math
from typing import Any, NamedTuple

import numpy as np

from somlab.arrays import Floats
from somlab.cluster.validation import check_number
from somlab.errors import InputError
from somlab.kernels.rows import Rows
from somlab.som.grid import Grid

DECAYS = ("exponential", "linear", "asymptotic", "constant")
FULL_EPOCHS = 4  # by then the map is ordered, and only has to settle on the rows that it has not seen


class Schedule(NamedTuple):
    """A value that goes from `start` to `end`. The asymptotic and constant decays have no use for `end`."""

    start: float
    end: float
    decay: str

    def at(self, steps: Any, n_steps: int) -> Floats:
        """The values at `steps`, counted from 0."""
        steps = np.asarray(steps, dtype=np.float64)
        if self.decay == "asymptotic":
            return self.start / (1 + 2 * steps / n_steps)
        along = steps * (self.decay != "constant") / max(n_steps - 1, 1)
        if self.decay == "linear":
            values = self.start + along * (self.end - self.start)
        else:
            values = self.start * (self.end / self.start) ** along
        return np.where(along == 1, self.end, values)  # a bubble of 0.999... would hold no neighbours


def make_schedule(name: str, given: Any, default: tuple[float, float], decay: str, most: float = math.inf) -> Schedule:
    """From None, a start, or (start, end)."""
    if given is None:
        return Schedule(*default, decay)
    values = [check_number(name, value, 1e-100) for value in (given if np.ndim(given) == 1 else [given])]
    if len(values) not in (1, 2) or max(values) > most:
        limit = f", at most {most:g}" if most < math.inf else ""
        raise InputError(f"{name} must be a start or (start, end){limit}, not {given!r}.")
    if len(values) == 2 and decay in ("asymptotic", "constant") and values[0] != values[1]:
        raise InputError(f"The {decay} decay takes only a start for {name}, not {given!r}.")
    return Schedule(values[0], values[1] if len(values) == 2 else min(values[0], default[1]), decay)


def default_sigma(grid: Grid, ordered: bool, neighborhood: str, smoothed: bool) -> tuple[float, float]:
    """Wide enough at first to order the map, and at last to keep it from crumpling.

    At 0.74 a neighbour still pulls 40% as hard as the winner. The smoothed winner adds smoothing of its own.
    """
    start = max(max(grid.shape) / (6 if ordered and not grid.toroidal else 2), 2)
    if neighborhood == "bubble":
        return 2 * start, 1.0
    return start, 0.6 if smoothed else 0.74


def default_epochs(grid: Grid, n_rows: int, training: str) -> int:
    if training == "online":  # Kohonen's advice: 500 steps a cell
        return min(math.ceil(500 * grid.n_cells / n_rows), 200)
    return 40  # sigma then shrinks by about 5% an epoch, which the winners can follow


def ordering_sample(rows: Rows, grid: Grid, rng: np.random.Generator) -> Rows | None:
    """On a large table, enough rows for all but the last `FULL_EPOCHS` of the default batch training."""
    size = max(40 * grid.n_cells, 40_000)
    if rows.n_rows < 1.5 * size:  # a sample of nearly all rows saves little
        return None
    sample = rows.sample(size, rng)
    # Where a few rows hold much of the weight, an even sample does not stand for the table.
    shares = sample.weights / rows.moments.weight * rows.n_rows
    return sample if abs(shares.mean() - 1) < 0.05 and (shares**2).mean() < 4 else None
