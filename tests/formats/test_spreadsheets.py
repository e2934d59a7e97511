"""Tables as an office lays them out: totals, notes, merged cells, several sheets, ids, and many ways to say yes."""

import openpyxl
import polars as pl
import pytest

import conceptlearn as cl
from conceptlearn.formats.conventions import Conventions
from conceptlearn.formats.streaming import batches

BODY = "item,cost,sold\nnut,$1.50,yes\nbolt,$2,no\nnail,$4,yes\nscrew,$8,no\n"
ITEMS = ["nut", "bolt", "nail", "screw"]


def items(data):
    return next(iter(data.examples.cells.values())).terms()


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "t.csv").write_text(text)
        return cl.read(tmp_path / "t.csv", **options)

    return read


@pytest.fixture
def book(tmp_path):
    def book(sheets, merged=()):
        workbook = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = workbook.create_sheet(name)
            for row in rows:
                sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
        workbook.save(tmp_path / "t.xlsx")
        return str(tmp_path / "t.xlsx")

    return book


FEET = ["Total,$15.50,\n", "Average,,3.88\n", "Grand total:,,2\n\nSource: the shop,,\n", "\nPrices in dollars,,\n"]
ROWS = ["Total Recall,$3,\n", "washer,$15.50,no\n", "washer,,\n", "Total,,YES\n", "Total,$3,\npin,$1,no\n"]
ROWS += ["Average,,\n", "Average,$3,\n", "washer,$15.50,\n", "Total,$1,no\nTotal,$16.50,7\n"]


@pytest.mark.parametrize("foot", [*FEET, ",$15.50,\n", "Total,$15.50,2\n"])
def test_totals_and_notes_are_not_rows(read, foot):
    data = read(BODY + foot)
    assert items(data) == ITEMS and "not read" in data.warnings[0].message


@pytest.mark.parametrize("rows", ROWS)
def test_rows_that_only_resemble_them_stay(read, rows):
    assert len(read(BODY + rows)) == 4 + rows.count("\n")


@pytest.mark.parametrize("foot", FEET + ROWS)
def test_a_stream_has_the_rows_of_the_file(read, foot):
    lines = (BODY + foot).encode().splitlines(keepends=True)
    streamed = [row.line for batch in batches(lines, Conventions(format="csv")) for row in batch]
    assert streamed == read(BODY + foot).examples.places.lines.tolist()


def test_subtotals(read):
    text = BODY.replace("nail", "Small total,$3.50,\nnail") + "Large total,$12,\nTotal,$15.50,\n"
    assert items(read(text)) == ITEMS
    streamed = batches(text.encode().splitlines(keepends=True), Conventions(format="csv"))
    assert [row.cells[0] for batch in streamed for row in batch] == ITEMS


def test_a_merged_cell_stands_in_each_of_its_rows(book):
    rows = [["town", "size", "ok"], ["Bern", 1, "yes"], [None, 2, "no"], [], [None, 3, "no"], ["Graz", 4, "no"]]
    assert items(cl.read(book({"data": rows}, ["A2:A5"]))) == ["Bern", "Bern", "Bern", "Graz"]


def test_the_first_sheet_past_a_cover_is_read_and_others_on_request(book):
    def year(start):
        return [["size", "ok"], *([size, "yes"] for size in range(start, start + 30))]

    cover, key = [["Author", "Finance"], ["Version", 3]], [["code", "meaning"], *([n, "x"] for n in range(500))]
    path = book({"cover": cover, "2023": year(0), "2024": year(100), "key": key})
    assert items(data := cl.read(path)) == [*range(30)] and "'2024'" in data.warnings[0].message
    data = cl.read(f"{path}#2023", f"{path}#2024")
    assert items(data) == [*range(30), *range(100, 130)] and data.examples[30].name.endswith("t.xlsx#2024:2")
    assert list(cl.read(f"{path}#key").examples.cells) == ["code", "meaning"]
    with pytest.raises(cl.InputError, match=r"no sheet '2025'.*'2024'"):
        cl.read(f"{path}#2025")


