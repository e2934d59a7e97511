import pytest

import conceptlearn as cl
from conceptlearn.core.conditions import Link
from conceptlearn.core.terms import Variable
from conceptlearn.search.operators import generalize

DATA = cl.parse("""
kind block: brick, wedge; kind pointed: wedge, cone; kind solid: brick, wedge; kind warm: red, orange
attribute colour: red, orange, blue
concept c { usually on(?a, ?b); must ?a: brick; usually ?a [height = 2]; usually ?a [colour = red] }
""")
BLOCK = DATA.blocks[0]
ON, BRICK, HEIGHT, COLOUR = BLOCK.whole.conditions


def added(block):
    return [str(line) for line in block.lines if line not in BLOCK.lines]


def test_each_operator_changes_its_one_line():
    assert added(cl.require_link(BLOCK, ON)) == ["must on(?a, ?b)"]
    assert added(cl.forbid_link(BLOCK, Link("near", (Variable("a"), Variable("b"))))) == ["must not near(?a, ?b)"]
    assert added(cl.climb_tree(BLOCK, BRICK, "wedge", DATA.vocabulary)) == ["must ?a: block", "must ?a: solid"]
    assert added(cl.enlarge_set(BLOCK, BRICK, "ball")) == ["must ?a: ball | brick"]
    assert added(cl.close_interval(BLOCK, HEIGHT, 0.5)) == ["usually ?a [height in 0.5..2]"]
    assert cl.drop_link(BLOCK, ON).whole.conditions == (BRICK, HEIGHT, COLOUR)


@pytest.mark.parametrize(
    ("condition", "values", "operator"),
    [
        (BRICK, ["wedge"], "climb-tree"),
        (BRICK, ["cone"], "enlarge-set"),
        (BRICK, [], "drop-link"),
        (HEIGHT, [7], "close-interval"),
        (COLOUR, ["orange"], "climb-tree"),
        (ON, [], "drop-link"),
    ],
)
def test_generalizing_picks_the_operator_and_makes_no_must(condition, values, operator):
    name, block = generalize(BLOCK, condition, values, DATA.vocabulary)
    assert name == operator
    assert condition == BRICK or block.marked(cl.Mark.MUST) == (BRICK,)
