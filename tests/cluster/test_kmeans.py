import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn import cluster
from sklearn.datasets import load_iris

from somlab.cluster import KMeans, KMedians, exact_optimum
from somlab.cluster.sampling import sample_rows
from somlab.kernels.rows import MemoryRows


@pytest.mark.parametrize("options", [{}, {"tol": 0}, {"max_iter": 3}, {"tol": 0.01}])
@pytest.mark.parametrize("seed", range(3))
def test_the_same_start_gives_the_labels_of_scikit_learn(options, seed):
    X = np.random.default_rng(seed).normal(size=(3000, 5))
    start = X[:7].copy()
    start[6] += 100 * (seed == 2)  # a cluster that begins empty
    ours, theirs = KMeans(7, init=start, **options).fit(X), cluster.KMeans(7, init=start, n_init=1, **options).fit(X)
    assert_array_equal(ours.labels_, theirs.labels_)
    assert_allclose(ours.transform(X), theirs.transform(X), atol=1e-6)
    assert (ours.n_iter_, ours.inertia_) == (theirs.n_iter_, pytest.approx(theirs.inertia_))


@pytest.mark.parametrize("seed", range(25))
def test_the_search_finds_the_exact_optimum(seed):
    rng = np.random.default_rng(seed)
    X, k, weights = rng.normal(size=(9, 2)), 2 + seed % 4, rng.uniform(0.2, 5, 9) if seed % 2 else None
    assert KMeans(k).fit(X, sample_weight=weights).inertia_ == pytest.approx(exact_optimum(X, k, weights).sse)


@pytest.mark.parametrize(("k", "best"), [(3, 78.8514), (6, 39.0400), (10, 25.8341)])
def test_the_best_known_sse_of_iris(k, best):
    assert KMeans(k).fit(load_iris().data).inertia_ == pytest.approx(best, rel=1e-3)


@pytest.mark.parametrize("n_rows", [3600, 14_400])
def test_the_search_finds_every_group_that_one_plain_start_misses(n_rows):
    truth = 6.0 * np.indices((6, 6)).reshape(2, -1).T
    X = truth[np.arange(n_rows) % 36] + np.random.default_rng(0).normal(size=(n_rows, 2))
    for effort, found in (0, False), (1, True):
        centers = KMeans(36, init="random", effort=effort).fit(X).cluster_centers_
        assert (cdist(truth, centers).min(axis=1).max() < 1) == found


def test_more_starts_never_do_worse():
    X = np.random.default_rng(0).uniform(size=(300, 2))
    costs = [KMeans(12, n_init=n_init, effort=0).fit(X).inertia_ for n_init in (1, 3, 20)]
    assert costs[0] >= costs[1] >= costs[2] and costs[0] > costs[2]


def test_a_subsample_is_finished_on_all_rows():
    X = np.random.default_rng(0).normal(size=(2000, 2))
    model = KMeans(4, subsample=0.05, n_init=3, tol=0).fit(X)
    assert_allclose(model.cluster_centers_, [X[model.labels_ == j].mean(axis=0) for j in range(4)])


def test_a_sample_keeps_the_total_weight_and_every_rare_value():
    X = np.repeat([0.0, 1, 2, 50, 900], [20_000, 9000, 1, 1, 300])[:, None]
    sample = sample_rows(MemoryRows(X), 200, 5, np.random.default_rng(0))
    assert set(sample.X.ravel()) == {0, 1, 2, 50, 900} and sample.n_rows < 250
    assert sample.weights.sum() == pytest.approx(len(X), abs=3)


@pytest.mark.parametrize("n_rows", [101, 12_000])
def test_k_medians_ends_on_medians_and_manhattan_neighbors(n_rows):
    X = np.random.default_rng(0).exponential(size=(n_rows, 3))
    model = KMedians(4, tol=0, n_init=1).fit(X)
    distances = cdist(X, model.cluster_centers_, "cityblock")
    assert_allclose(model.cluster_centers_, [np.median(X[model.labels_ == j], axis=0) for j in range(4)])
    assert_array_equal(model.labels_, distances.argmin(axis=1))
    assert model.inertia_ == pytest.approx(distances.min(axis=1).sum())
