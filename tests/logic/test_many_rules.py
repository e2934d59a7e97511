"""Thousands of rules, such as an ontology's class definitions, cost no more than their number."""

from itertools import pairwise, product

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.core.conditions import Kind
from conceptlearn.core.description import Description
from conceptlearn.core.terms import Variable
from conceptlearn.logic import semi_naive, theory
from conceptlearn.logic.indexing import indexed
from conceptlearn.logic.theory import Theory
from conceptlearn.matching import properties
from conceptlearn.matching.coverage import cover

X = Variable("x")
NAMES = st.sampled_from("abcdef")


@given(st.lists(st.tuples(NAMES, NAMES), min_size=1, max_size=10), NAMES)
def test_what_a_predicate_needs_and_what_rests_on_it(calls, name):
    rules = Theory(cl.parse("\n".join(f"rule {head}(?x, ?y) if {used}(?x, ?y)" for head, used in calls)).background)
    graph, one = rules.graph, (name, 2)
    below = {one, *nx.descendants(graph, one)} if one in graph else set()
    assert rules.needed_by([one]) == [other for other in rules.groups if other in below]
    assert rules.resting_on_name(name) == {other for other in graph if one in rules.needed_by([other])}


def test_a_chain_of_definitions_is_not_walked_again_for_each(monkeypatch):
    names, walked, reached = [f"d{n:03}" for n in range(200)], [], theory.reachable_from

    def counting(*arguments):
        walked.append(reached(*arguments))
        return walked[-1]

    monkeypatch.setattr(theory, "reachable_from", counting)
    chain = "".join(f"rule {upper}(?x) if ?x: {lower}\n" for lower, upper in pairwise(names))
    cases = "".join(f"p{n}: d000; n{n}: other; positive f(p{n}); negative f(n{n})\n" for n in range(5))
    assert len(cl.learn(cl.parse(chain + "rule tail(pair(?h, ?t), ?t)\n" + cases), method="rules").rules) == 1
    assert sum(map(len, walked)) < 10 * len(names)


@given(
    st.lists(st.tuples(*[st.integers(0, 5)] * 3), min_size=1, max_size=8),
    st.lists(st.integers(0, 5), min_size=5, max_size=5),
    st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), max_size=8),
    st.booleans(),
)
def test_classes_that_are_defined_by_each_other_in_a_hierarchy(definitions, stated, links, as_if_large):
    def with_parents(kind):
        return {kind} | (with_parents((kind - 1) // 2) if kind else set())

    kinds = [with_parents(kind) for kind in stated]
    for _ in range(30):
        for (head, own, other), (a, b) in product(definitions, links):
            if own in kinds[a] and other in kinds[b]:
                kinds[a] |= with_parents(head)
    text = [
        *(f"kind k{(kind - 1) // 2}: k{kind}" for kind in range(1, 6)),
        *(f"rule k{head}(?x) if ?x: k{own}, r(?x, ?y), ?y: k{other}" for head, own, other in definitions),
        *(f"t{thing}: k{kind}" for thing, kind in enumerate(stated)),
        *(f"r(t{a}, t{b})" for a, b in links),
    ]
    data = cl.parse("\n".join([*text, *(f"ask f(t{thing})" for thing in range(5))]))
    with pytest.MonkeyPatch.context() as patch:
        if as_if_large:
            patch.setattr(theory, "MAX_DIRECT_KINDS", 0)
            patch.setattr(properties, "_FEW_KINDS", 0)
        index = indexed(data.examples, data.background)
        for kind in range(6):
            members = cover(index, Description((X,), (Kind(X, frozenset({f"k{kind}"})),), False))
            assert members.tolist() == [kind in its for its in kinds]


def test_a_round_runs_only_the_rules_whose_kinds_have_grown(monkeypatch):
    count, fired, run = 100, [], semi_naive.Fixpoint._fired
    monkeypatch.setattr(semi_naive.Fixpoint, "_fired", lambda *arguments: fired.append(1) or run(*arguments))
    text = [f"kind thing: {', '.join(f'k{n}' for n in range(count))}; t{count}: k0"]
    for n in range(count):
        text.append(f"rule k{n}(?x) if ?x: thing, one of {{ ?x: odd; all of {{ r(?x, ?y); ?y: k{(n + 1) % count} }} }}")
        text.append(f"t{n}: thing; r(t{n}, t{n + 1})")
    assert list(cl.query(cl.parse("\n".join(text)), "?x: k0")) == [{"x": "t0"}, {"x": f"t{count}"}]
    assert count < len(fired) < 3 * count
