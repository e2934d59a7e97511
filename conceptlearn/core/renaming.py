"""Renaming constants and predicates throughout a data set. The concepts keep their names."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, TypeAlias, assert_never

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import (
    Allowed,
    Among,
    Between,
    Compared,
    Comparison,
    Condition,
    Count,
    IsUnknown,
    Kind,
    Link,
    Not,
    OneOf,
    Test,
    with_inner,
)
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.definitions import Block, Line, Rival, Rule
from conceptlearn.core.quantifiers import chain
from conceptlearn.core.terms import Fact, magnitude
from conceptlearn.core.vocabulary import Vocabulary

Renaming: TypeAlias = Callable[[str], str]


def renamed(data: Dataset, new: Renaming) -> Dataset:
    """The rows of a table, decisions and weights are left as they are."""
    background = renamed_background(data.background, new)
    examples = (
        data.examples
        if data.has_rows
        else [
            replace(e, args=_terms(e.args, new), facts=_facts(e.facts, new), background=background)
            for e in data.examples
        ]
    )
    blocks = tuple(_block(block, new) for block in data.blocks)
    learned = tuple(_rule(rule, new) for rule in data.saved.learned)
    rivals = tuple(Rival(weight, _block(block, new)) for weight, block in data.saved.rivals)
    saved = replace(data.saved, blocks=blocks, learned=learned, rivals=rivals)
    return replace(data, examples=examples, background=background, saved=saved)


def renamed_background(background: Background, new: Renaming) -> Background:
    return replace(
        background,
        vocabulary=_vocabulary(background.vocabulary, new),
        world=_facts(background.world, new),
        rules=tuple(_rule(rule, new) for rule in background.rules),
        individuals=_terms(background.individuals, new),
        aliases={new(alias): new(name) for alias, name in background.aliases.items()},
    )


def names_in(data: Dataset, conditions: Iterable[Condition] = ()) -> set[str]:
    """The names that the data and the conditions use, apart from the lists of IRIs, texts and individuals."""
    found: set[str] = set()

    def noted(name: str) -> str:
        found.add(name)
        return name

    bare = replace(data.background, vocabulary=replace(data.vocabulary, iris={}, texts={}), individuals=(), aliases={})
    renamed(replace(data, background=bare), noted)
    renamed_conditions(conditions, noted)
    return found


def _vocabulary(old: Vocabulary, new: Renaming) -> Vocabulary:
    return Vocabulary(
        {new(kind): frozenset(_terms(children, new)) for kind, children in old.children.items()},
        {new(name): replace(domain, values=_terms(domain.values, new)) for name, domain in old.attributes.items()},
        frozenset(map(new, old.symmetric)),
        frozenset(map(new, old.transitive)),
        frozenset(map(new, old.operational)),
        {new(name): iri for name, iri in old.iris.items()},
        {new(name): text for name, text in old.texts.items()},
    )


def _terms(terms: Iterable[Any], new: Renaming) -> tuple[Any, ...]:
    return tuple([new(term) if isinstance(term, str) else term for term in terms])


def _facts(facts: Iterable[Fact], new: Renaming) -> tuple[Fact, ...]:
    return tuple([Fact(new(link), _terms(args, new)) for link, args in facts])


def _rule(rule: Rule, new: Renaming) -> Rule:
    return replace(rule, name=new(rule.name), head=_terms(rule.head, new), body=renamed_conditions(rule.body, new))


def _block(block: Block, new: Renaming) -> Block:
    lines = tuple(Line(mark, _condition(condition, new)) for mark, condition in block.lines)
    return replace(block, head=_terms(block.head, new), lines=lines)


def renamed_conditions(conditions: Iterable[Condition], new: Renaming) -> tuple[Condition, ...]:
    return tuple(_condition(condition, new) for condition in conditions)


def _condition(condition: Condition, new: Renaming) -> Condition:
    match condition:
        case Link(name, args):
            if (repeated := condition.repeated) is not None:
                return chain(new(repeated), *_terms(args, new))
            return Link(new(name), _terms(args, new), condition.is_attribute)
        case Kind(subject, kinds):
            return Kind(_terms([subject], new)[0], frozenset(map(new, kinds)))
        case Test(subject, attribute, allowed):
            return Test(_terms([subject], new)[0], new(attribute), _allowed(allowed, new))
        case Comparison(left, sign, right):
            left, right = _terms([left, right], new)
            return with_inner(Comparison(left, sign, right), lambda parts: renamed_conditions(parts, new))
        case Not() | Count() | OneOf():
            return with_inner(condition, lambda parts: renamed_conditions(parts, new))
        case _:
            assert_never(condition)


def _allowed(allowed: Allowed, new: Renaming) -> Allowed:
    match allowed:
        case Among(values):
            return Among(frozenset(_terms(values, new)))
        case Compared(sign, bound):
            return Compared(sign, _terms([bound], new)[0])
        case Between(low, high):
            return allowed if magnitude(low) and magnitude(high) else Between(*_terms([low, high], new))
        case IsUnknown():
            return allowed
        case _:
            assert_never(allowed)
