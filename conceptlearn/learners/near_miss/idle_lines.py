"""The `usually` lines that say nothing. Each would lengthen the definition, and turn some right `yes` into `maybe`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from math import log
from typing import assert_never

from conceptlearn.core.conditions import (
    Between,
    Comparison,
    Condition,
    Count,
    Kind,
    Link,
    Not,
    OneOf,
    Test,
    breadth,
    listed,
    variables,
)
from conceptlearn.core.definitions import Block, Line, Mark
from conceptlearn.core.description import Description
from conceptlearn.core.terms import IT, Term, Variable
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.coverage import cover
from conceptlearn.matching.index import Index
from conceptlearn.matching.properties import holders
from conceptlearn.matching.relation import WORLD
from conceptlearn.search.bounds import all_implied, bounds_of, declared_bounds
from conceptlearn.search.operators import both_ways, exhausts, implies, without_implied
from conceptlearn.search.significance import ENOUGH_TO_TELL, TOO_REGULAR, is_memorized
from conceptlearn.search.training_set import TrainingSet

_MAX_IDLE_SET_LENGTH = 4
_NEARLY_ALL = 0.9
_PLAIN_LUCK = log(1e-3)
"""Above this log p-value, one of the many kinds and values of a description's objects is likely to be shared."""
_KINDS_UNDER_A_CATCH_ALL = 3
"""A top kind or a list that takes in every object means "thing" once so many kinds occur. Two are still a finding."""
_POSITIVES_TO_LINE_UP = 3
"""With fewer, an unlinked object's own values are all that is known of it, and a later near miss may need them."""
_VALUES_IN_A_SPREAD = 3
_SHARE_IN_A_SPREAD = 3 / 4
"""Negatives spread over an interval if it holds so many different values of theirs, and this share of them all."""
_ANSWERS = {"yes", "no"}, {"true", "false"}
_FIRMNESS = {mark: -at for at, mark in enumerate(Mark)}


def is_incidental(training: TrainingSet, condition: Condition, positives: int, log_p: float) -> bool:
    """Whether a kind or test that no negative needs tells nothing about the concept.

    `log_p` is the logarithm of the chance that all the positives meet it by luck.
    """
    if not isinstance(condition, Kind | Test):
        return False
    index = training.index
    is_fitted = _is_fitted(condition)
    if positives >= ENOUGH_TO_TELL and (is_fitted or log_p > _PLAIN_LUCK):
        return True
    if is_fitted and log_p > _PLAIN_LUCK and training.positive.sum() >= ENOUGH_TO_TELL:
        return True  # an alternative's few positives, in a long lesson
    if breadth(condition) > _MAX_IDLE_SET_LENGTH or is_memorized(condition, positives):
        return True
    if isinstance(condition, Test) and (exhausts(condition, index.vocabulary) or listed(condition) in _ANSWERS):
        return True
    if isinstance(condition, Test) and is_fitted and _negatives_fill(training, condition):
        return True
    if is_fitted and (isinstance(condition, Test) or breadth(condition) >= _KINDS_UNDER_A_CATCH_ALL):
        met, things = _tally(index, condition)
        return things >= ENOUGH_TO_TELL and met >= _NEARLY_ALL * things and index.size > positives
    return isinstance(condition, Kind) and _is_catch_all(index, condition)


def is_owed_to_the_match(
    training: TrainingSet, description: Description, positives: Mask, condition: Condition, log_p: float
) -> bool:
    """Whether a test holds only because its subject was picked to fit it, from several objects that could play it.

    Any few hands of cards can be lined up so that each has a high heart in third place.
    """
    if not isinstance(condition, Test) or condition.subject == IT or log_p < TOO_REGULAR:
        return False
    reached, structure = {condition.subject}, [c for c in description.conditions if not isinstance(c, Test)]
    for _ in structure:
        reached |= {v for c in structure if not reached.isdisjoint(variables(c)) for v in variables(c)}
    part = [c for c in structure if not reached.isdisjoint(variables(c))]
    is_spare = not any(isinstance(c, Link) for c in part) and positives.sum() >= _POSITIVES_TO_LINE_UP
    if not (_is_fitted(condition) or is_spare):
        return False
    return bool(cover(training.index, description.keeping([*part, Not((condition,))]), False, positives).any())


def _is_fitted(condition: Kind | Test) -> bool:
    """Whether it is a set or an interval, which can be cut to fit any positives."""
    return breadth(condition) > 1 or (isinstance(condition, Test) and isinstance(condition.allowed, Between))


