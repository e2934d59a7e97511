"""Triples that follow where a graph declares its own sub-properties or subclasses of RDF, RDFS or OWL terms."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from conceptlearn.core.reachability import reachable_from
from conceptlearn.formats.rdf.nodes import Graph, Node, is_own
from conceptlearn.formats.rdf.standard import BUILT_IN, OWL, RDFS, SCHEMA_PROPERTIES, TYPE

Step = tuple[str, bool]
"""A property, and whether it is followed backwards."""
_TRAITS = {f"{OWL}{name}Property" for name in ["Symmetric", "Transitive", "Functional", "InverseFunctional"]}


def in_standard_words(graph: Graph) -> Graph:
    """With what follows from a sub-property of `rdfs:subClassOf`, a subclass of `owl:TransitiveProperty` and the like.

    That a thing is of one of the graph's own classes is left to rules, which an export can follow.
    """
    pairs = {predicate: list(its) for predicate, its in graph.pairs.items() if predicate.startswith(BUILT_IN)}
    graph = replace(graph, pairs=graph.pairs | pairs)
    added: set[tuple[str, str, Node]] = set()
    while implied := [triple for triple in dict.fromkeys(_implied(graph)) if triple not in added]:
        added.update(implied)
        for subject, predicate, thing in implied:
            graph.pairs.setdefault(predicate, []).append((subject, thing))
    return graph


def steps_under(graph: Graph) -> dict[str, list[Step]]:
    """For each of the W3C's properties, the graph's own whose triples imply it."""
    narrower: dict[Step, list[Step]] = {}
    for word in RDFS + "subPropertyOf", OWL + "equivalentProperty", OWL + "inverseOf":
        stated = graph.pairs.get(word, [])
        both_ways = [] if word.startswith(RDFS) else [(other, one) for one, other in stated]
        for narrow, wide in [*stated, *both_ways]:
            if is_own(narrow) and isinstance(wide, str):
                for is_backward in False, True:
                    step = narrow, is_backward != (word == OWL + "inverseOf")
                    narrower.setdefault((wide, is_backward), []).append(step)
    tops = sorted(top for top in narrower if top[0].startswith(BUILT_IN) and not top[1])
    return {top[0]: sorted(reachable_from([top], narrower) - {top}) for top in tops}


def followed(graph: Graph, step: Step) -> Iterator[tuple[str, Node]]:
    for subject, thing in graph.pairs.get(step[0], ()):
        if not step[1]:
            yield subject, thing
        elif isinstance(thing, str):
            yield thing, subject


def _implied(graph: Graph) -> Iterator[tuple[str, str, Node]]:
    for word, steps in steps_under(graph).items():
        if word in SCHEMA_PROPERTIES:
            for subject, thing in (pair for step in steps for pair in followed(graph, step)):
                if word != TYPE or str(thing).startswith(BUILT_IN):
                    yield subject, word, thing
    subclasses = graph.subjects(RDFS + "subClassOf")
    for trait in sorted(_TRAITS & subclasses.keys()):
        kinds = reachable_from([trait], subclasses) - {trait}
        yield from ((subject, TYPE, trait) for subject, kind in graph.pairs.get(TYPE, ()) if kind in kinds)
