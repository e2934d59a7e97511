"""A model remembers how its columns were written, and reads new data the same way or refuses it."""

import io
import shutil
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import conceptlearn as cl

FAULTS = Path(__file__).parents[1] / "faults" / "tables"


@pytest.fixture(autouse=True)
def tables(folder):
    for name in "de-train", "de-new", "de-whole", "member", "member-new":
        shutil.copy(FAULTS / f"{name}.csv", folder)


def said(result):
    assert result.status == 0, result.err
    return [record["prediction"] for record in result.records]


def table(cells, separator=","):
    return f"x{separator}k\n" + "".join(f'"{cell}"{separator}a\n' for cell in cells)


def learned(low, high, **options):
    """A saved and reloaded model that says no for the low cells and yes for the high ones."""
    rows = [f'"{cell}",a,{label}\n' for cells, label in [(low, "no"), (high, "yes")] for cell in cells] * 10
    Path("train.csv").write_text("x,k,ok\n" + "".join(rows))
    cl.learn(cl.read("train.csv", **options), method="tree").save("m.concept")
    return cl.load("m.concept")


def test_commas_between_the_cells_count_against_a_decimal_comma(command):
    model, cells = learned(*COMMA), ["8,500", "8.500"]
    Path("semicolons.csv").write_text(table(cells, ";"))
    Path("commas.csv").write_text(table(cells))
    assert said(command("classify m.concept semicolons.csv --json")) == ["no", "yes"]
    assert model.predict(pl.DataFrame({"x": cells})).tolist() == ["no", "yes"]
    assert "--decimal" in command("classify m.concept commas.csv").err


@pytest.mark.parametrize("how", ["de-new.csv", "de-new.csv --jobs 2", "- --format csv"])
def test_the_decimal_mark_is_remembered(command, how):
    command("learn de-train.csv -o m.concept")
    assert said(command(f"classify m.concept {how} --json", Path("de-new.csv").read_text())) == ["yes", "no", "yes"]


def test_python_reads_by_the_model_too():
    model = cl.learn(cl.read("de-train.csv"))
    text = pd.read_csv("de-new.csv", sep=";", dtype=str)
    for data in cl.read("de-new.csv"), cl.read("de-new.csv", known=model.vocabulary), text, cl.read(text):
        assert model.predict(data).tolist() == ["yes", "no", "yes"]
    with pytest.raises(cl.InputError, match="decimal="):
        model.predict(cl.read(text[:1]))
    assert model.predict(cl.read(text[:1], decimal="comma")).tolist() == ["yes"]
    assert model.predict(cl.read(text[:1], decimal="point")).tolist() == ["no"]
    assert model.predict(pd.DataFrame({"Betrag": [8.5, 8500]})).tolist() == ["no", "yes"]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_long_file_is_read_one_way(command, jobs):
    command("learn de-train.csv -o m.concept")
    Path("long.csv").write_text("Betrag;Land\n" + "8.500;DE\n" * 5200 + "1,5;AT\n")
    assert said(command(f"classify m.concept long.csv --json --jobs {jobs}")) == ["yes"] * 5200 + ["no"]


def test_test_data_is_read_as_the_training_data_was(command):
    Path("test.csv").write_text("Betrag;Land;Pruefen\n8.500;DE;yes\n1.200;AT;no\n")
    assert "1.000" in command("evaluate de-train.csv --test test.csv").out


@pytest.mark.parametrize("source", ["more.csv", "- --format csv"])
def test_a_resumed_model_reads_as_before(command, source):
    Path("more.csv").write_text(more := "Betrag;Land;Pruefen\n8.500;DE;yes\n9.250;AT;yes\n")
    command("learn de-train.csv --memory 100 -o m.concept")
    assert command(f"learn {source} --resume m.concept -o m.concept", more).status == 0
    saved = Path("m.concept").read_text()
    assert "Betrag = 8500," in saved and "Betrag = 1295.84," in saved and "decimal = comma" in saved


def test_thousands_beside_hundreds(command):
    data = cl.read("de-whole.csv")
    assert data.examples.cells["Betrag"].terms()[:5] == [916, 397, 361, 6829, 3637]
    assert "--decimal point" in data.warnings[0].message


