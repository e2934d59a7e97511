"""The evidence against a condition that is not met: the example's own facts, in words."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from heapq import nsmallest
from typing import assert_never

import numpy as np

from conceptlearn.core.aggregation import Bounds
from conceptlearn.core.conditions import (
    Among,
    Comparison,
    Condition,
    Count,
    Kind,
    Link,
    Not,
    OneOf,
    Test,
    shared_variables,
    spell_expression,
    substituted,
    variables,
)
from conceptlearn.core.decision import spell_conjunction
from conceptlearn.core.quoting import spell_name
from conceptlearn.core.terms import IT, UNKNOWN, Binding, Term, Variable, replaced, sort_key, spell
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.executor import witnesses
from conceptlearn.matching.index import Index
from conceptlearn.matching.planner import count_solutions, meets, plans
from conceptlearn.matching.steps import nodes_of

MAX_LISTED = 8
"""Values, kinds or options that a reason lists in full. Of more, it gives the first few and their number."""

_FIRST_FEW = 3


class _ManyValues(Among):
    def __str__(self) -> str:
        return f"in {_first_of(self.values, 'values')}"


class _ManyKinds(Kind):
    @property
    def choices(self) -> str:
        return _first_of(self.kinds, "kinds")


class _ManyOptions(OneOf):
    def __str__(self) -> str:
        first = str(OneOf(tuple(tuple(map(shortened, option)) for option in self.options[:_FIRST_FEW])))
        return f"{first.removesuffix(' }')}; ... ({len(self.options):,} options) }}"


@lru_cache(maxsize=256)
def _first_of(terms: frozenset[Term], noun: str) -> str:
    return f"{' | '.join(map(spell, nsmallest(_FIRST_FEW, terms, key=sort_key)))} | ... ({len(terms):,} {noun})"


def shortened(condition: Condition) -> Condition:
    """The condition as a reason prints it. A reason is repeated for every example, so it cannot list long sets."""
    match condition:
        case Test(allowed=Among(values)) if len(values) > MAX_LISTED:
            return replace(condition, allowed=_ManyValues(values))
        case Kind(subject, kinds) if len(kinds) > MAX_LISTED:
            return _ManyKinds(subject, kinds)
        case OneOf(options) if len(options) > MAX_LISTED:
            return _ManyOptions(options)
        case OneOf(options):
            return OneOf(tuple(tuple(map(shortened, option)) for option in options))
        case Not(conditions) | Count(conditions=conditions):
            return replace(condition, conditions=tuple(map(shortened, conditions)))
        case Link() | Kind() | Test() | Comparison():
            return condition
        case _:
            assert_never(condition)


def brief(conditions: Iterable[Condition]) -> str:
    """A conjunction as a reason prints it."""
    return spell_conjunction(map(shortened, conditions))


def spell_bounds(bounds: Bounds | None) -> str:
    """What an aggregate comes to. A mean is rounded, to as many digits as a reader takes in."""
    if bounds is None:
        return "undefined"
    low, high = (None if end in (-math.inf, math.inf) else _figure(end) for end in (bounds.low, bounds.high))
    if low and high:
        return low if low == high else f"between {low} and {high}"
    return f"at least {low}" if low else f"at most {high}" if high else "unknown"


def _figure(term: Term) -> str:
    is_long = isinstance(term, float) and float(f"{term:.12g}") != term
    return f"about {term:.6g}" if is_long else spell(term)


def cast(binding: Binding) -> str:
    return ", ".join(f"{variable} = {spell(term)}" for variable, term in binding.items())


def named(binding: Binding) -> dict[str, Term]:
    return {variable.name: term for variable, term in binding.items()}


def evidence(index: Index, table: Bindings, condition: Condition) -> list[str]:
    """For each row, the facts that stand against the condition; empty where there is nothing to add."""
    if not len(table):
        return []
    bindings = table.spelled(index)
    used = [variable for variable in variables(condition) if variable in table.columns]
    absent = [next((v for v in used if v not in binding), None) for binding in bindings]
    return [
        f"nothing plays {nobody}" if nobody and not isinstance(condition, OneOf) else said
        for nobody, said in zip(absent, _said(index, table, condition, bindings), strict=True)
    ]


def _said(index: Index, table: Bindings, condition: Condition, bindings: list[dict[Variable, Term]]) -> Iterator[str]:
    match condition:
        case Link() | Comparison():
            undecided = meets(index, table, [condition], possibly=True).tolist()
            pairs = zip(bindings, undecided, strict=True)
            return (
                _unknowns(binding, condition) if is_undecided else _denied(condition, binding)
                for binding, is_undecided in pairs
            )
        case Kind() | Test() if _is_left_to_rules(index, condition):
            pairs = zip(bindings, meets(index, table, [condition], possibly=True).tolist(), strict=True)
            return (
                "" if is_undecided else f"nothing shows {_spelled(condition, binding)}"
                for binding, is_undecided in pairs
            )
        case Kind(subject) | Test(subject) if subject == IT or not variables(condition) or subject in table.columns:
            found = zip(bindings, stated(index, table, condition), strict=True)
            return (described(replaced(subject, binding), condition, terms) for binding, terms in found)
        case Not(conditions):
            found_rows = _counterexamples(index, table, conditions)
            return (
                "" if local is None else ", ".join(_spelled(part, binding | local) for part in conditions)
                for binding, local in zip(bindings, found_rows, strict=True)
            )
        case OneOf(options):
            parts = [option[0] for option in options if len(option) == 1]
            told = [evidence(index, table, part) for part in (parts[:_FIRST_FEW] if len(parts) > MAX_LISTED else parts)]
            return ("; ".join(dict.fromkeys(filter(None, said))) for said in zip(*told, [""] * len(table), strict=True))
        case Count():
            counts = count_solutions(index, table, condition, possibly=False).tolist()
            return (f"there {'is' if count == 1 else 'are'} {count}" for count in counts)
        case Kind() | Test():
            return iter([""] * len(table))
        case _:
            assert_never(condition)


def _is_left_to_rules(index: Index, condition: Kind | Test) -> bool:
    """Whether the subject's listed kinds or values would not tell the whole story."""
    kinds = condition.kinds if isinstance(condition, Kind) else ()
    return index.asks(condition) or any(index.is_derived(kind, 1) for kind in kinds)


