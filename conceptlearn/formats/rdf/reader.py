"""A graph, joined to what the files beside it say."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Comparison, Link, substituted
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import InputError, Place, Problem
from conceptlearn.core.renaming import names_in, renamed_background, renamed_conditions
from conceptlearn.core.terms import Fact, Term, Variable
from conceptlearn.core.vocabulary import AttributeDomain, Vocabulary
from conceptlearn.formats.rdf.axioms import Ontology, schema_of
from conceptlearn.formats.rdf.equality import merged, same_by_keys
from conceptlearn.formats.rdf.examples import check_examples, concept_for, listed_examples, resolved
from conceptlearn.formats.rdf.expressions import TEXT, Key
from conceptlearn.formats.rdf.extensions import in_standard_words, steps_under
from conceptlearn.formats.rdf.names import local_name, names_for, with_years_as_known
from conceptlearn.formats.rdf.nodes import Graph, LabelledIndividuals, Node, TextLiteral, is_iri, is_own
from conceptlearn.formats.rdf.peculiarities import marks, noting
from conceptlearn.formats.rdf.standard import BUILT_IN, INDIVIDUAL_TYPES, RDFS, SAME_AS, TYPE, UNORDERED, prefixed


def with_graph(data: Dataset, graph: Graph, lists: Sequence[LabelledIndividuals], concept: str | None) -> Dataset:
    """With no graph, as in test files that share the training data's, the names are those that the data knows."""
    listed = list(listed_examples(lists, local_name(concept) if concept else concept_for(lists)))
    if data.has_rows:
        raise InputError("a table cannot be read together with a graph", Place(data.files[0]))
    data = replace(data, examples=[*data.examples, *listed])
    if not graph.files:
        if not data.vocabulary.iris:
            raise InputError("a list of individuals needs the graph beside it", listed[0].place if listed else None)
        return resolved(data, data.background)
    own, said = _entailed(in_standard_words(graph), data.vocabulary, data.concepts)
    own = with_years_as_known(Dataset(background=own), data.vocabulary).background
    data = resolved(data, own)
    background = own.joined(data.background)
    check_examples(data.examples, background)
    return replace(
        data,
        examples=[replace(example, background=background) for example in data.examples],
        background=background,
        files=(*graph.files, *data.files),
        warnings=(*data.warnings, *(Problem(it, Place(graph.files[0]), is_warning=True) for it in said)),
    )


def _entailed(stated: Graph, known: Vocabulary, concepts: Collection[str]) -> tuple[Background, list[str]]:
    """The graph with one node for each individual, and the warnings about it."""
    inferred: dict[tuple[str, str], Key] = {}
    while True:
        graph, canonical = merged(stated, inferred)
        schema = schema_of(graph)
        schema = schema._replace(rules=(*schema.rules, *_equality_rules(stated, inferred.values())))
        background, keys = _background(graph, schema, canonical, known, concepts)
        found = {(one, other): schema.keys[at] for at, one, other in same_by_keys(background, keys)}
        if found.keys() <= inferred.keys():
            break
        inferred |= found
    warnings = []
    if schema.unused:
        counts = ", ".join(f"{what} ({count:,})" for what, count in sorted(schema.unused.items()))
        warnings.append(f"these axioms are not used, or only in part: {counts}")
    for datatype in sorted(UNORDERED.intersection(graph.typed)):
        if names := ", ".join(sorted(map(local_name, filter(is_own, graph.typed[datatype])))):
            warnings.append(
                f"the {prefixed(datatype)} values of {names} are read as text, so no rule can use their order; "
                "to have it used, give them as numbers or dates"
            )
    for (one, other), key in list(inferred.items())[:1]:
        more = f" (and likewise {len(inferred) - 1:,} more)" if len(inferred) > 1 else ""
        cause = f"{key.axiom} on {local_name(next(it.name for it in key.body if isinstance(it, Link)))}"
        warnings.append(f"{cause} makes '{one}' and '{other}' one individual{more}, so their facts are pooled")
    return background, warnings


