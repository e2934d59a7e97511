"""How a reason spells conditions, bindings, figures and an object's own values."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from heapq import nsmallest
from typing import assert_never

from conceptlearn.core.aggregation import Bounds
from conceptlearn.core.conditions import Among, Comparison, Condition, Count, Kind, Link, Not, OneOf, Test, with_inner
from conceptlearn.core.decision import spell_conjunction
from conceptlearn.core.quoting import spell_name
from conceptlearn.core.terms import IT, UNKNOWN, Binding, Term, sort_key, spell
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.index import Index
from conceptlearn.matching.steps import nodes_of

MAX_LISTED = 8
"""Values, kinds or options that a reason lists in full. Of more, it gives the first few and their number."""

FIRST_FEW = 3


class _ManyValues(Among):
    def __str__(self) -> str:
        return f"in {_first_of(self.values, 'values')}"


class _ManyKinds(Kind):
    @property
    def choices(self) -> str:
        return _first_of(self.kinds, "kinds")


class _ManyOptions(OneOf):
    def __str__(self) -> str:
        first = str(OneOf(tuple(tuple(map(shortened, option)) for option in self.options[:FIRST_FEW])))
        return f"{first.removesuffix(' }')}; ... ({len(self.options):,} options) }}"


@lru_cache(maxsize=256)
def _first_of(terms: frozenset[Term], noun: str) -> str:
    return f"{' | '.join(map(spell, nsmallest(FIRST_FEW, terms, key=sort_key)))} | ... ({len(terms):,} {noun})"


def shortened(condition: Condition) -> Condition:
    """The condition as a reason prints it. A reason is repeated for every example, so it cannot list long sets."""
    match condition:
        case Test(allowed=Among(values)) if len(values) > MAX_LISTED:
            return replace(condition, allowed=_ManyValues(values))
        case Kind(subject, kinds) if len(kinds) > MAX_LISTED:
            return _ManyKinds(subject, kinds)
        case OneOf(options) if len(options) > MAX_LISTED:
            return _ManyOptions(options)
        case Link() | Kind() | Test() | Comparison() | Not() | Count() | OneOf():
            return with_inner(condition, lambda conditions: tuple(map(shortened, conditions)))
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
