import numpy as np
import pytest
from scipy.sparse import coo_array
from sklearn.cluster import ward_tree as sklearn_ward_tree
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from somlab import SOM, SOMClustering
from somlab.som import Grid, regions

X, GROUPS = make_blobs([60, 200, 120], 4, cluster_std=0.6, random_state=0)
every_method = pytest.mark.parametrize("method", ["kmeans", "ward", "connectivity"])


@every_method
def test_groups_are_found_and_numbered_by_size(method):
    model = SOMClustering(3, method=method).fit(X)
    assert adjusted_rand_score(GROUPS, model.labels_) == 1
    assert np.bincount(model.labels_).tolist() == [200, 120, 60]
    assert model.cell_labels_.shape == (model.som_.grid_.n_cells,) and set(model.cell_labels_) == {0, 1, 2}
    np.testing.assert_array_equal(model.predict(X), model.labels_)


def test_a_fitted_map_is_reused_and_an_unfitted_one_left_alone():
    som = SOM((5, 5))
    assert SOMClustering(3, som).fit(X).som_.grid_.shape == (5, 5)
    assert not hasattr(som, "prototypes_")
    prototypes = som.fit(X[:100]).prototypes_.copy()
    model = SOMClustering(3, som).fit(X)
    som.fit(-X)
    np.testing.assert_array_equal(model.som_.prototypes_, prototypes)


def test_known_cells_save_the_search(monkeypatch):
    som = SOM((5, 5)).fit(X)
    cells, expected = som.predict(X), SOMClustering(3, som).fit(X).labels_
    monkeypatch.setattr(SOM, "predict", None)
    np.testing.assert_array_equal(SOMClustering(3, som).fit(X, cells=cells).labels_, expected)
    for given, wrong in (som, cells[1:]), (som, cells + 25), (None, cells):
        with pytest.raises(ValueError, match="cells must"):
            SOMClustering(3, given).fit(X, cells=wrong)


def test_hits_weigh_the_cut():
    prototypes = np.array([[0.0], [1], [3]])
    assert regions.cut_by_kmeans(prototypes, np.array([1, 1, 1]), 2).tolist() == [0, 0, 1]
    assert regions.cut_by_kmeans(prototypes, np.array([100, 50, 1]), 2).tolist() == [0, 1, 1]
    assert regions.cut_by_ward(Grid((1, 3)), prototypes, np.array([100, 50, 1]), 2).tolist() == [0, 1, 1]


@pytest.mark.parametrize("grid", [Grid((6, 7)), Grid((6, 7), "rectangular", toroidal=True)])
def test_ward_merges_as_scikit_learn_does(grid):
    prototypes = np.random.default_rng(0).normal(size=(42, 3))
    a, b = grid.neighbor_pairs(diagonals=False).T
    links = coo_array((np.ones(len(a)), (a, b)), shape=(42, 42))
    children, *_, distances = sklearn_ward_tree(prototypes, connectivity=links, return_distance=True)
    merges = regions.ward_tree(grid, prototypes, np.ones(42))
    np.testing.assert_array_equal(np.sort(merges[:, :2]), np.sort(children))
    np.testing.assert_allclose(merges[:, 2], distances**2 / 2)


@pytest.mark.parametrize("seed", range(5))
def test_ward_regions_are_connected_and_hold_rows(seed):
    rng = np.random.default_rng(seed)
    grid, hits = Grid((8, 9), "rectangular"), rng.poisson(0.5, 72)
    prototypes = rng.normal(size=(72, 2)).round(seed)  # at first, many are equal
    for k in (1, 2, 7, np.count_nonzero(hits)):
        labels = regions.cut_by_ward(grid, prototypes, hits, k)
        assert grid.pieces(labels).max() + 1 == len(set(labels[hits > 0])) == k


@every_method
def test_more_segments_than_occupied_cells(method):
    with pytest.raises(ValueError, match=r"5 .* 4 "):
        SOMClustering(5, SOM((2, 2)), method).fit(np.random.default_rng(0).normal(size=(50, 2)))
