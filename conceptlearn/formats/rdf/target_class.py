"""A graph's own class as the concept: its members are the examples, and it is kept out of its definition."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from itertools import repeat

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Count, is_negation, link, predicates, variables_in
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.definitions import Rule
from conceptlearn.core.description import Description
from conceptlearn.core.errors import InputError
from conceptlearn.core.example import Example
from conceptlearn.core.reachability import reachable_from
from conceptlearn.core.terms import Fact, Variable
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.formats.in_memory import start_of
from conceptlearn.formats.rdf.aliases import with_canonical_examples
from conceptlearn.formats.rdf.examples import every_individual, not_in_graph
from conceptlearn.formats.rdf.expressions import included_kinds
from conceptlearn.formats.rdf.names import local_name, with_known_names
from conceptlearn.formats.rdf.standard import is_standard
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching.coverage import cover, extensions, heads

_X = Variable("x")


def with_target_class(data: Dataset, target: str | None) -> tuple[Dataset, str | None]:
    """If the target is a class and has no examples, its members are positives and the other individuals negatives."""
    data = with_canonical_examples(data)
    background = data.background
    if background.individuals and target and local_name(target) in data.concepts:
        return data, local_name(target)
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
    data = with_known_names(data, Vocabulary(), [concept])
    labels = _membership(data, next(name for name, own in data.vocabulary.iris.items() if own == iri))
    if not any(labels):
        raise InputError(f"the class '{target}' has no members to learn from", start_of(data))
    return every_individual(data, concept, labels), concept


def with_every_individual(data: Dataset, concepts: Iterable[str]) -> Dataset:
    """A question for each individual. Where the graph has members of a class of that name, they are labels."""
    classes = _classes(data.background)
    for concept in concepts:
        named = _namesakes(data.vocabulary, concept, classes)
        members = _membership(data, named[0]) if len(named) == 1 else []
        data = every_individual(data, concept, members if any(members) else repeat(None), every_name=True)
    return data


def without_target_class(background: Background, concept: str) -> Background:
    """Without the class (or else the property) of the concept's name, and the classes under it or equal to it."""
    vocabulary = background.vocabulary
    # It has given up its short name to the concept.
    namesakes = _namesakes(
        vocabulary, concept, (name for name in vocabulary.iris if concept in name and name != concept)
    )
    if namesakes[1:]:
        namesakes = sorted({*namesakes} & {*_classes(background)}) or namesakes
    under = {kind: list(map(str, children)) for kind, children in vocabulary.children.items()}
    for rule in _axioms(background):
        under.setdefault(rule.name, []).extend(included_kinds(rule))
    out = reachable_from(namesakes, under)
    return without_names(background, out) if out else background


def ignored_names(background: Background, words: Iterable[str]) -> set[str]:
    """The classes and properties that the words mean."""
    used = {fact.link for fact in background.world} | {rule.name for rule in background.rules}
    names = sorted(used | {*_classes(background)})
    found = set()
    for word in words:
        if not (meant := {name for name in names if word in (name, background.vocabulary.iris.get(name))}):
            raise InputError(not_in_graph(word, names, background.vocabulary, "a class or property to ignore"))
        found |= meant
    return found


def without_names(background: Background, out: set[str]) -> Background:
    """Without these classes and properties. What follows from them is stated, since it holds when a model is used."""
    vocabulary, axioms = background.vocabulary, _axioms(background)
    axioms += [
        Rule(kind, (_X,), (link(str(it), _X),))
        for kind in vocabulary.children
        for it in sorted(vocabulary.children[kind] & out, key=str)
    ]
    inferences = [rule for rule in axioms if rule.name not in out and not out.isdisjoint(predicates(rule.body))]
    # A sub-property of rdf:type states a class too, as its argument.
    typing = {(by, rule.name) for rule in axioms if rule.name in out & rule.constants for by in predicates(rule.body)}
    world = [fact for fact in background.world if fact.link not in out]
    if typing:
        world = [fact for fact in world if typing.isdisjoint((fact.link, arg) for arg in fact.args)]
    index = indexed([Example("")], background) if inferences else None
    for rule in inferences:
        assert index is not None
        head, start = variables_in(*rule.head), heads(index, Description((), ()))
        found = extensions(index, start, rule.body, head, False, False)
        columns = [index.terms(found[it]) if isinstance(it, Variable) else [it] * len(found) for it in rule.head]
        world += [Fact(rule.name, args) for args in zip(*columns, strict=True)]
    rules = tuple(rule for rule in background.rules if rule.name not in out and rule not in inferences)
    children = {kind: under - out for kind, under in vocabulary.children.items() if kind not in out and under - out}
    vocabulary = replace(vocabulary, children=children, transitive=vocabulary.transitive - out)
    return replace(background, vocabulary=vocabulary, world=tuple(dict.fromkeys(world)), rules=rules)


def _axioms(background: Background) -> list[Rule]:
    """The rules that a graph's schema can give: about its own names, and without negation."""
    own = (rule for rule in background.rules if rule.name in background.vocabulary.iris and rule.body)
    return [rule for rule in own if not any(isinstance(it, Count) or is_negation(it) for it in rule.body)]


def _classes(background: Background) -> list[str]:
    names = {name for name, args in background.world if len(args) == 1}
    for kind, under in background.vocabulary.children.items():
        if not is_standard(background.vocabulary.iris.get(kind, "")):
            names.update([kind], map(str, under))
    names.update(rule.name for rule in background.rules if len(rule.head) == 1)
    return sorted(names & background.vocabulary.iris.keys())


def _namesakes(vocabulary: Vocabulary, concept: str, names: Iterable[str]) -> list[str]:
    return [name for name in names if local_name(vocabulary.iris[name]) == concept]


def _membership(data: Dataset, name: str) -> list[bool]:
    everyone = every_individual(replace(data, examples=()), name, repeat(None)).examples
    members: list[bool] = cover(
        indexed(everyone, data.background), Description((_X,), (link(name, _X),), False)
    ).tolist()
    return members
