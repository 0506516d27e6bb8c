import datetime
import json
import tracemalloc

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import skew
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from somlab.errors import InputError
from somlab.table import preparation as module
from somlab.table import read_table
from somlab.table.preparation import Preparation


def prepare(columns, **options):
    table = read_table(pl.DataFrame(columns))
    preparation = Preparation.fit(table, **options)
    return preparation, preparation.transform(table.frame)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def customers(rng):
    n = 400
    return read_table(
        pl.DataFrame(
            {
                "customer_id": [f"K{i:05}" for i in range(n)],
                "age": pl.Series(rng.integers(18, 80, n)).scatter([3, 7], None),
                "spend": rng.lognormal(5, 1, n),
                "plan": ["Heirloom", "Founder", *rng.choice(["Gold", "Silver", "Basic"], n - 2)],
                "shop": pl.Series(rng.choice(["web", "street"], n)).scatter(5, None),
                "newsletter": rng.integers(0, 2, n),
                "joined": [datetime.date(2020, 1, 1) + datetime.timedelta(int(day)) for day in rng.integers(0, 900, n)],
                "churn": rng.choice(["yes", "no"], n),
            }
        )
    )


@pytest.mark.parametrize(("scaling", "scaler"), [("standard", StandardScaler()), ("range", MinMaxScaler())])
def test_plain_scalings_are_scikit_learns(rng, scaling, scaler):
    X = rng.lognormal(size=(300, 2))
    _, matrix = prepare({"a": X[:, 0], "b": X[:, 1]}, scaling=scaling)
    np.testing.assert_allclose(matrix, scaler.fit_transform(X), atol=1e-12)


def test_skew_is_taken_out_only_where_that_helps(rng):
    columns = {
        "spend": rng.lognormal(size=2000),
        "age": rng.normal(40, 9, 2000),
        "left": 50 - rng.exponential(size=2000),
    }
    preparation, matrix = prepare(columns)
    assert [encoding.scaling.method for encoding in preparation.encodings.values()] == ["log", "standard", "standard"]
    assert abs(skew(matrix[:, 0])) < 1 < skew(columns["spend"])


@pytest.mark.parametrize("unit", [1e-200, 1e-3, 1e6, 1e200])
def test_the_unit_does_not_matter(rng, unit):
    columns = {"spend": rng.lognormal(size=500) * (rng.random(500) < 0.7), "change": rng.normal(size=500)}
    np.testing.assert_allclose(prepare({c: v * unit for c, v in columns.items()})[1], prepare(columns)[1], atol=1e-9)


def test_an_offset_does_not_matter(rng):
    values = rng.normal(size=500)
    np.testing.assert_allclose(prepare({"a": values + 1e9})[1], prepare({"a": values})[1], atol=1e-5)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.integers(-(10**6), 10**6) | st.sampled_from([0, 1, 999]), min_size=1, max_size=60),
    st.sampled_from(["auto", "standard", "log", "range", "none"]),
)
def test_scaling_is_finite_monotone_and_undone(values, scaling):
    ordered = np.sort(values) / 8
    preparation, matrix = prepare({"a": ordered}, features=["a"], scaling=scaling, kinds={"a": "number"})
    encoding, scaled = preparation.encodings["a"], matrix[:, 0] / preparation.encodings["a"].weight
    assert np.isfinite(scaled).all()
    assert (np.diff(scaled) >= 0).all()
    free = (scaled != encoding.scaling.floor) & (scaled != encoding.scaling.ceiling)
    np.testing.assert_allclose(encoding.unscale(scaled)[free], ordered[free], rtol=1e-6, atol=1e-6)


def test_small_far_groups_survive(rng):
    centers = np.array([[15, 35], [18, 38], [21, 35], [44, 40], [54, 40], [49, 35], [44, 30], [54, 30]])
    truth = np.repeat(np.arange(8), [2000] * 3 + [100] * 5)
    X = centers[truth] + rng.normal(size=(len(truth), 2)) * np.where(truth < 3, 0.4, 1)[:, None]
    _, matrix = prepare({"a": X[:, 0], "b": X[:, 1]})
    assert adjusted_rand_score(truth, KMeans(8, n_init=10, random_state=0).fit_predict(matrix)) > 0.99


