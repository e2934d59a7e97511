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
    save_book([HEADER, *MARGINS, ("Total", "=SUM(B2:B31)")])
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
    for result in command("classify m.concept new.jsonl --json"), command("classify m.concept - --json --format jsonl", text):
        assert [record["prediction"] for record in result.records] == ["yes", "no"] * count


def test_keys_that_share_a_record_stay_apart(folder):
    (folder / "t.jsonl").write_text('{"Co": 1, "CO": 2, "ok": "yes"}\n{"CO": 3, "ok": "no"}\n')
    assert list(cl.read("t.jsonl").examples.cells) == ["Co", "CO", "ok"]
