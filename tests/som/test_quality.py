import numpy as np
import pytest
from scipy.sparse.csgraph import floyd_warshall
from scipy.spatial.distance import cdist

from somlab import SOM
from somlab.som import Grid, quality


def test_a_folded_chain_by_hand():
    som = SOM.from_prototypes([[0], [10], [2]], Grid((1, 3)))
    rows = [[0.5], [9], [3]]
    assert [part.tolist() for part in som.locate(rows)] == [[0, 1, 2], [2, 2, 0], [0.5, 1, 1]]
    assert som.quantization_error(rows) == pytest.approx(2.5 / 3)
    assert som.topographic_error(rows) == pytest.approx(2 / 3)
    assert som.kaski_lagus_error(rows) == pytest.approx((2.5 + 18 + 8 + 18) / 3)
    assert som.u_matrix(full=True).tolist() == [[10, 10, 9, 8, 8]]
    assert som.hits([[0], [1], [2]]).tolist() == [2, 0, 1]
    assert som.transform(rows).tolist() == [[0, 0], [1, 0], [2, 0]]


def test_the_full_u_matrix_of_rectangles_averages_the_diagonals():
    som = SOM.from_prototypes([[0], [1], [3], [7]], Grid((2, 2), "rectangular"))
    np.testing.assert_allclose(som.u_matrix(full=True), [[11 / 3, 1, 3], [3, 4.5, 6], [3, 4, 17 / 3]])


def test_a_path_may_run_through_equal_prototypes():
    som = SOM.from_prototypes([[0], [9], [9], [1]], Grid((1, 4)))
    assert som.kaski_lagus_error([[0]]) == 17


@pytest.mark.parametrize(("metric", "name"), [("euclidean",) * 2, ("manhattan", "cityblock"), ("cosine",) * 2])
@pytest.mark.parametrize("grid", [Grid((5, 4)), Grid((4, 5), toroidal=True), Grid((4, 5), "rectangular")])
def test_measures_match_whole_matrices(grid, metric, name, monkeypatch):
    monkeypatch.setattr(quality, "_PATHS_AT_ONCE", 150)
    rng = np.random.default_rng(0)
    rows, weights, prototypes = rng.normal(size=(3000, 3)), rng.uniform(size=3000), rng.normal(size=(20, 3))
    som = SOM.from_prototypes(prototypes, grid, metric=metric)
    distances = cdist(rows, prototypes, name)
    best, second = distances.argsort()[:, :2].T
    touching = np.array([(grid.distances(cell) < 1.5) & (np.arange(20) != cell) for cell in range(20)])
    links = cdist(prototypes, prototypes, name) * touching
    per_row = [
        distances.min(axis=1),
        ~touching[best, second],
        distances.min(axis=1) + floyd_warshall(links)[best, second],
    ]

    for errors in som.errors(rows, weights), som.errors(som.locate(rows), weights):
        found = [errors.quantization, errors.topographic, errors.kaski_lagus]
        assert found == pytest.approx(np.average(per_row, axis=1, weights=weights))
    assert som.quantization_error(rows, weights) == pytest.approx(found[0])
    np.testing.assert_allclose(som.hits(rows, weights), np.bincount(best, weights, 20))
    np.testing.assert_allclose(som.u_matrix().ravel(), links.sum(axis=1) / touching.sum(axis=1))
