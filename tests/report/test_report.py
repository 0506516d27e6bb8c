import json
import re

import numpy as np
import polars as pl
import pytest

import somlab
from somlab.report.page import report_html
from tests.customers import make_customers

MARKUP = "</script><b>x</b> %{y} {{7*7}}"


@pytest.fixture(scope="module")
def study():
    frame = make_customers(400)[0].with_columns(customer_id="secret-" + pl.col("customer_id"))
    frame = frame.with_columns(frame["spend"].clone().scatter(7, 654_321), frame["age"].cast(str).scatter(9, "oddword"))
    study = somlab.analyze(frame.rename({"visits": MARKUP}), k=3, describe=["churn", "plan"])
    return study.rename("som", 0, MARKUP).with_cells("som", [study.cells[7]], "Alone")


def without_scripts(page):
    return page[: page.index("<script>")]


def figures_of(page):
    return {name: json.loads(text) for name, text in re.findall(r"(\w+): (\{\"data\".*?\}\}),(?=\w+: |\})", page)}


def test_the_summary_comes_first_and_then_every_part(study):
    text = without_scripts(report_html(study))
    parts = [
        "400 rows fall into 4 segments",
        "The segments",
        "The map",
        "against k-means",
        "How far to",
        "was prepared",
    ]
    assert sorted(parts, key=text.index) == parts
    assert text.count('<article class="segment"') == 4


def test_users_text_stays_text(study):
    page = report_html(study, include_rows=True)
    assert "<b>x</b>" not in page
    assert "&lt;/script&gt;&lt;b&gt;x&lt;/b&gt; %{y} {{7*7}}" in without_scripts(page)


def test_no_id_or_row_is_in_it_unless_asked(study):
    telltales = ["secret-", "654,321", "oddword"]
    assert [word in report_html(study) for word in telltales] == [False] * 3
    assert [word in report_html(study, include_rows=True) for word in telltales] == [True] * 3
    assert not any(word in json.dumps(study.summary()) for word in telltales)


def test_thin_cells_and_segments_have_no_figures(study):
    page, thin = report_html(study), np.flatnonzero((study.hits > 0) & (study.hits < 5))
    assert study.partition().sizes[3] < 5
    assert "Under 5 rows, so no figures are shown." in page
    figures = figures_of(page)
    traces = [*figures["planes"]["data"], *figures["disagreement"]["data"], figures["maps"]["data"][2]]
    of_cells = [trace["text"] for trace in traces if len(trace.get("text", ())) == len(study.hits)]
    assert len(of_cells) == 9
    assert {texts[cell] for texts in of_cells for cell in thin} == {"Under 5 rows"}


def test_a_lone_rows_value_is_not_in_a_shared_plane():
    rng = np.random.default_rng(0)
    frame = pl.DataFrame({"x": [*rng.normal(size=200), 500], "salary": [*rng.normal(50, 5, 200), 99.0]})
    study = somlab.analyze(frame, k=2, describe=["salary"], scaling="none", shape=(1, 40))
    assert study.plane("salary").values[study.cells[-1]] == pytest.approx(99, abs=1)
    assert np.nanmax(study.plane("salary", min_rows=5).values) < 70


def test_a_report_never_overwrites_its_table(tmp_path):
    make_customers(50)[0].write_csv(path := tmp_path / "customers.csv")
    with pytest.raises(somlab.InputError, match="is an input"):
        somlab.write_report(somlab.analyze(path, k=2), path)
