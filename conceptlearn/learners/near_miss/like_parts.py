"""Objects of which a description says the same, such as a table's legs. Their number is a count, with a gap."""

from collections.abc import Sequence

from conceptlearn.core.conditions import (
    Condition,
    Kind,
    Link,
    Test,
    shared_variables,
    substituted,
    variables,
    variables_in,
)
from conceptlearn.core.terms import IT, Term, Variable

_ANY_PART = Variable("")
_MIN_PARTS = 3
"""Two like objects are a pair, such as an arch's posts, and are required together."""

Part = dict[Condition, Condition]
"""One object's conditions, each under the form that it has for any of the like objects."""


def like_parts(conditions: Sequence[Condition], head: Sequence[Term]) -> list[list[Part]]:
    """The groups of objects that could change places."""
    groups: dict[frozenset[Condition], list[Part]] = {}
    for variable in shared_variables(conditions):
        about = [condition for condition in conditions if variable in variables(condition)]
        if variable not in (IT, *variables_in(*head)) and all(isinstance(c, Link | Kind | Test) for c in about):
            part = {substituted(condition, {variable: _ANY_PART}): condition for condition in about}
            groups.setdefault(frozenset(part), []).append(part)
    return [group for group in groups.values() if len(group) >= _MIN_PARTS]


def are_alike(options: Sequence[Condition], groups: Sequence[Sequence[Part]], said: Sequence[Condition]) -> bool:
    """Whether each option says the same of another of some like objects, of which nothing else is `said`."""
    for group in groups:
        free = [part for part in group if set(part.values()).isdisjoint(said)]
        if any(set(options) <= {part[form] for part in free} for form in group[0]):
            return True
    return False


def to_the_middle(group: Sequence[Part], must: Sequence[Condition]) -> list[Condition]:
    """Where only some of the objects are required, the same conditions for half of the others."""
    required = [forms for part in group if (forms := [form for form, c in part.items() if c in must])]
    spare = [part for part in group if set(part.values()).isdisjoint(must)]
    if not required or any(set(forms) != set(required[0]) for forms in required):
        return []
    return [part[form] for part in spare[: max(1, len(spare) // 2)] for form in required[0]]
