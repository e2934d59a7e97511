"""A program has no set that only lists its examples, and no rule that serves no positive."""

from itertools import pairwise

import pytest

import conceptlearn as cl
from conceptlearn.learners.rules.restarts import SearchRun
from conceptlearn.logic import knowledge
from tests.learners.test_rules_results import lines, task

SPECIES = ["cat", "dog", "eel", "fox", "gnu", "hen", "ibis", "jay", "kiwi", "lynx", "mole", "newt"]


def test_kinds_of_one_individual_form_no_set():
    facts = [(kind, f"{kind}1") for kind in SPECIES]
    facts += [("warm", f"{kind}1") for kind in SPECIES[:5]] + [
        ("lays", f"{kind}1") for kind in SPECIES[:2] + SPECIES[5:]
    ]
    cases = [("f", f"{kind}1") for kind in SPECIES]
    assert lines(cl.learn(task(facts, cases[:2], cases[2:]))) == ["rule f(?a) if ?a: lays & warm"]


def test_kinds_of_one_scene_form_no_set():
    scenes = (
        f"{'positive' if n < 4 else 'negative'} f {{ a: {kind}; b: box; {'on' if n % 11 < 4 else 'by'}(a, b) }}"
        for n, kind in enumerate(SPECIES)
    )
    (rule,) = lines(cl.learn(cl.parse("\n".join(scenes)), method="rules"))
    assert "on(?a, ?b)" in rule
    assert "|" not in rule


def learned_from(monkeypatch, program, data):
    """As if the search had found this program."""
    monkeypatch.setattr(SearchRun, "program", list(cl.parse(program).background.rules))
    return [str(rule) for rule in cl.learn(data, method="rules").rules]


def paths(positives, negatives):
    facts = [*(("edge", *pair) for pair in pairwise("abcd")), ("jump", "d", "a"), ("idle", "x", "y")]
    return task(facts, [("f", *pair) for pair in positives], [("f", *pair) for pair in negatives])


@pytest.mark.parametrize("link", ["jump", "idle"])
def test_a_rule_that_covers_no_positive_is_dropped(monkeypatch, link):
    program = f"rule f(?a, ?b) if edge(?a, ?b)\nrule f(?a, ?b) if {link}(?a, ?b)"
    rules = learned_from(monkeypatch, program, paths(["ab", "bc"], ["da", "ca"]))
    assert rules == ["rule f(?a, ?b) if edge(?a, ?b) (2 of 2)"]


def test_only_the_base_case_that_recursion_needs_is_kept(monkeypatch):
    bodies = ["edge(?a, ?b)", "jump(?a, ?b)", "edge(?a, ?c), f(?c, ?b)"]
    program = "\n".join(f"rule f(?a, ?b) if {body}" for body in bodies)
    assert learned_from(monkeypatch, program, paths(["ac", "ad"], ["ab", "da", "ca", "db"])) == [
        "rule f(?a, ?b) if edge(?a, ?b) (0 of 1)",
        "rule f(?a, ?b) if edge(?a, ?c), f(?c, ?b) (2 of 2)",
    ]


@pytest.mark.parametrize("is_noisy", [False, True])
def test_a_link_that_the_search_saw_in_part_is_named(monkeypatch, is_noisy):
    monkeypatch.setattr(knowledge, "MAX_LISTED", 100)
    facts = [("above", f"n{n}", f"n{n + 1}") for n in range(120)] + [("red", "n60")]
    labels = {("f", f"n{n}"): (n < 60) != (is_noisy and n == 30) for n in range(0, 120, 3)}
    positives, negatives = ([case for case in labels if labels[case] == label] for label in (True, False))
    model = cl.learn(task(facts, positives, negatives, "link above: transitive"), method="rules")
    assert "above has over 100 facts, so the search saw only those nearest to the examples" in " ".join(model.notes)
