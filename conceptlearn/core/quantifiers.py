"""Quantifiers as counts and comparisons of aggregates: a constructor for each, and a recognizer that undoes it.

>>> from conceptlearn.core.conditions import link
>>> card = Variable("c")
>>> flush = all_same(card, (link("card", card),), "suit")
>>> print(flush, "means", flush.left, flush.sign, flush.right)
all ?c: card have the same suit means count ?value_of_c { ?each_c: card; suit(?each_c, ?value_of_c) } <= 1
>>> as_all(flush).attribute
'suit'

A count owns its variable. An aggregate over values does not own the variable of the objects that have them, so that
one is given an `is_invented` name, which nothing outside uses. The recognizers give the caller's name back.
"""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from conceptlearn.core.conditions import (
    MIRRORED,
    Aggregate,
    Comparison,
    Condition,
    Count,
    IsUnknown,
    Link,
    Not,
    OneOf,
    Sign,
    Test,
    all_variables,
    fresh_variable,
    substituted,
    variables,
    variables_in,
)
from conceptlearn.core.quoting import CHAIN_MARK
from conceptlearn.core.terms import Term, Variable

Conditions: TypeAlias = tuple[Condition, ...]

OTHER = Variable("other")
"""What an extreme calls the other objects where nothing is said of them."""

_EACH, _VALUE_OF = "each_", "value_of_"


class Every(NamedTuple):
    variable: Variable
    restriction: Conditions
    body: Conditions


class All(NamedTuple):
    """The objects that meet the restriction have the same value for the attribute, or else each a different one."""

    variable: Variable
    restriction: Conditions
    attribute: str
    are_same: bool


class Extreme(NamedTuple):
    subject: Term
    attribute: str
    is_greatest: bool
    other: Variable
    restriction: Conditions


def some(variable: Variable, conditions: Conditions) -> Count:
    return Count("least", 1, variable, tuple(conditions))


def no(variable: Variable, conditions: Conditions) -> Count:
    return Count("most", 0, variable, tuple(conditions))


def every(variable: Variable, restriction: Conditions, body: Conditions) -> Count:
    """No object meets the restriction and breaks the body. It holds where none meets the restriction."""
    return no(variable, (*restriction, Not(tuple(body))))


def all_same(variable: Variable, restriction: Conditions, attribute: str) -> Comparison:
    """The objects that meet the restriction have at most one value between them."""
    each, value, members = _members(variable, restriction)
    return Comparison(Aggregate("count", value, (*members, Link(attribute, (each, value)))), "<=", 1)


def all_different(variable: Variable, restriction: Conditions, attribute: str) -> Comparison:
    """The objects that meet the restriction and have a value, known or not, are as many as their values."""
    each, value, members = _members(variable, restriction)
    has_known = Link(attribute, (each, value))
    has_any = OneOf(((has_known,), (Test(each, attribute, IsUnknown()),)))
    return Comparison(
        Aggregate("count", value, (*members, has_known)), "=", Aggregate("count", each, (*members, has_any))
    )


def extreme(subject: Term, attribute: str, is_greatest: bool, other: Variable, restriction: Conditions) -> Count:
    """The subject has a value, and no object that meets the restriction has a greater one, or else a lesser."""
    each, value, members = _members(other if restriction else OTHER, restriction, variables_in(subject))
    record = Aggregate("greatest" if is_greatest else "least", value, (*members, Link(attribute, (each, value))))
    sign: Sign = ">" if is_greatest else "<"
    return some(value, (Link(attribute, (subject, value)), Not((Comparison(record, sign, value),))))


def chain(name: str, first: Term, last: Term) -> Link:
    """`inside+(?a, ?b)`: the link, followed one or more times. `Link.repeated` recognizes it."""
    return Link(name + CHAIN_MARK, (first, last))


def is_invented(variable: Variable) -> bool:
    """Whether a constructor named it. A renaming should leave it, or the quantifier prints as its definition."""
    return variable.name.startswith((_EACH, _VALUE_OF))


def as_every(condition: Condition) -> Every | None:
    match condition:
        case Count("most", 0, variable, (*restriction, Not(body))):
            return Every(variable, tuple(restriction), body)
    return None


def as_all(condition: Condition) -> All | None:
    """What `all_same` or `all_different` was given, if it made the condition."""
    if isinstance(condition, Comparison) and isinstance(condition.left, Aggregate):
        are_same = condition.sign == "<="
        found = _made_from(condition.left)
        if found and (all_same if are_same else all_different)(*found) == condition:
            return All(*found, are_same)
    return None


def as_extreme(condition: Condition) -> Extreme | None:
    match condition:
        case Count("least", 1, _, (Link(_, (subject, _)), Not((Comparison(Aggregate() as record),)))):
            if found := _made_from(record):
                other, restriction, attribute = found
                parts = Extreme(subject, attribute, record.function == "greatest", other, restriction)
                return parts if extreme(*parts) == condition else None
    return None


def as_more(condition: Condition) -> tuple[Aggregate, Sign, Aggregate] | None:
    """The two counts of `more … than`, `fewer … than` or `as many … as`, and between them `>`, `<` or `=`."""
    match condition:
        case Comparison(Aggregate("count") as left, ">" | "<" | "=" as sign, Aggregate("count") as right):
            return None if as_all(condition) else (left, sign, right)
    return None


def as_count(comparison: Comparison) -> Count | None:
    """`count ?x { … } > 2` as `at least 3 ?x { … }`, and the like."""
    match comparison:
        case Comparison(int(bound), sign, Aggregate() as count):
            return as_count(Comparison(count, MIRRORED.get(sign, sign), bound))
        case Comparison(Aggregate("count", variable, conditions), "=", int(bound)) if bound >= 0:
            return Count("exactly", bound, variable, conditions)
        case Comparison(Aggregate("count", variable, conditions), "<" | "<=" | ">" | ">=" as sign, int(bound)):
            limit = bound + {">": 1, "<": -1}.get(sign, 0)
            return Count("least" if ">" in sign else "most", limit, variable, conditions) if limit >= 0 else None
    return None


def _members(
    variable: Variable, restriction: Conditions, taken: Iterable[Variable] = ()
) -> tuple[Variable, Variable, Conditions]:
    """Invented variables for an object and for its value, and the restriction as it applies to that object."""
    taken = {*taken, *all_variables(restriction)}
    each = Variable(_EACH + variable.name)
    while each in taken:
        each = Variable(_EACH + each.name)
    members = tuple(substituted(condition, {variable: each}) for condition in restriction)
    return each, fresh_variable(_VALUE_OF + variable.name, taken), members


def _made_from(aggregate: Aggregate) -> tuple[Variable, Conditions, str] | None:
    """The variable, restriction and attribute that the aggregate may have come from. The caller checks by building."""
    match aggregate.conditions:
        case (*members, Link(attribute, (Variable(name) as each, _))) if name.startswith(_EACH):
            while name.startswith(_EACH) and name != _EACH:
                name = name.removeprefix(_EACH)
            if not any(Variable(name) in variables(member) for member in members):
                return Variable(name), tuple(substituted(it, {each: Variable(name)}) for it in members), attribute
    return None
