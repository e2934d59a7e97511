"""A relation between two values, in place of the constants that stand for it in a few examples.

"The sender's domain is not the brand's" holds of a new brand, and a list of the senders' domains does not.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice
from typing import NamedTuple

from conceptlearn.core.conditions import Comparison, Condition, Not, Sign, Test, breadth, compares, has_value, value_of
from conceptlearn.core.description import Description
from conceptlearn.core.terms import IT, UNKNOWN, Term
from conceptlearn.matching.coverage import witnesses
from conceptlearn.matching.reasons import stated
from conceptlearn.search.bounds import bounds_of, is_nominal, with_bounds
from conceptlearn.search.training_set import TrainingSet
from conceptlearn.search.variable_names import unused_variables

_MAX_PAIRS = 24
"""How many pairs of values are tried. Each costs a few matches."""
_ORDER_SIGNS: tuple[Sign, ...] = "<", ">", "<=", ">="
_POSITIVES_TO_ORDER = 3
"""With fewer, one attribute is too often less than another by chance."""


class _Slot(NamedTuple):
    """An attribute of one subject, with its `values` in the positives and the `constants` that speak of it."""

    subject: Term
    attribute: str
    values: Sequence[Term]
    constants: list[Condition]


def with_relations(training: TrainingSet, description: Description) -> Description:
    """Wherever the negatives need a list or several tests of two values, one comparison instead, if one fits."""
    positives = training.true_positives(description)
    if positives.sum() < 2 or not any(map(_test_in, description.conditions)):
        return description
    for one, other, signs in islice(_pairs(training, description), _MAX_PAIRS):
        constants = [c for c in (*one.constants, *other.constants) if c in description.conditions]
        rest = [c for c in description.conditions if c not in constants]
        simple = (description.keeping([*rest, *part]) for part in _simple_parts(training, constants))
        if not all(training.false_positives(it).any() for it in simple):
            continue
        for sign in signs:
            related = replace(description, conditions=(*rest, *_relation(description, one, sign, other)))
            if training.true_positives(related)[positives].all() and not training.false_positives(related).any():
                description = related
                break
    return description


def _test_in(condition: Condition) -> Test | None:
    match condition:
        case (Test() as test) | Not((Test() as test,)):
            return test
    return None


def _slots(training: TrainingSet, description: Description) -> Iterator[_Slot]:
    """Those whose value differs among the positives. One that never does is rightly a constant."""
    index = training.index
    rows = witnesses(index, description, True, training.positive)
    tests = [(test, c) for c in description.conditions if (test := _test_in(c))]
    for attribute in (name for name, arity in index.signatures if arity == 2 and name in index.vocabulary.attributes):
        for subject in IT, *description.variables:
            answers = stated(index, rows, has_value(subject, attribute))
            values = [value for answer in answers for value in answer if value is not UNKNOWN]
            if all(answers) and len(set(values)) > 1:
                constants = [c for test, c in tests if (test.subject, test.attribute) == (subject, attribute)]
                yield _Slot(subject, attribute, values, constants)


def _pairs(training: TrainingSet, description: Description) -> Iterator[tuple[_Slot, _Slot, list[Sign]]]:
    """The pairs of one attribute first, each with the signs that may relate it, those that say most first."""
    slots = list(_slots(training, description))
    # Between two slots that the negatives do not need, a relation has nothing to replace.
    if len(slots) < 2 or not _are_needed(training, description, slots):
        return
    needed = list(_needed(training, description, [slot for slot in slots if slot.constants]))
    pairs = [(a, b) for a, b in combinations(slots, 2) if not needed or a in needed or b in needed]
    for one, other in sorted(pairs, key=lambda pair: pair[0].attribute != pair[1].attribute):
        is_one_attribute = one.attribute == other.attribute
        can_be_equal = is_one_attribute or not _values(training, one).isdisjoint(_values(training, other))
        signs: list[Sign] = list(_ORDER_SIGNS) if _can_be_ordered(training, one, other) else []
        if signs := ["=", *signs, "!="] if can_be_equal else signs:
            yield one, other, signs


def _needed(training: TrainingSet, description: Description, slots: Sequence[_Slot]) -> Iterator[_Slot]:
    """Those that some negative needs on their own. They are few, so halving finds them in few matches."""
    if len(slots) < 2:
        yield from slots
        return
    for half in slots[: len(slots) // 2], slots[len(slots) // 2 :]:
        if _are_needed(training, description, half):
            yield from _needed(training, description, half)


def _are_needed(training: TrainingSet, description: Description, slots: Sequence[_Slot]) -> bool:
    constants = {constant for slot in slots for constant in slot.constants}
    rest = description.keeping(c for c in description.conditions if c not in constants)
    return bool(training.false_positives(rest).any())


def _values(training: TrainingSet, slot: _Slot) -> set[int]:
    return set(training.index.relation(slot.attribute, 2).values[0].tolist()) - {training.index.unknown}


def _can_be_ordered(training: TrainingSet, one: _Slot, other: _Slot) -> bool:
    """Two attributes are taken to be on one scale if their values in the positives interleave."""
    vocabulary = training.vocabulary

    def reaches(low: _Slot, high: _Slot) -> bool:
        return any(compares(a, "<=", b, vocabulary.orders) for a in set(low.values) for b in set(high.values))

    if is_nominal(one.attribute, vocabulary) or is_nominal(other.attribute, vocabulary):
        return False
    if one.attribute == other.attribute:
        return compares(one.values[0], "<=", one.values[0], vocabulary.orders)
    return len(one.values) >= _POSITIVES_TO_ORDER and reaches(one, other) and reaches(other, one)


def _simple_parts(training: TrainingSet, constants: Sequence[Condition]) -> Iterator[tuple[Condition, ...]]:
    """What is shorter to say than a comparison: nothing, one value or kind of values, or one bound."""
    yield ()
    for test in (c for c in constants if isinstance(c, Test)):
        if breadth(test) == 1:
            yield (test,)
        else:
            yield from (with_bounds(test, [bound]) for bound in bounds_of(test, training.vocabulary))


def _relation(description: Description, one: _Slot, sign: Sign, other: _Slot) -> list[Condition]:
    unused = unused_variables("value", description)
    first = next(unused)
    second = first if sign == "=" else next(unused)
    links: list[Condition] = [
        value_of(one.subject, one.attribute, first),
        value_of(other.subject, other.attribute, second),
    ]
    return links if sign == "=" else [*links, Comparison(first, sign, second)]
