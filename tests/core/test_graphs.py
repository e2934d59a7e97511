"""Examples to graphs and back, and blocks as graphs."""

from copy import deepcopy
from datetime import date, datetime, timedelta, timezone

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Between, Not, Test, has_value, link
from conceptlearn.core.definitions import Block, Line, Mark
from conceptlearn.core.errors import InputError
from conceptlearn.core.example import Example
from conceptlearn.core.terms import IT, UNKNOWN, Compound, Fact, Variable
from conceptlearn.core.vocabulary import AttributeDomain, Vocabulary
from tests.oracle import verdict
from tests.strategies import VOCABULARY, backgrounds, blocks, examples

AWKWARD_WORDS = st.sampled_from(["kind", "link", "name", "facts", "position", "size"])
TERMS = st.sampled_from(["a", "b", "1", "kind", 1, 2.5, UNKNOWN, IT, Compound("f", ("a", 1))])
AWKWARD_FACTS = st.builds(Fact, AWKWARD_WORDS, st.lists(TERMS, max_size=4).map(tuple)).filter(
    lambda fact: IT not in fact.args[1:] and UNKNOWN not in fact.args[:1]
)


def stated(graph):
    return {str(fact) for fact in Example.from_graph(graph, concept="c").facts}


def one_node(**data):
    graph = nx.DiGraph()
    graph.add_node("a", **data)
    return graph


def test_an_example_is_a_graph_of_its_objects():
    between = Fact("between", ("a", "b", "a"))
    facts = (
        *(Fact(kind, (name,)) for kind, name in [("brick", "a"), ("brick", "b"), ("toy", "b")]),
        *(Fact("size", args) for args in [("a", 1), ("a", 2), ("b", UNKNOWN), (IT, 3)]),
        Fact("on", ("a", "b")),
        between,
        Fact("raining", ()),
    )
    graph = Example("c", facts=facts, background=Background(VOCABULARY)).graph
    assert dict(graph.nodes(data=True)) == {
        "a": {"kind": "brick", "size": {1, 2}},
        "b": {"kind": {"brick", "toy"}, "size": None},
        between: {"link": "between"},
    }
    assert list(graph.edges("a", data="link")) == [("a", "b", "on")]
    assert {place: end for _, end, place in graph.edges([between], data="position")} == dict(enumerate("aba"))
    assert graph.graph == {"size": 3, "facts": (Fact("raining", ()),)}


@given(st.data(), backgrounds(), st.integers(0, 2))
def test_an_example_comes_back_from_its_graph(data, background, arity):
    example = data.draw(examples(background, arity, unknowns=True))
    assert Example.from_graph(example.graph, concept=example.concept, args=example.args) == example


@given(examples(Background(VOCABULARY), unknowns=True), blocks())
def test_an_example_from_a_graph_has_the_same_objects_and_values(example, block):
    copy = Example.from_graph(example.graph, concept=example.concept)
    copy = Example(copy.concept, facts=copy.facts, background=copy.background.joined(example.background))
    assert verdict([block], copy) == verdict([block], example)


@given(st.lists(AWKWARD_FACTS, unique=True), st.sets(AWKWARD_WORDS))
def test_no_fact_is_lost_whatever_it_is_called(facts, attributes):
    background = Background(Vocabulary(attributes=dict.fromkeys(attributes, AttributeDomain())))
    example = Example("c", facts=tuple(facts), background=background)
    assert Example.from_graph(example.graph, concept="c") == example


@pytest.mark.parametrize("graph_class", [nx.Graph, nx.MultiGraph, nx.DiGraph, nx.MultiDiGraph])
def test_edges_are_links_and_the_graph_is_left_alone(graph_class):
    graph = graph_class([("a", "b", {"link": "on", "weight": 2})], name="mine", sky="blue")
    graph.add_node("a", kind="cup")
    before = deepcopy(graph)
    backwards = set() if graph.is_directed() else {"on(b, a)", "weight(b, a, 2)"}
    assert stated(graph) == {"cup(a)", "on(a, b)", "weight(a, b, 2)", "sky(?it, blue)"} | backwards
    assert nx.utils.graphs_equal(graph, before)


def test_an_edge_without_a_name_is_called_link():
    assert stated(nx.DiGraph([("a", "b")])) == {"link(a, b)"}


def test_nodes_never_merge_and_arguments_follow_them():
    example = Example.from_graph(nx.DiGraph([(1, "1"), ("1-2", (0, 1))]), concept="c", args=[1, "1", 7])
    assert [fact.args for fact in example.facts] == [("1-3", "1"), ("1-2", "(0, 1)")]
    assert example.args == ("1-3", "1", 7)


def test_node_data_are_attributes():
    example = Example.from_graph(one_node(kind="cup", size=1), concept="c", label=np.True_, name="mug")
    assert example.background.vocabulary.attributes == {"size": AttributeDomain()}
    assert (example.label, example.name) == (True, "mug")


