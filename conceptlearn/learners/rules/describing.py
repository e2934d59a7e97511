"""The offers that say something of one variable: a trait, its absence, a set of values, a threshold."""

from __future__ import annotations

from collections.abc import Iterator
from math import log2

import numpy as np

from conceptlearn.core.conditions import (
    Compared,
    Comparison,
    Condition,
    Kind,
    Sign,
    Test,
    has_value,
    listed,
    substituted,
)
from conceptlearn.core.terms import IT, Variable
from conceptlearn.learners.rules.language import Language, Sort
from conceptlearn.learners.rules.parts import Addition, Offer
from conceptlearn.learners.rules.scoring import CONDITION_BITS, CONSTANT_BITS, DENIAL_BITS, MEMBER_BITS, THRESHOLD_BITS
from conceptlearn.matching.arrays import Floats, Ints, Mask, distinct, run_starts
from conceptlearn.search.traits import SUBJECT, denial

_MOST_CUTS = 12
_LONGEST_SET = 12


def described(
    language: Language, positives: int, subject: Variable, sort: Sort, nodes: Ints, examples: Ints
) -> Iterator[Offer]:
    """`nodes` are the subject's values in some rows, and `examples` those rows' examples, in order."""
    traits, starts = language.traits, run_starts(examples)
    covered, slots = examples[starts], traits.slots(nodes, examples)
    count = int(covered.searchsorted(positives))
    if traits.stated:
        words = traits.bits.take(slots, axis=0)
        words = np.bitwise_or.reduceat(words, starts) if len(starts) < len(slots) else words
        anywhere, half = traits.unpacked(np.bitwise_or.reduce(words)), len(traits.stated)
        telling = np.flatnonzero(anywhere[:half] & anywhere[half:] & language.suiting(sort))
        if len(telling):
            yield from _traits(language, subject, traits.unpacked(words), telling, covered, count)
    if language.takes_thresholds and count:
        for at, (attribute, scale) in enumerate(traits.scales if _has_amounts(language, sort) else ()):
            if attribute is not None or sort in language.measures:
                reach = np.maximum.reduceat(traits.extremes[slots, 2 * at : 2 * at + 2], starts)
                if np.isfinite(reach).any():
                    yield _thresholds(language, subject, attribute, scale, reach, covered, count)


def _has_amounts(language: Language, sort: Sort) -> bool:
    return sort in language.measures or any(role.is_attribute for role in language.roles.get(sort, ()))


def _traits(
    language: Language, subject: Variable, held: Mask, telling: Ints, covered: Ints, count: int
) -> Iterator[Offer]:
    stated = language.traits.stated
    is_constant = language.is_constant[telling]
    bits = CONDITION_BITS + 0.5 * log2(1 + len(telling)) + CONSTANT_BITS * is_constant

    def said(at: int) -> Condition:
        return substituted(stated[telling[at]], {SUBJECT: subject})

    yield Offer(held[:, telling].T, covered, bits, 1, 0, lambda at: ((said(at),), {}), opens=True)
    yield Offer(
        held[:, telling + len(stated)].T,
        covered,
        bits + DENIAL_BITS,
        1,
        0,
        lambda at: ((denial(said(at)),), {}),
        denies=True,
    )
    for group in language.choices:
        members = group[np.isin(group, telling)]
        if len(members) > 2 and count:
            yield _sets(language, subject, members, held[:, members], covered, count, float(bits.min()))


def _sets(
    language: Language, subject: Variable, members: Ints, held: Mask, covered: Ints, count: int, bits: float
) -> Offer:
    """The values in order of how well each goes with the positives, and each beginning of that list."""
    rate = count / len(covered)
    order = np.argsort(-(held[:count].sum(axis=0) + rate) / (held.sum(axis=0) + 1), kind="stable")[:-1][:_LONGEST_SET]

    def build(at: int) -> Addition:
        traits = [language.traits.stated[member] for member in members[order[: at + 2]]]
        values = [value for trait in traits for value in listed(trait)]
        if isinstance(first := traits[0], Test):
            return (has_value(subject, first.attribute, *values),), {}
        return (Kind(subject, frozenset(map(str, values))),), {}

    unions = np.logical_or.accumulate(held[:, order], axis=1)[:, 1:].T
    return Offer(unions, covered, bits + MEMBER_BITS * np.arange(1, len(order)), 1, 0, build)


def _thresholds(
    language: Language, subject: Variable, attribute: str | None, scale: int, reach: Floats, covered: Ints, count: int
) -> Offer:
    """`reach` has each example's highest amount, and its lowest with the sign changed."""
    most = _MOST_CUTS * (3 if subject == IT or subject in language.head else 1)
    cuts = [_cuts(reach[:, side], count, most) for side in (0, 1)]
    sides, bounds = np.repeat([0, 1], list(map(len, cuts))), np.concatenate(cuts)

    def build(at: int) -> Addition:
        sign: Sign = "<=" if sides[at] else ">="
        bound = language.index.symbols.term_at(scale, -bounds[at] if sides[at] else bounds[at])
        return (
            Comparison(subject, sign, bound) if attribute is None else Test(subject, attribute, Compared(sign, bound)),
        ), {}

    bits = CONDITION_BITS + THRESHOLD_BITS + 0.5 * log2(1 + len(bounds))
    return Offer(reach.T[sides] >= bounds[:, None], covered, bits, 1, 0, build)


def _cuts(reach: Floats, count: int, most: int) -> Floats:
    """Some of the positives' own amounts: spread evenly, and the one that parts the classes best."""
    mine, others = np.sort(reach[:count]), np.sort(reach[count:])
    kept, admitted = count - mine.searchsorted(mine), len(others) - others.searchsorted(mine)
    gain = kept * np.log((kept + 0.5) / (kept + admitted + 1) * len(reach) / count)
    cuts = distinct(np.append(mine[np.arange(most) * count // most], mine[gain.argmax()]))
    return cuts[np.isfinite(cuts)].astype(float)
