import numpy as np
import polars as pl
import pytest
from scipy.stats.contingency import association, crosstab

from somlab.table import read_table
from somlab.table.checks import check_table
from somlab.table.preparation import Preparation
from somlab.table.summary import summarize_columns
from somlab.table.transforms import count_absurd


def prepared(columns):
    table = read_table(pl.DataFrame(columns))
    return table, Preparation.fit(table)


def test_a_clean_table_has_no_findings():
    rng = np.random.default_rng(0)
    columns = {"age": rng.normal(40, 9, 900), "spend": rng.lognormal(3, 1.5, 900), "plan": rng.choice(list("abc"), 900)}
    assert check_table(*prepared(columns)) == []


def test_three_kinds_of_duplicates():
    columns = {"customer_id": ["K1", "K2", "K1", "K3", "K2", "K4"], "spend": [1.5, 2.5, 1.5, 2.5, 9.5, 7.5]}
    table = read_table(pl.DataFrame(columns))
    findings = check_table(table, Preparation.fit(table, id="customer_id"))
    assert [finding.examples for finding in findings] == ["See row 3.", "See row 4.", "See row 5."]


def test_near_copies_of_every_kind():
    rng = np.random.default_rng(0)
    spend, plan = rng.lognormal(size=1000), rng.integers(0, 4, 1000)
    tariff = np.where(rng.random(1000) < 0.03, 0, plan)
    school = rng.integers(0, 5, 1000)
    columns = {"spend": spend, "cents": spend * 100, "credit": -spend, "age": rng.normal(size=1000)}
    columns |= {"plan": np.array(list("abcd"))[plan], "tariff": np.array(list("wxyz"))[tariff]}
    columns |= {"school": np.array(list("pqrst"))[school], "years": 8 + 2 * school}
    findings = [finding for finding in check_table(*prepared(columns)) if finding.topic == "near-copies"]
    assert [finding.columns for finding in findings] == [
        ("spend", "cents", "credit"),
        ("plan", "tariff"),
        ("school", "years"),
    ]
    assert f"association {association(crosstab(plan, tariff).count):.2f}" in findings[1].message


def test_absurd_values_are_listed_with_their_rows():
    rng = np.random.default_rng(0)
    born, income = rng.integers(1940, 1997, 2000), rng.gamma(6, 9000, 2000).round()
    born[[9, 19]], income[99] = [1873, 1880], 876_543
    first, second = check_table(*prepared({"born": born, "income": income}))
    assert first.examples == "The rest run from 1940 to 1996, but rows 10 and 20 have 1873 and 1880."
    assert "row 100 has 876,543" in second.examples
    assert "876" not in second.message


@pytest.mark.parametrize("shape", ["normal", "uniform", "exponential", "lognormal", "poisson"])
def test_ordinary_tails_are_rarely_called_absurd(shape):
    draw = getattr(np.random.default_rng(0), shape)
    alarms = [any(count_absurd(np.sort(draw(size=n)).astype(float))) for n in (50, 300, 3000) for _ in range(100)]
    assert np.mean(alarms) < 0.05


def test_summaries_count_every_known_value_once():
    rng = np.random.default_rng(0)
    columns = {"age": pl.Series(np.arange(480) % 48 + 20), "spend": pl.Series(rng.lognormal(size=480)).scatter(0, None)}
    columns |= {"plan": ["a"] * 360 + ["b"] * 120, "member": [0, 0, 0, 1] * 120, "fee": [3] * 480}
    age, spend, plan, member, fee = summarize_columns(*prepared(columns))
    assert [size for _, size in age.bars] == [20] * 24
    assert age.values == "20 to 67, median 43.5"
    assert (sum(size for _, size in spend.bars), spend.gaps, spend.treatment) == (479, 1, "log, then z-score")
    assert (plan.values, member.values) == ("a 75% and b 25%", "0 in 75% and 1 in 25%")
    assert (fee.role, fee.influence, fee.bars) == ("ignored", None, [("3", 480)])
