"""A variable that belongs to a `not`, a quantifier or an aggregate never stands for the example itself."""

import random

import pytest

import conceptlearn as cl
from conceptlearn.language import parse_goal
from conceptlearn.logic.failure import nearest_failure
from conceptlearn.logic.prover import Prover
from conceptlearn.logic.theory import Theory
from tests import oracle

RULES = """rule tiny(?x) if ?x [size < 2]
rule smaller(?x, ?y) if ?x [size = ?s], ?y [size > ?s]
rule plain(?x) if not ?x [colour = red]
"""
EXAMPLE = "ask t [size = 1, colour = red] { a: cup [size = 2, colour = blue] }"

STATED = [
    ("some ?x [size = 1]", False),
    ("some ?x [size = 1, colour = red]", False),
    ("no ?x [size = 1]", True),
    ("not ?x [size = 1]", True),
    ("not size(?x, 1)", True),
    ("not { size(?x, ?s); ?s < 2 }", True),
    ("not one of { ?x [size = 1]; ?x [colour = red] }", True),
    ("exactly 1 ?s { ?x [size = ?s] }", True),
    ("every ?x [size > 0] { ?x: cup }", True),
    ("sum ?s { ?x [size = ?s] } = 2", True),
    ("sum ?q { ?x [size = ?s]; ?q = 1 / (?s - 1) } = 1", True),
    ("all ?x have the same size", True),
    ("some ?x: cup { ?x has the least size }", True),
    ("some ?s { [size = ?s] }", True),
    ("some ?x { [size = ?s]; ?x [size > ?s] }", True),
]
DERIVED = [
    ("some ?x: tiny", False),
    ("some ?y: cup { not smaller(?x, ?y) }", True),
    ("some ?y { smaller(?it, ?y) }", True),
    ("tiny(?it)", True),
    ("plain(?it)", False),
]


def model_of(text, tmp_path):
    (path := tmp_path / "model.concept").write_text(text)
    return cl.load(path)


@pytest.mark.parametrize(("condition", "holds"), STATED + DERIVED)
def test_blocks_rules_and_the_prover_leave_the_example_out(condition, holds, tmp_path):
    data = cl.parse(RULES + EXAMPLE)
    for definition in f"concept t {{ must {condition} }}", f"rule t if {condition}":
        verdict = model_of(RULES + definition, tmp_path).classify(cl.parse(EXAMPLE).examples[0])
        assert verdict.answer == ("yes" if holds else "no")
        assert "?it" in condition or "?it" not in verdict.reason
    goal = parse_goal(condition, vocabulary=data.vocabulary)
    assert bool(Prover(Theory(data.background)).solve(goal, data.examples[0])) == holds


@pytest.mark.parametrize(("condition", "holds"), STATED)
def test_brute_force_leaves_the_example_out(condition, holds):
    data = cl.parse(f"concept t {{ must {condition} }}\n{EXAMPLE}")
    assert oracle.holds(data.blocks[0].whole, data.examples[0], possibly=False) == holds


def test_the_examples_own_unknown_leaves_a_sum_decided(tmp_path):
    model = model_of("concept t { must sum ?s { ?x [size = ?s] } = 2 }", tmp_path)
    assert model.classify(cl.parse("ask t [size = ?] { a [size = 2] }").examples[0]).answer == "yes"


@pytest.mark.parametrize("condition", ["some ?x [size = ?s, colour = red] { ?s > 1 }", "not ?x [size > 0]"])
def test_a_reason_quotes_an_object_and_not_the_example(condition, tmp_path):
    example = cl.parse("ask t [size = 1, colour = red] { pot [size = 1, colour = blue] }").examples[0]
    reason = model_of(f"concept t {{ must {condition} }}", tmp_path).classify(example).reason
    assert "pot" in reason and "?it" not in reason


def test_a_failed_proof_quotes_an_object_and_not_the_example():
    data = cl.parse("ask t [size = 1] { pot [size = 2] }")
    goal = parse_goal("not ?x [size > 0]", vocabulary=data.vocabulary)
    assert "in fact pot" in str(nearest_failure(Prover(Theory(data.background)), goal, data.examples[0]))


@pytest.mark.parametrize("with_own_size", [False, True])
def test_the_rule_learner_denies_a_link_as_the_matcher_does(with_own_size):
    chance, lines = random.Random(1), ["rule smaller(?x, ?y) if ?x [size = ?s], ?y [size > ?s]"]
    for _ in range(40):
        own, *sizes = (chance.randint(1, 30) for _ in range(4))
        is_largest = sizes[0] >= max([own, *sizes] if with_own_size else sizes)
        scene = "; ".join(f"{name} [size = {size}]" for name, size in zip("abc", sizes, strict=True))
        lines.append(f"{'positive' if is_largest else 'negative'} top(a) [size = {own}] {{ {scene} }}")
    data = cl.parse("\n".join(lines))
    assert cl.learn(data, method="rules").predict(data).tolist() == [example.label for example in data.examples]
