"""A block prints a value that serves one comparison in brackets, and still reads back equal."""

from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conceptlearn.core import conditions as c
from conceptlearn.core import quantifiers
from conceptlearn.core.definitions import Block, Line, Mark
from conceptlearn.core.terms import IT, Variable
from conceptlearn.language import parse
from tests.language.strategies import tries

TOTAL = "sum ?w { ?x [weight = ?w] }"
AS_PRINTED = [
    f"must [limit > {TOTAL}]",
    "must some ?x [pay = ?p] { boss(?a, ?x); ?a [pay > ?p] }",
    "must ?a [h = ?h]; must ?b [h != ?h]",
    "must ?a [h = ?h]; must ?h > 3",
    "must ?a [h = ?h]; must ?b [h = ?k]; must ?h = ?k",
    "must ?a [h = ?h]; must ?b [h = ?k]; usually ?h < ?k",
    "must some ?h { ?a [h = ?h]; ?h > ?k * 2 }; must n(?k, ?k)",
    "must not { ?a [h = ?h]; ?h > ?a }; must n(?h, ?h)",
]
RESPELLED = [
    (f"must [limit = ?l]; must {TOTAL} <= ?l", f"must [limit >= {TOTAL}]"),
    (f"must [limit = ?l]; must {TOTAL} = ?l", f"must [limit = {TOTAL}]"),
    ("must some ?x [due = ?d, back = ?b] { ?d < ?b }", "must some ?x [due = ?d, back > ?d]"),
    ("must some ?x { ?a [h = ?h]; ?x [h = ?k]; ?k < ?h }", "must some ?x [h = ?k] { ?a [h > ?k] }"),
]


def block_of(lines):
    return parse(f"concept c {{ {lines} }}").blocks[0]


@pytest.mark.parametrize(("written", "printed"), [*((text, text) for text in AS_PRINTED), *RESPELLED])
def test_spelling(written, printed):
    block = block_of(written)
    assert "; ".join(line.strip() for line in str(block).splitlines()[1:-1]) == printed
    assert block_of(printed) == block


def test_a_comparison_equals_its_mirror_image_and_not_its_opposite():
    less, greater, opposite = (block_of(f"must on(?a, ?b); must {it}") for it in ("?a < ?b", "?b > ?a", "?a > ?b"))
    assert less == greater != opposite


objects = st.sampled_from([IT, Variable("x"), Variable("y")])
values = st.sampled_from([Variable(name) for name in ("h", "h2", "k", "m", "n", "p", "q", "r")])


@st.composite
def conjunctions(draw, depth=2):
    """Two values and a comparison, among other conditions. The few names often clash."""
    first, second, own = draw(values), draw(values), draw(values | st.just(Variable("x")))
    sides = [second, c.Arithmetic(second, "+", 1), 3]
    parts = [c.value_of(draw(objects), "h", first), c.value_of(draw(objects), "k", second)]
    if draw(st.booleans()):
        parts.append(c.link("box", draw(objects)))
    if depth and draw(st.booleans()):
        inside = draw(conjunctions(depth - 1))
        sides.append(c.Aggregate("count", own, inside))
        holders = [
            c.Not(inside),
            c.OneOf((inside,)),
            quantifiers.some(own, inside),
            quantifiers.every(own, (), inside),
            quantifiers.all_same(own, inside, "h"),
        ]
        parts += draw(st.lists(st.sampled_from(holders), max_size=1))
    left, right = draw(st.permutations([first, draw(st.sampled_from(sides))]))
    parts.append(c.Comparison(left, draw(st.sampled_from(get_args(c.Sign))), right))
    return tuple(draw(st.permutations(list(dict.fromkeys(parts)))))


@tries(300)
@given(conjunctions(), st.lists(values, max_size=1))
def test_a_block_with_lookups_reads_back(conditions, head):
    block = Block("c", tuple(head), tuple(Line(Mark.MUST, condition) for condition in conditions))
    [read] = parse(str(block)).blocks
    assert read == block
    assert str(read) == str(block)
