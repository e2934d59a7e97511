"""Each way of writing a table gives the same cells, or a message that names the cause."""

import datetime
import json

import openpyxl
import pandas as pd
import polars as pl
import pytest

import conceptlearn as cl
from conceptlearn.core.terms import UNKNOWN
from conceptlearn.formats.tables.records import separator_of

CLEAN = "town,code,size,play\nZürich,007,1.5,yes\nKöln,012,?,no\nZürich,120,1250,yes\n"
CELLS = {
    "town": ["Zürich", "Köln", "Zürich"],
    "code": ["007", "012", "120"],
    "size": [1.5, UNKNOWN, 1250],
    "play": ["yes", "no", "yes"],
}
RECORDS = [{name: None if it[row] is UNKNOWN else it[row] for name, it in CELLS.items()} for row in range(3)]


def cells(data):
    return {name: column.terms() for name, column in data.examples.cells.items()}


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv", beside=None, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        (tmp_path / "beside.concept").write_text(beside or "")
        return cl.read(tmp_path / name, tmp_path / "beside.concept", **options)

    return read


@pytest.mark.parametrize(
    ("text", "separator"),
    [
        ("1,5;2,5;yes\n3,5;4,5;no\n", ";"),
        ("Name, first;ok\nSmith, Ann;yes\nJones, Bob;no\n", ";"),
        ("1,250.5\tyes\n12,000,000\tno\n", "\t"),
        ("1,drama|crime,yes\n2,comedy|drama|war,no\n", ","),
        ("1,late; paid,yes\n2,early; unpaid,no\n", ","),
    ],
)
def test_two_separators_in_every_line(text, separator):
    assert separator_of(text, ",") == separator


@pytest.fixture
def column(read):
    return lambda *texts, **options: cells(read("x;y\n" + "".join(f"{it};a\n" for it in texts), **options))["x"]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace("1.5", "1,5").replace("1250", "1.250"),
        CLEAN.replace("1250", '"1,250"'),
        CLEAN.replace(",", ", ").replace("007", '"007"'),
        CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("?", "") + ",,,\n",
        CLEAN.replace("1250,yes", "1250,YES "),
        "Games,,,\n\nExported, today\n" + CLEAN,
        *(CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
    ],
)
def test_a_csv_in_any_dress(read, content):
    assert cells(read(content, "T.CSV")) == CELLS


def test_the_other_formats(read, tmp_path):
    book = openpyxl.Workbook()
    for row in [["Games"], [], list(CELLS), *(list(record.values()) for record in RECORDS)]:
        book.active.append(row)
    book.save(tmp_path / "t.xlsx")
    header = "@relation r\n@attribute town {Zürich, Köln} % so far\n@attribute code string\n@attribute size real\n"
    arff = read(header + "@attribute play {yes, no}\n@data\n" + CLEAN.partition("\n")[2], "t.arff")
    lines = read("\n".join(map(json.dumps, RECORDS)), "t.jsonl")
    for data in (
        cl.read(tmp_path / "t.xlsx"),
        arff,
        lines,
        cl.read(pd.DataFrame(RECORDS)),
        cl.read(pl.DataFrame(RECORDS)),
    ):
        assert cells(data) == CELLS
    assert arff.vocabulary.attributes["town"].values == ("Zürich", "Köln")
    assert arff.examples[1].place.line == 8


