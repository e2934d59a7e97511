"""Copies, overlap with the test data, and a single class do not pass for a good score."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.search.duplicates import copies_among, row_keys
from conceptlearn.search.folds import stratified_folds
from tests.cli.conftest import command, folder  # noqa: F401

DUP = Path(__file__).parents[1] / "faults" / "tables" / "dup.csv"


def accuracy(data, **options):
    return cl.evaluate(data, **options).results[0].scores["accuracy"]


def nominal(columns, values, rows, seed=0):
    random = np.random.default_rng(seed)
    cells = {f"c{n}": random.choice([*"abcdefgh"[:values]], rows) for n in range(columns)}
    return pl.DataFrame(cells | {"y": random.choice(["yes", "no"], rows)})


@pytest.mark.parametrize("method", ["default", "nearest"])
def test_copies_of_rows_with_random_labels_score_as_chance(method):
    evaluation = cl.evaluate(cl.read(DUP), method=method)
    assert 0.35 < evaluation[method].scores["accuracy"] < 0.65
    assert "Only 150 of the 450 examples are distinct; copies stay in one fold." in evaluation.notes


def test_leaving_one_out_leaves_its_copies_out():
    table = pl.concat([nominal(6, 4, 30)] * 3)
    assert cl.evaluate(table, method="tree", folds="loo").folds == 30


@pytest.mark.parametrize(("columns", "values", "times"), [(5, 3, 3), (8, 4, 2), (8, 4, 20)])
def test_copies_are_found_among_nominal_rows_whatever_their_ids(columns, values, times):
    table = pl.concat([nominal(columns, values, 150)] * times).with_row_index("id")
    assert accuracy(table, method="nearest") < 0.65


def test_equal_rows_of_a_small_nominal_table_are_natural():
    table = nominal(2, 4, 400)
    classes = dict(zip(sorted(set(table["c0"] + table["c1"])), ["yes", "no", "no"] * 6, strict=False))
    evaluation = cl.evaluate(table.with_columns(y=(table["c0"] + table["c1"]).replace(classes)), method="tree")
    assert (evaluation["tree"].scores["accuracy"], evaluation.notes) == (1, ())


def scenes(names):
    random = np.random.default_rng(0)
    drawn = [(random.choice(["positive", "negative"]), *random.integers(1000, size=2)) for _ in range(60)]
    scene = "{0} stack {{ {3} [size = {1}]; {4} [size = {2}]; on({3}, {4}) }}\n"
    return cl.parse("".join(scene.format(*it, *pair) for pair in names for it in drawn))


def test_a_scene_under_other_names_is_a_copy():
    assert accuracy(scenes(["ab", "ba", "xy"]), method="nearest") < 0.7
    evaluation = cl.evaluate(scenes(["ab"]), method="nearest", test=scenes(["xy"]))
    assert "also holds 60 of the 60 test examples" in evaluation.warnings[0]


def test_overlap_with_the_test_table_is_counted(command):  # noqa: F811
    header, *rows = DUP.read_text().splitlines()
    distinct = list(dict.fromkeys(rows))
    for name, part in {"train": distinct[:100], "some": distinct[:89:-1], "none": distinct[100:]}.items():
        Path(f"{name}.csv").write_text("\n".join([header, *part]))
    assert "also holds 10 of the 60 test examples" in command("evaluate train.csv --test some.csv --method tree").err
    assert "also holds" not in command("evaluate train.csv --test none.csv --method tree").err


def test_positives_alone_get_no_score(command):  # noqa: F811
    Path("world.concept").write_text("red(a); red(b); red(c); blue(d)\npositive f(a); positive f(b); positive f(c)")
    Path("held.concept").write_text("negative f(d)")
    Path("one.csv").write_text("size,ripe\n1,yes\n2,yes\n3,yes\n")
    for files in "world.concept", "world.concept --test world.concept", "one.csv":
        result = command(f"evaluate {files}")
        assert (result.status, result.out) == (1, "")
        assert "a score would mean nothing" in result.err
    assert "every test example is negative" in command("evaluate world.concept --test held.concept").err


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 9)), min_size=1), st.integers(2, 5), st.randoms())
def test_folds_keep_groups_whole_and_single_examples_as_they_were(pairs, count, random):
    strata, groups = np.array(pairs).T
    order = np.array(random.sample(range(len(pairs)), len(pairs)))
    folds = stratified_folds(strata, order, count, groups)
    assert sorted(at for fold in folds for at in fold.test) == list(range(len(pairs)))
    assert all(len(fold.test) and set(groups[fold.test]).isdisjoint(groups[fold.training]) for fold in folds)
    alone, plain = stratified_folds(strata, order, count, np.arange(len(pairs))), stratified_folds(strata, order, count)
    assert [fold.test.tolist() for fold in alone] == [fold.test.tolist() for fold in plain if len(fold.test)]


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2), st.sampled_from([0.0, -0.0, 1.5, np.nan, -np.nan]))))
def test_rows_have_one_key_exactly_when_they_are_equal(rows):
    columns = [np.array([row[at] for row in rows], kind) for at, kind in enumerate([np.int32, np.int32, float])]
    plain = [(a, b, None if np.isnan(x) else x) for a, b, x in rows]
    keys = row_keys(columns).tolist()
    assert len(set(keys)) == len(set(plain)) == len(set(zip(keys, plain, strict=True)))
    if (copies := copies_among(columns)) is not None:
        assert copies.tolist() == [plain.index(row) for row in plain]


def test_a_search_that_was_cut_short_is_named():
    evaluation = cl.evaluate(cl.read(DUP), method="forest", folds=2, time_limit=1e-9)
    assert any(note.startswith("forest, in 2 of 2 runs: The time limit") for note in evaluation.notes)
