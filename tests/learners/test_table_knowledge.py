"""Limits and background knowledge beside a table, and pockets of a rare class."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import conceptlearn as cl
from conceptlearn.core.conditions import size
from conceptlearn.sklearn import RuleClassifier, TreeClassifier

TABLES = Path(__file__).parent.parent / "faults" / "tables"


@pytest.fixture
def beside(tmp_path):
    def read(frame, name, text):
        frame.to_csv(tmp_path / "table.csv", index=False)
        (tmp_path / name).write_text(text)
        return cl.read(tmp_path / "table.csv", tmp_path / name)

    return read


def digits(count, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).integers(0, 20, (count, 4)), columns=[*"abcd"])


def graded(classes):
    frame = digits(600)
    first, second = (frame.a > 4) & (frame.b > 4) & (frame.c > 4), (frame.d > 14) & (frame.a < 5)
    return frame.assign(y=np.select([first, second], classes[:2], classes[2]))


@pytest.mark.parametrize("method", [None, "rules", "tree"])
@pytest.mark.parametrize("classes", [("yes", "yes", "no"), ("p", "q", "r")])
def test_max_body_is_obeyed(classes, method, beside):
    [decision] = cl.learn(beside(graded(classes), "bias.pl", "max_body(2)."), method=method).decisions
    assert max(len(path.conditions) for path in decision.rules()) in (1, 2)


@pytest.mark.parametrize("method", [None, "tree"])
@pytest.mark.parametrize("classes", [("yes", "yes", "no"), ("p", "q", "r")])
def test_max_clauses_is_obeyed(classes, method, beside):
    assert cl.learn(beside(graded(classes), "bias.pl", "max_clauses(1)."), method=method).decisions[0].leaves == 2


def test_only_the_listed_columns_are_used(beside):
    text = str(cl.learn(beside(graded("pqr"), "bias.pl", "body_pred(a, 2). body_pred(d, 2).")))
    assert "a " in text and "b " not in text and "c " not in text


def test_a_comparison_of_columns_counts_as_its_conditions(beside):
    frame = digits(300)
    frame = frame.assign(y=np.where(frame.a > frame.b, "over", "under"))
    [decision] = cl.learn(beside(frame, "bias.pl", "max_body(2).")).decisions
    assert max(size(path.conditions) for path in decision.rules()) == 2


def test_a_method_that_cannot_keep_to_a_limit_says_so(beside):
    model = cl.learn(beside(graded("pqr"), "bias.pl", "max_body(2)."), method="nearest")
    assert "nearest does not keep to max_body(2); --method rules and tree do." in model.notes


@pytest.mark.parametrize("method", [None, "rules", "tree"])
def test_background_rules_serve_many_classes(method, beside, tmp_path):
    def labelled(frame):
        return frame.assign(y=np.select([frame.a * frame.b > 120, frame.c + frame.d > 20], ["big", "long"], "small"))

    rules = "rule wide if [a = ?a, b = ?b], ?a * ?b > 120\nrule far if [c = ?c, d = ?d], ?c + ?d > 20"
    model = cl.learn(beside(labelled(digits(300)), "background.concept", rules), method=method)
    model.save(tmp_path / "model.concept")
    for form in model, cl.load(tmp_path / "model.concept"), cl.load(cl.parse(str(model))):
        assert form.score(labelled(digits(500, seed=1))) == (500, 0)


def test_the_worlds_facts_serve_many_classes(beside):
    world = "\n".join(f"lies_in(town{n}, land{n % 3})" for n in range(90))
    frame = pd.DataFrame({"town": [f"town{n}" for n in range(90)] * 4, "tax": [f"rate{n % 3}" for n in range(90)] * 4})
    model = cl.learn(beside(frame[frame.index % 90 < 60], "world.concept", world))
    assert model.score(beside(frame, "world.concept", world)) == (360, 0)


def test_a_derived_number_serves_a_regression(beside):
    frame = digits(400)
    frame = frame.assign(y=np.where(frame.a * frame.b > 100, 50.5, 10.5) + np.arange(400) / 1000)
    model = cl.learn(beside(frame, "background.concept", "rule wide if [a = ?a, b = ?b], ?a * ?b > 100"))
    assert model.rmse(frame) < 0.2
    assert "wide" in str(model.decisions[0])


@pytest.mark.parametrize("method", [None, "rules", "tree"])
def test_a_pocket_of_a_rare_class_is_shown(method):
    model = cl.learn(cl.read(TABLES / "rare-train.csv"), method=method)
    assert str(model).splitlines()[1:3] == [
        "  if [a >= 0.701, b >= 0.704] then no (181 of 253)",
        "  else no (2728 of 2747)",
    ]
    assert any("72 of 253 rows are yes" in note for note in model.notes)
    [verdict] = model.classify_all(pd.DataFrame({"a": [0.9], "b": [0.9]}))
    assert "(181 of 253)" in verdict.reason


@pytest.mark.parametrize("estimator", [RuleClassifier, TreeClassifier])
def test_a_pocket_ranks_the_rows(estimator):
    train, test = (pd.read_csv(TABLES / f"rare-{part}.csv") for part in ("train", "test"))
    fitted = estimator().fit(train.iloc[:, :-1], train.sick)
    assert roc_auc_score(test.sick, fitted.predict_proba(test.iloc[:, :-1])[:, 1]) >= 0.85


@pytest.mark.parametrize("method", ["rules", "tree"])
def test_two_pockets_among_many_classes(method):
    random, frame = np.random.default_rng(0), digits(6000)
    frame["place"] = random.choice([*"uvwxyz"], len(frame))
    risk = np.where(((frame.place == "w") & (frame.b < 6)) | (frame.c > 18), 0.3, 0.005)
    frame["y"] = np.where(random.random(len(frame)) < risk, "rare", np.where(frame.a < 8, "low", "high"))
    text = str(cl.learn(frame, method=method))
    assert "place = w" in text and "c >= 1" in text


@pytest.mark.parametrize("method", [None, "rules", "tree"])
@pytest.mark.parametrize("share", [0.03, 0.2])
@pytest.mark.parametrize("seed", range(3))
def test_noise_gives_no_rule(seed, share, method):
    random = np.random.default_rng(seed)
    frame = digits(1500, seed + 10).assign(y=np.where(random.random(1500) < share, "yes", "no"))
    assert cl.learn(frame, method=method).decisions[0].leaves == 1


@pytest.mark.parametrize("method", [None, "rules", "tree"])
def test_copies_of_rows_are_no_further_evidence(method):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.random((150, 3)), columns=[*"abc"]).assign(y=random.choice(["yes", "no"], 150))
    assert cl.learn(pd.concat([frame] * 3), method=method).decisions[0].leaves <= 3


def test_a_sample_of_a_long_table_keeps_its_rare_class():
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 100, (200_000, 2)), columns=[*"ab"])
    frame["y"] = np.where((frame.a == 99) & (frame.b > 98), "yes", "no")
    assert cl.learn(frame).score(frame) == (200_000, 0)
