"""What the schema says, as a vocabulary and rules, with each class and property still called by its IRI."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

from conceptlearn.core.conditions import Comparison, Link, link
from conceptlearn.core.definitions import Rule
from conceptlearn.core.reachability import reachable_from
from conceptlearn.core.terms import Number, Variable
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.formats.rdf.expressions import (
    EXPRESSION_WORDS,
    TEXT,
    Body,
    Expressions,
    Key,
    Unusable,
    X,
    included_kinds,
)
from conceptlearn.formats.rdf.extensions import followed, steps_under
from conceptlearn.formats.rdf.nodes import Graph, Node, is_iri, is_own
from conceptlearn.formats.rdf.standard import BUILT_IN, OWL, RDF, RDFS, SCHEMA_PROPERTIES, TYPE, prefixed

_Y = Variable("y")
_SUBCLASS, _EQUIVALENT = RDFS + "subClassOf", OWL + "equivalentClass"
_USED = {*SCHEMA_PROPERTIES, *(OWL + name for name in [*EXPRESSION_WORDS, "propertyChainAxiom", "hasKey"])}
_REMARKS = {
    *(RDFS + name for name in ["label", "comment", "seeAlso", "isDefinedBy"]),
    *(OWL + name for name in ["versionInfo", "versionIRI", "priorVersion", "deprecated"]),
    *(RDF + name for name in ["first", "rest"]),
}
_UNUSED_TYPES = {
    *(f"{OWL}{name}Property" for name in ["Reflexive", "Irreflexive", "Asymmetric"]),
    *(OWL + name for name in ["AllDisjointClasses", "AllDisjointProperties", "AllDifferent"]),
    *[OWL + "NegativePropertyAssertion", RDF + "Statement", "http://www.w3.org/2003/11/swrl#Imp"],
}


class Ontology(NamedTuple):
    """`unused` counts the axioms that have no effect, or only a part of theirs.

    `valued` are the properties that have some literal as a value, and `linking` those that have some thing.
    """

    vocabulary: Vocabulary
    rules: tuple[Rule, ...]
    keys: tuple[Key, ...]
    unused: Counter[str]
    valued: set[str]
    linking: set[str]


def schema_of(graph: Graph) -> Ontology:
    return _AxiomReader(graph).schema()


class _AxiomReader:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._expressions = graph, Expressions(graph)
        self._unused = Counter(_unused(graph))
        self._typed = {kind: members for kind, members in graph.subjects(TYPE).items() if not is_own(kind)}

    def schema(self) -> Ontology:
        inclusions = list(self._inclusions())
        self._expressions.implying = _Existentials(self._graph, inclusions).implying
        for axiom in inclusions:
            if not _include(self._expressions, axiom) and axiom.word:
                self._unused[f"{prefixed(axiom.word)} with an expression"] += 1
        under, class_rules = _taxonomy(self._expressions.rules)
        children, equivalents = _hierarchy(under)
        rules = [Rule(one, (X,), (link(other, X),)) for one, other in equivalents]
        property_rules, symmetric = self._property_rules()
        rules += [*property_rules, *class_rules, *self._chains(), *self._typing_rules()]
        valued, linking = _sorts(self._graph, rules)
        rules += self._ends(RDFS + "domain", X, set()) + self._ends(RDFS + "range", _Y, valued - linking)
        vocabulary = Vocabulary(children, symmetric=symmetric, transitive=frozenset(self._of_type("Transitive")))
        keys = (*self._expressions.keys, *self._keys())
        return Ontology(vocabulary, tuple(dict.fromkeys(rules)), keys, self._unused, valued, linking)

    def _stated(self, word: str, both_ways: bool = False) -> list[tuple[Node, Node]]:
        pairs: set[tuple[Node, Node]] = set(self._graph.pairs.get(word, ()))
        return sorted(pairs | {(other, one) for one, other in pairs if both_ways}, key=lambda pair: [*map(str, pair)])

    def _of_type(self, trait: str) -> list[str]:
        return sorted(set(filter(is_own, self._typed.get(f"{OWL}{trait}Property", ()))))

    def _inclusions(self) -> Iterator[_Inclusion]:
        """An equivalence is used in full if it tells the named class's members, whatever else follows for them."""
        yield from (_Inclusion(_SUBCLASS, *pair) for pair in self._stated(_SUBCLASS))
        for narrow, wide in self._stated(_EQUIVALENT, both_ways=True):
            yield _Inclusion("" if is_own(narrow) else _EQUIVALENT, narrow, wide)
        for kind in self._expressions.named:
            yield _Inclusion(_EQUIVALENT, kind, kind, defined="narrow")
            yield _Inclusion("", kind, kind, defined="wide")
        for expression, members in self._typed.items():
            if not is_iri(expression):
                yield from (_Inclusion(TYPE, member, expression) for member in members)

    def _property_rules(self) -> tuple[list[Rule], frozenset[str]]:
        narrower = self._stated(RDFS + "subPropertyOf") + self._stated(OWL + "equivalentProperty", both_ways=True)
        inverses = [pair for pair in self._stated(OWL + "inverseOf", both_ways=True) if all(map(is_own, pair))]
        rules, symmetric = [], set(self._of_type("Symmetric"))
        for narrow, wide, ends in [*((*it, (X, _Y)) for it in narrower), *((b, a, (_Y, X)) for a, b in inverses)]:
            try:
                head, body = self._expressions.linked(wide, X, _Y), self._expressions.linked(narrow, *ends)
            except Unusable:
                if not (is_iri(narrow) and is_iri(wide)):
                    self._unused["rdfs:subPropertyOf with an expression"] += 1
                continue
            if head.name != body.name:
                rules.append(Rule(head.name, head.args, (body,)))
            elif head != body:
                symmetric.add(head.name)
        return rules, frozenset(symmetric)

    def _chains(self) -> Iterator[Rule]:
        expressions = self._expressions
        for property, chain in self._stated(OWL + "propertyChainAxiom"):
            expressions.start_axiom()
            try:
                parts = expressions.items(chain)
                ends = [X, *(expressions.fresh() for _ in parts)]
                head = expressions.linked(property, X, ends[-1])
                body = [expressions.linked(part, *pair) for part, pair in zip(parts, pairwise(ends), strict=True)]
            except Unusable:
                body = []
            if body:
                yield Rule(head.name, head.args, tuple(body))
            else:
                self._unused["owl:propertyChainAxiom"] += 1

    def _typing_rules(self) -> Iterator[Rule]:
        """A rule for each class that a sub-property of `rdf:type` leads to."""
        for step in steps_under(self._graph).get(TYPE, ()):
            for kind in sorted({kind for _, kind in followed(self._graph, step) if is_own(kind)}):
                yield Rule(kind, (X,), (Link(step[0], (kind, X) if step[1] else (X, kind)),))

    def _ends(self, word: str, end: Variable, left_out: set[str]) -> list[Rule]:
        """The rules for domains or ranges."""
        expressions = self._expressions
        start = len(expressions.rules)
        for property, kind in self._stated(word):
            expressions.start_axiom()
            if is_own(property) and property not in left_out:
                body = (Link(property, (X, expressions.fresh())),)
                if not expressions.conclude(kind, body, end):
                    self._unused[f"{prefixed(word)} with an expression"] += 1
        return expressions.rules[start:]

    def _keys(self) -> Iterator[Key]:
        for property in self._of_type("Functional"):
            yield Key("owl:FunctionalProperty", (Link(property, (X, _Y)),), _Y, (X,))
        for property in self._of_type("InverseFunctional"):
            yield Key("owl:InverseFunctionalProperty", (Link(property, (X, _Y)),), X, (_Y,))
        expressions = self._expressions
        for kind, properties in self._stated(OWL + "hasKey"):
            expressions.start_axiom()
            try:
                values = {expressions.fresh(): property for property in expressions.items(properties)}
                links = [expressions.linked(property, X, value) for value, property in values.items()]
            except Unusable:
                links = []
            if links and (ways := expressions.bodies(kind)[0]):
                yield from (Key("owl:hasKey", (*links, *way), X, tuple(values)) for way in ways)
            else:
                self._unused["owl:hasKey"] += 1


