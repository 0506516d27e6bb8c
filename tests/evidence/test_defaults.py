"""What `analyze` makes of whole tables: the groups, k, the weights and the lead."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline

import somlab
from benchmarks import mixed
from somlab.classes.variables import Answers, find_variables
from somlab.evidence.cloud import one_cloud
from somlab.study import prepare


@pytest.fixture
def rng():
    return np.random.default_rng(3)


@pytest.fixture(scope="module")
def survey():
    """Two camps in ten yes/no answers, beside an age and a branch that have nothing to do with them."""
    rng = np.random.default_rng(0)
    camp = rng.random(600) < 0.45
    answers = {
        f"q{i}": np.where(rng.random(600) < np.where(camp ^ (i % 2 == 0), 0.86, 0.14), "yes", "no") for i in range(10)
    }
    frame = pl.DataFrame(answers | {"age": rng.integers(18, 80, 600), "shop": rng.choice(list("abcd"), 600)})
    return frame, camp, somlab.analyze(frame)


def test_groups_in_categories_are_found_and_lead(survey):
    _, camp, study = survey
    assert (study.structure, study.k, study.lead) == ("distinct", 2, "classes")
    assert list(study.partitions) == ["som", "kmeans", "classes"]
    for key in study.partitions:
        assert adjusted_rand_score(camp, study.labels(key)) > 0.93
    assert study.stability().scores.min() > 0.95


def test_idle_columns_are_turned_down_and_the_reason_is_given(survey):
    frame, _, study = survey
    says, reasons = study.preparation.influence, study.preparation.weight_reasons
    assert says["age"] + says["shop"] < 0.02
    assert "turned down" in reasons["age"]
    assert "tells the groups apart" in reasons["q0"]
    even = somlab.analyze(frame, 2, learn_weights=False)
    assert even.lead == "kmeans"
    assert max(even.preparation.influence.values()) < 2 * min(even.preparation.influence.values())


def test_a_weight_of_the_users_overrules_what_is_learned(survey):
    frame, _, _ = survey
    study = somlab.analyze(frame, 2, weights={"age": 5})
    assert (study.lead, study.preparation.encodings["age"].weight) == ("kmeans", 5)
    assert adjusted_rand_score(frame["age"] > 48, study.labels()) > 0.8


def test_classes_are_saved_and_score_alike_from_memory_and_in_blocks(survey, tmp_path):
    frame, _, study = survey
    frame.write_parquet(tmp_path / "rows.parquet")
    model = somlab.load_model(study.model.to_bytes())
    assert somlab.score(model, frame).assignments().equals(study.assignments())
    in_blocks = somlab.analyze_blocks(tmp_path / "rows.parquet")
    assert pl.concat(in_blocks.assignments())["segment"].to_list() == study.labels().tolist()


def test_past_the_groups_kmeans_takes_the_lead(survey):
    finer = survey[2].with_k(6)
    assert finer.lead == "kmeans"
    assert "suggest 2" in finer.lead_reason


def test_groups_among_idle_columns_with_gaps_zeros_and_tails():
    frame, truth = mixed.grouped("everything", 1)
    study = somlab.analyze(frame)
    assert study.k == len(set(truth))
    assert adjusted_rand_score(truth, study.labels()) > 0.85


@pytest.mark.parametrize("kind", ["strong factor", "categories", "heavy tails"])
def test_one_cloud_with_gaps_has_no_groups_and_its_gaps_make_no_segment(kind):
    frame = mixed.cloud(kind, 21, 1000, gaps=True)
    study = somlab.analyze(frame)
    assert (study.structure, study.lead) == ("none", "kmeans")
    assert abs(adjusted_rand_score(frame["v0"].is_null(), study.labels())) < 0.03


def test_in_one_cloud_heavy_and_light_buyers_come_apart(rng):
    appetite = rng.normal(size=1000)
    spend = {name: np.exp(appetite + 0.6 * rng.normal(size=1000)) for name in ("food", "drink", "soap", "toys")}
    frame = pl.DataFrame(spend | {"day": rng.integers(1, 31, 1000), "sex": rng.choice(["f", "m"], 1000)})
    study, order = somlab.analyze(frame), rng.permutation(1000)
    assert not set(study.labels()[appetite > 1]) & set(study.labels()[appetite < -1])
    assert study.preparation.influence["day"] < 0.06
    np.testing.assert_array_equal(somlab.analyze(frame[order]).labels(), study.labels()[order])


def test_six_measures_of_one_thing_count_about_once(rng):
    size = rng.normal(size=500)
    frame = pl.DataFrame(
        {f"size{i}": size + 0.1 * rng.normal(size=500) for i in range(6)} | {"age": rng.normal(size=500)}
    )
    preparation = prepare(frame, learn_weights=False)
    assert preparation.influence["age"] == pytest.approx(0.5, abs=0.03)
    assert "shares its say" in preparation.weight_reasons["size0"]


def test_coordinates_keep_their_geometry(rng):
    X = rng.normal(size=(400, 3)) + [8, 0, 0] * rng.integers(2, size=(400, 1))
    assert [encoding.weight for encoding in prepare(X).encodings.values()] == [1, 1, 1]


def test_what_cannot_be_tested_is_not_called_one_cloud(rng):
    frame = pl.DataFrame({"drink": rng.choice(list("abc"), 40), "age": rng.normal(size=40)})
    study = somlab.analyze(frame)
    assert study.structure == "untested"
    assert "one cloud" not in study.structure_evidence.sentence


def test_the_cloud_has_the_tables_margins_correlations_and_gaps(rng):
    table = somlab.read_table(mixed.grouped("gaps", 0)[0])
    preparation = somlab.Preparation.fit(table)
    X = preparation.transform(table.frame, keep_gaps=True)
    real = Answers.of(find_variables(X, preparation.places), X)
    cloud = one_cloud(real, 20_000, rng)
    np.testing.assert_allclose(cloud.counts / 20_000, real.counts / len(X), atol=0.02)
    assert np.nanmean(np.abs(cloud.correlations - real.correlations)) < 0.3 * np.nanmean(np.abs(real.correlations))


@pytest.mark.parametrize("n_features", [1, 2, 3, 4])
def test_a_clean_gaussian_has_few_outliers_and_far_rows_are_still_found(n_features, rng):
    X = rng.normal(size=(2000, n_features))
    assert somlab.analyze(X, 2).is_outlier.mean() <= 0.005
    X[:3] = 7 * rng.choice([-1, 1], (3, n_features))
    assert somlab.analyze(X, 2).is_outlier[:3].all()


def test_the_preparation_is_a_transformer(survey):
    frame, camp, study = survey
    steps = make_pipeline(somlab.Preparer(), somlab.KMeans(2)).fit(frame.to_dict(as_series=False))
    assert adjusted_rand_score(camp, steps.predict(frame)) > 0.93
    named = steps[0].set_output(transform="pandas").transform(frame)
    np.testing.assert_array_equal(named.to_numpy(), study.matrix)
    assert {"age", "q0=yes"} < set(named.columns)


def test_the_slices_that_are_handed_over_are_those_that_were_found_stable():
    # Here one k-means search in eight ends in a worse and shaky cut.
    study = somlab.analyze(somlab.datasets.path("bank"), shape=(6, 6))
    assert "every one comes back" in study.k_reason
    assert study.stability().scores.min() >= 0.75


def test_the_curves_number_their_rows_past_a_blank_one(survey):
    frame, camp, _ = survey
    study = somlab.analyze(pl.concat([frame.clear(1), frame]).with_row_index("customer_id"), shape=(4, 4))
    evidence = study.choose_k("classes")
    assert evidence.rows.tolist() == list(range(1, 601))
    assert adjusted_rand_score(camp, evidence.labels[1]) > 0.93


def test_groups_in_a_wide_table_are_counted_and_stable(rng):
    X = rng.normal(size=(4, 120))[rng.integers(4, size=400)] + rng.normal(size=(400, 120))
    study = somlab.analyze(X, shape=(4, 4))
    assert study.k == 4
    assert study.choose_k().weakest[3] > 0.99


def test_the_estimator_can_be_added_to_a_study_and_saved(survey):
    frame, camp, study = survey
    model = study.with_partition("mine", somlab.LatentClasses(2, max_factors=0)).model
    scored = somlab.score(somlab.load_model(model.to_bytes()), frame)
    assert adjusted_rand_score(camp, scored.labels("mine")) > 0.93
    assert scored.stability("mine").scores.min() > 0.9


def test_segments_that_an_outcome_guides_are_not_said_to_be_the_groups(survey):
    frame = survey[0].with_columns(left=pl.col("age") > 60)
    study = somlab.analyze(frame, outcome="left", shape=(4, 4))
    assert (study.k, study.lead) == (2, "kmeans")
    assert "may cross" in study.k_reason
