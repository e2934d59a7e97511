"""Individuals that have several names. One name holds all the facts, and the others are its aliases."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Link, predicates
from conceptlearn.core.description import Description
from conceptlearn.core.example import Example
from conceptlearn.core.reachability import reachable_from
from conceptlearn.core.terms import Term
from conceptlearn.formats.rdf.expressions import Key
from conceptlearn.formats.rdf.nodes import Graph, Node, is_iri, is_own
from conceptlearn.formats.rdf.standard import BUILT_IN, OWL, RDF, RDFS, SAME_AS, TYPE
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching.coverage import extensions, heads

_OF_CLASSES = [RDFS + "subClassOf", OWL + "equivalentClass"]
_OF_PROPERTIES = [RDFS + "subPropertyOf", OWL + "equivalentProperty", OWL + "inverseOf"]
_WITH_INDIVIDUALS = (TYPE, OWL + "hasValue", RDF + "first")


class _UnionFind:
    """Union-find, with path halving."""

    def __init__(self) -> None:
        self._parents: dict[Term, Term] = {}

    def find(self, term: Term) -> Term:
        parents = self._parents
        while (parent := parents.get(term, term)) != term:
            parents[term] = parents.get(parent, parent)
            term = parents[term]
        return term

    def join(self, one: Term, other: Term) -> bool:
        """Says whether they were apart."""
        one, other = self.find(one), self.find(other)
        self._parents.setdefault(one, one)
        self._parents[other] = one
        return one != other

    def groups(self) -> list[list[str]]:
        found: dict[Term, list[str]] = {}
        for term in list(self._parents):
            found.setdefault(self.find(term), []).append(str(term))
        return [group for group in found.values() if len(group) > 1]


def merged(graph: Graph, inferred: Iterable[tuple[str, str]]) -> tuple[Graph, dict[str, str]]:
    """The graph with one node for each individual, and a map from its other nodes to that canonical one.

    Classes or properties that are the same become equivalent, and keep their names.
    """
    partition = _UnionFind()
    for one, other in [*graph.pairs.get(SAME_AS, ()), *inferred]:
        if isinstance(other, str) and not one.startswith(BUILT_IN) and not other.startswith(BUILT_IN):
            partition.join(one, other)
    if not (groups := partition.groups()):
        return graph, {}
    pairs = dict(graph.pairs)
    classes, properties = _classes_and_properties(graph)
    described = {one for name, its in pairs.items() if name == TYPE or is_own(name) for one, _ in its}
    mentioned = {other for name, its in pairs.items() if is_own(name) for _, other in its}
    canonical: dict[str, str] = {}
    for group in groups:
        first, *others = sorted(group, key=lambda it: (not is_iri(it), it not in described, it not in mentioned, it))
        words = [word for word, its in [("Class", classes), ("Property", properties)] if not its.isdisjoint(group)]
        for word in (f"{OWL}equivalent{word}" for word in words):
            pairs[word] = [*pairs.get(word, ()), *((first, other) for other in others)]
        if not words:
            canonical |= dict.fromkeys(others, first)
    new: Mapping[Node, str] = canonical  # type: ignore[assignment]
    for name in [name for name in pairs if name in _WITH_INDIVIDUALS or not name.startswith(BUILT_IN)]:
        pairs[name] = [(new.get(one, one), new.get(other, other)) for one, other in pairs[name]]
    return replace(graph, pairs=pairs), canonical


def _classes_and_properties(graph: Graph) -> tuple[set[Node], set[Node]]:
    def ends(words: Iterable[str], *places: int) -> set[Node]:
        return {pair[place] for word in words for pair in graph.pairs.get(word, ()) for place in places}

    signatures = [RDFS + "domain", RDFS + "range"]
    classes = ends(_OF_CLASSES, 0, 1) | ends([TYPE, *signatures], 1)
    return classes, {*graph.pairs, *ends(_OF_PROPERTIES, 0, 1), *ends(signatures, 0)}


def same_by_keys(background: Background, keys: Sequence[Key]) -> Iterator[tuple[int, str, str]]:
    """Pairs of nodes that are one individual, each after the place of the key that shows it."""
    useful = {at: key for at, key in enumerate(keys) if not _is_about_literals(key, background)}
    if not useful:
        return
    index = indexed([Example("")], _part_for(background, useful.values()))
    start, texts = heads(index, Description((), ())), background.vocabulary.texts
    tables = []
    for key in useful.values():
        columns = [key.member, *key.values]
        found = extensions(index, start, key.body, columns, False, False)
        rows = zip(*(index.terms(found[column]) for column in columns), strict=True)
        tables.append(sorted((row for row in rows if isinstance(row[0], str) and row[0] not in texts), key=str))
    # Things that become one may give others the same key: congruence closure.
    partition, is_growing = _UnionFind(), True
    while is_growing:
        is_growing = False
        for at, table in zip(useful, tables, strict=True):
            owners: dict[tuple[Term, ...], Term] = {}
            for member, *values in table:
                owner = owners.setdefault(tuple(map(partition.find, values)), member)
                if owner != member and partition.join(owner, member):
                    is_growing = True
                    one, other = (background.vocabulary.iris.get(str(it), str(it)) for it in (owner, member))
                    yield at, one, other


def _is_about_literals(key: Key, background: Background) -> bool:
    attributes = background.vocabulary.attributes
    return any(isinstance(it, Link) and it.name in attributes and it.args[1] == key.member for it in key.body)


def _part_for(background: Background, keys: Iterable[Key]) -> Background:
    """Only the facts that the keys rest on, since a large graph takes seconds to index."""
    uses: dict[Term, list[Term]] = {kind: list(under) for kind, under in background.vocabulary.children.items()}
    for rule in background.rules:
        uses.setdefault(rule.name, []).extend(predicates(rule.body))
    needed = reachable_from((name for key in keys for name in predicates(key.body)), uses)
    return replace(background, world=tuple(fact for fact in background.world if fact.link in needed))
