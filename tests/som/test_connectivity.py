import numpy as np
import pytest
from sklearn.cluster import spectral_clustering
from sklearn.datasets import make_moons
from sklearn.metrics import adjusted_rand_score as ari

import somlab
from somlab import SOM, KMeans, SOMClustering, datasets
from somlab.som import connectivity
from somlab.som.connectivity import cut_by_connectivity


def chain_links(random_state):
    rng = np.random.default_rng(random_state)
    labels, angle = rng.integers(2, size=800), rng.uniform(0, 2 * np.pi, 800)
    X = np.column_stack([np.cos(angle) + labels, np.sin(angle) * labels, np.sin(angle) * (1 - labels)])
    return X + rng.normal(0, 0.06, X.shape), labels


def moons(random_state):
    return make_moons(600, noise=0.07, random_state=random_state)


def cut(X, k, **options):
    return SOMClustering(k, method="connectivity", **options).fit(X)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("make", [datasets.make_rings, datasets.make_ribbons, chain_links, moons])
def test_it_finds_shapes_that_k_means_cannot(make, seed):
    X, truth = make(random_state=seed)
    k = truth.max() + 1
    assert ari(truth, cut(X, k).labels_) >= 0.95
    assert ari(truth, somlab.analyze(X, k=k, methods=["som_connectivity"]).labels()) >= 0.95
    assert ari(truth, KMeans(k).fit(X).labels_) < 0.7


@pytest.mark.filterwarnings("ignore:Graph is not fully connected")  # it takes very weak links for none
def test_touching_groups_are_cut_as_scikit_learn_cuts_the_same_graph():
    X, truth = datasets.make_blobs(900, 4, separation=5.0)
    links = connectivity._links(X, np.arange(len(X)), np.ones(len(X)))
    expected = spectral_clustering(links, n_clusters=4, assign_labels="cluster_qr", random_state=0)
    assert ari(expected, cut_by_connectivity(X, np.arange(len(X)), X, 4)) > 0.99
    assert ari(truth, cut(X, 4).labels_) > 0.9


def test_of_too_many_islands_the_nearest_are_joined():
    places = np.repeat([0, 4, 30, 34, 70], 60)
    X = np.random.default_rng(0).normal(0, 0.2, (300, 2)) + np.outer(places, [1, 0])
    assert ari(places // 25, cut(X, 3).labels_) == 1


def test_copies_of_rows_are_as_weights_and_do_not_break_the_links():
    X, truth = datasets.make_rings(300)
    som, copies = SOM().fit(X), np.random.default_rng(0).integers(12, 20, len(X))
    weighted = SOMClustering(2, som, "connectivity").fit(X, sample_weight=copies)
    assert (cut(np.repeat(X, copies, axis=0), 2, som=som).cell_labels_ == weighted.cell_labels_).all()
    assert ari(truth, weighted.labels_) == 1


def test_a_sample_keeps_a_rare_group_and_a_large_map_is_coarsened(monkeypatch):
    monkeypatch.setattr(connectivity, "MAX_ROWS", 1_500)
    X, truth = datasets.make_rings(30_000)
    som = SOM((15, 15)).fit(X)
    X[:4], truth[:4] = 40 + X[:4] / 100, 2
    prototypes = np.vstack([som.prototypes_, X[:1]])
    cells = np.append([225] * 4, som.predict(X[4:]))
    assert ari(truth, cut_by_connectivity(X, cells, prototypes, 3)[cells]) == 1
    monkeypatch.setattr(connectivity, "MAX_NODES", 120)
    assert ari(truth[4:], cut(X[4:], 2).labels_) > 0.95


@pytest.mark.parametrize("k", range(1, 7))
def test_every_segment_has_rows_and_every_cell_a_label(k):
    fitted = cut(np.random.default_rng(k).normal(size=(8, 2)), k, som=SOM((8, 8)))
    assert set(fitted.labels_) == set(fitted.cell_labels_) == set(range(k))


def test_too_few_distinct_rows_are_refused():
    with pytest.raises(ValueError, match="3 segments"):
        cut(np.repeat([[0.0, 0], [1, 1]], 20, axis=0), 3)


@pytest.mark.parametrize("scale, offset", [(1e-100, 0), (1e100, 0), (1, 1e9)])
def test_the_unit_and_the_origin_do_not_matter(scale, offset):
    X, truth = datasets.make_rings()
    assert ari(truth, cut(X * scale + offset, 2).labels_) == 1
