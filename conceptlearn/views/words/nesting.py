"""A conjunction rearranged as English has it: each variable under a quantifier, and each value named by its owner.

`on(?x, ?y); size(?y, ?s); ?s > 2` becomes `some ?y { on(?x, ?y); size of ?y > 2 }`.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from conceptlearn.core.conditions import (
    Comparison,
    Condition,
    Count,
    Expression,
    Link,
    Not,
    OneOf,
    arguments_of,
    atoms,
    operands,
    outside_aggregates,
    shared_variables,
    substituted,
    variables,
    variables_in,
    with_operands,
)
from conceptlearn.core.quantifiers import some
from conceptlearn.core.terms import Compound, Term, Variable
from conceptlearn.core.vocabulary import Vocabulary

_MEASURE = "\0measure"


class Measure(NamedTuple):
    """The owner's value for an attribute. In a condition it is a nested term, so the condition mentions the owner."""

    attribute: str
    owner: Term

    @property
    def term(self) -> Compound:
        return Compound(_MEASURE, self)


def as_measure(expression: object) -> Measure | None:
    if isinstance(expression, Compound) and expression.functor == _MEASURE:
        return Measure(str(expression.args[0]), expression.args[1])
    return None


def nested(conditions: Sequence[Condition], known: Collection[Term], vocabulary: Vocabulary) -> list[Condition]:
    """The same conjunction, in which the only variables outside braces are the `known` ones."""
    left, found = _with_measures(without_named_results(conditions, known), known, vocabulary), []
    new = {variable for variable in shared_variables(left) if variable not in known}
    for choice in (condition for condition in left if isinstance(condition, OneOf)):
        # What only one choice mentions is chosen in each of its options.
        new -= set(variables(choice)).difference(*(variables(other) for other in left if other is not choice))
    while left:
        if new.isdisjoint(variables(left[0])):
            found.append(left.pop(0))
            continue
        own = new.intersection(variables(left[0]))
        for _ in left:
            own = own.union(*(new.intersection(its) for its in map(variables, left) if own.intersection(its)))
        group = [condition for condition in left if own.intersection(variables(condition))]
        left = [condition for condition in left if condition not in group]
        nearest = min(group, key=lambda it: not (isinstance(it, Link) and any(arg in known for arg in it.args)))
        found.append(some(next(variable for variable in variables(nearest) if variable in own), tuple(group)))
    return found


def without_named_results(conditions: Sequence[Condition], known: Collection[Term]) -> list[Condition]:
    """`?t = sum …; ?t > 9` as `sum … > 9`, since English has no word for a number that is only compared."""
    for equation in (it for it in conditions if isinstance(it, Comparison) and it.sign == "=" and it.aggregates):
        for name, result in (equation.left, equation.right), (equation.right, equation.left):
            if not isinstance(name, Variable) or name in known or name in operands(result):
                continue
            rest = [it for it in conditions if it is not equation]
            uses = [it for it in rest if name in variables(it)]
            if uses and all(isinstance(it, Comparison) and name not in variables_in(*it.aggregates) for it in uses):
                return without_named_results([_inlined(it, name, result) for it in rest], known)
    return list(conditions)


def _inlined(condition: Condition, name: Variable, result: Expression) -> Condition:
    if not isinstance(condition, Comparison) or name not in variables(condition):
        return condition
    left, right = (with_operands(it, lambda term: result if term == name else term) for it in arguments_of(condition))
    return Comparison(left, condition.sign, right)


def opposite(condition: Condition) -> Condition:
    """The condition's denial, without a `not` where a quantifier can say it."""
    match condition:
        case Count("least", limit) if limit > 0:
            return replace(condition, side="most", limit=limit - 1)
        case Count("most", limit):
            return replace(condition, side="least", limit=limit + 1)
    return Not((condition,))


def is_attribute(link: Link, among: Sequence[Condition], vocabulary: Vocabulary) -> bool:
    """Whether the link gives a value: it is declared so, or its second place is ordered or calculated with."""
    if len(link.args) != 2 or link.repeated:
        return False
    orders = (atom for atom in atoms(among) if isinstance(atom, Comparison) and not atom.is_identity)
    is_declared = link.is_attribute or link.name in vocabulary.attributes
    return is_declared or any(link.args[1] in outside_aggregates(order) for order in orders)


def _with_measures(conditions: Sequence[Condition], known: Collection[Term], vocabulary: Vocabulary) -> list[Condition]:
    """An owner with two values for one attribute keeps its links, since "its size" would not tell them apart."""
    links = [it for it in conditions if isinstance(it, Link) and is_attribute(it, conditions, vocabulary)]
    places = [(link.name, link.args[0]) for link in links]
    measures: dict[Variable, Term] = {}
    left = list(conditions)
    for link in links:
        owner, value = link.args
        is_used = sum(value in variables(condition) for condition in conditions) > 1
        is_new = isinstance(value, Variable) and value not in {*known, *measures, *(its for _, its in places)}
        if isinstance(value, Variable) and is_new and is_used and places.count((link.name, owner)) == 1:
            measures[value] = Measure(link.name, owner).term
            left.remove(link)
    return [_as_equation(substituted(condition, measures)) for condition in left]


def _as_equation(condition: Condition) -> Condition:
    match condition:
        case Link(name, (owner, value)) if as_measure(value):
            return Comparison(Measure(name, owner).term, "=", value)
    return condition
