"""What counts as a result of the rule learner: no rule that holds of everything, covers nothing or names an id."""

import re
from itertools import product
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.hypotheses import own_facts
from conceptlearn.logic.indexing import indexed
from conceptlearn.logic.verdicts import derived_by

FAULTS = Path(__file__).parents[1] / "faults"
CAUSES = [
    "rule cause(?a, outage) if raised_by(?a, ?b), plan(?b, pro)",
    "rule cause(?a, quota) if raised_by(?a, ?b), plan(?b, basic)",
]
COLOURS, SHAPES = ["red", "blue", "green", "pink", "grey", "tan"], ["box", "ball", "cone", "ring", "rod"]


def task(facts, positives, negatives=(), rules=""):
    """Each fact and example is a tuple that starts with its name."""

    def said(prefix, rows):
        return "".join(f"{prefix}{name}({', '.join(map(str, args))})\n" for name, *args in rows)

    return cl.parse(rules + "\n" + said("", facts) + said("positive ", positives) + said("negative ", negatives))


def lines(model):
    return sorted(re.sub(r" \([\d,]+ of [\d,]+\)", "", str(rule)) for rule in model.rules)


def errors(model, data):
    return model.score(data)[1]


@pytest.mark.parametrize("files", [("bk.pl", "exs.pl"), ("bk.pl", "pos.pl"), ("t.b", "t.f", "t.n")], ids=" ".join)
def test_a_class_stands_in_the_head(files):
    folder = FAULTS / "rules" / "class-in-head"
    model = cl.learn(cl.read([folder / name for name in files]))
    assert lines(model) == CAUSES
    assert errors(model, cl.read(folder / "bk.pl", folder / "test.pl")) == 0


def test_alephs_positives_alone_give_a_rule_for_each_class():
    model = cl.learn(cl.read(FAULTS / "prolog" / "posonly.b", FAULTS / "prolog" / "posonly.f"))
    assert lines(model) == ["rule colour(?a, green) if ?a: raw", "rule colour(?a, red) if ?a: ripe"]


@pytest.mark.parametrize("classes", [[0, 50, 100], [f"why{n}" for n in range(25)]], ids=["numbers", "many"])
@pytest.mark.parametrize("turn", [1, -1], ids=["last", "first"])
def test_classes_that_gain_nothing_alone(classes, turn):
    tickets = {f"t{n}": n % len(classes) for n in range(6 * len(classes))}
    cases = {("cause", *(t, c)[::turn]): c == classes[at] for t, at in tickets.items() for c in classes}
    facts = [("code", ticket, f"k{at}") for ticket, at in tickets.items()]
    data = task(facts, [case for case in cases if cases[case]], [case for case in cases if not cases[case]])
    model = cl.learn(data)
    assert (len(model.rules), model.size, errors(model, data)) == (len(classes), 2 * len(classes), 0)


def test_a_cross_product_is_one_rule():
    model = cl.learn(cl.read(FAULTS / "rules" / "cross-product"))
    assert lines(model) == ["rule ok(?a, ?b) if ?a: is_blue | is_green | is_red, ?b: is_ball | is_box"]


def test_the_values_of_plain_facts_are_joined_into_sets():
    things = {f"o{n}": pair for n, pair in enumerate(list(product(COLOURS, SHAPES)) * 4)}
    facts = [fact for it, (colour, shape) in things.items() for fact in [("colour", it, colour), ("shape", it, shape)]]
    good = [it for it, (colour, shape) in things.items() if colour in COLOURS[:3] and shape in SHAPES[:2]]
    data = task(facts, [("ok", it) for it in good], [("ok", it) for it in things if it not in good])
    model = cl.learn(data)
    assert (len(model.rules), str(model).count("one of"), errors(model, data)) == (1, 2, 0)
    assert errors(cl.load(cl.parse(str(model))), data) == 0


