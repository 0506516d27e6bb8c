"""Delimited text: dialects, encodings, and what lies around the table."""

import csv
import gzip
import io
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from somlab import InputError, read_table

HEADER = ["name", "spend", "visits"]
ROWS = [("Ann", 10.5, 3), ("Bob", 20.25, 4), ("Cy", 7.0, 12), ("Di", -1.5, 1)]
BODY = "Ann,10.5,3\nBob,20.25,4\nCy,7.0,12\nDi,-1.5,1\n"
PLAIN = "name,spend,visits\n" + BODY


def read(text, **options):
    return read_table(text.encode(), **options)


SAME_TABLE = {
    "tabs": PLAIN.replace(",", "\t"),
    "semicolons": PLAIN.replace(",", ";"),
    "pipes": PLAIN.replace(",", "|"),
    "spaces": PLAIN.replace(",", " "),
    "aligned": PLAIN.replace(",", "    ").replace("\n", " \n  "),
    "decimal commas": PLAIN.replace(",", ";").replace(".", ","),
    "spaces and decimal commas": PLAIN.replace(",", " ").replace(".", ","),
    "sep line": "sep=;\n" + PLAIN.replace(",", ";"),
    "CR": PLAIN.replace("\n", "\r"),
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "CRCRLF": PLAIN.replace("\n", "\r\r\n"),
    "trailing separator": PLAIN.replace("\n", ",\n"),
    "trailing separator below the header": "name,spend,visits\n" + BODY.replace("\n", ",\n"),
    "trailing separator in the header": "name,spend,visits,\n" + BODY,
    "leading separator": "".join(f",{line}\n" for line in PLAIN.splitlines()),
    "space after separator": PLAIN.replace(",", ", "),
    "quotes": "".join('"' + line.replace(",", '","') + '"\n' for line in PLAIN.splitlines()),
    "spaced quotes": "".join('"' + line.replace(",", '", "') + '"\n' for line in PLAIN.splitlines()),
    "each row in one cell": "".join(f'"{line}"\n' for line in PLAIN.splitlines()),
    "byte-order mark": "\ufeff" + PLAIN,
    "blank lines around": "\n\n" + PLAIN + "\n,,\n \n",
    "commented header": "# " + PLAIN,
}


@pytest.mark.parametrize("text", SAME_TABLE.values(), ids=SAME_TABLE)
def test_every_dialect_gives_the_same_table(text):
    table = read(text)
    assert (table.frame.columns, table.frame.rows()) == (HEADER, ROWS)


@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        ("Customers of March\n\n" + PLAIN, "Customers of March"),
        ('The 5" report, March\n' + PLAIN, "report"),
        ("Exported:,2025-01-28\nRows,4\n\n" + PLAIN, "Exported"),
        ("# made by a script, v2\n" + PLAIN, "script"),
        ("Who,What,What\n" + PLAIN, "Who"),
        ("name,spend,visits\n,EUR,per year\n" + BODY, "EUR"),
        (PLAIN.replace("Cy", "\n,,\nCy"), "2 empty rows"),
        (PLAIN.replace("Cy", "name,spend,visits\nCy"), "repeated header"),
        (PLAIN + "Total,36.25,20\n", "Total"),
        (PLAIN.replace("Cy", "North Total,30.75,7\nCy") + "South Total,5.5,13\nGrand Total,36.25,20\n", "subtotal"),
        (PLAIN + ",36.25,20\n", "totals"),
        (PLAIN + "Total,36.25,20\nAverage,9.06,5\n\nMade for the board\n", "board"),
        (PLAIN + "Source: the shop's tills\n", "tills"),
    ],
)
def test_what_is_not_data_is_left_out_with_a_note(text, left_out):
    table = read(text)
    assert (table.frame.columns, table.frame.rows()) == (HEADER, ROWS)
    assert left_out in " ".join(table.notes)


@pytest.mark.parametrize("last", ["Total,99.5,2", "Ed Poe,,", ",5.5,2", "Sum Ting,1.5,", "Page,,", "Mean Girls,1,1"])
def test_a_last_row_of_data_is_kept(last):
    assert len(read(PLAIN + last)) == 5


