"""Quantifiers, aggregates, chains and orders: by hand, and against brute force."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import conceptlearn
from conceptlearn.language import parse
from conceptlearn.matching import executor, planner, steps
from conceptlearn.matching.closure import Closure
from conceptlearn.matching.coverage import cover
from conceptlearn.matching.index import Index
from conceptlearn.matching.verdicts import verdicts
from tests import oracle, strategies
from tests.matching.test_against_oracle import assert_covers_as_the_oracle

DECLARED = """
attribute size: small < medium < large
attribute heat: low < medium < high
attribute rank: 2 < 9 < 10 < jack < queen
"""
FOOD = "sum ?p { ?x: food [price = ?p] }"
PRICES = "{ ?x [price = ?p] }"

CASES = [
    ("every ?t: t { in(?t, ?c); ?c: c }", "a, b: t; p, q: c; in(a, p); in(b, q)", "yes"),
    ("every ?t: t { in(?t, ?c); ?c: c }", "a, b: t; p: c; in(a, p)", "no"),
    ("every ?t: t { in(?t, ?c); ?c: c }", "a: t; p: c; in(a, ?)", "maybe"),
    ("every ?t: t { in(?t, ?c) }", "p: c", "yes"),
    ("every ?x: t { ?x: u }; must every ?x: c { ?x: d }", "a: t & u; b: c", "no"),
    ("exactly 2 ?x [n > 1]", "a, b [n = 2]; c [n = 0]", "yes"),
    ("exactly 2 ?x [n > 1]", "a, b [n = 2]; c [n = ?]", "maybe"),
    ("exactly 2 ?x [n > 1]", "a, b, c [n = 2]; d [n = ?]", "no"),
    ("at least 3 ?v { ?x [n = ?v] }", "a [n = 1]; b, c [n = ?]", "maybe"),
    ("more ?x: s than ?x: c", "a, b: s; p: c", "yes"),
    ("more ?x [n = 1] than ?y [n = 2]", "a, b, c [n = 1]; d [n = 2]; e [n = ?]", "yes"),
    ("as many ?x [n = 1] as ?y [n = 2]", "a [n = 1]; e [n = ?]", "maybe"),
    ("?c: ace; must all ?c: card have the same suit", "a: card & ace [suit = x]; b: card [suit = y]", "no"),
    ("all ?c have the same suit", "a [suit = ?]; b: table", "yes"),
    ("all ?c have the same suit", "a, b [suit = ?]", "maybe"),
    ("all ?c have the same suit", "a [suit = x]; b [suit = y]; c [suit = ?]", "no"),
    ("all ?c have different suit", "a [suit = x]; b [suit = y]; c: table", "yes"),
    ("all ?c have different suit", "a [suit = x]; b [suit = ?]", "maybe"),
    ("all ?c have different suit", "a, b [suit = x]; c [suit = ?]", "no"),
    ("?x: t; must ?x has the greatest n", "a: t [n = 2]; b [n = 2]; c [n = 1]", "yes"),
    ("?x: t; must ?x has the greatest n", "a: t; b [n = 2]", "no"),
    ("?x: t; must ?x has the greatest n", "a: t [n = 2]; b [n = ?]", "maybe"),
    ("?x: t; must ?x has the greatest n", "a: t [n = 2]; b [n = ?]; c [n = 3]", "no"),
    ("?x: t; must ?x has the least n among ?x: c", "a: t [n = 2]; b [n = 1]", "yes"),
    ("?x: t; must ?x has the largest rank", "a: t [rank = jack]; b [rank = 10]", "yes"),
    (f"{FOOD} = 0.3", "a: food [price = 0.1]; b: food [price = 0.2]", "yes"),
    (f"{FOOD} = 4", "a, b: food [price = 2]", "yes"),
    (f"{FOOD} = 0", "a: drink [price = 2]", "yes"),
    (f"{FOOD} > 1", "a: food [price = 2]; b: food [price = ?]", "maybe"),
    (f"{FOOD} != 1", "a: food [price = free]", "no"),
    (f"{FOOD} = 2; must sum ?p {{ ?x: drink [price = ?p] }} = 3", "a: food [price = 2]; b: drink [price = 3]", "yes"),
    (f"?t = {FOOD}; must [budget > ?t]", "a: food [price = 2]", "no"),
    ("sum ?p { ?x [n = 1, price = ?p] } * 2 <= 10", "a [n = 1, price = 2]; b [n = ?, price = 3]", "yes"),
    (f"mean ?p {PRICES} = 0.2", "a [price = 0.1]; b [price = 0.2]; c [price = 0.3]", "yes"),
    (f"mean ?p {PRICES} != 1", "a: food", "no"),
    (f"not mean ?p {PRICES} + 1 > 0", "a: food", "yes"),
    (f"?y: t [price > mean ?p {PRICES}]", "a: t [price = 3]; b [price = 1]", "yes"),
    (f"greatest ?p {PRICES} >= 3", "a [price = 3]; b [price = ?]", "yes"),
    (f"least ?p {PRICES} > 3", "a [price = 3]; b [price = ?]", "no"),
    ("greatest ?s { ?x [size = ?s] } = medium", "a [size = small]; b [size = medium]", "yes"),
    (
        "?d = least ?e { due(?x, ?e) }; must due(?y, ?d); must ?y: t",
        "a: t; due(a, 2020-01-02); due(b, 2021-01-01)",
        "yes",
    ),
    ("?x [size >= medium, heat < medium]", "a [size = large, heat = low]", "yes"),
    ("?x [size in small..medium]", "a [size = large]", "no"),
    ("?x [size in small..medium]", "a [size = ?]", "maybe"),
    ("?x [rank > 9]", "a [rank = queen]", "yes"),
    ("on(?x, ?y); must ?x [size = ?s]; must ?y [size > ?s]", "a [size = small]; b [size = large]; on(a, b)", "yes"),
    ("?x [size = ?s, heat > ?s]", "a [size = small, heat = high]", "no"),
    ("in+(?x, ?y); must ?x: t; must ?y: c", "a: t; p: c; in(a, b); in(b, p)", "yes"),
    ("in+(?x, ?y); must ?x: t; must ?y: c", "a: t; p: c; in(a, ?); in(b, p)", "maybe"),
    ("in+(?x, ?x)", "in(a, b); in(b, c)", "no"),
    ("in+(?x, ?x)", "in(a, b); in(b, a)", "yes"),
    ("?x [n = ?a, m = ?b]; must abs(?a - ?b) = 2", "a [n = 1, m = 3]", "yes"),
    ("?x [n = ?a]; must abs(?a) > 2", "a [n = -3]", "yes"),
    ("?x [from = ?a, to = ?b]; must ?b - ?a = 29", "a [from = 2024-02-01, to = 2024-03-01]", "yes"),
    ("?x [from = ?a, to = ?b]; must abs(?a - ?b) > 30", "a [from = 2024-02-01, to = 2024-03-01]", "no"),
    ("?x [from = ?a, to = ?a + 29]", "a [from = 2024-02-01, to = 2024-03-01]", "yes"),
    ("?x [from = ?a]; must ?b = ?a - 1; must ?y [to = ?b]", "a [from = 2024-03-01]; b [to = 2024-02-29]", "yes"),
    ("?x [from = ?a, to = ?b]; must ?a + ?b != 0", "a [from = 2024-02-01, to = 2024-03-01]", "no"),
]


@pytest.mark.parametrize(("lines", "scene", "expected"), CASES)
def test_hand_checked_case(lines, scene, expected):
    data = parse(f"{DECLARED}concept c {{ must {lines} }}\nask c {{ {scene} }}")
    [verdict] = verdicts(Index(data.examples, data.background), data.blocks, np.ones(1, bool)).values()
    assert verdict.answer == expected
    if "?" not in scene:
        assert oracle.verdict(data.blocks, data.examples[0]) == expected


@st.composite
def cases(draw, unknowns=False):
    arity = draw(st.sampled_from([0, 0, 1, 2]))
    background = draw(strategies.backgrounds(vocabulary=strategies.ORDERED_VOCABULARY))
    examples = draw(st.lists(strategies.examples(background, arity, unknowns), min_size=1, max_size=3))
    description = replace(draw(strategies.quantified_blocks(arity)).whole, of_scene=draw(st.booleans()))
    return description, examples, Index(examples, background)


@settings(max_examples=400)
@given(cases())
def test_quantifiers_cover_what_brute_force_finds(case):
    assert_covers_as_the_oracle(*case)


@given(cases())
def test_the_ways_for_large_data_change_nothing(case):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(executor, "MAX_ROWS", 2)
        patch.setattr(executor, "_FIRST_QUESTIONS", 1)
        patch.setattr(steps, "_LISTED_A_ROW", 0)
        patch.setattr(planner, "_MANY_LINKS", -1)
        assert_covers_as_the_oracle(*case)


@settings(max_examples=250)
@given(cases(unknowns=True))
def test_what_is_decided_holds_however_the_unknowns_turn_out(case):
    description, examples, index = case
    certain, possible = cover(index, description), cover(index, description, possibly=True)
    for example, is_certain, is_possible in zip(examples, certain, possible, strict=True):
        own = sorted(oracle.Situation(example).scene_objects.intersection(strategies.SCENE_OBJECTS))
        values = {"size": [-9, 1, 2, 9], "colour": list(strategies.COLOURS)}
        for filled in islice(oracle.fillings(example, lambda link, own=own, values=values: values.get(link, own)), 30):
            assert is_certain <= oracle.holds(description, filled, possibly=False) <= is_possible


@settings(max_examples=100)
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=8), st.data())
def test_a_chain_over_the_world_and_a_scene(edges, data):
    places = [data.draw(st.integers(0, 2)) for _ in edges]
    world, *scenes = (
        "; ".join(f"on(n{a}, n{b})" for (a, b), at in zip(edges, places, strict=True) if at == i) for i in range(3)
    )
    read = parse(f"{world}\n" + "\n".join(f"ask c {{ {scene} }}" for scene in scenes))
    index = Index(read.examples, read.background)
    facts = index.relation("on" + oracle.CHAIN_MARK, 2)
    for at, example in enumerate(read.examples):
        rows = facts.where(np.isin(facts.scenes, [at, -1]))
        found = set(zip(*map(index.terms, rows.columns), strict=True))
        assert found == set(oracle.Situation(example).rows("on" + oracle.CHAIN_MARK))


def test_a_long_chain_is_followed_without_listing_all_pairs(monkeypatch):
    size, listed, facts_with = 20_000, [], Closure.facts_with

    def watched(*args):
        found = facts_with(*args)
        listed.append(0 if found is None else len(found))
        return found

    monkeypatch.setattr(Closure, "facts_with", watched)
    world = "\n".join(f"in(n{i}, n{i + 1})" for i in range(size)) + "\nn7: box\n"
    asked = "\n".join(f"ask c(n{i}, n{size - i})" for i in range(0, size, 20))
    for line, expected in [
        ("in+(?a, ?b)", 500),
        ("in+(?z, ?a); must ?z: box", 998),
        (f"count ?z {{ in+(?z, n{size}) }} = {size}", None),
    ]:
        data = parse(f"{world}{asked if expected else 'ask c(n0, n1)'}\nconcept c(?a, ?b) {{ must {line} }}")
        assert cover(Index(data.examples, data.background), data.blocks[0].whole).sum() == (expected or 1)
    assert max(listed) <= size


def test_a_chain_follows_a_derived_link():
    data = parse("rule parent(?x, ?y) if mother(?x, ?y)\nmother(a, b); mother(b, c); parent(c, d)")
    assert sorted(answer["y"] for answer in conceptlearn.query(data, "parent+(a, ?y)")) == ["b", "c", "d"]
