"""Short names for the variables that a search made up."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain, count
from typing import assert_never

from conceptlearn.core.conditions import (
    Comparison,
    Condition,
    Count,
    Kind,
    Link,
    Not,
    OneOf,
    Test,
    inner,
    substituted,
    variables,
    variables_in,
)
from conceptlearn.core.definitions import Rule
from conceptlearn.core.description import Description
from conceptlearn.core.terms import IT, Binding, Term, Variable, replaced


def lettered(rule: Rule, keep: Collection[Variable] = ()) -> Rule:
    """The rule with its variables named ?a, ?b and so on in order of appearance, except those to `keep`."""
    names = map(Variable, chain("abcdefghjkmnpqrstuvwxyz", (f"v{n}" for n in count(1))))
    unused = (name for name in names if name not in keep)
    used = dict.fromkeys([*variables_in(*rule.head), *all_variables(rule.body)])
    renaming: dict[Variable, Term] = {v: v if v in keep or v == IT else next(unused) for v in used}
    head = tuple(replaced(term, renaming) for term in rule.head)
    return replace(rule, head=head, body=tuple(with_renamed_variables(condition, renaming) for condition in rule.body))


def unused_variables(stem: str, description: Description) -> Iterator[Variable]:
    """?stem, ?stem2 and so on, but for those that the description has."""
    taken = {*description.variables, *all_variables(description.conditions)}
    names = map(Variable, chain([stem], (f"{stem}{n}" for n in count(2))))
    return (name for name in names if name not in taken)


def all_variables(conditions: tuple[Condition, ...]) -> Iterator[Variable]:
    for condition in conditions:
        yield from variables(condition)
        if isinstance(condition, Count):
            yield condition.variable
        yield from all_variables(inner(condition))


def with_renamed_variables(condition: Condition, renaming: Binding) -> Condition:
    """Unlike a substitution, this reaches the variable that a count counts."""
    match condition:
        case Count(side, limit, variable, conditions):
            parts = tuple(with_renamed_variables(part, renaming) for part in conditions)
            return Count(side, limit, Variable(str(renaming[variable])[1:]), parts)
        case Not(conditions):
            return Not(tuple(with_renamed_variables(part, renaming) for part in conditions))
        case OneOf(options):
            return OneOf(tuple(tuple(with_renamed_variables(part, renaming) for part in option) for option in options))
        case Link() | Kind() | Test() | Comparison():
            return substituted(condition, renaming)
        case _:
            assert_never(condition)
