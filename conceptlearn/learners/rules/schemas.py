"""Program schemas: recursive programs of a common shape, which need no positive to follow from another one.

One is the transitive closure of a link, which may have further arguments, such as a weight or a status. A variant of a
closure is tried only if the plainer one erred in the way that it can mend. The other is a base case with one step.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations, islice, product
from typing import NamedTuple

import numpy as np

from conceptlearn.core.conditions import Comparison, Condition, Link, Sign, link, substituted
from conceptlearn.core.definitions import Rule
from conceptlearn.core.terms import Number, Variable
from conceptlearn.learners.rules.language_bias import LanguageBias, Role
from conceptlearn.learners.rules.program_score import ProgramScorer
from conceptlearn.learners.rules.search import SearchSpace
from conceptlearn.matching.coverage import cover
from conceptlearn.search.thresholds import rule_bound

MAX_CONSTANTS = 8
"""The values of one further argument that are tried as a constant, the commonest first."""

_FEW_MISSED = 0.2
"""A closure is narrowed only if it misses at most this share of the positives."""

_MAX_STEPS, _MAX_FOLDED = 24, 3
"""The steps that are tried after a base case, and the best of the programs that are then run."""

_X, _Y, _Z = map(Variable, "xyz")

_Step = tuple[Condition, ...]
"""Conditions that lead from `_X` to `_Y`."""


class _Fit(NamedTuple):
    true_positives: int
    missed: int
    false_positives: int


def closures(cost: ProgramScorer, language: LanguageBias) -> Iterator[list[Rule]]:
    """Of each link, in one direction or in both, and of either of two links."""
    sorts, name = tuple(language.head_sorts.values()), language.concept
    if len(sorts) != 2 or sorts[0] != sorts[1]:
        return
    for role in language.roles.get(sorts[0], ()):
        for end in range(role.position + 1, len(role.sorts)):
            if role.name not in ("", name) and role.sorts[end] == sorts[0]:
                yield from (rules for rules in _closures_of(cost, role, end) if _is_within_bias(language, rules))
    links = _links_within(language, language.head[0])
    chained = Rule(name, (_X, _Z), (Link(name, (_X, _Y)), Link(name, (_Y, _Z))))
    for pair in combinations(links if len(links) <= 3 else [], 2):
        yield [*(Rule(name, (_X, _Y), (Link(one, (_X, _Y)),)) for one in pair), chained]


def _closures_of(cost: ProgramScorer, role: Role, end: int) -> Iterator[list[Rule]]:
    further = {at: Variable(f"v{at}") for at in range(len(role.sorts)) if at not in (role.position, end)}
    ways: list[list[_Step]] = []
    for start, stop in (_X, _Y), (_Y, _X):
        args = further | {role.position: start, end: stop}
        ways.append([(Link(role.name, tuple(args[at] for at in sorted(args))),)])
    if _may_go_both_ways([_fit(cost, steps) for steps in ways], can_narrow=bool(further)):
        ways.append([*ways[0], *ways[1]])
    for steps in ways:
        yield _program(cost, steps)
        fit = _fit(cost, steps)
        if fit and fit.false_positives and fit.missed <= _FEW_MISSED * (fit.true_positives + fit.missed):
            for at, variable in further.items():
                tests = _tests(cost, steps, role, at, variable)
                yield from (_program(cost, _narrowed(steps, test)) for test in tests)


def _may_go_both_ways(fits: list[_Fit | None], can_narrow: bool) -> bool:
    """The closure in both directions covers all that the two directed ones do, and may be far larger."""
    known = [fit for fit in fits if fit]
    is_promising = not known or any(fit.true_positives for fit in known)
    return is_promising and all(
        fit.missed and (can_narrow or fit.true_positives >= fit.false_positives) for fit in known
    )


def _tests(cost: ProgramScorer, steps: list[_Step], role: Role, at: int, variable: Variable) -> Iterator[Comparison]:
    """What a further argument may have to be: a common value, anything but one of a few, or within a bound."""
    language = cost.language
    nodes, counts = np.unique(role.relation.columns[at], return_counts=True)
    values = cost.index.terms(nodes[np.argsort(-counts, kind="stable")])
    numbers = sorted(value for value in values if isinstance(value, int | float))
    if len(numbers) > 2 and language.takes_thresholds and role.sorts[at] in language.measures:
        for sign in "<=", ">=":
            yield from _bound(cost, steps, variable, sign, numbers)
    allowed = {trait.right for trait in language.traits.stated if isinstance(trait, Comparison)}
    constants = [value for value in values if value in allowed] if len(values) > 1 else []
    if len(constants) > MAX_CONSTANTS:
        language.hit_limit(f"a closure of {role.name} was tried with only {MAX_CONSTANTS} of its values")
    yield from (Comparison(variable, "=", value) for value in constants[:MAX_CONSTANTS])
    if 2 < len(values) <= MAX_CONSTANTS:
        yield from (Comparison(variable, "!=", value) for value in constants)


def _bound(
    cost: ProgramScorer, steps: list[_Step], variable: Variable, sign: Sign, numbers: list[Number]
) -> Iterator[Comparison]:
    """A looser bound covers more, so bisection finds where the missed positives balance the covered negatives."""
    turn = 1 if sign == ">=" else -1
    amounts = sorted(turn * number for number in numbers)
    low, high = 1, len(amounts) - 1
    while low <= high:
        middle = (low + high) // 2
        test = Comparison(variable, *rule_bound(amounts[middle - 1], amounts[middle], sign))
        if (fit := _fit(cost, _narrowed(steps, test))) is None:
            return
        yield test
        # Where both errors are many, no bound on this side can fit.
        if fit.missed == fit.false_positives or min(fit.missed, fit.false_positives) > _FEW_MISSED * (
            fit.true_positives + fit.missed
        ):
            return
        low, high = (low, middle - 1) if fit.missed > fit.false_positives else (middle + 1, high)


def _narrowed(steps: list[_Step], test: Comparison) -> list[_Step]:
    assert isinstance(test.left, Variable)
    if test.sign == "=" and isinstance(test.right, str | int | float):
        return [tuple(substituted(condition, {test.left: test.right}) for condition in step) for step in steps]
    return [(*step, test) for step in steps]


def _program(cost: ProgramScorer, steps: list[_Step]) -> list[Rule]:
    name = cost.language.concept
    bases = [Rule(name, (_X, _Y), step) for step in steps]
    return [*bases, *(replace(base, head=(_X, _Z), body=(*base.body, Link(name, (_Y, _Z)))) for base in bases)]


def _fit(cost: ProgramScorer, steps: list[_Step]) -> _Fit | None:
    """`None` if the program was not run to its end. Unlabelled tuples count as negatives where there are none."""
    if (covered := cost.covered(_program(cost, steps))) is None:
        return None
    scorer = cost.scorer
    true_positives, false_positives, unlabelled = (int(covered[members].sum()) for members in scorer.classes)
    return _Fit(true_positives, scorer.positives - true_positives, false_positives if scorer.negatives else unlabelled)


def _is_within_bias(language: LanguageBias, rules: list[Rule]) -> bool:
    longest = rules[-1]
    has_room = len(longest.description.variables) - len(language.head) <= language.max_variables
    return has_room and len(longest.body) <= language.max_conditions


def folded(space: SearchSpace, plain: Sequence[Rule]) -> list[list[Rule]]:
    """A short rule and a step, such as to the tail of a list, where the rule after one step also holds."""
    language, index, (positives, negatives, _) = space.language, space.index, space.scorer.classes
    found: list[tuple[int, list[Rule]]] = []
    for base in sorted(plain, key=lambda rule: len(rule.body))[: space.tuning.schema_bases]:
        others = ~cover(index, base.description)
        for moved, links in islice(_steps(language), _MAX_STEPS):
            if space.budget.is_spent:
                return []
            unfolded = replace(base, body=(*links, *(substituted(condition, moved) for condition in base.body)))
            gained = cover(index, unfolded.description, among=others) & others
            if (right := int(gained[positives].sum())) > 8 * gained[negatives].sum():
                call = link(base.name, *(moved.get(arg, arg) for arg in language.head))
                found.append((right, [base, replace(base, body=(*links, call))]))
    return [rules for _, rules in sorted(found, key=lambda pair: -pair[0])[:_MAX_FOLDED]]


def _steps(language: LanguageBias) -> Iterator[tuple[dict[Variable, Variable], tuple[Link, ...]]]:
    """One or two of the arguments, each moved along a link."""
    after = {arg: Variable(f"next{arg.name}") for arg in language.head}
    moves = {
        arg: [Link(name, ends) for name in _links_within(language, arg) for ends in [(arg, new), (new, arg)]]
        for arg, new in after.items()
    }
    for args in chain(combinations(after, 1), combinations(after, 2)):
        for links in product(*(moves[arg] for arg in args)):
            yield {arg: after[arg] for arg in args}, links


def _links_within(language: LanguageBias, argument: Variable) -> list[str]:
    sort = language.head_sorts[argument]
    roles = (role for role in language.roles.get(sort, ()) if role.sorts == (sort, sort) and role.position == 0)
    return [role.name for role in roles if role.name != language.concept]