def test_a_target_has_one_yes_and_one_no(read):
    data = read("size,ok\n1,Yes\n2,Y\n3,TRUE\n7,N\n8,no\n9,n\n")
    model = cl.learn(data, positive="Y")
    assert model.predict(data).tolist() == model.labels(data) == ["Yes"] * 3 + ["no"] * 3
    assert model.score(read("size,ok\n2,y\n8,False\n")) == (2, 0)
    assert set(read("size,way\n1,N\n2,No\n3,S\n").examples.outcome.terms()) == {"N", "No", "S"}
    assert set(read("size,gas\n1,N\n2,NO\n3,NO2\n").examples.outcome.terms()) == {"N", "NO", "NO2"}


def test_ids_may_have_gaps_and_a_few_repeats():
    names = [f"c{row % 28}" for row in range(30)]
    columns = {"loan_id": range(0, 90, 3), "paid": range(0, 90, 3), "customer": names}
    assert list(cl.read(pl.DataFrame(columns | {"ok": ["yes", "no"] * 15})).examples.columns) == ["paid"]
    assert "customer" in cl.read(pl.DataFrame(columns | {"payer": names, "ok": ["yes", "no"] * 15})).examples.columns


def test_a_word_that_the_model_knows_is_not_taken_for_a_blank():
    model = cl.load(cl.parse('attribute doors; predict car { if [doors = "n/a"] then bike; else van }'))
    assert model.predict(pl.DataFrame({"doors": ["2", "4", "n/a"]})).tolist() == ["van", "van", "bike"]


def test_a_model_reads_its_own_training_table(read):
    text = "size,ok\n" + "".join(f"{size * 1.5},{size > 9}\n" for size in range(20)) + "pending,False\n"
    model = cl.learn(read(text))
    assert model.score(read(text, known=model.vocabulary)) == (21, 0)
    with pytest.raises(cl.InputError, match="'large' is not one"):
        read("size\nlarge\nsmall\n", known=model.vocabulary)


def test_a_file_of_another_format_gets_one_error(tmp_path):
    (tmp_path / "t.graphml").write_text("<graphml>\n<graph>\n</graph>\n</graphml>\n")
    with pytest.raises(cl.InputError, match="--format") as caught:
        cl.read(tmp_path / "t.graphml")
    assert len(caught.value.problems) == 1


@pytest.mark.parametrize(
    "cells",
    [[*map(str, range(60)), ">100"], [*map(str, range(1, 23)), "X", "Y"] * 3, [*map(str, range(40)), *["none"] * 9]],
)
def test_words_that_say_something_are_not_taken_for_blanks(cells):
    assert items(cl.read(pl.DataFrame({"cell": cells, "ok": "yes"}))) == cells


def test_a_target_keeps_every_class():
    data = cl.read(pl.DataFrame({"size": range(12), "grade": ["1", "2", "unknown"] * 4}))
    assert cl.learn(data).labels(data) == ["1", "2", "unknown"] * 4


def test_a_model_knows_its_names_among_many_numbers():
    model = cl.load(cl.parse("attribute wait; predict late { if [wait = pending] then yes; else no }"))
    assert model.predict(pl.DataFrame({"wait": ["pending", *map(str, range(1200))]}))[0] == "yes"


def test_a_dollar_sign_settles_only_what_nothing_else_does(read):
    assert items(read("cost;ok\n$1,500;y\n$900;n\n")) == [1500, 900]
    assert items(read("cost;ok\n$1.500;y\n$900;n\n", decimal="comma")) == [1500, 900]
    assert items(read("cost;ok\n$1.500;y\n$1.200.000;n\n")) == [1500, 1200000]


@pytest.mark.parametrize("cells", [["24/01/15", "24/02/20", "23/12/31"], ["2/12/20", "3/12/20"], ["$5", "€5"]])
def test_doubtful_years_and_mixed_units_stay_names(cells):
    data = cl.read(pl.DataFrame({"cell": cells, "ok": "yes"}))
    assert items(data) == cells and "read as names" in data.warnings[0].message


def test_a_sheet_of_notes_in_one_column_is_passed_over(book):
    notes = [[f"note {line}"] for line in range(20)]
    assert items(cl.read(book({"notes": notes, "data": [["size", "ok"], [1, "yes"], [2, "no"]]}))) == [1, 2]
