"""Readings that rest on evidence from the table, and are refused where it has none."""

import random

import polars as pl
import pytest

import conceptlearn as cl
from conceptlearn.discovery.kinds.instances import instances_of

ROWS = range(1, 61)


def labelled(cells, name="x", **others):
    half = len(cells) // 2
    return pl.DataFrame({name: cells, **(others or {"k": "a"}), "y": ["no"] * half + ["yes"] * (len(cells) - half)})


def noise(seed):
    chance = random.Random(seed)
    return [chance.gauss(0, 1) for _ in ROWS]


def test_a_frames_text_follows_a_decimal_comma_only_with_a_sign():
    model = cl.learn(labelled([f"{n},25" for n in (*range(20), *range(1000, 1020))]))
    doubtful = pl.DataFrame({"x": ["1.250"]})
    with pytest.raises(cl.InputError, match=r"'1.250' in column 'x' could be 1250 or 1.250.*decimal="):
        model.predict(doubtful)
    assert model.predict(cl.read(doubtful, decimal="comma")).tolist() == ["yes"]
    assert model.predict(cl.read(doubtful, decimal="point")).tolist() == ["no"]
    for other in "2,5", "250":
        assert model.predict(pl.DataFrame({"x": ["1.250", other]})).tolist() == ["yes", "no"]


@pytest.mark.parametrize("name", ["rpm", "dose", "Drehzahl", "floor"])
def test_a_first_column_that_counts_is_a_measurement(name):
    rising = [row + error for row, error in zip(ROWS, noise(1), strict=True)]
    for other in noise(0), rising:
        assert name in cl.read(labelled(list(ROWS), name, z=other)).examples.columns
    assert f"[{name} " in str(cl.learn(labelled(list(ROWS), name, z=noise(0))))


@pytest.mark.parametrize("name", ["X", "flower"])
def test_a_count_of_rows_that_were_sorted_by_class_is_left_out(name):
    petal = [error + 3 * (row > 30) for row, error in zip(ROWS, noise(2), strict=True)]
    for other in petal, ["long" if it > 1.5 else "short" for it in petal]:
        assert "sorted by the target" in cl.read(labelled(list(ROWS), name, petal=other)).examples.left_out[name]


@pytest.mark.parametrize(
    "rows",
    [
        [f"word{'s' * n},place{'s' * n}" for n in range(12)],
        ["we won a prize today,odd", *(f"see you at {n} then,{'ab'[n % 2]}" for n in range(30))],
        ["ann@example.org,odd", *(f"{'b' * n}@example.org,{'ab'[n % 2]}" for n in range(1, 30))],
    ],
)
def test_a_first_row_of_words_that_may_be_an_example_is_refused(rows, tmp_path):
    (file := tmp_path / "t.csv").write_text("\n".join(rows))
    with pytest.raises(cl.InputError, match="--header"):
        cl.read(file)
    assert len(cl.read(file, header="no")) == len(rows)


def test_a_frame_as_pandas_prints_it(tmp_path):
    (file := tmp_path / "t.dat").write_text("   size   ok\n0   2.5  yes\n1   4.0   no\n2   1.5  yes\n")
    assert cl.read(file).examples.cells["size"].terms() == [2.5, 4, 1.5]


def test_a_lone_yes_above_noes_is_an_example(tmp_path):
    (file := tmp_path / "t.csv").write_text("New York,yes\nNew Delhi,no\n" * 9)
    assert len(cl.read(file)) == 18


@pytest.mark.parametrize("cells", ["1.2.21 25.12.21 7.3.21", "01-02-21 25-12-21 7-3-21", "02-01-21 12-25-21 3-7-21"])
def test_dates_with_short_years(cells):
    assert cl.read(labelled(cells.split())).examples.cells["x"].terms() == ["2021-02-01", "2021-12-25", "2021-03-07"]


@pytest.mark.parametrize("cells", ["1.2.21 1.2.22 1.3.10", "1.13.10 1.14.10 2.15.10", "21-12-25 21-11-03 21-02-14"])
def test_versions_and_years_that_may_come_first_stay_names(cells):
    data = cl.read(labelled(cells.split()))
    assert data.examples.cells["x"].terms() == cells.split() and "--dates" in str(data.warnings[0])


def test_a_year_that_may_come_first_is_refused_by_a_model_without_an_order():
    model = cl.learn(labelled([f"{2019 + n // 10}-01-{10 + n}" for n in range(20)]))
    with pytest.raises(cl.InputError, match="could be several dates"):
        model.predict(pl.DataFrame({"x": ["19-12-25"]}))


