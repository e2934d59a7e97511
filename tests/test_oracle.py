"""The oracle judges the matcher, so its own answers are checked by hand."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import (
    Arithmetic,
    Comparison,
    Count,
    IsUnknown,
    Link,
    Not,
    OneOf,
    Test,
    has_value,
    link,
)
from conceptlearn.core.definitions import Block, Line, Mark
from conceptlearn.core.example import Example
from conceptlearn.core.terms import UNKNOWN, Compound, Fact, Variable
from tests.oracle import holds, verdict
from tests.strategies import SCENE_OBJECTS, VOCABULARY, backgrounds, blocks, examples, renamed

X, Y, Z = map(Variable, "xyz")
WORLD = Background(VOCABULARY, (Fact("on", ("moon", "earth")), Fact("cone", ("moon",))))
A_BRICK, A_ON_B, A_ON_SOMETHING = ("brick", "a"), ("on", "a", "b"), ("on", "a", UNKNOWN)
X_ON_Y = link("on", X, Y)

CASES = {
    "a kind takes in those below it": ([link("block", X)], [A_BRICK], "yes"),
    "a value climbs the taxonomy": ([link("colour", X, "warm")], [("colour", "a", "red")], "yes"),
    "objects are distinct": ([link("brick", X), link("brick", Y)], [A_BRICK], "no"),
    "values may coincide": ([link("size", X, Y), link("size", Z, Y)], [("size", "a", 1), ("size", "b", 1)], "yes"),
    "the world alone is no match": ([X_ON_Y], [A_BRICK], "no"),
    "links reach the world": ([X_ON_Y, link("on", Y, Z)], [("on", "a", "moon")], "yes"),
    "a local ranges over the world": ([Not((link("cone", X),))], [A_BRICK], "no"),
    "a local may be a chosen object": ([link("brick", X), Not((X_ON_Y,))], [A_BRICK, ("on", "a", "a")], "no"),
    "a symmetric link holds both ways": (
        [link("brick", Y), link("touches", X, Y)],
        [A_BRICK, ("touches", "a", "b")],
        "yes",
    ),
    "an option chooses its own objects": (
        [link("brick", X), OneOf(((X_ON_Y,), (link("block", X),)))],
        [A_BRICK],
        "yes",
    ),
    "a nested term is unified": (
        [link("holds", X, Compound("pair", (Y, 1))), link("brick", Y)],
        [A_BRICK, ("holds", "b", Compound("pair", ("a", 1)))],
        "yes",
    ),
    "an equation gives a value": (
        [link("size", X, Y), Comparison(Z, "=", Arithmetic(Y, "*", 2)), Comparison(Z, ">", 3)],
        [("size", "a", 2)],
        "yes",
    ),
    "division by zero is false": (
        [link("size", X, Y), Comparison(Arithmetic(1, "/", Y), "!=", 3)],
        [("size", "a", 0)],
        "no",
    ),
    "an unknown is not met": ([has_value(X, "size", 1)], [("size", "a", UNKNOWN)], "maybe"),
    "an unknown is not broken": ([link("brick", X), Not((X_ON_Y,))], [A_BRICK, A_ON_SOMETHING], "maybe"),
    "being unknown is certain": ([Test(X, "size", IsUnknown())], [("size", "a", UNKNOWN)], "yes"),
    "an unknown may be one more": (
        [link("brick", X), Count("least", 2, Y, (X_ON_Y,))],
        [A_BRICK, A_ON_B, A_ON_SOMETHING],
        "maybe",
    ),
    "an unknown is never two more": (
        [link("brick", X), Count("most", 2, Y, (X_ON_Y,))],
        [A_BRICK, A_ON_B, A_ON_SOMETHING],
        "yes",
    ),
    "a count shadows": ([X_ON_Y, Count("least", 2, X, (Link("on", (X, Z)),))], [A_ON_B], "yes"),
}


@pytest.mark.parametrize(("conditions", "facts", "expected"), CASES.values(), ids=CASES)
def test_hand_checked_case(conditions, facts, expected):
    block = Block("c", (), tuple(Line(Mark.MUST, condition) for condition in conditions))
    scene = tuple(Fact(name, tuple(args)) for name, *args in facts)
    assert verdict([block], Example("c", None, scene, background=WORLD)) == expected


@given(st.data(), backgrounds(unknowns=True), st.integers(0, 2))
def test_what_is_certain_is_possible(data, background, arity):
    block, example = data.draw(blocks(arity)), data.draw(examples(background, arity, unknowns=True))
    assert holds(block.whole, example, possibly=False) <= holds(block.whole, example, possibly=True)


@given(st.data(), backgrounds(), blocks())
def test_without_unknowns_what_is_possible_is_certain(data, background, block):
    example = data.draw(examples(background))
    assert holds(block.whole, example, possibly=False) == holds(block.whole, example, possibly=True)


@given(st.data(), backgrounds(), blocks(arity=1), st.permutations(SCENE_OBJECTS))
def test_names_of_objects_change_no_verdict(data, background, block, names):
    example = data.draw(examples(background, arity=1, unknowns=True))
    mapping = dict(zip(SCENE_OBJECTS, names, strict=True))
    assert verdict([block], renamed(example, mapping)) == verdict([block], example)
