"""Distances between rows, a few rows against all at a time, so that memory stays linear in rows."""

import math
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np

from somlab.arrays import Floats, Ints
from somlab.cluster.validation import check_choice, check_number, check_rows
from somlab.errors import InputError
from somlab.kernels import pairwise
from somlab.kernels.gaps import fill_gaps
from somlab.kernels.rows import MemoryRows
from somlab.threads import map_ordered

_KINDS = {
    "sqeuclidean": pairwise.SQUARED,
    "euclidean": pairwise.EUCLIDEAN,
    "manhattan": pairwise.MANHATTAN,
    "chebyshev": pairwise.CHEBYSHEV,
    "minkowski": pairwise.MINKOWSKI,
    "cosine": pairwise.SQUARED,
    "gower": pairwise.CAPPED,
}
_MINKOWSKI = {1.0: "manhattan", 2.0: "euclidean", math.inf: "chebyshev"}
_TABLE_ENTRIES = 2**17  # 1 MB, which stays in the cache
METRICS = ("euclidean", "manhattan", "chebyshev", "minkowski", "cosine", "sqeuclidean")


class Space(ABC):
    """Rows that can tell their distances to each other."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def table(self, centers: Ints, rows: "Space | None" = None) -> Floats:
        """The distance from each of these `centers` to every row, or to those of another part of the same space."""

    @abstractmethod
    def columns(self, centers: Ints, rows: "Space | None" = None) -> Floats:
        """The transpose of `table`, in C order. Copies of the last column may follow, as padding."""

    @abstractmethod
    def nearest(self, centers: Ints, rows: "Space | None" = None) -> tuple[Ints, Floats]:
        """Each row's nearest of `centers`, as a position among them, and its distance."""

    @abstractmethod
    def take(self, positions: Ints) -> "Space": ...

    def chunks(self, positions: Ints | None = None, at_least: int = 8) -> list[Ints]:
        """Row positions in groups whose tables are small enough for the cache."""
        positions = np.arange(len(self)) if positions is None else positions
        size = max(_TABLE_ENTRIES // len(self), at_least)
        return [positions[start : start + size] for start in range(0, len(positions), size)]


class Points(Space):
    """Rows of numbers under a metric. For cosine, pass them through `on_sphere`; for Gower, scale them first."""

    def __init__(self, X: Floats, metric: str, p: float = 2.0) -> None:
        self.X, self.p = X, p
        self.metric = _MINKOWSKI.get(p, metric) if metric == "minkowski" else metric

    def __len__(self) -> int:
        return len(self.X)

    @cached_property
    def tiles(self) -> Floats:
        return pairwise.pack(self.X)

    def table(self, centers: Ints, rows: Space | None = None) -> Floats:
        return (rows if isinstance(rows, Points) else self).distances_from(self.X[centers])

    def columns(self, centers: Ints, rows: Space | None = None) -> Floats:
        return self.take(centers)._padded_table((rows if isinstance(rows, Points) else self).X)

    def nearest(self, centers: Ints, rows: Space | None = None) -> tuple[Ints, Floats]:
        return (rows if isinstance(rows, Points) else self).nearest_to(self.X[centers])

    def nearest_to(self, points: Floats) -> tuple[Ints, Floats]:
        """Each row's nearest point, and its distance."""
        centers = Points(points, self.metric, self.p)

        def search(first: int) -> tuple[Ints, Floats]:
            table = centers.distances_from(self.X[first : first + step])
            labels = table.argmin(axis=1)
            return labels, table[np.arange(len(labels)), labels]

        step = _TABLE_ENTRIES // len(points) + 1
        labels, distances = zip(*map_ordered(search, range(0, len(self), step)), strict=True)
        return np.concatenate(labels), np.concatenate(distances)

    def take(self, positions: Ints) -> "Points":
        return Points(self.X[positions], self.metric, self.p)

    def distances_from(self, points: Floats) -> Floats:
        """(points, rows)."""
        return self._padded_table(points)[:, : len(self)]

    def _padded_table(self, points: Floats) -> Floats:
        table = pairwise.distance_table(points, self.tiles, _KINDS[self.metric], self.p)
        if self.metric == "cosine":
            table /= 2
        elif self.metric == "gower":
            table /= self.X.shape[1]
        return table


class Precomputed(Space):
    """A matrix in which `[i, j]` is the distance from row i to row j as its centre."""

    def __init__(self, matrix: Floats, positions: Ints | None = None) -> None:
        self.matrix = matrix
        self.positions = np.arange(len(matrix)) if positions is None else positions

    def __len__(self) -> int:
        return len(self.positions)

    def table(self, centers: Ints, rows: Space | None = None) -> Floats:
        return self.columns(centers, rows).T

    def columns(self, centers: Ints, rows: Space | None = None) -> Floats:
        others = rows if isinstance(rows, Precomputed) else self
        return self.matrix[np.ix_(others.positions, self.positions[centers])]

    def nearest(self, centers: Ints, rows: Space | None = None) -> tuple[Ints, Floats]:
        columns = self.columns(centers, rows)
        return columns.argmin(axis=1), columns.min(axis=1)

    def take(self, positions: Ints) -> "Precomputed":
        return Precomputed(self.matrix, self.positions[positions])


def distances_to_centers(rows: MemoryRows, centers: Floats, metric: str) -> Floats:
    """(rows, centers). Rows with gaps are measured on the features that they know."""
    if not rows.has_gaps:
        return Points(rows.X, metric).distances_from(centers).T
    tables = [Points(fill_gaps(rows.X, center), metric).distances_from(center[None]) for center in centers]
    return np.concatenate(tables).T


def make_space(X: Floats, metric: str, p: float = 2.0) -> Space:
    """The space of checked rows under a metric that the user named."""
    if check_choice("metric", metric, (*METRICS, "precomputed")) != "precomputed":
        return make_points(X, metric, p)
    if X.shape[0] != X.shape[1]:
        raise InputError(f"Precomputed distances must be a square matrix, not {X.shape[0]} x {X.shape[1]}.")
    if X.min() < 0:
        raise InputError("Negative values in data: precomputed distances cannot be below 0.")
    if X.diagonal().max() > 1e-6 * X.max():
        raise InputError("Precomputed distances must be 0 from each row to itself. Are these similarities?")
    return Precomputed(X)


def make_points(X: Floats, metric: str, p: float = 2.0) -> Points:
    if check_choice("metric", metric, METRICS) == "minkowski" and p != math.inf:
        p = check_number("p", p, least=1)
    return Points(on_sphere(X) if metric == "cosine" else X, metric, p)


def on_sphere(X: Floats) -> Floats:
    """Rows of length 1, whose squared distance is twice the cosine distance. Zero rows get an axis of their own."""
    lengths = np.linalg.norm(X, axis=1, keepdims=True)
    return np.hstack([X / np.where(lengths > 0, lengths, 1), lengths == 0])


def distance(a: Any, b: Any, metric: str = "euclidean", p: float = 2.0) -> Any:
    """The distance between two rows, or the table of those from each row of `a` to each row of `b`.

    Parameters
    ----------
    a, b : array of shape (features,) or (rows, features)
    metric : str, default "euclidean"
        Or "manhattan", "chebyshev", "minkowski", "cosine" or "sqeuclidean".
    p : float, default 2.0
        The power of the Minkowski distance.

    Returns
    -------
    float or array

    Examples
    --------
    >>> float(distance([2, 3], [5, 7], "manhattan"))
    7.0
    """
    first, second = (make_points(check_rows(np.atleast_2d(rows)), metric, p) for rows in (a, b))
    if first.X.shape[1] != second.X.shape[1]:
        raise InputError(f"Rows of {np.shape(a)[-1]} and of {np.shape(b)[-1]} features cannot be compared.")
    table = second.distances_from(first.X)
    return table.reshape(np.shape(a)[:-1] + np.shape(b)[:-1])[()]
