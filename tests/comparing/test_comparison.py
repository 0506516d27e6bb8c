import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import polars as pl
import pytest
from sklearn import metrics
from sklearn.cluster import AgglomerativeClustering
from sklearn.decomposition import PCA

import somlab
from somlab import datasets
from somlab.comparing import measures
from somlab.errors import InputError
from somlab.maps.fuzziness import fuzziness
from somlab.maps.projection import centers, projection
from somlab.maps.tree import map_tree
from somlab.segments import references
from somlab.segments.limits import check_size


@pytest.fixture(scope="module")
def wine():
    options = datasets.SAMPLES["wine"].options
    return somlab.analyze(datasets.load("wine"), k=3, methods=["som", "kmeans", "fcm"], **options).with_method(
        "kmeans", 5
    )


@pytest.fixture(scope="module")
def corners():
    """Two groups at opposite corners, and 20 rows between them that go with one by x and with the other by y."""
    rng = np.random.default_rng(0)
    group = np.repeat([0, 1, 2], [100, 100, 20])
    x, y, z = (np.array([[0, 0, 0], [10, 10, 0], [0, 10, 0]])[group] + rng.normal(0, 0.5, (220, 3))).T
    frame = pl.DataFrame({"id": [f"c{row}" for row in range(220)], "x": x, "y": y, "z": z})
    study = somlab.analyze(frame, k=2, methods=["som"])
    return study.with_partition("by x", np.where(x < 5, "west", "east")).with_partition(
        "by y", np.where(y < 5, "south", "north")
    )


@pytest.mark.parametrize("second", ["kmeans", "fcm", "kmeans5"])
def test_the_measures_are_scikit_learns(wine, second):
    compared, a, b = wine.compare("som", second), wine.labels("som"), wine.labels(second)
    assert compared.ari == pytest.approx(metrics.adjusted_rand_score(a, b))
    assert compared.ami == pytest.approx(metrics.adjusted_mutual_info_score(a, b))
    assert (compared.crosstab == metrics.cluster.contingency_matrix(a, b)).all()
    assert compared.agreement == pytest.approx(1 - compared.disputed.mean())
    assert np.nansum(compared.cell_disagreement * wine.hits) == pytest.approx(compared.disputed.sum())
    assert (np.isnan(compared.cell_disagreement) == (wine.hits == 0)).all()


def test_a_known_dispute_has_its_rows_and_pulls(corners):
    compared = corners.compare("by x", "by y")
    assert np.flatnonzero(compared.disputed).tolist() == list(range(200, 220))
    assert compared.to_frame().filter("disputed")["first_name", "second_name", "rows"].rows() == [("west", "north", 20)]
    assert compared.labeled_rows.row(200)[:3] == ("c200", "west", "north")
    pulls = {pull.feature: pull for pull in compared.pulls("west", "north")}
    assert pulls["x"].strength > 1 > abs(pulls["z"].strength) and pulls["y"].strength < -1
    assert [round(float(text)) for text in pulls["x"][3:]] == [0, 0, 10]
    assert "x pulls them towards the first; y pulls them towards the second." in " ".join(compared.sentences)
    with pytest.raises(InputError, match="No rows are disputed"):
        compared.pulls("west", "south")


def test_pulls_add_up_to_the_difference_in_squared_distance():
    frame = datasets.load("penguins").drop_nulls()
    study = somlab.analyze(frame, k=3, features=frame.columns, weights={frame.columns[2]: 2.0}).with_method("kmeans", 4)
    compared = study.compare("som", "kmeans4")
    i, j = compared.disputes()[0][:2]
    here, there = compared.select(first=i) & ~compared.disputed, compared.select(second=j)
    there = there & ~compared.disputed if (there & ~compared.disputed).any() else there
    own, first, second = (study.matrix[rows].mean(axis=0) for rows in (compared.select(i, j), here, there))
    expected = ((own - second) ** 2).sum() - ((own - first) ** 2).sum()
    assert sum(pull.strength for pull in compared.pulls(i, j)) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("keys", [("som", "kmeans5"), ("kmeans5", "fcm"), ("fcm", "kmeans")])
