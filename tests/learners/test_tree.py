"""Trees, as a user meets them."""

import json
from pathlib import Path

import numpy as np
import pytest

import conceptlearn as cl
from conceptlearn.cli import run

EXAMPLES = Path(__file__).parents[2] / "examples"
BY_THE_BOOK = {"method": "tree", "criterion": "gain", "prune": False, "split": "values"}

TENNIS = """Outlook Temperature Humidity Wind Play
sunny hot high weak no; sunny hot high strong no; overcast hot high weak yes; rainy mild high weak yes
rainy cool normal weak yes; rainy cool normal strong no; overcast cool normal strong yes; sunny mild high weak no
sunny cool normal weak yes; rainy mild normal weak yes; sunny mild normal strong yes; overcast mild high strong yes
overcast hot normal weak yes; rainy mild high strong no"""

RESTAURANT = """Alt Bar Fri Hun Pat Price Rain Res Type Est WillWait
Yes No No Yes Some $$$ No Yes French 0-10 Yes; Yes No No Yes Full $ No No Thai 30-60 No
No Yes No No Some $ No No Burger 0-10 Yes; Yes No Yes Yes Full $ Yes No Thai 10-30 Yes
Yes No Yes No Full $$$ No Yes French >60 No; No Yes No Yes Some $$ Yes Yes Italian 0-10 Yes
No Yes No No None $ Yes No Burger 0-10 No; No No No Yes Some $$ Yes Yes Thai 0-10 Yes
No Yes Yes No Full $ Yes No Burger >60 No; Yes Yes Yes Yes Full $$$ No Yes Italian 10-30 No
No No No No None $ No No Thai 0-10 No; Yes Yes Yes Yes Full $ No No Burger 30-60 Yes"""


@pytest.fixture
def written(tmp_path):
    def write(rows, name="table.csv"):
        rows = [row.split() for row in rows.replace(";", "\n").splitlines()] if isinstance(rows, str) else rows
        (tmp_path / name).write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
        return str(tmp_path / name)

    return write


@pytest.fixture
def table(written):
    return lambda rows: cl.read(written(rows))


@pytest.fixture
def reloaded(tmp_path):
    def reload(model):
        model.save(tmp_path / "model.concept")
        return cl.load(tmp_path / "model.concept")

    return reload


def test_play_tennis(table):
    model = cl.learn(table(TENNIS), trace=True, **BY_THE_BOOK)
    assert "Outlook 0.2467, Humidity 0.1518, Wind 0.0481, Temperature 0.0292" in model.trace
    assert "Humidity 0.9710, Temperature 0.5710, Wind 0.0200" in model.trace
    assert (model.size, model.score(table(TENNIS))) == (5, (14, 0))
    assert str(model.decisions[0].rules()[0]) == "if [Outlook = overcast] then yes (4 of 4)"
    by_ratio = cl.learn(table(TENNIS), trace=True, **BY_THE_BOOK | {"criterion": "ratio"})
    assert "Outlook 0.1564, Humidity 0.1518, Wind 0.0488, Temperature 0.0188" in by_ratio.trace


def test_the_restaurant(table):
    model = cl.learn(table(RESTAURANT), trace=True, **BY_THE_BOOK)
    assert "Pat 0.5409, Est 0.2075, Hun 0.1957, Price 0.1957" in model.trace
    assert [step.change.split(" on ")[1].split(";")[0] for step in model.steps] == ["Pat", "Hun", "Type", "Fri"]
    assert (model.size, model.score(table(RESTAURANT))) == (8, (12, 0))
    assert "else Yes (0 rows)" in str(model)


def test_three_hundred_classes(table, reloaded):
    data = table([("code", "size", "class"), *((f"v{n % 300}", n % 7, f"c{n % 300}") for n in range(900))])
    assert reloaded(cl.learn(data, method="tree")).score(data) == (900, 0)


