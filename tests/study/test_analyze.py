import numpy as np
import polars as pl
import pytest
from sklearn.cluster import DBSCAN, KMeans
from sklearn.metrics import adjusted_rand_score, homogeneity_score

import somlab
from somlab.study import METHODS


def test_defaults_find_the_groups_and_their_number(customers, truth):
    study = somlab.analyze(customers.drop("plan"))
    assert study.k == 3
    assert study.k_reason
    for key in ("som", "kmeans"):
        assert adjusted_rand_score(truth, study.labels(key)) > 0.99


@pytest.mark.parametrize("method", METHODS)
def test_every_method_finds_plain_groups(study, truth, method):
    # Purity, not ARI: HDBSCAN finds its own k, and rightly parts the regions too.
    assert homogeneity_score(truth, study.with_method(method).labels(method)) > 0.95


def test_assignments_keep_every_row_in_order(study, customers):
    assigned = study.assignments()
    assert assigned.select(customers.columns).equals(customers)
    ours = assigned.columns[customers.width :]
    assert ours[:5] == ["segment", "segment_name", "cell", "segment_som", "segment_som_name"]
    assert assigned["segment_kmeans"].to_list() == study.labels("kmeans").tolist()
    assert assigned["segment_som_name"].to_list() == [
        study.partition("som").names[label] for label in study.labels("som")
    ]
    np.testing.assert_allclose(assigned.select(pl.sum_horizontal("^membership_fcm_.*$")).to_series(), 1)
    offsets = np.nan_to_num(study.placement.gapped[:, None] - study.som.prototypes_)
    np.testing.assert_allclose(assigned["distance"], np.linalg.norm(offsets, axis=2).min(axis=1))


def test_gaps_are_said(study):
    assert any("visits" in note and "2 gaps" in note for note in study.notes)


def test_the_users_columns_are_never_overwritten(customers):
    taken = customers.with_columns(Cell=pl.lit("phone"), segment_kmeans=pl.lit("mine"))
    assigned = somlab.analyze(taken, k=3).assignments()
    assert assigned.select(taken.columns).equals(taken)
    assert assigned["cell_2"].dtype.is_integer()
    assert assigned["segment_kmeans_2"].n_unique() == 3


def test_segments_are_numbered_by_size_and_share_colors_and_names(study):
    som, kmeans = study.partition("som"), study.partition("kmeans")
    assert list(som.sizes) == sorted(som.sizes, reverse=True)
    assert (np.array(som.colors)[som.labels] == np.array(kmeans.colors)[kmeans.labels]).all()
    assert som.names == kmeans.names


def test_profile_is_in_original_units(study):
    expected = study.assignments().group_by("segment_kmeans").agg(pl.mean("visits"), pl.median("spend"))
    expected = expected.sort("segment_kmeans")
    np.testing.assert_allclose(study.profile("kmeans")["visits"], expected["visits"])
    np.testing.assert_allclose(study.profile("kmeans", "median")["spend"], expected["spend"])
    assert study.profile("kmeans")["region"].to_list() == ["South", "South", "North"]
    assert study.profile("kmeans")["joined"].dtype == pl.Date


def test_small_far_groups_survive_the_preparation():
    rng = np.random.default_rng(0)
    centers = np.array([[0, 0], [12, 0], [6, 10], [110, 0], [130, 15], [130, -15], [150, 0]])
    truth = np.repeat(np.arange(7), [1000] * 3 + [50] * 4)
    study = somlab.analyze(centers[truth] + rng.normal(size=(len(truth), 2)), k=7)
    assert adjusted_rand_score(truth, study.labels("kmeans")) > 0.98


def test_a_far_outlier_is_flagged_but_gets_no_segment(customers):
    spoiled = customers.drop("plan").with_columns(customers["spend"].clone().scatter(7, 666_666))
    study = somlab.analyze(spoiled)
    assert study.partition("kmeans").sizes.min() > 50
    worst = study.outliers().row(0, named=True)
    assert (worst["row_number"], worst["feature"], worst["customer_id"]) == (8, "spend", "00007")
    assert "666,666" in worst["reason"]
    assert study.assignments()["outlier"].mean() < 0.02


@pytest.mark.parametrize("absurd", [1e6, -1e6, 9999])
def test_an_absurd_value_in_a_small_table_is_an_outlier_then_and_later(absurd):
    march, april = np.random.default_rng(0).normal(size=(2, 200, 12))
    march[41, 3] = april[7, 3] = absurd
    study = somlab.analyze(march, k=2)
    assert study.outliers().select("row_number", "feature").rows() == [(42, "c4")]
    scored = somlab.score(study.model, april).assignments()
    assert scored.select("outlier", "outlier_feature").row(7) == (True, "c4")


def test_a_common_placeholder_makes_no_outliers():
    X = np.random.default_rng(0).normal(size=(600, 12))
    X[:60, 3], X[99, 3] = 999, -1e6
    assert somlab.analyze(X, k=2).outliers()["row_number"].to_list() == [100]


