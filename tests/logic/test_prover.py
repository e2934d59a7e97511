from itertools import product

import pytest
from hypothesis import given, settings

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import link
from conceptlearn.core.errors import InputError
from conceptlearn.core.terms import UNKNOWN, Fact, Variable, spell
from conceptlearn.language import parse, parse_goal
from conceptlearn.logic.prover import Prover, TooManyInferences
from conceptlearn.logic.theory import Theory
from tests.logic.naive import derived
from tests.logic.strategies import DERIVED, scenes


def solve(text, goal, **options):
    dataset = parse(text, "t.concept")
    scene = dataset.examples[0] if dataset.examples else None
    return Prover(Theory(dataset.background)).solve(parse_goal(goal), scene, **options)


def values(text, goal, **options):
    return [" ".join(map(spell, answer.binding.values())) for answer in solve(text, goal, **options)]


def listed(prover, scene, possibly):
    found = set()
    for name, sorts in DERIVED.items():
        head = tuple(Variable(f"v{place}") for place in range(len(sorts)))
        # A search that is cut short must leave nothing half done behind.
        prover.solve([link(name, *head)], scene, possibly=possibly, first=True)
        for answer in prover.solve([link(name, *head)], scene, possibly=possibly):
            assert "\0" not in str(answer.proofs[0])
            found.add(Fact(name, tuple(answer.binding.values())))
    return found


def forgets_an_equality(rules, facts):
    """Whether a head such as `u(?z, ?z)` gives `u(?, ?)`. The prover knows that the two are one, and decides more."""
    twice = {rule.name for rule in rules if len(rule.head) == 2 and rule.head[0] == rule.head[1]}
    return any(Fact(name, (UNKNOWN, UNKNOWN)) in facts for name in twice)


@settings(max_examples=200)
@given(scenes())
def test_agrees_with_the_naive_fixpoint(scene):
    prover = Prover(Theory(scene.background))
    certain, possible = (
        {fact for fact in derived(scene.background, scene, possibly) if fact.link in DERIVED}
        for possibly in (False, True)
    )
    found = listed(prover, scene, False), listed(prover, scene, True)
    if forgets_an_equality(scene.background.rules, possible):
        assert certain <= found[0] and found[1] <= possible
    else:
        assert found == (certain, possible)


@settings(max_examples=80)
@given(scenes(unknowns=False))
def test_ground_goals_agree_too(scene):
    prover, facts = Prover(Theory(scene.background)), derived(scene.background, scene)
    for name in "pqrstu":
        for args in product("abc", repeat=len(DERIVED[name])):
            assert bool(prover.solve([link(name, *args)], scene)) == (Fact(name, args) in facts)


@pytest.mark.parametrize("body", ["path(?x, ?y), edge(?y, ?z)", "edge(?x, ?y), path(?y, ?z)"])
@pytest.mark.parametrize(("goal", "count"), [("path(0, 2000)", 1), ("path(0, ?z)", 2000), ("path(?x, 2000)", 2000)])
def test_a_long_chain_takes_linear_work(body, goal, count):
    rules = parse(f"rule path(?x, ?y) if edge(?x, ?y); rule path(?x, ?z) if {body}").background.rules
    prover = Prover(Theory(Background(world=tuple(Fact("edge", (n, n + 1)) for n in range(2000)), rules=rules)))
    answers = prover.solve(parse_goal(goal))
    assert len(answers) == count and prover.inferences < 30_000
    (longest,) = (answer for answer in answers if set(answer.binding.values()) <= {0, 2000})
    lines = str(longest.proofs[0]).splitlines()
    assert len(lines) == 4000 and max(map(len, lines)) < 120


def test_answers_may_hold_variables_and_pass_the_occurs_check():
    theory = "rule join(nil, ?b, ?b); rule join(cons(?h, ?t), ?b, cons(?h, ?r)) if join(?t, ?b, ?r); rule same(?a, ?a)"
    assert values(theory, "join(?a, ?b, cons(1, nil))") == ["nil cons(1, nil)", "cons(1, nil) nil"]
    assert values(theory, "join(cons(1, nil), ?b, ?c)") == ["?b cons(1, ?b)"]
    assert values(theory, "same(?a, f(?a))") == []