@pytest.mark.parametrize("first", ["Al,n/a,NA", "Al,unknown,unknown", "Al,,", ",,7", "Al,-,-", "#1,2.5,"])
def test_a_first_row_of_data_is_kept(first):
    table = read(f"name,spend,visits\n{first}\n{BODY}")
    assert (table.frame.columns, len(table)) == (HEADER, 5)


@pytest.mark.parametrize(
    ("text", "columns", "n_rows"),
    [
        (BODY, ["c1", "c2", "c3"], 4),
        ("Al,unknown,2\n" + BODY, ["c1", "c2", "c3"], 5),
        ("1,2,3\n4,5,6\n", ["c1", "c2", "c3"], 2),
        ("1,5;2,5\n3,5;4,5\n", ["c1", "c2"], 2),
        ("1.5,2\n", ["c1", "c2"], 1),
        ("5\n6\n7\n", ["c1"], 3),
        ("red,big\nblue,small\nred,small\nblue,big\n", ["c1", "c2"], 4),
        ("colour,size\nblue,small\nred,small\n", ["colour", "size"], 2),
        ("country,2021,2022\nPeru,5.5,6.5\nChad,1.5,2.5\n", ["country", "2021", "2022"], 2),
        ("who,2024-01-01,2024-02-01\nAnn,5,6\nBob,1,2\n", ["who", "2024-01-01", "2024-02-01"], 2),
        ("0,1,2\n0.5,0.25,0.75\n1.5,2.5,3.5\n", ["0", "1", "2"], 2),
        ("a,a,,b\n1,2,3,4\n", ["a", "a_2", "c3", "b"], 1),
        (",a,b\n0,1.5,2\n1,3.5,4\n", ["row_id", "a", "b"], 2),
        ("seen\n2024-01-31 08:00\n2024-02-01 09:30\n", ["seen"], 2),
        ("^a$,*\nx,2\n", ["^a$_", "*_"], 1),
        ("full name\nAnn Lee\nBob Ray\n", ["full name"], 2),
        ("total spend\n1 200,5\n30,25\n", ["total spend"], 2),
        ("address\nHigh Street 5\nLow Road 7\n", ["address"], 2),
        ("a,b\n1,x;y\n2,z;w\n", ["a", "b"], 2),
        ("a,b,c,d,e\n1,,,,\n2,,,,x\n3,,,,\n", list("abcde"), 3),
        ('"a","b"\n"r1",1,2\n"r2",3,4\n', ["row_id", "a", "b"], 2),
    ],
)
def test_the_header_is_told_from_the_data(text, columns, n_rows):
    table = read(text)
    assert (table.frame.columns, len(table)) == (columns, n_rows)


@pytest.mark.parametrize(
    ("city", "encoding"),
    [
        ("Köln", "cp1252"),
        ("São Paulo", "cp1252"),
        ("Москва", "cp1251"),
        ("Łódź", "cp1250"),
        ("東京", "cp932"),
        ("서울", "cp949"),
        ("東京 👨‍🎨", "utf-8"),
        ("Köln", "utf-16"),
        ("69 ℃", "utf-8-sig"),
    ],
)
def test_encodings(city, encoding):
    table = read_table(f"city,n\n{city},1\nParis,2\n".encode(encoding))
    assert table.frame["city"][0] == city
    assert [note.cells for note in table.remarks] == ([] if "utf" in encoding else [(repr(city.split()[0]),)])


@pytest.mark.parametrize(("city", "encoding"), [("Köln", "cp1252"), ("Köln", "utf-8")])
def test_an_accent_in_the_last_row_of_a_large_file(city, encoding):
    text = "city,n\n" + f"{'Paris' * 20},2\n" * 100_000 + f"{city},1\n"
    table = read_table(text.encode(encoding))
    assert table.frame["city"][-1] == city


