import pytest

import conceptlearn as cl
from conceptlearn.core.conditions import Link
from conceptlearn.core.terms import Variable
from conceptlearn.search.operators import forbidden_by, generalize, name_of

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
    applied, block = generalize(BLOCK, condition, values, DATA.vocabulary)
    assert name_of(applied) == operator
    assert condition == BRICK or block.marked(cl.Mark.MUST) == (BRICK,)


def conditions(text):
    return cl.parse(f"concept c {{ must on(?a, ?b); must {text} }}").blocks[0].whole.conditions[1:]


@pytest.mark.parametrize("text", ["not on(?b, ?a)", "?a != floor", "at most 2 ?c { on(?c, ?a) }"])
def test_every_kind_of_prohibition_can_be_made_by_forbid_link(text):
    [prohibition] = conditions(text)
    assert added(cl.forbid_link(BLOCK, *forbidden_by(prohibition))) == [f"must {text}"]


@pytest.mark.parametrize(("value", "bound"), [(5, 5), (1, 3)])
def test_closing_an_interval_moves_a_bound_only_outwards(value, bound):
    [test] = conditions("?a [height <= 3]")
    block = cl.close_interval(cl.add_link(BLOCK, test), test, value)
    assert added(block) == [f"usually ?a [height <= {bound}]"]