class _Inclusion(NamedTuple):
    """One class, or for `rdf:type` one individual, is within another. The `defined` one is read by its definition."""

    word: str
    narrow: Node
    wide: Node
    defined: str = ""


def _include(expressions: Expressions, axiom: _Inclusion) -> bool:
    """Concludes what the axiom says, and says whether it is used in full."""
    expressions.start_axiom()
    bodies: list[Body]
    if axiom.word == TYPE:
        bodies, is_whole = ([(Comparison(X, "=", axiom.narrow),)], True) if is_own(axiom.narrow) else ([], False)
    else:
        bodies, is_whole = expressions.bodies(axiom.narrow, by_definition=axiom.defined == "narrow")
    for body in bodies:
        # No condition can range over all things, as `owl:Thing rdfs:subClassOf C` would need.
        is_whole &= bool(body) and expressions.conclude(axiom.wide, body, by_definition=axiom.defined == "wide")
    return is_whole or (is_iri(axiom.narrow) and not is_own(axiom.narrow) and not bodies)


class _Existentials:
    """What named classes say of values that the graph need not name: OWL 2 RL's rules scm-svf1 and scm-svf2."""

    def __init__(self, graph: Graph, inclusions: Iterable[_Inclusion]) -> None:
        expressions = Expressions(graph)
        for axiom in inclusions if OWL + "someValuesFrom" in graph.pairs else ():
            _include(expressions, axiom)
        narrower: dict[str, list[str]] = {}
        for child, parent in [*_taxonomy(expressions.rules)[0], *graph.pairs.get(RDFS + "subPropertyOf", ())]:
            narrower.setdefault(str(parent), []).append(child)
        self._below = cache(lambda name: reachable_from([name], narrower))
        self._kinds: dict[str, dict[str, set[str]]] = {}
        for kind, property, filler in expressions.existentials:
            self._kinds.setdefault(property, {}).setdefault(filler, set()).add(kind)

    def implying(self, property: str, filler: str) -> frozenset[str]:
        found: set[str] = set()
        for kinds in (self._kinds[it] for it in self._below(property) if it in self._kinds):
            fillers = kinds.keys() if filler == OWL + "Thing" else kinds.keys() & self._below(filler)
            found.update(*(kinds[it] for it in fillers))
        return frozenset(found)


