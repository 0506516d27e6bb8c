from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from sklearn import metrics

from somlab import cluster
from somlab.errors import InputError


@pytest.mark.parametrize(("n_rows", "n_features", "k"), [(5, 1, 3), (61, 2, 40), (333, 7, 5), (1400, 3, 2)])
def test_indices_agree_with_scikit_learn(n_rows, n_features, k):
    rng = np.random.default_rng(n_rows)
    labels = 3 * rng.integers(k, size=n_rows) - 1
    X = rng.normal(size=(n_rows, n_features)).round(1) + labels[:, None] % 4
    expected = metrics.silhouette_samples(cdist(X, X), labels, metric="precomputed")
    assert_allclose(cluster.silhouette_samples(X, labels), expected, atol=1e-12)
    assert_allclose(cluster.silhouette_samples(cdist(X, X), labels.astype(str), "precomputed"), expected, atol=1e-12)
    assert cluster.silhouette_score(X, labels, "manhattan") == pytest.approx(
        metrics.silhouette_score(X, labels, metric="l1")
    )
    for name in "davies_bouldin_score", "calinski_harabasz_score":
        assert getattr(cluster, name)(X, labels + 1) == pytest.approx(getattr(metrics, name)(X, labels))
    assert cluster.sse(X, labels) == pytest.approx(
        sum(X[labels == j].var(axis=0).sum() * (labels == j).sum() for j in set(labels))
    )


def test_clusters_of_identical_rows_are_perfect():
    X, labels = [[0], [0], [1], [1]], [0, 0, 1, 1]
    assert (cluster.silhouette_score(X, labels), cluster.davies_bouldin_score(X, labels)) == (1, 0)
    assert cluster.calinski_harabasz_score(X, labels) == np.inf


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([0, 0, 0], "1 cluster of 3 rows"),
        ([0, 1, 2], "3 clusters of 3"),
        ([0, 1], "shape"),
        (["a", None, "b"], "missing"),
    ],
)
def test_labels_that_cannot_be_judged_are_refused(labels, message):
    with pytest.raises(InputError, match=message):
        cluster.silhouette_score(np.eye(3), labels)


@pytest.mark.parametrize("k", [1, 2, 3])
def test_the_exact_optimum_tries_every_partition_once(k):
    rng = np.random.default_rng(k)
    X, weights = rng.normal(size=(6, 2)), rng.uniform(1, 3, 6)
    partitions = [labels for labels in product(range(k), repeat=6) if list(dict.fromkeys(labels)) == list(range(k))]
    costs = [cluster.sse(X, labels, weights) for labels in partitions]
    optimum = cluster.exact_optimum(X, k, weights)
    assert_allclose(optimum.all_sse, costs)
    assert tuple(optimum.labels) == partitions[np.argmin(costs)]
    assert optimum.n_partitions == cluster.count_partitions(6, k)


@pytest.mark.parametrize(
    ("n_rows", "k", "count"), [(50, 10, r"2\.615e\+43"), (23, 2, "4,194,303"), (100_000, 10, r"at least 10\^99990")]
)
def test_past_its_limit_the_exact_optimum_gives_the_count(n_rows, k, count):
    with pytest.raises(InputError, match=f"{count} partitions"):
        cluster.exact_optimum(np.arange(n_rows)[:, None], k)
