"""The reason for a quantified condition names the objects and the numbers, and what it says is true."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.core.definitions import Block, Line, Mark
from conceptlearn.core.terms import IT, Variable
from conceptlearn.matching import evidence, matches
from conceptlearn.matching.alignment import closest_alignment
from conceptlearn.matching.index import Index
from conceptlearn.matching.verdicts import verdicts
from tests import oracle
from tests.matching.test_quantifiers import cases

INSIDE = "every ?t: triangle { some ?c: circle { inside(?t, ?c) } }"
PRICES = "{ ?x [price = ?p] }"
DEEP = "some ?s: square { some ?c: circle { inside+(?s, ?c) } }"
HUB = "some ?x { at least 3 ?y { touches(?x, ?y) } }"
LARGEST = "some ?x: circle { ?x has the greatest size }"


def verdict_of(lines, scene):
    data = cl.parse(f"concept c {{ must {lines} }}\nask c {{ {scene} }}")
    return cl.load(data).classify_all(data)[0]


@pytest.mark.parametrize(
    ("lines", "scene", "said"),
    [
        (INSIDE, "t1, t2: triangle; c: circle; inside(t1, c)", "the triangle t2 is inside no circle"),
        (INSIDE, "t3, t2, t1: triangle", "the triangle t1 is inside no circle; 2 more break it"),
        ("every ?t: tap { feeds(?x, ?t) }", "t: tap", "the tap t breaks it: nothing feeds t"),
        ("every ?x: tool { ?x [fragile = no] }", "a: tool [fragile = yes]", "the tool a has fragile = yes"),
        ("every ?x: t { parent(?x, ?y) }", "a: t", "the t a breaks it: parent leads from a to nothing"),
        ("exactly 2 ?x { parent(?x, c) }", "parent(a, c)", "parent leads to c from 1 object (a), not exactly 2"),
        ("no ?x: cube [colour = blue]", "a: cube [colour = blue]", "a is a cube with colour = blue"),
        ("no ?x: tool { holds(bag, ?x) }", "a: tool; holds(bag, a)", "bag holds the tool a"),
        ("more ?x: square than ?y: circle", "a, b: square; p, q, r: circle", "there are 2 squares and 3 circles"),
        ("exactly 2 ?x: box", "c, b, a: box", "there are 3 boxes (a, b, c), not exactly 2"),
        ("at most 2 ?x: box", "a, b, c, d, e, f, g: box", "there are 7 boxes (a, b, c, d, e and 2 more), more than 2"),
        ("at least 3 ?x [n = 1]", "a [n = 1]; b [n = ?]", "there are between 1 and 2 objects with n = 1, fewer than 3"),
        (f"sum ?p {PRICES} >= 90", "a, b [price = 42]", "the sum of price is 84, and must be at least 90"),
        (
            f"9 < least ?p {PRICES}",
            "a [price = 4]; b [price = ?]",
            "the least price is at most 4, and must be more than 9",
        ),
        (
            f"greatest ?p {PRICES} - least ?p {PRICES} = 4",
            "a [price = 2]; b [price = 9]",
            "the greatest price is 9 and the least price is 2, so 9 - 2 is 7, not 4",
        ),
        (
            f"greatest ?p {PRICES} - least ?p {PRICES} + 1 = count ?y",
            "a [price = 2]; b [price = 9]",
            "the greatest price is 9, the least price is 2, and there are 2 objects, so 9 - 2 + 1 is 8, not 2",
        ),
        (
            "some ?x [due = ?d, back > ?d]",
            "a [due = 2001-01-10, back = 2001-01-05]",
            "there is no such object; the closest, a, has due 2001-01-10 and back 2001-01-05, "
            "but 2001-01-05 is not after 2001-01-10",
        ),
        (
            "all ?c have the same suit",
            "c1, c2 [suit = hearts]; c5 [suit = spades]",
            "c1 has suit hearts but c5 has spades",
        ),
        ("all ?c have different rank", "c1 [rank = 3]; c4, c2 [rank = 9]", "c2 and c4 both have rank 9"),
        ("some ?x: food [price > 9]", "a: tool [price = 12]", "there is no food"),
        (
            "some ?x: food [price > 9]",
            "a: food [price = 2]; b: food [price = 8]; c: tool [price = 12]",
            "there is no food with price > 9; the closest, b, has price = 8",
        ),
        (
            HUB,
            "touches(a, b); touches(c, a); touches(c, b)",
            "there is no such object; the closest, c, touches 2 objects (a, b), fewer than 3",
        ),
        (
            LARGEST,
            "a: circle [size = 1]; b: circle [size = 5]; s [size = 7]",
            "there is no such circle; the closest, b, has size 5 but s has 7",
        ),
        ("inside+(a, z)", "inside(a, b); inside(b, c)", "inside leads from a only to b, c"),
        (
            "one of { some ?x: wedge; exactly 1 ?x: cube }",
            "a: ball",
            "there is no wedge; there are 0 cubes, not exactly 1",
        ),
        ("one of { all of { some ?x: ball; no ?y: cube }; [n = 1] }", "a: ball; b: cube", "b is a cube; it has no n"),
    ],
)
def test_why_it_is_broken(lines, scene, said):
    verdict = verdict_of(lines, scene)
    assert verdict.answer == "no" and verdict.reason.endswith(f"` fails ({said})")


@pytest.mark.parametrize(
    ("lines", "scene", "said"),
    [
        (INSIDE, "t: triangle; c: circle; inside(t, c)", "`every` holds for 1 triangle (t)"),
        (INSIDE, "c: circle", f"`{INSIDE}` holds because there is no triangle"),
        (
            DEEP,
            "s: square; c: circle; inside(s, m); inside(m, c)",
            "the square s is inside m, which is inside the circle c",
        ),
        (
            "parent+(a, d)",
            "parent(a, b); parent(b, c); parent(c, d); parent(a, c)",
            "parent leads from a through c to d",
        ),
        ("on+(a, a)", "on(a, b); on(b, a)", "a is on b, which is on a"),
        (f"mean ?p {PRICES} > 1", "a, b [price = 1]; c [price = 2]", "the mean of price is about 1.33333"),
        (LARGEST, "a: circle [size = 3]; b [size = 1]", "the circle a has the greatest size, 3"),
        ("all ?c have the same suit", "a, b [suit = clubs]", "all have suit clubs"),
        ("not { all ?c have different rank }", "a, b [rank = 9]", "a and b both have rank 9"),
        ("one of { some ?x: wedge; some ?x [height > 5] }", "a [height = 6]", "a has height = 6"),
    ],
)
def test_why_it_is_met(lines, scene, said):
    assert verdict_of(lines, scene).reason == f"every condition is met; {said}"


RIPE = "concept ripe(?a) { must ?a [colour = red]; must ?a [feel = soft] }"
TWO_WAYS = "rule ripe(?a) if ?a [colour = red]; rule ripe(?a) if ?a [feel = soft]"
CIRCULAR = "rule ripe(?a) if ?a [colour = red]; rule ripe(?a) if near(?a, ?b), ?b: ripe"


@pytest.mark.parametrize(
    ("earlier", "scene", "said"),
    [
        (RIPE, "e [colour = red, feel = hard]", "fails (e does not count as ripe, since e has feel = hard)"),
        (RIPE, "e [colour = ?, feel = soft]", "turns on an unknown (the colour of e is unknown)"),
        (TWO_WAYS, "e [colour = green]", "since e has colour = green, and e has no feel)"),
        (TWO_WAYS, "e [colour = green, feel = ?]", "turns on an unknown (the feel of e is unknown)"),
        (CIRCULAR, "near(e, e)", "fails (e does not count as ripe)"),
    ],
)
def test_a_reason_looks_into_the_definition_of_a_kind(earlier, scene, said):
    data = cl.parse(f"{earlier}; concept c {{ must every ?x {{ ?x: ripe }} }}; ask c {{ {scene} }}")
    assert cl.load(data).classify_all(data)[0].reason.endswith(said)


def test_two_lines_that_are_printed_as_one_get_one_objection():
    line = f"[limit > sum ?p {PRICES}]"
    assert verdict_of(line, "[limit = ?]; a [price = 1]").reason == (
        f"on the closest attempt (?limit = ?), `must {line}` turns on an unknown (limit is unknown)"
    )


@pytest.mark.parametrize(
    ("lines", "scene", "said"),
    [
        (
            "sum ?p { ?x: food [price = ?p] } > 9",
            "a: tool [price = ?]; b: food [price = ?]",
            "the price of b is unknown",
        ),
        (LARGEST, "a: circle [size = 3]; b [size = ?]", "the size of b is unknown"),
        ("every ?x: t { ?x [n = 1] }", "a: t [n = 1]; b: t [n = ?]", "the n of b is unknown"),
        (INSIDE, "t: triangle; c: circle; inside(t, ?)", "it is unknown whether inside(t, ?)"),
    ],
)
def test_which_unknown_it_turns_on(lines, scene, said):
    assert verdict_of(lines, scene).reason.endswith(f"` turns on an unknown ({said})")


def test_an_unknown_that_a_variable_takes_is_named_by_its_owner():
    reason = verdict_of("?x [end = ?e]; must ?e - 2024-01-01 > 3", "a [end = ?]").reason
    assert "`must ?x [end = ?e]` turns on an unknown (the end of a is unknown)" in reason


def test_past_its_limits_a_reason_says_less_and_nothing_false(monkeypatch):
    monkeypatch.setattr(matches, "MAX_VISITED", 2)
    monkeypatch.setattr(evidence, "MAX_CANDIDATES", 1)
    assert verdict_of("on+(a, e)", "on(a, b); on(b, c); on(c, d); on(d, e)").reason.endswith("; on+(a, e)")
    scene = "a, b, c: tool [price = 1]; d: food [price = 2]"
    assert verdict_of("some ?x: food [price > 9]", scene).reason.endswith("d, has price = 2)")


def test_an_alignment_works_out_an_aggregate():
    lines = f"must ?c: cart [limit = ?m]; must ?t = sum ?p {PRICES}; must ?t < ?m"
    data = cl.parse(f"concept c {{ {lines} }}\nask c {{ k: cart [limit = 5]; a, b [price = 4] }}")
    index, whole = Index(data.examples, data.background), data.blocks[0].whole
    table, broken = closest_alignment(index, whole, [2 if "sum" in str(it) else 1 for it in whole.conditions])
    assert table.spelled(index)[0][Variable("t")] == 8 and broken.sum() == 1


def as_block(description):
    return Block("c", description.head, tuple(Line(Mark.MUST, condition) for condition in description.conditions))


@settings(max_examples=120)
@given(st.booleans().flatmap(lambda unknowns: cases(unknowns=unknowns)))
def test_what_a_reason_blames_is_broken(case):
    description, examples, index = case
    found = verdicts(index, [as_block(description)], np.ones(len(examples), bool))
    for verdict, example in zip(found.values(), examples, strict=True):
        assert not re.search(r"\?#|\u2060|None", verdict.reason)
        binding = {IT: IT} | {Variable(name): term for name, term in verdict.binding.items()}
        if not index.has_unknowns and binding.keys() >= set(as_block(description).whole.variables):
            situation = oracle.Situation(example)
            for condition in verdict.broken:
                assert not any(situation.inner_matches([condition], binding, possibly=True))
