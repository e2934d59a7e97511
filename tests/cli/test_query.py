import subprocess
import sys

import pytest

import conceptlearn as cl

FAMILY = """
parent(ann, bo); parent(bo, cy); ann [age = 70]; bo [age = ?]
rule ancestor(?x, ?y) if parent(?x, ?y)
rule ancestor(?x, ?z) if ancestor(?x, ?y), parent(?y, ?z)
rule old(?x) if ?x [age > 60]
"""


def test_answers(command):
    assert command("query - --goal ancestor(?x,cy)", FAMILY)[:2] == (0, "?x = ann\n?x = bo\n")
    assert command("query - --goal age(ann,?n) --json", FAMILY).records == [{"n": 70}]
    assert command("query - --goal ancestor(ann,cy)", FAMILY)[:2] == (0, "yes\n")


def test_why(command):
    assert "parent(bo, cy)  # stated" in command("query - --goal ancestor(ann,cy) --why", FAMILY).out
    status, out, _ = command("query - --goal old(cy) --why", FAMILY)
    assert (status, "cy [age > 60]  # fails" in out) == (1, True)


def test_what_turns_on_an_unknown_is_no_answer(command):
    assert command("query - --goal old(bo)", FAMILY)[:2] == (1, "maybe\n")
    status, out, err = command("query - --goal old(?x)", FAMILY)
    assert (status, out, "?x = bo" in err) == (0, "?x = ann\n", True)


@pytest.mark.parametrize(("goal", "hint"), [("parnet(?x,?y)", "did you mean 'parent'"), ("parent(?x)", "1 argument")])
def test_a_slip_in_the_goal(command, goal, hint):
    status, _, err = command(f"query - --goal {goal}", FAMILY)
    assert (status, hint in err) == (1, True)


def test_a_table_on_standard_input(command):
    assert len(command("query - --format csv --goal [age>4] --json", "age,ok\n3,no\n5,yes\n").records) == 1


@pytest.mark.parametrize(
    ("rule", "complaint"),
    [
        ("p(?y) if n(?x), ?y = ?x * ?z", "?z has no value"),
        ("p(?x) if n(?x), not p(?x)", "negation through recursion"),
        ("p(?y) if n(?x), ?y = ?x + one", "arithmetic on a name"),
        ("p(?y) if n(?x), ?y = 1 / ?x", "by zero"),
        ("p(s(?x)) if p(?x)", "for ever"),
        ("p(?y) if p(?x), ?y = ?x + 1", "for ever"),
        ("p(?y) if p(?x), p(?z), ?y = ?x + ?z + 1", "for ever"),
    ],
)
def test_a_bad_rule_is_named_with_its_line(command, monkeypatch, rule, complaint):
    monkeypatch.setattr("conceptlearn.logic.semi_naive.MAX_NEW_TERM_ROUNDS", 20)
    monkeypatch.setattr("conceptlearn.logic.semi_naive.MAX_NEW_TERM_ROWS", 1000)
    status, _, err = command("query - --goal p(?a)", f"n(0); p(0)\nrule {rule}")
    assert (status, ":2:1: in the rule for p" in err, complaint in err) == (2, True, True)


def test_counting_up_to_a_bound_is_not_for_ever(command, monkeypatch):
    monkeypatch.setattr("conceptlearn.logic.semi_naive.MAX_NEW_TERM_ROUNDS", 20)
    counting = "n(0); rule n(?y) if n(?x), ?x < 99, ?y = ?x + 1"
    assert len(command("query - --goal n(?a) --json", counting).records) == 100


def test_check_finds_negation_through_recursion(command):
    status, out, err = command("check -", "rule p(?x) if n(?x), not p(?x)")
    assert (status, "negation through recursion" in out + err) == (2, True)


def test_the_prover_is_imported_only_when_it_is_used():
    code = "import sys, conceptlearn as cl; assert 'conceptlearn.logic.prover' not in sys.modules; cl.Solver"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_models_learned_rules_answer_too():
    data = cl.parse("on(a, b); learned low by rules; learned rule low(?x) if on(?y, ?x)")
    assert list(cl.query(data, "low(?x)")) == [{"x": "b"}]


@pytest.mark.parametrize("goal", ["safe(?x)", "good(?x)"])
def test_a_goal_that_needs_a_block_is_sent_to_classify(command, goal):
    text = "concept safe(?x) { must ?x: box }; rule good(?x) if ?x: box, not ?x: safe; a: box"
    status, _, err = command(f"query - --goal {goal}", text)
    assert status == 2 and "'safe' is defined by a block" in err and "conceptlearn classify" in err
    assert command("query - --goal box(?x)", text)[:2] == (0, "?x = a\n")