@pytest.mark.parametrize(
    ("cells", "separator", "meant"),
    [
        (["1.234", "5.670"], ",", [1.234, 5.67]),
        (["1.234", "2"], ",", [1.234, 2]),
        (["1.234", "0.500", "950"], ",", [1.234, 0.5, 950]),
        (["8.500", "950"], ",", [8500, 950]),
        (["8.501", "950"], ";", [8501, 950]),
        (["8.501", "950"], ",", None),
        (["8.500", "50"], ",", None),
        (["8.500", "4.200"], ";", None),
    ],
)
def test_three_digits_after_a_point(cells, separator, meant):
    Path("t.csv").write_text(table(cells, separator))
    if meant is None:
        with pytest.raises(cl.InputError, match="--decimal"):
            cl.read("t.csv")
    else:
        assert cl.read("t.csv").examples.cells["x"].terms() == meant


POINT, COMMA, WHOLE = (["1.5", "900.5"], ["2000.5"]), (["1,5", "900,5"], ["2000,5"]), (["1", "900"], ["2000"])
RATES, SHARES = (["2.5%", "8%"], ["17.1%", "30%"]), (["0.025", "0.08"], ["0.171", "0.3"])
DAY_FIRST = ["13/01/2020", "20/02/2020"], ["25/06/2020"]
ANSWERS = ["no"], ["yes"]


@pytest.mark.parametrize(
    ("lesson", "cells", "meant"),
    [
        (POINT, ["8.500", "950"], "--decimal"),
        (POINT, ["8.125", "950"], "no no"),
        (POINT, ["8,500"], "yes"),
        (POINT, ["8,500.25-", "8,500.25"], "no yes"),
        (POINT, ["8,500", "2,5"], "no no"),
        (COMMA, ["8.500", "950"], "yes no"),
        (COMMA, ["8.500", "4.200", "1.5"], "--decimal"),
        (WHOLE, ["8.500", "950"], "yes no"),
        (WHOLE, ["8.500"], "--decimal"),
        (WHOLE, ["17%"], "column 'x' from plain numbers"),
        (WHOLE, ["17 kg"], "column 'x' from plain numbers"),
        (WHOLE, ["17x2"], "'17x2' is not one"),
        (WHOLE, ["$17", "$3000", "inf", "-inf"], "no yes yes no"),
        (RATES, ["2.5"], "column 'x' from percentages"),
        (RATES, ["0.8"], "column 'x' from percentages"),
        (RATES, ["0.025", "0.2"], "no yes"),
        (RATES, ["2,5 %", "120%"], "no yes"),
        (SHARES, ["2.5%", "20%"], "no yes"),
        ((["$5"], ["$50"]), ["€60"], "column 'x' in $, but here it is in €"),
        ((["$5"], ["$50"]), ["60 USD", "$1", "70"], "yes no yes"),
        (DAY_FIRST, ["01/12/2020", "12/01/2020", "2020-12-01"], "yes no yes"),
        (DAY_FIRST, ["01/12/2020", "12/25/2020"], "no yes"),
        ((["2020-01-13"], ["2020-06-25"]), ["01/12/2020"], "--dates"),
        (ANSWERS, ["Y", "n", "TRUE", "False", "1", "0", "t", "F", "YES "], "yes no yes no yes no yes no yes"),
        ((["0"], ["1"]), ["True", "no", "1"], "yes no yes"),
        (WHOLE, ["True"], "'True' is not one"),
        ((["N"], ["Y"]), ["yes", "no", "y", "n"], "yes no yes no"),
        ((["10001", "94110"], ["02134"]), ["2134", "10001"], "yes no"),
        ((["02134"], ["10001"]), ["2134.0", "10001.0"], "no yes"),
        ((["New York"], ["Oslo"]), ["new\u00a0york", "NEW  YORK", "oslo"], "no no yes"),
    ],
)
def test_new_cells(command, lesson, cells, meant):
    model = learned(*lesson)
    Path("new.csv").write_text(table(cells))
    result = command("classify m.concept new.csv --json")
    if meant.split()[0] in ("yes", "no"):
        assert said(result) == meant.split() == model.predict(pl.DataFrame({"x": cells})).tolist()
        assert not model.unseen_values(pl.DataFrame({"x": cells}))
    else:
        assert result.status == 2 and meant in result.err
        with pytest.raises(cl.InputError):
            model.predict(pl.DataFrame({"x": cells}))


