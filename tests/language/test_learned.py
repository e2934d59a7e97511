"""Learned rules, their counts, and the settings of a method."""

import pytest

from conceptlearn.language import parse


def test_learned_rules_keep_their_order_apart_from_the_background() -> None:
    dataset = parse("learned rule b; rule c; learned rule a")
    assert [rule.name for rule in dataset.saved.learned] == ["b", "a"]
    assert [rule.name for rule in dataset.background.rules] == ["c"]
    assert dataset != parse("learned rule a; rule c; learned rule b")


@pytest.mark.parametrize("method", ["explain", "if", '"a b"'])
def test_a_concept_may_be_called_rule(method: str) -> None:
    assert parse(f"learned rule by {method}").saved.methods == {"rule": method.strip('"')}


@pytest.mark.parametrize("rest", ["", "(12)", " if q(?x)", " if ?x = f", " if ?x = f (12)", " if ?x = 2 * (12 - 1)"])
def test_counts_are_neither_a_call_nor_arithmetic(rest: str) -> None:
    [plain], [counted] = (parse(f"rule p{rest}{counts}").background.rules for counts in ("", " (12 of 13)"))
    assert plain == counted
    assert (plain.right, plain.rows, counted.right, counted.rows) == (None, None, 12, 13)
    assert str(counted) == f"{plain} (12 of 13)"


def test_settings_are_compared_and_are_not_attributes() -> None:
    dataset = parse("learned safe by explain [theory = refuted, depth = 3]")
    assert dataset.saved.settings == {"safe": {"theory": "refuted", "depth": 3}}
    assert not dataset.vocabulary.attributes
    assert dataset != parse("learned safe by explain")


def test_only_neighbours_merge() -> None:
    [rule] = parse("rule p if ?x [size < 3], brick(?x), ?x [c = red], on(?x, ?y), k(?y), j(?x)").background.rules
    assert str(rule) == "rule p if ?x: brick [size < 3, c = red], on(?x, ?y), ?y: k, ?x: j"
