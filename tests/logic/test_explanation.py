from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings

from conceptlearn.core.conditions import Comparison, Count, Not, link
from conceptlearn.core.errors import InputError
from conceptlearn.core.terms import Fact, Variable
from conceptlearn.language import parse, parse_goal
from conceptlearn.logic.ebl.advice import operationalize
from conceptlearn.logic.ebl.generalization import explanation_based_generalization
from conceptlearn.logic.ebl.operationality import Operationality
from conceptlearn.logic.prover import Prover
from conceptlearn.logic.subsumption import subsumes, without_subsumed
from conceptlearn.logic.theory import Theory
from tests.logic.naive import derived
from tests.logic.strategies import DERIVED, scenes


def rule(text):
    return parse(f"rule {text}").background.rules[0]


def explain(text, goal, **options):
    dataset = parse(text)
    theory = Theory(dataset.background)
    scene = dataset.examples[0] if dataset.examples else None
    return explanation_based_generalization(
        theory, Prover(theory).solve(parse_goal(goal), scene, first=True)[0].proofs[0], **options
    )


def test_safe_to_stack_gives_the_rule_in_its_comment():
    text = (Path(__file__).parents[1] / "samples" / "safe-to-stack.concept").read_text()
    assert f"#   {explain(text, 'safe_to_stack(crate, stand)')}\n" in text


