"""Membership queries (Angluin 1988) that are near misses: a positive with one condition of a description broken."""

from collections.abc import Iterable, Iterator, Sequence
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
from conceptlearn.core.terms import IT, UNKNOWN, Fact, Number, Term, number, sort_key
from conceptlearn.matching.coverage import witnesses
from conceptlearn.matching.properties import allows
from conceptlearn.search.training_set import TrainingSet, holds_own_name
from conceptlearn.search.variations import decimal_places

_MAX_TRIED = 3
_FINE = 1 / 24
"""A bound that is known to within this share of the attribute's range is not asked about again."""


def near_misses(
    training: TrainingSet, description: Description, condition: Condition, first: Sequence[Fact] = ()
) -> Iterator[Example]:
    """The plainest positive with one fact changed, in a few ways. It may still match by other objects.

    The facts of the lesson's `first` positive set the scale of new numbers, which would otherwise grow with every yes.
    """
    matches = witnesses(training.index, description, among=training.positive).take(slice(1))
    for at, binding in zip(matches.goals.tolist(), matches.spelled(training.index), strict=True):
        example, names = training.examples[at], training.forms[at].names
        ground = substituted(condition, {variable: names.get(term, term) for variable, term in binding.items()})
        kept = tuple(fact for fact in example.facts if not _is_fact_of(training, fact, ground))
        if len(kept) < len(example.facts):
            for instead in _replacements(training, ground, first):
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


def _replacements(training: TrainingSet, condition: Condition, first: Sequence[Fact]) -> Iterator[tuple[Fact, ...]]:
    """Other kinds or values, the nearest first; and last, nothing at all."""
    if isinstance(condition, Kind):
        stated = {name for name, arity in training.index.signatures if arity == 1}
        others = _relatives(training, set(condition.kinds), set(stated))
        outside = (str(kind) for kind in others if condition.kinds.isdisjoint(training.vocabulary.above(kind)))
        yield from [(Fact(kind, (condition.subject,)),) for kind in outside][:_MAX_TRIED]
    elif isinstance(condition, Test):
        values = _failing(training, condition, first)
        yield from ((Fact(condition.attribute, (condition.subject, value)),) for value in values)
    yield ()


def _relatives(training: TrainingSet, allowed: set[Term], seen: set[Term]) -> list[Term]:
    """The lowest kinds and the `seen` ones, those that share most ancestors with the allowed first."""
    vocabulary = training.vocabulary
    ancestors = set().union(*map(vocabulary.above, allowed))
    family = {term for kind in ancestors for term in vocabulary.below(kind) if term not in vocabulary.children}
    return sorted(family | seen, key=lambda term: (-len(ancestors & vocabulary.above(term)), sort_key(term)))


def _failing(training: TrainingSet, test: Test, first: Sequence[Fact]) -> list[Term]:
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
    if domain.type != "values" and (numbers := [end for end in _numbers(ends) if isfinite(end)]):
        scale = _numbers(args[-1] for name, args in first if name == test.attribute) or numbers
        beyond = [it for side in (1, -1) for it in _beyond(numbers, _numbers(seen), scale, side)]
        if domain.type == "range":
            beyond = [number(min(max(it, domain.low), domain.high)) for it in beyond]
        return _outside(training, test, beyond)
    values = _relatives(training, set(ends), (seen | set(domain.values)) - {UNKNOWN, IT})
    values = [value for value in values if domain.type != "values" or value in domain.values]
    return _outside(training, test, values)[:_MAX_TRIED]


def _beyond(ends: Sequence[Number], seen: Sequence[Number], scale: Sequence[Number], side: int) -> list[Number]:
    """Numbers past the upper end if `side` is 1, and past the lower if it is -1.

    They are the nearest that the lesson has there and the one halfway to it, so that the answers bisect the gap.
    Where it has none, one number is tried, about twice or half that of the `scale`.
    """
    end, places = side * max(side * it for it in ends), decimal_places(*ends, *seen)
    if further := [side * it for it in seen if side * it > side * end]:
        nearest = side * min(further)
        is_wide = abs(nearest - end) > _FINE * (max(seen) - min(seen))
        return [nearest, number(round((end + nearest) / 2, places))] if is_wide else [nearest]
    start = side * max(side * it for it in scale)
    far = number(round(start * 2 if side * start > 0 else start / 2, places)) if start else side
    return [far] if side * far > side * end and (far >= 0 or min(seen, default=0) < 0) else []


def _numbers(terms: Iterable[Term]) -> list[Number]:
    return [term for term in terms if isinstance(term, int | float)]


def _outside(training: TrainingSet, test: Test, values: Sequence[Term]) -> list[Term]:
    index = training.index
    passing = allows(index, test.allowed, index.symbols.intern_all(values), possibly=True)
    return [values[at] for at in np.flatnonzero(~passing).tolist()]
