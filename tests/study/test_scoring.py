"""Scoring tells when it should not be believed. Each test runs in memory and block by block."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest

import somlab
from somlab.table.blocks import ParquetBlocks

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture(params=["memory", "blocks"])
def score(request, tmp_path):
    def in_memory(model, frame, **reading):
        scored = somlab.score(model, frame, **reading)
        return SimpleNamespace(remarks=scored.remarks, alarms=scored.alarms, rows=scored.assignments())

    def by_block(model, frame, **reading):
        frame.write_parquet(tmp_path / "table.parquet")
        scored = somlab.score_blocks(model, ParquetBlocks.open(tmp_path / "table.parquet", block_rows=250), **reading)
        return SimpleNamespace(rows=pl.concat(scored.assignments()), remarks=scored.remarks, alarms=scored.alarms)

    return in_memory if request.param == "memory" else by_block


@pytest.fixture(scope="module")
def model(study):
    return somlab.load_model(study.model.to_bytes())


@pytest.mark.parametrize(
    ("change", "topic"),
    [
        (pl.col("spend") * 100, "shifted"),
        (pl.col("spend") / 1000, "shifted"),
        (pl.col("age") * 12, "shifted"),
        (pl.col("spend") * 0, "shifted"),
        (pl.when(pl.int_range(pl.len()) < 100).then("visits").alias("visits"), "gone empty"),
        (pl.lit(None, pl.Float64).alias("age"), "gone empty"),
        (pl.col("region").str.slice(0, 1), "gone empty"),
    ],
)
def test_a_changed_column_is_named_first(score, model, april, change, topic):
    scored = score(model, april.with_columns(change))
    assert [(note.topic, note.column) for note in scored.alarms] == [(topic, change.meta.output_name())]
    assert scored.remarks[0] == scored.alarms[0]


def test_an_ordinary_month_one_group_or_one_odd_row_raise_no_alarm(score, model, april):
    for frame in (april, april.filter(pl.col("spend") > 600), april[:1].with_columns(spend=1e5), april[3:5]):
        assert not score(model, frame).alarms


def test_a_column_of_many_powers_of_ten_is_known_by_its_typical_size(score):
    march, april = (
        pl.DataFrame(one, ["balance", "b"]) for one in np.random.default_rng(0).lognormal(5, 4, (2, 900, 2))
    )
    (alarm,) = score(somlab.analyze(march, k=2).model, april.with_columns(pl.col("balance") / 100)).alarms
    assert (alarm.column, alarm.details["side"]) == ("balance", "smaller")


def test_a_version_1_model_raises_alarms_too(score, april):
    model = somlab.load_model(FIXTURES / "version1.somlab")
    assert not score(model, april).alarms
    assert [note.column for note in score(model, april.with_columns(pl.col("spend") * 100)).alarms] == ["spend"]


def test_rows_that_are_odd_only_in_combination_raise_an_alarm(score, model, april):
    frame = april.with_columns(age=65, spend=200, visits=30, region=pl.lit("East"))
    assert [note.topic for note in score(model, frame).alarms] == ["outliers"]


def test_an_unreadable_described_column_does_not_stop_scoring(score, model, april):
    spoiled = april.with_columns(churn=pl.lit("ask Sales"), joined=pl.lit("soon"))
    assert score(model, spoiled).rows["segment"].equals(score(model, april).rows["segment"])
    with pytest.raises(somlab.InputError, match="spend"):
        score(model, april.with_columns(spend=pl.lit("ask Sales")))


def test_options_on_reading_are_used(score, model, april):
    exact = april.with_columns(spend=pl.col("spend").round(0) + 0.125)
    typed = exact.with_columns(pl.col("spend").cast(pl.String).str.replace(".", ",", literal=True))
    assert score(model, typed, decimal=",").rows["distance"].equals(score(model, exact).rows["distance"])


def test_new_levels_and_gaps_are_counted_over_all_rows(score, model, april):
    regions = april["region"].clone().scatter([0, 300, 599], ["Moon", "Mars", "Moon"])
    found = {(note.topic, note.column): note for note in score(model, april.with_columns(regions)).remarks}
    new = found["new levels", "region"]
    assert (new.count, set(new.cells), found["gaps", "visits"].count) == (3, {"Moon", "Mars"}, 2)


def test_segments_made_on_a_scored_table_take_no_forecast_from_it(study, april):
    scored = somlab.score(study.with_method("kmeans", 7).model, april).with_k(4).assignments("churn")
    assert scored["forecast_som_churn"].is_null().all()
    assert scored["forecast_kmeans7_churn"].is_not_null().all()


def test_the_model_keeps_the_encoding(customers, tmp_path):
    polish = customers.with_columns(pl.col("region").replace({"North": "Łódź", "South": "Śląsk"}))
    (path := tmp_path / "pl.csv").write_bytes(polish.write_csv().encode("cp1250"))
    study = somlab.analyze(somlab.read_table(path, encoding="cp1250"), k=3)
    scored = somlab.score(somlab.load_model(study.model.to_bytes()), path)
    assert scored.assignments().equals(study.assignments())


def test_a_model_from_a_log_takes_the_next_log(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    days = np.datetime64("2024-01-01") + rng.integers(0, 300, 3000)
    log = pl.DataFrame({"customer_id": rng.integers(1000, 1200, 3000), "date": days, "amount": rng.gamma(2, 20, 3000)})
    log.write_csv("log.csv")
    uploaded = somlab.read_table((tmp_path / "log.csv").read_bytes(), name="log.csv")
    study = somlab.analyze(somlab.rfm(uploaded), k=3)
    study.model.save("model.somlab")
    scored = somlab.score(somlab.load_model("model.somlab"), "log.csv")
    assert scored.assignments().equals(study.assignments())
    later = somlab.score(study.model, log.vstack(log.with_columns(pl.col("date").dt.offset_by("300d"))))
    assert later.labels().tolist() == study.labels().tolist()  # the same purchases, 300 days on
    for one in (study, scored):
        exec(one.to_python(), scope := {})
        assert scope["study"].assignments().equals(study.assignments())
