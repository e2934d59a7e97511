"""Cells such as `3:45`, which may be minutes and seconds or hours and minutes."""

import pickle
import sqlite3

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.core.background import Background
from conceptlearn.core.terms import UNKNOWN, Duration, spell
from conceptlearn.formats.conventions import Conventions
from conceptlearn.formats.streaming.rows import rows_of, table_from
from conceptlearn.language.tokens import term_of


def short(seconds):
    return [f"{it // 60}:{it % 60:02}" for it in seconds]


RACES = short(range(207, 1500, 43)), short(range(1561, 4600, 101))
TRACKS = short(range(121, 240, 7)), short(range(302, 730, 23))
CLOCK = [f"0{it}" for it in short(range(367, 590, 11))], short(range(727, 1300, 31))


def frame(cells):
    return pl.DataFrame({"x": cells, "k": "a"})


def learn(no, yes, **options):
    labels = pl.Series("y", ["no"] * len(no) + ["yes"] * len(yes))
    return cl.learn(frame(no + yes).with_columns(labels), **options)


def answers(model, cells):
    """The same whether or not the cells were read with the model's help, and by the printed model."""
    data = frame(cells)
    found = [model.predict(data), model.predict(cl.read(data)), model.predict(cl.read(data, known=model.vocabulary))]
    found.append(cl.load(cl.parse(str(model))).predict(data))
    assert all(it.tolist() == found[0].tolist() for it in found)
    return " ".join(found[0])


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        ("3:45 12:07 75:30", [225, 727, 4530]),
        ("59:10 1:02:03 12:07", [3550, 3723, 727]),
        ("1:23.45 1:24,5 1:25", [83.45, 84.5, 85]),
        ("09:31 17:46 12:02", [34260, 63960, 43320]),
        ("9:30 17:45:10 12:00", [34200, 63910, 43200]),
        ("1h49m 45m 2h", [6540, 2700, 7200]),
        ("90s 2min 1.5hours", [90, 120, 5400]),
        ("0:03:45 1:02:03 0:00:09", [225, 3723, 9]),
    ],
)
def test_the_column_shows_its_form(cells, seconds):
    assert cl.read(frame(cells.split())).examples.cells["x"].terms() == seconds


@pytest.mark.parametrize("method", ["rules", "tree"])
def test_thresholds_are_written_as_the_cells_were(method, tmp_path):
    model = learn(*RACES, method=method)
    model.save(tmp_path / "m.concept")
    for one in model, cl.load(tmp_path / "m.concept"), pickle.loads(pickle.dumps(model)):
        assert " 25:" in str(one) and " 25:" in one.classify_all(frame(["3:00"]))[0].reason
        assert answers(one, ["1:02:03", "59:10", "12:00"]) == "yes yes no"
        assert answers(one, ["0:20:03", "1:00:00"]) == "no yes"
        assert answers(one, ["09:30", "17:45"]) == "no no"


def test_exports_take_seconds():
    query = f"SELECT {learn(*RACES).export('sql')} FROM (SELECT 1400 AS x UNION ALL SELECT 1600)"
    assert sqlite3.connect(":memory:").execute(query).fetchall() == [("no",), ("yes",)]


def test_three_parts_need_a_sign_of_what_two_parts_were():
    model = learn(*TRACKS)
    assert answers(model, ["3:45", "1:02:03"]) == "no yes"
    for one, cells in (model, ["0:03:45"]), (model, ["3:45:00"]), (learn(*RACES), ["12:07:00", "59:10:00"]):
        for data in frame(cells), cl.read(frame(cells)):
            with pytest.raises(cl.InputError, match=r"column 'x' from cells with two parts"):
                one.predict(data)


def test_times_of_day_take_seconds_too():
    model = learn(*CLOCK)
    assert answers(model, ["08:15:00", "2:30 PM", "1:15"]) == "no yes no"
    assert answers(model, ["23:59", "4:07"]) == "yes no"


def test_minutes_beside_hours_after_three_parts():
    model = learn([f"0:{n}:07" for n in range(20, 45)], [f"1:{n}:07" for n in range(20, 45)])
    assert answers(model, ["31:10", "1:32:03"]) == "no yes"


def test_durations_with_units():
    model = learn([f"{n}m" for n in range(20, 45)], [f"1h {n}m" for n in range(20, 45)])
    assert [answers(model, [cell]) for cell in ("30m", "2h", "95 min", "1:30:00")] == ["no", "yes", "yes", "yes"]


def test_a_mixture_in_doubt_is_refused_until_it_is_declared(tmp_path):
    data = frame(["0:45:10", "1:30", "2:15"])
    with pytest.raises(cl.InputError, match=r"'1:30' could be.*column x \[time"):
        cl.read(data)
    for form, seconds in ("m:ss", 90), ("h:mm", 5400):
        (tmp_path / "x.concept").write_text(f'column x [time = "{form}"]')
        assert cl.read(data, tmp_path / "x.concept").examples.cells["x"].terms()[1] == seconds


def test_a_rare_word_among_durations_is_unknown():
    assert cl.read(frame(["DNF", *RACES[0]])).examples.cells["x"].terms()[:2] == [UNKNOWN, 207]


def test_a_hand_written_threshold_is_on_the_scale_of_the_cells():
    model = cl.load(cl.parse("predict y { if [x in 9:30..12:00] then yes\n else no }"))
    assert answers(model, ["09:15", "09:45", "17:00"]) == "no yes no"


@given(st.floats(allow_nan=False, allow_infinity=False, max_value=1e10), st.booleans())
def test_a_duration_reads_back(seconds, has_hours):
    assert term_of(spell(Duration(seconds, has_hours))) == seconds


@pytest.mark.parametrize("cells", [RACES, TRACKS, CLOCK])
def test_kept_rows_are_read_beside_new_ones(cells):
    table = cl.read(frame(cells[0] + cells[1])).examples
    rows = rows_of(table)
    rows.append(rows[0]._replace(cells=(cells[0][0], "a")))
    seconds = table_from(rows, Background(table.background.vocabulary), None, Conventions()).examples.cells["x"].terms()
    assert seconds == [*table.cells["x"].terms(), seconds[0]]