def test_the_labels_3_and_7_come_back_as_text(table):
    data = table([("x", "y"), *((n / 2, 3 if n < 9 else 7) for n in range(30))])
    model = cl.learn(data, method="tree")
    assert model.predict(data).tolist() == ["3"] * 9 + ["7"] * 21
    assert model.classify(data.examples[0]).answer is None


def test_a_threshold_in_the_fifteenth_digit_reloads(table, reloaded):
    data = table([("x", "y"), *[("1.00000000000001", "no"), ("1.00000000000002", "yes")] * 3])
    model = reloaded(cl.learn(data, method="tree"))
    assert model.score(data) == (6, 0)
    assert [it.answer for it in model.classify_all(table("x; -1e300; 1e300"))] == ["no", "yes"]


def test_a_stranger_takes_the_largest_branch(table):
    data = table([("town", "y"), *((f"t{n % 40}", "yes" if n % 40 < 5 else "no") for n in range(400))])
    model = cl.learn(data, method="tree")
    assert "if [town in t0 | t1 | t2 | t3 | t4] then yes" in str(model)
    assert model.predict(table("town; t40; ?")).tolist() == ["no", "no"]


@pytest.mark.parametrize("prefix", ["", "v"])
@pytest.mark.parametrize("blanks", [10, 50])
def test_the_label_is_whether_a_cell_is_blank(table, prefix, blanks):
    rows = (("?", n % 3, "yes") if n < blanks else (f"{prefix}{n % 9}", n % 3, "no") for n in range(60))
    data = table([("x", "z", "y"), *rows])
    model = cl.learn(data, method="tree")
    assert "if [x is unknown] then yes" in str(model) and model.score(data) == (60, 0)


def test_five_positives_among_two_hundred(table):
    data = table([("x", "z", "y"), *((n / 2, n % 7, "yes" if 50 <= n < 55 else "no") for n in range(200))])
    assert cl.learn(data, method="tree").classify(data.examples[52]).reason.endswith("yes (5 of 5)")


def test_noise_is_pruned(table):
    x, noise = np.random.default_rng(0).random((2, 500))
    data = table([("x", "y"), *zip(x, np.where((x > 0.5) ^ (noise < 0.1), "a", "b"), strict=True)])
    assert cl.learn(data, method="tree").size == 2
    assert cl.learn(data, method="tree", prune="off").score(data) == (500, 0)
    assert cl.learn(data, method="tree", prune=False, depth=2).size <= 4


def test_a_split_on_a_kind(written, tmp_path):
    (tmp_path / "kinds.concept").write_text("kind warm: red, orange, pink")
    rows = written("colour y; red yes; orange yes; blue no; green no; grey no")
    model = cl.learn(cl.read(rows, tmp_path / "kinds.concept"), method="tree")
    assert "if [colour = warm] then yes" in str(model)
    assert model.predict(cl.read(written("colour; pink; black"))).tolist() == ["yes", "no"]


def test_dates(table, reloaded):
    data = table([("day", "y"), *((f"2020-01-{n:02}", "early" if n < 8 else "late") for n in range(1, 29))])
    model = reloaded(cl.learn(data, method="tree"))
    assert "[day <= 2020-01-07]" in str(model) and model.score(data) == (28, 0)


def test_linear_leaves_where_they_help(table, reloaded):
    rows = [(n / 4, side, n / 2 + 3 if side == "a" else 90 - n) for n in range(60) for side in "ab"]
    data = table([("x", "side", "y"), *rows])
    model = reloaded(cl.learn(data, method="tree"))
    assert model.size == 2 and model.rmse(data) < 1e-4 and "3 + 2 * [x" in str(model)
    assert "*" not in str(cl.learn(data, method="tree", linear=False))
    steps = table([("x", "y"), *((n / 2, 1.5 if n < 20 else 2.5 if n < 40 else 7.25) for n in range(60))])
    assert sorted(set(cl.learn(steps, method="tree").predict(steps))) == [1.5, 2.5, 7.25]


