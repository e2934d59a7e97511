"""A scene from a user's networkx graph, which is never changed."""

from __future__ import annotations

import math
import re
from collections.abc import Hashable, Iterable, Iterator, Mapping
from datetime import UTC, date, datetime
from decimal import Decimal
from enum import Enum
from numbers import Real
from typing import Any, Final, NamedTuple

import networkx as nx
import numpy as np

from conceptlearn.core.errors import InputError
from conceptlearn.core.terms import IT, UNKNOWN, Compound, Fact, Term, number, sort_key
from conceptlearn.core.vocabulary import AttributeDomain, Vocabulary

KIND: Final = "kind"
LINK: Final = "link"
POSITION: Final = "position"
FACTS: Final = "facts"
NAME: Final = "name"
_EDGE_NUMBER = re.compile(r"(?:e|edge)?[-_ ]?\d+", re.IGNORECASE)
"""A key that only numbers an edge, as GraphML's ids do."""


class _Edge(NamedTuple):
    source: Hashable
    target: Hashable
    links: list[str]
    data: list[tuple[str, Term]]


def scene_from_graph(
    graph: nx.Graph[Any], args: Iterable[object] = ()
) -> tuple[tuple[Fact, ...], tuple[Term, ...], Vocabulary]:
    """The facts that a graph of any of networkx's four classes states, the arguments as terms, and the attributes.

    - A node is an object, named by its text, with `-2` added where that name is taken. Its `kind`
      is a name or several, and its other data are attributes. A node with no data and no edges
      states nothing, and so is not in the scene.
    - An edge is the link that its `link` names, else the one that its key in a multigraph names,
      else a link called `link`. An undirected edge states both directions.
    - An edge's other data are links of three places: `weight(a, b, 4)`. A name in such a link is
      an object of the scene, and learners never test an object's name, so text also gets a link
      of its own: `order(a, b, double)` and `order_double(a, b)`.
    - A node with `link`, whose edges have a `position`, is one link between those neighbours.
    - `graph.graph` holds the example's own attributes, apart from networkx's `name` and the
      dictionaries of settings that file readers leave there.
    - A value is text, a number, a date, a truth value (the names `true` and `false`), unknown
      (`None` or NaN), or a set or list of those. Anything else raises `InputError`.
    """
    if not isinstance(graph, nx.Graph):
        raise InputError(f"expected a networkx graph, not {type(graph).__name__}")
    long_links = _long_links(graph)
    edges = [edge for edge in _edges(graph) if edge.source not in long_links and edge.target not in long_links]
    texts = {value for edge in edges for _, value in edge.data if isinstance(value, str)}
    names = _object_names([node for node in graph if node not in long_links], texts)
    own_data, other_facts = _graph_data(graph)
    facts, attributes = [], _attribute_facts(IT, own_data, "the graph")
    for node, subject in names.items():
        data, where = dict(graph.nodes[node]), f"node {node!r}"
        facts += [Fact(kind, (subject,)) for kind in _names(data.pop(KIND, None), f"the kind of {where}")]
        attributes += _attribute_facts(subject, data, where)
    facts += [*attributes, *_edge_facts(edges, names, graph.is_directed()), *other_facts]
    for node, places in long_links.items():
        facts += _long_link_facts(node, graph.nodes[node], places, names)
    attributes += filter(_is_displaced_attribute, other_facts)
    vocabulary = Vocabulary(attributes={fact.link: AttributeDomain() for fact in attributes})
    given = [args] if isinstance(args, str) else args
    terms = tuple(names[arg] if arg in graph and arg in names else _term(arg, "an argument") for arg in given)
    return tuple(dict.fromkeys(facts)), terms, vocabulary


def _long_links(graph: nx.Graph[Any]) -> dict[Hashable, list[tuple[Any, Hashable]]]:
    """The nodes that stand for links, each with the position and the node of its arguments."""
    found = {}
    for node, data in graph.nodes(data=True):
        if LINK in data:
            edges = [*graph.edges(node, data=True)]
            if isinstance(graph, nx.DiGraph):
                edges += [(node, other, edge) for other, _, edge in graph.in_edges(node, data=True)]
            if any(POSITION in edge for _, _, edge in edges):
                found[node] = [(edge.get(POSITION), other) for _, other, edge in edges]
    return found


def _long_link_facts(
    node: Hashable, data: Mapping[str, Any], places: list[tuple[Any, Hashable]], names: Mapping[Hashable, str]
) -> list[Fact]:
    problem = f"node {node!r} stands for a link, so"
    links = _names(data[LINK], f"the link of node {node!r}")
    if len(data) > 1 or not links:
        raise InputError(f"{problem} its data must be the link's name under '{LINK}' and nothing else")
    at = {position: other for position, other in places if isinstance(position, int | np.integer)}
    if len(at) < len(places):
        raise InputError(f"{problem} each of its edges needs a different whole number as its '{POSITION}'")
    if not all(other in names for other in at.values()):
        raise InputError(f"{problem} its edges must lead to objects, not to other links")
    return [Fact(link, tuple(names[at[position]] for position in sorted(at))) for link in links]


