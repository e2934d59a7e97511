"""One exported expression gives the model's answers in three databases, whatever the types of the columns."""

import sqlite3
from datetime import date, datetime
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings

import conceptlearn as cl
from tests.formats.databases import database  # noqa: F401
from tests.formats.test_row_exports import CLASSES, DECLARED, NAME, NUMBERS, ROWS, SIZE, by_python, loaded, runs

FAULTS = Path(__file__).parents[1] / "faults" / "sql"


def check(db, model, type, cells, expected=None):
    """The cells are those of a column `x`."""
    rows = [{"x": cell} for cell in cells]
    own = model.predict(cl.read(pl.DataFrame(rows), known=model.vocabulary)).tolist()
    assert expected is None or own == expected.split()
    assert db.answers(model.export("sql"), {"x": type}, rows) == own
    assert by_python(model, rows) == own


def asking(test):
    return loaded(f"predict t {{ if [x {test}] then yes; if [x is unknown] then unknown; else no }}")


def learned(cells, labels, **options):
    return cl.learn(pl.DataFrame({"x": cells * 20, "t": labels * 20}), **options)


@pytest.mark.parametrize("name", ["wind", "real", "yesno"])
def test_a_missing_column_is_an_error(database, name):  # noqa: F811
    with pytest.raises(Exception, match=r"no such column|not found|does not exist"):
        database.answers(cl.export(FAULTS / f"{name}.concept", to="sql"), {"other": "INTEGER"}, [{"other": 5}])


def test_a_real_and_a_boolean(database):  # noqa: F811
    sizes, members = [{"size": it} for it in (0.1, 0.11)], [{"member": it} for it in (True, False, None)]
    assert database.answers(cl.export(FAULTS / "real.concept", to="sql"), {"size": "REAL"}, sizes) == ["small", "big"]
    for model in cl.load(FAULTS / "yesno.concept"), cl.learn(cl.read(FAULTS / "yesno.csv")):
        assert database.answers(model.export("sql"), {"member": "BOOLEAN"}, members)[:2] == ["go", "stay"]


@pytest.mark.parametrize("type", ["REAL", "DOUBLE PRECISION", "NUMERIC(9, 4)", "TEXT"])
@pytest.mark.parametrize("test", ["<= 0.1", "> 0.7", "= 19.99", "!= 0.7", "in 0.1..0.7", "in 0.1 | 100"])
def test_numbers(database, type, test):  # noqa: F811
    check(database, asking(test), type, [0.1, 0.7, 19.99, 100.0, -5.0, 0.1001, None])


def test_every_digit_of_a_double_counts(database):  # noqa: F811
    check(database, asking("<= 0.3"), "DOUBLE PRECISION", [0.3, 0.1 + 0.2, np.nan], "yes no unknown")
    check(database, asking("= 0.9199999999999999"), "DOUBLE PRECISION", [0.9199999999999999, 0.92], "yes no")
    check(database, asking("> 2.5"), "INTEGER", [2, 3, None], "no yes unknown")


@pytest.mark.parametrize("type", ["TEXT", "VARCHAR(9)", "CHAR(9)", "weather"])
@pytest.mark.parametrize("test", ["= rainy", "!= Sunny", "in fog | hail"])
def test_names(database, type, test):  # noqa: F811
    check(database, asking(test), type, ["sunny", "Rainy", "fog", None])


@pytest.mark.parametrize("words", [("yes", "no"), ("Y", "N"), ("TRUE", "FALSE"), (True, False)])
@pytest.mark.parametrize(
    ("type", "cells"),
    [("BOOLEAN", [True, False, None]), ("INTEGER", [1, 0, None]), ("TEXT", ["Y", "no", "True", "f", "", "NA", " n "])],
)
def test_yes_and_no(database, words, type, cells):  # noqa: F811
    check(database, learned(list(words), ["go", "stay"]), type, cells)


@pytest.mark.parametrize(("type", "cells"), [("BOOLEAN", [True, False]), ("TEXT", ["true", "false"])])
def test_booleans_for_a_column_that_was_learned_from_1_and_0(database, type, cells):  # noqa: F811
    check(database, learned([1, 0], ["go", "stay"]), type, cells, "go stay")


@pytest.mark.parametrize("type", ["INTEGER", "REAL", "NUMERIC(9, 2)", "TEXT"])
def test_codes(database, type):  # noqa: F811
    check(database, learned(["02134", "10001", "00501"], ["near", "far", "far"]), type, [2134, 10001, 501, 21340])
    check(database, loaded("attribute x: 1, 10, many\npredict t { if [x = 1] then a; else b }"), type, [1, 10])