@pytest.mark.parametrize("ids", [["e0", "e1", "e2"], [100, 101, 102]], ids=["names", "numbers"])
def test_a_grid_is_described_and_not_named(ids):
    grids = dict(zip(ids, [(range(16), 2), (range(4, 11), 7), (range(1, 21), 8)], strict=True))
    facts = [("cell", grid, at, colour) for grid, (places, colour) in grids.items() for at in places]
    moved = [("out", grid, at + 1, colour) for _, grid, at, colour in facts]
    others = [case for args in product(ids, range(25), range(1, 10)) if (case := ("out", *args)) not in moved]
    model = cl.learn(task([*facts, *(("next", at, at + 1) for at in range(24))], moved, others))
    assert lines(model) == ["rule out(?a, ?b, ?c) if cell(?a, ?d, ?c), next(?d, ?b)"]


@pytest.mark.parametrize("count", [4, 12, 40])
def test_an_object_of_one_example_is_no_constant(count):
    facts = [fact for n in range(count) for fact in [("has", f"t{n}", f"c{n}"), ("serial", f"c{n}", f"s{n}")]]
    cases = [("f", f"t{n}") for n in range(count)]
    with pytest.raises(cl.NoAnswer):
        cl.learn(task(facts, cases[:2], cases[2:]))


def test_an_id_that_has_many_examples_is_no_constant():
    cases = [("f", f"u{user}", f"i{item}") for user in range(6) for item in range(10)]
    with pytest.raises(cl.NoAnswer):
        cl.learn(task([("tag", f"u{n}", f"x{n}") for n in range(6)], cases[:20], cases[20:]))


def test_a_thing_that_many_examples_share_is_a_constant_however_rare():
    random, facts, cases = Random(0), [("aisle", f"p{n}", f"a{n % 7}") for n in range(500)], ([], [])
    for user in range(200):
        basket = random.sample(range(1, 500), 15)
        basket[0] = 0 if user % 8 == 0 else basket[0]
        facts += [("bought", f"u{user}", f"p{n}") for n in basket]
        cases[0 not in basket].append(("recall", f"u{user}"))
    assert lines(cl.learn(task(facts, *cases))) == ["rule recall(?a) if bought(?a, p0)"]


@pytest.mark.parametrize("facts", [[], [("age", f"p{n}", 30) for n in range(9)]], ids=["no facts", "no others"])
def test_positives_that_nothing_sets_apart_have_no_rule(facts):
    with pytest.raises(cl.NoAnswer, match="no negative example"):
        cl.learn(task(facts, [("good", f"p{n}") for n in range(9)]))


def test_positives_alone_over_arithmetic_exclude_something():
    sums, rule = (
        [(1, 2, 3), (2, 5, 7), (4, 1, 5), (3, 6, 9), (7, 1, 8), (2, 4, 6)],
        "rule add(?x, ?y, ?z) if ?z = ?x + ?y",
    )
    model = cl.learn(task([], [("total", *row) for row in sums], rules=rule))
    assert not model.predict(task([], [], [("total", a, b, c + 1) for a, b, c in sums])).any()


def test_a_majority_of_positives_is_no_rule():
    facts, cases = [("colour", f"p{n}", "rgb"[n % 3]) for n in range(90)], [("good", f"p{n}") for n in range(90)]
    with pytest.raises(cl.NoAnswer):
        cl.learn(task(facts, cases[:78], cases[78:]))


def test_examples_may_come_one_by_one_before_any_rule_fits():
    data = cl.parse("a, b: ripe; c: raw\npositive good(a); positive good(b); negative good(c)")
    model = cl.Model("rules")
    for example in cl.parse("a: ripe\npositive good(a)"):
        model.observe(example)
    assert not model.rules
    for example in data:
        model.observe(example)
    assert lines(model) == ["rule good(?a) if ?a: ripe"]


