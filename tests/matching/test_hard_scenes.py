import networkx as nx
import pytest

import conceptlearn as cl

RING = "concept c { must to(?a, ?b); must to(?b, ?c); must to(?c, ?d); must to(?d, ?e); must to(?e, ?a) }"


def predicted(concept, graph):
    nx.set_edge_attributes(graph, "to", "link")
    return bool(cl.load(cl.parse(concept)).predict([cl.Example.from_graph(graph, concept="c")])[0])


@pytest.mark.parametrize(("back", "expected"), [([], False), ([(79, 78)], False), ([(79, 75)], True)])
def test_a_ring_in_a_dense_scene_with_few_or_no_cycles(back, expected):
    graph = nx.DiGraph([(a, b) for b in range(80) for a in range(b)] + back)
    assert predicted(RING, graph) == expected


@pytest.mark.parametrize(("bricks", "expected"), [(13, False), (14, True)])
def test_many_interchangeable_objects(bricks, expected):
    graph = nx.DiGraph()
    graph.add_nodes_from(range(bricks), kind="brick")
    assert predicted(f"concept c {{ must {', '.join(f'?b{i}' for i in range(14))}: brick }}", graph) == expected
