import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import somlab
from somlab.core.columns import CategoryColumn, NumberColumn
from somlab.core.contrast import contrast_segments
from somlab.segments.rules import find_rule
from somlab.study import LAYERS


def test_planes_are_in_original_units(study, customers):
    plane = study.plane("spend")
    assert customers["spend"].min() <= plane.values.min() < 250
    assert 850 < plane.values.max() <= customers["spend"].max()
    means = study.assignments().group_by("cell").agg(pl.mean("spend"))
    own = study.plane("spend", "rows")
    np.testing.assert_allclose(own.values[means["cell"]], means["spend"])
    assert np.isnan(own.shades[study.hits == 0]).all()
    assert (np.diff(plane.shades[np.argsort(plane.values)]) >= 0).all()


def test_category_and_untrained_planes_follow_their_rows(study, customers, truth):
    north = study.cells[truth == 2]
    assert study.plane("region", level="North").values[north].mean() > 0.9
    assert all(study.plane("region").texts[cell].startswith("North") for cell in north)
    churn = study.plane("churn")
    assert churn.source == "smoothed"
    assert churn.values[north].mean() == pytest.approx(customers.filter(truth == 2)["churn"].mean(), abs=0.05)


@pytest.mark.parametrize("name", LAYERS)
def test_layers_have_shades_from_0_to_1(study, name):
    shades = study.layer(name).shades
    assert 0 <= np.nanmin(shades) <= np.nanmax(shades) <= 1


def test_density_peaks_in_groups_and_the_u_matrix_between_them(study):
    filled = study.hits > 2
    assert study.layer("density").values[filled].mean() > 2 * study.layer("density").values[study.hits == 0].mean()
    assert study.layer("u_matrix").values[filled].mean() < study.layer("u_matrix").values[study.hits == 0].mean()


def test_readings_tell_signal_from_noise(study):
    readings = {row["column"]: row for row in study.plane_readings().iter_rows(named=True)}
    assert readings["spend"]["pattern"] == "connected"
    assert readings["spend"]["explained"] > 0.95
    for noise in ("plan", "joined"):
        assert readings[noise]["pattern"] == "scattered"
        assert readings[noise]["explained"] < 0.1
    assert [plane.trained for plane in study.planes()] == [True] * 4 + [False] * 3


def test_likeness_puts_related_planes_side_by_side():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 500))
    frame = pl.DataFrame({"a": a, "b": b, "like_a": a + rng.normal(0, 0.3, 500), "not_b": rng.normal(0, 0.3, 500) - b})
    order = [plane.key for plane in somlab.analyze(frame, k=2).planes("likeness")]
    assert {*order[:2]} in ({"a", "like_a"}, {"b", "not_b"})


def test_quality_matches_the_estimator_and_sees_a_scrambled_map(study, customers):
    quality = study.quality
    assert quality.quantization_error == pytest.approx(study.som.quantization_error(study.matrix))
    assert quality.topographic_error == pytest.approx(study.som.topographic_error(study.matrix))
    assert quality.kaski_lagus_error == pytest.approx(study.som.kaski_lagus_error(study.placement.gapped))
    assert quality.verdict == "good"
    scrambled = somlab.analyze(customers, k=3, som=somlab.SOM(init="random", epochs=0)).quality
    assert scrambled.verdict == "poor"
    assert scrambled.folds[:, 2].sum() == round(scrambled.folded_share * 600)


def test_select_combines_cells_segments_and_ranges(study):
    rows = study.assignments()
    wanted = (pl.col("age") >= 24) & (pl.col("region") == "South") & (pl.col("joined").dt.year() == 2021)
    between = {"age": (24, None), "region": ["South"], "joined": ("2021-01-01", "2021-12-31")}
    chosen = study.select(range(100), ("kmeans", 0), between)
    assert chosen.any()
    assert rows.filter(chosen).equals(rows.filter(wanted, pl.col("cell") < 100, segment_kmeans=0))
    assert not study.select(between={"visits": (None, None)})[[3, 4]].any()
    with pytest.raises(somlab.InputError, match="cells"):
        study.select([10**6])


def test_contrast_against_the_rest_and_against_a_group(study, customers, truth):
    differences = study.contrast(truth == 1)
    assert set(differences["column"][:2]) == {"spend", "visits"}
    spend = differences.row(by_predicate=pl.col("column") == "spend", named=True)
    assert spend["mean"] == pytest.approx(customers.filter(truth == 1)["spend"].mean())
    assert spend["reference_median"] == pytest.approx(customers.filter(truth != 1)["spend"].median())
    north = study.contrast(truth == 2, np.flatnonzero(truth == 0)).filter(level="North")
    assert north.select("mean", "reference_mean").row(0) == (1, 0)
    assert study.contrast([])["mean"].is_null().all()


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(0, 2**32), st.integers(6, 80))
def test_v_test_is_the_textbooks(seed, n_rows):
    rng = np.random.default_rng(seed)
    values, labels = rng.normal(size=n_rows), rng.permutation(np.arange(n_rows) % 3)
    for segment, (found,) in enumerate(contrast_segments([NumberColumn("x", values)], labels, 3)):
        own = values[labels == segment]
        error = np.sqrt(values.var() / len(own) * (n_rows - len(own)) / (n_rows - 1))
        assert found.v_test == pytest.approx((own.mean() - values.mean()) / error, abs=1e-4)


