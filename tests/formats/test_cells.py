"""What the cells of a table are taken for: one word or several, a class or a gap, an id or a measurement."""

import datetime
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.core.columns import INFINITY
from conceptlearn.core.notation import Notation
from conceptlearn.core.terms import UNKNOWN
from conceptlearn.core.vocabulary import Vocabulary

FAULTS = Path(__file__).parents[1] / "faults"
ROWS = range(1, 41)


def read(cells, name="x"):
    cells = list(cells)
    return cl.read(pd.DataFrame({name: cells, "k": "a", "ok": (["yes", "no"] * len(cells))[: len(cells)]}))


def test_genotypes_stay_apart(tmp_path):
    data = cl.read(FAULTS / "tables/geno.csv")
    cl.learn(data).save(tmp_path / "m.concept")
    model = cl.load(tmp_path / "m.concept")
    assert "[genotype = aa] then yes" in str(model) and model.score(data) == (90, 0)
    for one in model, cl.load(cl.parse(str(model))):
        assert [one.predict(pl.DataFrame({"genotype": [it]}))[0] for it in ("AA", "Aa", "aa")] == ["no", "no", "yes"]
    data = cl.read(FAULTS / "tables/geno-target.csv")
    assert set(cl.learn(data).predict(data)) == {"AA", "Aa", "aa"}


def test_compared_columns_keep_their_genotypes():
    kinds = ["AA", "Aa", "aa", "BB", "Bb", "CC"]
    pairs = [(first, second) for first in kinds for second in kinds] * 2
    frame = pl.DataFrame([(*pair, pair[0] == pair[1]) for pair in pairs], ["mother", "father", "same"], orient="row")
    assert cl.learn(frame, method="rules").predict(frame).tolist() == frame["same"].to_list()


@pytest.mark.parametrize(
    "cells", ["AA Aa aa", "Rr rr", "AaBb AABB aabb", "AAA Aaa", "Co CO", "mW MW", "m M", "aB3xQ Ab3Xq", "n f t"]
)
def test_codes_stay_apart(cells):
    data = read(cells.split())
    assert data.examples.cells["x"].terms() == cells.split() and not data.warnings


@pytest.mark.parametrize(
    ("cells", "meant"),
    [("red Red red", "red red red"), ("DE de DE", "DE DE DE"), ("No no NO no", "no no no no"), ("Y yes N FALSE", None)],
)
def test_one_word_is_one_value_with_a_warning(cells, meant):
    data = read(cells.split())
    assert data.examples.cells["x"].terms() == (meant or "yes yes FALSE FALSE").split()
    assert "spells one value in several ways" in data.warnings[0].message


def test_a_model_tells_apart_what_a_file_alone_would_not():
    model = cl.load(cl.parse("attribute x: red, Red; predict ok { if [x = Red] then yes; else no }"))
    assert model.predict(read(["red", "Red", "red"])).tolist() == ["no", "yes", "no"]


def test_rows_with_na_for_a_label_are_unlabelled():
    model = cl.learn(data := cl.read(FAULTS / "tables/na01.csv"))
    assert model.targets["y"].classes == ("1", "0") and model.score(data) == (37, 0)


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        ("yes no NA", "yes no"),
        ("cat dog N/A null NaN", "cat dog"),
        ("0 1 .", "0 1"),
        ("EU AS NA", "EU AS NA"),
        ("+ -", "+ -"),
        ("Na Cl", "Na Cl"),
        ("low high unknown", "low high unknown"),
    ],
)
def test_which_labels_are_classes(cells, classes):
    outcome = cl.read(pl.DataFrame({"k": "a", "y": cells.split()})).examples.outcome
    assert [it for it in outcome.terms() if it is not UNKNOWN] == classes.split()


def test_infinity_is_beyond_every_number(tmp_path):
    data = cl.read(FAULTS / "tables/ratios.csv")
    assert data.examples.cells["ratio"].terms()[0] == INFINITY
    cl.learn(data, memory=100).save(tmp_path / "m.concept")
    model = cl.load(tmp_path / "m.concept")
    assert model.score(data) == (60, 0)
    assert model.predict(pl.DataFrame({"ratio": [float("inf"), -float("inf")]})).tolist() == ["yes", "no"]
    with pytest.raises(cl.InputError, match="infinite"):
        cl.learn(pl.DataFrame({"k": "a", "y": [1.5, 2.5, 3.5, float("inf")]}))


def test_a_year_is_a_measurement():
    assert "[year" in str(cl.learn(cl.read(FAULTS / "tables/sales.csv")))