def _object_names(nodes: list[Hashable], reserved: set[str]) -> dict[Hashable, str]:
    """A different name for each node. A node that is text keeps it, and any other avoids the reserved names."""
    taken = reserved | {str(node) for node in nodes if isinstance(node, str)}
    names = {}
    for node in nodes:
        name, copies = str(node), 1
        while name in taken and not isinstance(node, str):
            copies += 1
            name = f"{node}-{copies}"
        taken.add(name)
        names[node] = name
    return names


def _graph_data(graph: nx.Graph[Any]) -> tuple[dict[str, Any], tuple[Fact, ...]]:
    """The example's own attributes, and the facts that are on no node or edge."""
    data = {key: value for key, value in graph.graph.items() if key != NAME and not isinstance(value, dict)}
    facts = data.get(FACTS)
    if isinstance(facts, tuple | list) and all(isinstance(fact, Fact) for fact in facts):
        return data, tuple(data.pop(FACTS))
    return data, ()


def _is_displaced_attribute(fact: Fact) -> bool:
    """Whether the fact would be data of a node or of the graph, but for its name."""
    return len(fact.args) == 2 and (fact.args[0] == IT or fact.link in (KIND, LINK))


def _edges(graph: nx.Graph[Any]) -> Iterator[_Edge]:
    keyed: Iterable[tuple[Hashable, Hashable, object, dict[str, Any]]]
    if isinstance(graph, nx.MultiGraph):
        keyed = graph.edges(keys=True, data=True)
    else:
        keyed = ((source, target, None, data) for source, target, data in graph.edges(data=True))
    for source, target, key, data in keyed:
        where = f"the edge from {source!r} to {target!r}"
        is_named = isinstance(key, Enum) or (isinstance(key, str) and key and not _EDGE_NUMBER.fullmatch(key))
        links = _names(data.get(LINK), f"the link of {where}") or _names(key if is_named else LINK, where)
        others = {name: value for name, value in data.items() if name != LINK}
        yield _Edge(source, target, links, list(_items(others, where)))


def _edge_facts(edges: Iterable[_Edge], names: Mapping[Hashable, str], is_directed: bool) -> Iterator[Fact]:
    for edge in edges:
        ends = names[edge.source], names[edge.target]
        for pair in [ends] if is_directed else [ends, ends[::-1]]:
            yield from (Fact(link, pair) for link in edge.links)
            yield from (Fact(key, (*pair, value)) for key, value in edge.data)
            yield from (Fact(f"{key}_{value}", pair) for key, value in edge.data if isinstance(value, str))


def _attribute_facts(subject: Term, data: Mapping[Any, object], where: str) -> list[Fact]:
    return [Fact(key, (subject, value)) for key, value in _items(data, where)]


def _items(data: Mapping[Any, object], where: str) -> Iterator[tuple[str, Term]]:
    for key, value in data.items():
        if not isinstance(key, str):
            raise InputError(f"{where} has data under {key!r}, but an attribute's name must be text")
        yield from ((str(key), term) for term in _terms(value, f"'{key}' of {where}"))


def _names(value: object, where: str) -> list[str]:
    """Kinds or links. A missing one is none, and a number is a name, as class labels often are."""
    terms = [term for term in _terms(value, where) if term is not UNKNOWN]
    if any(isinstance(term, Compound) for term in terms):
        raise InputError(f"{where} must be a name or a set of names, not a nested term")
    return [str(term) for term in terms]


def _terms(value: object, where: str) -> list[Term]:
    values = value if isinstance(value, set | frozenset | list) else [value]
    return sorted((_term(each, where) for each in values), key=sort_key)


def _term(value: object, where: str) -> Term:
    match value:
        case None:
            return UNKNOWN
        case Compound():
            return value
        case Enum():
            return UNKNOWN if value is UNKNOWN else value.name
        case str():
            return str(value)
        case bool() | np.bool_():
            return "true" if value else "false"
        case np.datetime64():
            has_time = np.datetime_data(value.dtype)[0] not in ("Y", "M", "W", "D")
            return _term((value.astype("datetime64[us]") if has_time else value).item(), where)
        case date():
            return _date(value)
        case np.timedelta64():
            pass  # NumPy counts it as a whole number, which would lose its unit.
        case int() | np.integer():
            return int(value)
        case Real() | Decimal():
            # By way of its text, a 32-bit 0.1 stays 0.1.
            amount = float(str(value)) if isinstance(value, np.floating) else float(value)
            if not math.isinf(amount):
                return UNKNOWN if math.isnan(amount) else number(amount)
    raise InputError(
        f"{where} is {value!r}; a value must be text, a finite number, a date, True, False or None, "
        "or a set or list of those"
    )


def _date(value: date) -> Term:
    if value != value:  # pandas' missing date, like NaN, differs from itself
        return UNKNOWN
    if isinstance(value, datetime) and value.tzinfo is not None:
        value = value.astimezone(UTC).replace(tzinfo=None)
    return value.isoformat()