def test_find_gives_the_nearest_rows(study):
    found = study.find("00042", 5)
    distances = np.linalg.norm(study.matrix - study.matrix[42], axis=1)
    assert found.similar_rows.tolist() == np.argsort(distances)[1:6].tolist()
    assert found.frame["customer_id"][0] == "00042"
    with pytest.raises(somlab.InputError, match="No row has"):
        study.find("nobody")


def test_rows_without_ids_have_one_number_everywhere():
    X = np.random.default_rng(0).normal(size=(400, 3))
    X[41, 0] = 1e6
    study = somlab.analyze(X, k=2)
    assert "row 42 has" in somlab.inspect_table(study.table)["findings"][0]["examples"]
    assert study.outliers()["row_number"][0] == 42
    assert study.find(42).frame["c1"][0] == 1e6
    card = study.cards(stability=False)[0]
    assert study.find(card.typical_name.removeprefix("Row ")).row == card.typical_row
    for number in (0, 401):
        with pytest.raises(somlab.InputError, match="from 1 to 400"):
            study.find(number)


def test_an_outcome_is_on_the_card_of_an_average_segment_too():
    group = np.repeat([0, 1, 2], [300, 200, 100])
    x = 20 * group + np.random.default_rng(0).normal(size=600)
    churn = np.arange(600) % 10 < np.array([3, 1, 7])[group]
    study = somlab.analyze(pl.DataFrame({"x": x, "churn": churn.astype(int)}), k=3)
    lifts = [card.lifts[0].lift for card in study.cards("kmeans", stability=False)]
    assert lifts == pytest.approx([1, 1 / 3, 7 / 3])


def test_cards_describe_the_planted_groups(study, customers, truth):
    young, big, old = study.cards("kmeans")
    assert "younger" in young.name.lower()
    assert big.total == "spend"
    assert big.total_share == pytest.approx(customers.filter(truth == 1)["spend"].sum() / customers["spend"].sum())
    assert old.lifts[0].column == "churn"
    assert old.lifts[0].lift == pytest.approx(customers.filter(truth == 2)["churn"].mean() / customers["churn"].mean())
    for card in (young, big, old):
        assert min(card.rule.precision, card.rule.recall, card.stability) > 0.97
        assert truth[int(card.typical_id)] == card.segment


def test_a_rule_can_take_two_levels():
    codes = np.repeat(np.arange(5), [300, 200, 65, 35, 100])
    rule = find_rule([CategoryColumn("plan", codes, tuple("abcde"))], np.isin(codes, [2, 3]))
    assert (rule.text, rule.precision, rule.recall) == ("plan is c or d", 1, 1)


def test_a_rule_recovers_a_box_and_scores_as_printed():
    x, y, z = np.random.default_rng(0).uniform(0, 1000, (3, 20_000))
    members = (x >= 300) & (x < 700) & (y < 500)
    columns = {"x": x, "y": y, "z": z}
    rule = find_rule([NumberColumn(name, values) for name, values in columns.items()], members)
    assert [(one.column, one.operator) for one in rule.conditions] == [("x", "≥"), ("x", "<"), ("y", "<")]
    met = np.all([eval(part.replace("≥", ">="), dict(columns)) for part in rule.text.split(" and ")], axis=0)
    assert (rule.precision, rule.recall) == (members[met].mean(), met[members].mean())
    assert min(rule.precision, rule.recall) > 0.93


def test_a_shared_plane_has_no_mean_of_one_amount_and_zeros():
    rng = np.random.default_rng(0)
    frame = pl.DataFrame(
        {"x": rng.normal(size=300), "y": rng.normal(size=300), "bonus": [52_360.0, 700.0] + [0.0] * 298}
    )
    study = somlab.analyze(frame, k=2, describe=["bonus"], shape=(2, 2))
    own, shared = (study.plane("bonus", min_rows=least).row_means for least in (0, 5))
    assert own[study.cells[0]] > 0 and np.isnan(shared[study.cells[0]]) and np.nanmax(shared) == 0


def study_with_bonuses(bonuses, **roles):
    """The bonuses go to rows that lie far apart on a ring, and all other rows have none."""
    turns, bonus = np.linspace(0, 2 * np.pi, 600, endpoint=False), np.zeros(600)
    bonus[:: 600 // len(bonuses)] = bonuses
    frame = pl.DataFrame({"x": np.cos(turns), "y": np.sin(turns), "bonus": bonus})
    return somlab.analyze(frame, k=2, methods=["kmeans"], shape=(8, 8), **roles)


@pytest.mark.parametrize("role", ["describe", "features"])
def test_a_shared_plane_of_one_amount_among_zeros_is_blank(role):
    study = study_with_bonuses([52_360.0, 700.0], **{role: ["bonus"] + ["x", "y"] * (role == "features")})
    assert np.nanmax(study.plane("bonus").values) > 0
    shared = study.plane("bonus", min_rows=5)
    assert np.isnan(shared.values).all() and not shared.ticks


def test_a_shared_plane_does_not_tell_which_lone_amount_is_the_large_one():
    bonuses = [52_360.0, 700.0, 650.0, 900.0, 810.0, 440.0]
    first, second = (study_with_bonuses(np.roll(bonuses, shift), describe=["bonus"]) for shift in (0, 3))
    assert not np.allclose(first.plane("bonus").values, second.plane("bonus").values, equal_nan=True)
    shared = first.plane("bonus", min_rows=5).values
    np.testing.assert_allclose(shared, second.plane("bonus", min_rows=5).values, atol=1e-3)
    assert np.nanmax(shared) > 0
