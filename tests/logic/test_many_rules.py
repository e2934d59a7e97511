"""Thousands of rules, such as an ontology's class definitions, cost no more than their number."""

from itertools import pairwise

import networkx as nx
from hypothesis import given
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.logic import theory
from conceptlearn.logic.theory import Theory

NAMES = st.sampled_from("abcdef")


@given(st.lists(st.tuples(NAMES, NAMES), min_size=1, max_size=10), NAMES)
def test_what_a_predicate_needs_and_what_rests_on_it(calls, name):
    rules = Theory(cl.parse("\n".join(f"rule {head}(?x, ?y) if {used}(?x, ?y)" for head, used in calls)).background)
    graph, one = rules.graph, (name, 2)
    below = {one, *nx.descendants(graph, one)} if one in graph else set()
    assert rules.needed_by([one]) == [other for other in rules.groups if other in below]
    assert rules.resting_on_name(name) == {other for other in graph if one in rules.needed_by([other])}


def test_a_chain_of_definitions_is_not_walked_again_for_each(monkeypatch):
    names, walked, reached = [f"d{n:03}" for n in range(200)], [], theory._reached

    def counting(*arguments):
        walked.append(reached(*arguments))
        return walked[-1]

    monkeypatch.setattr(theory, "_reached", counting)
    chain = "".join(f"rule {upper}(?x) if ?x: {lower}\n" for lower, upper in pairwise(names))
    cases = "".join(f"p{n}: d000; n{n}: other; positive f(p{n}); negative f(n{n})\n" for n in range(5))
    assert len(cl.learn(cl.parse(chain + "rule tail(pair(?h, ?t), ?t)\n" + cases), method="rules").rules) == 1
    assert sum(map(len, walked)) < 10 * len(names)
