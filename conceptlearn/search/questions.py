"""Membership queries (Angluin 1988) that are near misses: a positive with one condition of a description broken."""

from collections.abc import Iterator
from dataclasses import replace
from math import isfinite
from typing import assert_never

import numpy as np

from conceptlearn.core.conditions import (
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
    substituted,
)
from conceptlearn.core.description import Description
from conceptlearn.core.example import Example
from conceptlearn.core.terms import IT, UNKNOWN, Fact, Term, number, sort_key
from conceptlearn.matching.coverage import witnesses
from conceptlearn.matching.properties import allows
from conceptlearn.search.training_set import TrainingSet, holds_own_name

_MAX_TRIED = 3


def near_misses(training: TrainingSet, description: Description, condition: Condition) -> Iterator[Example]:
    """The plainest positive with one fact changed, in a few ways. It may still match by other objects."""
    matches = witnesses(training.index, description, among=training.positive).take(slice(1))
    for at, binding in zip(matches.goals.tolist(), matches.spelled(training.index), strict=True):
        example, names = training.examples[at], training.forms[at].names
        ground = substituted(condition, {variable: names.get(term, term) for variable, term in binding.items()})
        kept = tuple(fact for fact in example.facts if not _is_fact_of(training, fact, ground))
        if len(kept) < len(example.facts):
            for instead in _replacements(training, ground):
                yield replace(example, label=None, own_name=None, place=None, facts=(*kept, *instead))


def _is_fact_of(training: TrainingSet, fact: Fact, condition: Condition) -> bool:
    match condition:
        case Link(name, args):
            turned = name in training.vocabulary.symmetric and fact.args == args[::-1]
            return fact.link == name and (fact.args == args or turned)
        case Kind(subject, kinds):
            return fact.args == (subject,) and not kinds.isdisjoint(training.vocabulary.above(fact.link))
        case Test(subject, attribute):
            return fact.link == attribute and len(fact.args) == 2 and fact.args[0] == subject
        case Comparison() | Not() | Count() | OneOf():
            return False
        case _:
            assert_never(condition)


def _replacements(training: TrainingSet, condition: Condition) -> Iterator[tuple[Fact, ...]]:
    """Other kinds or values, the nearest first; and last, nothing at all."""
    if isinstance(condition, Kind):
        stated = {name for name, arity in training.index.signatures if arity == 1}
        others = _relatives(training, set(condition.kinds), set(stated))
        outside = (str(kind) for kind in others if condition.kinds.isdisjoint(training.vocabulary.above(kind)))
        yield from [(Fact(kind, (condition.subject,)),) for kind in outside][:_MAX_TRIED]
    elif isinstance(condition, Test):
        values = _failing(training, condition)[:_MAX_TRIED]
        yield from ((Fact(condition.attribute, (condition.subject, value)),) for value in values)
    yield ()


def _relatives(training: TrainingSet, allowed: set[Term], seen: set[Term]) -> list[Term]:
    """The lowest kinds and the `seen` ones, those that share most ancestors with the allowed first."""
    vocabulary = training.vocabulary
    ancestors = set().union(*map(vocabulary.above, allowed))
    family = {term for kind in ancestors for term in vocabulary.below(kind) if term not in vocabulary.children}
    return sorted(family | seen, key=lambda term: (-len(ancestors & vocabulary.above(term)), sort_key(term)))


def _failing(training: TrainingSet, test: Test) -> list[Term]:
    index, domain = training.index, training.vocabulary.attributes[test.attribute]
    seen = {term for term in index.terms(index.relation(test.attribute, 2).values[0]) if not holds_own_name(term)}
    match test.allowed:
        case Between(low, high):
            ends = [low, high]
        case Compared(_, bound):
            ends = [bound]
        case Among(allowed):
            ends = list(allowed)
        case IsUnknown():
            ends = []
        case _:
            assert_never(test.allowed)
    numbers = [end for end in ends if isinstance(end, int | float)]
    values = _relatives(training, set(ends), (seen | set(domain.values)) - {UNKNOWN, IT})
    if numbers and domain.type != "values":
        step = max(1, (max(numbers) - min(numbers)) // 2)
        beyond = [number(round(end, 12)) for end in (max(numbers) + step, min(numbers) - step) if isfinite(end)]
        values = [*(end for end in beyond if domain.type != "range" or domain.low <= end <= domain.high), *values]
    values = [value for value in values if domain.type != "values" or value in domain.values]
    passing = allows(index, test.allowed, index.symbols.intern_all(values), possibly=True)
    return [values[at] for at in np.flatnonzero(~passing).tolist()]
