import pytest
from hypothesis import given, settings

import conceptlearn as cl
from conceptlearn.core.conditions import link
from conceptlearn.core.example import Example
from conceptlearn.language import parse, parse_goal
from conceptlearn.logic.failure import nearest_failure, why_unproved
from conceptlearn.logic.prover import Prover
from conceptlearn.logic.theory import Theory
from conceptlearn.matching.index import Index
from tests.logic.strategies import scenes

CUP = """rule cup(?x) if liftable(?x), stable(?x)
rule liftable(?x) if ?x [made = paper], tiny(?x)
rule liftable(?x) if part(?x, ?h), handle(?h), weight(?x, ?w), ?w < 3
rule stable(?x) if not wobbly(?x)
part(o, h); handle(h)
"""


def failure(text, goal):
    return nearest_failure(Prover(Theory(parse(text, "t").background)), parse_goal(goal))


def test_it_descends_through_the_closest_rule():
    found = failure(CUP, "cup(o)")
    assert found.missing == parse_goal("weight(o, ?w)")
    assert str(found).splitlines() == [
        "cup(o)  # fails: nearest is the rule at t:1",
        "  stable(o)  # holds",
        "  liftable(o)  # fails: nearest is the rule at t:3",
        "    part(o, h)  # holds",
        "    handle(h)  # holds",
        "    weight(o, ?w)  # fails",
        "    ?w < 3  # not reached",
    ]


@pytest.mark.parametrize(
    ("text", "goal", "reason"),
    [
        (CUP + "weight(o, 7)", "cup(o)", "7 < 3 does not hold"),
        (CUP + "o [weight = ?]", "cup(o)", "weight(o, ?w) does not hold (it turns on an unknown)"),
        (CUP + "weight(o, 1); wobbly(o)", "cup(o)", "not wobbly(o) does not hold (in fact wobbly(o))"),
        (CUP + "c [made = tin]; tiny(c)", "cup(c)", "c [made = paper] does not hold (it is tin)"),
        ("rule p(?x) if q(?x); rule q(?x) if p(?x)", "p(a)", "q(a) does not hold"),
        ("link in: transitive; in(a, b)", "in(a, c)", "in(a, c) does not hold"),
    ],
)
def test_reasons(text, goal, reason):
    assert failure(text, goal).reason == reason


@settings(max_examples=60)
@given(scenes())
def test_something_is_always_missing(scene):
    prover = Prover(Theory(scene.background))
    for goal in (link("t", "a"), link("u", "a", "b"), link("goal")):
        if not prover.solve([goal], scene):
            found = nearest_failure(prover, [goal], scene)
            assert found.missing and "\0" not in str(found)


def test_a_condition_does_not_invent_what_a_failed_one_should_give():
    data = cl.parse("rule s(?u, ?w) if r(?u, ?v), t(?v, ?w); rule r(f(?u), ?u); rule t(g(?u), 0)")
    assert cl.query(data, "s(a, ?w)").why_not().reason == "r(a, ?v) does not hold"


TRAINS = """rule heavy(?t) if car(?t, ?c), load(?c, ?l), round(?l), weight(?l, ?w), ?w > 3
rule nice(?t) if red(?c), long(?c), open(?c), car(?t, ?c)
rule two(?t) if car(?t, ?a), car(?t, ?b), ?a != ?b
rule coupled(?a, ?b) if car(?t, ?a), car(?t, ?b), ?a != ?b
car(t, c1); long(c1); car(t, c2); open(c2); red(c2)
car(u, d); load(d, l); round(l); weight(l, 5); red(d); long(d); open(d)
"""


@pytest.mark.parametrize(
    ("goal", "met", "reason"),
    [
        ("heavy(t)", "car(t, c1)", "load(c1, ?l) does not hold"),
        ("heavy(nobody)", "", "car(nobody, ?c) does not hold"),
        ("nice(t)", "red(c2), open(c2), car(t, c2)", "long(c2) does not hold"),
        ("two(u)", "car(u, d)", "car(u, ?b) does not hold (there is none other than d)"),
        ("coupled(d, d)", "car(u, d), car(u, d)", "d != d does not hold (the two must differ)"),
    ],
)
def test_it_meets_all_that_it_can_with_the_goals_own_objects(goal, met, reason):
    found = failure(TRAINS, goal)
    assert (", ".join(map(str, found.lacks[0].nearest.met)), found.reason) == (met, reason)


def test_a_search_that_was_cut_short_says_so(monkeypatch):
    assert "limit" not in str(failure(TRAINS, "nice(t)"))
    monkeypatch.setattr("conceptlearn.logic.failure.MAX_GOALS", 1)
    found = failure(TRAINS, "nice(t)")
    assert "the nearest found is" in str(found) and found.reason.endswith("reached its limit")


def test_endless_answers_are_not_listed(monkeypatch):
    monkeypatch.setattr("conceptlearn.logic.failure.MAX_LISTING", 200)
    found = failure("rule nat(z); rule nat(s(?n)) if nat(?n)", "nat(?n), odd(?n)")
    assert found.reason == "odd(z) does not hold; the search for a nearer failure reached its limit"


def test_a_verdict_gets_the_nearest_failure_only_if_that_is_quick_to_find():
    rules = "rule reach(?a, ?b) if e(?a, ?b); rule reach(?a, ?b) if e(?a, ?c), reach(?c, ?b)\n"
    prover = Prover(Theory(parse(rules + "\n".join(f"e(n{n}, n{n + 1})" for n in range(9000)), "t").background))
    index = Index([Example("")], prover.theory.background)
    assert why_unproved(prover, link("reach", "n1", "n0"), index, 0) == "the rules do not prove reach(n1, n0)"
    assert prover.inferences < 20_000
    assert why_unproved(prover, link("reach", "n8999", "n0"), index, 0) == "e(n9000, n0) does not hold"
