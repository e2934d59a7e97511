"""What is left of a definition once its rules are unfolded. No two of a formula's variables have one name."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

from conceptlearn.core.conditions import AggregateFunction, Comparison, variables_in
from conceptlearn.core.terms import Term, Variable
from conceptlearn.exporters.sparql_owl.paths import PropertyPath


@dataclass(frozen=True)
class Edge:
    start: Term
    path: PropertyPath
    end: Term


@dataclass(frozen=True)
class Typed:
    subject: Term
    classes: tuple[str, ...]


@dataclass(frozen=True)
class Membership:
    """The variable is one of the values or, if that is not `wanted`, none of them."""

    variable: Variable
    values: tuple[Term, ...]
    wanted: bool = True


@dataclass(frozen=True)
class Exists:
    """Some values of its `own` variables meet all the parts."""

    parts: tuple[Part, ...] = ()
    own: tuple[Variable, ...] = ()


@dataclass(frozen=True)
class Either:
    options: tuple[Exists, ...]


@dataclass(frozen=True)
class Absent:
    group: Exists


@dataclass(frozen=True)
class Cardinality:
    """At least `limit` values of the variable meet the group, or else just so many. Only an exact limit may be one."""

    limit: int
    variable: Variable
    group: Exists
    is_exact: bool = False


@dataclass(frozen=True)
class Aggregation:
    """Gives the `result` the count, sum or mean of the first of its `own` variables, over their distinct values."""

    function: AggregateFunction
    own: tuple[Variable, ...]
    group: Exists
    result: Variable

    @property
    def keys(self) -> tuple[Variable, ...]:
        """The variables that must have values first."""
        return tuple(variable for variable in free(self.group) if variable not in self.own)


Part: TypeAlias = Edge | Typed | Membership | Comparison | Either | Absent | Cardinality | Aggregation

TRUE = Exists()
FALSE = Exists((Either(()),))


def all_of(groups: Iterable[Exists]) -> Exists:
    groups = list(groups)
    parts = tuple(dict.fromkeys(part for group in groups for part in group.parts))
    return FALSE if FALSE in groups else Exists(parts, tuple(variable for group in groups for variable in group.own))


def any_of(groups: Iterable[Exists]) -> Exists:
    options = [option for group in groups for option in options_of(group)]
    if TRUE in options:
        return TRUE
    return options[0] if len(options) == 1 else Exists((Either(tuple(options)),))


def none_of(group: Exists) -> Exists:
    if group == FALSE:
        return TRUE
    return FALSE if group == TRUE else Exists((Absent(group),))


def options_of(group: Exists) -> tuple[Exists, ...]:
    match group:
        case Exists((Either(options),), ()):
            return options
    return (group,)


def cases_of(group: Exists, choice: Either) -> list[Exists]:
    """The group with each option in place of the choice."""
    rest = Exists(tuple(part for part in group.parts if part != choice), group.own)
    return [all_of([rest, option]) for option in choice.options]


def branches_of(group: Exists) -> list[Exists]:
    """The parts, in sets that share none of the group's own variables."""
    branches: list[Exists] = []
    for part in group.parts:
        own = [variable for variable in free(part) if variable in group.own]
        joined = [branch for branch in branches if not set(own).isdisjoint(branch.own)]
        parts = (*(one for branch in joined for one in branch.parts), part)
        merged = Exists(parts, tuple(dict.fromkeys([*(v for branch in joined for v in branch.own), *own])))
        branches = [*(branch for branch in branches if branch not in joined), merged]
    return branches


def free(formula: Part | Exists) -> tuple[Variable, ...]:
    """The variables that it shares with what is around it."""
    match formula:
        case Edge(start, _, end) | Comparison(start, _, end):
            return variables_in(start, end)
        case Typed(subject) | Membership(subject):
            return variables_in(subject)
        case Exists(parts, own):
            return tuple(dict.fromkeys(v for part in parts for v in free(part) if v not in own))
        case Either(options):
            return tuple(dict.fromkeys(v for option in options for v in free(option)))
        case Aggregation():
            return (*formula.keys, formula.result)
        case Cardinality(_, counted, group):
            return tuple(v for v in free(group) if v != counted)
    return free(formula.group)