def test_rows_keep_their_color_exactly_where_they_are_undisputed(wine, keys):
    compared = wine.compare(*keys)
    first, second = (np.take(slots, wine.labels(key)) for slots, key in zip(compared.colors, keys, strict=True))
    assert ((first != second) == compared.disputed).all()


def test_whole_weights_compare_as_repeated_rows(corners):
    weights = np.random.default_rng(0).integers(1, 4, 220) * np.repeat([1, 1, 3], [100, 100, 20])
    study = somlab.analyze(corners.table.frame.with_columns(w=weights), k=2, row_weights="w", methods=["som"])
    a, b = corners.labels("by x"), corners.labels("by y")
    compared = study.with_partition("a", a).with_partition("b", b).compare("a", "b")
    assert compared.ari == pytest.approx(metrics.adjusted_rand_score(a.repeat(weights), b.repeat(weights)))
    assert compared.agreement == pytest.approx(weights[:200].sum() / weights.sum())
    assert compared.disputes()[0].rows == 20


def test_noise_stays_noise(corners):
    study = corners.with_partition("holes", np.repeat([0, -1, 0], [100, 100, 20]))
    compared = study.compare("by x", "holes")
    assert compared.crosstab.tolist() == [[0, 100], [120, 0]] and compared.segments[1] == [0, -1]
    assert compared.agreement == 120 / 220
    assert "45% of the rows in holes" in compared.sentences[1]
    row = study.method_table(keys=["holes"]).row(0, named=True)
    assert (row["noise"], row["segments"], row["silhouette"], row["stability"]) == (100, 1, None, None)


def test_sentences_follow_the_figures(corners, wine):
    assert "exactly the same" in wine.compare("som", "som").sentences[0]
    assert "91% of the 220 rows" in corners.compare("by x", "by y").sentences[0]
    rng = np.random.default_rng(0)
    study = corners.with_partition("dice", rng.integers(2, size=220))
    study = study.with_partition("halves", 2 * study.labels("by x") + rng.integers(2, size=220))
    assert "unrelated" in study.compare("by x", "dice").sentences[0]
    assert "mostly subdivide" in study.compare("by x", "halves").sentences[1]
    assert wine.compare("kmeans", "kmeans5").sentences[0].startswith("k-means (k = 3) and k-means (k = 5)")


def test_the_dictionary_is_json_without_ids_and_follows_a_new_name(corners):
    text = json.dumps(corners.compare("by x", "by y").to_dict(), allow_nan=False)
    assert json.loads(text)["disputed_rows"] == 20 and not re.search(r"c\d", text)
    assert "Left" in corners.rename("by x", "west", "Left").compare("by x", "by y").to_dict()["first_segments"]


def test_the_method_table_is_scikit_learns(wine):
    table = wine.method_table(keys=["som", "kmeans5"], stability=False)
    for row in table.iter_rows(named=True):
        X, labels = wine.matrix, wine.labels(row["key"])
        assert row["silhouette"] == pytest.approx(metrics.silhouette_score(X, labels), abs=1e-6)
        assert row["davies_bouldin"] == pytest.approx(metrics.davies_bouldin_score(X, labels))
        assert row["sse"] == pytest.approx(
            sum(X[labels == i].var(axis=0).sum() * (labels == i).sum() for i in set(labels))
        )
        assert row["smallest_segment"] == np.bincount(labels).min() and row["seconds"] > 0
    three, five = wine.method_table(keys=["kmeans", "kmeans5"])["stability"]
    assert three > 0.85 > five


