"""Rules on tables, and the default's choice between them and a tree."""

import numpy as np
import pandas as pd
import pytest

import conceptlearn as cl
from conceptlearn.learners.rules.decision_list import finished_rule
from conceptlearn.learners.rules.table_refinement import table_components


def numbers(rows, columns="abc", seed=0):
    return pd.DataFrame(np.random.default_rng(seed).integers(0, 100, (rows, len(columns))), columns=[*columns])


def graded(rows, seed):
    frame = numbers(rows, seed=seed)
    return frame.assign(grade=np.select([frame.a < 20, frame.b > 70], ["low", "high"], "plain"))


def compared(rows, seed):
    frame = numbers(rows, seed=seed)
    return frame.assign(wins=np.where(frame.a > frame.b, "yes", "no"))


def accuracy(model, frame):
    return (model.predict(frame) == frame.iloc[:, -1].to_numpy()).mean()


def test_many_classes_are_one_list_that_reloads(tmp_path):
    model = cl.learn(graded(400, 0), method="rules")
    model.save(tmp_path / "m.concept")
    loaded = cl.load(tmp_path / "m.concept")
    assert (str(loaded), loaded.method) == (str(model), "rules")
    assert accuracy(loaded, graded(400, 1)) > 0.97 and model.size <= 6


def test_the_default_picks_rules_that_compare_two_columns():
    model = cl.learn(compared(300, 0))
    assert model.method == "rules" and "held out" in " ".join(model.notes)
    assert accuracy(model, compared(300, 1)) == 1


def test_the_default_picks_a_tree_for_numbers_and_for_options():
    frame = numbers(100)
    assert cl.learn(frame.assign(c=frame.a * 1.5)).method == "tree"
    assert cl.learn(compared(100, 0), depth=1).size == 2


def test_a_short_table_is_fitted_exactly():
    frame = pd.DataFrame({"size": [1, 2, 5, 6, 7, 9], "pet": ["cat", "cat", "dog", "dog", "dog", "pony"]})
    assert accuracy(cl.learn(frame), frame) == accuracy(cl.learn(frame, method="rules"), frame) == 1


def test_a_rule_list_goes_on_learning_until_it_is_saved():
    model = cl.learn(graded(100, 0), method="rules").resumed()
    model.learn(graded(100, 1))
    assert len(model.examples) > 100 and accuracy(model, graded(200, 2)) > 0.95


@pytest.mark.parametrize("method", [None, "rules"])
class TestHardCases:
    def test_the_label_is_whether_a_cell_is_blank(self, method):
        frame = numbers(100).astype(float)
        frame.loc[::3, "b"] = np.nan
        frame["gap"] = np.where(frame.b.isna(), "yes", "no")
        assert "[b is unknown]" in str(cl.learn(frame, method=method))

    def test_five_positives_among_two_hundred(self, method):
        frame = numbers(200).assign(ward=["north"] * 5 + ["south", "east", "west"] * 65, ill=["yes"] * 5 + ["no"] * 195)
        assert "then yes (5 of 5)" in str(cl.learn(frame, method=method))

    def test_three_hundred_classes(self, method):
        frame = pd.DataFrame({"code": [f"c{at}" for at in range(300)] * 3})
        frame["kind"] = frame.code.str.replace("c", "k")
        assert accuracy(cl.learn(frame, method=method), frame) == 1

    def test_one_class_and_a_column_of_blanks(self, method):
        frame = numbers(30).assign(b=np.nan, ok="fine")
        if method is None:
            with pytest.raises(cl.NoAnswer, match="every row has ok = fine"):
                cl.learn(frame)
        else:
            assert accuracy(cl.learn(frame, method=method), frame) == 1

    def test_labels_that_are_noise_give_a_short_model(self, method):
        frame = numbers(400, "abcd")
        assert cl.learn(frame.assign(d=np.where(frame.d < 30, "yes", "no")), method=method).size <= 5


def test_names_are_compared_in_any_letter_case(tmp_path):
    cities = [f"City{at}" for at in range(80)]
    pairs = [(home, cities[(at + step) % 80]) for at, home in enumerate(cities) for step in (0, 0, 1, 7)]
    rows = [(home, work.upper(), "near" if home == work else "far") for home, work in pairs]
    model = cl.learn(pd.DataFrame(rows, columns=["home", "work", "trip"]), method="rules")
    model.save(tmp_path / "m.concept")
    asked = pd.DataFrame({"home": ["Paris", "Rome", "city1"], "work": ["PARIS", "Oslo", "City1"]})
    assert model.size <= 5
    for one in model, cl.load(tmp_path / "m.concept"):
        assert one.predict(asked).tolist() == ["near", "far", "near"]


def test_a_positive_class_is_told_from_all_the_others():
    frame = graded(300, 0)
    model = cl.learn(frame, positive="low")
    assert "high" not in str(model.decisions[0]) and model.score(frame) == (300, 0)


def test_no_rule_is_outvoted_or_bounded_twice():
    frame = numbers(1500, "abcd")
    frame["d"] = [f"k{at}" for at in (frame.a + frame.b + frame.d // 4) // 45]
    for case in cl.learn(frame, method="rules").decisions[0].cases:
        assert case.then.right * 3 > case.then.rows
        assert all(" ".join(map(str, case.conditions)).count(f"{name} < ") < 2 for name in "abc")


@pytest.mark.parametrize("rows", [100, 600])
def test_an_id_is_not_memorized(rows):
    labels = np.random.default_rng(0).choice(["a", "b"], rows)
    for ids in range(rows), [f"p{at}" for at in range(rows)]:
        with pytest.raises(cl.InputError, match="no column is left to learn from"):
            cl.learn(pd.DataFrame({"id": ids, "kind": labels}), method="rules")
        assert cl.learn(pd.DataFrame({"id": ids, "site": "north", "kind": labels}), method="rules").size == 1


def test_consecutive_numbers_still_give_a_threshold():
    frame = pd.DataFrame({"age": range(30), "grown": ["no"] * 18 + ["yes"] * 12})
    assert accuracy(cl.learn(frame, method="rules"), frame) == 1


def test_rules_grow_past_a_broad_one_that_has_many_exceptions():
    frame = numbers(3000, "abcde")
    frame["kind"] = np.where(frame.sum(axis=1) > 250, "yes", "no")
    assert accuracy(cl.learn(frame, method="rules"), frame) > 0.94


def test_a_redundant_threshold_does_not_cut_off_positives():
    rows = pd.DataFrame({"x": range(64), "ripe": ["yes" if x >= 32 else "no" for x in range(64)]})
    table = cl.read(rows).examples
    wanted = table.labels == 1
    components = table_components(table, wanted.astype(np.int64))
    covers = {at: components.unpacked(components.covers[:, at]) for at in range(len(components))}
    exact = next(at for at, cover in covers.items() if (cover == wanted).all())
    wider = next(at for at, cover in covers.items() if cover[wanted].all() and 32 < cover.sum() < 64)
    conditions, covered = finished_rule(table, components, (wider, exact), wanted, np.ones(64, bool))
    assert (list(map(str, conditions)), covered.tolist()) == (["[x >= 32]"], wanted.tolist())
