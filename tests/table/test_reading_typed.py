"""Workbooks, Parquet, frames and arrays, and the limits."""

import gzip
import sys
from datetime import date, datetime, time
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from somlab import InputError, read_table
from somlab.table import limits

HEADER = ["id", "spend", "joined", "country"]
ROWS = [("00123", 1 / 3, date(2024, 1, 2), "NA"), ("00124", 2e-12, date(2024, 3, 4), "DE")]


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for position, row in enumerate(rows):
                sheet.write_row(position, 1, row)
    return path


def test_the_table_is_found_on_a_later_sheet_below_a_title(tmp_path):
    rows = [["Customers"], [], HEADER, ROWS[0], [], ROWS[1], ["Total", 1 / 3]]
    path = workbook(tmp_path / "a.xlsx", Empty=[], Notes=[["Made for the board"], ["By", "Sales"]], March=rows)
    for source in (path, path.read_bytes()):
        table = read_table(source)
        assert table.frame.columns == HEADER
        assert table.frame.rows() == [(code, pytest.approx(spend, rel=1e-14), *rest) for code, spend, *rest in ROWS]
        assert (table.reading.sheet, table.reading.header_row) == ("March", 3)
        assert all(word in " ".join(table.notes) for word in ("'Notes'", "Customers", "empty row", "Total"))


def test_a_sheet_is_chosen_by_name_position_or_known_columns(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Big=[["a", "b"], *[[1, 2]] * 30], Small=[HEADER, ROWS[0]])
    like = {"kinds": {"id": "id", "country": "category"}}
    assert read_table(path).reading.sheet == "Big"
    for options in ({"sheet": "small"}, {"sheet": 2}, {"like": like}):
        assert read_table(path, **options).frame["country"].to_list() == ["NA"]
    with pytest.raises(InputError, match="It has 'Big' and 'Small'"):
        read_table(path, sheet="April")


def test_true_numbers_among_text_keep_their_value(tmp_path):
    rows = [["x", "y"], [1.234, 1], ["2,5", 2], ["1.234", 3], [1.23456789012e-5, 4], ["7,25", 5], ["8,5", 6]]
    values = read_table(workbook(tmp_path / "a.xlsx", Data=rows)).frame["x"].to_list()
    assert values == [1.234, 2.5, 1234, 1.23456789012e-5, 7.25, 8.5]


def test_other_cells_of_a_workbook(tmp_path):
    rows = [["CustomerID", "member", "opens", "n", "empty"], [17850, True, time(8, 30), 3], [12, False, time(9), 4]]
    table = read_table(workbook(tmp_path / "a.xlsx", Data=rows))
    assert table.frame.row(0) == ("17850", "true", "08:30:00", 3, None)


def test_ods(tmp_path):
    pd.DataFrame(ROWS, columns=HEADER).to_excel(tmp_path / "a.ods", engine="odf", index=False, startrow=2)
    table = read_table(tmp_path / "a.ods")
    assert (table.frame.rows(), table.reading.format, table.reading.header_row) == (ROWS, "ODS", 3)


def test_a_parquet_folder_is_read_in_order(tmp_path):
    for part in (10, 2):
        (tmp_path / "month=3").mkdir(exist_ok=True)
        pl.DataFrame({"x": [part]}).write_parquet(tmp_path / "month=3" / f"part-{part}.parquet")
    (tmp_path / "_SUCCESS").touch()
    assert read_table(tmp_path).frame.rows() == [(2, 3), (10, 3)]
    assert read_table((tmp_path / "month=3" / "part-2.parquet").read_bytes()).frame.rows() == [(2,)]


