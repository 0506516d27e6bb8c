import json
import subprocess
import sys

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
        return stop.value.code, capsys.readouterr().out

    return run


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_customers(300)[0].write_csv("march.csv")
    make_customers(300, seed=1)[0].write_csv("april.csv")
    somlab.analyze("march.csv", k=3).model.save("march.somlab")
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


def test_score_forecasts_and_drift_lists_movers(run, folder):
    assert run("score", "march.somlab", "april.csv", "--out", "scored.xlsx", "--forecast", "churn")[0] == 0
    assert pl.read_excel("scored.xlsx")["forecast_kmeans_churn"].n_unique() == 3
    code, printed = run("drift", "march.somlab", "march.csv", "april.csv", "--out", "movers.csv")
    assert code == 0
    assert f"Of 300 in both tables, {len(pl.read_csv('movers.csv'))} changed segment" in printed


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("segment nothing.csv --out out", "no file nothing.csv"),
        ("segment march.csv --out april.csv", "is a file"),
        ("segment march.csv --out out --k 0", "k must be"),
        ("segment march.csv --out out --shape wide", "--shape takes"),
        ("segment march.csv --out out --features nope", "nope"),
        ("segment march.csv --out april.csv/below", "april.csv"),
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
    assert "No space left" in run("segment", "march.csv", "--out", "out", "--k", 2)[0]
    assert {path.name: path.read_text() for path in (folder / "out").iterdir()} == {"segments.csv": "earlier"}


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "somlab", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "numba", "polars", "scipy", "sklearn", "dash", "plotly"}
