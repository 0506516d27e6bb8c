"""How long a map trains, and how its neighbourhood and learning rate shrink meanwhile."""

import math
from typing import Any, NamedTuple

import numpy as np

from somlab.arrays import Floats
from somlab.cluster.validation import check_number
from somlab.errors import InputError
from somlab.som.grid import Grid

DECAYS = ("exponential", "linear", "asymptotic", "constant")


class Course(NamedTuple):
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
            return self.start + along * (self.end - self.start)
        return self.start * (self.end / self.start) ** along


def make_course(name: str, given: Any, default: tuple[float, float], decay: str, most: float = math.inf) -> Course:
    """From None, a start, or (start, end)."""
    if given is None:
        return Course(*default, decay)
    values = [check_number(name, value, 1e-100) for value in (given if np.ndim(given) == 1 else [given])]
    if len(values) not in (1, 2) or max(values) > most:
        limit = f", at most {most:g}" if most < math.inf else ""
        raise InputError(f"{name} must be a start or (start, end){limit}, not {given!r}.")
    if len(values) == 2 and decay in ("asymptotic", "constant") and values[0] != values[1]:
        raise InputError(f"The {decay} decay takes only a start for {name}, not {given!r}.")
    return Course(values[0], values[1] if len(values) == 2 else min(values[0], default[1]), decay)


def default_sigma(grid: Grid, n_rows: int, ordered: bool, neighborhood: str, smoothed: bool) -> tuple[float, float]:
    """Wide enough at first to order the map, and at last to keep it smooth where cells have few rows."""
    end = 1.0 if neighborhood == "bubble" else 0.6 if smoothed else 0.8
    start = max(grid.shape) / (4 if ordered and not grid.toroidal else 2)
    return max(start, end), end


def default_epochs(grid: Grid, n_rows: int, training: str) -> int:
    if training == "online":  # Kohonen's advice: 500 steps a cell
        return min(math.ceil(500 * grid.n_cells / n_rows), 200)
    return int(np.clip(2_000_000 // n_rows, 12, 40))
