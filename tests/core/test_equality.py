"""Descriptions, rules and blocks are equal up to variable names and order."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conceptlearn.core.conditions import substituted
from conceptlearn.core.terms import Variable, replaced
from conceptlearn.language import parse
from tests.language import strategies

NAMES = [Variable(name) for name in ("a", "b", "c", "1", "é", "value1", "not")]
renamings = st.permutations([Variable(f"v{i}") for i in range(len(NAMES))]).map(
    lambda new: dict(zip(NAMES, new, strict=True))
)


def rule(text):
    return parse(f"rule {text}").background.rules[0]


def assert_same(one, other):
    assert one == other
    assert hash(one) == hash(other)


@strategies.tries(100)
@given(strategies.rules, renamings, st.data())
def test_renamed_and_shuffled_rules(original, renaming, data):
    body = data.draw(st.permutations([substituted(condition, renaming) for condition in original.body]))
    other = replace(original, head=tuple(replaced(it, renaming) for it in original.head), body=tuple(body))
    assert_same(original, other)
    assert_same(original.description, other.description)


@strategies.tries(60)
@given(strategies.blocks, renamings)
def test_renamed_and_reversed_blocks(block, renaming):
    assert_same(block, replace(block.substituted(renaming), lines=block.substituted(renaming).lines[::-1]))


def test_a_counted_variable_belongs_to_its_count():
    assert_same(
        rule("r(?x) if at least 1 ?x { p(?x) }, at most 2 ?x { q(?x) }"),
        rule("r(?x) if at least 1 ?y { p(?y) }, at most 2 ?z { q(?z) }"),
    )


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("r(?x, ?y) if p(?x, ?y)", "r(?x, ?y) if p(?y, ?x)"),
        ("r if p(?x, ?y)", "r if p(?x, ?x)"),
        ("r if p(?x)", "r if p(?it)"),
        ("r if not { p(?x); q(?x) }", "r if not p(?x), not q(?x)"),
        ("r if one of { p(); q() }", "r if one of { all of { p(); q() } }"),
        ("r if p(1, ?x)", 'r if p("1", ?x)'),
    ],
)
def test_different_rules(one, other):
    assert rule(one) != rule(other)