def test_a_table_from_another_locale_is_not_read_by_the_models_mark():
    model = cl.learn(pl.DataFrame({"x": ["1.125", "7.250"] * 9, "w": ["0.5"] * 18, "ok": ["no", "yes"] * 9}))
    with pytest.raises(cl.InputError, match=r"'1,125' in column 'x'.*--decimal"):
        model.predict(pl.DataFrame({"x": ["1,125"], "w": ["0,5"]}))


def test_ways_to_say_yes(command):
    command("learn member.csv -o m.concept")
    assert said(command("classify m.concept member-new.csv --json")) == ["yes", "no", "yes", "no"]
    frame = pd.DataFrame({"member": [True, False], "spend": 5})
    assert cl.load("m.concept").predict(frame).tolist() == ["yes", "no"]


def test_letters_among_other_codes_are_no_answers():
    model = learned(["n", "o"], ["t"])
    assert set(model.unseen_values(pl.DataFrame({"x": ["f", "y", "no"]}))) == {("x", "f"), ("x", "y"), ("x", "no")}


@pytest.mark.parametrize("method", ["rules", "tree", "forest", "near-miss", "version-space", "nearest", "perceptron"])
def test_a_new_value_is_said_and_counted(method):
    model = cl.learn(cl.read("member.csv"), method=method)
    model.save("m.concept")
    new = pl.DataFrame({"member": ["lapsed", "yes", "lapsed", None, "n/a"], "spend": 50})
    for one in model, cl.load("m.concept"):
        is_said = ["never seen `[member = lapsed]`" in verdict.reason for verdict in one.classify_all(new)]
        assert is_said == [True, False, True, False, False]
        assert one.unseen_values(new) == {("member", "lapsed"): 2}


def test_only_recurring_names_of_tested_columns_are_saved():
    towns = [f"town{row // 2}" for row in range(60)] + ["AA", "aa"] * 15
    frame = pl.DataFrame({"town": towns, "pet": ["cat", "cat", "eel"] * 30, "ok": [town == "aa" for town in towns]})
    cl.learn(frame, method="rules").save("m.concept")
    saved = Path("m.concept").read_text()
    assert "column town: AA, aa [more = 30" in saved and "town7" not in saved and "eel" not in saved
    assert not cl.load("m.concept").unseen_values(pl.DataFrame({"town": ["town7"]}))


@pytest.mark.parametrize(
    "labels",
    [
        pd.Series([3, 7]),
        pd.Series([3, 7], dtype="category"),
        pd.Series([3, 7], dtype=object),
        pd.Series([-1, 1], dtype="Int8"),
        pd.Series([0.5, 2.0]),
        pd.Series([False, True]),
        pd.Series([False, True], dtype="boolean"),
        pd.Series(["3", "7"]),
    ],
)
@pytest.mark.parametrize("method", ["tree", None])
def test_predictions_have_the_callers_type(labels, method):
    frame = pd.DataFrame({"size": [1.5, 8.5] * 3, "ok": pd.concat([labels] * 3, ignore_index=True)})
    wanted = [(type(label), label) for label in frame["ok"].tolist()]
    model = cl.learn(frame, method=method)
    model.save("m.concept")
    for one in model, cl.load("m.concept"), cl.learn(pl.DataFrame(frame.to_dict("list")), method=method):
        verdicts = [verdict.prediction for verdict in one.classify_all(frame)]
        for given in one.predict(frame).tolist(), one.labels(frame), verdicts:
            assert [(type(label), label) for label in given] == wanted
        assert one.score(frame) == (6, 0)


def test_a_files_classes_stay_text():
    Path("t.csv").write_text("size,ok\n1,3\n9,7\n")
    assert cl.learn(cl.read("t.csv")).predict(pd.read_csv(io.StringIO("size\n1\n"))).tolist() == ["3"]


@pytest.mark.parametrize("method", ["rules", "tree", "forest", "near-miss", "nearest", "perceptron"])
def test_the_other_classes_are_not_the_positive_one(command, method):
    Path("cars.csv").write_text("size,class\n" + "1,unacc\n2,unacc\n5,acc\n20,good\n" * 8)
    assert "unacc" not in command(f"learn cars.csv --positive good --method {method} -o m.concept").out
    result = command("classify m.concept cars.csv --json")
    assert said(result)[:4] == [record["label"] for record in result.records[:4]] == ["not good"] * 3 + ["good"]
    assert [record["verdict"] for record in result.records[2:4]] == ["no", "yes"]
    assert "unacc" not in Path("m.concept").read_text() + cl.load("m.concept").in_words()