def _taxonomy(rules: Iterable[Rule]) -> tuple[list[tuple[str, str]], list[Rule]]:
    """Each class with one above it, and the rules that say more than that."""
    under, others = set(), []
    for rule in rules:
        if kinds := included_kinds(rule):
            under |= {(kind, rule.name) for kind in kinds if kind != rule.name}
        else:
            others.append(rule)
    return sorted(under), others


def _sorts(graph: Graph, rules: Iterable[Rule]) -> tuple[set[str], set[str]]:
    """The properties that have some literal as a value, and those that have some thing."""
    types = {name: {type(it) for _, it in pairs} for name, pairs in graph.pairs.items() if is_own(name)}
    valued = [name for name, its in types.items() if its - {str}]
    linking = [name for name, its in types.items() if str in its]
    wider: dict[str, list[str]] = {}
    for rule in (rule for rule in rules if len(rule.head) == 2):
        value = rule.head[1]
        sources = [it.name for it in rule.body if isinstance(it, Link) and it.args[1] == value]
        if isinstance(value, Variable) and sources:
            wider.setdefault(sources[-1], []).append(rule.name)
        elif isinstance(value, int | float) or str(value).startswith(TEXT):
            valued.append(rule.name)
        else:
            linking.append(rule.name)
    return reachable_from(valued, wider), reachable_from(linking, wider)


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


def _unused(graph: Graph) -> Iterator[str]:
    lists = {one for one, _ in graph.pairs.get(RDF + "first", ())}
    for predicate, pairs in graph.pairs.items():
        if predicate == TYPE:
            yield from (prefixed(str(kind)) for _, kind in pairs if kind in _UNUSED_TYPES)
        elif predicate.startswith((RDF + "_", RDF + "value", RDFS + "member")):
            yield from (re.sub(r"\d+$", "n", prefixed(predicate)) for _ in pairs)
        elif predicate.startswith(BUILT_IN) and predicate not in _REMARKS and predicate not in _USED:
            yield from (prefixed(predicate) for one, _ in pairs if is_iri(one))
        elif lists and is_own(predicate):
            yield from ("the items of a list" for _, it in pairs if it in lists)