def test_dates_and_truth_values_in_frames():
    columns = {"day": [datetime.datetime(2020, 1, 2), None], "ok": [True, False]}
    for frame in pd.DataFrame(columns), pl.DataFrame(columns):
        assert cells(cl.read(frame)) == {"day": ["2020-01-02", UNKNOWN], "ok": ["True", "False"]}


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (["0", "None", "007"], ["0", "None", "007"]),
        (["Red", "red", "RED ", "Red"], ["Red"] * 4),
        (["a", "A"], ["a", "A"]),
        (["0.123456789012345", "123456789012346"], [0.123456789012345, 123456789012346]),
        (["12345678901234567891", "1"], ["12345678901234567891", "1"]),
        (["1,234", "2,5"], [1.234, 2.5]),
        (["1,234", "2.5", "1 000"], [1234, 2.5, 1000]),
        (["01/02/2020", "25/12/2020"], ["2020-02-01", "2020-12-25"]),
        (["01/02/2020", "12/25/2020 1:30 PM"], ["2020-01-02", "2020-12-25T13:30:00"]),
        (["$1,200", "-$3.50", "($4)", "$ -", "7"], [1200, -3.5, -4, 0, 7]),
        (["1.200,50 €", "3 €"], [1200.5, 3]),
        (["17.3%", "-4 %", "0.5"], [0.173, -0.04, 0.5]),
        (["(1)", "(2)"], ["(1)", "(2)"]),
        (["1", "n/a", "#DIV/0!", "-", "2", "NA"], [1, UNKNOWN, UNKNOWN, UNKNOWN, 2, UNKNOWN]),
        (["1", "-", "1"], ["1", "-", "1"]),
        (["NA", "EU"], ["NA", "EU"]),
        ([*map(str, range(20)), "pending"], [*range(20), UNKNOWN]),
        (["2", "4", "more"], ["2", "4", "more"]),
        (["2020-01-05", "44927", "N/A"], ["2020-01-05", "2023-01-01", UNKNOWN]),
        (["12/25/23", "5-Jan-99"], ["2023-12-25", "1999-01-05"]),
        (["5 Jan 2020", "2020-01-05T01:00:00+01:00"], ["2020-01-05"] * 2),
    ],
)
def test_what_a_column_holds(column, written, meant):
    assert column(*written) == meant


def test_what_is_in_doubt_is_refused_until_it_is_settled(read, column):
    with pytest.raises(cl.InputError, match=r":3:1: '1,234'.*--decimal"):
        column("5", "1,234")
    with pytest.raises(cl.InputError, match=r":2:1: '01/02/2020'.*--dates"):
        cl.learn(read("x;y\n01/02/2020;a\n"))
    with pytest.raises(cl.InputError, match=r"'1.200 €'.*--decimal"):
        column("1.200 €")
    for first, second in ("$5", "€6"), ("5%", "6"):
        with pytest.raises(cl.InputError, match=r":3:1: .* one unit"):
            column(first, second, beside="attribute x: number")
        assert column(first, second) == [first, second]
    assert column("1,234", decimal="comma") == [1.234]
    assert column("01/02/2020", dates="month-first") == ["2020-01-02"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "\nBern,1,no\n", ":6:1: this row has 3 cells, but the header has 4"),
        (CLEAN + "Bern,1,2,3,no\n", ":5:1: this row has 5 cells"),
        (CLEAN + '"Bern\nWest",1,2,no\nBern,1,"1,234",no\nGraz,2,"1,5",no\n', ":7:1: '1,234' in column 'size'"),
        (CLEAN + '"Bern,1,2,no\n', ":5:1: a quote"),
        ("a,b\n", "no rows"),
        ("", "empty"),
    ],
)
def test_bad_tables(read, content, message):
    with pytest.raises(cl.InputError, match=message):
        read(content)


def test_declarations_type_and_check_the_columns(read):
    table = "doors,age,ok\n2,3,yes\n4,11,no\n"
    assert read(table, beside="attribute doors: 2, 4, more").examples.cells["doors"].values == (2, 4)
    with pytest.raises(cl.InputError, match=r":3:1: 'age' is a whole number in 0\.\.10"):
        read(table, beside="attribute age: 0..10")
    with pytest.raises(cl.InputError, match=r":3:1: 'Köln' is not a value of 'town'; did you mean 'Kölln'"):
        read(CLEAN, beside="attribute town: zürich, Kölln")


@pytest.mark.parametrize(
    ("last", "meant"), [("?,new,no", [UNKNOWN, "new"]), ("007,red,", ["007", "red"]), ("many,RED,no", [UNKNOWN, "red"])]
)
def test_the_end_of_a_long_file_can_overturn_its_beginning(read, last, meant):
    rows = "".join(f"{row % 997},red,yes\n" for row in range(30_000))
    table = read(f"size,colour,ok\n{rows}\n{last}\n").examples
    assert [fact.args[1] for fact in table[-1].facts] == meant
    assert (len(table), table[-1].place.line) == (30_001, 30_003)


def test_arff_with_a_range_and_an_empty_cell_beside_quotes(tmp_path):
    header = "@relation r\n@attribute n integer[1,5]\n@attribute s string\n@attribute c {x}\n@data\n"
    (tmp_path / "t.arff").write_text(header + ",'a,,b',x\n1,,x % note\n")
    cells = cl.read(tmp_path / "t.arff").examples.cells
    assert (cells["n"].terms(), cells["s"].terms()) == ([UNKNOWN, 1], ["a,,b", UNKNOWN])
