"""Exports that hide rows or disguise values. Each has its right reading, or a refusal that names the cause."""

import csv
import gzip
import io
import json
import struct
import zipfile
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from somlab import InputError, read_table
from somlab.notes import Importance
from somlab.table import limits
from somlab.table.blocks import ParquetBlocks
from somlab.table.reading.levels import level_keys


def read(text, **options):
    return read_table(text.encode(), **options)


def column(cells, name="x", **options):
    return read_table(pl.DataFrame({name: cells}), **options)


def guesses(table):
    return [note.topic for note in table.remarks if note.importance >= Importance.GUESS]


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize("seed", range(6))
def test_a_subtotal_must_add_up(seed):
    rng = np.random.default_rng(seed)
    rows, lines = [], ["shop,rating,spend,visits"]
    for region in range(4):
        group = [(f"S{region}{i}", rng.choice(["Good", "Average"]), *rng.integers(1, [900, 4])) for i in range(6)]
        rows += group
        lines += [",".join(map(str, row)) for row in group]
        lines += [f"R{region} Total,,{sum(row[2] for row in group)},"] * (seed % 2)
    lines += [f"Total,,{sum(row[2] for row in rows)},{sum(row[3] for row in rows)}"] * (seed % 3 > 0)
    assert read("\n".join(lines)).frame.rows() == rows


@pytest.mark.parametrize("seed", range(6))
def test_a_brand_called_total_is_data(seed):
    rng = np.random.default_rng(seed)
    brands = ["Shell", "Total"] * 20 if seed < 2 else rng.choice(["Shell", "Total"], 40)
    lines = [f"{brand},1,{rng.integers(1, 4)},{rng.integers(20, 90)}" for brand in brands]
    assert len(read("\n".join(["brand,visits,cards,litres", *lines]))) == 40


@pytest.mark.parametrize(
    ("cell", "value"),
    [(r'"a 24\" screen"', 'a 24" screen'), (r'"say \"a, b\" now"', 'say "a, b" now'), ('"', '"'), ('"C:\\"', "C:\\")],
)
@pytest.mark.parametrize("n_above", [0, 600])
def test_quotation_marks_swallow_no_rows(cell, value, n_above):
    table = read("n,item,spend\n" + "0,nut,5\n" * n_above + f"1,{cell},10\n2,bolt,20\n3,{cell},30\n4,nut,40\n")
    assert table.frame.tail(4).rows() == [(1, value, 10), (2, "bolt", 20), (3, value, 30), (4, "nut", 40)]


@pytest.mark.parametrize("seed", range(8))
def test_inch_marks_are_read_as_the_csv_module_reads_them_and_by_the_quick_parser(seed, monkeypatch):
    monkeypatch.delattr("somlab.table.reading.delimited.mend")
    cells = ['24" screen', "nut", '"a, b"', '"say ""hi"""', '"two\nlines"', '2"x4"', '5"']
    rows = np.random.default_rng(seed).choice(cells, (60, 2))
    text = "n,item,spend,part\n" + "".join(f"{n},{a},{n % 7},{b}\r\n" for n, (a, b) in enumerate(rows))
    assert read(text).frame.cast(pl.String).rows() == list(map(tuple, csv.reader(io.StringIO(text))))[1:]


def test_an_unclosed_quotation_mark_is_refused_before_the_file_is_parsed(monkeypatch):
    monkeypatch.delattr(pl, "read_csv")
    with pytest.raises(InputError, match="Line 602 opens a quotation mark"):
        read("n,item\n" + "0,nut\n" * 600 + '1,"bolt\n2,nut\n')


def test_a_cell_may_still_span_lines():
    rows = [(1, "12 High St,\nLeeds, UK", 10), (2, "a\n\nb", 20), (3, "York", 30)]
    file = io.StringIO()
    csv.writer(file).writerows([("n", "address", "spend"), *rows])
    assert read(file.getvalue()).frame.rows() == rows