def test_a_frame_is_typed_and_given_back_as_it_came():
    frame = pl.DataFrame(
        {
            "customer_id": [1, 2],
            "price": [Decimal("1.50"), None],
            "score": [float("nan"), float("inf")],
            "member": [True, None],
            "tier": pl.Series(["a", "b"], dtype=pl.Categorical),
            "tags": [["x"], []],
            "seen": pl.Series([datetime(2024, 1, 1, 9)] * 2).dt.replace_time_zone("Europe/Berlin"),
            "written": ["1,5", "2"],
        }
    )
    table = read_table(frame)
    assert table.frame.row(0) == ("1", 1.5, None, "true", "a", "['x']", datetime(2024, 1, 1, 8), 1.5)
    assert list(table.kinds.values()) == ["id", "number", "number", "category", "category", "text", "date", "number"]
    assert table.original.equals(frame)


def test_pandas_frames_need_no_pyarrow(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    frame = pd.DataFrame(
        {
            "n": pd.array([2**60 + 1, None], dtype="Int64"),
            "tier": pd.Categorical(["a", None]),
            "word": ["x", np.nan],
            "mixed": [1, "two"],
            "day": pd.to_datetime(["2024-01-02", None]),
            "zoned": pd.to_datetime(["2024-01-02 09:00", None]).tz_localize("Europe/Berlin"),
            "wait": pd.to_timedelta(["36h", None]),
            7: [1.5, np.nan],
        },
        index=pd.Index(["Ann", "Bob"], name="who"),
    )
    table = read_table(frame)
    assert table.frame.columns == ["who", "n", "tier", "word", "mixed", "day", "zoned", "wait", "7"]
    assert table.frame.rows() == [
        ("Ann", str(2**60 + 1), "a", "x", "1", date(2024, 1, 2), datetime(2024, 1, 2, 8), 1.5, 1.5),
        ("Bob", None, None, None, "two", None, None, None, None),
    ]


@pytest.mark.parametrize("convert", [np.asarray, np.asfortranarray, np.uint8, np.float16, np.ndarray.tolist])
def test_arrays(convert):
    values = np.arange(6).reshape(3, 2)
    table = read_table(convert(values))
    assert table.kinds == {"c1": "number", "c2": "number"}
    np.testing.assert_array_equal(table.frame.to_numpy(), values)


@pytest.mark.parametrize("source", [None, 5, np.zeros((2, 2, 2)), np.zeros((0, 2)), [[1], [2, 3]], pl.DataFrame()])
def test_what_is_no_table_is_refused(source):
    with pytest.raises(InputError):
        read_table(source)


def test_damaged_files_are_refused(tmp_path):
    pl.DataFrame({"x": range(99)}).write_parquet(tmp_path / "a.parquet")
    whole = [(tmp_path / "a.parquet").read_bytes(), workbook(tmp_path / "a.xlsx", A=[HEADER]).read_bytes()]
    for data in (*whole, gzip.compress(b"a,b\n" * 99), b"\xd0\xcf\x11\xe0" + bytes(999)):
        with pytest.raises(InputError, match=r"cannot be read|damaged"):
            read_table(data[: len(data) // 2])


def test_limits(tmp_path, monkeypatch):
    for wide in (np.zeros((1, 5001)), b"1," * 5000 + b"1\n"):
        with pytest.raises(InputError, match="5,001 columns, and the limit is 5,000"):
            read_table(wide)
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["x", 1, 2])
        sheet.write("XFD1048576", "stray")
    with pytest.raises(InputError, match="1,048,576 rows and 16,384 columns"):
        read_table(tmp_path / "far.xlsx")
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    for packed in (workbook(tmp_path / "a.xlsx", A=[HEADER, *ROWS]), gzip.compress(b"1,2\n" * 999)):
        with pytest.raises(InputError, match="unpacks to more than"):
            read_table(packed)


def test_a_format_in_a_far_cell_is_no_reason_to_refuse(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["x", 1, 2])
        sheet.write_blank("XFD1048576", None, book.add_format({"bold": True}))
    assert read_table(tmp_path / "far.xlsx").frame.rows() == [(1,), (2,)]
