"""What the schema says, as a vocabulary and rules, with each class and property still called by its IRI."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from conceptlearn.core.conditions import Link, link
from conceptlearn.core.definitions import Rule
from conceptlearn.core.reaching import reached
from conceptlearn.core.terms import Number, Variable
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.formats.rdf.nodes import Graph, Node, is_iri
from conceptlearn.formats.rdf.standard import BUILT_IN, OWL, RDF, RDFS, TYPE, XSD, prefixed

_X, _Y = Variable("x"), Variable("y")
_BETWEEN_NAMES = {
    *(RDFS + name for name in ["subClassOf", "subPropertyOf", "domain", "range"]),
    *(OWL + name for name in ["equivalentClass", "equivalentProperty", "inverseOf"]),
}
_REMARKS = {
    *(RDFS + name for name in ["label", "comment", "seeAlso", "isDefinedBy"]),
    *(OWL + name for name in ["versionInfo", "versionIRI", "priorVersion", "deprecated"]),
    *(RDF + name for name in ["first", "rest"]),
}
_UNUSED_TYPES = {
    *(f"{OWL}{name}Property" for name in ["Functional", "InverseFunctional", "Reflexive", "Irreflexive", "Asymmetric"]),
    *(OWL + name for name in ["AllDisjointClasses", "AllDisjointProperties", "AllDifferent"]),
    *[OWL + "NegativePropertyAssertion", RDF + "Statement", "http://www.w3.org/2003/11/swrl#Imp"],
}


def is_own(node: Node) -> bool:
    """Whether it is an IRI of the graph's own, and so may be a class or a property."""
    return is_iri(node) and not str(node).startswith((*BUILT_IN, XSD))


def axioms(graph: Graph) -> tuple[Vocabulary, list[Rule]]:
    def between(predicate: str, both_ways: bool = False) -> list[tuple[str, str]]:
        pairs = {(one, str(other)) for one, other in graph.pairs.get(predicate, ()) if is_own(one) and is_own(other)}
        return sorted(pairs | {(other, one) for one, other in pairs if both_ways})

    def typed(kind: str) -> frozenset[str]:
        return frozenset(one for one, its in graph.pairs.get(TYPE, ()) if its == kind and is_own(one))

    under = between(RDFS + "subClassOf") + between(OWL + "equivalentClass", both_ways=True)
    children, equivalents = _hierarchy([(child, parent) for child, parent in under if child != parent])
    rules = [Rule(one, (_X,), (link(other, _X),)) for one, other in equivalents]
    narrower = between(RDFS + "subPropertyOf") + between(OWL + "equivalentProperty", both_ways=True)
    rules += [Rule(wide, (_X, _Y), (Link(narrow, (_X, _Y)),)) for narrow, wide in narrower if narrow != wide]
    inverses = between(OWL + "inverseOf", both_ways=True)
    rules += [Rule(one, (_X, _Y), (Link(other, (_Y, _X)),)) for one, other in inverses if one != other]
    symmetric = typed(OWL + "SymmetricProperty") | {one for one, other in inverses if one == other}
    valued = _with_literals(graph, narrower)
    rules += [Rule(kind, (_X,), (Link(it, (_X, _Y)),)) for it, kind in between(RDFS + "domain")]
    rules += [Rule(kind, (_Y,), (Link(it, (_X, _Y)),)) for it, kind in between(RDFS + "range") if it not in valued]
    return Vocabulary(children, symmetric=symmetric, transitive=typed(OWL + "TransitiveProperty")), rules


def _with_literals(graph: Graph, narrower: list[tuple[str, str]]) -> set[str]:
    found = {name for name, pairs in graph.pairs.items() if not all(isinstance(it, str) for _, it in pairs)}
    wider: dict[str, list[str]] = {}
    for narrow, wide in narrower:
        wider.setdefault(narrow, []).append(wide)
    return reached("", {**wider, "": list(found)})


def _hierarchy(under: list[tuple[str, str]]) -> tuple[dict[str, frozenset[str | Number]], list[tuple[str, str]]]:
    """The classes under each. Those in a cycle are equivalent, so they are paired with the first of them instead."""
    children: dict[str, set[str]] = {}
    for child, parent in under:
        children.setdefault(parent, set()).add(child)
    equivalents = []
    try:
        TopologicalSorter(children).prepare()
    except CycleError:
        import networkx as nx

        for first, *others in sorted(map(sorted, nx.strongly_connected_components(nx.DiGraph(under)))):
            equivalents += [pair for other in others for pair in [(first, other), (other, first)]]
            for member in [first, *others] if others else ():
                children[member] -= {first, *others}
    return {parent: frozenset(its) for parent, its in sorted(children.items()) if its}, equivalents


def unused(graph: Graph) -> str:
    """A sentence on the axioms that have no effect here, or nothing."""
    counts = Counter(_unused(graph))
    said = ", ".join(f"{what} ({count:,})" for what, count in sorted(counts.items()))
    if "owl:sameAs" in counts:
        said += "; IRIs that owl:sameAs joins stay different things, each with its own facts, so use one IRI for both"
    return said and f"these axioms are not used: {said}"


def _unused(graph: Graph) -> Iterator[str]:
    lists = {one for one, _ in graph.pairs.get(RDF + "first", ())}
    for predicate, pairs in graph.pairs.items():
        if predicate == TYPE:
            yield from (prefixed(str(kind)) for _, kind in pairs if kind in _UNUSED_TYPES)
            yield from ("rdf:type of a class expression" for one, kind in pairs if not is_iri(kind))
        elif predicate in _BETWEEN_NAMES:
            what = f"{prefixed(predicate)} with an expression"
            yield from (what for one, other in pairs if not (is_iri(one) and is_iri(other)))
        elif predicate.startswith((RDF + "_", RDF + "value", RDFS + "member")):
            yield from (re.sub(r"\d+$", "n", prefixed(predicate)) for _ in pairs)
        elif predicate.startswith(BUILT_IN) and predicate not in _REMARKS:
            yield from (prefixed(predicate) for one, _ in pairs if is_iri(one))
        elif lists and is_own(predicate):
            yield from ("the items of a list" for _, it in pairs if it in lists)
