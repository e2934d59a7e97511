"""Kinds are found, named and described, and a learner can climb them."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.cli import run
from conceptlearn.core.columns import Nominal, Numeric
from conceptlearn.core.terms import UNKNOWN
from conceptlearn.discovery.kinds import find_kinds
from conceptlearn.discovery.kinds.mixture import EncodedRows, one_hot, responsibilities

PANTRY = Path(__file__).parents[2] / "examples" / "pantry.csv"
FAMILIES = [["crow", "jay", "wren"], ["cod", "eel", "pike"], ["ant", "bee", "fly"]]


def blobs(centres, each=30):
    truth = np.arange(len(centres)).repeat(each)
    points = np.array(centres)[truth] + np.random.default_rng(0).normal(size=(len(truth), 2))
    return pl.DataFrame(points, schema=["x", "y"]), truth.tolist()


def creatures(each):
    """Names with attributes that tell their families apart."""
    sizes = iter(np.random.default_rng(0).normal(size=9 * each))
    for number, family in enumerate(FAMILIES):
        for name in family * each:
            yield name, f"home = home-{number}, skin = skin-{number}, size = {20 * number + next(sizes):.2f}"


def verdicts(kinds, lesson, method):
    data = cl.parse(f"{kinds}\n{lesson}")
    return cl.learn(data, method=method).classify_all(data)[3:]


@pytest.mark.parametrize("count, each", [(1, 60), (2, 30), (4, 30), (9, 15), (3, 800)])
def test_the_number_of_groups_is_found(count, each):
    frame, truth = blobs([(20 * (at % 3), 20 * (at // 3)) for at in range(count)], each)
    found = find_kinds(frame)
    assert found.groups == truth
    assert any("sample" in note for note in found.notes) == (each == 800)


def test_independent_values_are_of_one_kind():
    cells = np.random.default_rng(0).choice(list("abc"), (200, 5)).tolist()
    assert "all of one kind" in str(find_kinds(pl.DataFrame(cells, orient="row")))


@pytest.mark.parametrize("method", ["near-miss", "version-space"])
@pytest.mark.parametrize(
    "source, each, example",
    [
        ("{name} [{said}]", 1, "c [prey = {}]"),
        ("ask seen {{ it: {name} [{said}] }}", 4, "c {{ x: {} }}"),
        ("ask seen [prey = {name}, {said}]", 4, "c [prey = {}]"),
    ],
    ids=["names", "kinds of objects", "values"],
)
def test_a_learner_climbs_to_what_no_positive_had(source, each, example, method):
    kinds = find_kinds(cl.parse("\n".join(source.format(name=name, said=said) for name, said in creatures(each))))
    cases = [("positive", "crow"), ("positive", "jay"), ("negative", "cod"), ("ask", "wren"), ("ask", "bee")]
    lesson = "\n".join(f"{label} {example.format(name)}" for label, name in cases)
    wren, bee = verdicts(kinds, lesson, method)
    # Among objects, "there is no fish" is as short as "there is a bird", and no example tells them apart.
    is_disputed = method == "near-miss" and "x:" in example
    assert (wren.answer, bee.answer, bee.prediction) == ("yes", "maybe" if is_disputed else "no", False)
    assert verdicts("", lesson, "near-miss")[0].answer != "yes"


def test_the_rules_give_nameless_rows_their_kinds():
    found = find_kinds(blobs([(0, 0), (20, 20)])[0])
    data = cl.parse(f"{found}\nnear [x = 1, y = 0]; far [x = 19, y = 21]")
    assert [list(cl.query(data, f"{kind.name}(?a)")) for kind in found.kinds] == [[{"a": "near"}], [{"a": "far"}]]


def test_groups_with_one_label_are_subkinds_of_one_kind():
    frame, _ = blobs([(0, 0), (20, 0), (0, 20)])
    tags = [{0: "low", 30: "low", 60: "high"}.get(row) for row in range(90)]
    found = find_kinds(frame.insert_column(0, pl.Series("tag", tags)), labels="tag")
    assert found.groups == [0] * 60 + [1] * 30
    assert cl.parse(str(found)).vocabulary.children["low"] == {"low-1", "low-2"}
    assert found.kinds[1].name == "high"


def test_a_label_that_is_also_a_member_makes_no_circle():
    frame = pl.read_csv(PANTRY, null_values="?").with_columns(pl.col("aisle").replace("fruit", "apple"))
    assert "pear" in cl.parse(str(find_kinds(frame))).vocabulary.children["apple-kind"]


def test_the_command_needs_no_options(capsys):
    assert run(["discover", "kinds", str(PANTRY), "--json"]) == 0
    printed = capsys.readouterr()
    record = json.loads(printed.out)
    assert record["groups"] == [0] * 6 + [1] * 5 + [2] * 5
    assert cl.parse(record["text"]).vocabulary.below("cheese") >= {"brie", "edam"}
    assert "'aisle' name the groups" in printed.err


def test_ignored_columns_play_no_part(capsys):
    assert run(["discover", "kinds", "--ignore", "aisle", "--ignore", "taste", str(PANTRY)]) == 0
    printed = capsys.readouterr().out
    assert "kind kind-1:" in printed and "taste" not in printed


@pytest.mark.parametrize(
    "columns, options, cause",
    [
        ({"a": [1, 2]}, {}, "3 rows or objects at least"),
        ({"a": [0, 0, 0], "b": [None, None, "x"]}, {}, "no attribute varies"),
        ({"size": [1, 2, 3]}, {"ignore": "sise"}, "did you mean 'size'"),
        ({"a": [1, 2, 3]}, {"seed": -1}, "seed"),
    ],
)
def test_bad_input_names_its_cause(columns, options, cause):
    with pytest.raises(cl.InputError, match=cause):
        find_kinds(pl.DataFrame(columns), **options)


AMOUNTS = st.sampled_from([None, 0.0, -1.0, 2.5, 1e300, -1e300, 1e-300, 7.0, 8.0])
WORDS = st.sampled_from([None, "a", "kind-1", "two\nlines", "not", '"'])


@pytest.mark.filterwarnings("error")
@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.tuples(WORDS, AMOUNTS, WORDS), max_size=6), st.integers(1, 6))
def test_any_table_gives_text_that_reads_back(rows, copies):
    rows = [("a", 1.0, "b"), ("b", 3.0, "b"), ("a", 1.0, "a"), *rows] * copies
    found = find_kinds(pl.DataFrame(rows, schema={"a b": pl.String, "n": pl.Float64, "c": pl.String}, orient="row"))
    assert len(found.groups) == len(rows)
    assert not cl.parse(str(found)).examples


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 1000))
def test_shares_agree_with_a_product_over_known_cells(seed):
    chance = np.random.default_rng(seed)
    amounts = np.where(chance.random(20) < 0.2, np.nan, chance.normal(size=20))
    words = Nominal(("a", "b", UNKNOWN), chance.permutation(20).astype(np.int32) % 3)
    cells = EncodedRows.of([words, Numeric(amounts)], 20).take(np.arange(20))
    tally = cells.statistics(one_hot(np.arange(20) % 3))
    frequencies, means, variances = cells.estimates(tally)
    for row, shares in enumerate(responsibilities(cells.log_likelihoods(tally))):
        odds = tally.rows.copy()
        if not words.unknown[row]:
            odds *= np.exp(frequencies[:, cells.values[row].argmax()])
        if not np.isnan(amounts[row]):
            odds *= (np.exp(-((cells.amounts[row] - means) ** 2) / variances / 2) / np.sqrt(variances))[:, 0]
        assert shares == pytest.approx(odds / odds.sum())


def table_in(folder, text):
    (folder / "rows.csv").write_text(text)
    return cl.read(folder / "rows.csv")


def test_no_label_is_lost_in_a_group_of_another(tmp_path):
    rows = "yes,4,mammal\nno,2,bird\nno,0,fish\n" * 100
    found = find_kinds(table_in(tmp_path, f"fur,legs,class\n{rows}"), labels="class")
    assert sorted(kind.name for kind in found.kinds) == ["bird", "fish", "mammal"]


def test_a_wild_row_hides_no_group(tmp_path):
    rows = "".join(f"{at + n % 5 / 3},{at + n % 7 / 4}\n" for at in (-1, 10) for n in range(15))
    groups = find_kinds(table_in(tmp_path, f"x,y\n{rows}9999,9999\n")).groups
    assert set(groups[:15]).isdisjoint(groups[15:30])


def test_one_long_cloud_is_not_cut_into_slices():
    chance = np.random.default_rng(0)
    along, side = chance.normal(size=300), np.arange(300) % 2
    cloud = {name: along + chance.normal(0, 0.25, 300) for name in "xyz"}
    assert len(find_kinds(pl.DataFrame(cloud)).kinds) == 1
    assert len(find_kinds(pl.DataFrame({name: it + 12 * side for name, it in cloud.items()})).kinds) == 2