def _spelled(condition: Condition, binding: Binding) -> str:
    return str(shortened(substituted(condition, binding)))


def _unknowns(binding: Binding, condition: Condition) -> str:
    unknown = [f"{variable} is unknown" for variable in variables(condition) if binding.get(variable) is UNKNOWN]
    return "; ".join(unknown)


def _denied(condition: Link | Comparison, binding: Binding) -> str:
    filled = substituted(condition, binding)
    if not isinstance(filled, Comparison):
        return f"there is no {filled}"
    if filled.is_identity:
        known = [variable for variable in variables(condition) if variable in binding]
        if len(variables(condition)) == len(known) == 1:
            return f"{known[0]} is {spell(binding[known[0]])}"
        if filled.left == filled.right:
            return f"both are {spell_expression(filled.left)}"
    return f"it is false that {filled}"


def vacuous_truths(index: Index, table: Bindings, conditions: Iterable[Condition]) -> list[str]:
    """For each match, a remark on each `not` that holds only because there is nothing for it to range over."""
    told = [""] * len(table)
    for condition in conditions:
        if len(table) and (finder := _finder(condition, table)):
            rows = np.flatnonzero(meets(index, table, [Not((finder,))], possibly=False))
            opening = f"; `{shortened(condition)}` holds because there is no "
            for row, binding in zip(rows.tolist(), table.take(rows).spelled(index), strict=True):
                told[row] += opening + _spelled(finder, binding)
    return told


def _finder(condition: Condition, table: Bindings) -> Link | Kind | None:
    """In a `not` of several conditions, the one that finds the things of which the others speak."""
    if not isinstance(condition, Not) or len(condition.conditions) < 2:
        return None
    known = {IT, *table.columns}
    finders = [c for c in condition.conditions if isinstance(c, Link | Kind) and not known.issuperset(variables(c))]
    return min(finders, key=lambda finder: known.isdisjoint(variables(finder)), default=None)


def stated(index: Index, table: Bindings, condition: Kind | Test) -> list[list[Term]]:
    """For each row, the kinds of the condition's subject, or its values for the attribute."""
    column = index.column(condition.attribute) if isinstance(condition, Test) and condition.subject == IT else None
    if column is not None:
        return [[term] for term in column.terms(table.scenes)]
    relation = index.kinds if isinstance(condition, Kind) else index.relation(condition.attribute, 2)
    found: list[set[Term]] = [set() for _ in range(len(table))]
    rows, facts = relation.lookup({0: nodes_of(index, table, condition.subject)}, table.scenes)
    for row, term in zip(rows.tolist(), index.terms(relation.columns[1][facts]), strict=True):
        found[row].add(term)
    return [sorted(terms, key=sort_key) if len(terms) > 1 else [*terms] for terms in found]


def described(subject: Term, condition: Kind | Test, terms: list[Term]) -> str:
    who = "it" if subject == IT else spell(subject)
    if isinstance(condition, Kind):
        if len(terms) > MAX_LISTED:
            return f"nothing shows {shortened(replace(condition, subject=subject))}"
        if not terms and subject != IT and len(condition.kinds) == 1:
            return f"there is no {Link(min(condition.kinds), (subject,))}"
        return f"{who}: {' & '.join(map(spell, terms))}" if terms else f"{who} has no kind"
    attribute = spell_name(condition.attribute)
    if terms == [UNKNOWN]:
        return f"{attribute} is unknown" if subject == IT else f"the {attribute} of {who} is unknown"
    if len(terms) > MAX_LISTED:
        return f"{who} has {len(terms):,} values of {attribute}, from {spell(terms[0])} to {spell(terms[-1])}"
    return f"{who} has {attribute} = {' and '.join(map(spell, terms))}" if terms else f"{who} has no {attribute}"


def _counterexamples(
    index: Index, table: Bindings, conditions: tuple[Condition, ...]
) -> list[dict[Variable, Term] | None]:
    """For each row, objects that do meet the conditions of a `not`."""
    found: list[dict[Variable, Term] | None] = [None] * len(table)
    rows = Bindings.start(table.scenes, table.columns)
    for steps in plans(index, conditions, rows.columns, shared_variables(conditions), possibly=False):
        for matches in witnesses(steps, rows):
            for row, binding in zip(matches.goals.tolist(), matches.spelled(index), strict=True):
                found[row] = binding
    return found
