"""The syntax of features: each kind of feature as the conditions that say it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, count
from math import ceil, floor
from typing import Literal, NamedTuple, TypeAlias

from conceptlearn.core import quantifiers
from conceptlearn.core.conditions import (
    Comparison,
    Condition,
    Count,
    Expression,
    Link,
    Not,
    OneOf,
    Sign,
    substituted,
    variables,
)
from conceptlearn.core.terms import IT, Variable
from conceptlearn.matching.arrays import Floats

Conditions: TypeAlias = tuple[Condition, ...]
Side: TypeAlias = Literal["least", "most", "exactly"]

_EXACT_DECIMALS = 7


class Bound(NamedTuple):
    """A threshold on an amount."""

    sign: Sign
    amount: float
    shown: Floats
    """The amounts in the training examples, in order."""
    is_number: bool

    @property
    def rounded(self) -> float:
        """The amount with few enough decimals to be exact, as a mean's need not be. It keeps its side of the bound."""
        if round(self.amount, _EXACT_DECIMALS) == self.amount:
            return self.amount
        scale = 10.0**_EXACT_DECIMALS
        return (floor(self.amount * scale) if self.sign in (">=", "<") else ceil(self.amount * scale)) / scale


class Names:
    """The variables of one description: its head's, and a supply of others that are each used once.

    It also lists the description's thresholds, and puts those that have been `moved` in their places.
    """

    def __init__(self, head: Sequence[Variable], moved: Mapping[int, Bound] = {}) -> None:
        self.head, self._moved = tuple(head), moved
        self.bounds: list[Bound] = []
        self._taken = {IT, *head}
        self.objects: list[Variable] = []

    def object(self) -> Variable:
        self.objects.append(self._unused(chain("xyzuvw", (f"x{n}" for n in count(7)))))
        return self.objects[-1]

    def value(self, attribute: str) -> Variable:
        stem = attribute if attribute.isidentifier() else "value"
        return self._unused(chain([stem], (f"{stem}{n}" for n in count(2))))

    def bound(self, bound: Bound) -> Bound:
        if not any(bound is it for it in self.bounds):
            self.bounds.append(bound)
        return self._moved.get([it is bound for it in self.bounds].index(True), bound)

    def _unused(self, names: Iterator[str]) -> Variable:
        variable = next(variable for variable in map(Variable, names) if variable not in self._taken)
        self._taken.add(variable)
        return variable


SetPhrase: TypeAlias = Callable[[Variable, Names], Conditions]
"""What an object meets if it is in a set."""
LinkPhrase: TypeAlias = Callable[[Variable, Variable, Names], Conditions]
MeasurePhrase: TypeAlias = Callable[[Variable, Names], tuple[Conditions, Expression]]
"""An amount that an object has, and the conditions that look up its parts."""
QuantityPhrase: TypeAlias = Callable[[Names], tuple[Conditions, Expression]]
SentencePhrase: TypeAlias = Callable[[Names], Conditions]


def members(
    phrase: SetPhrase, names: Names, link: Callable[[Variable], Conditions] | None = None
) -> tuple[Variable, Conditions]:
    """A variable for the members of a set, and what they meet. An argument of the concept stands for itself."""
    variable = names.object()
    conditions = (*(link(variable) if link else ()), *phrase(variable, names))
    for argument in names.head:
        if (same := Comparison(variable, "=", argument)) in conditions:
            return argument, tuple(substituted(it, {variable: argument}) for it in conditions if it != same)
    return variable, conditions


def matching_once(conditions: Conditions, member: Variable, names: Names) -> Conditions:
    """The same conditions with the other objects hidden, since a sum would count the member once for each of them."""
    links = (it for it in conditions if isinstance(it, Link))
    others = [it for link in links for it in variables(link) if it in names.objects and it != member]
    return (quantifiers.some(others[0], conditions),) if others else conditions


def unlike(phrase: SetPhrase) -> SetPhrase:
    return lambda subject, names: _negated(phrase(subject, names), subject)


def _negated(conditions: Conditions, subject: Variable) -> Conditions:
    match conditions:
        case (Comparison(left, "=", right),) if left == subject:
            return (Comparison(left, "!=", right),)
    return (Not(conditions),)


def in_both(first: SetPhrase, second: SetPhrase) -> SetPhrase:
    return lambda subject, names: (*first(subject, names), *second(subject, names))


def in_either(first: SetPhrase, second: SetPhrase) -> SetPhrase:
    return lambda subject, names: (OneOf((first(subject, names), second(subject, names))),)


def linked(link: LinkPhrase, ends: SetPhrase) -> SetPhrase:
    return lambda subject, names: members(ends, names, lambda end: link(subject, end, names))[1]


def linked_within(link: LinkPhrase, phrase: SetPhrase) -> SetPhrase:
    return in_both(phrase, linked(link, phrase))


def linked_to_so_many(link: LinkPhrase, side: Side, limit: int, ends: SetPhrase) -> SetPhrase:
    def phrase(subject: Variable, names: Names) -> Conditions:
        end = names.object()
        return (Count(side, limit, end, (*link(subject, end, names), *ends(end, names))),)

    return phrase


def extreme_among(attribute: str, is_greatest: bool, among: SetPhrase) -> SetPhrase:
    def phrase(subject: Variable, names: Names) -> Conditions:
        own, other = among(subject, names), names.object()
        return (*own, quantifiers.extreme(subject, attribute, is_greatest, other, among(other, names)))

    return phrase


def some(phrase: SetPhrase) -> SentencePhrase:
    def sentence(names: Names) -> Conditions:
        variable, conditions = members(phrase, names)
        if variable not in names.head:
            return (quantifiers.some(variable, conditions),)
        # Objects that stood in the open would have to differ from those of the other sentences.
        return matching_once(conditions, variable, names)

    return sentence


def no(phrase: SetPhrase) -> SentencePhrase:
    def sentence(names: Names) -> Conditions:
        variable, conditions = members(phrase, names)
        return (Not(conditions) if variable in names.head else quantifiers.no(variable, conditions),)

    return sentence


def every(sort: SetPhrase, demand: SetPhrase) -> SentencePhrase:
    return lambda names: (quantifiers.every(member := names.object(), sort(member, names), demand(member, names)),)
