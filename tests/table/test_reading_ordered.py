"""Ordered answers: the scales that are guessed, and orders that are given."""

import io
import json
import random
import zipfile

import pandas as pd
import polars as pl
import pytest

from somlab import InputError, analyze, read_table

SCALES = [
    "Strongly disagree|Disagree|Neither agree nor disagree|Agree|Strongly agree",
    "Disagree strongly|Disagree a little|Neutral|Agree a little|Agree strongly",
    "strongly_disagree|disagree|somewhat_disagree|somewhat_agree|agree|strongly_agree",
    "Very Inaccurate|Moderately Inaccurate|Slightly Inaccurate|Slightly Accurate|Moderately Accurate|Very Accurate",
    "Very dissatisfied|Dissatisfied|Satisfied|Very satisfied",
    "Extremely unlikely|Unlikely|Likely|Extremely likely",
    "Not at all important|Not very important|Somewhat important|Very important|Extremely important",
    "Not useful at all|Slightly useful|Very useful",
    "Not at all|A little|Moderately|Quite a bit|Extremely",
    "Definitely not|Probably not|Might or might not|Probably yes|Definitely yes",
    "Very difficult|Difficult|Easy|Very easy",
    "Much worse|Worse|About the same|Better|Much better",
    "Never|Rarely|Sometimes|Often|Very often|Always",
    "Never|Once a year|Every three months|Once a month|Once a week|More than once a week",
    "Less than once a month|Monthly|2-3 times a month|Weekly|Several times a week|Daily",
    "Terrible|Very poor|Poor|Fair|Good|Very good|Excellent",
    "Very low|Low|Medium|High|Very high",
    "XS|S|M|L|XL|XXL",
    "Small|Medium|Large|Extra large",
    "Primary|High school|Some college|Bachelor's degree|Masters|PhD",
    "Under 18|18-24|25-34|35 to 64|65+",
    "<$40K|$40K - $60K|$60K - $80K|80-120K|120K +",
    "Less than $9,999|$10,000 to $24,999|$25,000 or more",
    "None|Less than 6 months|6 months to 1 year|1-2 years|More than 2 years",
    "0|1|2|3+",
    "1 child|2 children|3 or more children",
    "(0, 10]|(10, 20]|(20, 100]",
    "1 - poor|2 - so-so|3 - good|4 - the best",
    "0 - Would not|1|2|3|10 - Would",
    "I hate it!-5|-4|-1|0|+1|+4|I love it!+5",
    "Low (1)|Medium (2)|High (3)",
]
UNORDERED = [
    "North|South|East",
    "Yes|No|Don't know",
    "Yes|No|No internet service",
    "1 - North|2 - South|3 - East",
    "Store 1|Store 2|Store 3",
    "A11|A12|A13",
    "L0|L1|L2",
    "A+|B+|O-|AB+",
    "1-0|2-1|0-3|1-2",
    "S|M|D|W",
    "Good|Poor|Closed",
    "Active|Inactive|Pending",
    "Basic|Graduation|Master|PhD",
    "iPhone 8 Plus|Galaxy 10|Pixel 7",
]


def answers(cells, **options):
    return read_table(pl.DataFrame({"q": cells}), **options)


@pytest.mark.parametrize("scale", SCALES)
def test_the_usual_scales_are_put_in_order(scale):
    order = scale.split("|")
    cells = random.Random(0).sample([*order, "Don't know"] * 5, 5 * len(order) + 5)
    table = answers(cells)
    assert (table.kinds, table.orders) == ({"q": "ordered"}, {"q": order})
    assert table.frame["q"].to_list() == [cell if cell in order else None for cell in cells]
    assert table.original["q"].to_list() == cells


@pytest.mark.parametrize("levels", UNORDERED)
def test_other_levels_stay_a_category(levels):
    assert answers(levels.split("|") * 9).kinds == {"q": "category"}


def test_a_slip_does_not_hide_a_scale():
    table = answers(["Low", "Medium", "High"] * 50 + ["Hihg"])
    assert (table.orders["q"], table.frame["q"][-1]) == (["Low", "Medium", "High"], None)
    assert table.remarks[0].cells == ("'Hihg'",)


def test_frames_bring_their_order():
    order = ["tin", "bronze", "gold"]
    cells = ["gold", None, "tin"]
    listed, graded = pl.Series("q", cells, pl.Enum(order)), pd.DataFrame({"q": pd.Categorical(cells, order, True)})
    assert read_table(listed).kinds == {"q": "category"}
    for table in (read_table(listed, kinds={"q": "ordered"}), read_table(graded)):
        assert (table.orders, table.frame["q"].to_list()) == ({"q": order}, cells)


def test_the_user_can_give_the_kind_or_the_order():
    assert answers([10, 2, 1], kinds={"q": "ordered"}).orders == {"q": ["1", "2", "10"]}
    assert answers(["C", "A", "B"], kinds={"q": "ordered"}).orders == {"q": ["A", "B", "C"]}
    cells, kinds = ["Gold", "Tin", "Wood", "Tin"], {"q": ["tin", "silver", "gold"]}
    for table in (answers(cells, kinds=kinds), read_table(answers(cells), kinds=kinds)):
        assert (table.frame["q"].to_list(), table.orders) == (["gold", "tin", None, "tin"], kinds)
        assert table.overrides == {"kinds": kinds}
    assert read_table(table, kinds={"q": ["Wood", "Gold"]}).frame["q"].to_list() == ["Gold", None, "Wood", None]
    plain = read_table(table, kinds={"q": "category"})
    assert (plain.frame["q"].to_list(), plain.orders) == (cells, {})
    for kind, message in [("ordered", "list them from low to high"), (["a", "A"], "once"), (["a", "b"], "has none")]:
        with pytest.raises(InputError, match=message):
            answers(cells, kinds={"q": kind})


def test_the_next_file_keeps_the_order():
    like = json.loads(json.dumps(answers(["Disagree", "Neutral", "Agree"]).conventions()))
    table = answers(["AGREE", "Strongly agree", "Blue", "n/a"], like=like)
    assert table.frame["q"].to_list() == ["Agree", "Agree", None, None]
    assert table.orders == like["orders"]


@pytest.mark.parametrize(
    ("common", "rare", "own", "secret"),
    [
        ("Under 18|18-24|25-34|35-64", "65+", "over 90, lives with Ann Quillfeather", "Quillfeather"),
        ("$20,000 to $39,999|$40,000 to $59,999|$60,000 to $79,999", "Less than $19,999", "173,512", "173,512"),
        ("2 - poor|3 - fair|4 - good", "1 - very poor", "5 - call Mrs Quillfeather", "Quillfeather"),
        ("Disagree|Somewhat agree|Agree", "Strongly agree", "Neither, ask Quillfeather", "Quillfeather"),
    ],
)
def test_a_scale_keeps_a_rare_answer_but_not_one_rows_own_words(common, rare, own, secret):
    cells = [*common.split("|") * 40, rare, own]
    study = analyze(pl.DataFrame({"q": cells, "x": [n % 7 for n in range(len(cells))]}), k=2)
    assert set(study.table.orders["q"]) == {*common.split("|"), rare}
    assert secret.encode() not in zipfile.ZipFile(io.BytesIO(study.model.to_bytes())).read("model.json")
