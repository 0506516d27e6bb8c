import csv
import io
from datetime import date, datetime

import openpyxl
import polars as pl
import pytest

from somlab import InputError, read_table
from somlab.table import export
from somlab.table.export import FORMATS, table_bytes, write_blocks, write_table

TYPED = (
    "id,spend,tier,joined,seen,country\n"
    "00123,1.5,Gold,2024-01-31,2024-01-31 08:05:09,NA\n"
    "1234567890123456789,soon,gold ,,2024-02-01 00:00:00,Türkiye\n"
    '00007,-3,"=a,""b",2023-12-01,,\n'
    "00008,4,Gold,2023-12-02,,NA\n"
)
RISKY = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "\t=1", "{=1+1}", "<r>x</r>", "http://example.org"]


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_reads_as_the_input_did(tmp_path, format):
    table = read_table(TYPED.encode())
    write_table(table.original, tmp_path / f"whole.{format}")
    write_blocks(table.original.iter_slices(1), tmp_path / f"blocks.{format}")
    assert len(list(tmp_path.iterdir())) == 2
    for source in (*tmp_path.iterdir(), table_bytes(table.original, format)):
        assert read_table(source).frame.equals(table.frame)


def test_csv_gives_back_what_was_typed():
    written = table_bytes(read_table(TYPED.encode()).original, "csv")
    assert written.decode("utf-8-sig") == TYPED.replace('"=a', "\"'=a")


def test_csv_text_is_never_a_formula():
    frame = pl.DataFrame({"=name": [*RISKY, "-5", "+4912345", "-$5.00"], "n": -1})
    header, *rows = csv.reader(io.StringIO(table_bytes(frame, "csv").decode()))
    assert header == ["'=name", "n"]
    assert [row[0] for row in rows] == ["'" + text for text in RISKY[:5]] + RISKY[5:] + ["-5", "+4912345", "-$5.00"]
    assert {row[1] for row in rows} == {"-1"}


def test_excel_text_is_never_a_formula_or_a_link():
    sheet = openpyxl.load_workbook(io.BytesIO(table_bytes(pl.DataFrame({"=name": RISKY}), "xlsx"))).active
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet["A"]] == [
        (text, "s", None) for text in ["=name", *RISKY]
    ]


def test_excel_gets_as_text_what_it_cannot_hold():
    values = {"n": 7, "x": float("nan"), "day": date(2024, 1, 2), "long": 2**60 + 1, "old": date(1850, 1, 2)}
    sheet = openpyxl.load_workbook(io.BytesIO(table_bytes(pl.DataFrame([values]), "xlsx"))).active
    assert [cell.value for cell in sheet[2]] == [7, None, datetime(2024, 1, 2), str(2**60 + 1), "1850-01-02"]


def test_excel_refuses_what_it_would_cut_off(tmp_path):
    for frame in (pl.DataFrame({"n": range(export.EXCEL_ROWS + 1)}), pl.DataFrame({"t": ["x" * 40_000]})):
        with pytest.raises(InputError, match=r"Write it as \.csv"):
            write_table(frame, tmp_path / "a.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("format", FORMATS)
def test_a_failed_export_leaves_the_earlier_one_whole(tmp_path, format):
    def blocks():
        yield from [pl.DataFrame({"n": [1]})] * 3
        raise RuntimeError("halfway")

    path = tmp_path / f"a.{format}"
    path.write_text("earlier")
    with pytest.raises(RuntimeError, match="halfway"):
        write_blocks(blocks(), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_no_input_is_overwritten(tmp_path):
    source, frame = tmp_path / "in.csv", pl.DataFrame({"n": [1]})
    source.write_text("mine")
    (tmp_path / "link.csv").symlink_to(source)
    for target, inputs in (("in.csv", [source]), ("link.csv", [None, source]), ("new.parquet", [tmp_path])):
        with pytest.raises(InputError, match="an input"):
            write_table(frame, tmp_path / target, inputs)
    assert source.read_text() == "mine"
    with pytest.raises(InputError, match=r"must end in \.csv"):
        write_table(frame, tmp_path / "out.xls")


@pytest.mark.parametrize("format", FORMATS)
def test_a_wide_table_keeps_its_shape(format):
    frame = pl.DataFrame({f"x{column}": [column / 8 + 0.01, 1.5, None] for column in range(2_001)})
    frame = frame.with_columns(who=pl.Series(["Ann", "Bob", "Cy"]))
    assert read_table(table_bytes(frame, format)).frame.equals(frame)


def test_further_sheets_follow_the_rows():
    rows, sheets = pl.DataFrame({"n": [1]}), {"Profiles": pl.DataFrame({"name": ["=1+1"], "share": [0.5]})}
    book = openpyxl.load_workbook(io.BytesIO(table_bytes(rows, "xlsx", sheets)))
    assert {sheet.title: list(sheet.values) for sheet in book} == {
        "Rows": [("n",), (1,)],
        "Profiles": [("name", "share"), ("=1+1", 0.5)],
    }
    assert table_bytes(rows, "csv", sheets) == b"n\n1\n"
