import json
import subprocess
import sys
from urllib.request import urlopen

import numpy as np
import polars as pl
import pytest

import somlab
from somlab.dashboards import routes
from somlab.dashboards.app import create_app
from somlab.dashboards.rows import _Listing
from somlab.dashboards.states import State


@pytest.fixture(scope="module")
def study():
    return somlab.analyze(somlab.datasets.path("iris"), k=3, shape=(4, 5))


def client_of(state):
    return create_app(state).server.test_client()


def status(response):
    return json.loads(response.headers["X-Somlab-Status"])


def call(client, output, inputs, **headers):
    """Ask for a callback as Dash's renderer does, by a part of its output's name."""
    spec = next(one for one in client.get("/_dash-dependencies").json if output in one["output"])
    outputs = [
        dict(zip(("id", "property"), one.rsplit(".", 1), strict=True)) for one in spec["output"].strip(".").split("...")
    ]
    body = {
        "output": spec["output"],
        "outputs": outputs if len(outputs) > 1 else outputs[0],
        "inputs": [one | {"value": inputs.get(one["id"])} for one in spec["inputs"]],
        "changedPropIds": [f"{one['id']}.{one['property']}" for one in spec["inputs"] if one["id"] in inputs],
    }
    return client.post("/_dash-update-component", json=body, headers=headers)


def test_an_upload_past_the_limit_is_refused_with_the_limit(study, monkeypatch):
    client = client_of(State().showing(study))
    monkeypatch.setattr(routes, "MOST_UPLOAD_BYTES", 10)
    answer = status(client.post("/api/upload?name=big.csv", data=b"a,b\n" * 10))
    assert "500 MB" in answer["notice"]["message"] and not answer["busy"]


def test_an_uploads_name_is_never_read_as_a_path(study, tmp_path):
    private = tmp_path / "private.csv"
    study.table.frame.write_csv(private)
    client = client_of(State())
    client.post("/api/upload", query_string={"name": str(private)}, data=b"")
    while client.get("/api/status").json:
        pass
    page = call(client, "shell-page", {}).text
    assert "did not open" in page and "Petal" not in page and tmp_path.name not in page


def test_a_click_on_the_page_of_an_earlier_study_is_dropped(study):
    client = client_of(State().showing(study))
    drawn = status(call(client, "shell-page", {}))["drawn"]
    click = {"map-cells": "0,1,2"}
    assert "3 cells" in call(client, "map-profile", click, **{"X-Somlab-Drawn": str(drawn)}).text
    assert call(client, "map-profile", click, **{"X-Somlab-Drawn": str(drawn - 1)}).status_code == 204


def test_what_the_page_is_sent_does_not_grow_with_the_rows():
    def sent(n_rows):
        rows = np.random.default_rng(0).normal(size=(n_rows, 3))
        client = client_of(State().showing(somlab.analyze(rows, k=3, shape=(6, 8))))
        steps = [("shell-page", {}), ("map-profile", {"map-cells": "0,1,2"}), ("map-rows", {"map-listed": ""})]
        return np.array([len(call(client, *step).data) for step in steps])

    few, many = sent(1_000), sent(30_000)
    assert few.min() > 1_000
    assert (many < 1.25 * few).all()


def test_rows_are_sorted_across_pages_and_keep_long_ids():
    frame = pl.DataFrame({"id": [2**62 + row for row in range(6)], "a.b": [0.5, None, 1e-7, 3.0, -1.0, 9.0]})
    listing = _Listing(frame, np.array([True] * 5 + [False]))
    pages = listing.block(0, 2, (1, True)) + listing.block(2, 9, (1, True))
    assert [row["c0"] for row in pages] == [str(2**62 + row) for row in (3, 0, 2, 4, 1)]
    assert float(pages[2]["c1"]) == 1e-7


def test_explore_returns_at_once_and_serves(study, capsys):
    with somlab.explore(study, port=0, browser=False) as server, urlopen(server.url) as response:
        assert b"<title>somlab</title>" in response.read()
    assert server.url in capsys.readouterr().out


def test_the_page_can_be_served_before_the_engine_is_imported():
    program = (
        "import sys; from somlab.dashboards.app import create_app; from somlab.dashboards.states import State;"
        "create_app(State()); print(sorted({'numba', 'sklearn', 'scipy'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout.strip() == "[]"


@pytest.mark.parametrize("content", [None, "name\nonly text\n"])
def test_the_command_ends_with_one_line_for_a_file_that_makes_no_map(tmp_path, content):
    path = tmp_path / "table.csv"
    if content:
        path.write_text(content)
    command = [sys.executable, "-c", "from somlab.cli import main; main()", "explore", path, "--no-browser", "--port=0"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith("somlab: ") and "Traceback" not in result.stderr