@pytest.mark.parametrize(
    ("value", "terms"),
    [
        (np.int64(3), [3]),
        (3.0, [3]),
        (np.float32(0.1), [0.1]),
        (np.str_("red"), ["red"]),
        (True, ["true"]),
        (np.False_, ["false"]),
        (None, [UNKNOWN]),
        (float("nan"), [UNKNOWN]),
        (np.datetime64("NaT", "s"), [UNKNOWN]),
        (date(2020, 1, 2), ["2020-01-02"]),
        (np.datetime64("2020-01-02"), ["2020-01-02"]),
        (np.datetime64("2020-01-02T03:04", "ns"), ["2020-01-02T03:04:00"]),
        (datetime(2020, 1, 2, 3, tzinfo=timezone(timedelta(hours=1))), ["2020-01-02T02:00:00"]),
        (["red", 2, "red"], [2, "red"]),
        (set(), []),
    ],
)
def test_values_become_plain_terms(value, terms):
    found = [fact.args[1] for fact in Example.from_graph(one_node(x=value), concept="c").facts]
    assert [(type(term), term) for term in found] == [(type(term), term) for term in terms]


@pytest.mark.parametrize("value", [(1, 2), {"a": 1}, float("inf"), 1j, np.zeros(2), np.timedelta64(1, "D")])
def test_an_unsupported_value_is_named(value):
    with pytest.raises(InputError, match="'x' of node 'a' is "):
        stated(one_node(x=value))


def test_a_long_link_needs_every_position():
    graph = nx.Graph([("b", "a", {"position": 2}), ("a", "c", {"position": 1}), ("a", "d")])
    graph.add_node("a", link="between")
    with pytest.raises(InputError, match="position"):
        stated(graph)
    graph.edges["a", "d"]["position"] = 3
    assert stated(graph) == {"between(c, b, d)"}


def test_a_wrong_call_is_an_input_error():
    with pytest.raises(InputError, match="networkx graph"):
        stated({"a": ["b"]})
    with pytest.raises(InputError, match="label"):
        Example.from_graph(nx.Graph(), concept="c", label="no")


def test_a_block_is_a_graph_of_its_variables():
    top, base, anything = map(Variable, ["top", "base", "anything"])
    height = Test(base, "height", Between(2, 4))
    sunny = Line(Mark.USUALLY, has_value(IT, "sky", "sunny"))
    musts = [link("on", top, base), Not((link("on", anything, top),)), link("block", base), height]
    lines = (Line(Mark.USUALLY, link("brick", base)), sunny, *(Line(Mark.MUST, must) for must in musts))
    graph = Block("tower", (), lines).graph
    assert dict(graph.nodes(data="local")) == {"?top": False, "?base": False, "?anything": True}
    assert graph.nodes["?base"] == {
        "kind": "brick",
        "tests": {"height": Between(2, 4)},
        "marks": {link("block", base): "must", height: "must", link("brick", base): "usually"},
        "local": False,
    }
    assert list(graph.edges(data=True)) == [
        ("?top", "?base", {"link": "on", "mark": "must"}),
        ("?anything", "?top", {"link": "on", "mark": "must not"}),
    ]
    assert graph.graph == {"concept": "tower", "head": (), "conditions": (sunny,)}


@given(st.integers(0, 2).flatmap(blocks))
def test_every_variable_of_a_block_is_a_node(block):
    assert set(map(str, block.whole.variables)) <= set(block.graph)


def test_the_keys_of_a_multigraph_name_its_links():
    graph = nx.MultiDiGraph([("a", "b", "supports"), ("a", "b", "touches"), ("b", "c", "ignored", {"link": "on"})])
    assert stated(graph) == {"supports(a, b)", "touches(a, b)", "on(b, c)"}


@pytest.mark.parametrize("key", [0, "7", "e12", "edge_3"])
def test_a_key_that_numbers_an_edge_is_no_name(key):
    graph = nx.MultiDiGraph()
    graph.add_edge("a", "b", key)
    assert stated(graph) == {"link(a, b)"}


def test_text_on_an_edge_is_not_taken_for_a_numbered_node():
    graph = nx.DiGraph([(1, 2, {"order": "1"})])
    assert stated(graph) == {'link(1-2, "2")', 'order(1-2, "2", "1")', 'order_1(1-2, "2")'}


@pytest.mark.parametrize("method", [None, "rules", "tree", "current-best"])
def test_text_on_an_edge_is_tested(method):
    def chain(*orders):
        graph = nx.Graph([(at, at + 1, {"order": order}) for at, order in enumerate(orders)])
        return Example.from_graph(graph, concept="alkene", label="double" in orders)

    lesson = ["double", "double single", "single double triple", "triple double", "double double"]
    lesson += ["single", "triple", "single triple", "single single triple", "triple triple"]
    model = cl.learn([chain(*orders.split()) for orders in lesson], method=method)
    unseen = [chain("single", "single", "single", "double"), chain("triple", "single", "aromatic")]
    assert "order_double" in str(model)
    assert model.predict(unseen).tolist() == [True, False]