@pytest.mark.parametrize("absurd", [[666_666], [1e12], [1e7, 2e7, -5e6]])
def test_absurd_values_neither_set_the_scale_nor_win_a_segment(rng, absurd):
    truth = np.arange(300) % 3
    income = 50_000 + 8_000 * truth + rng.normal(0, 1_000, 300)
    income[: len(absurd)] = absurd
    preparation, matrix = prepare({"income": income, "visits": rng.normal(10, 1, 300) + 6 * (truth == 1)})
    labels = KMeans(3, n_init=5, random_state=0).fit_predict(matrix)
    assert adjusted_rand_score(truth[len(absurd) :], labels[len(absurd) :]) > 0.98
    assert matrix[len(absurd) :, 0].std() == pytest.approx(1)
    assert f"income ({len(absurd)})" in " ".join(preparation.notes)


def test_a_flag_and_a_two_level_category_weigh_the_same(rng):
    flag, others = rng.random(200) < 0.1, {name: rng.normal(size=200) for name in "abc"}
    as_flag = prepare({**others, "member": flag.astype(int)})[1]
    as_category = prepare({**others, "member": np.where(flag, "in", "out")})[1]
    assert set(as_flag[:, 3]) == {0, 2}
    np.testing.assert_allclose(*(np.linalg.norm(m - m[0], axis=1) for m in (as_flag, as_category)))


def test_a_rare_count_is_not_blown_up(rng):
    _, matrix = prepare({"age": rng.normal(size=1000), "complaints": [0] * 985 + [1] * 12 + [2] * 3})
    assert np.diff(np.unique(matrix[:, 1])).max() == pytest.approx(2)


def test_a_peak_on_zero_stays_one_peak(rng):
    profit = rng.standard_t(3, 20_000)
    _, matrix = prepare({"profit": profit}, scaling="log")
    sizes = np.histogram(matrix, np.linspace(-1.5, 1.5, 8))[0]
    assert sizes.argmax() == 3


def test_a_crowd_of_categories_does_not_drown_the_numbers(rng):
    truth = np.arange(900) % 3
    numbers = {name: 4.0 * (truth == group) + rng.normal(size=900) for group, name in enumerate("abc")}
    echoed = [rng.choice(["p", "q"], 900) for _ in range(3)]
    preparation, matrix = prepare(numbers | {f"option {i}": echoed[i % 3] for i in range(21)})
    assert adjusted_rand_score(truth, KMeans(3, n_init=5, random_state=0).fit_predict(matrix)) > 0.9
    variances = {name: matrix[:, e.columns].var(axis=0).sum() for name, e in preparation.encodings.items()}
    assert preparation.influence == pytest.approx({name: v / sum(variances.values()) for name, v in variances.items()})


def test_a_weight_multiplies_its_own_columns(customers):
    plain, weighted = Preparation.fit(customers), Preparation.fit(customers, weights={"spend": 3, "plan": 0.5})
    factors = np.ones(plain.n_columns)
    factors[plain.encodings["spend"].columns], factors[plain.encodings["plan"].columns] = 3, 0.5
    np.testing.assert_allclose(weighted.transform(customers.frame), plain.transform(customers.frame) * factors)


def test_gaps_are_filled_and_said(customers):
    preparation = Preparation.fit(customers)
    matrix, age, shop = preparation.transform(customers.frame), *map(preparation.encodings.get, ("age", "shop"))
    assert age.unscale(matrix[3, age.columns]) == pytest.approx(customers.frame["age"].median(), abs=0.5)
    np.testing.assert_allclose(matrix[5, shop.columns], matrix[:, shop.columns].mean(axis=0))
    assert [remark.split(" gap")[0] for remark in preparation.remarks(customers.frame)] == ["age: 2", "shop: 1"]
    gapped = preparation.transform(customers.frame, keep_gaps=True)
    assert np.argwhere(np.isnan(gapped)).tolist() == [
        [3, 0],
        [5, shop.columns.start],
        [5, shop.columns.start + 1],
        [7, 0],
    ]
    assert preparation.continuous.tolist() == [True] * 2 + [False] * 7


def test_next_months_levels(customers):
    preparation = Preparation.fit(customers)
    later = customers.frame[10:13].with_columns(
        plan=pl.Series(["GOLD ", "Founder", "Platinum"]), shop=pl.Series(["web", "kiosk", "Web"])
    )
    plan, shop = preparation.encodings["plan"], preparation.encodings["shop"]
    assert [plan.levels[code] for code in plan.codes(later)] == ["Gold", "Other", "Other"]
    assert shop.codes(later).tolist() == [shop.levels.index("web"), -1, shop.levels.index("web")]
    assert preparation.remarks(later) == [
        "plan: 2 new or rare levels (Founder and Platinum) in 2 rows, counted as Other.",
        "shop: 1 new level (kiosk) in 1 row, treated as unknown.",
    ]


