import json
import os
import subprocess
import sys

import polars as pl
import pytest
from typer.testing import CliRunner

from somlab.cli import build_app
from somlab.errors import InputError


def run(*arguments):
    return CliRunner().invoke(build_app(), [str(argument) for argument in arguments], catch_exceptions=False).output


@pytest.fixture
def clients(tmp_path):
    rows = [f"K{i};{30 + i % 40},5;{i % 7};{'ab'[i % 2]};{i % 3 // 2}" for i in range(99)] + ["K99;9999999,0;1;a;0"]
    path = tmp_path / "clients.csv"
    path.write_text("\n".join(["customer_id;spend, net;[bold]visits;plan;churn", *rows]))
    return path


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text("who,day,paid,tip\n007,2024-03-01,5,1\n007,2024-03-09,7,1\n012,2024-03-05,4,0\n,2024-03-05,2,0\n")
    return path


def test_inspect_prints_to_a_stream_that_lacks_the_tables_letters(tmp_path):
    path = tmp_path / "clients.csv"
    path.write_text("Доход,visits\n1.5,2\n2.5,7\n4.5,3\n", encoding="utf-8")
    command = [sys.executable, "-c", "from somlab.cli import main; main()", "inspect", path]
    assert b"visits" in subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})


def test_inspect_says_how_the_file_was_read_and_what_is_odd(clients):
    output = run("inspect", clients)
    for words in ("100 rows", "Separator: semicolon", "[bold]visits", "an outcome", "row 100 has 10M"):
        assert words in output


def test_inspect_as_json_follows_the_options(clients):
    options = ["--features", "spend,, net,plan,churn", "--weight", "plan=2", "--kind", "churn=category"]
    report = json.loads(run("inspect", clients, "--json", *options, "--scaling", "spend, net=range"))
    assert [(c["role"], c["kind"], c["treatment"], c["weight"]) for c in report["columns"]] == [
        ("id", "id", "", None),
        ("feature", "number", "0 to 1", 1),
        ("describe", "number", "z-score", None),
        ("feature", "category", "2 levels", 2),
        ("feature", "category", "2 levels", 1),
    ]
    assert (report["reading"]["decimal"], report["problem"]) == (",", None)


def test_a_table_with_nothing_to_train_on_is_still_shown(tmp_path):
    (tmp_path / "flat.csv").write_text("customer_id,fee\nK1,3\nK2,3\n")
    output = run("inspect", tmp_path / "flat.csv")
    assert "it names the rows" in output
    assert "No column can be trained on" in output


@pytest.mark.parametrize("option", [("--weight", "plan"), ("--weight", "plan=much"), ("--kind", "plan")])
def test_a_malformed_option_is_named(clients, option):
    with pytest.raises(InputError, match=option[0]):
        run("inspect", clients, *option)


def test_rfm_writes_customers_and_says_what_it_left_out(log, tmp_path):
    output = run("rfm", log, "--out", tmp_path / "out.csv", "--amount", "paid", "--as-of", "2024-03-31")
    customers = pl.read_csv(tmp_path / "out.csv", schema_overrides={"who": pl.String})
    assert customers.rows() == [("007", 22, 2, 12, 30), ("012", 26, 1, 4, 26)]
    assert "1 line without a customer" in output


def test_rfm_never_overwrites_its_log(log):
    before = log.read_bytes()
    with pytest.raises(InputError, match="is an input"):
        run("rfm", log, "--out", log)
    assert log.read_bytes() == before
