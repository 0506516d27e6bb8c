"""The geometry of a map. Nothing else works out where cells lie or which of them touch."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from somlab.arrays import Floats, Ints, Mask
from somlab.errors import InputError
from somlab.threads import serial_blas

MAX_SIDE = 2_000  # the tables of distances along an axis grow with its square
MAX_CELLS = 250_000  # far past any readable map, so a slip of the keys is refused at once

# Steps to the neighbours as (rows, x), anticlockwise from the right. Step i crosses the edge from corner i to i + 1.
_HEXAGON_STEPS = [(0, 1), (1, 0.5), (1, -0.5), (0, -1), (-1, -0.5), (-1, 0.5)]
_SQUARE_STEPS = [(0, 1), (1, 0), (0, -1), (-1, 0)]
_DIAGONAL_STEPS = [(1, 1), (1, -1), (-1, -1), (-1, 1)]


@dataclass(frozen=True)
class Grid:
    """The cells of a map, numbered row by row.

    Cells that share an edge are 1 apart. Hexagonal rows are sqrt(3)/2 apart, and odd rows are shifted by +0.5.

    Parameters
    ----------
    shape : (int, int)
        Rows and columns: at most 2,000 a side, and 250,000 cells.
    cell_shape : {"hexagonal", "rectangular"}, default "hexagonal"
    toroidal : bool, default False
        Whether opposite sides are joined. Hexagons then need an even number of rows.

    Examples
    --------
    >>> Grid((2, 3), "rectangular").neighbor_pairs(diagonals=False)[:2].tolist()
    [[0, 1], [0, 3]]
    """

    shape: tuple[int, int]
    cell_shape: str = "hexagonal"
    toroidal: bool = False

    def __post_init__(self) -> None:
        sides = list(self.shape) if np.iterable(self.shape) else []
        if len(sides) != 2 or not all(isinstance(side, Integral) and side >= 1 for side in sides):
            raise InputError(f"shape must be (rows, columns), two whole numbers from 1, not {self.shape!r}.")
        object.__setattr__(self, "shape", (int(sides[0]), int(sides[1])))
        if max(self.shape) > MAX_SIDE or self.n_cells > MAX_CELLS:
            raise InputError(f"A map can have {MAX_CELLS:,} cells, and {MAX_SIDE:,} a side. {self.shape} is too large.")
        if self.cell_shape not in ("hexagonal", "rectangular"):
            raise InputError(f"cell_shape must be 'hexagonal' or 'rectangular', not {self.cell_shape!r}.")
        if self.toroidal and self.hexagonal and self.shape[0] % 2:
            raise InputError(f"A hexagonal torus needs an even number of rows, not {self.shape[0]}.")

    @property
    def n_cells(self) -> int:
        return self.shape[0] * self.shape[1]

    @property
    def hexagonal(self) -> bool:
        return self.cell_shape == "hexagonal"

    @property
    def row_height(self) -> float:
        return math.sqrt(3) / 2 if self.hexagonal else 1.0

    @cached_property
    def positions(self) -> Floats:
        """(cells, 2): x and y of each cell's centre."""
        row, column = np.divmod(np.arange(self.n_cells), self.shape[1])
        return np.column_stack([column + self._shift(row), row * self.row_height])

    @cached_property
    def outline(self) -> Floats:
        """(6 or 4, 2): the corners of a cell centred on the origin, anticlockwise."""
        if not self.hexagonal:
            return np.array([[0.5, -0.5], [0.5, 0.5], [-0.5, 0.5], [-0.5, -0.5]])
        return np.array([[1, -1], [1, 1], [0, 2], [-1, 1], [-1, -1], [0, -2]]) * [0.5, self.row_height / 3]

    @cached_property
    def corners(self) -> Floats:
        """(cells, 6 or 4, 2): the corners of every cell."""
        return self.positions[:, None] + self.outline

    @cached_property
    def neighbors(self) -> Ints:
        """(cells, 6 or 8): each cell's distinct neighbours, padded with -1. Rectangles count the diagonals."""
        cells = self._step(_HEXAGON_STEPS if self.hexagonal else _SQUARE_STEPS + _DIAGONAL_STEPS)
        # On a narrow torus two steps can reach the same cell, or the cell itself.
        repeated = np.tril(cells[:, :, None] == cells[:, None, :], -1).any(axis=2)
        return np.where(repeated | (cells == np.arange(self.n_cells)[:, None]), -1, cells)

    def neighbor_pairs(self, diagonals: bool = True) -> Ints:
        """Each pair of neighbours once, the lower cell first.

        Parameters
        ----------
        diagonals : bool, default True
            Whether rectangles that meet at a corner are neighbours.

        Returns
        -------
        array of shape (pairs, 2)
        """
        neighbors = self.neighbors if diagonals else self.neighbors[:, : len(self.outline)]
        cell, step = np.nonzero(neighbors > np.arange(self.n_cells)[:, None])
        return np.column_stack([cell, neighbors[cell, step]])

    def symmetries(self) -> list[Ints]:
        """The orders of cells that turn or flip the map onto itself, beginning with the plain one."""
        cells = np.arange(self.n_cells).reshape(self.shape)
        if self.hexagonal:  # the shift of odd rows allows only one
            return [cells.ravel(), (cells[::-1] if self.shape[0] % 2 else cells[::-1, ::-1]).ravel()]
        sheets = [cells, cells.T] if self.shape[0] == self.shape[1] else [cells]
        return [sheet[::down, ::right].ravel() for sheet, down, right in product(sheets, (1, -1), (1, -1))]

    def borders(self, labels: ArrayLike) -> Floats:
        """The edges between cells whose labels differ. On a torus, at both sides of the seam.

        Parameters
        ----------
        labels : array of shape (cells,)
            Row by row.

        Returns
        -------
        array of shape (edges, 2, 2)
            The x and y of both ends of each edge, on the scale of `positions`.
        """
        labels = np.ravel(labels)
        across, inside = self._across_edges(wrap=self.toroidal), self._across_edges(wrap=False)
        differs = (across >= 0) & (labels[across] != labels[:, None])
        return self._edges(differs & ((inside < 0) | (across > np.arange(self.n_cells)[:, None])))

    def boundary(self, cells: ArrayLike) -> Floats:
        """The outer edge of a set of cells, given as numbers or as a mask.

        Parameters
        ----------
        cells : array of int or bool

        Returns
        -------
        array of shape (edges, 2, 2)
            The x and y of both ends of each edge, on the scale of `positions`.
        """
        chosen = np.zeros(self.n_cells, dtype=bool)
        if np.size(cells):
            chosen[np.ravel(cells)] = True
        across = self._across_edges(wrap=False)
        return self._edges(chosen[:, None] & ((across < 0) | ~chosen[across]))

    def pieces(self, labels: ArrayLike) -> Ints:
        """Number the connected pieces of a labelling: cells join if they share an edge and a label.

        Parameters
        ----------
        labels : array of shape (cells,)
            Row by row.

        Returns
        -------
        array of shape (cells,)
        """
        from scipy.sparse import coo_array, csgraph

        labels = np.ravel(labels)
        pairs = self.neighbor_pairs(diagonals=False)
        a, b = pairs[labels[pairs[:, 0]] == labels[pairs[:, 1]]].T
        links = coo_array((np.ones(len(a)), (a, b)), shape=(self.n_cells, self.n_cells))
        return csgraph.connected_components(links, directed=False)[1]

    @cached_property
    def full_pairs(self) -> Ints:
        """(2 rows - 1, 2 columns - 1, 2 pairs, 2): the cells that each place of the full U-matrix lies between.

        A cell's own place pairs it with itself. The two pairs differ only where the diagonals of rectangles cross.
        """
        rows, columns = self.shape
        i, j = np.indices((2 * rows - 1, 2 * columns - 1))
        below, above, left, right = i // 2 * columns, (i + 1) // 2 * columns, j // 2, (j + 1) // 2
        rising, falling = np.stack([below + left, above + right], -1), np.stack([below + right, above + left], -1)
        if self.hexagonal:
            rising = falling = np.where((i % 4 == 3)[..., None], rising, falling)
        return np.stack([rising, falling], axis=2)

    @cached_property
    def full_positions(self) -> Floats:
        """(places, 2): centres of the places of the full U-matrix, row by row. Each is `outline / 2` in size."""
        return self.positions[self.full_pairs].mean(axis=(2, 3)).reshape(-1, 2)

    @cached_property
    def axis_squares(self) -> tuple[Floats, Floats]:
        """Squared distances by axis: (rows, rows) along y, and (2, 2, columns, columns) along x.

        Cells (r, c) and (s, d) are `y[r, s] + x[r % 2, s % 2, c, d]` apart, squared.
        """
        row, column = np.arange(self.shape[0]), np.arange(self.shape[1])
        x = column + self._shift(np.arange(2))[:, None]
        along_y, along_x = np.abs(row[:, None] - row), np.abs(x[:, None, :, None] - x[None, :, None, :])
        if self.toroidal:
            along_y, along_x = np.minimum(along_y, len(row) - along_y), np.minimum(along_x, len(column) - along_x)
        return along_y**2 * (0.75 if self.hexagonal else 1.0), along_x**2

    def between(self, a: ArrayLike, b: ArrayLike) -> Floats:
        """The distances on the map between cells `a` and cells `b`.

        Parameters
        ----------
        a, b : int or array of int
            They are broadcast against each other.

        Returns
        -------
        float or array
            On a torus, the shorter way round.
        """
        along_y, along_x = self.axis_squares
        (r, c), (s, d) = np.divmod(np.asarray(a), self.shape[1]), np.divmod(np.asarray(b), self.shape[1])
        return np.sqrt(along_y[r, s] + along_x[r % 2, s % 2, c, d])

    def distances(self, cell: int) -> Floats:
        """The distance on the map from `cell` to every cell.

        Parameters
        ----------
        cell : int

        Returns
        -------
        array of shape (cells,)
        """
        return self.between(cell, np.arange(self.n_cells))

    def spread(self, values: Floats, sigma: float, neighborhood: str = "gaussian") -> Floats:
        """`h @ values` for (cells, ...) values, without forming the cells x cells neighbourhood h.

        h is `exp(-r² / (2 sigma²))`, or for "bubble" 1 where r <= sigma.

        Parameters
        ----------
        values : array of shape (cells, ...)
        sigma : float
            The neighbourhood's width, in cells.
        neighborhood : {"gaussian", "bubble"}, default "gaussian"

        Returns
        -------
        array, shaped as `values`
        """
        return self.spreader(sigma, neighborhood)(values)

    def spreader(self, sigma: float, neighborhood: str = "gaussian") -> Callable[[Floats], Floats]:
        """`spread` as a function of the values alone. It is a product along each axis in turn.

        Parameters
        ----------
        sigma, neighborhood
            As for `spread`.

        Returns
        -------
        callable
        """
        kinds = 2 if self.hexagonal and self.shape[0] > 1 else 1  # of rows: shifted or not
        along_y, along_x = self.axis_squares[0], self.axis_squares[1][:kinds, :kinds]
        if neighborhood == "gaussian":
            factors = [(_bell(along_y, sigma), _bell(along_x, sigma))]
        else:
            steps = np.unique(along_y[along_y <= sigma**2])
            factors = [(1.0 * (along_y == step), 1.0 * (along_x + step <= sigma**2)) for step in steps]

        @serial_blas()
        def spread(values: Floats) -> Floats:
            sheet = np.ascontiguousarray(values, dtype=np.float64).reshape(self.shape[0], -1)
            total = np.empty((*self.shape, sheet.shape[1] // self.shape[1]))
            for target in range(kinds):
                for term, ((by_row, by_column), source) in enumerate(product(factors, range(kinds))):
                    mixed = by_row[target::kinds, source::kinds].copy() @ sheet[source::kinds]
                    operands = by_column[target, source], mixed.reshape(-1, *total.shape[1:])
                    if term:
                        total[target::kinds] += np.matmul(*operands)
                    else:
                        np.matmul(*operands, out=total[target::kinds])
            return total.reshape(np.shape(values))

        return spread

    def smooth(self, values: ArrayLike, sigma: float = 1.0, weights: ArrayLike | None = None) -> Floats:
        """The Gaussian-weighted mean of (cells, ...) values round each cell.

        NaN values count for nothing. A cell with nothing in reach is NaN.

        Parameters
        ----------
        values : array of shape (cells, ...)
        sigma : float, default 1.0
            The Gaussian's width, in cells. 0 smooths nothing.
        weights : array of shape (cells,), optional
            Such as the hits, so that a cell counts by its rows.

        Returns
        -------
        array, shaped as `values`
        """
        table = np.asarray(values, dtype=np.float64).reshape(self.n_cells, -1)
        mass: Floats = ~np.isnan(table) * (1.0 if weights is None else np.reshape(weights, (-1, 1)).astype(float))
        sums: Floats = np.where(mass > 0, table, 0) * mass
        if sigma > 0:
            sums, mass = self.spread(sums, sigma), self.spread(mass, sigma)
        return np.divide(sums, mass, out=np.full(table.shape, np.nan), where=mass > 0).reshape(np.shape(values))

    def _shift(self, row: Ints) -> Floats:
        return row % 2 * (0.5 if self.hexagonal else 0.0)

    def _step(self, steps: ArrayLike, wrap: bool = True) -> Ints:
        """(cells, steps): the cell that each step reaches, or -1 off the map."""
        rows, columns = self.shape
        down, right = np.transpose(steps)
        row = np.arange(self.n_cells)[:, None] // columns + down.astype(int)
        column = (self.positions[:, :1] + right - self._shift(row)).astype(int)
        if self.toroidal and wrap:
            return row % rows * columns + column % columns
        return np.where((row >= 0) & (row < rows) & (column >= 0) & (column < columns), row * columns + column, -1)

    def _across_edges(self, wrap: bool) -> Ints:
        return self._step(_HEXAGON_STEPS if self.hexagonal else _SQUARE_STEPS, wrap)

    def _edges(self, drawn: Mask) -> Floats:
        cell, edge = np.nonzero(drawn)
        return np.stack([self.corners[cell, edge], self.corners[cell, (edge + 1) % len(self.outline)]], axis=1)


def _bell(squares: Floats, sigma: float) -> Floats:
    return np.exp(squares / (-2 * sigma**2)) * (squares < 400 * sigma**2)  # products stay clear of underflow
