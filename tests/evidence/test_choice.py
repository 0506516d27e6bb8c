import pickle

import numpy as np
import pytest
from sklearn import metrics

from benchmarks.clouds import groups, prepared
from somlab import datasets
from somlab.cluster.kmeans import KMeans
from somlab.cluster.kmedians import KMedians
from somlab.errors import InputError, Stopped
from somlab.evidence.choice import compare_k, suggest_k
from somlab.evidence.slices import most_stable
from somlab.evidence.structure import Structure
from somlab.sampling import draw_sample


@pytest.fixture
def rng():
    return np.random.default_rng(11)


@pytest.fixture(scope="module")
def four():
    X = groups(np.random.default_rng(3), 400, 3, 4, separation=8)
    return X, compare_k(X, max_k=8, n_refits=5)


@pytest.mark.parametrize(
    ("n", "d", "k"), [(800, 2, 2), (400, 3, 4), (210, 3, 7), (3000, 2, 15), (600, 30, 2), (45, 2, 3)]
)
def test_the_true_k_is_suggested(n, d, k, rng):
    suggestion = suggest_k(prepared(groups(rng, n, d, k, separation=8))[0])
    assert suggestion.k == k
    assert f" {k} " in suggestion.reason


def test_wine_has_three_cultivars():
    from sklearn.datasets import load_wine

    assert suggest_k(prepared(load_wine().data)[0]).k == 3


def test_a_customer_table_gets_a_handy_number():
    X, continuous = prepared(datasets.load("wholesale"))
    assert 3 <= suggest_k(X, continuous=continuous).k <= 8


@pytest.mark.parametrize(("stable", "k"), [({2, 3, 4}, 4), ({2, 5}, 5), ({2}, 2), ({3, 8}, 3), (set(), 3)])
def test_in_one_cloud_k_is_the_most_segments_that_are_stable(stable, k):
    assert most_stable(lambda size: 0.9 if size in stable else 0.7 - size / 100, 20, Structure("none", ""))[0] == k


def test_an_even_square_is_stable_in_four_and_not_in_three(rng):
    suggestion = suggest_k(rng.random((1500, 2)))
    assert suggestion.structure.verdict == "none"
    assert suggestion.reason.startswith("The rows dictate no number")
    assert 4 in suggestion.stable
    assert 3 not in suggestion.stable


@pytest.mark.parametrize("n_groups", [1, 3])
def test_one_far_outlier_is_not_set_against_the_rest(n_groups, rng):
    X = np.vstack([groups(rng, 300, 2, n_groups, separation=9), [[1e4, 1e4]]])
    suggestion = suggest_k(X)
    sizes = np.sort(np.bincount(KMeans(suggestion.k).fit(X).labels_))
    assert sizes[0] == 1
    assert len(sizes) == 4 if n_groups == 3 else sizes[-1] < 200
    assert ("far from the rest" in suggestion.reason) == (n_groups == 3)


@pytest.mark.parametrize(
    ("X", "k"),
    [
        ([[1.0, 2.0]], 1),
        ([[5.0]] * 40, 1),
        ([[0.0], [1.0]], 2),
        ([[0.0], [1.0], [9.0]], 2),
        ([[1, 2], [2, 2], [2, 4], [7, 4], [8, 5], [7, 6]], 2),
        ([[0, 0], [0, 1], [5, 0], [5, 7]] * 50, 4),
        ([[value] for start in (0, 50, 100) for value in range(start, start + 12)], 3),
    ],
)
def test_tiny_and_repetitive_tables(X, k):
    assert suggest_k(X).k == k
    assert compare_k(X, n_refits=2, max_k=5).k == k


def test_few_rows_in_many_features_are_not_split_into_lone_rows(rng):
    assert suggest_k(rng.normal(size=(30, 500))).k <= 8


def test_k_never_exceeds_the_distinct_rows(rng):
    for _ in range(25):
        X = rng.integers(rng.integers(1, 5), size=rng.integers(1, [40, 4]))
        assert 1 <= suggest_k(X).k <= len(np.unique(X, axis=0))


def test_a_rare_group_counts_on_a_large_table(rng):
    X = groups(rng, 100_000, 3, 3, separation=8)
    X[:80] = rng.normal(size=(80, 3)) + 100
    suggestion = suggest_k(X)
    assert suggestion.k == 4
    assert "of the 100,000 rows" in suggestion.structure.note


def test_a_sample_weighs_as_the_table_does(rng):
    X = rng.lognormal(size=(50_000, 2))
    rows, weights = draw_sample(X, 4000, rng)
    assert weights.sum() == pytest.approx(len(X), rel=0.05)
    assert np.average(X[rows], axis=0, weights=weights) == pytest.approx(X.mean(axis=0), rel=0.05)


def test_every_curve_finds_four_clear_groups(four):
    X, evidence = four
    assert evidence.votes == dict.fromkeys(["unexplained", "silhouette", "davies_bouldin", "gap", "stability"], 4)
    assert (evidence.k, evidence.reason) == (4, suggest_k(X).reason)
    assert evidence.weakest[3] > 0.99 > 0.8 > evidence.weakest[6]


def test_curves_agree_with_scikit_learn(four):
    X, evidence = four
    for k in (2, 4, 5):
        labels = evidence.labels[k - 1]
        assert evidence.silhouette[k - 1] == pytest.approx(metrics.silhouette_score(X, labels), abs=1e-5)
        assert evidence.davies_bouldin[k - 1] == pytest.approx(metrics.davies_bouldin_score(X, labels))
        ratio = metrics.calinski_harabasz_score(X, labels) * (k - 1) / (len(X) - k)
        assert evidence.unexplained[k - 1] == pytest.approx(1 / (1 + ratio))
    assert evidence.to_frame()["silhouette"].null_count() == 1


def test_flows_carry_every_row(four):
    _, evidence = four
    assert evidence.flow(3).sum(axis=1).tolist() == np.bincount(evidence.labels[2]).tolist()
    assert evidence.flow(3).sum(axis=0).tolist() == evidence.flow(4).sum(axis=1).tolist()
    with pytest.raises(InputError, match="flows from"):
        evidence.flow(8)


def test_the_gap_is_nil_on_even_noise(rng):
    evidence = compare_k(rng.random((2000, 2)) * [4, 1], max_k=5, n_refits=1)
    assert np.abs(evidence.gap).max() < 0.12


def test_any_method_can_be_compared(four):
    X, _ = four
    evidence = compare_k(X, lambda rows, k: KMedians(k, effort=0.1).fit(rows), max_k=7, n_refits=2)
    assert evidence.k == evidence.votes["gap"] == 4
    assert evidence.labels[4].tolist() == KMedians(5, effort=0.1).fit(X).labels_.tolist()


def test_progress_is_reported_and_can_stop(four):
    seen = []
    compare_k(four[0], max_k=3, n_refits=1, callback=seen.append)
    assert [step.done for step in seen] == list(range(seen[-1].total + 1))
    with pytest.raises(Stopped):
        compare_k(four[0], callback=lambda step: step.done == 1)


def test_a_suggestion_for_one_cloud_comes_back_from_a_worker_and_takes_numpy_seeds():
    X = np.random.default_rng(0).normal(size=(200, 3)) * [5, 2, 1]
    own, sent = suggest_k(X, 3), pickle.loads(pickle.dumps(suggest_k(X, np.int64(3))))
    assert (sent.k, sent.stable) == (own.k, own.stable)
    np.testing.assert_array_equal(sent.slices.scores(3), own.slices.scores(3))