@pytest.mark.parametrize(
    "text",
    [
        'StartDate,Q1\nStart Date,How old are you?\n"{""ImportId"":""a""}","{""ImportId"":""b""}"\n5,31\n6,42\n7,19\n',
        "StartDate,Q1\n,Open-Ended Response\n5,31\n6,42\n7,19\n",
        "StartDate,Q1\n,-\n5,31\n6,42\n7,19\n",
        "StartDate,Q1\ntime,weight\n5 days,31 kg\n6 days,42 kg\n7 days,19 kg\n",
        " StartDate | Q1\n-----------+----\n   5 | 31\n   6 | 42\n   7 | 19\n(3 rows)\n",
        "| StartDate | Q1 |\n|---|--:|\n| 5 | 31 |\n| 6 | 42 |\n| 7 | 19 |\n",
        "+---+---+\n| StartDate | Q1 |\n+---+---+\n| 5 | 31 |\n| 6 | 42 |\n| 7 | 19 |\n+---+---+\n",
    ],
)
def test_further_lines_of_a_header_are_no_rows(text):
    assert read(text).frame.to_dict(as_series=False) == {"StartDate": [5, 6, 7], "Q1": [31, 42, 19]}


@pytest.mark.parametrize("separator", ["§", "\x01", "~"])
def test_any_character_can_separate(separator):
    assert read("a_b\n1,5_x\n2_y\n".replace("_", separator), separator=separator).frame.rows() == [(1.5, "x"), (2, "y")]


def test_the_encoding_is_named_and_kept():
    first = read_table("Ilość,Miasto\n1,Łódź\n2,Gdańsk\n".encode("cp1250"))
    assert (first.reading.encoding, guesses(first)) == ("cp1250", ["encoding"])
    assert "'Łódź'" in first.notes[0]
    like = first.conventions() | {"kinds": {}}
    for encoding in ("cp1250", "utf-8"):
        assert read_table("n,town\n1,Pańsk\n".encode(encoding), like=like).frame["town"][0] == "Pańsk"


@pytest.mark.parametrize("layout", ["{0},{1}", "{1};{0}", '"{1}"\t"{0}"', "{0}|{1}|North"])
@pytest.mark.parametrize("n_rows", [2, 300])
def test_pounds_from_a_british_spreadsheet(layout, n_rows):
    amounts = [5.5 + 1.25 * row for row in range(n_rows)]
    lines = [layout.format("id", "Price"), *(layout.format(n, f"£{amount:.2f}") for n, amount in enumerate(amounts))]
    table = read_table("\r\n".join(lines).encode("cp1252"))
    assert (table.frame["Price"].to_list(), table.units) == (amounts, {"Price": "£"})


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["950", "103K", "1.2M", "2.5bn"], [950, 103_000, 1_200_000, 2_500_000_000], None),
        (["€1,2M", "€40 k", "€0"], [1_200_000, 40_000, 0], "€"),
        (["£1.5m", "£2m", "£500k"], [1_500_000, 2_000_000, 500_000], "£"),
        (["586 Tage", "1 Tag", "0", "12 Tage"], [586, 1, 0, 12], "Tage"),
        (["1,200.5 pts.", "-3 pts.", "n/a"], [1200.5, -3, None], "pts."),
    ],
)
def test_numbers_with_a_size_or_a_word(cells, values, unit):
    table = column(cells)
    assert (table.frame["x"].to_list(), table.units.get("x")) == (values, unit)
    assert table.original["x"].to_list() == cells
    for cell, value in zip(cells, values, strict=True):
        assert column([cell], like=table.conventions()).frame["x"][0] == value


@pytest.mark.parametrize(
    "cells",
    ["3M|6M|12M", "12A|12B|14K", "5k|800m|10k", "3 Tage|2 Monate|5 Tage", "1 Monat|9 Tage|5 Tage", "5|2 million|7"],
)
def test_other_letters_make_no_numbers(cells):
    assert column(cells.split("|") * 9).kinds["x"] != "number"


def test_a_slip_among_numbers_with_a_word_is_a_stray_cell():
    table = column([*(f"{n} Tage" for n in range(2, 40)), "etwa 5 Tage"])
    assert table.frame["x"].to_list() == [*range(2, 40), None]
    assert [note.topic for note in table.remarks] == ["stray cells"]


def test_years_with_a_mark_between_their_thousands():
    first = read("born,height\n1.970,1.82\n1.985,1.6\n2.001,1.75\n")
    assert first.frame.rows() == [(1970, 1.82), (1985, 1.6), (2001, 1.75)]
    assert read("born,height\n1.999,1.955\n", like=first.conventions()).frame.rows() == [(1999, 1.955)]
    assert read("x,y\n1.959,a\n1.999,b\n2.019,c\n").frame["x"][0] == 1.959
    text = "x,y\n1.970,a\n1.985,b\n2.001,c\n"
    for source in (text.encode(), read(text)):
        assert read_table(source, like=read(text, decimal=".").conventions()).frame["x"][0] == 1.97


