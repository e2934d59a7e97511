"""Short names for the variables that a search made up."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain, count
from typing import assert_never

from conceptlearn.core.conditions import (
    Aggregate,
    Arithmetic,
    Comparison,
    Condition,
    Count,
    Expression,
    Kind,
    Link,
    Not,
    OneOf,
    Test,
    all_variables,
    substituted,
    variables_in,
)
from conceptlearn.core.definitions import Rule
from conceptlearn.core.description import Description
from conceptlearn.core.quantifiers import is_invented
from conceptlearn.core.terms import IT, Binding, Term, Variable, replaced


def lettered(rule: Rule, keep: Collection[Variable] = ()) -> Rule:
    """The rule with its variables named ?a, ?b and so on in order of appearance, except those to `keep`.

    A quantifier's helper keeps its name too, since that is how the quantifier is recognized.
    """
    names = map(Variable, chain("abcdefghjkmnpqrstuvwxyz", (f"v{n}" for n in count(1))))
    unused = (name for name in names if name not in keep)
    used = dict.fromkeys([*variables_in(*rule.head), *all_variables(rule.body)])
    kept = {IT, *keep, *filter(is_invented, used)}
    renaming: dict[Variable, Term] = {v: v if v in kept else next(unused) for v in used}
    head = tuple(replaced(term, renaming) for term in rule.head)
    return replace(rule, head=head, body=tuple(with_renamed_variables(condition, renaming) for condition in rule.body))


def unused_variables(stem: str, description: Description) -> Iterator[Variable]:
    """?stem, ?stem2 and so on, but for those that the description has."""
    taken = {*description.variables, *all_variables(description.conditions)}
    names = map(Variable, chain([stem], (f"{stem}{n}" for n in count(2))))
    return (name for name in names if name not in taken)


def with_renamed_variables(condition: Condition, renaming: Binding) -> Condition:
    """Unlike a substitution, this reaches the variable that a count or an aggregate owns."""
    match condition:
        case Count(variable=variable, conditions=conditions):
            return replace(condition, variable=_renamed(variable, renaming), conditions=_all(conditions, renaming))
        case Not(conditions):
            return Not(_all(conditions, renaming))
        case OneOf(options):
            return OneOf(tuple(_all(option, renaming) for option in options))
        case Comparison(left, sign, right) if condition.aggregates:
            return Comparison(_renamed_in(left, renaming), sign, _renamed_in(right, renaming))
        case Link() | Kind() | Test() | Comparison():
            return substituted(condition, renaming)
        case _:
            assert_never(condition)


def _all(conditions: tuple[Condition, ...], renaming: Binding) -> tuple[Condition, ...]:
    return tuple(with_renamed_variables(condition, renaming) for condition in conditions)


def _renamed(variable: Variable, renaming: Binding) -> Variable:
    return Variable(str(renaming.get(variable, variable))[1:])


def _renamed_in(expression: Expression, renaming: Binding) -> Expression:
    if isinstance(expression, Arithmetic):
        left, right = (_renamed_in(side, renaming) for side in (expression.left, expression.right))
        return Arithmetic(left, expression.sign, right)
    if isinstance(expression, Aggregate):
        variable, conditions = _renamed(expression.variable, renaming), _all(expression.conditions, renaming)
        return replace(expression, variable=variable, conditions=conditions)
    return replaced(expression, renaming)