def test_each_decision_is_reported_and_has_an_override():
    data = "Zażółć\nx:y:day\n1.234:2:01/02/2024\n".encode("cp1250")
    overrides = {"encoding": "cp1250", "separator": ":", "decimal": ",", "header_row": 2, "date_order": "dmy"}
    table = read_table(data, **overrides)
    assert [str(cell) for cell in table.frame.row(0)] == ["1234", "2", "2024-02-01"]
    assert table.overrides == overrides
    assert list(table.reading.describe().values())[1:] == ["cp1250", ":", "comma", "2", "day, month, year"]
    assert table.notes == ["Left out above the table: 'Zażółć'."]
    assert read(PLAIN, header_row=0).frame.shape == (5, 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN + "Lee, Ed,1.5,2\n", "Line 6 has 4 fields"),
        ('Title\n\nname,spend,visits\n"A\nnn",1.5,2\nLee, Ed,1.5,2\n' + BODY, "Line 6 has 4 fields"),
        ("a,b\n1,2,5\n3,4,5\n", "Line 2 has 3 fields"),
        ("a,b,c\nAnn,1,\nLee, Ed,2,\nCy,3,x\n", "Line 3 has 4 fields"),
        ("a,b\n" + "1,2\n" * 5000 + "1,2,3\n", "Line 5,002 has 3 fields"),
        (PLAIN.replace("Bob", '"Bob'), "Line 3 opens a quotation mark"),
        (PLAIN.replace("Bob", '"Bob').replace("Di", '"Di'), "Line 3 opens a quotation mark"),
        ("", "empty"),
        ("\n \n", "empty"),
        ("name,spend\n", "no rows"),
        ('[{"a": 1}]', "JSON"),
        ("<html><table></table></html>", "web page"),
        ("\x00\x01\x02\x00\x00\x00", "not text"),
    ],
    ids=lambda value: value[:24],
)
def test_a_broken_file_gets_a_message_of_one_line(text, message):
    with pytest.raises(InputError, match=message) as raised:
        read(text)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(
    "options",
    [
        {"encoding": "klingon"},
        {"encoding": "utf-16"},
        {"separator": "::"},
        {"decimal": ";"},
        {"header_row": -1},
        {"header_row": 99},
        {"date_order": "ydm"},
        {"kinds": {"spend": "money"}},
        {"kinds": {"spent": "number"}},
        {"kinds": {"name": "number"}},
    ],
    ids=str,
)
def test_a_bad_option_is_refused(options):
    with pytest.raises(InputError):
        read(PLAIN, **options)


def test_short_rows_are_named_and_loose_quotes_are_text():
    table = read('item,size,n\n5" pipe,a,1\n6" pipe,b\nnut,c,\n')
    assert table.frame.rows() == [('5" pipe', "a", 1), ('6" pipe', "b", None), ("nut", "c", None)]
    assert "line 3" in table.notes[0]
    assert "line 3" in read("a,b,c\n1,2,3\n4,5\n").notes[0]


def test_paths_and_archives(tmp_path):
    plain, packed, zipped = (tmp_path / name for name in ("[1] march*.xls", "march.csv.gz", "march.zip"))
    plain.write_text(PLAIN)
    packed.write_bytes(gzip.compress(PLAIN.encode()))
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr("march.csv", PLAIN)
    for source in (plain, str(packed), zipped, io.StringIO(PLAIN), io.BytesIO(PLAIN.encode())):
        assert read_table(source).frame.rows() == ROWS
    assert (read_table(plain).name, read_table(plain).path) == (plain.name, plain)
    with pytest.raises(InputError, match="There is no file"):
        read_table(tmp_path / "april.csv")


def test_sompak_data_keeps_its_labels():
    table = read("# animals\n3\n#n size legs fur\n1 0.5 x barn owl\n\n2e1 4 1\n")
    assert table.reading.format == "SOM_PAK"
    assert table.frame.to_dict(as_series=False) == {
        "size": [1, 20],
        "legs": [0.5, 4],
        "fur": [None, 1],
        "label": ["barn owl", None],
    }
    with pytest.raises(InputError, match="Line 3"):
        read("2\n1 2\n3 owl\n")


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(
    texts=st.lists(st.text("ab,;\t|\"' \né", max_size=6).map(lambda text: f"<{text}>"), min_size=2, max_size=6),
    separator=st.sampled_from(",;\t|"),
    line_end=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
)
def test_what_the_csv_module_writes_is_read_back(texts, separator, line_end, quoting):
    rows = [(7 * i, text, i / 4) for i, text in enumerate(texts)]
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator=line_end, quoting=quoting).writerows([("n", "t", "x"), *rows])
    assert read(file.getvalue()).original.rows() == rows


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_wide_encodings(encoding):
    text = "name,city\nJosé,Köln\nBo,Łódź\n"
    assert read_table(text.encode(encoding)).frame.write_csv() == text