SIMPLIFYING = """
rule simplify(?u, ?w) if rewrite(?u, ?v), simplify(?v, ?w); rule simplify(?u, ?u) if primitive(?u)
rule primitive(?u) if unknown(?u); rule primitive(?u) if number(?u)
rule rewrite(mul(1, ?u), ?u); rule rewrite(add(0, ?u), ?u); unknown(x)
"""
CASES = {
    "Mitchell's safe to stack": (
        """rule safe(?x, ?y) if lighter(?x, ?y); rule lighter(?x, ?y) if weight(?x, ?a), weight(?y, ?b), less(?a, ?b)
        rule weight(?x, ?w) if volume(?x, ?v), density(?x, ?d), times(?v, ?d, ?w)
        rule weight(?x, 5) if type(?x, endtable); operational volume, density, type, times, less
        type(o1, box); type(o2, endtable); volume(o1, 2); density(o1, 0.3); times(2, 0.3, 0.6); less(0.6, 5)""",
        "safe(o1, o2)",
        "safe(?x, ?y) if volume(?x, ?v), density(?x, ?d), times(?v, ?d, ?w), type(?y, endtable), less(?w, 5)",
    ),
    "the cup": (
        """rule cup(?x) if liftable(?x), stable(?x), open(?x)
        rule liftable(?x) if has(?x, light), part(?x, ?y), isa(?y, handle)
        rule stable(?x) if part(?x, ?y), isa(?y, bottom), has(?y, flat)
        rule open(?x) if part(?x, ?y), isa(?y, concavity), has(?y, upward)
        owner(o, edgar); has(o, light); part(o, h); isa(h, handle); part(o, b); isa(b, bottom); has(b, flat)
        part(o, c); isa(c, concavity); has(c, upward)""",
        "cup(o)",
        """cup(?x) if has(?x, light), part(?x, ?h), isa(?h, handle), part(?x, ?b), isa(?b, bottom), has(?b, flat),
        part(?x, ?c), isa(?c, concavity), has(?c, upward)""",
    ),
    "Luger's cup": (
        """rule cup(?x) if liftable(?x), holds(?x); rule holds(?z) if part(?z, ?w), concave(?w), up(?w)
        rule liftable(?y) if light(?y), part(?y, handle); rule light(?a) if small(?a)
        rule light(?a) if made_of(?a, feathers)
        small(o); part(o, handle); part(o, bottom); part(o, bowl); up(bowl); concave(bowl)""",
        "cup(o)",
        "cup(?x) if small(?x), part(?x, handle), part(?x, ?w), concave(?w), up(?w)",
    ),
    "DeJong and Mooney's story": (
        """rule kill(?a, ?b) if hate(?a, ?b), possess(?a, ?c), weapon(?c); rule hate(?w, ?w) if depressed(?w)
        rule possess(?u, ?v) if buy(?u, ?v); rule weapon(?z) if gun(?z); depressed(john); buy(john, g); gun(g)""",
        "kill(john, john)",
        "kill(?x, ?x) if depressed(?x), buy(?x, ?c), gun(?c)",
    ),
    "simplifying": (SIMPLIFYING, "simplify(mul(1, add(0, x)), ?w)", "simplify(mul(1, add(0, ?z)), ?z) if unknown(?z)"),
    "a higher cut": (
        SIMPLIFYING + "operational primitive",
        "simplify(mul(1, add(0, x)), ?w)",
        "simplify(mul(1, add(0, ?z)), ?z) if primitive(?z)",
    ),
    "a recursive cut": (
        SIMPLIFYING + "operational simplify",
        "simplify(mul(1, add(0, x)), ?w)",
        "simplify(mul(1, ?u), ?w) if simplify(?u, ?w)",
    ),
    "the example itself": (
        "rule play if fine(), one of { [wind = weak]; [heat > 3] }; rule fine if [sky = sunny]\n"
        "positive play [sky = sunny, wind = strong, heat = 5]",
        "play()",
        "play if [sky = sunny], [heat > 3]",
    ),
    "a not is a leaf": (
        "rule p(?x) if a(?x), not q(?x); rule q(?x) if b(?x); a(o)",
        "p(o)",
        "p(?x) if a(?x), not q(?x)",
    ),
    "some object stays some object": (
        "rule p if free(?y); rule free(?x) if not b(?x); b(m); a(n)",
        "p()",
        "p if not b(?y), ?y = ?y",
    ),
    "constants fold where exact": (
        "rule k(6); rule p(?x) if n(?x), k(?a), ?b = ?a * 2, ?x < ?b, ?x < 20, ?x > 1 / 3, ?a > 0; n(4)",
        "p(4)",
        "p(?x) if n(?x), ?x < 12, ?x > 1 / 3",
    ),
    "a test of a derived value": (
        "rule area(?x, ?a) if side(?x, ?s), ?a = ?s * ?s; rule big(?x) if ?x [area > 9]; side(o, 4)",
        "big(o)",
        "big(?x) if side(?x, ?s), ?s * ?s > 9",
    ),
    "redundant conditions": (
        "rule p(?x) if q(?x), q(?x), on(?x, ?z); rule q(?x) if on(?x, ?y), red(?y); on(a, b); red(b)",
        "p(a)",
        "p(?x) if on(?x, ?y), red(?y)",
    ),
    "a transitive link": (
        "link in: transitive; rule p(?x) if in(?x, c); in(a, b); in(b, c)",
        "p(a)",
        "p(?x) if in(?x, c)",
    ),
    "a kind's name as a value": (
        "kind warm: red; rule f(warm); rule p(?x) if colour(?x, ?c), f(?c); a [colour = warm]",
        "p(a)",
        "p(?x) if colour(?x, ?c), ?c = warm",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_worked_cases(name):
    text, goal, expected = CASES[name]
    assert explain(text, goal) == rule(expected)


def test_a_world_fact_that_is_not_operational_is_built_in():
    theory = "rule p(?x) if made(?x, ?m), soft(?m); operational made; made(a, wax)\n"
    general = rule("p(?x) if made(?x, ?m), soft(?m)")
    assert explain(theory + "soft(wax)", "p(a)") == rule("p(?x) if made(?x, wax)")
    assert explain(theory + "soft(wax)", "p(a)", keep_facts=True) == general
    assert explain(theory + "positive p(a) { soft(wax) }", "p(a)") == general


def conclusions(learned, scene):
    """What a rule says in a scene, with the theory behind it for what it negates."""
    background = replace(scene.background, rules=(*scene.background.rules, replace(learned, name="learned")))
    return {Fact(learned.name, args) for name, args in derived(background, scene) if name == "learned"}


@settings(max_examples=100)
@given(scenes(unknowns=False), scenes(unknowns=False))
def test_an_explained_rule_covers_its_example_and_follows_from_the_theory(scene, other):
    theory, other = Theory(scene.background), replace(other, background=scene.background)
    prover, operational, true = Prover(theory), Operationality(theory), derived(scene.background, other)
    for name, sorts in DERIVED.items():
        goal = link(name, *(Variable(f"v{place}") for place in range(len(sorts))))
        for answer in prover.solve([goal], scene)[-1:]:
            (proof,) = answer.proofs
            if proof.rule:
                learned = explanation_based_generalization(theory, proof)
                assert Fact(name, tuple(answer.binding.values())) in conclusions(learned, scene)
                assert conclusions(learned, other) <= true
                stated = {(fact.link, len(fact.args)) for fact in scene.facts}
                used = theory.mentioned(c for c in learned.body if not isinstance(c, Not | Count | Comparison))
                assert all(operational.allows(one) or one in stated for one, _ in used)


@settings(max_examples=60)
@given(scenes(unknowns=False))
def test_advice_follows_from_the_theory(scene):
    theory, true = Theory(scene.background), derived(scene.background, scene)
    for signature in [("r", 1), ("s", 2)]:
        for learned in operationalize(theory, signature)[:4] if signature in theory.rules else ():
            assert conclusions(learned, scene) <= true


def test_advice_takes_every_branch_that_is_not_contradictory():
    text = """rule play(?c) if held(?c), safe(?c), rank(?c, ?r), ?r < 9
    rule safe(?c) if one of { low(?c); not held(?c); all of { rank(?c, ?r); ?r > 11; 1 > 2 } }
    rule safe(?c) if under(?c, ?d), safe(?d); rule low(?c) if club(?c)"""
    assert operationalize(Theory(parse(text).background), ("play", 1)) == [
        rule("play(?c) if held(?c), club(?c), rank(?c, ?r), ?r < 9"),
        rule("play(?c) if held(?c), under(?c, ?d), safe(?d), rank(?c, ?r), ?r < 9"),
    ]


def test_advice_has_limits():
    text = "rule p if a(), b(); rule a if one of { x(); y() }; rule b if one of { u(); v() }"
    theory = Theory(parse(text).background)
    assert len(operationalize(theory, ("p", 0), limit=4)) == 4
    with pytest.raises(InputError, match="more than 3 ways"):
        operationalize(theory, ("p", 0), limit=3)
    with pytest.raises(InputError, match="no rule concludes 'p' with 1 argument"):
        operationalize(theory, ("p", 1))


@pytest.mark.parametrize(
    ("general", "specific", "expected"),
    [
        ("p(?x) if on(?x, ?y)", "p(?a) if on(?a, table), red(?a)", True),
        ("p(?x) if on(?x, ?x)", "p(?a) if on(?a, ?b)", False),
        ("p(?x, ?y) if ?x < ?y, ?x != ?y", "p(?a, ?b) if ?b > ?a, ?b != ?a, n(?a)", True),
        ("p(?x) if not on(?y, ?x)", "p(?a) if red(?a), not on(?b, ?a)", True),
        ("p(?x) if not on(?y, ?x)", "p(?a) if red(?b), not on(?b, ?a)", False),
        ("p(?x) if not on(?y, ?x)", "p(?a) if not on(table, ?a)", False),
        ("p(?x) if at most 1 ?y { on(?x, ?y) }", "p(?a) if at most 1 ?b { on(?a, ?b) }", True),
    ],
)
def test_subsumption(general, specific, expected):
    assert subsumes(rule(general), rule(specific)) == expected
    assert (without_subsumed([rule(specific), rule(general)]) == [rule(general)]) == expected
