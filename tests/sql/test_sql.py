"""The SQL must give each row the segment that Python gives it, on real engines."""

from functools import cache
from pathlib import Path
from unicodedata import normalize

import numpy as np
import polars as pl
import pytest

import somlab
from somlab.errors import InputError
from somlab.sql.text import total

ANSWERS = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
ODD_NAME = 'spend"; DROP TABLE t; --'
TOWNS = ["Łódź", "O'Fallon", "back\\slash", "100%", *(f"village {number}" for number in range(30))]


def make_rows(n_rows, seed):
    """One cloud, so that many rows lie near a border, with every kind of column and a tenth of the cells empty."""
    rng = np.random.default_rng(seed)
    size = rng.normal(size=n_rows)
    frame = pl.DataFrame(
        {
            ODD_NAME: np.exp(5 + size + rng.normal(size=n_rows)).round(2),
            "balance": rng.standard_t(2, n_rows).round(3),
            "visits": rng.poisson(np.exp(1 + size / 2)),
            "joined": pl.Series(rng.integers(18_000, 20_000, n_rows)).cast(pl.Date),
            "likes": np.take(ANSWERS, np.clip(size + rng.normal(2.5, 1, n_rows), 0, 4).astype(int)),
            "town": rng.choice(TOWNS, n_rows, p=[0.4, 0.25, 0.15, 0.11, *[0.003] * 30]),
            "plan": rng.choice(["Basic", "Plus - two", "Pro"], n_rows),
            "member": size + rng.normal(size=n_rows) > 0,
        }
    )
    return frame.with_columns(column.scatter(np.flatnonzero(rng.random(n_rows) < 0.1), None) for column in frame)


TRAINING = make_rows(600, seed=0)
LATER = pl.concat([make_rows(400, seed=1), TRAINING.clear(1)]).with_columns(
    pl.col("town").replace(
        {"village 1": "Newtown", "village 2": " ŁÓDŹ ", "village 3": normalize("NFD", "Łódź"), "O'Fallon": "o’fallon."}
    ),
    pl.col("plan").replace({"Pro": "Gold", "Plus - two": "plus  –\xa0two"}),
    pl.col("balance") * (1 + 1000 * (pl.row_index() % 50 == 0)),
    row=pl.row_index().cast(pl.Int64),
)


@cache
def trained():
    methods = ["som", "kmeans", "kmedians", "kmedoids", "fcm", "soft", "classes"]
    return somlab.analyze(TRAINING, k=4, features=TRAINING.columns, methods=methods, shape=(6, 8))


def assert_agrees(engine, model, frame, key=None, typed=None):
    dialect, run = engine
    columns, rows = run("our customers", frame if typed is None else typed, model.to_sql("our customers", dialect, key))
    assert columns == [*frame.columns, "segment", "segment_name"]
    scored = somlab.score(model, frame)
    names = [*scored.partition(key).names, None]
    found = [row[-2:] for row in sorted(rows, key=lambda row: int(row[columns.index("row")]))]
    assert found == [(label, names[label]) for label in scored.labels(key)]


@pytest.mark.parametrize("key", ["som", "kmeans", "kmedians", "kmedoids", "fcm", "soft", "classes"])
def test_every_method_agrees_with_python(engine, key):
    assert_agrees(engine, trained().model, LATER, key)


@pytest.mark.parametrize("key", ["som", "kmeans", "classes"])
def test_merges_picked_cells_and_names_are_kept(engine, key):
    study = trained().merge(key, [0, 2]).with_cells(key, [0, 1, 8, 9, 20], 'It\'s \\ "ours" -- 100%')
    assert_agrees(engine, study.model, LATER, key)


@cache
def with_factors():
    """Two habits run through the amounts and three flags of both groups, and one amount is mostly zero."""
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(900, 2)) @ rng.normal(0, 0.7, (2, 12)) + rng.normal(size=(900, 12))
    rows += rng.integers(2, size=(900, 1)) * rng.normal(0, 2, 12)
    rows[:, 9:] = rows[:, 9:] > rows[:, 9:].mean(axis=0)
    rows[:, 0] = np.maximum(rows[:, 0], 0)
    rows[rng.random(rows.shape) < 0.25] = np.nan
    frame = pl.DataFrame(rows.round(3), nan_to_null=True).fill_nan(None)
    return somlab.analyze(frame, k=3, methods=["classes"], shape=(3, 3)).model, frame.with_row_index("row")


def test_classes_with_factors_and_gaps(engine):
    model, frame = with_factors()
    mixture = model.partitions["classes"].predictor
    assert len(mixture.loadings) >= 2
    assert mixture.leanings.any()
    assert any(variable.spike is not None for variable in mixture.variables)
    assert_agrees(engine, model, frame)


def test_a_table_that_holds_everything_as_text_gives_the_same(engine):
    assert_agrees(engine, trained().model, LATER, typed=LATER.cast(pl.String).fill_null(""))


