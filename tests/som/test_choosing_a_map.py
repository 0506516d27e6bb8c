import doctest
import importlib
import subprocess
import sys

import numpy as np
import pytest
from sklearn.datasets import load_digits, load_wine, make_blobs
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.preprocessing import scale

from somlab import cluster, som
from somlab.pca import principal_components
from somlab.som import SOM, Grid, SOMClustering, sweep_sizes

WINE = scale(load_wine().data)
BLOBS = make_blobs(600, 5, centers=4, random_state=1)[0]


@pytest.mark.parametrize("X", [WINE, BLOBS, load_digits().data[:600]], ids=["wine", "blobs", "digits"])
def test_a_scrambled_map_cannot_win(X):
    ordered = SOM((6, 8)).fit(X)
    shuffled = SOM.from_prototypes(np.random.default_rng(0).permutation(ordered.prototypes_), ordered.grid_)
    crumpled = SOM((6, 8), init="random", sigma=0.05).fit(X)
    assert crumpled.quantization_error(X) < ordered.quantization_error(X)
    for scrambled in shuffled, crumpled:
        assert ordered.score(X) > scrambled.score(X)
        assert SOMClustering(4, ordered).fit(X).score(X) > SOMClustering(4, scrambled).fit(X).score(X)


def test_grid_search_finds_the_ordered_map_and_the_true_k():
    folds = KFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(SOM((6, 8), init="random"), {"sigma": [0.05, (4, 0.8)]}, cv=folds).fit(BLOBS)
    assert search.best_params_ == {"sigma": (4, 0.8)}
    grid = {"n_clusters": [1, 2, 3, 4, 6, 9], "som__shape": [(6, 8)]}
    assert GridSearchCV(SOMClustering(som=SOM()), grid, cv=folds).fit(BLOBS).best_params_["n_clusters"] == 4


def test_the_score_of_segments_by_hand():
    line = SOM.from_prototypes([[0.0], [2.0], [10.0]], Grid((1, 3)))
    clustering = SOMClustering(2, line).fit([[0], [2], [10]])  # the segments' means are 1 and 10
    assert clustering.score([[0], [9]], sample_weight=[3, 1]) == pytest.approx((3 * 9 / 10 + 7 / 8) / 4)


def test_a_sweep_measures_each_size_as_the_map_itself_would():
    table = sweep_sizes(WINE, [(6, 7), 12, (6, 7)], SOM(cell_shape="rectangular"))
    fitted = SOM((6, 7), cell_shape="rectangular").fit(WINE)
    errors = fitted.errors(WINE)
    expected = errors.quantization, errors.topographic, errors.kaski_lagus, 178 / 42, (fitted.hits(WINE) == 0).mean()
    assert table["n_cells"].to_list() == [12, 42]
    assert table.row(1) == pytest.approx((6, 7, 42, *expected))
    default = sweep_sizes(WINE)
    assert default["quantization_error"].is_sorted(descending=True)
    assert default.row(3)[:2] == SOM().fit(WINE).grid_.shape
    assert len(sweep_sizes(WINE, callback=lambda progress: True)) == 1


@pytest.mark.parametrize("shape", [None, (9, 9), (10, 9), (7, 11), (12, 6)])
@pytest.mark.parametrize("X", [WINE, BLOBS], ids=["wine", "blobs"])
def test_maps_of_the_same_rows_lie_alike(X, shape):
    places = SOM(shape).fit(X).transform(X)
    for other in SOM(shape, cell_shape="rectangular").fit(X), SOM(shape, training="online").fit(X[::-1]):
        assert np.corrcoef(places.T, other.transform(X).T).diagonal(2).min() > 0.7


@pytest.mark.parametrize("seed", range(6))
def test_a_random_start_is_turned_like_the_default(seed):
    X = np.random.default_rng(0).uniform(size=(500, 2)) * [1.3, 1]
    turned = SOM((7, 7), cell_shape="rectangular", init="random", trace=True, random_state=seed).fit(X)
    assert np.corrcoef(SOM((7, 7)).fit_transform(X).T, turned.transform(X).T).diagonal(2).min() > 0.9
    np.testing.assert_array_equal(turned.trace_[-1].centers, turned.prototypes_)


@pytest.mark.parametrize("grid", [Grid((4, 5)), Grid((5, 4)), Grid((4, 4), "rectangular"), Grid((4, 6), toroidal=True)])
def test_symmetries_keep_every_distance(grid):
    cells = np.arange(grid.n_cells)
    assert len({tuple(order) for order in grid.symmetries()}) == (2 if grid.hexagonal else 8)
    for order in grid.symmetries():
        np.testing.assert_allclose(grid.between(order[:, None], order), grid.between(cells[:, None], cells))


@pytest.mark.parametrize("shape", [(300, 6), (40, 300), (400, 250)])
def test_principal_components_are_scikit_learns(shape):
    rng = np.random.default_rng(0)
    X = rng.normal(size=shape) / np.arange(1, shape[1] + 1) ** 0.5 + 1e6
    repeats = rng.integers(1, 4, len(X))
    ours, theirs = principal_components(X, 3, repeats), PCA(3, svd_solver="full").fit(np.repeat(X, repeats, axis=0))
    np.testing.assert_allclose(abs(ours.axes @ theirs.components_.T), np.eye(3), atol=1e-3)
    np.testing.assert_allclose(ours.shares, theirs.explained_variance_ratio_, rtol=1e-5)
    np.testing.assert_allclose(ours.project(theirs.mean_), 0, atol=1e-6)


def test_a_fitted_map_places_rows_without_scikit_learn():
    code = (
        "import sys, numpy; from somlab.som import FittedMap, Grid, regions; rows = numpy.eye(4);"
        "assert FittedMap(rows, Grid((2, 2))).locate(rows).cells.tolist() == [0, 1, 2, 3];"
        "assert not {'sklearn', 'scipy.stats', 'scipy.sparse'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("package", [cluster, som])
def test_the_examples_in_docstrings_hold(package):
    modules = {getattr(package, name).__module__ for name in package.__all__}
    results = [doctest.testmod(importlib.import_module(module), extraglobs={"np": np}) for module in modules]
    assert sum(result.attempted for result in results) > 5
    assert not any(result.failed for result in results)