def test_a_real_level_called_other_stays_apart_from_the_pool():
    preparation, _ = prepare({"job": ["other"] * 150 + ["clerk"] * 148 + ["diver", "poet"]})
    assert preparation.encodings["job"].levels == ["other", "clerk", "Other (rare)"]


def test_a_missing_feature_is_named_but_other_columns_may_go(customers):
    preparation = Preparation.fit(customers)
    with pytest.raises(InputError, match="'age' and 'plan'"):
        preparation.transform(customers.frame.drop("age", "plan"))
    reordered = customers.frame.select(reversed(preparation.features))
    np.testing.assert_array_equal(preparation.transform(reordered), preparation.transform(customers.frame))


def test_a_row_is_the_same_alone_in_any_block_and_after_saving(customers, monkeypatch):
    preparation = Preparation.fit(customers, features=["age", "spend", "plan", "shop", "joined"])
    whole = preparation.transform(customers.frame)
    assert whole.flags.c_contiguous
    saved = json.dumps(preparation.to_dict(), allow_nan=False)
    loaded = Preparation.from_dict(json.loads(saved))
    for step in (1, 37):
        monkeypatch.setattr(module, "_BLOCK_ROWS", step)
        np.testing.assert_array_equal(loaded.transform(customers.frame[:80]), whole[:80])
    assert loaded == preparation
    assert not any(private in saved for private in ("K00", "Heirloom", "Founder"))


def test_dates_are_days_whether_or_not_they_have_a_time(customers):
    joined = Preparation.fit(customers).encodings["joined"]
    days = joined.values(customers.frame)
    assert joined.format(days[0]) == str(customers.frame["joined"][0])
    at_noon = customers.frame.select(pl.col("joined").cast(pl.Datetime("ns")) + pl.duration(hours=12))
    np.testing.assert_array_equal(joined.values(at_noon), days + 0.5)


def test_unchanged_passes_columns_through_in_the_given_order(rng):
    frame = pl.DataFrame({"y": rng.lognormal(size=50), "region": np.arange(50) % 2 + 5, "flat": np.ones(50)})
    preparation = Preparation.unchanged(read_table(frame), ["flat", "y", "region"])
    np.testing.assert_array_equal(preparation.transform(frame), frame.select(preparation.features).to_numpy())
    assert preparation.features == ["flat", "y", "region"]


def test_a_large_table_is_fitted_on_a_stated_sample_and_needs_no_second_matrix(rng):
    table = read_table(np.sort(rng.normal(size=(600_000, 4)), axis=0))
    preparation = Preparation.fit(table)
    tracemalloc.start()
    matrix = preparation.transform(table.frame)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.6 * matrix.nbytes
    assert "100,000 of the 600,000 rows" in preparation.notes[0]
    np.testing.assert_allclose(matrix.std(axis=0), 1, atol=0.02)


def test_what_the_sample_misses_is_neither_constant_nor_new(monkeypatch):
    monkeypatch.setattr(module, "sample_rows", lambda frame, *_: frame[:100])
    table = read_table(pl.DataFrame({"complained": [0] * 199 + [1], "plan": ["a", "b"] * 99 + ["c", "d"]}))
    preparation = Preparation.fit(table)
    assert preparation.features == ["complained", "plan"]
    assert preparation.remarks(table.frame) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": ["Spend"]}, "Did you mean 'spend'"),
        ({"features": ["age"], "ignore": "age"}, "two roles"),
        ({"features": ["customer_id"]}, "read as an id"),
        ({"describe": ["customer_id"]}, "cannot be described"),
        ({"features": []}, "No column can be trained on"),
        ({"weights": {"age": 0}}, "weight of 'age'"),
        ({"weights": {"age": float("nan")}}, "weight of 'age'"),
        ({"weights": {"height": 2}}, "no column 'height'"),
        ({"scaling": "robust"}, "no scaling 'robust'"),
    ],
)
def test_a_mistake_is_named(customers, options, message):
    with pytest.raises(InputError, match=message):
        Preparation.fit(customers, **options)


def test_answers_in_words_are_prepared_as_their_numbers_are(rng):
    words = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
    steps = rng.integers(5, size=(200, 2))
    preparation, matrix = prepare({"price": np.take(words, steps[:, 0]), "taste": np.take(words, steps[:, 1])})
    np.testing.assert_allclose(matrix, prepare({"price": steps[:, 0] + 1, "taste": steps[:, 1] + 1})[1])
    assert preparation.encodings["price"].format(3.8) == "Agree"
    assert Preparation.from_dict(json.loads(json.dumps(preparation.to_dict()))) == preparation