@pytest.mark.parametrize(("form", "answers"), [("{}/{}/2021", ["no", "yes"]), ("{1}/{0}/2021", ["yes", "no"])])
def test_dates_in_doubt_wait_for_a_model(form, answers, tmp_path):
    model = cl.learn(labelled([form.format(day, month) for month in (2, 10) for day in range(13, 28)]))
    labelled(["11/01/2021", "01/11/2021"]).write_csv(file := tmp_path / "t.csv")
    data = cl.read(file)
    assert model.predict(data).tolist() == answers
    iso = cl.learn(labelled([f"2021-{month}-{day}" for month in ("02", "10") for day in range(13, 28)]))
    for use in cl.learn, cl.evaluate, list, iso.predict, lambda it: instances_of(it, (), None, None):
        with pytest.raises(cl.InputError, match=r"t.csv:2:1: '11/01/2021'.*--dates"):
            use(data)
    assert "--dates" in str(cl.check(file)[0])


@pytest.mark.parametrize("block", ["concept y {{ must [x = {}] }}", "predict y {{ if [x = {}] then yes\n else no }}"])
@pytest.mark.parametrize("instant", ['"2020-01-05T13:30"', '"2020-01-05T13:30:00"', '"2020-01-05T13:30:00.0"'])
def test_an_instant_is_met_however_it_is_spelled(block, instant):
    model = cl.load(cl.parse(block.format(instant)))
    verdicts = model.classify_all(pl.DataFrame({"x": ["2020-01-05 13:30", "2020-01-05T13:30:00", "2020-01-05 13:31"]}))
    assert [it.prediction in (True, "yes") for it in verdicts] == [True, True, False]


def two_files(folder, first, second):
    for name, text in ("a.csv", first), ("b.csv", second):
        (folder / name).write_text(text)
    return folder / "a.csv", folder / "b.csv"


def test_files_of_two_locales_settle_nothing_for_each_other(tmp_path):
    files = two_files(tmp_path, "x;y\n7499,50;yes\n", 'x,y\n"6,559",no\n')
    with pytest.raises(cl.InputError, match=r"b.csv:2:1: '6,559'.*--decimal"):
        cl.read(*files)
    assert cl.read(*files, decimal="point").examples.cells["x"].terms() == [7499.5, 6559]
    files = two_files(tmp_path, "x;y\n7499,50;yes\n", "x,y\n6.559,no\n")
    assert cl.read(*files).examples.cells["x"].terms() == [7499.5, 6.559]


@pytest.mark.parametrize("text", ["x;k\n01/09/2023;a\n", "x,k\n01.09.2023,a\n", "x\tprice\n01/09/2023\t1,5\n"])
def test_european_dates_do_not_follow_an_american_model(text, tmp_path):
    model = cl.learn(labelled([f"{month}/{day}/2023" for month in (2, 10) for day in range(13, 28)]))
    (file := tmp_path / "t.csv").write_text(text)
    for known in None, model.vocabulary:
        with pytest.raises(cl.InputError, match="--dates"):
            model.predict(cl.read(file, known=known))


def test_ones_and_zeros_beside_yes_and_no(tmp_path):
    data = cl.read(*two_files(tmp_path, "x,y\n5,1\n2,0\n3,\\N\n", "x,y\n6,yes\n1,no\n"))
    assert data.examples.labels.tolist() == [1, 0, -1, 1, 0]


@pytest.mark.parametrize(
    ("cells", "terms"),
    [
        ("896.3K|1.9M|950", [896300, 1900000, 950]),
        ("$19k|$1.25M|$2bn", [19000, 1250000, 2 * 10**9]),
        ("300 K|310 K|305 K", [300, 310, 305]),
        ("12K|3B|4K", ["12K", "3B", "4K"]),
        ("03/2022|4/2022|2022/11", ["2022-03-01", "2022-04-01", "2022-11-01"]),
        ("2020Q1|Q4 2020|2021-Q2", ["2020-01-01", "2020-10-01", "2021-04-01"]),
    ],
)
def test_multipliers_months_and_quarters(cells, terms):
    assert cl.read(labelled(cells.split("|"))).examples.cells["x"].terms() == terms


def test_amounts_in_two_units_are_not_called_an_id():
    data = cl.read(labelled([f"{row} {'MG'[row % 2]}B" for row in ROWS]))
    assert "keep to one unit" in str(data.warnings[0]) and "different units" in data.examples.left_out["x"]


@pytest.mark.parametrize(("name", "is_kept"), [("Reynolds number", True), ("order number", False)])
def test_a_number_of_something_may_be_a_measurement(name, is_kept):
    data = cl.read(labelled(random.Random(0).sample(range(10**6, 5 * 10**6), 40), name))
    assert (name in data.examples.columns) == is_kept


def test_parquet_with_bytes_or_an_extension_type(tmp_path):
    labelled([b"red", b"blue"], key=[b"\xff\x00", b"\xfe\x01"]).write_parquet(file := tmp_path / "t.parquet")
    assert cl.read(file).examples.cells["x"].terms() == ["red", "blue"]
    labelled(pl.Series([18798, 18901]).ext.to(pl.Extension("pandas.period", pl.Int64))).write_parquet(file)
    with pytest.raises(cl.InputError, match=r"column 'x' has the type pandas\.period"):
        cl.read(file)