@pytest.mark.parametrize("shape", [(1, 1), (1, 6), None])
def test_one_column_and_thin_maps_work(shape):
    frame = pl.DataFrame({"x": [1.0, 1.1, 1.2, 5.0, 5.1, 5.3], "same": [2] * 6})
    study = somlab.analyze(frame, k=1 if shape == (1, 1) else 2, shape=shape, describe=["same"])
    assert np.isfinite(study.layer("u_matrix").shades).all()
    assert set(study.plane("same").shades[study.hits > 0]) == {0.5}
    assert sum(card.size for card in study.cards(stability=False)) == 6
    assert study.quality.verdict in ("good", "fair", "poor")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "k must be"),
        ({"k": 2.5}, "k must be"),
        ({"methods": ["magic"]}, "no method 'magic'"),
        ({"methods": []}, "at least one"),
        ({"cut": "knife"}, "no cut"),
        ({"features": ["nope"]}, "nope"),
        ({"shape": (0, 3)}, "shape"),
    ],
)
def test_bad_options_are_named(customers, options, message):
    with pytest.raises(somlab.InputError, match=message):
        somlab.analyze(customers, **options)


def test_too_few_distinct_rows_gives_both_counts():
    with pytest.raises(ValueError, match=r"(?s)(?=.*\b2\b)(?=.*\b5\b)"):
        somlab.analyze(np.array([[0.5, 1.5], [2.5, 0.5]] * 20), k=5)


def test_progress_reports_stages_and_can_stop(customers):
    seen = []

    def stop_in_training(progress):
        seen.append(progress.stage)
        return progress.som is not None and progress.done == 2

    with pytest.raises(somlab.Stopped):
        somlab.analyze(customers, progress=stop_in_training)
    assert list(dict.fromkeys(seen)) == ["Reading", "Preparing", "Looking for natural groups", "Training the map"]


def test_any_clusterer_labels_or_column_is_a_partition(study, truth):
    grown = (
        study.with_partition("seven", somlab.KMeans(n_clusters=7))
        .with_partition("theirs", KMeans(3, random_state=0))
        .with_partition("dense", DBSCAN(eps=0.25))
        .with_partition("truth", np.array(["c", "a", "b"])[truth])
        .with_partition("regions", "region")
    )
    assert list(study.partitions) == ["som", "kmeans", "fcm"]
    assert grown.partition("seven").n_segments == 7
    assert adjusted_rand_score(truth, grown.labels("theirs")) > 0.99
    assert grown.partition("truth").names == ("a", "b", "c")
    assert grown.assignments()["segment_regions_name"].equals(study.table.frame["region"])
    noise = grown.assignments().filter(pl.col("segment_dense") == -1)
    assert set(noise["segment_dense_name"]) == {"Noise"}
    with pytest.raises(somlab.InputError, match="3 labels for 600 rows"):
        study.with_partition("short", [0, 1, 2])


def test_with_k_keeps_the_map_and_own_partitions(study):
    finer = study.with_method("kmeans", 7).with_k(5)
    assert finer.som is study.som
    assert {key: one.n_segments for key, one in finer.partitions.items()} == {
        "som": 5,
        "kmeans": 5,
        "fcm": 5,
        "kmeans7": 7,
    }
    assert (finer.retrain().labels("kmeans") == finer.labels("kmeans")).all()


def test_the_python_lines_reproduce_an_edited_study(customers, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "it's.csv"
    customers.write_csv(path, separator="|")
    study = somlab.analyze(somlab.read_table(path, separator="|"), shape=(6, 7), describe=("churn",))
    study = study.with_k(4).merge("kmeans", [1, 3]).rename("som", 0, 'The "core"').with_cells("som", [0, 1], "Corner")
    study = study.with_partition("six", somlab.KMedians(n_clusters=6)).with_partition(
        "theirs", KMeans(2, random_state=1)
    )
    study = study.split("kmeans", 0, "Half").annotate("som", 0, "Call\nthem").with_lead("kmeans")
    study = study.with_wording("March", labels={"age": "Years"})
    assert str(tmp_path) not in study.to_python()
    scope = {}
    exec(study.to_python(), scope)
    assert scope["study"].assignments().equals(study.assignments())


def test_k_can_be_chosen_by_any_method(study):
    assert study.with_partition("plain", somlab.KMeans(3, effort=0)).choose_k("plain").k == 3
    with pytest.raises(somlab.InputError, match="no number of segments"):
        study.with_partition("regions", "region").choose_k("regions")


@pytest.mark.parametrize("trace", [False, True])
def test_a_fitted_kmeans_has_its_labels_in_the_order_of_the_rows(study, trace):
    partition = study.with_partition("own", somlab.KMeans(3, trace=trace)).partition("own")
    assert partition.clusterer.labels_.tolist() == partition.labels.tolist()
    if trace:
        assert partition.clusterer.trace_[-1].labels.tolist() == partition.labels.tolist()


def test_a_card_for_sharing_has_the_same_rule_whatever_was_asked_before():
    rng = np.random.default_rng(0)
    rare = [None] * 194 + [50.0, 51.0, 52.0, 53.0, None, None]  # too few values to share a figure of
    common = np.where(np.arange(200) < 150, rng.normal(size=200), np.nan)
    frame = pl.DataFrame({"a": rng.normal(size=200), "b": pl.Series(rare).fill_null(pl.Series(common)).fill_nan(None)})
    first, second = (
        somlab.analyze(frame, 2, features=["a", "b"]).with_partition("own", (np.arange(200) >= 194).astype(int))
        for _ in range(2)
    )
    assert "b" in first.cards("own", stability=False)[1].rule.text
    shared, fresh = (one.cards("own", stability=False, min_rows=5)[1].rule for one in (first, second))
    assert shared == fresh
    assert all(condition.column != "b" for condition in shared.conditions)
