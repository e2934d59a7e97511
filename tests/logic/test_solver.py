from dataclasses import replace
from itertools import product
from random import Random

import pytest
from hypothesis import given, settings

from benchmarks import chunking
from conceptlearn.core.conditions import link
from conceptlearn.core.errors import InputError
from conceptlearn.core.terms import Fact, Variable
from conceptlearn.language import parse
from conceptlearn.logic.solver import Solver
from tests.logic.naive import derived
from tests.logic.strategies import DERIVED, scenes

FAMILY = """rule grand(?x, ?z) if parent(?x, ?y), parent(?y, ?z)
parent(a, b); parent(b, c); parent(c, d); parent(d, e)"""


def cost(solver, goal):
    before = solver.inferences
    solver.prove(goal)
    return solver.inferences - before


def test_the_least_recently_used_answer_is_forgotten():
    solver = Solver(parse(FAMILY), memory=2, chunking=False)
    goals = ["grand(a, c)", "grand(b, d)", "grand(a, c)", "grand(c, e)", "grand(a, c)", "grand(b, d)"]
    assert [cost(solver, goal) == 1 for goal in goals] == [False, False, True, False, True, False]


def test_answers_go_and_chunks_stay_when_facts_change():
    solver = Solver(parse(FAMILY))
    assert solver.prove("grand(a, c)")
    solver.remove("parent(b, c)")
    assert not solver.prove("grand(a, c)")
    solver.add([Fact("parent", ("b", "z"))])
    answer = solver.prove("grand(a, ?who)")
    assert answer.binding == {Variable("who"): "z"}
    assert answer.proofs[0].rule is solver.chunks[0].rule


def test_bad_calls():
    with pytest.raises(InputError, match="facts alone"):
        Solver(parse(FAMILY)).add("rule p if q()")
    with pytest.raises(InputError, match="cannot be -1"):
        Solver(parse(FAMILY), memory=-1)


def share_of_inferences(stream, count):
    text, goals = stream
    dataset = parse(text)
    solver, plain = Solver(dataset), Solver(dataset, chunking=False)
    for goal in goals[:count]:
        assert bool(solver.prove(goal)) == bool(plain.prove(goal))
    assert all(chunk.cost < chunk.savings + chunk.loan for chunk in solver.chunks)
    return solver.inferences / plain.inferences


def test_chunks_pay_on_related_goals():
    assert share_of_inferences(chunking.diagnosis(Random(0), 5), 200) < 0.1


def test_chunks_cost_little_on_unrelated_goals():
    assert share_of_inferences(chunking.routes(Random(0)), 200) < 1.1


@settings(max_examples=50)
@given(scenes(unknowns=False), scenes(unknowns=False))
def test_learning_changes_no_answer(first, second):
    solver = Solver(first.background)
    for scene in (first, replace(second, background=first.background)):
        true = derived(first.background, scene)
        for name in "tursq":
            for args in product("abc", repeat=len(DERIVED[name])):
                assert bool(solver.prove(link(name, *args), scene)) == (Fact(name, args) in true)
