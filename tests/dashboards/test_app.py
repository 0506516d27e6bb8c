import json
import mimetypes
import re
import subprocess
import sys
from urllib.request import urlopen

import numpy as np
import polars as pl
import pytest

import somlab
from somlab.dashboards import routes
from somlab.dashboards.app import create_app
from somlab.dashboards.learn import app as learn
from somlab.dashboards.rows import sorted_rows
from somlab.dashboards.states import State
from tests.dashboards.driving import Tab, state_of


@pytest.fixture(scope="module")
def study():
    return somlab.analyze(somlab.datasets.path("iris"), k=3, shape=(4, 5))


def test_an_upload_past_the_limit_is_refused_with_the_limit(study, monkeypatch):
    tab = Tab(State())
    monkeypatch.setattr(routes, "MOST_UPLOAD_BYTES", 10)
    tab.send("opening.open_upload", ("big.csv", b"a,b\n" * 10))
    assert "500 MB" in tab.answer["notices"][0]["message"] and not tab.answer["busy"]


def test_an_uploads_name_is_never_read_as_a_path(study, tmp_path):
    private = tmp_path / "private.csv"
    study.table.frame.write_csv(private)
    tab = Tab(State())
    tab.send("opening.open_upload", (str(private), b""))
    page = tab.settle()
    assert "did not open" in page and "Petal" not in page and tmp_path.name not in page


def test_what_the_page_is_sent_does_not_grow_with_the_rows_and_figures_are_sent_once():
    def sent(n_rows):
        rows = np.random.default_rng(0).normal(size=(n_rows, 3))
        tab = Tab(state_of(somlab.analyze(rows, k=3, shape=(6, 8))))
        first = json.dumps(tab.answer)
        selection = tab.send("pages.map.selecting.select_cells", value=[0, 1, 2])
        assert "3 cells" in selection and '"Graph"' in first and '"Graph"' not in selection
        return np.array([len(first), len(selection)])

    assert (sent(30_000) < 1.25 * sent(1_000)).all()


def test_rows_are_sorted_with_gaps_last():
    frame = pl.DataFrame({"a.b": [0.5, None, 1e-7, 3.0, -1.0, 9.0]})
    assert sorted_rows(frame, np.array([True] * 5 + [False]), 0, True).tolist() == [3, 0, 2, 4, 1]


@pytest.mark.parametrize("make_app", [lambda: create_app(State()), learn.create_app])
def test_scripts_are_served_as_scripts_whatever_the_system_calls_them(make_app):
    mimetypes.add_type("text/plain", ".js")
    client = make_app().server.test_client()
    scripts = re.findall(r'<script src="([^"]+)"', client.get("/").text)
    assert len(scripts) > 5 and {client.get(script).mimetype for script in scripts} == {"text/javascript"}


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
