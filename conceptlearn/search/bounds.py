"""Conditions that bound a number, a date, an ordered value or a count, taken apart into their ends and put together."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple, assert_never

from conceptlearn.core.conditions import (
    Among,
    Between,
    Compared,
    Comparison,
    Condition,
    Count,
    Kind,
    Link,
    Not,
    OneOf,
    Order,
    Sign,
    Test,
    compares,
    has_value,
)
from conceptlearn.core.terms import Term, Variable
from conceptlearn.core.vocabulary import Vocabulary

_INCLUSIVE: tuple[Sign, Sign] = ">=", "<="


class Bound(NamedTuple):
    """One end of an interval, such as `> 30`. The `orders` are those by which names compare."""

    sign: Sign
    value: Term
    orders: tuple[Order, ...] = ()

    @property
    def is_lower(self) -> bool:
        return self.sign in (">", ">=")

    def at(self, value: Term) -> Bound:
        """The bound on the same side that just takes in the value."""
        return Bound(">=" if self.is_lower else "<=", value, self.orders)

    def short_of(self, value: Term) -> Bound:
        """The bound on the same side that just shuts out the value."""
        return Bound(">" if self.is_lower else "<", value, self.orders)

    def allows(self, value: Term) -> bool:
        return compares(value, self.sign, self.value, self.orders)

    def implies(self, other: Bound) -> bool:
        return self.is_lower == other.is_lower and (self == other or other.allows(self.value))


def ordered_values(attribute: str, vocabulary: Vocabulary) -> tuple[Term, ...]:
    """The attribute's values from least to greatest, if an order is declared for them."""
    domain = vocabulary.attributes.get(attribute)
    return domain.values if domain and domain.is_ordered else ()


def is_nominal(attribute: str, vocabulary: Vocabulary) -> bool:
    """Whether its values are declared as a list with no order, so that even numbers are only names."""
    return attribute in vocabulary.listed and not ordered_values(attribute, vocabulary)


def bounds_of(condition: Condition, vocabulary: Vocabulary) -> list[Bound]:
    """The ends of what it allows, the lower first: none unless that is an interval. One number is an interval too."""
    ends: list[tuple[Sign, Term]] = []
    match condition:
        case Test(allowed=Between(low, high)):
            ends = [(">=", low), ("<=", high)]
        case Test(allowed=Among(values)) if len(values) == 1 and not is_nominal(condition.attribute, vocabulary):
            ends = [(sign, value) for value in values for sign in _INCLUSIVE]
        case Test(allowed=Compared(sign, value)) if sign != "!=":
            ends = [(sign, value)]
        case Comparison(Variable(), sign, str() | int() | float() as value) if sign not in ("=", "!="):
            ends = [(sign, value)]
        case Count("least" | "most" as side, limit):
            ends = [(">=" if side == "least" else "<=", limit)]
        case Link() | Kind() | Test() | Comparison() | Not() | Count() | OneOf():
            pass
        case _:
            assert_never(condition)
    is_ordered = isinstance(condition, Test) and ordered_values(condition.attribute, vocabulary)
    orders = vocabulary.orders if is_ordered else ()
    if not all(compares(value, "<=", value, orders) for _, value in ends):
        return []
    return [Bound(sign, value, orders) for sign, value in ends]


def declared_bounds(attribute: str, vocabulary: Vocabulary) -> list[Bound]:
    """The ends of the attribute's declared range or order."""
    if values := ordered_values(attribute, vocabulary):
        return [Bound(">=", values[0], vocabulary.orders), Bound("<=", values[-1], vocabulary.orders)]
    domain = vocabulary.attributes.get(attribute)
    return [Bound(">=", domain.low), Bound("<=", domain.high)] if domain and domain.type == "range" else []


def with_bounds(condition: Condition, bounds: list[Bound]) -> tuple[Condition, ...]:
    """Conditions that put these bounds, in place of its own, on what the condition bounds."""
    match condition, bounds:
        case Test(subject, attribute), [Bound(">=", low), Bound("<=", high)]:
            interval = Test(subject, attribute, Between(low, high))
            return (has_value(subject, attribute, low) if low == high else interval,)
        case Test(subject, attribute), _:
            return tuple(Test(subject, attribute, Compared(bound.sign, bound.value)) for bound in bounds)
        case Comparison(left), _:
            return tuple(Comparison(left, bound.sign, bound.value) for bound in bounds)
        case Count() as count, [Bound(sign, int(limit))]:
            limit += {">": 1, "<": -1}.get(sign, 0)
            return (replace(count, side="least" if bounds[0].is_lower else "most", limit=limit),)
    return ()


def is_within(narrow: Condition, wide: Condition, vocabulary: Vocabulary) -> bool:
    """Whether both bound the same thing, and the first's interval lies in the second's."""
    inner, outer = bounds_of(narrow, vocabulary), bounds_of(wide, vocabulary)
    return all_implied(outer, inner) and with_bounds(narrow, outer) == with_bounds(wide, outer)


def all_implied(bounds: list[Bound], known: list[Bound]) -> bool:
    """Whether there are bounds, and each follows from a known one."""
    return bool(bounds) and all(any(other.implies(bound) for other in known) for bound in bounds)