def test_one_measure_is_a_unit_and_several_are_no_numbers():
    table = column(["1.5 m", "2 m", "1,200 m"])
    assert (table.frame["x"].to_list(), table.units) == ([1.5, 2, 1200], {"x": "m"})
    assert column(["500 MB", "2 GB"] * 3).kinds == {"x": "category"}


def test_numbers_among_other_answers():
    assert column(["1", "Don't know", "5", "Don't know", "n/a"]).frame["x"].to_list() == [1, None, 5, None, None]
    assert column(["12%", "15", "0.2", "0"]).frame["x"].to_list() == [0.12, 0.15, 0.2, 0]


def test_lists_of_choices_are_no_decimals():
    assert column(["1,3", "2", "2,4", "3,5", "4"] * 4).kinds["x"] == "category"
    assert column(["1,2,4", "2", "3,1"]).kinds["x"] == "category"
    for cells in (["1,5", "2", "2,5", "3,5", "4,5"], ["1,3", "2", "2,1", "3,5"], ["1,25", "2", "2,75", "3,5"]):
        assert column(cells * 4).kinds["x"] == "number"


def test_births_lie_in_the_past():
    years = list(range(1936, 2006, 3))
    table = column([f"21/03/{year % 100:02}" for year in years])
    assert (table.frame["x"].dt.year().to_list(), guesses(table)) == (years, ["dates"])
    assert column(["21/03/38"], "born").frame["born"][0].year == 1938
    assert column(["21/03/24", "21/03/38"], "expires").frame["expires"][1].year == 2038


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["75 days", "1 day", "1,200 days", "2 weeks"], [75, 1, 1200, 14], "days"),
        (["3 days 12:00:00", "0 days 06:00:00", "-1 days +18:00:00"], [3.5, 0.25, -0.25], "days"),
        (["0:01:30", "1:00:00", "25:30:00"], [1.5, 60, 1530], "minutes"),
        (["1h 30min", "45 min", "2 min 30 sec"], [90, 45, 2.5], "minutes"),
    ],
)
def test_lengths_of_time_are_numbers(cells, values, unit):
    table = column(cells)
    assert (table.frame["x"].to_list(), table.units) == (pytest.approx(values), {"x": unit})
    later = column(["1 week"], like=table.conventions())
    assert later.frame["x"][0] == (7 if unit == "days" else 7 * 24 * 60)


@pytest.mark.parametrize("is_mac", [False, True])
def test_days_and_lengths_of_time_in_a_workbook(is_mac):
    file, days = io.BytesIO(), [date(2021, 6, day) for day in (1, 2, 3)]
    with xlsxwriter.Workbook(file, {"date_1904": is_mac}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["order date", "seen", "call"])
        for row, (day, minutes) in enumerate(zip(days, (2, 95, 1530), strict=True), 1):
            sheet.write_datetime(row, 0, day)
            sheet.write_datetime(row, 1, day, book.add_format({"num_format": "yyyy-mm-dd"}))
            sheet.write_number(
                row, 2, timedelta(minutes=minutes) / timedelta(1), book.add_format({"num_format": "[h]:mm"})
            )
    assert read_table(file.getvalue()).frame.rows() == list(zip(days, days, (2, 95, 1530), strict=True))


