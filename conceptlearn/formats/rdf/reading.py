"""A graph, joined to what the files beside it say."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from operator import itemgetter

from conceptlearn.core.background import Background
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import InputError, Place, Problem
from conceptlearn.core.renaming import names_in, renamed_background
from conceptlearn.core.terms import Fact, Term
from conceptlearn.core.vocabulary import Domain, Vocabulary
from conceptlearn.formats.rdf.axioms import axioms, is_own, unused
from conceptlearn.formats.rdf.examples import check_examples, concept_for, listed_examples, resolved
from conceptlearn.formats.rdf.naming import local_name, names_for
from conceptlearn.formats.rdf.nodes import Graph, Marked, Node, Text, is_iri
from conceptlearn.formats.rdf.standard import BUILT_IN, INDIVIDUAL_TYPES, RDFS, TYPE

_Pairs = list[tuple[str, Node]]


def with_graph(data: Dataset, graph: Graph, lists: Sequence[Marked], concept: str | None) -> Dataset:
    """With no graph, as in test files that share the training data's, the names are those that the data knows."""
    listed = list(listed_examples(lists, local_name(concept) if concept else concept_for(lists)))
    if data.has_rows:
        raise InputError("a table cannot be read together with a graph", Place(data.files[0]))
    data = replace(data, examples=[*data.examples, *listed])
    if not graph.files:
        if not data.vocabulary.iris:
            raise InputError("a list of individuals needs the graph beside it", listed[0].place if listed else None)
        return resolved(data, data.vocabulary)
    own = _background(graph, data.vocabulary, data.concepts)
    data = resolved(data, own.vocabulary)
    background = own.joined(data.background)
    check_examples(data.examples, background)
    said = unused(graph)
    return replace(
        data,
        examples=[replace(example, background=background) for example in data.examples],
        background=background,
        files=(*graph.files, *data.files),
        warnings=(*data.warnings, *([Problem(said, Place(graph.files[0]), is_warning=True)] if said else [])),
    )


def _background(graph: Graph, known: Vocabulary, concepts: Collection[str]) -> Background:
    links = {predicate: pairs for predicate, pairs in sorted(graph.pairs.items()) if not predicate.startswith(BUILT_IN)}
    typed: dict[Node, list[str]] = {}
    for member, kind in graph.pairs.get(TYPE, ()):
        typed.setdefault(kind, []).append(member)
    kinds = {str(kind): members for kind, members in typed.items() if is_own(kind)}
    nodes = set[Node]().union(*kinds.values(), *map(chain.from_iterable, links.values()))
    nodes.update(*(typed.get(kind, ()) for kind in INDIVIDUAL_TYPES))
    things = {str(node) for node in nodes if is_iri(node)}

    vocabulary, rules = axioms(graph)
    schema = Background(vocabulary, rules=tuple(dict.fromkeys(rules)))
    spoken_of = names_in(Dataset(background=schema))
    texts = sorted(node.text for node in nodes if isinstance(node, Text))
    by_iri, by_text = names_for(sorted({*things, *kinds, *links, *spoken_of}), texts, known, concepts)
    terms: dict[Node, Term] = {node: node for node in nodes if not isinstance(node, Text)}
    terms.update(by_iri.items())
    terms.update((Text(text), name) for text, name in by_text.items())

    world = [Fact(by_iri[kind], (terms[member],)) for kind in sorted(kinds) for member in dict.fromkeys(kinds[kind])]
    for predicate, pairs in links.items():
        name = by_iri[predicate]
        world += [Fact(name, (terms[one], terms[other])) for one, other in dict.fromkeys(pairs)]
    schema = renamed_background(schema, by_iri.__getitem__)
    vocabulary = replace(
        schema.vocabulary,
        attributes={by_iri[predicate]: Domain() for predicate in _attributes(links)},
        iris={name: iri for iri, name in by_iri.items()},
        texts={name: text for text, name in by_text.items()},
    )
    declaring = (kind for kind in typed if str(kind).startswith(BUILT_IN))
    things.difference_update(*(typed[kind] for kind in declaring if kind not in {*INDIVIDUAL_TYPES, RDFS + "Resource"}))
    return Background(
        vocabulary, tuple(world), schema.rules, individuals=tuple(map(by_iri.__getitem__, sorted(things)))
    )


def _attributes(links: Mapping[str, _Pairs]) -> list[str]:
    return [name for name, pairs in links.items() if str not in map(type, map(itemgetter(1), pairs))]
