"""Typing columns: numbers, dates, ids and levels, and reading one file like another."""

import json
from datetime import date, datetime

import numpy as np
import pytest

from somlab import InputError, read_table
from somlab.table import parse_number


def read(text, **options):
    return read_table(text.encode(), **options)


def column(cells, name="x", **options):
    """A table with these cells in its first column."""
    return read(f"{name}\trank\n" + "".join(f"{cell}\t{i % 3}\n" for i, cell in enumerate(cells)), **options)


@pytest.mark.parametrize(
    ("cell", "value"),
    {
        "1 234,50": 1234.5,
        "1\u202f234\xa0567": 1234567,
        "1.234,50": 1234.5,
        "1.234.567": 1234567,
        "$1,234.50": 1234.5,
        "1'234.50": 1234.5,
        "12,34,567.5": 1234567.5,
        "12 %": 0.12,
        "7,5%": 0.075,
        "(45.00)": -45,
        "($45.00)": -45,
        "$(45.00)": -45,
        "-$45": -45,
        "45,00-": -45,
        "−3,5 €": -3.5,
        "EUR 12.5": 12.5,
        "+5": 5,
        ".5": 0.5,
        "1,5E+03": 1500,
        "１２": 12,
        "0,123": 0.123,
    }.items(),
)
def test_numbers_as_people_write_them(cell, value):
    table = column([cell, cell, "n/a"])
    assert (table.kinds["x"], table.frame["x"].to_list()) == ("number", [value, value, None])


@pytest.mark.parametrize("marks", [",.", ".,", " ,"])
@pytest.mark.parametrize("style", ["{:.2f}", "{:,.2f}", "${:,.2f} ", "{:,.0f} €"])
def test_long_columns_are_read_as_format_wrote_them(style, marks):
    values = np.random.default_rng(0).normal(scale=1e6, size=3_000).round(0 if ".0f" in style else 2).tolist()
    cells = [style.format(value).translate(str.maketrans(",.", marks)) for value in values]
    assert column([*cells, "(45)", "soon"]).frame["x"].to_list() == [*values, -45, None]


@pytest.mark.parametrize("cell", ["1.2.3.4", "10-20", "(45", "1,23,4", "5+", "A12", "12:30", "12 34"])
def test_other_digits_are_not_numbers(cell):
    assert column([cell, cell]).frame["x"].to_list() == [cell, cell]


def test_a_doubtful_mark_is_settled_by_the_file_or_named():
    assert read("a;b\n12.345;1,5\n").frame["a"][0] == 12345
    assert read("a;b\n12.345;1.5\n").frame["a"][0] == 12.345
    assert read("a;b\n1.200;x\n30;y\n").frame["a"].to_list() == [1200, 30]
    assert read("a\tb\n635\t58.138\n1.006\t7.511\n426\t\n").frame.rows() == [(635, 58138), (1006, 7511), (426, None)]
    assert read("a\tb\n2\tx\n1.006\ty\n4\tz\n").frame["a"].to_list() == [2, 1.006, 4]
    assert read("a,b\n12.345,x\n").notes == []
    assert read("a;b\n1.200;$1.50\n30;$2.25\n").frame.rows() == [(1200, 1.5), (30, 2.25)]
    doubtful = read("a;b\n12.345;x\n")
    assert "'12.345'" in doubtful.notes[0]
    assert read("a;b\n12.345;x\n", decimal="point").frame["a"][0] == 12.345


@pytest.mark.parametrize(("late", "value"), [("2.75", 2.75), ("2,75", 2.75), ("1e400", None), ("soon", None)])
def test_a_late_cell_changes_nothing_above_it(late, value):
    whole = list(range(25_000))
    assert column([*whole, late]).frame["x"].to_list() == [*whole, value]


def test_stray_words_are_listed_and_kept_for_the_export():
    cells = ["1.50", "about 5", "3", "", "inf", *map(str, range(10, 40))]
    table = column(cells)
    assert table.frame["x"].head(5).to_list() == [1.5, None, 3, None, None]
    assert table.notes == ["x: 2 cells are not numbers, and count as gaps: 'about 5' (row 2) and 'inf' (row 5)."]
    assert table.original["x"].fill_null("").to_list() == cells