def test_whole_numbers_are_exact():
    theory = "rule fact(0, 1); rule fact(?n, ?f) if fact(?m, ?g), ?m = ?n - 1, ?f = ?n * ?g, ?n > 0"
    assert values(theory, "fact(25, ?f), ?h = ?f / 5") == ["15511210043330985984000000 3102242008666197196800000"]


def test_conditions_wait_for_their_values():
    theory = "n(0); n(2); n(5); rule big(?x) if ?x > 3"
    assert values(theory, "big(?x), n(?x)") == ["5"]
    assert values(theory, "?q = 10 / ?d, n(?d), ?d != 0") == ["5 2", "2 5"]
    assert values("kind warm: red; a [colour = red]", "?c: warm, colour(a, ?c)") == ["red"]


def test_a_variable_left_in_a_not_ranges_over_the_objects():
    theory = "on(a, b); rule clear(?x) if not on(?y, ?x)"
    assert values(theory, "clear(?x)") == ["a"]
    assert values(theory, "not on(?x, a)") == [""]
    assert values(theory, "not on(?x, b)", head=[Variable("x")]) == ["b"]


def test_unknowns_are_possible_but_not_certain():
    theory = "rule hot if [heat > 3]; rule cold if not hot(); ask hot [heat = ?]"
    for goal in ("hot()", "cold()"):
        assert not solve(theory, goal) and solve(theory, goal, possibly=True)
    assert solve(theory, "heat(?it, ?h)", possibly=True)[0].binding == {Variable("h"): UNKNOWN}


def test_functions():
    world = parse("word(ab); word(abc)").background.world
    functions = {"length": lambda word: len(word), "odd": lambda number: number % 2}
    prover = Prover(Theory(Background(world=world, functions=functions)))
    (answer,) = prover.solve(parse_goal("odd(?n), length(?w, ?n), word(?w)"))
    assert answer.binding == {Variable("n"): 3, Variable("w"): "abc"}


@pytest.mark.parametrize("keep_tables", [True, False])
def test_tables_are_kept_on_request(keep_tables):
    text = "link in: transitive\n" + "\n".join(f"in(n{n}, n{n + 1})" for n in range(30))
    prover = Prover(Theory(parse(text).background), keep_tables=keep_tables)
    prover.solve(parse_goal("in(n0, n30)"))
    once = prover.inferences
    assert prover.solve(parse_goal("in(n0, n30)"))
    assert (prover.inferences < once + 10) == keep_tables


def test_a_proof_shows_a_shared_part_once():
    text = "kind block: brick\nbrick(a)\nrule p(?x) if ?x: block\nrule q(?x) if p(?x), not r(?x), p(?x)"
    (proof,) = solve(text, "q(a)")[0].proofs
    assert str(proof).splitlines() == [
        "q(a)  # by the rule at t.concept:4",
        "  p(a)  # by the rule at t.concept:3",
        "    block(a)  # stated: brick(a)",
        "  not r(a)",
        "  p(a)  # as above",
    ]
    assert (len(proof.graph), len(proof.graph.edges)) == (4, 3)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("?x = ?y + 1", r"\?y has no value when \?x = \?y \+ 1 needs it"),
        ("?x < 3, not n(?x)", r"\?x has no value"),
        ("name(?y), ?x = ?y + 1", "arithmetic on ann"),
        ("n(?y), ?x = 1 / ?y", "division by zero"),
        ("p(?y), ?x = s(?y)", "nested over 200 deep"),
        ("p(?y), ?x = s(?y, ?y)", "over 10,000 parts"),
        ("p(s(?x))", "nested over 200 deep"),
        ("p(?y), ?x = ?y * ?y", "numbers seem to grow"),
        ("p(?y), ?x = ?y + 1", "limit of 20,000 inferences"),
    ],
)
def test_errors_name_the_rule_and_its_line(body, message):
    with pytest.raises(InputError, match=f"t.concept:2:1: in the rule for p: .*{message}") as caught:
        solve(f"n(0); name(ann); p(2)\nrule p(?x) if {body}", "p(?x)", limit=20_000)
    assert isinstance(caught.value, TooManyInferences) == ("limit" in message)