def test_letter_case_and_blanks(database):  # noqa: F811
    check(database, learned(["AA", "Aa", "aa"], ["a", "b", "c"]), "TEXT", ["AA", "Aa", "aa", "aA", "n/a"])
    check(
        database, learned(["Côte d'Or", "Jura"], ["a", "b"]), "TEXT", ["CÔTE D'OR", "côte d\u2019or", "jura"], "a a b"
    )
    model = loaded("column x: red, blue\npredict t { if [x != red] then a; if [x is unknown] then b; else c }")
    check(database, model, "TEXT", ["blue", "", "?", "N/A", None, "RED", "green"], "a b b b b c a")


@pytest.mark.parametrize("test", ["> 2020-01-05", "= 2020-01-05", '>= "2020-01-05T13:30"', '= "2020-01-05T13:30:00"'])
@pytest.mark.parametrize(
    ("type", "cells"),
    [
        ("DATE", [date(2020, 1, 4), date(2020, 1, 5), date(2020, 1, 6), None]),
        ("TIMESTAMP", [datetime(2020, 1, 5), datetime(2020, 1, 5, 13, 30), datetime(2020, 1, 5, 13, 29, 59), None]),
        ("TIMESTAMPTZ", ["2020-01-05 00:00:00+00:00", "2020-01-05 22:30:00+09:00", "2020-01-04 23:00:00-02:00"]),
        ("TEXT", ["2020-01-05", "2020-01-05T13:30:00", "2020-01-05T13:30:00Z", "2020-01-05 14:00:00+01:00", None]),
    ],
)
def test_dates(database, test, type, cells):  # noqa: F811
    check(database, asking(test), type, cells)


@pytest.mark.parametrize("options", [{}, {"method": "forest", "trees": 3}])
@pytest.mark.parametrize("labels", [[3, 7], [True, False], [0.0, 1.0]])
def test_classes_keep_their_type(database, labels, options):  # noqa: F811
    check(database, learned(["up", "down"], labels, **options), "TEXT", ["down", "up"])


@settings(max_examples=12)
@given(run=runs(CLASSES) | runs(NUMBERS))
def test_decisions(database, run):  # noqa: F811
    model = loaded(f"{DECLARED}predict t {run}")
    own = model.predict(cl.read(pl.DataFrame(ROWS, infer_schema_length=None), known=model.vocabulary))
    types = {
        NAME: "TEXT",
        "other": "VARCHAR(9)",
        "grade": "TEXT",
        SIZE: "REAL",
        "y": "NUMERIC(4, 1)",
        "day": "TIMESTAMP",
    }
    expected = pytest.approx(own.tolist()) if own.dtype == float else own.tolist()
    assert database.answers(model.export("sql"), types, ROWS) == expected


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_sqlite_reads_an_imported_csv_file(database):  # noqa: F811
    check(database, asking("> 20"), "TEXT", ["5", "100", "", "NA"], "no yes unknown unknown")
    with pytest.raises(sqlite3.Error, match=r"not a plain number: \$5"):
        database.answers(asking("> 20").export("sql"), {"x": "TEXT"}, [{"x": "$5"}])


def test_python_reads_a_32_bit_float_as_it_is_written():
    assert by_python(asking("<= 0.1"), [{"x": np.float32(0.1)}, {"x": float("-inf")}]) == ["yes", "yes"]


def test_a_control_character_is_refused():
    with pytest.raises(cl.InputError, match="control character"):
        asking('= "a\\u001bb"').export("sql")


def test_text_with_a_point_for_thousands_is_an_error_after_decimal_commas(database):  # noqa: F811
    model = learned(["1.200,50", "7.400,25"], ["small", "big"])
    check(database, model, "TEXT", ["8.5", "8500", "0.125", "8500.125", None])
    assert database.answers(model.export("sql"), {"x": "DECIMAL(9, 3)"}, [{"x": "8.500"}]) == ["small"]
    assert by_python(model, [{"x": 8.125}]) == ["small"]
    for type in "TEXT", "VARCHAR(9)":
        with pytest.raises(Exception, match="not a plain number"):
            database.answers(model.export("sql"), {"x": type}, [{"x": "8.500"}])
    with pytest.raises(ValueError, match="not a plain number"):
        by_python(model, [{"x": "-8.500"}])
