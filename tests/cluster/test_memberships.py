import re

import numpy as np
import pytest
import skfuzzy
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, pdist
from scipy.special import logsumexp, softmax

from somlab.cluster import FuzzyCMeans, MergedCentersWarning, SoftKMeans


def groups(n_features=3, spread=3.0):
    rng = np.random.default_rng(0)
    return spread * rng.normal(size=(5, n_features))[np.arange(400) % 5] + rng.normal(size=(400, n_features))


@pytest.mark.parametrize("m", [1.05, 1.7, 2, 3])
def test_fuzzy_passes_agree_with_scikit_fuzzy(m):
    X = groups()
    start = X[:4] + 0.1
    memberships = softmax(-2 / (m - 1) * np.log(cdist(start, X)), axis=0)
    centers, u, _, d, _, _, coefficient = skfuzzy.cmeans(X.T, 4, m, error=0, maxiter=8, init=memberships)
    model = FuzzyCMeans(4, m=m, init=start, max_iter=8, tol=0).fit(X)
    assert_allclose(model.cluster_centers_, centers, atol=1e-10)
    assert_allclose(model.predict_proba(X), u.T, atol=1e-10)
    assert_array_equal(model.labels_, u.argmax(axis=0))
    assert model.objective_ == pytest.approx((u**m * d**2).sum())
    assert model.partition_coefficient_ == pytest.approx(coefficient)
    assert model.partition_entropy_ == pytest.approx(-(u * np.log(u)).sum() / len(X))
    assert model.xie_beni_ == pytest.approx((u**m * d**2).sum() / len(X) / pdist(centers).min() ** 2)


@pytest.mark.filterwarnings("error")
def test_the_default_m_is_two_unless_that_merges_centers():
    assert FuzzyCMeans(5).fit(groups(2)).m_ == 2
    model = FuzzyCMeans(5).fit(groups(60, 0.7))
    assert model.m_ < 1.5 and pdist(model.cluster_centers_).min() > 3


def test_an_m_that_merges_centers_gets_a_warning_that_names_a_better_one():
    X = groups(60, 0.7)
    with pytest.warns(MergedCentersWarning, match="At m=2, 5 of the 5") as caught:
        FuzzyCMeans(5, m=2).fit(X)
    better = float(re.search(r"m=([\d.]+) keeps", str(caught[0].message))[1])
    assert pdist(FuzzyCMeans(5, m=better).fit(X).cluster_centers_).min() > 3


@pytest.mark.parametrize("given", [None, 1.5])
def test_soft_passes_follow_the_definition(given):
    X = groups()
    centers, weights = X[:4], np.full(4, 0.25)
    scale = given or np.sqrt(cdist(X, centers, "sqeuclidean").min(axis=1).mean() / 3)
    for _ in range(6):
        g = softmax(np.log(weights) - cdist(X, centers, "sqeuclidean") / (2 * scale**2), axis=1)
        centers, weights = g.T @ X / g.sum(axis=0)[:, None], g.mean(axis=0)
        scale = given or np.sqrt((g * cdist(X, centers, "sqeuclidean")).sum() / X.size)
    logs = np.log(weights) - cdist(X, centers, "sqeuclidean") / (2 * scale**2) - 1.5 * np.log(2 * np.pi * scale**2)
    model = SoftKMeans(4, scale=given, init=X[:4], max_iter=6, tol=0).fit(X)
    assert_allclose(model.cluster_centers_, centers)
    assert_allclose([*model.weights_, model.scale_], [*weights, scale])
    assert_allclose(model.predict_proba(X), softmax(logs, axis=1), atol=1e-12)
    assert_array_equal(model.labels_, logs.argmax(axis=1))
    assert model.objective_ == pytest.approx(-logsumexp(logs, axis=1).sum())


def test_soft_k_means_recovers_the_shares_of_overlapping_groups():
    rng = np.random.default_rng(0)
    X = (3.0 * (rng.random(8000) < 0.15) + rng.normal(size=8000))[:, None]
    model = SoftKMeans(2).fit(X)
    assert_allclose([*model.weights_, model.scale_], [0.85, 0.15, 1], atol=0.03)


def test_a_tiny_scale_is_crisp_and_a_huge_one_is_warned_of():
    X = groups()
    assert set(SoftKMeans(3, scale=1e-9).fit(X).predict_proba(X).ravel()) == {0, 1}
    with pytest.warns(MergedCentersWarning, match="smaller"):
        SoftKMeans(3, scale=100).fit(X)


def test_the_default_scale_does_not_blur_touching_groups_into_one():
    rng, truth = np.random.default_rng(0), np.arange(800) % 2
    X = rng.uniform(-1, 1, (800, 2)) @ [[1, 1], [1, -1]] + np.outer(truth, [4.1, 0])
    X /= X.std(axis=0)
    agreement = (SoftKMeans(2).fit_predict(X) == truth).mean()
    assert max(agreement, 1 - agreement) > 0.97