@pytest.mark.parametrize(
    ("name", "cells", "second"),
    [
        ("day", ROWS, 2),
        ("rpm", range(30, 70), 31),
        ("wait", pd.to_timedelta(ROWS, unit="s"), 2),
        ("wait", [datetime.timedelta(minutes=row) for row in ROWS], 120),
        ("wait", [f"{row} days 01:00:00.250" for row in ROWS], 176400.25),
        ("at", [f"1:{row:02} PM" for row in ROWS], 46920),
        ("mass", [f"{row} kg" for row in ROWS], 2),
        ("term", [f"{row} week{'s' * (row > 1)}" for row in ROWS], 2),
        ("when", pd.period_range("2020-01", periods=40, freq="M"), "2020-02-01"),
        ("when", pd.date_range("2020", periods=40).strftime("%a, %d %b %Y"), "2020-01-02"),
    ],
)
def test_a_measurement_is_no_id(name, cells, second):
    assert read(cells, name).examples.columns[name].terms()[1] == second


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("n", ROWS),
        ("Order No.", range(5000, 9000, 100)),
        ("loanID", [4, 9, 2]),
        ("id", [row // 3 for row in range(90)]),
        ("animal", ["ant", "bee", "cat", "dog", "eel", "fox"]),
        ("name", ["Ann", "Bo"]),
        ("name", ["Ann Lee", "Bo Diaz"] * 20),
        ("Last_Name", ["Lee", "Lee", "Diaz"]),
        ("patient_id", [1, 1, 2, 2]),
        ("from", ["a@example.org", "b@example.org"] * 20),
        ("c", ["(555) 010-0199", "+44 20 7946 0000"] * 2),
        ("phone", [5550100199, 5550100198] * 2),
        ("home address", ["1 Main St", "2 High St"] * 2),
    ],
)
def test_ids_and_personal_data_are_left_out(name, cells):
    assert list(read(cells, name).examples.columns) == ["k"]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("colour", ["red", "green", "blue"]),
        ("phone", ["yes", "no"] * 3),
        ("email", [0, 1, 2] * 3),
        ("store_id", [1, 2] * 20),
        ("customer", ["Small Business", "Home Office"] * 20),
        ("band", ["100000-200000", "200000-300000"] * 2),
    ],
)
def test_what_only_resembles_them_stays(name, cells):
    assert name in read(cells, name).examples.columns


@pytest.mark.parametrize("method", [None, "nearest", "tree"])
def test_people_do_not_reach_the_model(tmp_path, method):
    data = cl.read(FAULTS / "models/people.csv")
    cl.learn(data, method=method, memory=50).save(tmp_path / "m.concept")
    saved = (tmp_path / "m.concept").read_text()
    assert not data.warnings and not any(part in saved for part in ("Person", "example.org", "-45-"))


def test_a_declared_column_stays(tmp_path):
    (tmp_path / "keep.concept").write_text("column email")
    assert "email" in cl.read(FAULTS / "models/people.csv", tmp_path / "keep.concept").examples.columns


def test_free_text_is_no_target():
    frame = pl.DataFrame({"ok": ["yes", "no"] * 10_000, "remark": [f"said thing {row}" for row in range(20_000)]})
    with pytest.raises(cl.InputError, match=r"last column, 'remark'.*20,000 different.*--target"):
        cl.learn(frame)
    with pytest.raises(cl.InputError, match=r"e-mail addresses.*--target"):
        cl.learn(pl.DataFrame({"ok": ["yes", "no"], "from": ["a@example.org", "b@example.org"]}))


def test_ids_alone_teach_nothing():
    with pytest.raises(cl.InputError, match=r"no column is left.*'pupil'"):
        cl.learn(pl.DataFrame({"pupil": list("abcdefgh"), "ok": ["yes", "no"] * 4}))


def test_a_frames_names_may_repeat():
    assert list(cl.read(pd.DataFrame([[1, 2, 3]], columns=["a", "a", ""])).examples.cells) == ["a", "a_2", "column3"]


def test_a_moment_has_one_spelling():
    model = cl.load(cl.parse('attribute x: date; predict ok { if [x = "2020-01-05T13:30"] then yes; else no }'))
    assert model.predict(pl.DataFrame({"x": ["2020-01-05 13:30:00"]})).tolist() == ["yes"]


@given(
    st.lists(st.decimals(-(10**7), 10**7, places=3), min_size=1, max_size=4),
    st.builds(Notation, st.sampled_from(["point", "comma"]), st.sampled_from([None, "%", "€", "kg"])),
)
def test_a_number_written_in_a_notation_reads_back(amounts, notation):
    cells = [notation.cell(f"{amount:f}") for amount in amounts]
    known = Vocabulary(attributes=cl.parse("attribute x: number").vocabulary.attributes)
    column = cl.read(pl.DataFrame({"x": cells, "ok": "yes"}), known=known).examples.cells["x"]
    assert column.terms() == list(map(float, amounts))


@given(
    st.text(min_size=1, max_size=3),
    st.builds(
        Notation,
        decimal=st.sampled_from([None, "point", "comma", "none"]),
        unit=st.sampled_from([None, "%", "$", "kg"]),
        largest=st.sampled_from([None, 1, 0.3, 1e-9]),
        dates=st.sampled_from([None, "day-first"]),
        type=st.sampled_from([None, "boolean"]),
        values=st.lists(st.text(max_size=3) | st.sampled_from(["007", "1.0", "with", "?"]), unique=True).map(tuple),
        position=st.integers(0, 3),
    ),
)
def test_a_column_statement_reads_back(name, notation):
    assert cl.parse(notation.statement(name)).vocabulary.notations == {name: notation}


@pytest.mark.parametrize("setting", ["decimal = dot", "dates = 3", "largest = 5", "position = x", "colour = red"])
def test_a_wrong_setting_is_refused(setting):
    with pytest.raises(cl.InputError, match=setting.split()[0]):
        cl.parse(f"column x [{setting}]")


def test_column_is_still_a_name():
    assert len(cl.parse("column: pillar; column [height = 3]; column(a); a: column").background.world) == 3