@pytest.mark.parametrize(
    ("name", "rest", "odd", "is_placeholder"),
    [
        ("days", range(30), 999, True),
        ("answer", range(1, 6), 99, True),
        ("answer", range(1, 6), -9, True),
        ("days", range(0, 300, 7), -1, True),
        ("income", range(20_000, 90_000, 999), 999_999, True),
        ("employed", range(-17_000, 0, 41), 365_243, True),
        ("level", [*range(40)] * 9, 65_535, True),
        ("seats", range(1, 90), 5000, False),
        ("Beitrag", range(5, 200, 5), 12_995, False),
        ("town size", [*range(20_000, 400_000, 20_011)] * 8, 8_305_218, False),
        ("built", range(1950, 2020), 0, False),
        ("age", range(18, 96), 99, False),
        ("mood", range(2), -1, False),
        ("change", range(-20, 20), -1, False),
        ("plan", [10, 25], 99, False),
        ("price", range(5, 200, 5), 999, False),
        ("Preis", [n + 0.99 for n in range(4, 40, 3)], 99.99, False),
    ],
)
def test_placeholders_are_gaps(name, rest, odd, is_placeholder):
    cells = [*rest, *[odd] * 9]
    table = column(cells, name)
    assert table.frame[name].to_list() == [*rest, *[None if is_placeholder else odd] * 9]
    assert guesses(table) == ["placeholders"] * is_placeholder
    assert table.original[name].to_list() == cells
    like = json.loads(json.dumps(table.conventions()))
    for later in (column([odd], name, like=like), read_table(column([odd], name), like=like)):
        assert later.frame[name].null_count() == is_placeholder
    for kept in (column(cells, name, kinds={name: "number"}), read_table(table, kinds={name: "number"})):
        assert kept.frame[name].to_list() == cells


@pytest.mark.parametrize("codes", [[98, 99], [77, 88, 99], [997, 998, 999], [-9, -8]])
def test_a_survey_has_several_placeholders(codes):
    assert column([1, 2, 3, 4, 5, *codes] * 4).placeholders == {"x": codes}
    assert column([*range(100)] * 4).placeholders == {}


@pytest.mark.parametrize(("above", "below"), [("", "Razem,190,40"), ("", "合計,190,"), ("Total,190,2", "")])
def test_a_total_is_known_by_its_sum_in_any_language_and_at_either_end(above, below):
    rows = [(f"c{n}", n, 2) for n in range(20)]
    table = read("\n".join(["who,spend,visits", above, *(",".join(map(str, row)) for row in rows), below]))
    assert table.frame.rows() == rows
    assert "a row of totals" in table.notes[0]


def test_a_last_row_that_is_the_sum_by_chance_is_data():
    assert len(read("who,claims\n" + "".join(f"c{n},{int(n in (3, 29))}\n" for n in range(30)))) == 30


@pytest.mark.parametrize("label", ["R{} Ergebnis", "小計"])
def test_subtotals_in_other_languages(label):
    groups = ["".join(f"R{g},{g + n}\n" for n in range(1, 6)) + f"{label.format(g)},{15 + 5 * g}\n" for g in range(4)]
    assert len(read("region,spend\n" + "".join(groups))) == 20


def test_a_row_of_questions_is_no_answer():
    assert read("Q1,Q2\nDo you cook?,Where do you shop?\nyes,market\nno,web\n").frame["Q1"].to_list() == ["yes", "no"]


@pytest.mark.parametrize("separator", " \t|")
def test_whole_lines_in_quotation_marks(separator):
    assert read('"a_b"\n"1_x"\n"2_y"\n"3_y"\n'.replace("_", separator)).frame.rows() == [(1, "x"), (2, "y"), (3, "y")]


@pytest.mark.parametrize("cells", [["1.970", "1.985", "2.001"], ["1.200", "30", "45"], ['"3,1"', "2", '"1,10"']])
def test_a_column_that_goes_against_the_files_mark_is_named(cells):
    text = "x,income\n" + "".join(f'{cell},"$84,835.00"\n' for cell in cells)
    assert guesses(read(text)) == ["decimal mark"]
    settled = read(text, decimal="comma")
    assert (guesses(settled), settled.frame["income"][0]) == ([], 84_835)
    assert settled.frame["x"][0] in (1970, 1200, 3.1)


def test_a_model_of_version_1_gets_the_values_that_it_learned():
    like = {"kinds": {"share": "number", "born": "date", "code": "category"}, "decimal": ".", "date_order": "dmy"}
    numbers = like | {"kinds": {"x": "number", "y": "number"}}
    data = b"x,y\n1.970,5\n1.985,2K\n2.001,7\n"
    for source in (data, read_table(data)):
        assert read_table(source, like=numbers).frame.row(1) == (1.985, None)
    rows = read("share,born,code\n12%,21/03/38,01\n15,21/03/60,1\n", like=like).frame.rows()
    assert rows == [(0.12, date(2038, 3, 21), "01"), (15, date(1960, 3, 21), "1")]


