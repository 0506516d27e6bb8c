from datetime import date
from itertools import combinations

import kmedoids
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from somlab.cluster import KMedoids, distance
from somlab.errors import InputError


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", "minkowski", "cosine", "precomputed"])
@pytest.mark.parametrize("seed", range(3))
def test_the_best_of_all_choices_under_each_metric(metric, seed):
    rng = np.random.default_rng(seed)
    X, weights = rng.normal(size=(15, 3)), rng.uniform(0.5, 2, 15)
    if metric == "precomputed":
        X = D = rng.uniform(size=(15, 15)) * (1 - np.eye(15))  # not even symmetric
    else:
        D = cdist(X, X, metric.replace("manhattan", "cityblock"), **({"p": 3} if metric == "minkowski" else {}))
        assert_allclose(distance(X, X, metric, p=3), D, atol=1e-12)
    model = KMedoids(3, metric=metric, p=3).fit(X, sample_weight=weights)
    assert model.inertia_ == pytest.approx(min(weights @ D[:, some].min(axis=1) for some in combinations(range(15), 3)))
    assert_array_equal(model.cluster_centers_, X[model.medoid_indices_])
    assert_allclose(model.transform(X), D[:, model.medoid_indices_], atol=1e-12)
    assert_array_equal(KMedoids.from_centers(**model.fitted_state()).predict(X), model.labels_)


def test_a_given_start_makes_the_swaps_of_pam():
    X = np.random.default_rng(0).normal(size=(120, 4))
    theirs = kmedoids.pam(cdist(X, X), np.arange(6))
    assert_array_equal(KMedoids(6, init=np.arange(6)).fit(X).medoid_indices_, theirs.medoids)


@pytest.mark.parametrize("n_rows", [300, 1500])
def test_no_higher_loss_than_fasterpam(n_rows):
    X = np.random.default_rng(0).exponential(size=(n_rows, 5))
    theirs = kmedoids.fasterpam(cdist(X, X), 8, random_state=0, n_cpu=1)
    assert KMedoids(8).fit(X).inertia_ <= theirs.loss * (1 + 1e-12)


def test_labels_are_as_predicted_among_ties():
    X = np.random.default_rng(0).integers(3, size=(200, 4))
    model = KMedoids(6, metric="manhattan").fit(X)
    assert_array_equal(model.predict(X), model.labels_)
    assert (np.diff(np.bincount(model.labels_)) <= 0).all()


@pytest.mark.parametrize("p", [1, 1.5, 7, 40.5, np.inf])
def test_minkowski_of_any_order_and_magnitude(p):
    X = np.random.default_rng(0).normal(size=(30, 5)).round(1)
    assert_allclose(distance(1e100 * X, 1e100 * X, "minkowski", p), 1e100 * cdist(X, X, "minkowski", p=p), rtol=1e-12)


def test_a_zero_row_is_at_cosine_distance_one():
    assert_allclose(distance([[0, 0]], [[0, 0], [3, 4]], "cosine"), [[0, 1]])


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame], ids=["pandas", "polars"])
def test_gower_by_hand(frame):
    model = KMedoids(3, metric="gower", init=[0, 1, 2])
    model.fit(frame({"age": [20, 30, 60], "city": ["a", "b", "a"], "member": [True, True, False]}))
    new = frame({"age": [30, 500], "city": ["a", "new"], "member": [True, True]})
    assert_allclose(3 * KMedoids.from_centers(**model.fitted_state()).transform(new), [[0.25, 1, 1.75], [2, 2, 3]])


def test_gower_takes_dates_as_numbers_and_categories_as_text():
    days = pl.DataFrame({"day": [date(2024, 1, day) for day in (1, 2, 5)]})
    codes = pd.DataFrame({"code": pd.Categorical([1, 2, 5])})
    for frame, expected in (days, [0, 0.25, 1]), (codes, [0, 1, 1]):
        assert_allclose(KMedoids(3, metric="gower", init=[0, 1, 2]).fit_transform(frame)[0], expected)


def test_gower_names_a_gap_in_text():
    with pytest.raises(InputError, match="1 in column 'city'"):
        KMedoids(2, metric="gower").fit(pl.DataFrame({"city": ["a", None, "b"]}))


@pytest.mark.parametrize(
    ("D", "message"), [(np.ones((3, 2)), "square"), (np.eye(3) - 1, "Negative"), (np.eye(3), "similarities")]
)
def test_a_matrix_that_holds_no_distances_is_refused(D, message):
    with pytest.raises(InputError, match=message):
        KMedoids(2, metric="precomputed").fit(D)
