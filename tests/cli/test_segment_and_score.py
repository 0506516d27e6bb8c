import json
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import polars as pl
import pytest

import somlab
from somlab.cli import main
from somlab.table import blocks
from tests.customers import make_customers


@pytest.fixture
def run(monkeypatch, capsys):
    def run(*arguments):
        """The exit code, or the message that stands for it, and what was printed."""
        monkeypatch.setattr(sys, "argv", ["somlab", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        printed = capsys.readouterr()
        return stop.value.code, printed.err + printed.out

    return run


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("originals")
    make_customers(300)[0].write_csv(folder / "march.csv")
    make_customers(300, seed=1)[0].write_csv(folder / "april.csv")
    somlab.analyze(folder / "march.csv", k=3).model.save(folder / "march.somlab")
    return folder


@pytest.fixture
def folder(originals, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(originals, tmp_path, dirs_exist_ok=True))
    return tmp_path


def test_segment_writes_four_files_that_score_reproduces(run, folder):
    code, printed = run(
        "segment", "march.csv", "--out", "out", "--k", 3, "--methods", "som,kmeans,soft", "--shape", "6x8"
    )
    assert (code, "Share" in printed) == (0, True)
    names = {path.name for path in (folder / "out").iterdir()}
    assert names == {"segments.csv", "report.html", "model.somlab", "summary.json"}
    summary = json.loads((folder / "out/summary.json").read_text())
    assert (summary["rows"], summary["k"], summary["map"]["shape"]) == (300, 3, [6, 8])
    assert [one["ari"] > 0.95 for one in summary["comparisons"]] == [True, True]
    assert run("score", "out/model.somlab", "march.csv", "--out", "again.csv")[0] == 0
    assert (folder / "again.csv").read_bytes() == (folder / "out/segments.csv").read_bytes()
    assert "\n00007," in (folder / "again.csv").read_text()


def test_large_parquet_goes_block_by_block(run, folder, monkeypatch):
    monkeypatch.setattr(blocks, "LARGE_VALUES", 1000)
    monkeypatch.setattr(blocks, "SAMPLE_ROWS", 150)
    make_customers(300)[0].write_parquet("big.parquet")
    assert run("segment", "big.parquet", "--out", "out", "--k", 3, "--format", "parquet")[0] == 0
    summary = json.loads((folder / "out/summary.json").read_text())
    assert (summary["rows"], summary["sample_rows"]) == (300, 150)
    assert run("score", "out/model.somlab", "big.parquet", "--out", "again.parquet")[0] == 0
    assert pl.read_parquet("again.parquet").equals(pl.read_parquet("out/segments.parquet"))


def test_a_large_csv_is_prepared_block_by_block(run, folder, monkeypatch):
    assert run("score", "march.somlab", "april.csv", "--out", "whole.csv")[0] == 0
    monkeypatch.setattr("somlab.study.table_blocks.LARGE_VALUES", 1000)
    monkeypatch.setattr(blocks, "BLOCK_VALUES", 800)
    assert run("score", "march.somlab", "april.csv", "--out", "blocks.csv")[0] == 0
    assert (folder / "blocks.csv").read_bytes() == (folder / "whole.csv").read_bytes()
    assert run("segment", "march.csv", "--out", "out", "--k", 3)[0] == 0
    assert json.loads((folder / "out/summary.json").read_text())["sample_rows"] == 300


def test_score_forecasts_and_drift_lists_movers(run, folder):
    assert run("score", "march.somlab", "april.csv", "--out", "scored.xlsx", "--forecast", "churn")[0] == 0
    assert pl.read_excel("scored.xlsx")["forecast_kmeans_churn"].n_unique() == 3
    code, printed = run("drift", "march.somlab", "march.csv", "april.csv", "--out", "movers.csv")
    assert code == 0
    assert f"{len(pl.read_csv('movers.csv'))} changed segment" in printed


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("segment nothing.csv --out out", "no file nothing.csv"),
        ("segment march.csv --out april.csv", "is a file"),
        ("segment march.csv --out out --k 0", "k must be"),
        ("segment march.csv --out out --shape wide", "--shape takes"),
        ("segment march.csv --out out --features nope", "nope"),
        ("segment march.csv --out april.csv/below", "april.csv"),
        ("segment march.csv --out out --top 10", "needs an outcome"),
        ("drift march.somlab april.csv --out x.csv", "needs both tables"),
        ("score march.somlab april.csv --out x.csv --as-of 2024-01-01", "not made from one"),
        ("score march.csv march.csv --out x.csv", "not a somlab model"),
        ("score march.somlab april.csv --out april.csv", "is an input"),
        ("score march.somlab april.csv --out x.doc", "must end in"),
        ("score march.somlab april.csv --out x.csv --forecast age", "describe-only"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(run, folder, arguments, cause):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    message, _ = run(*arguments.split())
    assert cause in message
    assert "\n" not in message
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_failed_run_leaves_earlier_outputs_whole(run, folder, monkeypatch):
    (folder / "out").mkdir()
    (folder / "out/segments.csv").write_text("earlier")

    def fail(self, path):
        raise OSError(28, "No space left on device", str(path))

    monkeypatch.setattr(somlab.Model, "save", fail)
    message = run("segment", "march.csv", "--out", "out", "--k", 2)[0]
    assert message == f"somlab: {Path('out/model.somlab')} cannot be written: No space left on device."
    assert {path.name: path.read_text() for path in (folder / "out").iterdir()} == {"segments.csv": "earlier"}


def test_a_folder_that_cannot_be_written_is_refused_before_training(run, folder, monkeypatch):
    def refuse(**where):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("tempfile.TemporaryFile", refuse)
    monkeypatch.setattr(somlab, "analyze", lambda *arguments, **options: pytest.fail("It trained."))
    message = run("segment", "march.csv", "--out", "out")[0]
    assert message == f"somlab: {Path('out/segments.csv')} cannot be written: Permission denied."


def test_a_used_folder_keeps_the_earlier_model_and_its_names_but_no_stale_table(run, folder):
    (folder / "out").mkdir()
    somlab.analyze("march.csv", k=3).rename(None, 0, "Students").model.save("out/model.somlab")
    earlier = (folder / "out/model.somlab").read_bytes()
    (folder / "out/segments.xlsx").write_text("earlier")
    (folder / "out/mine.csv").write_text("mine")
    options = ["--k", 3, "--names-from", "out/model.somlab", "--noun", "clients", "--lead", "kmeans", "--slim"]
    code, printed = run("segment", "march.csv", "--out", "out", *options, "--no-learn-weights", "--unit", "spend=€")
    assert (code, "Students" in printed, "Clients" in printed) == (0, True, True)
    assert {path.name for path in folder.glob("out/*.*")} == {
        *("segments.csv", "report.html", "model.somlab", "summary.json", "mine.csv")
    }
    kept = {path.name: path.read_bytes() for path in folder.glob("out/earlier/*/*")}
    assert kept == {"model.somlab": earlier, "segments.xlsx": b"earlier"}
    model = somlab.load_model("out/model.somlab")
    assert (model.lead, model.recipe.learn_weights, model.wording.units) == ("kmeans", False, {"spend": "€"})
    assert pl.read_csv("out/segments.csv").width == 5


@pytest.mark.parametrize("arguments", ["score march.somlab cents.csv --out x.csv", "drift march.somlab cents.csv"])
def test_an_alarm_comes_before_anything_else(run, folder, arguments):
    make_customers(300, seed=1)[0].with_columns(pl.col("spend") * 100).write_csv("cents.csv")
    lines = run(*arguments.split())[1].splitlines()
    assert next(line for line in lines if ":" in line or "·" in line).startswith("Warning: spend")


def test_an_outcome_gives_contact_lists_also_for_a_table_without_it(run, folder):
    options = ["--outcome", "churn", "--value", "spend", "--top", 20]
    code, printed = run("segment", "march.csv", "--out", "out", "--k", 3, *options, "--slides")
    assert (code, "% churn" in printed, len(list(folder.glob("out/slides/*.png")))) == (0, True, 4)
    assert pl.read_csv("out/contacts.csv")["churn"].unique().to_list() == [0]
    pl.read_csv("april.csv").drop("churn").write_csv("april.csv")
    assert run("score", "out/model.somlab", "april.csv", "--out", "scored.csv", "--top", 10)[0] == 0
    assert pl.read_csv("scored_contacts.csv")["age"].min() > 50


def test_sql_prints_a_select_that_the_database_runs(run, folder):
    code, printed = run("sql", "march.somlab", "--table", "april", "--column", "age=years")
    with duckdb.connect() as database:
        database.execute("CREATE TABLE april AS SELECT * RENAME age AS years FROM 'april.csv'")
        found = database.execute(printed).fetchnumpy()
    expected = somlab.score(somlab.load_model("march.somlab"), "april.csv").labels()
    assert (code, found["segment"][found["customer_id"].argsort()].tolist()) == (0, expected.tolist())


def test_blocks_take_the_reading_options(run, folder, monkeypatch):
    monkeypatch.setattr(blocks, "LARGE_VALUES", 1000)
    frame = make_customers(300)[0]
    frame.with_columns(spend=pl.format("1,{}", pl.col("spend").cast(int))).write_parquet("big.parquet")
    options = ["--k", 2, "--decimal", "comma", "--encoding", "utf-8", "--title", "Spring"]
    assert run("segment", "big.parquet", "--out", "out", *options)[0] == 0
    model = somlab.load_model("out/model.somlab")
    assert (model.prototypes()["spend"].max() < 2, model.wording.title) == (True, "Spring")


def test_a_model_of_a_log_takes_a_later_log_and_one_log_shows_migration(run, folder):
    log = somlab.datasets.load("baskets").filter(pl.col("Household") < "H0500")
    log.write_csv("log.csv")
    assert run("segment", "log.csv", "--out", "out", "--as-of", "2017-06-30", "--window", 90, "--k", 3)[0] == 0
    assert run("score", "out/model.somlab", "log.csv", "--out", "later.csv")[0] == 0
    last_days = log.filter(pl.col("Date") > pl.col("Date").max() - pl.duration(days=90))
    later = pl.read_csv("later.csv")
    assert later["money"].sum() == pytest.approx(last_days["Amount"].sum())
    options = ["--since", "2017-06-30", "--out", "movers.csv", "--report", "change.html"]
    assert run("drift", "out/model.somlab", "log.csv", *options)[0] == 0
    both = pl.read_csv("out/segments.csv").join(later, on="Household")
    assert set(pl.read_csv("movers.csv")["Household"]) == set(
        both.filter(pl.col("segment") != pl.col("segment_right"))["Household"]
    )


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "somlab", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "numba", "polars", "scipy", "sklearn", "dash", "plotly"}
