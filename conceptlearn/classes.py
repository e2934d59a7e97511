"""A graph's own class as the concept: its members are the examples, and it is kept out of its definition."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from itertools import repeat

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Kind, link
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.description import Description
from conceptlearn.core.errors import InputError
from conceptlearn.core.terms import Fact, Variable
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.formats.memory import start_of
from conceptlearn.formats.rdf.examples import every_individual, not_in_graph
from conceptlearn.formats.rdf.naming import local_name, under_names
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching.coverage import cover

_X = Variable("x")


def aimed_at_class(data: Dataset, target: str | None) -> tuple[Dataset, str | None]:
    """If the target is a class and has no examples, its members are positives and the other individuals negatives."""
    background = data.background
    has_rules = any(rule.name == target for rule in background.rules) and target not in data.vocabulary.iris
    if not background.individuals or has_rules or target in data.concepts or (target is None and data.examples):
        return data, target
    if target is None:
        message = "there are no examples: give pos.txt and neg.txt, a .concept file, or a class as --target"
        raise InputError(message, start_of(data))
    classes = _classes(background)
    named = [name for name in classes if target in (name, data.vocabulary.iris[name])]
    if not (named := named or _namesakes(data.vocabulary, target, classes)) or named[1:]:
        if data.examples and not named:
            return data, target
        raise InputError(not_in_graph(target, classes, data.vocabulary, "a class of the graph"), start_of(data))
    iri = data.vocabulary.iris[named[0]]
    concept = local_name(iri)
    data = under_names(data, Vocabulary(), [concept])
    labels = _membership(data, next(name for name, own in data.vocabulary.iris.items() if own == iri))
    if not any(labels):
        raise InputError(f"the class '{target}' has no members to learn from", start_of(data))
    return every_individual(data, concept, labels), concept


def asking_of_all(data: Dataset, concepts: Iterable[str]) -> Dataset:
    """A question for each individual. Where the graph has a class of the concept's name, that gives the labels."""
    classes = _classes(data.background)
    for concept in concepts:
        named = _namesakes(data.vocabulary, concept, classes)
        data = every_individual(data, concept, _membership(data, named[0]) if len(named) == 1 else repeat(None))
    return data


def kept_out(background: Background, concept: str) -> Background:
    """Without the class or property of the concept's name, and the classes under it or equal to it.

    Their members stay members of the classes above.
    """
    vocabulary = background.vocabulary
    # It has given up its short name to the concept.
    wholes = (name for name in vocabulary.iris if concept in name and name != concept)
    if not (namesakes := _namesakes(vocabulary, concept, wholes)):
        return background
    import networkx as nx

    order: nx.DiGraph[object] = nx.DiGraph(vocabulary.taxonomy.edges)
    order.add_nodes_from(namesakes)
    for rule in background.rules:
        match rule.body:
            case [Kind(_, kinds)]:
                order.add_edges_from((rule.name, kind) for kind in kinds)
    out = {*namesakes}.union(*(map(str, nx.descendants(order, name)) for name in namesakes))
    heirs = {name: sorted(map(str, nx.ancestors(order, name) - out)) for name in out}
    heirs = {name: list(map(str, vocabulary.lowest(above))) for name, above in heirs.items()}
    world = [fact for fact in background.world if fact.link not in out]
    world += [Fact(heir, args) for name, args in background.world if name in out for heir in heirs[name]]
    rules = (replace(rule, name=name) for rule in background.rules for name in heirs.get(rule.name, [rule.name]))
    children = {kind: under - out for kind, under in vocabulary.children.items() if kind not in out and under - out}
    vocabulary = replace(vocabulary, children=children)
    return replace(background, vocabulary=vocabulary, world=tuple(dict.fromkeys(world)), rules=tuple(rules))


def _classes(background: Background) -> list[str]:
    names = {name for name, args in background.world if len(args) == 1}
    names.update(map(str, background.vocabulary.kinds), (rule.name for rule in background.rules if len(rule.head) == 1))
    return sorted(names & background.vocabulary.iris.keys())


def _namesakes(vocabulary: Vocabulary, concept: str, names: Iterable[str]) -> list[str]:
    return [name for name in names if local_name(vocabulary.iris[name]) == concept]


def _membership(data: Dataset, name: str) -> list[bool]:
    everyone = every_individual(replace(data, examples=()), name, repeat(None)).examples
    members: list[bool] = cover(
        indexed(everyone, data.background), Description((_X,), (link(name, _X),), False)
    ).tolist()
    return members
