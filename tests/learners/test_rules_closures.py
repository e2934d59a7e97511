"""Reachability is learned as a closure, whatever further arguments its link has and whichever way it points."""

import random

import networkx as nx
import pytest

import conceptlearn as cl
from conceptlearn.learners.rules import program_score


def lesson(seed, fact, is_passable=lambda weight: True, kind=nx.DiGraph, links=70, flipped=0):
    chance, graph, lines = random.Random(seed), kind(), []
    towns = [f"t{seed}_{n}" for n in range(60)]
    graph.add_nodes_from(towns)
    for n in range(links):
        (a, b), weight = chance.sample(towns, 2), 10 * chance.randrange(1, 13)
        status = "closed" if weight > 90 else "paved" if weight > 40 else "dirt"
        lines.append(fact.format(id=f"f{seed}_{n}", a=a, b=b, weight=weight, status=status))
        if is_passable(weight):
            graph.add_edge(a, b)
    pairs = [(a, b) for a in towns for b in towns if a != b]
    chance.shuffle(pairs)
    reached = {a: nx.descendants(graph, a) for a in towns}
    for label in True, False:
        chosen = [(a, b) for a, b in pairs if (b in reached[a]) == label][:150]
        for n, (a, b) in enumerate(chosen):
            lines.append(f"{'positive' if label != (n < flipped) else 'negative'} reach({a}, {b})")
    return cl.parse("\n".join(lines))


@pytest.mark.parametrize(
    ("shape", "rules"),
    [
        ({"fact": "edge({a}, {b}, {weight})"}, 2),
        ({"fact": "flight({id}, {b}, {a}, {weight})"}, 2),
        ({"fact": "road({a}, {b}, {status})", "is_passable": lambda weight: weight <= 90, "links": 90}, 2),
        ({"fact": "road({a}, {b}, {status})", "is_passable": lambda weight: 40 < weight <= 90, "links": 150}, 2),
        ({"fact": "pipe({a}, {b}, {weight})", "is_passable": lambda weight: weight >= 50, "links": 100}, 2),
        ({"fact": "cable({a}, {b})", "kind": nx.Graph, "links": 40}, 4),
        ({"fact": "cable({a}, {b}, {weight})", "kind": nx.Graph, "is_passable": lambda w: w <= 70, "links": 60}, 4),
    ],
)
def test_a_closure_holds_on_another_graph(shape, rules):
    model, fresh = cl.learn(lesson(1, **shape)), lesson(2, **shape)
    assert len(str(model).splitlines()) == rules
    assert model.predict(fresh).tolist() == [example.label for example in fresh.examples]


def test_a_closure_in_both_directions_survives_wrong_labels():
    shape = {"fact": "cable({a}, {b})", "kind": nx.Graph, "links": 40}
    model, fresh = cl.learn(lesson(1, **shape, flipped=4)), lesson(2, **shape)
    assert model.predict(fresh).tolist() == [example.label for example in fresh.examples]


def test_the_joins_of_a_program_count_against_the_work(monkeypatch):
    monkeypatch.setattr(program_score, "_JOINED_ROWS_A_FACT", 0)
    model = cl.learn(lesson(1, "cable({a}, {b})", kind=nx.Graph, links=40))
    assert "reach(?c" not in str(model)
    assert any("a recursive program was dropped for joining over" in note for note in model.notes)
