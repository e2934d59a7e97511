"""A derived link that is too large to list is answered on demand, with the same answers."""

import random
import tracemalloc

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.language import parse_goal
from conceptlearn.logic import knowledge, query
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching import executor, reachability
from conceptlearn.matching.reachability import Reachability

PROGRAMS = [
    "link p: transitive\nrule p(?x, ?y) if e(?x, ?y)",
    "link p: symmetric, transitive\np(a, b)\nrule p(?x, ?y) if f(?x, ?y)",
    "rule p(?x, ?y) if e(?x, ?y)\nrule p(?x, ?y) if f(?x, ?z), not ?z: red, p(?z, ?y)\np(c, a)",
    "rule p(?x, ?y) if e(?x, ?y)\nrule p(?x, ?y) if p(?x, ?z), f(?y, ?z)",
    "rule p(?x, ?y) if e(?x, ?y)\nrule p(?x, ?y) if p(?x, ?z), f(?z, ?y)\nrule p(?x, ?y) if e(?z, ?x), p(?z, ?y)",
    "rule p(?x, ?y) if e(?x, ?y)\nrule p(?x, ?y) if p(?z, ?y), p(?x, ?z)\nrule p(?x, ?y) if f(?x, ?z), p(?z, ?y)",
    "rule p(?x, ?x) if ?x: red\nrule p(?x, ?y) if e(?x, ?z), f(?z, ?w), p(?w, ?y)",
    "rule p(?x, ?y) if e(?z, ?x), e(?z, ?y), ?x != ?y\nrule p(?x, a) if ?x: red\np(d, d)",
    "link e: transitive\nrule p(?x, ?y) if e(?x, ?y), not e(?y, ?x)",
    "rule p(?x, ?y) if e(?x, ?y)\nrule p(?x, ?y) if p(?x, ?z), f(?z, ?y), ?x != ?y",
]
GOALS = [
    "p(?x, ?y)",
    "p(?x, ?x)",
    "p(a, ?y)",
    "p(?x, b), p(c, ?x)",
    "?x: red, f(?x, ?y), not p(?y, ?x)",
    "?x: red, at least 2 ?y { p(?x, ?y) }",
    "?x: red, not p(?y, ?x)",
]


def random_data(program, seed):
    rng = random.Random(seed)

    def facts(names, count):
        links = [f"{rng.choice('ef')}({rng.choice(names)}, {rng.choice(names)})" for _ in range(count)]
        return "; ".join([*links, f"{rng.choice(names)}: red"])

    scenes = [f"positive t {{ {facts('abuvw', 4)} }}" for _ in range(seed % 3)]
    return cl.parse("\n".join([program, facts("abcdg", 8), *scenes]))


def answers(data, goal):
    found = cl.query(data, goal)
    return [(int(scene), answer) for scene, answer in zip(found.scenes, found, strict=True)]


@pytest.mark.parametrize("program", PROGRAMS, ids=range(len(PROGRAMS)))
def test_the_answers_are_those_of_the_whole_link(program, monkeypatch):
    monkeypatch.setattr(query, "_FIRST_TRY", 0)
    cases = [(random_data(program, seed), goal) for seed in range(3) for goal in GOALS]
    expected = [answers(*case) for case in cases]
    monkeypatch.setattr(knowledge, "MAX_LISTED", 0)
    monkeypatch.setattr(knowledge, "LISTED_A_FACT", 0)
    monkeypatch.setattr(executor, "_FIRST_QUESTIONS", 1)
    assert [answers(*case) for case in cases] == expected
    data = cases[0][0]
    assert indexed([], data.background).asks(parse_goal("p(?x, ?y)")[0]) == (program != PROGRAMS[-1])


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9)), max_size=20))
def test_reachability_agrees_with_a_search(edges):
    graph = nx.DiGraph(edges)
    pairs = [(a, b) for a in graph for b in graph if nx.has_path(graph, a, b)]
    found = Reachability(*np.array(edges, np.int64).reshape(-1, 2).T)
    nodes = np.arange(11)
    assert sorted(zip(*found.reached(nodes, nodes, backward=False), strict=True)) == sorted(pairs)
    assert sorted(zip(*found.reached(nodes, nodes, backward=True)[::-1], strict=True)) == sorted(pairs)
    assert np.flatnonzero(found.reaches(nodes.repeat(11), np.tile(nodes, 11))).tolist() == sorted(
        11 * a + b for a, b in pairs
    )


def test_more_starts_than_one_pass_holds(monkeypatch):
    monkeypatch.setattr(reachability, "MAX_BITS", 1)
    nodes = np.arange(200)
    chain, others = Reachability(nodes[:-1], nodes[1:]), np.random.default_rng(0).permutation(200)
    assert (chain.reaches(nodes, others) == (nodes <= others)).all()
    assert len(chain.reached(nodes, nodes, backward=False)[0]) == 200 * 201 // 2


CHAIN = "link before: transitive\n" + "".join(f"before(n{n}, n{n + 1})\n" for n in range(5000))
SAMPLE = random.Random(0).sample(range(5000), 60)


def labelled(examples):
    return "".join(f"{'positive' if label else 'negative'} {example}\n" for example, label in examples)


@pytest.mark.parametrize(
    ("text", "uses_it"),
    [
        (
            "".join(f"n{n}: red\n" for n in SAMPLE[::2]) + labelled((f"f(n{n})", n in SAMPLE[::2]) for n in SAMPLE),
            False,
        ),
        (labelled((f"t {{ a: {'cube' if n % 2 else 'ball'} }}", n % 2) for n in range(6)), False),
        ("n2500: landmark\n" + labelled((f"f(n{n})", n < 2500) for n in SAMPLE), True),
        (labelled((f"g(n{a}, n{b})", a < b) for a, b in zip(SAMPLE, SAMPLE[::-1], strict=True)), True),
    ],
    ids=["unused", "scenes", "landmark", "pairs"],
)
def test_a_long_transitive_link_takes_little_memory(text, uses_it):
    data = cl.parse(CHAIN + text)
    tracemalloc.start()
    try:
        model = cl.learn(data)
        assert model.score(data)[1] == 0 and ("before(" in str(model)) == uses_it
        assert tracemalloc.get_traced_memory()[1] < 200e6  # the whole link alone takes 300 MB
    finally:
        tracemalloc.stop()