def _equality_rules(graph: Graph, keys: Iterable[Key]) -> Iterator[Rule]:
    """What made individuals the same, for the SPARQL export. With one node for each, these rules derive nothing."""
    one, other = Variable("a"), Variable("b")
    differ = Comparison(one, "!=", other)
    for property in sorted({property for property, _ in steps_under(graph).get(SAME_AS, ())}):
        yield Rule(SAME_AS, (one, other), (Link(property, (one, other)), differ))
    for key in dict.fromkeys(keys):
        both = (substituted(condition, {key.member: it}) for it in (one, other) for condition in key.body)
        yield Rule(SAME_AS, (one, other), (*dict.fromkeys(both), differ))


def _background(
    graph: Graph, schema: Ontology, canonical: Mapping[str, str], known: Vocabulary, concepts: Collection[str]
) -> tuple[Background, list[Key]]:
    """The facts and the schema under their names, and likewise the keys."""
    links = {predicate: pairs for predicate, pairs in sorted(graph.pairs.items()) if not predicate.startswith(BUILT_IN)}
    typed = graph.subjects(TYPE)
    kinds = {str(kind): members for kind, members in typed.items() if is_own(kind)}
    nodes = set[Node]().union(*kinds.values(), *map(chain.from_iterable, links.values()))
    constants = {it for rule in schema.rules for it in rule.constants if isinstance(it, str)}
    declared = chain(*(typed.get(kind, ()) for kind in INDIVIDUAL_TYPES), canonical.values(), constants)
    lone = {node for node in declared if node not in nodes and is_iri(node) and not node.startswith(TEXT)}
    things = {str(node) for node in nodes if is_iri(node)} | lone
    aliases = {alias: holder for alias, holder in canonical.items() if is_iri(alias)}

    axioms = Background(noting(schema.vocabulary, schema.valued & schema.linking, graph), rules=schema.rules)
    spoken_of = names_in(Dataset(background=axioms), (condition for key in schema.keys for condition in key.body))
    nodes.update(TextLiteral(name.removeprefix(TEXT)) for name in spoken_of if name.startswith(TEXT))
    spoken_of = {name for name in spoken_of if not name.startswith(TEXT)} | marks(bool(canonical), bool(lone))
    texts = sorted(node.text for node in nodes if isinstance(node, TextLiteral))
    iris = sorted({*things, *aliases, *kinds, *links, *spoken_of})
    by_iri, by_text = names_for(iris, texts, known, concepts, aliases)
    terms: dict[Node, Term] = {node: node for node in nodes if not isinstance(node, TextLiteral)}
    terms.update(by_iri.items())
    terms.update((TextLiteral(text), name) for text, name in by_text.items())

    world = [Fact(by_iri[kind], (terms[member],)) for kind in sorted(kinds) for member in dict.fromkeys(kinds[kind])]
    for predicate, pairs in links.items():
        name = by_iri[predicate]
        world += [Fact(name, (terms[one], terms[other])) for one, other in dict.fromkeys(pairs)]

    def named(word: str) -> str:
        return by_text[word.removeprefix(TEXT)] if word.startswith(TEXT) else by_iri[word]

    axioms = renamed_background(axioms, named)
    vocabulary = replace(
        axioms.vocabulary,
        attributes={by_iri[it]: AttributeDomain() for it in sorted(schema.valued - schema.linking)},
        iris={name: iri for iri, name in by_iri.items()},
        texts={name: text for text, name in by_text.items()},
    )
    declaring = (kind for kind in typed if str(kind).startswith(BUILT_IN))
    things.difference_update(*(typed[kind] for kind in declaring if kind not in {*INDIVIDUAL_TYPES, RDFS + "Resource"}))
    background = Background(
        vocabulary,
        tuple(world),
        axioms.rules,
        individuals=tuple(map(by_iri.__getitem__, sorted(things))),
        aliases={by_iri[alias]: by_iri[holder] for alias, holder in sorted(aliases.items())},
    )
    return background, [key._replace(body=renamed_conditions(key.body, named)) for key in schema.keys]
