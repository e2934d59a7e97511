"""Examples and blocks as networkx graphs. `from_graph` goes the other way.

A link of two places is an edge, with its name under `link`. A longer one is a node with its name
under `link`, and an edge to each argument with its `position`, counted from 0.
"""

from __future__ import annotations

from collections.abc import Collection, Container, Hashable, Iterable, Sequence
from typing import Any, Protocol

import networkx as nx

from conceptlearn.core.conditions import Condition, Kind, Link, Test, variables
from conceptlearn.core.description import Description
from conceptlearn.core.from_graph import FACTS, KIND, LINK, NAME, POSITION
from conceptlearn.core.terms import IT, UNKNOWN, Fact, Term, Variable


class MarkedCondition(Hashable, Protocol):
    """A line of a block."""

    @property
    def in_words(self) -> tuple[str, Condition]: ...


def scene_graph(objects: Iterable[str], facts: Iterable[Fact], attributes: Container[str]) -> nx.MultiDiGraph[Any]:
    """The scene as a graph, from which `scene_from_graph` recovers the same facts.

    Objects are nodes, by name. Their data are their `kind` and attributes: a set where there are
    several values, and `None` for an unknown. A long link's node is its `Fact`. The example's own
    attributes are in `graph.graph`, where `facts` holds whatever has no other place: `raining()`,
    a link to a number or a nested term, an attribute called `kind`.
    """
    graph: nx.MultiDiGraph[Any] = nx.MultiDiGraph()
    graph.add_nodes_from(objects)
    values: dict[tuple[Term, str], set[Term | None]] = {}
    others = []
    for fact in facts:
        is_attribute = len(fact.args) == 2 and (fact.link in attributes or fact.args[0] == IT)
        if is_attribute and _can_hold(fact.args[0], fact.link):
            subject, value = fact.args
            values.setdefault((subject, fact.link), set()).add(None if value is UNKNOWN else value)
        elif is_attribute or not fact.args or not all(isinstance(arg, str) for arg in fact.args):
            others.append(fact)
        elif len(fact.args) == 1:
            values.setdefault((fact.args[0], KIND), set()).add(fact.link)
        else:
            _add_link(graph, fact, fact.link, fact.args)
    for (subject, key), found in values.items():
        data = graph.graph if subject == IT else graph.nodes[subject]
        data[key] = _one_or_set(found)
    if others:
        graph.graph[FACTS] = tuple(others)
    return graph


def block_graph(concept: str, whole: Description, lines: Iterable[MarkedCondition]) -> nx.MultiDiGraph[Any]:
    """The block as a graph whose nodes are its variables, named as they are written: "?top".

    A node has `kind` (a name, or a set to choose from), `tests` (what each attribute allows),
    `marks` (the mark of each kind and test that is said of it) and `local` (whether it belongs to
    a `not`). A link has a `mark`: "must", "must not" or "usually". `graph.graph` has the `concept`,
    the `head`, and under `conditions` the lines that have no place on a node or an edge.
    """
    graph: nx.MultiDiGraph[Any] = nx.MultiDiGraph()
    for variable in whole.variables:
        graph.add_node(str(variable), tests={}, marks={}, local=False)
    others = []
    for line in lines:
        mark, condition = line.in_words
        if isinstance(condition, Link) and len(condition.args) > 1 and all(map(_is_node, condition.args)):
            for variable in variables(condition):
                if str(variable) not in graph:
                    graph.add_node(str(variable), tests={}, marks={}, local=True)
            _add_link(graph, line, condition.name, [str(arg) for arg in condition.args], mark=mark)
        elif isinstance(condition, Kind | Test) and condition.subject in whole.variables:
            _describe(graph.nodes[str(condition.subject)], condition, mark)
        else:
            others.append(line)
    graph.graph.update(concept=concept, head=whole.head, conditions=tuple(others))
    return graph


def _can_hold(subject: Term, attribute: str) -> bool:
    """Whether the subject has data in a graph, with that key free."""
    if subject == IT:
        return attribute not in (NAME, FACTS)
    return isinstance(subject, str) and attribute not in (KIND, LINK)


def _one_or_set(values: Collection[object]) -> object:
    return next(iter(values)) if len(values) == 1 else set(values)


def _add_link(
    graph: nx.MultiDiGraph[Any], own_node: Hashable, name: str, args: Sequence[Hashable], **more: str
) -> None:
    data: dict[str, Any] = {LINK: name, **more}
    if len(args) == 2:
        graph.add_edge(args[0], args[1], **data)
    else:
        graph.add_node(own_node, **data)
        graph.add_edges_from((own_node, arg, {POSITION: position}) for position, arg in enumerate(args))


def _is_node(term: Term) -> bool:
    return isinstance(term, Variable) and term != IT


def _describe(data: dict[str, Any], condition: Kind | Test, mark: str) -> None:
    data["marks"].setdefault(condition, mark)
    if mark == "must not":
        return
    if isinstance(condition, Kind):
        data[KIND] = _one_or_set(condition.kinds)
    else:
        data["tests"][condition.attribute] = condition.allowed
