import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.cli import run
from conceptlearn.evaluation import cross_validation
from conceptlearn.evaluation.splits import cross_validation_folds, with_fewer_examples


def fruit(count=60, seed=0):
    random = np.random.default_rng(seed)
    colour, firm = random.choice(["red", "green"], count), random.choice(["soft", "hard"], count)
    ripe = np.where((colour == "red") & (firm == "soft"), "yes", "no")
    return pl.DataFrame({"colour": colour, "firm": firm, "weight": random.random(count), "ripe": ripe})


def scenes(extra=""):
    good = "positive stack p{0} {{ a: brick; b: wedge; on(b, a); {1} }}\n"
    bad = "negative stack n{0} {{ a: brick; b: wedge; on(a, b) }}\n"
    return cl.parse("".join((good + bad).format(n, extra) for n in range(6)))


@given(st.lists(st.sampled_from("abc"), min_size=5), st.integers(2, 5), st.integers(-5, 5))
def test_folds_divide_every_class_evenly(labels, folds, seed):
    labels = np.array(labels, object)
    splits = cross_validation_folds(labels, folds, seed)
    assert sorted(at for split in splits for at in split.test) == list(range(len(labels)))
    assert all(sorted([*split.training, *split.test]) == list(range(len(labels))) for split in splits)
    assert all(np.ptp([(labels[split.test] == label).sum() for split in splits]) <= 1 for label in "abc")
    assert set(with_fewer_examples(splits[0], labels, 1, seed).training) <= set(
        with_fewer_examples(splits[0], labels, 2, seed).training
    )


def test_methods_stand_beside_the_baseline():
    table = fruit()
    evaluation = cl.evaluate(table, method=["rules", "default"], curve=True)
    no = (table["ripe"] == "no").sum()
    assert evaluation.baseline.scores == {"accuracy": no / 60, "balanced_accuracy": 0.5}
    assert evaluation["rules"].confusion == [[no, 0], [0, 60 - no]]
    assert [point.examples for point in evaluation["rules"].curve] == [3, 6, 12, 24, 48]
    assert sum(evaluation["default"].chosen.values()) == 5
    assert evaluation.warnings == ()
    assert "Learning curve" in str(evaluation)


def test_a_learner_sees_nothing_of_the_test_fold(monkeypatch):
    seen = []

    def spy(data, **options):
        seen.append(data.examples)
        return cl.learn(data, **options)

    monkeypatch.setattr(cross_validation, "learn", spy)
    cl.evaluate(fruit(12).with_columns(colour=pl.Series(list("abcdefghijkl"))), method="rules", folds=3)
    assert [len(table.cells["colour"].values) for table in seen] == [len(table) for table in seen] == [8, 8, 8]


def test_a_test_table_is_read_as_the_training_table_is():
    test = fruit(20, 1).with_columns(pl.all().exclude("weight").str.to_uppercase())[:, ::-1]
    evaluation = cl.evaluate(fruit(), method="rules", test=test)
    assert (evaluation.folds, evaluation.tested, evaluation["rules"].scores["accuracy"]) == (None, 20, 1)


def test_one_class_of_many_against_the_rest():
    table = fruit().with_columns(ripe=pl.col("colour") + pl.col("firm"))
    evaluation = cl.evaluate(table, method="rules", positive="redsoft")
    assert (evaluation.classes, evaluation["rules"].scores["accuracy"]) == (("not redsoft", "redsoft"), 1)


def test_numbers_and_options():
    table = fruit().with_columns(ripe=pl.col("weight") * 10 + 3 * (pl.col("firm") == "soft"))
    evaluation = cl.evaluate(table, method=["tree", "forest", "version-space"], folds=2, trees=5)
    assert evaluation.baseline.scores["r2"] < 0.01 < 0.7 < evaluation["tree"].scores["r2"]
    assert [result.has_answer for result in evaluation.results] == [True, True, False]
    assert "R²" in str(evaluation)


def test_scenes_one_at_a_time():
    evaluation = cl.evaluate(scenes(), method="near-miss", folds="loo")
    assert (evaluation.folds, evaluation["near-miss"].scores["accuracy"], evaluation.warnings) == (12, 1, ())


def test_tuples_share_the_training_world():
    world = "".join(f"parent(p{n}, p{n + 1}); " for n in range(14))
    pair = "positive grand(p{0}, p{2}); negative grand(p{0}, p{1}); negative grand(p{2}, p{0}); "
    first, second = ("".join(pair.format(n, n + 1, n + 2) for n in part) for part in (range(10), range(10, 13)))
    assert cl.evaluate(cl.parse(world + first), test=cl.parse(second))["default"].scores["accuracy"] == 1


def test_no_answer_is_reported():
    table = fruit().with_columns(ripe=(pl.col("colour") == "red") ^ (pl.col("firm") == "soft"))
    evaluation = cl.evaluate(table, method=["version-space", "rules"], folds=2)
    assert [len(result.failures) for result in evaluation.results] == [2, 0]
    assert evaluation["version-space"].scores["accuracy"] is None
    assert "version-space has no answer on 2 of 2 folds: the version space" in str(evaluation)


IS_RIPE = pl.col("ripe") == "yes"


@pytest.mark.parametrize("leak", [pl.col("ripe") + "!", IS_RIPE + pl.col("weight"), pl.when(IS_RIPE).then("weight")])
def test_a_column_that_gives_the_label_away(leak):
    table = fruit().select(leak.alias("sold"), pl.all())
    [warning] = cl.evaluate(table, method="rules", folds=2).warnings
    assert "--ignore sold" in warning
    assert cl.evaluate(table, method="rules", folds=2, ignore="sold").warnings == ()


@pytest.mark.parametrize(("extra", "name"), [("a [mark = 1]", "mark"), ("near(a, b)", "near")])
def test_a_property_that_gives_the_label_away(extra, name):
    [warning] = cl.evaluate(scenes(extra), folds=2).warnings
    assert f"--ignore {name}" in warning


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "from 2 to 60"),
        ({"folds": "many"}, "from 2 to 60"),
        ({"folds": 2, "test": fruit()}, "not both"),
        ({"test": fruit().drop("ripe")}, "no column 'ripe'"),
        ({"method": "rule"}, "did you mean 'rules'"),
        ({"method": "rules", "colour": 3}, "no option 'colour'"),
        ({"method": "version-space", "target": "weight"}, "holds numbers"),
    ],
)
def test_wrong_calls(options, message):
    with pytest.raises(cl.InputError, match=message):
        cl.evaluate(fruit(), **options)


def test_the_command(tmp_path, capsys):
    path = tmp_path / "fruit.csv"
    path.write_text(fruit().write_csv() + "red,soft,0.5,?\n")
    assert run(["evaluate", str(path), "--method", "rules", "--test", str(path), "--json"]) == 0
    out, err = capsys.readouterr()
    assert json.loads(out)["results"][0]["accuracy"] == 1
    assert "1 row has no label" in err
    path.write_text("a,t\n" + "x,yes\nx,no\n" * 4)
    assert run(["evaluate", str(path), "--method", "version-space"]) == 1
