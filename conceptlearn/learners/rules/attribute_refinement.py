"""The refinements that say something of one variable: a trait, its absence, a set of values, a threshold."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import compress
from math import log2

import numpy as np

from conceptlearn.core.conditions import (
    Compared,
    Comparison,
    Condition,
    Kind,
    OneOf,
    Sign,
    Test,
    has_value,
    listed,
    substituted,
)
from conceptlearn.core.terms import IT, Variable
from conceptlearn.learners.rules.components import Addition, Bitset, Refinements
from conceptlearn.learners.rules.constants import nameable
from conceptlearn.learners.rules.expansion import Expansion
from conceptlearn.learners.rules.language_bias import LanguageBias, Sort
from conceptlearn.learners.rules.mdl import CONDITION_BITS, CONSTANT_BITS, MEMBER_BITS, NEGATION_BITS, THRESHOLD_BITS
from conceptlearn.matching.arrays import Floats, Ints, Mask, distinct, run_starts
from conceptlearn.search.thresholds import count_at_least, quantiles
from conceptlearn.search.traits import SUBJECT, denial

_MAX_CUTS = 12
_WORDS_AT_ONCE = 2**22


def tests(expansion: Expansion) -> Iterator[Refinements]:
    """On each of the component's own variables."""
    language, examples = expansion.language, expansion.table.goals
    for variable in expansion.own:
        sort, nodes, is_amount = (
            expansion.component.sorts[variable],
            expansion.nodes[variable],
            expansion.is_amount(variable),
        )
        yield from described(language, expansion.positives, variable, sort, nodes, examples, is_amount)


def described(
    language: LanguageBias, positives: int, subject: Variable, sort: Sort, nodes: Ints, examples: Ints, is_amount: bool
) -> Iterator[Refinements]:
    """`nodes` are the subject's values in some rows, and `examples` those rows' examples, in order."""
    traits, starts = language.traits, run_starts(examples)
    covered, slots = examples[starts], traits.slots(nodes, examples)
    count = int(covered.searchsorted(positives))
    if traits.stated:
        words = _by_example(traits.bits, slots, starts)
        varying = np.flatnonzero(language.varying(words, sort))
        if len(varying):
            yield from _traits(language, subject, traits.unpacked(words), varying, covered, count)
    yield from rare_constants(language, positives, subject, sort, nodes, examples)
    if language.takes_thresholds and count:
        for at, (attribute, scale) in enumerate(traits.scales if _has_amounts(language, sort) else ()):
            if attribute is not None or is_amount:
                reach = np.maximum.reduceat(traits.extremes[slots, 2 * at : 2 * at + 2], starts)
                if np.isfinite(reach).any():
                    yield _thresholds(language, subject, attribute, scale, reach, covered, count)


def _by_example(bits: Bitset, slots: Ints, starts: Ints) -> Bitset:
    """The traits that some row of each example has. A long table is taken a word at a time, to bound the memory."""
    if len(starts) == len(slots):
        return bits.take(slots, axis=0)
    if len(slots) * bits.shape[1] <= _WORDS_AT_ONCE:
        return np.bitwise_or.reduceat(bits.take(slots, axis=0), starts)
    return np.column_stack([np.bitwise_or.reduceat(word.take(slots), starts) for word in bits.T])


def rare_constants(
    language: LanguageBias, positives: int, subject: Variable, sort: Sort, nodes: Ints, examples: Ints
) -> Iterator[Refinements]:
    """Of the constants that are too many to be traits, those that most favour the positives."""
    if (is_rare := language.rare(sort)) is None:
        return
    rows = np.flatnonzero(is_rare.take(nodes, mode="clip"))
    pairs = distinct(nodes[rows] << 32 | examples[rows])
    values, owners = pairs >> 32, pairs & 0xFFFFFFFF
    starts = run_starts(values)
    if len(starts) == len(pairs):
        return
    totals, true_positives = np.diff(starts, append=len(pairs)), np.add.reduceat(owners < positives, starts, dtype=int)
    covered = examples[run_starts(examples)]
    count = int(covered.searchsorted(positives))
    rate = (count + 0.5) / (len(covered) + 1)
    gains = true_positives * np.log2((true_positives + 0.5) / (totals + 1) / rate)
    # Among many constants some favour the positives by luck, so the choice is charged in full.
    bits = CONDITION_BITS + CONSTANT_BITS + log2(len(starts))
    best = np.argsort(-gains, kind="stable")
    best = best[(true_positives[best] > 1) & (gains[best] > log2(len(starts)) / 2)]
    if len(best) > (limit := language.effort.rare_constants):
        language.widths.add(f"{limit:,} rare constants")
        best = best[:limit]
    held = np.zeros((len(best), len(covered)), bool)
    for line, start, total in zip(held, starts[best], totals[best], strict=True):
        line[covered.searchsorted(owners[start : start + total])] = True
    terms = language.index.terms(values[starts[best]])
    is_kept = np.array([bool(nameable([term])) for term in terms], bool)
    is_kept &= ~language.identities.are_private(held.T[:count], covered[:count])
    kept = list(compress(terms, is_kept))
    yield Refinements(held[is_kept], covered, bits, 1, 0, lambda at: ((Comparison(subject, "=", kept[at]),), {}))


