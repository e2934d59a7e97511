"""Cells that a model, or a habit, could misread without a word."""

import json
import random

import pytest

import conceptlearn as cl


@pytest.fixture
def write(tmp_path):
    def write(cells, separator=",", name="x", labels=None):
        rows = [[name, "kind"], *([cell, "a"] for cell in cells)]
        if labels:
            rows = [[*row, label] for row, label in zip(rows, ["y", *labels], strict=True)]
        file = tmp_path / ("train.csv" if labels else "new.csv")
        file.write_text("".join(separator.join(row) + "\n" for row in rows))
        return file

    return write


@pytest.fixture
def learn(write, tmp_path):
    def learn(no, yes, separator=",", name="x"):
        labels = ["no"] * len(no) + ["yes"] * len(yes)
        cl.learn(cl.read(write(no + yes, separator, name, labels))).save(tmp_path / "m.concept")
        return cl.load(tmp_path / "m.concept")

    return learn


def answers(model, file):
    return list(model.predict(cl.read(file, known=model.vocabulary)))


@pytest.mark.parametrize(
    ("mark", "cells", "separator"),
    [
        (".", ["7.200", "705", "8.440"], ";"),
        (".", ["7.201", "705"], ";"),
        (".", ["7.200", "705"], "\t"),
        (".", ["6.591", "2.843"], ";"),
        (",", ["1.250", "2.375"], ","),
        (",", ['"7,200"', "705"], ","),
    ],
)
def test_a_files_signs_against_the_models_mark_are_refused(learn, write, mark, cells, separator):
    model = learn([f"{n}{mark}25" for n in range(20)], [f"{n}{mark}25" for n in range(5000, 5020)], ";")
    file = write(cells, separator)
    with pytest.raises(cl.InputError, match=r"column 'x'.*--decimal"):
        answers(model, file)
    with pytest.raises(cl.InputError, match=r"column 'x'.*--decimal"):
        model.predict(cl.read(file))


@pytest.mark.parametrize(("mark", "separator", "answer"), [(".", ",", "no"), (",", ";", "yes"), (",", "\t", "yes")])
def test_a_file_without_signs_follows_the_model(learn, write, mark, separator, answer):
    model = learn([f"{n}{mark}25" for n in range(20)], [f"{n}{mark}25" for n in range(5000, 5020)], ";")
    assert answers(model, write(["7.201", "8.443"], separator)) == [answer] * 2


def test_two_parts_are_ambiguous_after_durations_with_three(learn, write):
    model = learn([f"0:02:{n}" for n in range(10, 40)], [f"0:07:{n}" for n in range(10, 40)])
    assert answers(model, write(["0:02:10", "0:07:30"])) == ["no", "yes"]
    with pytest.raises(cl.InputError, match="column 'x' from durations"):
        answers(model, write(["02:10", "07:30"]))
    with pytest.raises(cl.InputError, match="column 'x' from durations"):
        model.predict(cl.read(write(["02:10", "07:30"])))


@pytest.mark.parametrize(("early", "late"), [("09:{}:05", "17:{}:05"), ("1:{}", "3:{}")])
def test_two_parts_are_hours_and_minutes_after_times_of_day_or_two_parts(learn, write, early, late):
    model = learn([early.format(n) for n in range(10, 40)], [late.format(n) for n in range(10, 40)])
    assert answers(model, write(["01:15", "17:30"])) == ["no", "yes"]


@pytest.mark.parametrize(("one", "twin", "other"), [("1.1", "1.10", "1.2"), ("250.0", "250.00", "250.01")])
def test_recurring_codes_that_are_one_number_stay_apart(learn, write, one, twin, other):
    model = learn([one, other] * 10, [twin] * 10)
    assert answers(model, write([one, twin, other])) == ["no", "yes", "no"]
    assert list(model.predict(cl.read(write([one, twin, other])))) == ["no", "yes", "no"]


@pytest.mark.parametrize("cells", ["5 5.0 6 7.5", "1.5 1.50 2.5 2.50 3.5 3.50"])
def test_measurements_with_two_spellings_are_numbers(write, cells):
    data = cl.read(write(cells.split() * 10, labels=["no", "yes"] * 5 * len(cells.split())))
    assert data.vocabulary.attributes["x"].type == "number" and not data.warnings


@pytest.mark.parametrize(("name", "is_kept"), [("price index", True), ("row index", False), ("index", False)])
def test_an_index_of_something_is_a_measurement(write, name, is_kept):
    cells = map(str, random.Random(0).sample(range(100_000, 300_000), 40))
    assert (name in cl.read(write(cells, name=name, labels=["no", "yes"] * 20)).examples.columns) == is_kept


def test_times_without_a_colon_are_ordered(learn, write):
    model = learn([f"06{n}" for n in range(10, 40)], [f"16{n}" for n in range(10, 40)], name="dep_time")
    assert answers(model, write(["0005", "2359"], name="dep_time")) == ["no", "yes"]
    rooms = cl.read(write(["0101", "0102", "1204"] * 4, name="room", labels=["no", "yes"] * 6))
    assert rooms.examples.cells["room"].terms()[0] == "0101"


def test_dates_with_points_and_short_years(learn, write):
    model = learn([f"{n}/01/2021" for n in range(10, 30)], [f"{n}/11/2021" for n in range(10, 30)])
    assert answers(model, write(["25.12.21", "03.02.21"])) == ["yes", "no"]
    with pytest.raises(cl.InputError, match=r"century of '09.12.51'.*four digits"):
        answers(model, write(["09.12.51"]))


def test_a_century_in_doubt_is_named(write):
    data = cl.read(write(["26/04/71", "09/12/51", "14/01/83", "13/03/46"], labels=["no", "yes"] * 2))
    assert "the century of '09/12/51' is in doubt; write the years with four digits" in str(data.warnings[0])


@pytest.mark.parametrize("count", [1, 2000])
def test_a_record_of_nulls_gets_a_verdict(learn, tmp_path, count):
    model = learn([f"{n}.5" for n in range(20)], [f"{n}.5" for n in range(50, 70)])
    records = [{"x": 60}, {"x": None}, {"x": 1}] * count
    (tmp_path / "new.json").write_text(json.dumps(records))
    (tmp_path / "new.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert len(answers(model, tmp_path / "new.json")) == len(answers(model, tmp_path / "new.jsonl")) == len(records)
