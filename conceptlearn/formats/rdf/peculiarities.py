"""What a SPARQL query must allow for in a graph. A model keeps it in its vocabulary, under the W3C's names."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.formats.rdf.nodes import Graph, is_own
from conceptlearn.formats.rdf.standard import DATA_PROPERTY, NAMED_INDIVIDUAL, SAME_AS, XSD, YEAR, is_standard


class Peculiarities(NamedTuple):
    """`same_as` is the name of `owl:sameAs`, if some individual has several names.

    `mixed` are the properties with both things and literals as values. `respelled` gives the datatype of each with a
    literal that engines do not all load alike. `has_lone` says that some individual is in no fact.
    `years` are the properties with an `xsd:gYear`, which is a number to the model but not to an engine.
    """

    same_as: str | None
    mixed: frozenset[str]
    respelled: Mapping[str, str]
    has_lone: bool
    years: frozenset[str]


def noting(vocabulary: Vocabulary, mixed: Collection[str], graph: Graph) -> Vocabulary:
    """With a kind for each sort of peculiar property. Everything is still called by its IRI."""
    sorts = {DATA_PROPERTY: mixed, YEAR: graph.typed.get(YEAR, ()), **graph.respelled}
    kinds = {kind: own for kind in sorted(sorts) if (own := frozenset(filter(is_own, sorts[kind])))}
    return replace(vocabulary, children={**vocabulary.children, **kinds})


def marks(has_aliases: bool, has_lone: bool) -> set[str]:
    """The IRIs whose presence in a vocabulary records that the graph has aliases, or individuals in no fact."""
    return {iri for iri, is_so in [(SAME_AS, has_aliases), (NAMED_INDIVIDUAL, has_lone)] if is_so}


def peculiarities_of(vocabulary: Vocabulary) -> Peculiarities:
    names = {iri: name for name, iri in vocabulary.iris.items() if is_standard(iri)}
    under = {iri: frozenset(map(str, vocabulary.children.get(name, ()))) for iri, name in names.items()}
    years = under.pop(YEAR, frozenset())
    respelled = {name: iri for iri in sorted(under) if iri.startswith(XSD) for name in under[iri]}
    return Peculiarities(
        names.get(SAME_AS), under.get(DATA_PROPERTY, frozenset()), respelled, NAMED_INDIVIDUAL in names, years
    )