def _has_amounts(language: LanguageBias, sort: Sort) -> bool:
    return sort in language.measures or any(role.is_attribute for role in language.roles.get(sort, ()))


def _traits(
    language: LanguageBias, subject: Variable, held: Mask, varying: Ints, covered: Ints, count: int
) -> Iterator[Refinements]:
    stated = language.traits.stated
    negatable = _without_names(language, varying, held, covered)
    affirmable = negatable
    if language.identities.are_repeated:
        affirmable = _without_names(language, negatable, held[:count], covered[:count])
    least = CONDITION_BITS + 0.5 * log2(1 + len(negatable))

    def said(trait: int) -> Condition:
        return substituted(stated[trait], {SUBJECT: subject})

    bits = least + CONSTANT_BITS * language.is_constant[affirmable]
    yield Refinements(held[:, affirmable].T, covered, bits, 1, 0, lambda at: ((said(affirmable[at]),), {}), opens=True)
    yield Refinements(
        held[:, negatable + len(stated)].T,
        covered,
        least + CONSTANT_BITS * language.is_constant[negatable] + NEGATION_BITS,
        1,
        0,
        lambda at: ((denial(said(negatable[at])),), {}),
        negates=True,
    )
    is_varying = np.zeros(len(stated), bool)
    is_varying[affirmable] = True
    for group in language.choices:
        members = group[is_varying[group]]
        # What one example alone has is its id in disguise. Of an attribute's values, only categories are left by now.
        if not isinstance(stated[group[0]], Test):
            members = members[held[:, members].sum(axis=0) > 1]
        if len(members) > 2 and count:
            cost = least + CONSTANT_BITS * language.is_constant[members[0]]
            yield _sets(language, subject, members, held[:, members], covered, count, float(cost))


def _without_names(language: LanguageBias, traits: Ints, held: Mask, examples: Ints) -> Ints:
    """Without the constants and values that just one of these examples has."""
    names = np.flatnonzero(language.may_be_a_name[traits])
    if not len(names):
        return traits
    return np.delete(traits, names[language.identities.are_private(held[:, traits[names]], examples)])


def _is_listed(language: LanguageBias, trait: int) -> bool:
    """An attribute or a scene's kinds give a short list to choose from. Other members are conditions of their own."""
    said = language.traits.stated[trait]
    return isinstance(said, Test) or (isinstance(said, Kind) and language.index.has_scene_facts)


def _sets(
    language: LanguageBias, subject: Variable, members: Ints, held: Mask, covered: Ints, count: int, bits: float
) -> Refinements:
    """The values in order of how well each goes with the positives, and each beginning of that list."""
    rate = count / len(covered)
    order = np.argsort(-(held[:count].sum(axis=0) + rate) / (held.sum(axis=0) + 1), kind="stable")[:-1]
    if len(order) > (limit := language.effort.set_members):
        if held[:count, order[limit:]].any():
            language.widths.add(f"{limit:,} members of a set")
        order = order[:limit]

    def build(at: int) -> Addition:
        traits = [language.traits.stated[member] for member in members[order[: at + 2]]]
        if isinstance(traits[0], Comparison):
            return (OneOf(tuple((substituted(trait, {SUBJECT: subject}),) for trait in sorted(traits, key=str))),), {}
        values = [value for trait in traits for value in listed(trait)]
        if isinstance(first := traits[0], Test):
            return (has_value(subject, first.attribute, *values),), {}
        return (Kind(subject, frozenset(map(str, values))),), {}

    unions = np.logical_or.accumulate(held[:, order], axis=1)[:, 1:].T
    member_bits = MEMBER_BITS if _is_listed(language, members[0]) else bits
    return Refinements(unions, covered, bits + member_bits * np.arange(1, len(order)), 1, 0, build)


def _thresholds(
    language: LanguageBias,
    subject: Variable,
    attribute: str | None,
    scale: int,
    reach: Floats,
    covered: Ints,
    count: int,
) -> Refinements:
    """`reach` has each example's highest amount, and its lowest with the sign changed."""
    limit = _MAX_CUTS * (3 if subject == IT or subject in language.head else 1)
    cuts = [_cuts(reach[:, side], count, limit) for side in (0, 1)]
    sides, bounds = np.repeat([0, 1], list(map(len, cuts))), np.concatenate(cuts)

    def build(at: int) -> Addition:
        sign: Sign = "<=" if sides[at] else ">="
        bound = language.index.symbols.term_at(scale, -bounds[at] if sides[at] else bounds[at])
        return (
            Comparison(subject, sign, bound) if attribute is None else Test(subject, attribute, Compared(sign, bound)),
        ), {}

    bits = CONDITION_BITS + THRESHOLD_BITS + 0.5 * log2(1 + len(bounds))
    return Refinements(reach.T[sides] >= bounds[:, None], covered, bits, 1, 0, build)


def _cuts(reach: Floats, count: int, limit: int) -> Floats:
    """Some of the positives' own amounts: spread evenly, and the one that separates the classes best."""
    mine = np.sort(reach[:count])
    kept, false_positives = count_at_least(mine, mine), count_at_least(reach[count:], mine)
    gain = kept * np.log((kept + 0.5) / (kept + false_positives + 1) * len(reach) / count)
    cuts = distinct(np.append(quantiles(mine, limit), mine[gain.argmax()]))
    return cuts[np.isfinite(cuts)].astype(float)