def test_pieces_count_separate_areas():
    study = somlab.analyze(np.linspace(0, 1, 300)[:, None], k=3, shape=(1, 12), methods=["som_ward"])
    study = study.with_partition("stripes", (np.arange(300) // 100) % 2)
    assert study.method_table(stability=False)["pieces"].to_list() == [[1, 1, 1], [2, 1]]


def test_a_sampled_silhouette_is_close_says_so_and_keeps_a_rare_segment(monkeypatch):
    monkeypatch.setattr(measures, "SILHOUETTE_ROWS", 600)
    X, labels = datasets.make_blobs(3000)
    X[:3], labels[:3] = X[:3] + 30, 3
    study = somlab.analyze(X, k=3, methods=["som"]).with_partition("truth", labels)
    found = measures.silhouettes(study.partition("truth"))
    assert found.n_rows == 600 and len(found.by_segment[3]) == 3
    assert found.mean == pytest.approx(metrics.silhouette_score(study.matrix, labels), abs=0.02)


def test_the_references_find_groups_and_noise():
    X, truth = datasets.make_background_noise()
    study = somlab.analyze(X, k=3, methods=["ward", "hdbscan"]).with_partition("truth", truth)
    assert metrics.adjusted_rand_score(study.labels("ward"), AgglomerativeClustering(3).fit_predict(study.matrix)) == 1
    assert study.compare("truth", "hdbscan").agreement > 0.8 and (study.labels("hdbscan") < 0).sum() > 80


def test_a_long_fit_in_the_background_runs_in_another_process(monkeypatch):
    class Whereabouts:
        def fit_predict(self, X):
            return np.full(len(X), os.getpid())

    monkeypatch.setattr(references, "_BRIEF_ROWS", 5)
    with ThreadPoolExecutor(1) as pool:
        short, long = pool.map(partial(references._labels, Whereabouts()), [np.zeros((5, 1)), np.zeros((6, 1))])
    assert short[0] == os.getpid() != long[0]


def test_a_table_past_a_references_limit_is_refused():
    with pytest.raises(InputError, match="at most 12,000 rows, and the table has 12,001"):
        somlab.analyze(np.random.default_rng(0).random((12_001, 2)), k=2, shape=(2, 2), methods=["ward"])
    with pytest.raises(InputError, match="5,000 rows of 200 prepared columns"):
        check_size("hdbscan", (6_000, 200))


def test_the_projection_is_pca_and_centers_are_the_methods_own(wine):
    view, pca = projection(wine.placement), PCA(2).fit(wine.matrix)
    np.testing.assert_allclose(np.abs(view.project(wine.matrix)), np.abs(pca.transform(wine.matrix)), atol=1e-8)
    np.testing.assert_allclose(view.shares, pca.explained_variance_ratio_)
    np.testing.assert_allclose(centers(wine.partition("som"))[1], wine.matrix[wine.labels("som") == 1].mean(axis=0))
    assert (centers(wine.partition("fcm")) == wine.partition("fcm").clusterer.cluster_centers_).all()


@pytest.mark.parametrize("k", [1, 4, 20])
def test_the_tree_cuts_as_som_ward_does(wine, k):
    tree, prototypes = map_tree(wine.placement), wine.som.prototypes_[wine.cells]
    assert (tree.cut(k) == wine.with_method("som_ward", k, "cut").partition("cut").cell_labels).all()
    inside, total = (somlab.cluster.sse(prototypes, tree.cut(count)[wine.cells]) for count in (k, 1))
    assert tree.loss(k) == pytest.approx(inside / total)


def test_fuzzy_planes_are_the_means_of_their_cells(wine):
    cell, fuzzy = wine.hits.argmax(), fuzziness(wine.partition("fcm"))
    shares = wine.partition("fcm").memberships[wine.cells == cell]
    np.testing.assert_allclose(fuzzy.memberships[cell], shares.mean(axis=0))
    assert fuzzy.uncertainty[cell] == pytest.approx(np.mean(np.median(shares, axis=1) / shares.max(axis=1)))
    with pytest.raises(InputError, match="no memberships"):
        fuzziness(wine.partition("kmeans"))


def test_the_other_cell_shape_is_the_map_that_analyze_would_train(wine):
    other = wine.retrain(cell_shape="rectangular", shape=wine.grid.shape, methods=["som"])
    assert (wine.cell_shapes()["rectangular"].cells == other.cells).all()
    errors = [study.som.quantization_error(wine.matrix) for study in (wine, other)]
    assert wine.cell_shape_table()["quantization_error"].to_list() == pytest.approx(errors)