def test_numbers_as_people_write_them(engine):
    rng = np.random.default_rng(0)
    frame = pl.DataFrame(
        {
            "spend": [f"€{value:,.2f}".translate(str.maketrans(",.", ".,")) for value in rng.uniform(0, 3000, 200)],
            "discount": [f"{value}%" for value in rng.integers(0, 60, 200)],
            "days": np.where(np.arange(200) % 9, rng.integers(0, 30, 200), 999),
            "miles": [f"{value:,}".replace(",", ".") for value in rng.integers(0, 4000, 200)],
            "weight": rng.uniform(1, 30, 200).round(3),
            "balance": [f"({-n:,})" if n < 0 else f"{n:,}".replace(",", " ") for n in rng.integers(-900, 2000, 200)],
            "fans": [f"{n}K" if n > 3 else f"{n},5" + ("M" if n else "bn") for n in rng.integers(0, 20, 200) ** 2],
            "away": [f"{n} Tag" + "e" * int(n != 1) for n in rng.integers(1, 9, 200)],
        }
    )
    assert_agrees(engine, somlab.analyze(frame, k=4).model, frame.with_row_index("row").cast({"row": pl.Int64}))


def test_a_new_answer_is_the_nearest_on_its_scale(engine):
    frame = TRAINING.select("likes", "visits").with_row_index("row").cast({"row": pl.Int64})
    model = somlab.analyze(frame.drop("row").remove(pl.col("likes").str.starts_with("Strongly")), k=4).model
    assert_agrees(engine, model, frame)


def test_a_version_1_model_fills_its_gaps(engine, april):
    model = somlab.load_model(Path(__file__).parents[1] / "study/fixtures/version1.somlab")
    frame = april[:200].with_columns(
        pl.when(pl.row_index() % 3 > 0).then("spend"),
        pl.when(pl.row_index() % 4 > 0).then("region"),
        row=pl.row_index().cast(pl.Int64),
    )
    for key in ("som", "kmeans"):
        assert_agrees(engine, model, frame, key)


def test_a_sum_may_have_more_terms_than_an_expression_may_be_deep(engine):
    assert engine[1]("t", TRAINING[:1], f"SELECT {total(map(str, range(1500)))}")[1] == [(sum(range(1500)),)]


def test_the_users_own_segment_column_stays():
    model = somlab.analyze(TRAINING.with_columns(Segment=pl.col("plan")), k=2, describe=["Segment"]).model
    sql = model.to_sql("crm.people", columns={"visits": "n_visits"})
    assert all(words in sql for words in ('AS "segment_2"', '"crm"."people"', '"n_visits"'))


@pytest.mark.parametrize("method", ["ward", "mixture"])
def test_what_sql_cannot_express_is_refused_by_name(method):
    with pytest.raises(InputError, match=f"'{method}'.*cannot be written as SQL.*'kmeans'"):
        trained().with_method(method).model.to_sql("t", key=method)


def test_an_unknown_dialect_is_named():
    with pytest.raises(InputError, match="no dialect 'excel'"):
        trained().model.to_sql("t", dialect="excel")


@pytest.mark.parametrize("usual", ["{}:15", "{} days", "{},5 min"])
def test_lengths_of_time_are_read_in_any_unit(engine, usual):
    rows = pl.DataFrame({"wait": [usual.format(number % 97) for number in range(200)]})
    model = somlab.analyze(rows, k=12, methods=["kmeans"]).model
    others = ["2 weeks", "1 Month", "1 h 5 min", "0:45:30", "30 days 04:00:00", "41 days, 1:30:00", "2400 secs"]
    others += [
        "1.5 hrs",
        "1,200 hours",
        "30.5",
        "1 month 900 hours",
        "-1 day, 23:00:00",
        "-20:30",
        "40",
        "soon",
        "5s",
        "days",
        "1 hr. 7 min",
        None,
    ]
    assert_agrees(engine, model, pl.DataFrame({"wait": [*rows["wait"], *others]}).with_row_index("row"))


@pytest.mark.parametrize(
    ("bands", "new"),
    [
        (["18-24", "25-34", "35-64"], ["65+", "Under 18", "over 64", "65 or older"]),
        (["$10,000 - $19,999", "$20,000 - $39,999", "$40,000 - $59,999"], ["$60,000 or more", "<$10,000"]),
        (["1-2 years", "3-5 years", "6-10 years"], ["Less than 1 year", "10+ years"]),
    ],
)
def test_a_new_open_band_is_the_nearest_on_its_scale(engine, bands, new):
    model = somlab.analyze(pl.DataFrame({"band": bands * 20}), k=3, methods=["kmeans"]).model
    later = pl.DataFrame({"band": bands + new}).with_row_index("row")
    assert somlab.score(model, later).labels().min() == 0
    assert_agrees(engine, model, later)
