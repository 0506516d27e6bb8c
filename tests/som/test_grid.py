import numpy as np
import pytest
from scipy.spatial.distance import cdist

from somlab.som import Grid

GRIDS = [
    Grid(shape, cell_shape, toroidal)
    for shape in [(11, 7), (7, 11), (6, 5), (4, 9), (2, 2), (1, 6), (6, 1), (1, 1)]
    for cell_shape in ("hexagonal", "rectangular")
    for toroidal in (False, True)
    if not (toroidal and cell_shape == "hexagonal" and shape[0] % 2)
]
every_grid = pytest.mark.parametrize("grid", GRIDS, ids=lambda g: f"{g.shape}-{g.cell_shape[:3]}-{g.toroidal}")


def distance_table(grid):
    """From the drawn positions alone, with copies of the map laid round a torus."""
    period = np.array([grid.shape[1], grid.shape[0] * grid.row_height]) * grid.toroidal
    copies = [grid.positions + period * (x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)]
    return np.min([cdist(grid.positions, copy) for copy in copies], axis=0)


@every_grid
def test_neighbours_training_and_drawing_share_one_geometry(grid):
    table, cells = distance_table(grid), np.arange(grid.n_cells)
    np.testing.assert_allclose(grid.between(cells[:, None], cells), table, atol=1e-12)
    for cell, neighbors in enumerate(grid.neighbors):
        assert sorted(neighbors[neighbors >= 0]) == [c for c in cells if 0 < table[cell, c] < 1.5]
    for diagonals, reach in (True, 1.5), (False, 1.1):
        assert sorted(grid.neighbor_pairs(diagonals).tolist()) == np.argwhere(np.triu(table < reach, 1)).tolist()
    values = np.random.default_rng(0).normal(size=(grid.n_cells, 3))
    np.testing.assert_allclose(grid.spread(values, 1.3), np.exp(-(table**2) / (2 * 1.3**2)) @ values, atol=1e-12)
    np.testing.assert_allclose(grid.spread(values, 2, "bubble"), (table < 2.001) @ values, atol=1e-12)


def test_hexagons_follow_the_convention():
    grid = Grid((3, 3))
    np.testing.assert_allclose(grid.positions[[1, 3, 6]], [[1, 0], [0.5, 3**0.5 / 2], [0, 3**0.5]])
    assert set(grid.neighbors[4]) == {1, 2, 3, 5, 7, 8}
    assert (Grid((6, 5), toroidal=True).neighbors >= 0).all()


@pytest.mark.parametrize("cell_shape", ["hexagonal", "rectangular"])
def test_borders_lie_halfway_between_cells_that_differ(cell_shape):
    grid = Grid((5, 6), cell_shape)
    labels = np.random.default_rng(0).integers(3, size=30)
    pairs = np.array([pair for pair in grid.neighbor_pairs(diagonals=False) if labels[pair[0]] != labels[pair[1]]])
    middles = grid.borders(labels).mean(axis=1)
    assert sorted(middles.round(9).tolist()) == sorted(grid.positions[pairs].mean(axis=1).round(9).tolist())
    sides = len(grid.outline)
    assert [len(grid.boundary(cells)) for cells in ([], [0], [7, 8], np.arange(30) == 7)] == [
        0,
        sides,
        2 * sides - 2,
        sides,
    ]


def test_pieces_need_a_shared_edge_and_cross_the_seam_of_a_torus():
    assert Grid((2, 2), "rectangular").pieces([0, 1, 1, 0]).tolist() == [0, 1, 2, 3]
    assert Grid((1, 4), "rectangular").pieces([0, 1, 1, 0]).tolist() == [0, 1, 1, 2]
    torus = Grid((1, 4), "rectangular", toroidal=True)
    assert torus.pieces([0, 1, 1, 0]).tolist() == [0, 1, 1, 0]
    assert sorted(torus.borders([0, 0, 1, 1])[:, 0, 0]) == [-0.5, 1.5, 3.5]


@pytest.mark.parametrize("shape", [(4, 5), (5, 4), (1, 3)])
def test_the_full_u_matrix_has_a_place_for_each_pair_of_hexagons(shape):
    grid = Grid(shape)
    pairs = np.sort(grid.full_pairs[:, :, 0].reshape(-1, 2))
    assert sorted(pairs[pairs[:, 0] != pairs[:, 1]].tolist()) == sorted(grid.neighbor_pairs().tolist())
    gaps = cdist(grid.full_positions, grid.full_positions)
    np.testing.assert_allclose(np.sort(gaps)[:, 1], 0.5)


def test_smoothing_ignores_gaps_and_follows_weights():
    grid = Grid((1, 3), "rectangular")
    assert grid.smooth([1, np.nan, 4], weights=[2, 5, 1])[1] == pytest.approx(2)
    assert np.isnan(grid.smooth([1, 2, 3], weights=[0, 0, 0])).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (((3, 4), "hexagonal", True), "even number of rows"),
        (((0, 4),), "whole numbers"),
        ((12,), "whole numbers"),
        (((2.5, 4),), "whole numbers"),
        (((3, 4), "round"), "cell_shape"),
        (((1000, 1000),), "too large"),
    ],
)
def test_bad_grids(arguments, message):
    with pytest.raises(ValueError, match=message):
        Grid(*arguments)