WED = [("spouse", f"m{n}", f"w{n}") for n in range(30)]
TURNED = [(name, b, a) for name, a, b in WED]
APART = [("spouse", f"w{n}", f"m{(n + 1) % 30}") for n in range(30)]


@pytest.mark.parametrize("stated", [WED, WED + TURNED], ids=["other facts", "their own too"])
def test_the_concepts_own_facts_are_used(stated):
    assert str(cl.learn(task(stated, TURNED, APART))) == "rule spouse(?a, ?b) if spouse(?b, ?a) (30 of 30)"


def test_an_example_is_judged_without_its_own_fact(tmp_path):
    data = task(WED[:24] + TURNED, TURNED, APART)
    model, expected = cl.learn(data), [True] * 24 + [False] * 36
    assert str(model) == "rule spouse(?a, ?b) if spouse(?b, ?a) (24 of 24)"
    model.save(tmp_path / "model.concept")
    for form in model, cl.load(tmp_path / "model.concept"):
        assert form.predict(data).tolist() == expected
        assert [verdict.answer == "yes" for verdict in form.classify_all(data)] == expected
        assert [form.classify(example).prediction for example in data] == expected


def test_a_kind_is_inherited_from_stated_members():
    royal = [n for n in range(63) if any((n + 1) >> up in (5, 13) for up in range(6))]
    facts = [*(("parent", f"p{(n - 1) // 2}", f"p{n}") for n in range(1, 63)), *(("royal", f"p{n}") for n in royal)]
    data = task(facts, [("royal", f"p{n}") for n in royal], [("royal", f"p{n}") for n in range(63) if n not in royal])
    model = cl.learn(data)
    assert (lines(model), errors(model, data)) == (["rule royal(?a) if parent(?b, ?a), ?b: royal"], 2)


def test_a_base_case_is_credited_with_what_follows_from_it():
    edges = [("edge", f"n{n}", f"n{n + 1}") for n in range(60)]
    far = [(f"n{n}", f"n{n + 9 + n % 20}") for n in range(30)]
    model = cl.learn(task(edges, [("reach", a, b) for a, b in far], [("reach", b, a) for a, b in far]))
    assert [(rule.right, rule.rows) for rule in model.rules] == [(30, 30), (30, 30)]


PROGRAMS = [
    "rule f(?a, ?b) if f(?b, ?a)",
    "rule f(?a, ?b) if e(?a, ?c), f(?c, ?b)",
    "rule f(?a, ?b) if f(?a, ?c), f(?c, ?b)",
    "rule f(?a, ?b) if e(?a, ?b)",
]
PAIRS = st.lists(st.tuples(*[st.sampled_from("pqrst")] * 2), max_size=9)


@settings(max_examples=25, deadline=None)
@given(st.sets(st.sampled_from(PROGRAMS), min_size=1), PAIRS, PAIRS, PAIRS)
def test_hiding_facts_in_groups_is_as_hiding_them_one_by_one(program, links, stated, asked):
    def posed(stated, asked):
        facts = [("e", "y", "z"), *(("e", *pair) for pair in links), *(("f", *pair) for pair in stated)]
        data = task(facts, [("f", *pair) for pair in asked], rules="\n".join(sorted(program)))
        return indexed(data.examples, data.background), list(data.background.rules)

    asked = list(dict.fromkeys([("p", "q"), *stated, *asked]))
    slowly = [bool(derived_by(*posed([it for it in stated if it != pair], [pair]))[0]) for pair in asked]
    assert own_facts.predictions(*posed(stated, asked)).tolist() == slowly


def test_saved_rules_refuse_even_an_example_that_they_agree_with(tmp_path):
    cl.learn(cl.parse("positive c [x = 1]; negative c [x = 9]"), method="rules").save(tmp_path / "model.concept")
    model = cl.load(tmp_path / "model.concept")
    before = str(model)
    with pytest.raises(cl.InputError, match="keep no examples"):
        model.observe(cl.parse("positive c [x = 1]").examples[0])
    assert str(model) == before