def test_a_level_or_a_flag_that_was_saved_again_is_the_same():
    assert set(level_keys(["01", "1", "1.0", "TRUE"])) == {"1"}
    assert len(set(level_keys(["10", "1", "0", "1.05", "A01", "A1"]))) == 6
    assert column(["TRUE", "FALSE"], like=column([0, 1]).conventions()).frame["x"].to_list() == [1, 0]


@pytest.mark.parametrize(
    ("text", "rows", "roles"),
    [
        (
            "% a, b\n" * 150 + "@RELATION r\n@attribute 'n' real\n@attribute home {'a, b',c}\n@data\n"
            "1.250, 'a, b'\n% aside\n?,c\n",
            [(1.25, "a, b"), (None, "c")],
            {},
        ),
        ("# made up\n%2\n%2\n%9\t1\n%n\thome\n1\t0.5\n2\tNaN\n", [("1", 0.5), ("2", None)], {"n": "id"}),
        ("n\thome\nc\td\n\tclass\n1.5\t7\n?\t8\n", [(1.5, "7"), (None, "8")], {"home": "describe"}),
    ],
    ids=["ARFF", "LRN", "Orange"],
)
def test_formats_that_declare_their_columns(text, rows, roles):
    table = read(text)
    assert (table.frame.columns, table.frame.rows(), table.declared_roles) == (["n", "home"], rows, roles)
    with pytest.raises(InputError, match="has 3 fields, and the file declares 2"):
        read(text + "1\t2\t3\n")


def test_the_options_of_sompak_are_no_labels():
    table = read("2\n1 2 owl weight=2\n3 4 fixed=0,1 barn owl\n")
    assert table.frame.rows() == [(1, 2, "owl", 2, None), (3, 4, "barn owl", 1, "0,1")]


def test_hive_keys_are_read_as_typed_and_only_below_the_folder(tmp_path):
    root = tmp_path / "year=2024"
    for x, key in enumerate(["007", "010", "__HIVE_DEFAULT_PARTITION__"]):
        (root / f"shop={key}" / "town=New%20York").mkdir(parents=True)
        pl.DataFrame({"x": [x]}).write_parquet(root / f"shop={key}" / "town=New%20York" / "a.parquet")
    rows = [(0, "007", "New York"), (1, "010", "New York"), (2, None, "New York")]
    assert read_table(root).frame.rows() == ParquetBlocks.open(root).sample().frame.rows() == rows
    (root / "_delta_log").mkdir()
    for folder in (tmp_path, root, root / "shop=007"):
        with pytest.raises(InputError, match="Delta Lake"):
            read_table(folder)


def test_the_sample_of_blocks_keeps_the_overrides(tmp_path):
    pl.DataFrame({"x": ["1.200"], "day": ["01/02/2024"]}).write_parquet(tmp_path / "a.parquet")
    blocks = ParquetBlocks.open(tmp_path / "a.parquet")
    like = blocks.sample(decimal=",", date_order="dmy").conventions()
    assert read_table(blocks.spans[0].read(), like=like).frame.rows() == [(1200, date(2024, 2, 1))]


def test_a_long_line_is_refused_in_any_wrapping():
    data = b"a,b\n" * 200 + b"1," * limits.MAX_LINE_BYTES
    for source in (data, gzip.compress(data, 1), zipped({"a.csv": data})):
        with pytest.raises(InputError, match="line past the limit of 2 MB"):
            read_table(source)


@pytest.mark.parametrize(
    "members",
    [
        {"xl/worksheets/sheet1.xml": '<dimension ref="A1:B2"/><c t="n" r="AX1000000"><v>1</v></c>'},
        {"xl/worksheets/sheet1.bin": struct.pack("<BBI", 0, 4, 999_999) + struct.pack("<BBI8x", 2, 12, 49)},
        {
            "content.xml": '<table:table><table:table-row table:number-rows-repeated="1000000">'
            '<table:table-cell table:number-columns-repeated="50" office:value-type="float"/>'
            "</table:table-row></table:table>"
        },
    ],
    ids=["xlsx", "xlsb", "ods"],
)
def test_a_far_cell_is_refused_before_the_sheet_is_parsed(members):
    with pytest.raises(InputError, match="1,000,000 rows and 50 columns"):
        read_table(zipped(members))