@pytest.mark.parametrize(
    "pattern",
    ["%Y-%m-%d", "%d.%m.%y", "%d/%m/%Y", "%m/%d/%Y", "%m-%d-%y", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y", "%d-%b-%y"],
)
def test_dates_are_read_as_strftime_wrote_them(pattern):
    days = (np.datetime64("1950-01-01") + np.random.default_rng(0).integers(27_000, size=60)).tolist()
    table = column([day.strftime(pattern) for day in days])
    assert (table.frame["x"].to_list(), table.notes) == (days, [])


@pytest.mark.parametrize(
    ("cell", "value"),
    {
        "2024-01-31T08:05:09.25": datetime(2024, 1, 31, 8, 5, 9, 250_000),
        "2024-01-31 00:00:00": date(2024, 1, 31),
        "1/31/2024 12:05 AM": datetime(2024, 1, 31, 0, 5),
        "31.01.2024 8:05:00 pm": datetime(2024, 1, 31, 20, 5),
        "2024-01-31T08:05:00+02:00": datetime(2024, 1, 31, 6, 5),
        "2024-01-31T08:05:00Z": datetime(2024, 1, 31, 8, 5),
        "Wed, 31st January 2024": date(2024, 1, 31),
        "3. März 2024": date(2024, 3, 3),
        "2024-03": date(2024, 3, 1),
        "Mar 2024": date(2024, 3, 1),
        "20240131": date(2024, 1, 31),
        "45322": date(2024, 1, 31),
    }.items(),
)
def test_other_ways_to_write_a_date(cell, value):
    assert column([cell], "order date").frame["order date"][0] == value


def test_a_column_has_one_date_order():
    table = column(["01/02/2024", "13/02/2024", "14/02/2024", "15/02/2024", "02/16/2024"])
    assert (table.frame["x"][0], table.frame["x"][4]) == (date(2024, 2, 1), None)
    assert "'02/16/2024' (row 5)" in table.notes[0]
    assert read("a,b\n01/02/2024,13/02/2024\n").frame["a"][0] == date(2024, 2, 1)
    assert column([f"24-01-{day}" for day in range(10, 30)]).frame["x"][0] == date(2024, 1, 10)


def test_a_date_order_that_cannot_be_told_is_named():
    table = column(["01.02.24", "03.04.24"])
    assert table.frame["x"][0] == date(2024, 2, 1)
    assert "'01.02.24'" in table.notes[0]
    assert table.original["x"][0] == "01.02.24"
    assert column(["01.02.24"], date_order="mdy").frame["x"][0] == date(2024, 1, 2)


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("x", ["00123", "00456", "12345"], "id"),
        ("x", ["1234567890123456789", "1234567890123456788"], "id"),
        ("x", ["98765432109876543210987", "98765432109876543210988"], "id"),
        ("x", [f"{n:05}" for n in range(14_000, 9_990, -1)], "id"),
        ("CustomerID", ["7", "7", "7", "8"], "id"),
        ("zip", [str(n) for n in range(10_000, 10_300)], "id"),
        ("email", [f"a{n}@example.org" for n in range(30)], "id"),
        ("country", ["NA", "DE", "NA", "None"], "category"),
        ("store_id", ["1", "2"] * 9, "category"),
        ("month", ["01", "02", "11"] * 9, "category"),
        ("children", ["0", "1", "2", "3+", "1", "0", "2", "1"] * 4, "ordered"),
        ("remark", [f"called about order {n}" for n in range(300)], "text"),
    ],
)
def test_codes_and_words_stay_as_typed(name, cells, kind):
    table = column(cells, name)
    assert (table.kinds[name], table.frame[name].to_list(), table.original[name].to_list()) == (kind, cells, cells)


@pytest.mark.parametrize("name", ["paid", "number of visits", "visit_number", "days since", "n_codes", "zip count"])
def test_amounts_are_not_taken_for_codes(name):
    assert column([1, 5, 2, 45_000, 5], name).kinds[name] == "number"


def test_spellings_of_a_level_are_merged():
    cells = ["Gold", "gold ", "GOLD", "Silver", "Gold", "Cafe\u0301", "Café"]
    table = column(cells)
    assert table.frame["x"].to_list() == ["Gold", "Gold", "Gold", "Silver", "Gold", "Café", "Café"]
    assert "'gold ' as 'Gold'" in table.notes[0]
    assert table.original["x"].to_list() == cells


def test_kinds_can_be_forced_on_a_file_or_a_table():
    text, kinds = "padded,region\n007,1\n010,2\n", {"padded": "number", "region": "category"}
    for table in (read(text, kinds=kinds), read_table(read(text), kinds=kinds)):
        assert (table.kinds, table.frame.rows(), table.overrides) == (kinds, [(7, "1"), (10, "2")], {"kinds": kinds})
    assert read_table(table) is table
    assert read_table(column(["1", "2", "3", "many"]), kinds={"x": "category"}).frame["x"][3] == "many"


@pytest.fixture(scope="module")
def march():
    text = "Client Ref;spend;joined;branch;remark\n00123;1.234,50;13/01/2024;A1;fine\n00124;7,25;14/01/2024;7;good\n"
    return json.loads(json.dumps(read(text).conventions()))


@pytest.mark.parametrize(
    ("text", "spend", "joined"),
    [
        ("Client Ref;spend;joined;branch;remark\n12345;12.345;01/02/2024;7;\n", 12345, date(2024, 2, 1)),
        ("Client Ref,spend,joined,branch,remark\n12345,12.345,01/22/2024,7,\n", 12.345, date(2024, 1, 22)),
        ("April\n\nCLIENT_REF;Spend;joined;branch;remark\n12345;12.5;45323;7;\n", 12.5, date(2024, 2, 1)),
        ("Client Ref;spend;joined;branch;remark\n12345;;;7;\n", None, None),
    ],
)
def test_one_row_reads_like_the_training_table_unless_it_says_otherwise(march, text, spend, joined):
    table = read(text, like=march)
    assert table.kinds == march["kinds"]
    assert table.frame.rows() == [("12345", spend, joined, "7", None)]


def test_a_known_number_column_that_holds_only_words_is_refused(march):
    with pytest.raises(InputError, match="spend should hold numbers"):
        read("spend;branch\n" + "high;7\n" * 9, like=march)


def test_a_typed_number():
    typed = {"100,000": 1e5, " 1 234,5": 1234.5, "1.234": 1.234, "-2,5": -2.5, "$40K": 4e4, "12%": 0.12, "1e3": 1e3}
    assert {text: parse_number(text) for text in typed} == typed
    assert parse_number("100.000", decimal=",") == 1e5
    for text in ("", "many", "1,2,3", "inf"):
        with pytest.raises(InputError, match="is not a number"):
            parse_number(text)


def test_a_date_of_zeros_is_a_gap():
    table = column(["0000-00-00", "2024-01-31", "0000-00-00 00:00:00"])
    assert (table.frame["x"].to_list(), table.notes) == ([None, date(2024, 1, 31), None], [])