@pytest.mark.parametrize("method", ["tree", "forest"])
@pytest.mark.parametrize(
    "rows", ["x y; 1 a", "x y; 1 a; 2 a", "x z y; ? 1 a; ? 1 b; ? 1 a", "x y; 1 a; 2 ?", "y; a; a"]
)
def test_hardly_any_data(table, reloaded, rows, method):
    assert set(reloaded(cl.learn(table(rows), method=method)).predict(table(rows))) == {"a"}


def test_alternating_labels_stay_within_the_nesting_limit(table, reloaded):
    data = table([("x", "y"), *((n / 2, "ab"[n % 2]) for n in range(200))])
    assert reloaded(cl.learn(data, method="tree", prune=False)).score(data) == (200, 0)


def test_observing_ends_in_the_same_tree(table):
    data, model = table(RESTAURANT), cl.Model(**BY_THE_BOOK)
    assert {step.operator for row in data for step in model.observe(row)} == {"revise", "no change"}
    assert str(model) == str(cl.learn(data, **BY_THE_BOOK))
    model.retract(data.names[-1])
    assert str(model) == str(cl.learn(data.examples[:-1], **BY_THE_BOOK))


def test_going_on_with_new_classes(table, reloaded):
    model = cl.learn(table("x y; 1 a; 2 b"), method="tree")
    model.observe(table("x y; 3 c").examples[0])
    resumed = cl.learn(table("x y; 4 d"), resume=model)
    assert resumed.predict(table("x; 1; 2; 3; 4")).tolist() == list("abcd")
    with pytest.raises(cl.InputError, match="keeps no examples"):
        cl.learn(table("x y; 4 d"), resume=reloaded(model))


@pytest.mark.parametrize("method", ["tree", "forest"])
@pytest.mark.parametrize("lesson", ["arch", "enjoy-sport", "snowman"])
def test_lessons_give_true_and_false(reloaded, lesson, method):
    data = cl.read(EXAMPLES / f"{lesson}.concept")
    model = cl.learn(data, method=method, **({"trees": 15} if method == "forest" else {}))
    assert model.predict(data).dtype == bool and (method == "forest" or model.score(data)[1] == 0)
    assert [it.prediction for it in reloaded(model).classify_all(data)] == model.predict(data).tolist()


def test_tests_on_scenes_do_not_share_objects(reloaded):
    scenes = {"a: cat; b: dog": True, "a: cat": False, "b: dog": False, "c: fox": False, "a: cat; c: fox": False}
    data = cl.parse("\n".join(f"{'positive' if label else 'negative'} pair {{ {it} }}" for it, label in scenes.items()))
    assert reloaded(cl.learn(data, method="tree")).score(data) == (5, 0)


def test_tuples_over_a_world(reloaded):
    world = "; ".join(f"parent(p{n}, p{n + 1})" for n in range(7))
    pairs = [f"{'positive' if b == a + 2 else 'negative'} grand(p{a}, p{b})" for a in range(8) for b in range(8)]
    data = cl.parse("\n".join([world, *pairs]))
    model = reloaded(cl.learn(data, method="tree"))
    assert "if parent(?a, ?c), parent(?c, ?b) then yes" in str(model) and model.score(data) == (64, 0)


def test_options_on_the_command_line(written, capsys):
    words = ["learn", written(TENNIS), "--method", "tree", "--json"]
    assert run([*words, "--set", "prune=off", "--set", "split=values", "--ignore", "Outlook"]) == 0
    assert "Outlook" not in json.loads(capsys.readouterr().out)["model"]
    for wrong, said in [
        (["--set", "prun=off"], "did you mean 'prune'"),
        (["--set", "prune"], "NAME=VALUE"),
        (["--set", "criterion=gin"], "did you mean"),
        (["--set", "depth=deep"], "whole number"),
        (["--ignore", "Outlok"], "did you mean 'Outlook'"),
        (["--ignore", "Play"], "is the target"),
    ]:
        assert run([*words, *wrong]) == 2 and said in capsys.readouterr().err


def test_ignoring_a_link():
    assert "touches" not in str(cl.learn(cl.read(EXAMPLES / "arch.concept"), method="tree", ignore="touches"))
