"""Cells and columns that could be misread in silence are read rightly, noted or refused."""

import json
import zipfile

import openpyxl
import pandas as pd
import pytest

import conceptlearn as cl
from conceptlearn.sklearn import RuleClassifier

MARGINS = [(("red", "blue")[n % 2], 10 * n, "yes" if n > 14 else "no") for n in range(30)]
HEADER = "colour", "margin", "ok"


def csv(*rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows)


@pytest.fixture
def model(command, folder):
    (folder / "t.csv").write_text(csv(HEADER, *MARGINS))
    return command("learn t.csv -o m.concept").out


def save_book(rows, stored=None):
    """The rows are on the second sheet. `stored` replaces the empty value that openpyxl writes beside a formula."""
    book = openpyxl.Workbook()
    book.active.append(["Cover", "=1+1"])
    sheet = book.create_sheet("Q&A")
    for row in rows:
        sheet.append(row)
    book.save("t.xlsx")
    if stored is not None:
        with zipfile.ZipFile("t.xlsx") as archive:
            parts = {name: archive.read(name).replace(b"<v></v>", b"<v />") for name in archive.namelist()}
        with zipfile.ZipFile("t.xlsx", "w") as archive:
            for name, part in parts.items():
                archive.writestr(name, part.replace(b"<v/>", b"<v />").replace(b"<v />", stored))


@pytest.mark.parametrize("stored", [None, b"", b"<v>0</v>"], ids=["openpyxl", "no value", "XlsxWriter"])
@pytest.mark.parametrize("line", ["learn t.xlsx", "classify m.concept t.xlsx"])
def test_formulas_that_were_never_calculated_are_refused(command, model, line, stored):
    save_book([HEADER, *((colour, f"={margin}+1", ok) for colour, margin, ok in MARGINS)], stored)
    result = command(line)
    assert result.status == 2
    assert result.err.startswith("t.xlsx:2:1: column 'margin' has formulas whose values are not stored")


def test_formulas_that_do_no_harm_are_read(command, model):
    save_book([HEADER, *MARGINS, (None, "=SUM(B2:B31)")])
    assert command("learn t.xlsx").out == model
    save_book([(*HEADER, "double"), *((*row, "=2*B2") for row in MARGINS)])
    assert "30 of 30 labels" in command("classify m.concept t.xlsx").err
    save_book([HEADER, *MARGINS, ("red", "=100+200", "yes")], b"<v>300</v>")
    assert "31 of 31 labels" in command("classify m.concept t.xlsx").err


def test_a_tested_column_that_is_empty_is_noted(command, model, folder):
    text = "colour,Margin\n,\nblue,n/a\nred,\n"
    (folder / "new.csv").write_text(text)
    note = "The model tests column 'margin', which is empty or unknown in all 2 rows.\n"
    assert command("classify m.concept new.csv").err == note
    assert command("classify m.concept - --format csv", text).err == note
    assert command("classify m.concept - --format csv", "colour,margin\n,5\n,\n,7\n").err == ""


def test_a_class_that_only_the_test_table_has_is_scored_with_the_rest():
    training = pd.DataFrame({"age": range(40), "grade": ["bad"] * 20 + ["good"] * 20})
    test = pd.DataFrame({"age": [1.5, 2.5, 30.5], "grade": ["bad", "awful", "good"]})
    evaluation = cl.evaluate(training, test=test, positive="good")
    assert set(evaluation.classes) == {"good", "not good"}
    assert evaluation["default"].scores["accuracy"] == 1
    assert set(cl.evaluate(training, test=test).classes) == {"good", "bad", "awful"}


@pytest.mark.parametrize("how", [{}, {"forget": True}])
def test_the_warnings_on_a_data_frame_are_among_the_notes(how):
    frame = pd.DataFrame({"dose": ["<0.5", *map(str, range(1, 15))] * 4, "ok": (["no"] * 7 + ["yes"] * 8) * 4})
    for notes in cl.learn(frame, **how).notes, cl.evaluate(frame).notes:
        assert sum("column 'dose' is read as names" in note for note in notes) == 1


def test_an_estimator_warns_of_values_that_it_has_never_seen():
    classifier = RuleClassifier().fit(pd.DataFrame({"colour": ["red", "blue"] * 10}), [0, 1] * 10)
    with pytest.warns(UserWarning, match="In 2 rows, column 'colour' has a value that the model has never seen"):
        classifier.predict(pd.DataFrame({"colour": [0, 1]}))


@pytest.mark.parametrize("count", [1, 150])
def test_a_key_may_change_its_letter_case(command, model, folder, count):
    records = [{"colour": "red", "margin": 250}, {"colour": "red", "Margin": 20}] * count
    (folder / "new.jsonl").write_text(text := "\n".join(map(json.dumps, records)))
    for result in (
        command("classify m.concept new.jsonl --json"),
        command("classify m.concept - --json --format jsonl", text),
    ):
        assert [record["prediction"] for record in result.records] == ["yes", "no"] * count


def test_keys_that_share_a_record_stay_apart(folder):
    (folder / "t.jsonl").write_text('{"Co": 1, "CO": 2, "ok": "yes"}\n{"CO": 3, "ok": "no"}\n')
    assert list(cl.read("t.jsonl").examples.cells) == ["Co", "CO", "ok"]


QUESTIONS = "Which colour?", "What is your margin?", "Would you buy?"
IMPORT_IDS = [f'"{{""ImportId"":""QID{n}""}}"' for n in range(3)]
TOPS = [
    "# exported 2024, by lab, v2\n# units: y\n" + csv(HEADER),
    "#lab one,two,three\n" + csv(HEADER),
    csv(HEADER, QUESTIONS),
    csv(HEADER, QUESTIONS, IMPORT_IDS),
    csv(HEADER, QUESTIONS, ("Q1", "Q2", "Q3")),
]


@pytest.mark.parametrize("top", TOPS)
def test_comments_and_a_surveys_header_rows_are_not_examples(command, model, folder, top):
    (folder / "new.csv").write_text(text := top + csv(*MARGINS))
    for result in command("learn new.csv"), command("learn - --format csv", text):
        assert result.out == model
        assert "30 examples" in result.err
    assert "30 of 30 labels" in command("classify m.concept new.csv").err


def test_a_header_may_start_with_the_mark_of_a_comment(folder):
    (folder / "t.csv").write_text(csv(("# tag", "margin", "ok"), ("#red", 5, "no"), *MARGINS))
    assert len(cl.read("t.csv")) == 31


def test_an_assumed_encoding_is_named(folder):
    (folder / "t.csv").write_text("city,size,ok\nRome,1,no\nШцждя,2,yes\n", encoding="cp1251")
    [warning] = cl.read("t.csv").warnings
    assert warning.place.line == 3
    assert "read as Windows-1252; if its letters look wrong, give --encoding" in warning.message
    assert not cl.read("t.csv", encoding="cp1251").warnings
