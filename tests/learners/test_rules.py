"""The rule learner on small tasks whose answers are known."""

import os
import re
import subprocess
import sys
from itertools import combinations, pairwise, product
from pathlib import Path
from random import Random

import pytest

import conceptlearn as cl
from benchmarks.inputs import crowds
from benchmarks.planted import lesson
from conceptlearn.cli import run

PEOPLE = [f"p{n}" for n in range(63)]
ONES, PAIRS = set(product(PEOPLE)), set(product(PEOPLE, PEOPLE))
PARENT = {(PEOPLE[(n - 1) // 2], PEOPLE[n]) for n in range(1, 63)}
MALE = set(Random(0).sample(sorted(ONES), 30))
AGE = dict(zip(PEOPLE, Random(0).sample(range(1, 90), 63), strict=True))
BIAS = "head_pred(f,2). body_pred(parent,2). body_pred(male,1). "
COLOURS, SHAPES = ["red", "green", "blue", "pink", "black", "white"], ["ball", "cube", "cone", "ring"]


def joined(first, second):
    return {(a, c) for a, b in first for other, c in second if b == other}


def facts(name, rows, form="{}"):
    return "".join(form.format(f"{name}({','.join(map(str, row))})") + ".\n" for row in sorted(rows))


def examples(true, among, positives=60, negatives=60):
    def some(rows, most):
        return Random(1).sample(sorted(rows), min(most, len(rows)))

    return facts("f", some(true, positives), "pos({})") + facts("f", some(among - true, negatives), "neg({})")


GRAND = joined(PARENT, PARENT)
GREAT = joined(GRAND, PARENT)
WORLD = facts("parent", PARENT) + facts("male", MALE)


@pytest.fixture
def read(tmp_path):
    def reading(text):
        (tmp_path / "task.pl").write_text(text)
        return cl.read(tmp_path / "task.pl")

    return reading


def errors(model, data):
    return model.score(data)[1]


def lines(model):
    return re.sub(r" \(\d+ of \d+\)", "", str(model).split("\n\n")[0]).splitlines()


@pytest.mark.parametrize(
    ("true", "among", "size"),
    [
        pytest.param(GRAND, PAIRS, 3, id="a chain"),
        pytest.param({(a, b) for a, b in PAIRS if AGE[a] > AGE[b]}, PAIRS, 4, id="a comparison"),
        pytest.param({(a,) for a in PEOPLE if AGE[a] >= 40}, ONES, 3, id="a threshold"),
        pytest.param(ONES - {(a,) for a, _ in PARENT}, ONES, 2, id="a negated link"),
        pytest.param(ONES - {(a,) for a, b in PARENT if (b,) in MALE}, ONES, 3, id="a negated group"),
    ],
)
def test_what_rules_can_say(read, true, among, size):
    data = read(WORLD + facts("age", AGE.items()) + examples(true, among))
    model = cl.learn(data)
    assert (model.method, errors(model, data), model.size) == ("rules", 0, size)


def test_siblings_differ(read):
    siblings = joined({(b, a) for a, b in PARENT}, PARENT)
    same = {(a, a) for a in PEOPLE}
    model = cl.learn(read(WORLD + examples(siblings - same, same | GRAND | set(sorted(PAIRS)[::50]))))
    assert lines(model) == ["rule f(?a, ?b) if ?a != ?b, parent(?c, ?a), parent(?c, ?b)"]


def test_a_few_examples_do_not_shut_out_the_unlabelled():
    data = cl.parse("""
        Ann, Amy, Linda, Eve, Mary: woman
        parent(Ann, Amy); parent(Steve, Amy); parent(Amy, Zoe); parent(Gavin, Zoe)
        parent(Linda, Gavin); parent(Tom, Gavin); parent(Mary, Ann); parent(Zoe, Eve)
        positive g(Ann, Zoe); positive g(Linda, Zoe); positive g(Mary, Amy)
        negative g(Steve, Zoe); negative g(Tom, Zoe); negative g(Ann, Amy); negative g(Ann, Eve); negative g(Linda, Amy)
    """)
    assert lines(cl.learn(data)) == ["rule g(?a, ?b) if ?a: woman, parent(?a, ?c), parent(?c, ?b)"]


def test_positives_alone_generalize(read):
    model = cl.learn(read(WORLD + examples(GRAND, PAIRS, 15, 0)))
    assert lines(model) == ["rule f(?a, ?b) if parent(?a, ?c), parent(?c, ?b)"]


def test_ancestors_of_five_generations_hold_for_twelve(read):
    def line(length):
        people = PEOPLE[:length]
        true, among = set(combinations(people, 2)), set(product(people, people))
        return read(facts("parent", pairwise(people)) + examples(true, among, 99, 99))

    model = cl.learn(line(5))
    assert (len(lines(model)), errors(model, line(12))) == (2, 0)


def test_recursion_with_one_argument(read):
    world = facts("next", [(n, n + 1) for n in range(30)]) + "zero(0).\n"
    data = read(world + examples(set(product(range(0, 30, 2))), set(product(range(30)))))
    model = cl.learn(data)
    assert (model.size, errors(model, data)) == (6, 0)


def test_recursion_down_a_list_that_only_rules_take_apart(read):
    def task(seed, longest):
        random = Random(seed)
        lists = [random.choices(range(1, 10), k=random.randint(1, longest)) for _ in range(30)]
        true, among = {(str(it), it[-1]) for it in lists}, set(product(map(str, lists), range(1, 10)))
        return read("head([H|_], H). tail([_|T], T). empty([]).\n" + examples(true, among))

    model = cl.learn(task(0, 6))
    assert (len(lines(model)), errors(model, task(1, 15))) == (2, 0)


def test_a_background_rule_that_only_tests(read):
    bias = "head_pred(f,2). body_pred(age,2). body_pred(gt,2). gt(A, B) :- A > B.\n"
    data = read(bias + facts("age", AGE.items()) + examples({(a, b) for a, b in PAIRS if AGE[a] > AGE[b]}, PAIRS))
    model = cl.learn(data)
    assert "gt(" in str(model)
    assert errors(model, data) == 0


def test_alephs_test_against_a_constant_allows_thresholds(read):
    modes = ":- modeh(1, f(+person)). :- modeb(1, age(+person, -years)). :- modeb(1, gteq(+years, #float)).\n"
    task = "gteq(X, Y) :- number(X), X >= Y.\n" + facts("age", AGE.items())
    data = read(modes + task + examples({(a,) for a in PEOPLE if AGE[a] >= 40}, ONES))
    assert errors(cl.learn(data), data) == 0


def test_a_helper_shortens_the_program_and_survives_saving(read, tmp_path):
    mother = set(Random(0).sample(sorted(PARENT), 31))
    data = read(facts("mother", mother) + facts("father", PARENT - mother) + examples(GREAT, PAIRS))
    model = cl.learn(data)
    assert lines(model)[0] == "rule f(?a, ?b) if f_1(?a, ?c), f_1(?c, ?d), f_1(?d, ?b)"
    model.save(tmp_path / "model.concept")
    loaded = cl.load(tmp_path / "model.concept")
    assert (str(loaded), errors(loaded, data)) == (str(model), 0)
    assert "f_1(X, Y) :-" in cl.export(loaded, to="prolog").replace("(A, B)", "(X, Y)")


def test_without_the_facts_that_matter_it_names_two_examples(read):
    with pytest.raises(cl.NoAnswer, match=r"tells the positive f\(.* from the negative f\("):
        cl.learn(read(examples(GRAND, PAIRS, 5, 5)))


@pytest.mark.parametrize(("limit", "tight"), [("max_vars", 3), ("max_body", 2)])
def test_a_limit_is_named_when_it_is_met(read, limit, tight):
    task = WORLD + examples(GREAT, PAIRS) + BIAS
    assert f"{limit}({tight})" in " ".join(cl.learn(read(f"{task}{limit}({tight}).")).notes)
    data = read(f"{task}{limit}({tight + 1}).")
    assert errors(cl.learn(data), data) == 0


def test_recursion_needs_leave_and_rules_are_counted(read):
    model = cl.learn(read(WORLD + examples(PARENT | GRAND | GREAT, PAIRS) + BIAS + "max_clauses(2)."))
    assert [line.count("f(") for line in lines(model)] == [1, 1]
    assert "max_clauses(2)" in " ".join(model.notes)


def test_directions_are_kept(read):
    bias = BIAS + "direction(parent,(in,out)). direction(male,(in,)). "
    task = WORLD + examples({(b, a) for a, b in GRAND}, PAIRS) + bias
    model = cl.learn(read(task + "direction(f,(in,in))."))
    assert lines(model) == ["rule f(?a, ?b) if parent(?b, ?c), parent(?c, ?a)"]
    with pytest.raises(cl.NoAnswer, match="directions"):
        cl.learn(read(task + "direction(f,(in,out))."))


def test_an_output_is_found_before_it_is_tested(read):
    bias = BIAS + "direction(f,(in,out)). direction(parent,(in,out)). direction(male,(in,))."
    true = {(a, b) for a, b in GRAND if (b,) in MALE}
    model = cl.learn(read(WORLD + examples(true, GRAND | set(sorted(PAIRS)[::90])) + bias))
    assert lines(model) == ["rule f(?a, ?b) if parent(?a, ?c), parent(?c, ?b), ?b: male"]


def scenes(count, is_wanted, things):
    random, text = Random(0), ""
    for _ in range(count):
        scene = [(random.choice(COLOURS), random.choice(SHAPES), random.choice("SL")) for _ in range(things)]
        said = (f"o{n} [colour = {c}, shape = {s}, size = {z}]" for n, (c, s, z) in enumerate(scene))
        text += f"{'positive' if any(is_wanted(*it) for it in scene) else 'negative'} c {{ {'; '.join(said)} }}\n"
    return cl.parse(text)


@pytest.mark.parametrize(
    ("count", "things", "is_wanted", "said"),
    [
        (40, 3, lambda c, s, z: (c, z) == ("red", "L"), "colour = red, size = L"),
        (
            100,
            2,
            lambda c, s, z: c in COLOURS[:3] and s in SHAPES[:2],
            "colour in blue | green | red, shape in ball | cube",
        ),
        (200, 1, lambda c, s, z: (c, s, z) == ("red", "ball", "L"), "colour = red, shape = ball, size = L"),
    ],
    ids=["values", "sets", "rare positives"],
)
def test_scenes(count, things, is_wanted, said):
    assert lines(cl.learn(scenes(count, is_wanted, things), method="rules")) == [f"rule c if ?a [{said}]"]


def test_a_later_concept_uses_an_earlier_one():
    text = "".join(f"parent({a}, {b})\n" for a, b in sorted(PARENT)) + "".join(f"{a}: male\n" for (a,) in sorted(MALE))
    first = {a for a, b in GRAND if (b,) in MALE and (a,) in MALE}
    for name, true in ("first", first), ("second", {b for a, b in PARENT if a in first}):
        text += "".join(f"{'positive' if one in true else 'negative'} {name}({one})\n" for one in PEOPLE)
    data = cl.parse(text)
    model = cl.learn(data)
    assert lines(model)[-1] == "rule second(?a) if parent(?b, ?a), ?b: first"
    assert errors(model, data) == 0


def test_columns_and_then_arches():
    things = ["brick [pose = up]", "brick [pose = flat]", "wedge [pose = up]"]
    text = "".join(f"{'negative' if n else 'positive'} column(a) {{ a: {it} }}\n" for n, it in enumerate(things)) * 2
    for left, right, top, holds in product(things, things, things, [True, False]):
        label = "positive" if left == right == things[0] and holds else "negative"
        text += f"{label} arch {{ l: {left}; r: {right}; t: {top}; supports(l, t){'; supports(r, t)' * holds} }}\n"
    data = cl.parse(text)
    model = cl.learn(data, method="rules")
    assert lines(model)[0] == "rule column(?a) if ?a: brick [pose = up]"
    assert ": column" in lines(model)[1] and (len(lines(model)), errors(model, data)) == (2, 0)


def test_two_positives_among_many_still_get_their_rule(read):
    true = {(a,) for a, _ in joined(GREAT, PARENT)} - {("p0",)}
    data = read(facts("parent", PARENT) + examples(true, ONES))
    assert errors(cl.learn(data), data) == 0


def test_that_no_object_is_red():
    reversed_ = str(scenes(40, lambda colour, *_: colour == "red", 3))
    text = re.sub("positive|negative", lambda word: "negative" if word[0] == "positive" else "positive", reversed_)
    assert lines(cl.learn(cl.parse(text), method="rules")) == ["rule c if not ?a [colour = red]"]


def test_a_background_given_twice_changes_nothing(tmp_path):
    (tmp_path / "bk.pl").write_text(WORLD)
    (tmp_path / "exs.pl").write_text(examples(GRAND, PAIRS))
    once, twice = cl.read(tmp_path), cl.read(tmp_path, tmp_path / "bk.pl")
    before = str(once)
    assert str(cl.learn(once)) == str(cl.learn(twice)) == str(cl.learn(once))
    assert str(once) == before


def test_wrong_labels_need_no_option_and_the_errors_are_those_of_the_printed_rules():
    planted = lesson(3, 120, 120, differences=2, noise=0.1)
    model = cl.learn(planted.train)
    assert model.method == "rules"
    assert errors(model, planted.test) <= 20
    printed = cl.load(cl.parse(f"{planted.train.background.vocabulary}\n{model}"))
    assert printed.predict(planted.train).tolist() == model.predict(planted.train).tolist()


def test_near_miss_leaves_time_for_rules(monkeypatch):
    monkeypatch.setattr("conceptlearn.search.budget.Budget.for_a_hopeful", lambda budget, *_: type(budget)(1e-9))
    model = cl.learn(lesson(3, 60, 60, noise=0.1).train)
    assert (model.method, "half of the time limit" in " ".join(model.notes)) == ("rules", True)


def test_ctrl_c_keeps_the_best_program_so_far(read):
    def interrupt(_):
        raise KeyboardInterrupt

    model = cl.learn(read(WORLD + examples(GRAND, PAIRS)), progress=interrupt)
    assert "Ctrl-C" in model.notes[-1]
    assert str(model).startswith("rule f")


def test_a_time_limit_that_leaves_no_rule_is_named(read, tmp_path, capsys):
    read(WORLD + examples(GREAT, PAIRS))
    assert run(["learn", str(tmp_path / "task.pl"), "--time-limit", "0.000001", "--json"]) == 1
    printed = capsys.readouterr()
    assert not printed.out
    assert "time limit" in printed.err


def test_the_hash_seed_changes_nothing(read, tmp_path):
    read(WORLD + facts("age", AGE.items()) + examples(set(sorted(PAIRS)[::9]) | GREAT | GRAND, PAIRS, 150))
    command = [sys.executable, "-m", "conceptlearn", "learn", str(tmp_path / "task.pl")]
    root = Path(cl.__file__).parents[1]
    runs = [
        subprocess.run(command, env=os.environ | {"PYTHONHASHSEED": n}, cwd=root, capture_output=True) for n in "12"
    ]
    assert runs[0].stdout == runs[1].stdout != b""


def test_crowded_scenes_are_searched():
    data = cl.parse(crowds(200))
    assert cl.learn(data, method="rules").score(data) == (20, 0)