def _tally(index: Index, condition: Kind | Test) -> tuple[int, int]:
    """How many things meet the condition, of how many that have a kind or the attribute."""
    things = index.objects if isinstance(condition, Kind) else index.relation(condition.attribute, 2)
    things = things.where((things.columns[0] < index.size) == (condition.subject == IT))
    return int(holders(index, condition, possibly=True).has(things.columns[0], things.scenes).sum()), len(things)


def _negatives_fill(training: TrainingSet, test: Test) -> bool:
    """Whether it is an interval over which the negatives spread too, so that it only reports the range seen."""
    if not isinstance(test.allowed, Between):
        return False
    index = training.index
    facts = index.relation(test.attribute, 2)
    facts = facts.where((facts.scenes != WORLD) & ((facts.columns[0] < index.size) == (test.subject == IT)))
    facts = facts.where(training.negative[facts.scenes] & (facts.columns[1] != index.unknown))
    inside = facts.where(holders(index, test, possibly=False).has(facts.columns[0], facts.scenes))
    spread = min(len(set(inside.columns[1].tolist())), len(set(inside.scenes.tolist())))
    return spread >= _VALUES_IN_A_SPREAD and len(inside) >= _SHARE_IN_A_SPREAD * len(facts)


def _is_catch_all(index: Index, condition: Kind) -> bool:
    vocabulary, kind = index.vocabulary, min(condition.kinds)
    occurring = vocabulary.below(kind).intersection(index.terms(index.kinds.columns[1])) - {kind}
    if breadth(condition) > 1 or len(vocabulary.above(kind)) > 1 or len(occurring) < _KINDS_UNDER_A_CATCH_ALL:
        return False
    met, things = _tally(index, condition)
    return met == things


def without_implied_lines(block: Block, vocabulary: Vocabulary) -> Block:
    """Without each `usually` that follows from a line which is at least as firm."""
    lines = list(dict.fromkeys(block.lines))
    for line in reversed(lines.copy()):
        firm = [it.condition for it in lines if it != line and _FIRMNESS[it.mark] >= _FIRMNESS[line.mark]]
        if line.mark is not Mark.MUST and _follows(line, firm, vocabulary):
            lines.remove(line)
    return replace(block, lines=tuple(lines))


def without_restatements(conditions: Sequence[Condition], vocabulary: Vocabulary) -> list[Condition]:
    """The most specific of a block's conditions, without the wider ones that marking made of them."""
    kept = without_implied(conditions, vocabulary)
    uses = Counter[Term](variable for condition in kept for variable in variables(condition))
    tested = {(c.attribute, c.subject) for c in kept if isinstance(c, Test)}
    denied = [c.conditions[0] for c in kept if isinstance(c, Not) and len(c.conditions) == 1]

    def is_wider(condition: Condition) -> bool:
        match condition:
            case Link(name, (subject, Variable() as value)):
                return (name, subject) in tested and uses[value] == 1
            case Not((Link(name, args), Kind(local))):
                pairs = (zip(args, it.args, strict=False) for it in denied if isinstance(it, Link) and it.name == name)
                return any(all(a == b or (a == local and uses[b] == 1) for a, b in pair) for pair in pairs)
        return False

    return [condition for condition in kept if not is_wider(condition)]


def _follows(line: Line, others: Sequence[Condition], vocabulary: Vocabulary) -> bool:
    match condition := line.condition:
        case Link(name, (start, end)) if name in vocabulary.transitive:
            links = (c for c in both_ways(others, vocabulary) if isinstance(c, Link) and c.name == name)
            steps = [c.args for c in links if len(c.args) == 2]
            reached = {start}
            for _ in steps:
                reached |= {to for origin, to in steps if origin in reached}
            return any(origin in reached and to == end for origin, to in steps)
        case Link():
            return condition in both_ways(others, vocabulary)
        case Test(subject, attribute):
            tests = (c for c in others if isinstance(c, Test) and (c.subject, c.attribute) == (subject, attribute))
            known = [bound for test in tests for bound in bounds_of(test, vocabulary)]
            if all_implied(bounds_of(condition, vocabulary), [*known, *declared_bounds(attribute, vocabulary)]):
                return True
        case Kind(subject, kinds):
            allowed = _lowest(kinds, vocabulary)
            alike = (other for other in others if isinstance(other, Kind) and other.subject == subject)
            if any(_lowest(other.kinds, vocabulary) < allowed for other in alike):
                return True
        case Comparison() | Not() | Count() | OneOf():
            pass
        case _:
            assert_never(condition)
    return any(implies(other, condition, vocabulary) for other in others if variables(other) == variables(condition))


def _lowest(kinds: frozenset[str], vocabulary: Vocabulary) -> set[Term]:
    return {kind for kind in vocabulary.below_any(frozenset(kinds)) if kind not in vocabulary.children}
